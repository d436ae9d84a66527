//! What the walk knows of a value.

use std::rc::Rc;

use super::Walk;
use super::pointer::Pointer;
use crate::analysis::trace::Definition;
use crate::contract::{Formula, FormulaKind, Range};
use crate::tree::{ExprId, ExprKind, Initializer, Member, Tree, TyId, TyKind};
use crate::{Number, Scalar, Term, Unit};

/// Larger formulas are given up, which bounds the time to analyse and to check them.
const MAX_SIZE: u32 = 400;
/// Structs and arrays with more parts are not followed part by part.
const MAX_PARTS: usize = 64;

#[derive(Clone, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Unknown,
    Integer(Formula),
    Pointer(Rc<Pointer>),
    /// The lanes of a vector, the members of a struct or the elements of an array.
    Parts(Rc<[Value]>),
    /// A struct, a vector or an array that the host passes by value.
    Argument(Rc<Argument>),
    /// Anything whose integers all lie in this range.
    Table(Range),
    /// The image in this slot.
    Image(usize),
}

#[derive(PartialEq)]
pub(super) struct Argument {
    slot: usize,
    offset: u64,
    name: String,
}

/// One way that a value may have come about, with the guards that hold if it did.
pub(super) type Choice = (Vec<Formula>, Value);

/// The type of an integer, or of the lanes of a vector of integers.
pub(super) fn integer_type(kind: &TyKind) -> Option<Scalar> {
    match *kind {
        TyKind::Scalar(scalar) | TyKind::Vector(scalar, _) if !scalar.is_float() => Some(scalar),
        _ => None,
    }
}

impl Value {
    /// The part of the value slot `slot` that has this offset, name and type.
    pub fn argument(slot: usize, offset: u64, name: String, kind: &TyKind) -> Self {
        match *kind {
            TyKind::Scalar(scalar) if !scalar.is_float() => {
                let term = Term::Value { slot, offset: offset as usize, scalar };
                Self::Integer(Formula::new(FormulaKind::Term(term, name.into())))
            }
            TyKind::Vector(..) | TyKind::Array(..) | TyKind::Record(_) => {
                Self::Argument(Rc::new(Argument { slot, offset, name }))
            }
            _ => Self::Unknown,
        }
    }

    /// The lane, member or element at `index` of this value, whose type is `whole`.
    pub fn part(&self, unit: &Unit, whole: TyId, index: usize) -> Self {
        match self {
            Self::Parts(parts) => parts.get(index).cloned().unwrap_or_default(),
            Self::Table(_) => self.clone(),
            Self::Argument(argument) => argument.part(unit, whole, index).unwrap_or_default(),
            _ => Self::Unknown,
        }
    }

    /// Any part of this value, or the zero that a failed read gives.
    pub fn any_part(&self) -> Self {
        self.hull().map_or(Self::Unknown, |range| Self::Table(range.hull(Range::only(0))))
    }

    fn hull(&self) -> Option<Range> {
        match self {
            Self::Integer(formula) => Some(formula.range()),
            Self::Table(range) => Some(*range),
            Self::Parts(parts) => {
                parts.iter().try_fold(Range::only(0), |all, part| Some(all.hull(part.hull()?)))
            }
            _ => None,
        }
    }

    /// This value, of type `whole`, with the part at `path` replaced.
    pub fn with_part(&self, unit: &Unit, path: &[(TyId, usize)], new: Self) -> Self {
        let Some((&(whole, index), rest)) = path.split_first() else { return new };
        let Some(count) = part_count(&unit.tree, whole).filter(|&count| index < count) else {
            return Self::Unknown;
        };
        let mut parts: Vec<_> = (0..count).map(|at| self.part(unit, whole, at)).collect();
        parts[index] = parts[index].with_part(unit, rest, new);
        Self::Parts(parts.into())
    }
}

