//! What generic code can do with a scalar.

use std::fmt::Display;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign};

use half::f16;

use super::vector::*;
use crate::element::generated::{Data, Vector};

mod sealed {
    pub trait Sealed {}
}

/// An integer or a float that OpenCL C has, with its arithmetic and its vectors.
///
/// The trait of a [generic module](crate::kernels#generic-modules) implies this one.
///
/// ```
/// use clinch::types::{Double2, Primitive};
///
/// fn halves<T: Primitive>(whole: T) -> T::Vector2 {
///     [whole * T::nearest_to(0.5); 2].into()
/// }
/// assert_eq!(halves(3.0_f64), Double2::new(1.5, 1.5));
/// ```
pub trait Primitive:
    sealed::Sealed
    + Data
    + Default
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + RemAssign
    + Sum
    + Product
{
    /// Its vector of two lanes. Each vector is indexed by lane, and converts to and from an array.
    type Vector2: Vector<Self, 2>;
    /// Its vector of three lanes.
    type Vector3: Vector<Self, 3>;
    /// Its vector of four lanes.
    type Vector4: Vector<Self, 4>;
    /// Its vector of eight lanes.
    type Vector8: Vector<Self, 8>;
    /// Its vector of sixteen lanes.
    type Vector16: Vector<Self, 16>;

    /// Rounds `value` to this type. Past the type's range, a float gives infinity and an integer its limit.
    fn nearest_to(value: f64) -> Self;
}

macro_rules! primitives {
    ($($scalar:ty: $v2:ty, $v3:ty, $v4:ty, $v8:ty, $v16:ty, |$value:ident| $nearest:expr;)+) => {$(
        impl sealed::Sealed for $scalar {}
        impl Primitive for $scalar {
            type Vector2 = $v2;
            type Vector3 = $v3;
            type Vector4 = $v4;
            type Vector8 = $v8;
            type Vector16 = $v16;

            #[inline]
            fn nearest_to($value: f64) -> Self {
                $nearest
            }
        }
    )+};
}

primitives! {
    i8: Char2, Char3, Char4, Char8, Char16, |value| value.round() as Self;
    u8: Uchar2, Uchar3, Uchar4, Uchar8, Uchar16, |value| value.round() as Self;
    i16: Short2, Short3, Short4, Short8, Short16, |value| value.round() as Self;
    u16: Ushort2, Ushort3, Ushort4, Ushort8, Ushort16, |value| value.round() as Self;
    i32: Int2, Int3, Int4, Int8, Int16, |value| value.round() as Self;
    u32: Uint2, Uint3, Uint4, Uint8, Uint16, |value| value.round() as Self;
    i64: Long2, Long3, Long4, Long8, Long16, |value| value.round() as Self;
    u64: Ulong2, Ulong3, Ulong4, Ulong8, Ulong16, |value| value.round() as Self;
    f16: Half2, Half3, Half4, Half8, Half16, |value| f16::from_f64(value);
    f32: Float2, Float3, Float4, Float8, Float16, |value| value as Self;
    f64: Double2, Double3, Double4, Double8, Double16, |value| value;
}
