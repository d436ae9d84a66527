//! Comparing a host type with a kernel's at run time.

use clinch_syntax::{Field, Interface, Record, Scalar, Type};

use super::{Member, Shape, TypeInfo};
use crate::text::counted;

/// The first way in which a host type differs from the kernel's.
enum Difference<'a> {
    Kind,
    Size(usize, u64),
    /// No member starts where this field does.
    Missing(&'a Field, u64),
    /// The member with this field's name lies elsewhere.
    Moved(&'a Field, u64, &'a Member),
    /// The member where this field is has another type.
    Retyped(&'a Field, &'a Member),
}

impl TypeInfo {
    /// `None` if this is the kernel's type `ty`; else a clause that says what differs.
    ///
    /// Types are compared by structure: a struct's name does not matter, and a member's name only
    /// when it shows that two members have changed places. Nothing is allocated for a match.
    pub(crate) fn mismatch(&self, ty: &Type, interface: &Interface) -> Option<String> {
        let difference = self.difference(ty, interface)?;
        let wanted = interface.type_name(ty);
        let name = |field: &Field| field.name.clone().unwrap_or_default();
        Some(match difference {
            Difference::Kind => match interface.size_of(ty) {
                Some(size) if size != self.size as u64 => {
                    let (given, size) = (counted(self.size, "byte"), counted(size, "byte"));
                    format!("`{self}` ({given}) is not `{wanted}` ({size})")
                }
                _ => format!("`{self}` is not `{wanted}`"),
            },
            Difference::Size(host, kernel) => format!(
                "the host's `{self}` is {host} bytes, and the kernel's `{wanted}` is {kernel}"
            ),
            Difference::Missing(field, offset) => format!(
                "the kernel's `{wanted}` has `{}` at byte {offset}, and the host's `{self}` has no \
                 field there",
                name(field)
            ),
            Difference::Moved(field, offset, member) => format!(
                "`{}` is at byte {} of the host's `{self}`, and at byte {offset} of the kernel's \
                 `{wanted}`",
                name(field),
                member.1
            ),
            Difference::Retyped(field, member) => format!(
                "field `{}` of the host's `{self}` differs from `{}` of the kernel's `{wanted}`: {}",
                member.0,
                name(field),
                member.2.mismatch(&field.ty, interface).unwrap_or_default()
            ),
        })
    }

    fn difference<'a>(&self, ty: &Type, interface: &'a Interface) -> Option<Difference<'a>> {
        let same = match (&self.shape, ty) {
            (_, Type::Void) => true,
            (Shape::Scalar(Scalar::Uchar), Type::Scalar(Scalar::Bool)) => true,
            (Shape::Scalar(host), Type::Scalar(kernel)) => host == kernel,
            (Shape::Vector(host, lanes), _) if *ty == Type::Vector(*host, *lanes) => true,
            // An array stands for a vector only if it has the vector's size.
            (Shape::Array(lane, _), Type::Vector(scalar, _)) => {
                lane.is_scalar(*scalar) && interface.size_of(ty) == Some(self.size as u64)
            }
            (Shape::Array(host, len), Type::Array(kernel, wanted)) => {
                *len as u64 == *wanted && host.difference(kernel, interface).is_none()
            }
            (Shape::Enum(repr), Type::Enum(_)) => repr.difference(ty, interface).is_none(),
            // Compilers differ on whether an enum is signed.
            (Shape::Scalar(host), Type::Enum(id)) => {
                !host.is_float() && host.size() == interface.enums[id.0].repr.size()
            }
            (_, Type::Record(id)) => {
                return self.record_difference(&interface.records[id.0], interface);
            }
            _ => false,
        };
        (!same).then_some(Difference::Kind)
    }

    fn record_difference<'a>(
        &self,
        record: &'a Record,
        interface: &'a Interface,
    ) -> Option<Difference<'a>> {
        let size = match &record.layout {
            Ok(layout) if !record.is_bundle => layout.size,
            _ => return Some(Difference::Kind),
        };
        let same_size = size == self.size as u64;
        let is_member = |field: &Field| self.difference(&field.ty, interface).is_none();
        if record.is_union && same_size && record.fields.iter().any(is_member) {
            return None;
        }
        let (Shape::Struct(members) | Shape::Union(members)) = self.shape else {
            return Some(Difference::Kind);
        };
        if !same_size {
            return Some(Difference::Size(self.size, size));
        }
        members_difference(members, record, 0, interface)
    }
}

/// Compares `members` with the fields of `record`, which starts `base` bytes into their type.
fn members_difference<'a>(
    members: &'static [Member],
    record: &'a Record,
    base: u64,
    interface: &'a Interface,
) -> Option<Difference<'a>> {
    let field_difference = |field: &'a Field| {
        let offset = base + field.offset;
        let name = match (&field.name, &field.ty) {
            (Some(name), _) => name,
            (None, Type::Record(id)) => {
                return members_difference(members, &interface.records[id.0], offset, interface);
            }
            (None, _) => return None,
        };
        let namesake = members.iter().find(|member| member.0 == name);
        if let Some(moved) = namesake.filter(|member| member.1 as u64 != offset) {
            return Some(Difference::Moved(field, offset, moved));
        }
        let mut here = members.iter().filter(|member| member.1 as u64 == offset);
        let fits = |member: &Member| {
            matches!(field.ty, Type::Vector(scalar, lanes) if member.2.is_lanes(scalar, lanes))
                || member.2.difference(&field.ty, interface).is_none()
        };
        if here.clone().any(fits) {
            return None;
        }
        Some(match namesake.or_else(|| here.next()) {
            Some(member) => Difference::Retyped(field, member),
            None => Difference::Missing(field, offset),
        })
    };
    // A hand-written type can hold only one member of a union.
    if record.is_union && record.fields.iter().any(|f| field_difference(f).is_none()) {
        return None;
    }
    record.fields.iter().find_map(field_difference)
}
