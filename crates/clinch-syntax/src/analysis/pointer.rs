//! Pointers into the host's buffers: their casts, and the accesses made through them.

use std::ops::Range;

use super::evaluate::Value;
use super::integer::{Integer, IntegerType};
use super::lengths::Found;
use super::walk::Walk;
use crate::body::{Expression, TypeName};
use crate::contract::{Access, Formula, Op};
use crate::{SlotKind, Type, WideCast};

/// A pointer into a buffer or local slot.
#[derive(Clone)]
pub(super) struct Address {
    pub slot: usize,
    /// The elements from the start, if that is known.
    offset: Option<Integer>,
    /// The other type that it was cast to a pointer to, and where. `offset` then says only
    /// whether it is still the start.
    cast: Option<(Type, Range<usize>)>,
}

impl Walk<'_, '_> {
    pub fn cast(&mut self, target: &TypeName, operand: &Expression, at: &Range<usize>) -> Value {
        let accesses = self.accesses.len();
        let value = self.value(operand);
        match (&target.declared.ty, value) {
            // This only silences a warning, and no compiler makes the access.
            (Type::Void, _) => self.accesses.truncate(accesses),
            (Type::Pointer(pointer), Value::Pointer(mut address)) if target.is_exact => {
                if self.pointee(&address) == Some(&pointer.pointee) {
                    return Value::Pointer(address);
                }
                if self.keeps_alignment(&address, &pointer.pointee) {
                    address.cast = Some((pointer.pointee.clone(), at.clone()));
                    return Value::Pointer(address);
                }
            }
            (Type::Pointer(_), _) => {}
            (_, Value::Pointer(address)) => self.usage[address.slot].is_inspected = true,
            (_, value) => return self.convert(value, target),
        }
        Value::Unknown
    }

    /// Whether `address` is aligned for `target` exactly if the start of its slot is.
    fn keeps_alignment(&self, address: &Address, target: &Type) -> bool {
        let interface = &self.unit.interface;
        let size = self.pointee(address).and_then(|ty| interface.size_of(ty));
        let size_bits = size.unwrap_or(1).trailing_zeros();
        match (&address.offset, interface.align_of(target)) {
            (Some(offset), _) if offset.as_constant() == Some(0) => true,
            (Some(offset), Some(align)) if address.is_uncast() => {
                offset.trailing_zeros() + size_bits >= align.trailing_zeros()
            }
            _ => false,
        }
    }

    fn element_type(&self, slot: usize) -> Option<&Type> {
        match &self.kernel.slots.get(slot)?.kind {
            SlotKind::Buffer(pointer) | SlotKind::Local(pointer) => Some(&pointer.pointee),
            _ => None,
        }
    }

    pub fn pointee<'t>(&'t self, address: &'t Address) -> Option<&'t Type> {
        let cast = address.cast.as_ref().map(|(ty, _)| ty);
        cast.or_else(|| self.element_type(address.slot))
    }

    /// Notes a read or a write of the element at `address`.
    pub fn access(&mut self, address: Address, at: &Range<usize>) {
        if let Some((ty, cast)) = &address.cast {
            self.note_cast(address.slot, ty, cast, at);
        } else if let Some(offset) = address.offset
            && !self.path.unsure
            && !matches!(offset.formula, Formula::Constant(..0))
            && let Some(access) = Access::new(address.slot, offset.formula, self.guards.clone())
        {
            self.accesses.push(Found { access, tokens: at.clone(), is_partial: self.path.partial });
        }
    }

    fn note_cast(&mut self, slot: usize, ty: &Type, cast: &Range<usize>, at: &Range<usize>) {
        let interface = &self.unit.interface;
        let Some(align) = interface.align_of(ty) else {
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
                target: interface.type_name(ty),
                align,
                location: self.unit.location_of(cast),
            });
        }
    }
}

impl Address {
    pub fn start_of(slot: usize) -> Self {
        Self { slot, offset: Integer::constant(0, IntegerType::INT), cast: None }
    }

    /// Adds or subtracts a number of elements, which may not be known.
    pub fn advance(&mut self, op: Op, step: Option<Integer>) {
        let known = self.offset.take().zip(step);
        self.offset = known.and_then(|(offset, step)| match offset.as_constant() {
            Some(0) if op == Op::Add => Some(step),
            _ if step.as_constant() == Some(0) => Some(offset),
            _ => offset.exact(op, step),
        });
    }

    /// Whether it still has the type of its slot.
    pub fn is_uncast(&self) -> bool {
        self.cast.is_none()
    }
}
