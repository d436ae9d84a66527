//! Rust types that can be compared with what a kernel declares.

pub(crate) mod generated;

use bytemuck::Pod;
pub(crate) use clinch_check::{Shape, Type};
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
    const TYPE: &'static Type;
}

macro_rules! scalars {
    ($($rust:ty: $scalar:ident),+) => {$(
        // SAFETY: the two types have the same size and meaning.
        unsafe impl Element for $rust {
            const TYPE: &'static Type = Type::scalar(Scalar::$scalar);
        }
    )+};
}

scalars!(Bool: Bool, i8: Char, u8: Uchar, i16: Short, u16: Ushort, i32: Int, u32: Uint,
         i64: Long, u64: Ulong, half::f16: Half, f32: Float, f64: Double);

// SAFETY: Rust and C lay arrays out alike.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static Type = &Type::new("array", size_of::<Self>(), Shape::Array(T::TYPE, N));
}