impl Argument {
    fn part(&self, unit: &Unit, whole: TyId, index: usize) -> Option<Value> {
        let (tree, name, at) = (&unit.tree, &self.name, index as u64);
        let (offset, name, kind) = match tree[whole].kind {
            TyKind::Vector(scalar, lanes) if index < lanes.into() => {
                let lane = "xyzw".get(index..=index).filter(|_| lanes <= 4);
                let lane = lane.map_or_else(|| format!("s{index:x}"), str::to_owned);
                (at * scalar.size(), format!("{name}.{lane}"), &TyKind::Scalar(scalar))
            }
            TyKind::Array(element, Some(len)) if at < len => {
                (at * tree.layout(element)?.size, format!("{name}[{index}]"), &tree[element].kind)
            }
            TyKind::Record(id) if tree[id].layout.is_some() => {
                let member = tree[id].members.get(index)?;
                (member.offset, member_path(unit, name, member), &tree[member.ty].kind)
            }
            _ => return None,
        };
        Some(Value::argument(self.slot, self.offset.checked_add(offset)?, name, kind))
    }
}

/// How a contract names a member of `whole`.
pub(super) fn member_path(unit: &Unit, whole: &str, member: &Member) -> String {
    member
        .name
        .map_or_else(|| whole.to_owned(), |name| format!("{whole}.{}", unit.names.text(name)))
}

/// How many parts a value of this type is followed in.
fn part_count(tree: &Tree, ty: TyId) -> Option<usize> {
    let count = match tree[ty].kind {
        TyKind::Vector(_, lanes) => lanes.into(),
        TyKind::Array(_, len) => usize::try_from(len?).ok()?,
        TyKind::Record(id) if !tree[id].is_union => tree[id].members.len(),
        _ => return None,
    };
    (count <= MAX_PARTS).then_some(count)
}

impl Walk<'_, '_> {
    pub fn next_number(&mut self) -> u32 {
        self.symbols += 1;
        self.symbols
    }

    /// A number for a result that may be undefined. Only proofs must tell two of those apart.
    pub fn undefined_number(&mut self) -> u32 {
        if self.trace.is_some() { self.next_number() } else { 0 }
    }

    pub fn symbol(&mut self, range: Range) -> Formula {
        Formula::symbol(self.next_number(), range, false)
    }

    /// Any value of a type. Its integers are symbols, so that guards can speak of them.
    pub fn fresh(&mut self, ty: TyId) -> Value {
        self.known(Value::Unknown, ty)
    }

    /// `value`, of type `ty`, with symbols for the integers in it that are not known.
    pub fn known(&mut self, value: Value, ty: TyId) -> Value {
        let tree = self.tree;
        let range = |scalar| match value {
            Value::Table(range) => range.wrapped(scalar),
            _ => Range::of(scalar),
        };
        match (&value, &tree[ty].kind) {
            (Value::Integer(formula), _) if formula.size() <= MAX_SIZE => value,
            (_, &TyKind::Scalar(scalar)) if !scalar.is_float() => {
                Value::Integer(self.symbol(range(scalar)))
            }
            (Value::Parts(_) | Value::Argument(_), _) => value,
            (_, &TyKind::Vector(scalar, lanes @ ..=4)) if !scalar.is_float() => {
                let lane = |_| Value::Integer(self.symbol(range(scalar)));
                Value::Parts((0..lanes).map(lane).collect())
            }
            (Value::Unknown, &TyKind::Record(id)) if part_count(tree, ty).is_some() => {
                let members = tree[id].members.iter().map(|member| match tree[member.ty].kind {
                    TyKind::Record(_) => Value::Unknown,
                    _ => self.fresh(member.ty),
                });
                Value::Parts(members.collect())
            }
            _ => value,
        }
    }

    /// Lane `index` of a value of type `ty`, as an integer. A scalar stands for all lanes.
    pub fn lane(&mut self, value: &Value, ty: TyId, index: usize) -> Formula {
        let lane = match self.tree[ty].kind {
            TyKind::Vector(..) => value.part(self.unit, ty, index),
            _ => value.clone(),
        };
        match lane {
            Value::Integer(formula) if formula.size() <= MAX_SIZE => formula,
            _ => self.symbol(integer_type(&self.tree[ty].kind).map_or(Range::ANY, Range::of)),
        }
    }

    /// A value of type `ty`, with each lane worked out by `lane`. Unknown unless it holds integers.
    pub fn by_lanes(
        &mut self,
        ty: TyId,
        mut lane: impl FnMut(&mut Self, Scalar, usize) -> Formula,
    ) -> Value {
        match self.tree[ty].kind {
            TyKind::Scalar(scalar) if !scalar.is_float() => Value::Integer(lane(self, scalar, 0)),
            TyKind::Vector(scalar, count @ ..=4) if !scalar.is_float() => Value::Parts(
                (0..count.into()).map(|at| Value::Integer(lane(self, scalar, at))).collect(),
            ),
            _ => Value::Unknown,
        }
    }

