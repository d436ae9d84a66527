//! The one description of a type: a host's, a kernel's or a file's.

mod compare;
mod declared;
mod intern;

use std::fmt;

use clinch_syntax::Scalar;
pub use declared::Types;

/// What a type is made of, and where its parts lie. It displays as its name.
///
/// A description lasts as long as the process. Equal ones that are made at run time are stored once.
#[derive(Debug)]
#[non_exhaustive]
pub struct Type {
    /// The OpenCL C name of a number or vector, `array` for an array, else the declared name.
    pub name: &'static str,
    /// Its size in bytes, padding included.
    pub size: usize,
    /// What it is made of.
    pub shape: Shape,
}

/// What a [`Type`] is made of.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A number or a `bool`.
    Scalar(Scalar),
    /// A lane type and a number of lanes. Three lanes take the room of four.
    Vector(Scalar, u8),
    /// An element type and a length.
    Array(&'static Type, usize),
    /// The integer that holds an enum, and the constants that are known of it.
    Enum(&'static Type, &'static [(&'static str, i128)]),
    /// A struct's fields.
    Struct(&'static [Field]),
    /// A union's fields.
    Union(&'static [Field]),
    /// What `void*` points to. It counts in bytes, and any type may be given for it.
    Void,
    /// A type with no layout on the host, such as an image.
    Opaque,
}

/// A field of a struct or union.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Empty for an anonymous struct or union, whose fields belong to its parent.
    pub name: &'static str,
    /// Bytes from the start of the type that lists it.
    pub offset: usize,
    /// Its type.
    pub ty: &'static Type,
}

impl Field {
    #[doc(hidden)]
    pub const fn new(name: &'static str, offset: usize, ty: &'static Type) -> Self {
        Self { name, offset, ty }
    }
}

impl Type {
    #[doc(hidden)]
    pub const fn new(name: &'static str, size: usize, shape: Shape) -> Self {
        Self { name, size, shape }
    }

    /// A number.
    pub const fn scalar(scalar: Scalar) -> &'static Self {
        macro_rules! each {
            ($($name:ident)*) => {
                match scalar {
                    $(Scalar::$name => &Self {
                        name: const { Scalar::$name.name() },
                        size: const { Scalar::$name.size() as usize },
                        shape: Shape::Scalar(Scalar::$name),
                    },)*
                }
            };
        }
        each!(Bool Char Uchar Short Ushort Int Uint Long Ulong Half Float Double)
    }

    /// `len` elements. A size that overflows becomes the largest there is, which no memory has.
    pub fn array(element: &'static Self, len: usize) -> &'static Self {
        intern::array(element, len)
    }

    /// A struct of `size` bytes. Each field is a name, an offset and a type.
    pub fn structure<'n>(
        name: &str,
        size: usize,
        fields: impl IntoIterator<Item = (&'n str, usize, &'static Self)>,
    ) -> &'static Self {
        intern::record(name, size, false, fields)
    }

    /// The named fields of a struct or union, with those of its anonymous fields among them.
    pub fn fields(&self) -> Vec<Field> {
        let listed = self.listed_fields().iter();
        listed
            .flat_map(|&field| match field.name {
                "" => Vec::from_iter(field.ty.fields().into_iter().map(|inner| Field {
                    offset: field.offset.saturating_add(inner.offset),
                    ..inner
                })),
                _ => vec![field],
            })
            .collect()
    }

    const fn listed_fields(&self) -> &'static [Field] {
        match self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => fields,
            _ => &[],
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut element, mut lengths) = (self, String::new());
        while let Shape::Array(inner, len) = element.shape {
            lengths += &format!("[{len}]");
            element = inner;
        }
        write!(f, "{}{lengths}", element.name)
    }
}
