//! What generated types call, through `clinch::__private`.

pub use std::boxed::Box;
use std::fmt::{self, Debug, Formatter};
use std::ops::Range;

use bytemuck::{Pod, bytes_of, bytes_of_mut};
use clinch_syntax::Scalar;

pub use super::{Member, Shape, TypeInfo};

/// Copies out the member that starts `offset` bytes into `record`, aligned or not.
#[inline]
pub fn read_member<R: Pod, M: Pod>(record: &R, offset: usize) -> M {
    bytemuck::pod_read_unaligned(&bytes_of(record)[offset..][..size_of::<M>()])
}

/// Copies in the member that starts `offset` bytes into `record`, aligned or not.
#[inline]
pub fn write_member<R: Pod, M: Pod>(record: &mut R, offset: usize, member: &M) {
    bytes_of_mut(record)[offset..][..size_of::<M>()].copy_from_slice(bytes_of(member));
}

/// Whether two records agree in these bytes.
#[inline]
pub fn same_bytes<R: Pod>(left: &R, right: &R, bytes: Range<usize>) -> bool {
    bytes_of(left)[bytes.clone()] == bytes_of(right)[bytes]
}

/// Formats a record as `#[derive(Debug)]` would if it had only these members.
pub fn debug_members(
    f: &mut Formatter<'_>,
    name: &str,
    members: &[(&str, &dyn Debug)],
) -> fmt::Result {
    let mut record = f.debug_struct(name);
    for (name, value) in members {
        record.field(name, value);
    }
    record.finish()
}

impl TypeInfo {
    /// The compile-time form of `mismatch`, for the `use` option: whether this type may stand for
    /// the generated type that `wanted` describes.
    const fn stands_for(&self, wanted: &Self) -> bool {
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
            (_, Shape::Enum(_)) => self.stands_for_enum(),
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

    /// Whether this type may stand for an enum of its size.
    pub const fn stands_for_enum(&self) -> bool {
        match self.shape {
            Shape::Scalar(scalar) => !scalar.is_float(),
            _ => matches!(self.shape, Shape::Enum(_)),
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
