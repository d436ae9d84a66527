//! Calls: the built-ins whose results or accesses are followed, and those that end the walk.

use super::builtins::Builtin;
use super::condition::Condition;
use super::evaluate::Value;
use super::integer::{Integer, IntegerType};
use super::reach::Traits;
use super::walk::Walk;
use crate::body::{Expression, ExpressionKind, Unary};
use crate::contract::{Formula, Id, IdKind, Op};
use crate::{ImageUse, PixelClass, Scalar, SlotKind, Term, Type};

impl Walk<'_, '_> {
    pub fn call(
        &mut self,
        call: &Expression,
        callee: &Expression,
        arguments: &[Expression],
    ) -> Value {
        let ExpressionKind::Name(name, _) = callee.kind else {
            return self.unknown_call(arguments);
        };
        let builtin = self.reach.builtin(name);
        if builtin == Some(Builtin::Unknown) {
            return self.unknown_call(arguments);
        }
        if builtin.is_some() {
            return self.builtin(self.unit.names.text(name), arguments, call);
        }
        self.loads += 1;
        let may_not_return = self.reach.of_function(name).has(Traits::UNKNOWN);
        if !may_not_return && let Some(helper) = self.helper(name, call, arguments.len()) {
            return self.follow(helper, arguments);
        }
        self.values(arguments);
        if may_not_return {
            self.stop();
        }
        Value::Unknown
    }

    fn values(&mut self, arguments: &[Expression]) -> Vec<Value> {
        arguments.iter().map(|argument| self.value(argument)).collect()
    }

    /// It may be a compiler's own macro, which need not evaluate its arguments, or return.
    fn unknown_call(&mut self, arguments: &[Expression]) -> Value {
        self.maybe(&Condition::UNKNOWN, |walk| drop(walk.values(arguments)));
        self.stop();
        Value::Unknown
    }

    fn builtin(&mut self, name: &str, arguments: &[Expression], call: &Expression) -> Value {
        let is_atomic = name.starts_with("atom");
        if is_atomic
            && let [first, others @ ..] = arguments
            && let ExpressionKind::Unary(Unary::Address, target) = &first.kind
        {
            self.values(others);
            return self.modify(target);
        }
        let values = self.values(arguments);
        match (values.as_slice(), pixel_class(name)) {
            ([Value::Part(image), ..], Some(class)) => {
                if let Some((slot, SlotKind::Image(..))) = self.parts.slot(image) {
                    let used = ImageUse {
                        slot,
                        accessor: name.to_owned(),
                        class,
                        location: self.unit.location_of(&call.tokens),
                    };
                    let is_certain = !self.path.optional && call.tokens.end < self.certain_until;
                    self.image_uses.push((used, is_certain));
                }
            }
            ([Value::Pointer(address), ..], _) if is_atomic => {
                self.access((**address).clone(), true, &call.tokens);
            }
            ([.., Value::Integer(offset), Value::Pointer(address)], _) => {
                // With any other type, a compiler may convert the pointer and only warn.
                if let Some(Type::Scalar(scalar)) = self.pointee(address)
                    && (*scalar == Scalar::Half || !name.contains("_half"))
                    && let Some(lanes) = lanes_moved(name)
                {
                    let mut last = (**address).clone();
                    last.advance(Op::Add, last_lane(offset, lanes));
                    self.access(last, true, &call.tokens);
                }
            }
            _ => {
                let integers: Option<Vec<_>> =
                    values.into_iter().map(Value::into_integer).collect();
                return integers.and_then(|integers| integer_function(name, integers)).into();
            }
        }
        Value::Unknown
    }
}

fn pixel_class(name: &str) -> Option<PixelClass> {
    match name.strip_prefix("read_image").or(name.strip_prefix("write_image"))? {
        "f" | "h" => Some(PixelClass::Float),
        "i" => Some(PixelClass::Signed),
        "ui" => Some(PixelClass::Unsigned),
        _ => None,
    }
}

/// The elements that a `vload` or a `vstore` moves.
fn lanes_moved(name: &str) -> Option<i128> {
    let rest = name.strip_prefix("vload").or(name.strip_prefix("vstore"))?;
    let rest = rest.split("_rt").next()?;
    match rest.strip_prefix("_half").unwrap_or(rest) {
        "" => Some(1),
        lanes => lanes.parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes)),
    }
}

fn last_lane(offset: &Integer, lanes: i128) -> Option<Integer> {
    let constant = |value| Integer::constant(value, IntegerType::INT);
    match lanes {
        1 => Some(offset.clone()),
        _ => {
            (offset.clone().exact(Op::Mul, constant(lanes)?)?).exact(Op::Add, constant(lanes - 1)?)
        }
    }
}

fn integer_function(name: &str, arguments: Vec<Integer>) -> Option<Integer> {
    let count = arguments.len();
    let mut arguments = arguments.into_iter();
    let first = arguments.next()?;
    if let Some(scalar) = converted_to(name) {
        return first.convert(IntegerType::Fixed(scalar));
    }
    if count == 1 {
        let dimension = u8::try_from(first.as_constant()?).ok().filter(|&d| d < 3)?;
        return Integer::query(work_item_function(name, dimension)?);
    }
    // With mixed types, which overload is called is not worth working out.
    let mut next = |ty| arguments.next().filter(|argument| argument.ty == ty);
    let ty = first.ty;
    let product = |a: Integer, b: Integer| {
        let bits24 = match ty {
            IntegerType::Fixed(Scalar::Int) => (-(1 << 23), (1 << 23) - 1),
            IntegerType::Fixed(Scalar::Uint) => (0, (1 << 24) - 1),
            _ => return None,
        };
        a.within(bits24)?.binary(Op::Mul, b.within(bits24)?)
    };
    match (name, count) {
        ("min", 2) => first.binary(Op::Min, next(ty)?),
        ("max", 2) => first.binary(Op::Max, next(ty)?),
        ("__builtin_expect", 2) => first.convert(IntegerType::Fixed(Scalar::Long)),
        ("mul24", 2) => product(first, next(ty)?),
        ("mad24", 3) => product(first, next(ty)?)?.binary(Op::Add, next(ty)?),
        _ => None,
    }
}

/// The result of a conversion that does what a cast to an index's type does.
fn converted_to(name: &str) -> Option<Scalar> {
    let target = name.strip_prefix("convert_")?;
    let types = [Scalar::Int, Scalar::Uint, Scalar::Long, Scalar::Ulong];
    types.into_iter().find(|scalar| scalar.name() == target)
}

fn work_item_function(name: &str, dimension: u8) -> Option<Formula> {
    let id = |kind| Formula::Id(Id { kind, dimension });
    Some(match name {
        "get_global_id" => id(IdKind::Global),
        "get_local_id" => id(IdKind::Local),
        "get_group_id" => id(IdKind::Group),
        "get_global_size" => Formula::launch_term(Term::GlobalSize(Some(dimension))),
        "get_local_size" => Formula::launch_term(Term::LocalSize(Some(dimension))),
        "get_num_groups" => Formula::launch_term(Term::NumGroups(Some(dimension))),
        "get_global_offset" => Formula::launch_term(Term::GlobalOffset(dimension)),
        _ => return None,
    })
}
