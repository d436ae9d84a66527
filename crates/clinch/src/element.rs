//! What a host type is made of, and whether that is what a kernel declares.

use std::fmt;

use bytemuck::Pod;
use clinch_syntax::{Field, Interface, Record, Scalar, Type};

use crate::types::Bool;

/// Plain data that can be compared with a type in a kernel's source.
///
/// A launch through [`Program`](crate::Program) needs it of each value and buffer element, and so
/// does the `use` option of [`kernels!`](crate::kernels). The scalars, the types in
/// [`types`](crate::types), arrays of elements and all generated types have it. For a struct of
/// your own, [derive](macro@crate::Element) it.
///
/// # Safety
///
/// Only clinch's macros may implement it: the checks believe the description that they write.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no OpenCL C counterpart that clinch knows of",
    note = "use a number of fixed width, a type from `clinch::types` or a generated type, \
            or add `#[derive(clinch::Element)]` to your own struct"
)]
pub unsafe trait Element: Pod + Send + Sync {
    #[doc(hidden)]
    const TYPE: &'static TypeInfo;
}

/// A host type's description. It displays as the type's name.
#[derive(Debug)]
pub struct TypeInfo {
    /// The OpenCL C name of a scalar or vector, `array` for an array, else the Rust name.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// What it is made of.
    pub shape: Shape,
}

/// What a host type is made of.
#[derive(Debug)]
pub enum Shape {
    /// A number, or [`Bool`].
    Scalar(Scalar),
    /// A lane type and a number of lanes.
    Vector(Scalar, u8),
    /// An element type and a length.
    Array(&'static TypeInfo, usize),
    /// A generated enum, with the integer that holds it.
    Enum(&'static TypeInfo),
    /// A struct's members, with those of its anonymous members among them.
    Struct(&'static [Member]),
    /// A union's members.
    Union(&'static [Member]),
}

/// A member's name, its offset in bytes and its type.
#[derive(Debug)]
pub struct Member(pub &'static str, pub usize, pub &'static TypeInfo);

macro_rules! scalars {
    ($($rust:ty: $scalar:ident),+) => {$(
        // SAFETY: the two types have the same size and meaning.
        unsafe impl Element for $rust {
            const TYPE: &'static TypeInfo = &TypeInfo {
                name: Scalar::$scalar.name(),
                size: size_of::<Self>(),
                shape: Shape::Scalar(Scalar::$scalar),
            };
        }
    )+};
}

scalars!(Bool: Bool, i8: Char, u8: Uchar, i16: Short, u16: Ushort, i32: Int, u32: Uint,
         i64: Long, u64: Ulong, half::f16: Half, f32: Float, f64: Double);

// SAFETY: Rust and C lay arrays out alike.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static TypeInfo = &TypeInfo {
        name: "array",
        size: size_of::<Self>(),
        shape: Shape::Array(T::TYPE, N),
    };
}

impl fmt::Display for TypeInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut element, mut lengths) = (self, String::new());
        while let Shape::Array(inner, len) = element.shape {
            lengths += &format!("[{len}]");
            element = inner;
        }
        write!(f, "{}{lengths}", element.name)
    }
}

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
                    format!(
                        "`{self}` ({} bytes) is not `{wanted}` ({size} bytes)",
                        self.size
                    )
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

    const fn is_scalar(&self, scalar: Scalar) -> bool {
        matches!(self.shape, Shape::Scalar(own) if own as u8 == scalar as u8)
    }

    /// Whether this is an array of exactly a vector's lanes. In a struct that is enough for a
    /// vector of three, because the offsets of the other members account for the padding.
    const fn is_lanes(&self, scalar: Scalar, lanes: u8) -> bool {
        matches!(self.shape, Shape::Array(lane, len) if lane.is_scalar(scalar) && len == lanes as usize)
    }

    /// The compile-time form of [`mismatch`](Self::mismatch): whether this type may stand for the
    /// generated type that `wanted` describes.
    pub const fn stands_for(&self, wanted: &Self) -> bool {
        if self.size != wanted.size {
            return false;
        }
        match (&self.shape, &wanted.shape) {
            (_, Shape::Scalar(Scalar::Bool)) if self.is_scalar(Scalar::Uchar) => true,
            (_, Shape::Scalar(scalar)) => self.is_scalar(*scalar),
            (Shape::Vector(own, own_lanes), Shape::Vector(scalar, lanes)) => {
                *own as u8 == *scalar as u8 && *own_lanes == *lanes
            }
            (Shape::Array(lane, _), Shape::Vector(scalar, _)) => lane.is_scalar(*scalar),
            (Shape::Array(own, _), Shape::Array(element, _)) => own.stands_for(element),
            (Shape::Enum(_), Shape::Enum(_)) => true,
            (Shape::Scalar(own), Shape::Enum(_)) => !own.is_float(),
            (_, Shape::Struct(members) | Shape::Union(members)) => {
                let mut rest = *members;
                while let [member, tail @ ..] = rest {
                    if !self.has_member(member) {
                        return false;
                    }
                    rest = tail;
                }
                true
            }
            _ => false,
        }
    }

    /// Whether a member of this type stands for `wanted`, and none of its name lies elsewhere.
    pub const fn has_member(&self, wanted: &Member) -> bool {
        let (Shape::Struct(mut rest) | Shape::Union(mut rest)) = self.shape else {
            return false;
        };
        let mut found = false;
        while let [Member(name, offset, ty), tail @ ..] = rest {
            if *offset == wanted.1 {
                found |= ty.stands_for(wanted.2)
                    || matches!(wanted.2.shape, Shape::Vector(scalar, lanes) if ty.is_lanes(scalar, lanes));
            } else if same_name(name, wanted.0) {
                return false;
            }
            rest = tail;
        }
        found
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

/// `==`, which is not available at compile time.
const fn same_name(left: &str, right: &str) -> bool {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
