//! Parameters and their fields, traced to the slots that the host fills.

use std::collections::HashMap;

use crate::contract::Formula;
use crate::{Interface, Kernel, RecordId, Scalar, SlotKind, Term, Type};

/// A parameter, or a field or an element of one.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// As in `lists.rows[2]`; `None` if it is not known which element this is.
    pub path: Option<String>,
    pub ty: Type,
    /// The slot that it is or lies in, and its offset in bytes there.
    place: Option<(usize, u64)>,
}

/// The parts of one kernel's parameters.
pub(super) struct Parts<'a> {
    interface: &'a Interface,
    kernel: &'a Kernel,
    slots: HashMap<&'a str, usize>,
}

impl<'a> Parts<'a> {
    pub fn new(interface: &'a Interface, kernel: &'a Kernel) -> Self {
        let slots = kernel.slots.iter().enumerate();
        Self { interface, kernel, slots: slots.map(|(index, slot)| (&*slot.name, index)).collect() }
    }

    fn part(&self, path: Option<String>, ty: &Type, within: Option<(usize, u64)>) -> Part {
        let own_slot = |path: &str| Some((*self.slots.get(path)?, 0));
        Part {
            place: path.as_deref().and_then(|path| within.or_else(|| own_slot(path))),
            path,
            ty: ty.clone(),
        }
    }

    pub fn parameter(&self, index: usize) -> Option<Part> {
        let parameter = self.kernel.params.get(index)?;
        Some(self.part(Some(parameter.name.clone()), &parameter.ty, None))
    }

    /// The struct whose fields `part` offers: its own type, or the bundle that it points to.
    pub fn record(&self, part: &Part) -> Option<RecordId> {
        let (ty, is_pointer) = match &part.ty {
            Type::Pointer(pointer) => (&pointer.pointee, true),
            other => (other, false),
        };
        let Type::Record(id) = ty else { return None };
        let is_bundle = self.interface.records.get(id.0)?.is_bundle;
        (!is_pointer || (is_bundle && part.place.is_none())).then_some(*id)
    }

    /// A field of a struct or a bundle, or one lane of a vector.
    pub fn member(&self, part: &Part, name: &str) -> Option<Part> {
        let (ty, offset) = match (&part.ty, self.record(part)) {
            (_, Some(record)) => self.interface.field(record, name)?,
            (Type::Vector(scalar, lanes), _) => {
                let lane = lane(name).filter(|lane| lane < &u64::from(*lanes))?;
                (Type::Scalar(*scalar), lane * scalar.size())
            }
            _ => return None,
        };
        let path = part.path.as_ref().map(|path| format!("{path}.{name}"));
        let within = part.place.map(|(slot, start)| (slot, start.saturating_add(offset)));
        Some(self.part(path, &ty, within))
    }

    /// An element of an array, which is known or not.
    pub fn element(&self, part: &Part, index: Option<i128>) -> Option<Part> {
        let Type::Array(ty, len) = &part.ty else {
            return None;
        };
        let index = index.and_then(|index| u64::try_from(index).ok());
        let (Some(path), Some(index)) = (&part.path, index.filter(|index| index < len)) else {
            return Some(Part::unknown(ty));
        };
        let within = match part.place {
            Some((slot, start)) => {
                let offset = self.interface.size_of(ty)?.checked_mul(index)?;
                Some((slot, start.checked_add(offset)?))
            }
            None => None,
        };
        Some(self.part(Some(format!("{path}[{index}]")), ty, within))
    }

    /// The slot that holds `part`.
    pub fn slot(&self, part: &Part) -> Option<(usize, &'a SlotKind)> {
        let (slot, _) = part.place?;
        Some((slot, &self.kernel.slots.get(slot)?.kind))
    }

    /// The term for `part` and its type, if it is an integer that the host passes by value.
    pub fn integer(&self, part: &Part) -> Option<(Formula, Scalar)> {
        let scalar = match part.ty {
            Type::Scalar(scalar) if !scalar.is_float() => scalar,
            Type::Enum(id) => self.interface.enums.get(id.0)?.repr,
            _ => return None,
        };
        let (slot, offset) = part.place?;
        let term = Term::Value { slot, offset: usize::try_from(offset).ok()?, scalar };
        Some((Formula::Term(term, part.path.as_deref()?.into()), scalar))
    }
}

impl Part {
    /// The same part under another type, as a bundle is through a pointer to it.
    pub fn seen_as(&self, ty: &Type) -> Self {
        Self { ty: ty.clone(), ..self.clone() }
    }

    /// Some part of this type.
    pub fn unknown(ty: &Type) -> Self {
        Self { path: None, ty: ty.clone(), place: None }
    }
}

pub(super) fn lane(name: &str) -> Option<u64> {
    match name.as_bytes() {
        [letter] => b"xyzw".iter().position(|lane| lane == letter).map(|lane| lane as u64),
        [b's' | b'S', digit] => char::from(*digit).to_digit(16).map(u64::from),
        _ => None,
    }
}
