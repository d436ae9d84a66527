//! Pointers, as an array and the steps that lead from its start.

use std::rc::Rc;

use super::Walk;
use super::value::{Choice, Value};
use crate::BinaryOp::{Add, And, Eq, Ge, Le, Mul, Rem, Shl, Shr, Sub};
use crate::analysis::trace::Target;
use crate::contract::{Array, Formula, FormulaKind, Range};
use crate::tree::{AddressSpace, TyId, TyKind, VarId};
use crate::{Layout, Location, SlotKind, Space, Term, Type};

const MAX_STEPS: usize = 24;
/// Drivers align a whole buffer for any built-in type.
const BUFFER_ALIGNMENT: u64 = 128;

#[derive(Clone, PartialEq)]
pub(super) struct Pointer {
    pub base: Base,
    /// Each a number of units, and the bytes of a unit.
    pub steps: Vec<(Formula, u64)>,
    /// Where it was last converted to point to another type.
    pub cast: Option<Location>,
    /// The struct that it points to, if nothing can change that.
    pub content: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Base {
    Slot(usize),
    /// A variable, and which of its lifetimes.
    Variable(VarId, u32),
    /// The bundle that a kernel's parameter points to.
    Bundle(Layout),
}

/// The memory that a [`Base`] stands for.
pub(super) struct Memory {
    pub array: Array,
    /// The size of an element, and the alignment of the first.
    pub element: Layout,
    pub space: AddressSpace,
    pub is_const: bool,
}

impl Base {
    pub fn target(self) -> Target {
        match self {
            Self::Slot(slot) => Target::Slot(slot),
            Self::Variable(id, _) => Target::Variable(id),
            Self::Bundle(_) => Target::Other,
        }
    }
}

impl Pointer {
    pub fn to(base: Base) -> Self {
        Self { base, steps: Vec::new(), cast: None, content: Value::Unknown }
    }

    /// The pointer `count` units further on.
    pub fn advanced(mut self, count: Formula, unit: u64) -> Option<Self> {
        self.content = Value::Unknown;
        match (self.steps.last_mut(), count.as_constant()) {
            (_, Some(0)) => {}
            (Some((last, same)), Some(_)) if *same == unit && last.as_constant().is_some() => {
                *last = last.binary(Add, count);
            }
            _ => self.steps.push((count, unit)),
        }
        (self.steps.len() <= MAX_STEPS).then_some(self)
    }

    /// The elements of `size` bytes that its byte `0` and its byte `last` lie in.
    pub fn elements(&self, size: u64, last: u64) -> Option<[Formula; 2]> {
        let (whole, parts): (Vec<_>, Vec<_>) =
            self.steps.iter().cloned().partition(|(_, unit)| unit.is_multiple_of(size));
        let (index, bytes) = (sum(&whole, size), sum(&parts, 1));
        let element = |byte: u64| {
            let bytes = bytes.binary(Add, byte);
            Some(add(
                &index,
                match bytes.as_constant() {
                    Some(bytes) => bytes.div_euclid(size.into()).into(),
                    None if size.is_power_of_two() => bytes.binary(Shr, u64::from(size.ilog2())),
                    None => return None,
                },
            ))
        };
        Some([element(0)?, element(last)?])
    }

    /// Whether every step keeps an alignment. With `rows_agree`, an id times an argument is taken
    /// to keep it, as rows that are all aligned alike must.
    pub fn keeps_alignment(&self, align: u64, rows_agree: bool) -> bool {
        self.steps.iter().all(|(count, unit)| {
            trailing_zeros(count, rows_agree) + unit.trailing_zeros() >= align.trailing_zeros()
        })
    }

