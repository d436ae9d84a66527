//! What a host type is made of, for comparing it with what a kernel declares.

mod compare;
pub(crate) mod generated;

use std::fmt;

use bytemuck::Pod;
use clinch_syntax::Scalar;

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
    const TYPE: &'static TypeInfo =
        &TypeInfo { name: "array", size: size_of::<Self>(), shape: Shape::Array(T::TYPE, N) };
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

impl TypeInfo {
    const fn is_scalar(&self, scalar: Scalar) -> bool {
        matches!(self.shape, Shape::Scalar(own) if own as u8 == scalar as u8)
    }

    /// Whether this is an array of exactly a vector's lanes. In a struct that is enough for a
    /// vector of three, because the offsets of the other members account for the padding.
    const fn is_lanes(&self, scalar: Scalar, lanes: u8) -> bool {
        matches!(self.shape, Shape::Array(lane, len) if lane.is_scalar(scalar) && len == lanes as usize)
    }
}
