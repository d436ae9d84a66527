//! The values of a kernel's expressions, and the accesses that they make.

use super::condition::Condition;
use super::integer::{Integer, IntegerType};
use super::part::Part;
use super::pointer::Address;
use super::vector::Lanes;
use super::walk::Walk;
use crate::body::{Expression, ExpressionKind as Kind, TypeName, Unary, VariableId};
use crate::contract::Op;
use crate::symbol::Symbol;
use crate::{Number, SlotKind, Space, Type};

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    Unknown,
    Integer(Box<Integer>),
    Pointer(Box<Address>),
    Lanes(Box<Lanes>),
    /// A parameter that has fields, or an image.
    Part(Box<Part>),
}

/// What an expression designates, before it is read or written.
enum Place {
    Value(Value),
    Variable(VariableId),
    /// A part of a parameter.
    Field(VariableId, Box<Part>),
    /// Some lanes of a vector variable, with the value of a single one.
    Lane(VariableId, Value),
    /// The element at an address, or the member of it that has the given type.
    Element(Box<Address>, Option<Box<Type>>),
}

const UNKNOWN: Place = Place::Value(Value::Unknown);

impl From<Option<Integer>> for Value {
    fn from(integer: Option<Integer>) -> Self {
        integer.map_or(Self::Unknown, |integer| Self::Integer(Box::new(integer)))
    }
}

impl Value {
    pub fn into_integer(self) -> Option<Integer> {
        match self {
            Self::Integer(integer) => Some(*integer),
            _ => None,
        }
    }

    /// `self op other`.
    pub fn combine(self, op: Op, other: Self) -> Self {
        match (self, op, other) {
            (Self::Integer(a), _, Self::Integer(b)) => a.binary(op, *b).into(),
            (Self::Pointer(_), _, Self::Pointer(_)) => Self::Unknown,
            (Self::Pointer(mut address), Op::Add | Op::Sub, step)
            | (step, Op::Add, Self::Pointer(mut address)) => {
                address.advance(op, step.into_integer());
                Self::Pointer(address)
            }
            _ => Self::Unknown,
        }
    }
}

impl Walk<'_, '_> {
    pub fn value(&mut self, expression: &Expression) -> Value {
        let place = self.place(expression);
        self.load(place, expression)
    }

    fn place(&mut self, expression: &Expression) -> Place {
        Place::Value(match &expression.kind {
            Kind::Variable(id) => {
                self.note_use(*id, expression);
                return Place::Variable(*id);
            }
            Kind::Index(operands) => return self.index(operands),
            Kind::Member { base, name, arrow } => return self.member(base, *name, *arrow),
            Kind::Unary(op, operand) => return self.unary(*op, operand),
            Kind::Literal(_) | Kind::Name(..) | Kind::Unevaluated { .. } => {
                self.constant(expression)
            }
            Kind::String => Value::Unknown,
            Kind::Binary(op @ (Op::And | Op::Or), operands) => self.logical(*op, operands),
            Kind::Binary(op, operands) => {
                let left = self.value(&operands[0]);
                left.combine(*op, self.value(&operands[1]))
            }
            Kind::Assign(_, sides) => {
                self.value(&sides[1]);
                self.modify(&sides[0])
            }
            Kind::Conditional(operands) => self.conditional(operands),
            Kind::Comma(operands) | Kind::List(operands) => {
                for operand in operands {
                    self.value(operand);
                }
                Value::Unknown
            }
            Kind::Call(callee, arguments) => self.call(expression, callee, arguments),
            Kind::Cast(target, operand) => self.cast(target, operand, &expression.tokens),
            Kind::Statements(block) => {
                self.maybe(&Condition::UNKNOWN, |walk| walk.statement(block));
                Value::Unknown
            }
        })
    }

    fn load(&mut self, place: Place, expression: &Expression) -> Value {
        let (id, value) = match place {
            Place::Value(value) | Place::Lane(_, value) => return value,
            Place::Variable(id) => (id, self.variables[id.0].value.clone()),
            Place::Field(id, part) => (id, self.value_of(*part)),
            Place::Element(address, member) => {
                // An array is not read: it becomes a pointer.
                let ty = member.as_deref().or_else(|| self.pointee(&address));
                if !matches!(ty, None | Some(Type::Array(..) | Type::Opaque(_) | Type::Void)) {
                    self.access(*address, member.is_none(), &expression.tokens);
                }
                return Value::Unknown;
            }
        };
        match &value {
            Value::Pointer(address) => self.usage[address.slot].reads += 1,
            Value::Part(part) => match &part.ty {
                Type::Scalar(_) | Type::Vector(..) | Type::Enum(_) => {}
                Type::Array(..) | Type::Opaque(_) => self.escape(id),
                _ => self.expose(id),
            },
            _ => {}
        }
        value
    }