    /// The condition that `object` here is within `memory` and aligned.
    pub fn fits(&self, memory: &Memory, object: Layout, bytes: &Formula) -> Formula {
        let offset = sum(&self.steps, 1);
        let end = offset.binary(Add, bytes.clone());
        let size = memory.array.len.binary(Mul, memory.element.size);
        let is_aligned = |offset: &Formula| offset.binary(Rem, object.align).binary(Eq, 0_i128);
        let mut goal = offset.binary(Ge, 0_i128).binary(And, end.binary(Le, size));
        if !self.keeps_alignment(object.align, false) {
            goal = goal.binary(And, is_aligned(&offset));
        }
        match memory.array.slot {
            _ if object.align <= memory.element.align => goal,
            Some(slot)
                if memory.space != AddressSpace::Local && object.align <= BUFFER_ALIGNMENT =>
            {
                let name = format!("offset({})", memory.array.name);
                let start = Formula::new(FormulaKind::Term(Term::ByteOffset(slot), name.into()));
                goal.binary(And, is_aligned(&start))
            }
            _ => 0_i128.into(),
        }
    }
}

/// `a + b`, as a subtraction if `b` is negative on its face.
fn add(a: &Formula, b: Formula) -> Formula {
    match b.kind() {
        _ if a.as_constant() == Some(0) => b,
        FormulaKind::Binary(Sub, zero, b) if zero.as_constant() == Some(0) => {
            a.binary(Sub, b.clone())
        }
        FormulaKind::Constant(value @ ..0) => a.binary(Sub, -value),
        _ => a.binary(Add, b),
    }
}

/// The steps together, in a unit that divides theirs.
pub(super) fn sum(steps: &[(Formula, u64)], unit: u64) -> Formula {
    let zero = Formula::from(0_i128);
    steps.iter().fold(zero, |sum, (count, own)| add(&sum, count.binary(Mul, own / unit)))
}

fn trailing_zeros(formula: &Formula, rows_agree: bool) -> u32 {
    let of = |part| trailing_zeros(part, rows_agree);
    let is_row = |id: &Formula, pitch: &Formula| {
        matches!(
            (id.bare().kind(), pitch.bare().kind()),
            (FormulaKind::Id(_), FormulaKind::Term(..))
        )
    };
    let zeros = match formula.kind() {
        FormulaKind::Constant(value) => value.trailing_zeros(),
        FormulaKind::Wrap(_, value) => of(value),
        FormulaKind::Provided { value, .. } if rows_agree => of(value),
        FormulaKind::Binary(Add | Sub, a, b) | FormulaKind::Select(_, a, b) => of(a).min(of(b)),
        FormulaKind::Binary(Mul, a, b) if rows_agree && (is_row(a, b) || is_row(b, a)) => u64::BITS,
        FormulaKind::Binary(Mul, a, b) => of(a) + of(b),
        FormulaKind::Binary(Shl, a, bits) => of(a) + bits.range().low.clamp(0, 64) as u32,
        FormulaKind::Binary(crate::BinaryOp::BitAnd, a, b) => of(a).max(of(b)),
        _ => 0,
    };
    zeros.min(u64::BITS)
}

impl Walk<'_, '_> {
    /// `None` if its layout is not known, or its lifetime has ended.
    pub fn memory(&self, base: Base) -> Option<Memory> {
        let memory = match base {
            Base::Slot(index) => {
                let (slot, interface) = (&self.kernel.slots[index], &self.unit.interface);
                let (SlotKind::Buffer(pointer) | SlotKind::Local(pointer)) = &slot.kind else {
                    return None;
                };
                let element = match &pointer.pointee {
                    Type::Void => Layout { size: 1, align: 1 },
                    ty => Layout { size: interface.size_of(ty)?, align: interface.align_of(ty)? },
                };
                let len = FormulaKind::Term(Term::Len(index), format!("len({})", slot.name).into());
                Memory {
                    array: Array {
                        name: slot.name.clone(),
                        slot: Some(index),
                        len: Formula::new(len),
                    },
                    element,
                    space: match pointer.space {
                        Space::Local => AddressSpace::Local,
                        Space::Constant => AddressSpace::Constant,
                        _ => AddressSpace::Global,
                    },
                    is_const: pointer.is_const,
                }
            }
            Base::Variable(id, lifetime) if lifetime == self.state(id).lifetime => {
                let (variable, tree) = (&self.tree[id], self.tree);
                let (whole, ty) = (tree.layout(variable.ty)?, &tree[variable.ty]);
                let size = tree.layout(tree.without_arrays(variable.ty))?.size;
                let name = variable.name.map_or("", |name| self.unit.names.text(name)).to_owned();
                Memory {
                    array: Array { name, slot: None, len: whole.size.checked_div(size)?.into() },
                    element: Layout { size, ..whole },
                    space: ty.space?,
                    is_const: ty.is_const || ty.space == Some(AddressSpace::Constant),
                }
            }
            Base::Variable(..) => return None,
            Base::Bundle(element) => Memory {
                array: Array { name: String::new(), slot: None, len: 1_i128.into() },
                element,
                space: AddressSpace::Generic,
                is_const: true,
            },
        };
        (memory.element.size > 0).then_some(memory)
    }

