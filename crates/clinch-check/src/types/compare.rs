//! Whether one type may stand for another.
//!
//! Types are compared by structure: a struct's name does not matter, and a field's name only when
//! it shows that two fields have changed places. It is all `const`, because the `use` option of
//! `kernels!` asks at compile time what a launch asks at run time.

use clinch_syntax::Scalar;

use super::{Field, Shape, Type};
use crate::text::counted;

/// The first way in which a host's type differs from a kernel's. Offsets count from their start.
#[derive(Clone, Copy)]
enum Difference {
    Kind,
    Size,
    /// No field of the host's starts where this one of the kernel's does.
    Missing(Field),
    /// The host's field of the same name lies elsewhere.
    Moved {
        wanted: Field,
        given: Field,
    },
    /// The host's field in that place has another type.
    Retyped {
        wanted: Field,
        given: Field,
    },
}

/// What to look for among a host type's fields, given one of the kernel's.
#[derive(Clone, Copy)]
enum Search {
    Name,
    Offset,
    OffsetAndType,
}

impl Type {
    /// Whether data of this type may be given where a kernel declares `wanted`.
    pub const fn stands_for(&self, wanted: &Self) -> bool {
        self.difference(wanted).is_none()
    }

    #[doc(hidden)]
    pub const fn stands_for_enum(&self) -> bool {
        match self.shape {
            Shape::Scalar(scalar) => !scalar.is_float(),
            _ => matches!(self.shape, Shape::Enum(..)),
        }
    }

    #[doc(hidden)]
    pub const fn has_field(&self, wanted: Field) -> bool {
        self.field_difference(wanted).is_none()
    }

    /// A clause that says why this does not stand for `wanted`. Empty if it does.
    pub(crate) fn contrast(&self, wanted: &Self) -> String {
        let is_sized = !matches!(wanted.shape, Shape::Opaque);
        match self.difference(wanted) {
            None => String::new(),
            Some(Difference::Kind) if is_sized && self.size != wanted.size => {
                let (given, size) = (counted(self.size, "byte"), counted(wanted.size, "byte"));
                format!("`{self}` ({given}) is not `{wanted}` ({size})")
            }
            Some(Difference::Kind) => format!("`{self}` is not `{wanted}`"),
            Some(Difference::Size) => format!(
                "the host's `{self}` is {} bytes, and the kernel's `{wanted}` is {}",
                self.size, wanted.size
            ),
            Some(Difference::Missing(Field { name, offset, .. })) => format!(
                "the kernel's `{wanted}` has `{name}` at byte {offset}, and the host's `{self}` \
                 has no field there"
            ),
            Some(Difference::Moved { wanted: field, given }) => format!(
                "`{}` is at byte {} of the host's `{self}`, and at byte {} of the kernel's \
                 `{wanted}`",
                field.name, given.offset, field.offset
            ),
            Some(Difference::Retyped { wanted: field, given }) => format!(
                "field `{}` of the host's `{self}` differs from `{}` of the kernel's `{wanted}`: {}",
                given.name,
                field.name,
                given.ty.contrast(field.ty)
            ),
        }
    }

    const fn difference(&self, wanted: &Self) -> Option<Difference> {
        let same_size = self.size == wanted.size;
        let same = match (self.shape, wanted.shape) {
            (_, Shape::Void) => true,
            (Shape::Scalar(Scalar::Uchar), Shape::Scalar(Scalar::Bool)) => true,
            (_, Shape::Scalar(scalar)) => self.is_scalar(scalar),
            (Shape::Vector(own, own_lanes), Shape::Vector(scalar, lanes)) => {
                own as u8 == scalar as u8 && own_lanes == lanes
            }
            // An array stands for a vector only if it has the vector's size.
            (Shape::Array(lane, _), Shape::Vector(scalar, _)) => {
                lane.is_scalar(scalar) && same_size
            }
            (Shape::Array(own, own_len), Shape::Array(element, len)) => {
                own_len == len && own.stands_for(element)
            }
            // Compilers differ on whether an enum is signed.
            (_, Shape::Enum(..)) => self.stands_for_enum() && same_size,
            (_, Shape::Union(fields)) if same_size && self.stands_for_one_of(fields) => true,
            (Shape::Struct(_) | Shape::Union(_), Shape::Struct(_) | Shape::Union(_)) => {
                return if same_size {
                    self.fields_difference(wanted, 0)
                } else {
                    Some(Difference::Size)
                };
            }
            _ => false,
        };
        if same { None } else { Some(Difference::Kind) }
    }

    const fn stands_for_one_of(&self, mut fields: &[Field]) -> bool {
        while let [field, rest @ ..] = fields {
            if self.stands_for(field.ty) {
                return true;
            }
            fields = rest;
        }
        false
    }

    /// Compares this type's fields with those of `record`, which starts `base` bytes into it.
    const fn fields_difference(&self, record: &Self, base: usize) -> Option<Difference> {
        let (mut fields, mut first) = (record.listed_fields(), None);
        while let [field, rest @ ..] = fields {
            let offset = base.saturating_add(field.offset);
            let difference = match field.name.is_empty() {
                true => self.fields_difference(field.ty, offset),
                false => self.field_difference(Field { offset, ..*field }),
            };
            match (difference, record.shape) {
                // A hand-written type can hold only one field of a union.
                (None, Shape::Union(_)) => return None,
                (Some(_), Shape::Struct(_)) => return difference,
                _ if first.is_none() => first = difference,
                _ => {}
            }
            fields = rest;
        }
        first
    }

    const fn field_difference(&self, wanted: Field) -> Option<Difference> {
        match self.find(0, Search::Name, wanted) {
            Some(given) if given.offset != wanted.offset => {
                Some(Difference::Moved { wanted, given })
            }
            _ if self.find(0, Search::OffsetAndType, wanted).is_some() => None,
            Some(given) => Some(Difference::Retyped { wanted, given }),
            None => match self.find(0, Search::Offset, wanted) {
                Some(given) => Some(Difference::Retyped { wanted, given }),
                None => Some(Difference::Missing(wanted)),
            },
        }
    }

    const fn find(&self, base: usize, search: Search, wanted: Field) -> Option<Field> {
        let mut fields = self.listed_fields();
        while let [field, rest @ ..] = fields {
            let field = Field { offset: base.saturating_add(field.offset), ..*field };
            let is_there = field.offset == wanted.offset;
            let found = match search {
                _ if field.name.is_empty() => field.ty.find(field.offset, search, wanted),
                Search::Name if same_name(field.name, wanted.name) => Some(field),
                Search::Offset if is_there => Some(field),
                Search::OffsetAndType if is_there && field.ty.fills(wanted.ty) => Some(field),
                _ => None,
            };
            if found.is_some() {
                return found;
            }
            fields = rest;
        }
        None
    }

    /// As `stands_for`, for a field. There an array of three does for a vector of three, because
    /// the offsets of the other fields account for the padding.
    const fn fills(&self, wanted: &Self) -> bool {
        match (self.shape, wanted.shape) {
            (Shape::Array(lane, 3), Shape::Vector(scalar, 3)) => lane.is_scalar(scalar),
            _ => self.stands_for(wanted),
        }
    }

    const fn is_scalar(&self, scalar: Scalar) -> bool {
        matches!(self.shape, Shape::Scalar(own) if own as u8 == scalar as u8)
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