    pub fn value_of(&self, part: Part) -> Value {
        if let Some((term, scalar)) = self.parts.integer(&part) {
            return Integer::argument(term, scalar).into();
        }
        match self.parts.slot(&part) {
            Some((slot, SlotKind::Buffer(_) | SlotKind::Local(_))) => {
                Value::Pointer(Box::new(Address::start_of(slot)))
            }
            _ => Value::Part(Box::new(part)),
        }
    }

    pub fn note_use(&mut self, id: VariableId, name: &Expression) {
        let token = self.unit.preprocessed.tokens.get(name.tokens.start);
        let is_certain = token.is_some_and(|token| !token.is_device_dependent());
        self.variables[id.0].is_used |= is_certain && !self.path.dead;
    }

    /// A literal, an enum constant or a `sizeof`.
    fn constant(&self, expression: &Expression) -> Value {
        let all = &self.unit.preprocessed.tokens;
        let (tokens, is_size) = match expression.kind {
            Kind::Literal(at) | Kind::Name(_, at) => (&all[at..=at], false),
            Kind::Unevaluated { is_closed: true } => (&all[expression.tokens.clone()], true),
            _ => return Value::Unknown,
        };
        match self.unit.constant(tokens, expression.tokens.start) {
            Some(value) if !value.device_dependent => match value.number {
                Number::Integer(n) if is_size && value.scalar.size() == 8 => {
                    Integer::constant(n, IntegerType::Size).into()
                }
                Number::Integer(n) => Integer::constant(n, IntegerType::Fixed(value.scalar)).into(),
                Number::Float(_) => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    /// `place` as a part of a parameter, or as the lanes of a vector that `name` selects.
    fn as_field(&self, place: Place, name: &str) -> Place {
        match place {
            Place::Variable(id) => match &self.variables[id.0].value {
                Value::Part(part) => Place::Field(id, part.clone()),
                Value::Lanes(lanes) => Place::Lane(id, lanes.get(name)),
                _ => place,
            },
            Place::Lane(id, _) => Place::Lane(id, Value::Unknown),
            _ => place,
        }
    }

    fn index(&mut self, [base, index]: &[Expression; 2]) -> Place {
        // The index comes first because it may change the variable that the base names.
        let may_vary = self.loops > 0 && !matches!(index.kind, Kind::Literal(_));
        let index = self.value(index);
        let constant = index.clone().into_integer().and_then(|i| i.as_constant());
        let place = self.place(base);
        match self.as_field(place, "") {
            lane @ Place::Lane(..) => lane,
            Place::Field(id, part) if !matches!(part.ty, Type::Pointer(_)) => {
                // Later turns of a loop may pick the array's other pointers.
                if may_vary && self.parts.slot(&part).is_none() {
                    self.expose(id);
                }
                Self::field(id, self.parts.element(&part, constant))
            }
            Place::Element(address, member) => {
                self.loads += 1;
                match member.as_deref().or_else(|| self.pointee(&address)).cloned() {
                    Some(Type::Array(ty, len))
                        if (0..len.into()).contains(&constant.unwrap_or(-1)) =>
                    {
                        Place::Element(address, Some(ty))
                    }
                    _ => UNKNOWN,
                }
            }
            place => {
                let pointer = self.load(place, base).combine(Op::Add, index);
                self.dereference(pointer)
            }
        }
    }

    fn field(id: VariableId, part: Option<Part>) -> Place {
        let unknown = || Part::unknown(&Type::Opaque(String::new()));
        Place::Field(id, Box::new(part.unwrap_or_else(unknown)))
    }

    fn dereference(&mut self, pointer: Value) -> Place {
        self.loads += 1;
        match pointer {
            Value::Pointer(address) => Place::Element(address, None),
            _ => UNKNOWN,
        }
    }

    fn member(&mut self, base: &Expression, name: Symbol, arrow: bool) -> Place {
        let name = self.unit.names.text(name);
        let place = self.place(base);
        let place = match self.as_field(place, name) {
            lane @ Place::Lane(..) => return lane,
            Place::Field(id, part) if !arrow || self.parts.record(&part).is_some() => {
                return Self::field(id, self.parts.member(&part, name));
            }
            place if arrow => {
                let pointer = self.load(place, base);
                self.dereference(pointer)
            }
            place => place,
        };
        let Place::Element(address, member) = place else {
            return UNKNOWN;
        };
        let interface = &self.unit.interface;
        let ty = match member.as_deref().or_else(|| self.pointee(&address)) {
            Some(vector @ Type::Vector(..)) => Some(vector.clone()),
            Some(Type::Record(id)) => interface.field(*id, name).map(|(ty, _)| ty),
            _ => None,
        };
        ty.map_or(UNKNOWN, |ty| Place::Element(address, Some(Box::new(ty))))
    }

    fn unary(&mut self, op: Unary, operand: &Expression) -> Place {
        let zero = || Value::from(Integer::constant(0, IntegerType::INT));
        Place::Value(match op {
            Unary::Dereference => {
                let pointer = self.value(operand);
                return self.dereference(pointer);
            }
            Unary::Address => match self.place(operand) {
                Place::Element(address, None) => Value::Pointer(address),
                Place::Variable(id) | Place::Field(id, _) | Place::Lane(id, _) => {
                    self.escape(id);
                    Value::Unknown
                }
                _ => Value::Unknown,
            },
            Unary::Step => self.modify(operand),
            Unary::Plus => self.value(operand).combine(Op::Add, zero()),
            Unary::Minus => zero().combine(Op::Sub, self.value(operand)),
            Unary::Not => self.value(operand).into_integer().and_then(Integer::not).into(),
            Unary::Complement => {
                self.value(operand);
                Value::Unknown
            }
        })
    }

    fn logical(&mut self, op: Op, [left, right]: &[Expression; 2]) -> Value {
        let condition = self.condition(left);
        let mut value = None;
        self.fork(&condition, |walk, holds| {
            if holds == (op == Op::And) {
                value = walk.value(right).into_integer();
            }
        });
        (condition.value.zip(value)).and_then(|(a, b)| a.binary(op, b)).into()
    }

    fn conditional(&mut self, [test, yes, no]: &[Expression; 3]) -> Value {
        let condition = self.condition(test);
        let mut results = [None, None];
        self.fork(&condition, |walk, holds| {
            results[usize::from(holds)] = walk.value(if holds { yes } else { no }).into_integer();
        });
        match (condition.value, results) {
            (Some(test), [Some(no), Some(yes)]) => test.select(yes, no).into(),
            _ => Value::Unknown,
        }
    }

    /// `value` as a variable or a cast of this type holds it.
    pub fn convert(&self, value: Value, target: &TypeName) -> Value {
        match (value, &target.declared.ty) {
            _ if !target.is_exact => Value::Unknown,
            (Value::Integer(integer), ty) => {
                IntegerType::of(ty, &self.unit.interface).and_then(|ty| integer.convert(ty)).into()
            }
            (Value::Pointer(address), Type::Pointer(pointer)) => {
                let name = target.declared.name.map_or(0..0, |(_, at)| at..at + 1);
                self.point_to(&pointer.pointee, address, name)
            }
            (Value::Lanes(lanes), ty) if lanes.has_type(ty) => Value::Lanes(lanes),
            (Value::Part(part), ty) if part.ty == *ty && !matches!(ty, Type::Scalar(_)) => {
                Value::Part(part)
            }
            _ => Value::Unknown,
        }
    }

    /// An assignment that is a statement or an initialiser of its own.
    pub fn assign(&mut self, id: VariableId, value: Value) {
        let (variable, ty) = (&self.variables[id.0], &self.body.variables[id.0]);
        // Under a further branch, only some work-items would have the new value.
        let is_followed = variable.depth == self.depth
            && !variable.escaped
            && !ty.declared.is_volatile
            && matches!(ty.declared.space, None | Some(Space::Private));
        match self.convert(value, ty) {
            Value::Unknown => self.forget(id),
            _ if !is_followed => self.forget(id),
            value => {
                if let Value::Pointer(address) = &value {
                    let reads = &mut self.usage[address.slot].reads;
                    *reads = reads.saturating_sub(1);
                }
                self.variables[id.0].value = value;
            }
        }
    }

    /// Any other write to `target`.
    pub fn modify(&mut self, target: &Expression) -> Value {
        match self.place(target) {
            Place::Variable(id) | Place::Field(id, _) | Place::Lane(id, _) => self.forget(id),
            place => drop(self.load(place, target)),
        }
        Value::Unknown
    }

    fn forget(&mut self, id: VariableId) {
        match std::mem::take(&mut self.variables[id.0].value) {
            Value::Unknown => return,
            Value::Pointer(address) => self.usage[address.slot].reads += 1,
            Value::Part(_) => self.expose(id),
            Value::Integer(_) | Value::Lanes(_) => {}
        }
        self.surprises += 1;
    }

    pub fn escape(&mut self, id: VariableId) {
        self.forget(id);
        self.variables[id.0].escaped = true;
    }

    fn expose(&mut self, id: VariableId) {
        self.variables[id.0].is_exposed = true;
    }
}
