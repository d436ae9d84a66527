//! Parameters and their fields, traced to the slots that the host fills.

use crate::contract::{Formula, FormulaKind};
use crate::{Interface, Kernel, RecordId, SlotKind, Term, Type};

/// A parameter, or a field or an element of one.
#[derive(Clone, Debug)]
pub(super) struct Part {
    /// As in `lists.rows[2]`.
    path: String,
    pub ty: Type,
    /// The slot that it is or lies in, and its offset in bytes there.
    place: Option<(usize, u64)>,
}

/// The parts of one kernel's parameters.
pub(super) struct Parts<'a> {
    pub interface: &'a Interface,
    pub kernel: &'a Kernel,
}

impl<'a> Parts<'a> {
    fn part(&self, path: String, ty: &Type, within: Option<(usize, u64)>) -> Part {
        let own_slot =
            |path: &str| Some((self.kernel.slots.iter().position(|slot| slot.name == path)?, 0));
        Part { place: within.or_else(|| own_slot(&path)), path, ty: ty.clone() }
    }

    pub fn parameter(&self, name: &str) -> Option<Part> {
        let parameter = self.kernel.params.iter().find(|parameter| parameter.name == name)?;
        Some(self.part(parameter.name.clone(), &parameter.ty, None))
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
        let path = format!("{}.{name}", part.path);
        let within = part.place.map(|(slot, start)| (slot, start.saturating_add(offset)));
        Some(self.part(path, &ty, within))
    }

    /// An element of an array.
    pub fn element(&self, part: &Part, index: i128) -> Option<Part> {
        let Type::Array(ty, len) = &part.ty else {
            return None;
        };
        let index = u64::try_from(index).ok().filter(|index| index < len)?;
        let within = match part.place {
            Some((slot, start)) => {
                let offset = self.interface.size_of(ty)?.checked_mul(index)?;
                Some((slot, start.checked_add(offset)?))
            }
            None => None,
        };
        Some(self.part(format!("{}[{index}]", part.path), ty, within))
    }

    /// The slot that holds `part`.
    pub fn slot(&self, part: &Part) -> Option<(usize, &'a SlotKind)> {
        let (slot, _) = part.place?;
        Some((slot, &self.kernel.slots.get(slot)?.kind))
    }

    /// The term for `part`, if it is an integer that the host passes by value.
    pub fn integer(&self, part: &Part) -> Option<Formula> {
        let scalar = match part.ty {
            Type::Scalar(scalar) if !scalar.is_float() => scalar,
            Type::Enum(id) => self.interface.enums.get(id.0)?.repr,
            _ => return None,
        };
        let (slot, offset) = part.place?;
        let term = Term::Value { slot, offset: usize::try_from(offset).ok()?, scalar };
        Some(Formula::new(FormulaKind::Term(term, part.path.as_str().into())))
    }
}

fn lane(name: &str) -> Option<u64> {
    match name.as_bytes() {
        [letter] => b"xyzw".iter().position(|lane| lane == letter).map(|lane| lane as u64),
        [b's' | b'S', digit] => char::from(*digit).to_digit(16).map(u64::from),
        _ => None,
    }
}
