//! OpenCL C types, with typedefs resolved.

use std::collections::HashMap;

use crate::{Layout, Location, Scalar};

/// An index into [`Interface::records`](crate::Interface::records).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(pub usize);

/// An index into [`Interface::enums`](crate::Interface::enums).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EnumId(pub usize);

/// A type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// `int`, `float` and the like.
    Scalar(Scalar),
    /// An element type and 2, 3, 4, 8 or 16 lanes.
    Vector(Scalar, u8),
    /// An enum.
    Enum(EnumId),
    /// A struct or union.
    Record(RecordId),
    /// An element type and a length.
    Array(Box<Type>, u64),
    /// A pointer.
    Pointer(Box<Pointer>),
    /// An image.
    Image(ImageKind, ImageAccess),
    /// `sampler_t`.
    Sampler,
    /// A type with no host form, such as `size_t`, `event_t` or a pipe, by its name.
    Opaque(String),
}

impl Type {
    /// The element type of an array of any rank, or else the type itself.
    pub fn without_arrays(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.without_arrays(),
            _ => self,
        }
    }

    /// The type behind all arrays and pointers.
    pub fn innermost(&self) -> &Self {
        match self.without_arrays() {
            Self::Pointer(pointer) => pointer.pointee.innermost(),
            other => other,
        }
    }
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are OpenCL C's own names")]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
}

impl Space {
    /// The OpenCL C name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Local => "local",
        }
    }
}

/// A pointer type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// Where it points.
    pub space: Space,
    /// What it points to.
    pub pointee: Type,
    /// Whether it points to `const` or to `constant`.
    pub is_const: bool,
    /// Whether it is `restrict`.
    pub is_restrict: bool,
}

/// The image types that can be bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are OpenCL C's own names")]
pub enum ImageKind {
    Image1d,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
}

impl ImageKind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Image1d, Self::Image1dArray, Self::Image2d, Self::Image2dArray, Self::Image3d];

    /// The OpenCL C name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Image1d => "image1d_t",
            Self::Image1dArray => "image1d_array_t",
            Self::Image2d => "image2d_t",
            Self::Image2dArray => "image2d_array_t",
            Self::Image3d => "image3d_t",
        }
    }
}

/// An image's access qualifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are OpenCL C's own names")]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl ImageAccess {
    /// The OpenCL C name.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// A struct or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its first direct typedef, else its tag, else `Parent.field`.
    pub name: String,
    /// How file-scope C code names it (`Atom`, `struct atom`), if it can.
    pub spelling: Option<String>,
    /// Whether it is a union.
    pub is_union: bool,
    /// Its layout, or why that is not known. A layout is never guessed. A bundle's is the one
    /// that it has on a device with 64-bit addresses.
    pub layout: Result<Layout, String>,
    /// Its members in order.
    pub fields: Vec<Field>,
    pub(crate) index: FieldIndex,
    /// Whether it holds pointers, at any depth: a bundle, and never plain data.
    pub is_bundle: bool,
    /// The comment above it, without comment marks.
    pub doc: String,
    /// Where it is defined.
    pub location: Location,
}

/// Where a record's members are among its fields.
#[derive(Clone, Debug, Default)]
pub(crate) struct FieldIndex {
    pub named: HashMap<String, usize>,
    pub anonymous: Vec<usize>,
}

/// A member of a struct or union.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name; `None` for an anonymous struct or union, whose members belong to the parent.
    pub name: Option<String>,
    /// Its type.
    pub ty: Type,
    /// Bytes from the start of the record that lists it.
    pub offset: u64,
    /// The comment above or beside it, without comment marks.
    pub doc: String,
    /// Where it is declared.
    pub location: Location,
}

/// An enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its first direct typedef, else its tag, else `Parent.field`, else empty.
    pub name: String,
    /// How file-scope C code names it, if it can.
    pub spelling: Option<String>,
    /// The integer type that holds it.
    pub repr: Scalar,
    /// Its constants in order.
    pub variants: Vec<(String, i128)>,
    /// The comment above it, without comment marks.
    pub doc: String,
    /// Where it is defined.
    pub location: Location,
}

/// A file-scope typedef.
#[derive(Clone, Debug)]
pub struct Typedef {
    /// The new name.
    pub name: String,
    /// What it resolves to.
    pub ty: Type,
    /// Where it is declared.
    pub location: Location,
}
