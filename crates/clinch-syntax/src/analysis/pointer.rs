//! Pointers into the host's buffers: their casts, and the accesses made through them.

use std::ops::Range;

use super::evaluate::Value;
use super::integer::{Integer, IntegerType};
use super::lengths::Found;
use super::walk::Walk;
use crate::body::{Expression, TypeName};
use crate::contract::{Formula, Op};
use crate::{SlotKind, Type, WideCast};

/// A pointer into a buffer or local slot.
#[derive(Clone)]
pub(super) struct Address {
    pub slot: usize,
    /// The slot's elements from the start, if that is known.
    offset: Option<Integer>,
    cast: Option<Cast>,
}

/// A conversion to a pointer to another type than the slot's.
#[derive(Clone)]
struct Cast {
    pointee: Type,
    at: Range<usize>,
    /// How many of the slot's elements make one `pointee`, if that is a whole number.
    stride: Option<u64>,
    /// Whether the pointer is aligned for `pointee` only if the start of its slot is.
    needs_aligned_start: bool,
}

impl Walk<'_, '_> {
    pub fn cast(&mut self, target: &TypeName, operand: &Expression, at: &Range<usize>) -> Value {
        if let Some(vector) = self.vector(target, operand) {
            return vector;
        }
        let accesses = self.accesses.len();
        let value = self.value(operand);
        match (&target.declared.ty, value) {
            // This only silences a warning, and no compiler makes the access.
            (Type::Void, _) => self.accesses.truncate(accesses),
            (Type::Pointer(pointer), Value::Pointer(address)) if target.is_exact => {
                return self.point_to(&pointer.pointee, address, at.clone());
            }
            (Type::Pointer(_), _) => {}
            (_, Value::Pointer(address)) => self.usage[address.slot].is_inspected = true,
            (_, value) => return self.convert(value, target),
        }
        Value::Unknown
    }

    /// `address` as a pointer to `pointee`, which the text at `at` makes it.
    pub fn point_to(&self, pointee: &Type, mut address: Box<Address>, at: Range<usize>) -> Value {
        if self.element_type(address.slot) == Some(pointee) {
            address.cast = None;
        } else if self.pointee(&address) != Some(pointee) {
            let interface = &self.unit.interface;
            let own_size = match self.element_type(address.slot) {
                Some(Type::Void) => Some(1),
                own => own.and_then(|own| interface.size_of(own)).filter(|&size| size > 0),
            };
            let sizes = interface.size_of(pointee).zip(own_size);
            let stride = sizes.filter(|(size, own)| size % own == 0).map(|(size, own)| size / own);
            let own_bits = own_size.unwrap_or(1).trailing_zeros();
            let bits = interface.align_of(pointee).unwrap_or(1).trailing_zeros();
            let needs_aligned_start = (address.offset.as_ref()).is_some_and(|offset| {
                offset.shared_trailing_zeros() >= bits.saturating_sub(own_bits)
            });
            address.cast = Some(Cast { pointee: pointee.clone(), at, stride, needs_aligned_start });
        }
        Value::Pointer(address)
    }

    fn element_type(&self, slot: usize) -> Option<&Type> {
        match &self.kernel.slots.get(slot)?.kind {
            SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => Some(&pointer.pointee),
            _ => None,
        }
    }

    pub fn pointee<'t>(&'t self, address: &'t Address) -> Option<&'t Type> {
        let cast = address.cast.as_ref().map(|cast| &cast.pointee);
        cast.or_else(|| self.element_type(address.slot))
    }

    /// Notes a read or a write of what `address` points to: all of it, or a member.
    pub fn access(&mut self, address: Address, is_whole: bool, at: &Range<usize>) {
        if let Some(cast) = address.cast.as_ref().filter(|cast| cast.needs_aligned_start) {
            self.note_cast(address.slot, cast, at);
        }
        let slot = address.slot;
        if !self.path.unsure
            && let Some(last) = address.last_element(is_whole)
            && !matches!(last.formula, Formula::Constant(..0))
        {
            self.accesses.push(Found {
                slot,
                index: last.formula,
                guards: self.guards.clone(),
                tokens: at.clone(),
                is_partial: self.path.partial,
            });
        }
    }

    fn note_cast(&mut self, slot: usize, cast: &Cast, at: &Range<usize>) {
        let interface = &self.unit.interface;
        let Some(align) = interface.align_of(&cast.pointee) else {
            return;
        };
        let own = self.element_type(slot).and_then(|own| interface.align_of(own));
        let is_known = |known: &WideCast| known.slot == slot && known.align >= align;
        if align > own.unwrap_or(1)
            && !self.path.optional
            && at.end < self.certain_until
            && matches!(self.kernel.slots[slot].kind, SlotKind::Buffer(_))
            && !self.wide_casts.iter().any(is_known)
        {
            self.wide_casts.retain(|narrower| narrower.slot != slot);
            self.wide_casts.push(WideCast {
                slot,
                target: interface.type_name(&cast.pointee),
                align,
                location: self.unit.location_of(&cast.at),
            });
        }
    }
}

impl Address {
    pub fn start_of(slot: usize) -> Self {
        Self { slot, offset: Integer::constant(0, IntegerType::INT), cast: None }
    }

    /// Adds or subtracts a number of what it points to, which may not be known.
    pub fn advance(&mut self, op: Op, step: Option<Integer>) {
        let step = step.and_then(|step| match self.cast.as_ref().map(|cast| cast.stride) {
            None | Some(Some(1)) => Some(step),
            _ if step.as_constant() == Some(0) => Some(step),
            Some(stride) => step.exact(Op::Mul, count(stride?)?),
        });
        let known = self.offset.take().zip(step);
        self.offset = known.and_then(|(offset, step)| match offset.as_constant() {
            Some(0) if op == Op::Add => Some(step),
            _ if step.as_constant() == Some(0) => Some(offset),
            _ => offset.exact(op, step),
        });
    }

    /// The last of the slot's elements that an access here certainly touches.
    fn last_element(self, is_whole: bool) -> Option<Integer> {
        let Some(cast) = self.cast else { return self.offset };
        // Padding need not be touched.
        let is_dense = matches!(cast.pointee, Type::Scalar(_) | Type::Vector(_, 2 | 4 | 8 | 16));
        match cast.stride? {
            1 => self.offset,
            stride if is_whole && is_dense => self.offset?.exact(Op::Add, count(stride - 1)?),
            _ => None,
        }
    }
}

fn count(elements: u64) -> Option<Integer> {
    Integer::constant(elements.into(), IntegerType::INT)
}