    /// The value that is one of `choices`: the first of two if `test` holds, where there is one.
    pub fn one_of(&mut self, test: Option<&Formula>, choices: &[Choice]) -> Value {
        let Some((_, first)) = choices.first() else { return Value::Unknown };
        if choices.iter().all(|(_, value)| value == first) {
            return first.clone();
        }
        let merged = match first {
            Value::Integer(_) => {
                let integer = |(guards, value): &Choice| match value {
                    Value::Integer(formula) => Some((guards.clone(), formula.clone())),
                    _ => None,
                };
                let choices: Option<_> = choices.iter().map(integer).collect();
                choices.map(|choices| Value::Integer(self.one_integer_of(test, choices)))
            }
            Value::Pointer(_) => self.one_pointer_of(test, choices),
            Value::Parts(parts) => {
                let part = |at: usize| {
                    let part = |(guards, value): &Choice| match value {
                        Value::Parts(parts) => Some((guards.clone(), parts.get(at)?.clone())),
                        _ => None,
                    };
                    Some(self.one_of(test, &choices.iter().map(part).collect::<Option<Vec<_>>>()?))
                };
                (0..parts.len()).map(part).collect::<Option<_>>().map(Value::Parts)
            }
            _ => None,
        };
        merged.unwrap_or_default()
    }

    pub fn one_integer_of(
        &mut self,
        test: Option<&Formula>,
        choices: Vec<(Vec<Formula>, Formula)>,
    ) -> Formula {
        if let (Some(test), [(_, yes), (_, no)]) = (test, &choices[..])
            && test.size() + yes.size() + no.size() < MAX_SIZE
        {
            return test.select(yes.clone(), no.clone());
        }
        let ranges = choices.iter().map(|(_, value)| value.range());
        let symbol = self.symbol(ranges.reduce(Range::hull).unwrap_or(Range::ANY));
        if let Some(trace) = &mut self.trace {
            trace.definitions.insert(symbol.newest(), Definition::OneOf(choices));
        }
        symbol
    }
}

/// The value of an initializer in braces, for an object of type `ty`.
pub(super) fn list(tree: &Tree, items: &[Initializer], values: Vec<Value>, ty: TyId) -> Value {
    let part_type = |at: usize| match tree[ty].kind {
        TyKind::Vector(scalar, _) => Some(TyKind::Scalar(scalar)),
        TyKind::Array(element, _) => Some(tree[element].kind.clone()),
        TyKind::Record(id) => Some(tree[tree[id].members.get(at)?.ty].kind.clone()),
        _ => None,
    };
    // Where braces are left out, or parts are designated, the items are not the parts.
    let is_part = |(at, item): (usize, &Initializer)| {
        item.designators.is_empty() && part_type(at).as_ref() == Some(tree.kind_of(item.value))
    };
    let is_filled = |count: usize| match tree[ty].kind {
        TyKind::Vector(..) => items.len() == count,
        _ => items.len() <= count,
    };
    match part_count(tree, ty).filter(|&count| is_filled(count)) {
        Some(count) if items.iter().enumerate().all(is_part) => {
            let zeros = std::iter::repeat(Value::Table(Range::only(0)));
            Value::Parts(values.into_iter().chain(zeros).take(count).collect())
        }
        _ if integer_type(&tree[tree.without_arrays(ty)].kind).is_some() => {
            Value::Parts(values.into()).any_part()
        }
        _ => Value::Unknown,
    }
}

/// The value of an initializer that is all constants, with no symbol in it.
pub(super) fn constant(tree: &Tree, init: ExprId) -> Option<Value> {
    match (&tree[init].kind, tree.constant(init)) {
        (_, Some(Number::Integer(value))) => Some(Value::Integer(value.into())),
        (_, Some(Number::Float(_))) => Some(Value::Unknown),
        (ExprKind::List(items), _) => {
            let values = items.iter().map(|item| constant(tree, item.value));
            Some(list(tree, items, values.collect::<Option<_>>()?, tree[init].ty))
        }
        (ExprKind::Vector(lanes), _) => {
            let lanes = lanes.iter().map(|&lane| constant(tree, lane));
            Some(Value::Parts(lanes.collect::<Option<_>>()?).any_part())
        }
        _ => None,
    }
}