    /// `pointer`, which has the type `ty`, so many elements further on.
    pub fn moved(&self, pointer: &Value, ty: TyId, count: Formula) -> Option<Pointer> {
        let (Value::Pointer(pointer), TyKind::Pointer(to)) = (pointer, &self.tree[ty].kind) else {
            return None;
        };
        let unit = match self.tree[*to].kind {
            TyKind::Void => 1,
            _ => self.tree.layout(*to)?.size,
        };
        Pointer::clone(pointer).advanced(count, unit).filter(|_| unit > 0)
    }

    /// An integer as a number of elements: addresses wrap, so a huge one steps back.
    pub fn as_count(&mut self, value: &Value, ty: TyId) -> Formula {
        let signed = crate::Scalar::integer(self.tree.size_type().size(), true);
        let count = self.lane(value, ty, 0);
        if count.range() == Range::ANY {
            self.symbol(Range::of(signed))
        } else {
            count.wrapped(signed)
        }
    }

    /// `value` as a pointer of type `to`, which it was not at `location`.
    pub fn converted_pointer(&self, value: Value, from: TyId, to: TyId, at: Location) -> Value {
        let tree = self.tree;
        let (Value::Pointer(pointer), TyKind::Pointer(from), TyKind::Pointer(to)) =
            (&value, &tree[from].kind, &tree[to].kind)
        else {
            return Value::Unknown;
        };
        let (from, to) = (&tree[*from], &tree[*to]);
        let is_own_space = to.space == from.space
            || to.space == Some(AddressSpace::Generic)
            || matches!(pointer.base, Base::Bundle(_))
            || self.memory(pointer.base).is_some_and(|memory| Some(memory.space) == to.space);
        match is_own_space {
            false => Value::Unknown,
            true if from.kind == to.kind => value,
            true => {
                let steps = pointer.steps.clone();
                Value::Pointer(Rc::new(Pointer {
                    steps,
                    cast: Some(at),
                    ..Pointer::to(pointer.base)
                }))
            }
        }
    }

    /// As [`one_of`](Self::one_of), if all point into one array.
    pub fn one_pointer_of(&mut self, test: Option<&Formula>, choices: &[Choice]) -> Option<Value> {
        let mut pointers = Vec::new();
        for (_, value) in choices {
            let Value::Pointer(pointer) = value else { return None };
            pointers.push(pointer);
        }
        let first =
            pointers.first().filter(|first| pointers.iter().all(|p| p.base == first.base))?;
        let is_shared =
            |&(at, step): &(usize, _)| pointers.iter().all(|p| p.steps.get(at) == Some(step));
        let shared = first.steps.iter().enumerate().take_while(is_shared).count();
        let mut units =
            pointers.iter().flat_map(|pointer| &pointer.steps[shared..]).map(|step| step.1);
        let unit = units.next().filter(|&unit| units.all(|other| other == unit)).unwrap_or(1);
        let counts = (choices.iter().zip(&pointers))
            .map(|((guards, _), pointer)| (guards.clone(), sum(&pointer.steps[shared..], unit)));
        let count = self.one_integer_of(test, counts.collect());
        let start = Pointer { steps: first.steps[..shared].to_vec(), ..Pointer::to(first.base) };
        Some(start.advanced(count, unit).into())
    }
}

impl From<Option<Pointer>> for Value {
    fn from(pointer: Option<Pointer>) -> Self {
        pointer.map_or(Self::Unknown, |pointer| Self::Pointer(Rc::new(pointer)))
    }
}
