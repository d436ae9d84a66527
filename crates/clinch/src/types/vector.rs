//! The vector types: each scalar in 2, 3, 4, 8 and 16 lanes.

use std::fmt;
use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use clinch_syntax::Scalar;
use half::f16;

use crate::element::{Element, Shape, Type};

/// One vector type, of `$lanes` lanes followed by `$spare` lanes of padding.
macro_rules! vector {
    ($name:ident, $bytes:literal, $scalar:ident, $c_name:literal, $lane:ty, $zero:expr,
     $lanes:literal + $spare:literal, ($($argument:ident)+), [$($mint:ident)*]) => {
        #[doc = concat!("OpenCL C's `", $c_name, $lanes, "`: ", $lanes, " `", stringify!($lane),
                        "` in ", $bytes, " bytes, aligned to its size.")]
        #[derive(Clone, Copy, Default)]
        #[repr(C, align($bytes))]
        pub struct $name {
            lanes: [$lane; $lanes],
            spare: [$lane; $spare],
        }

        const _: () = assert!(size_of::<$name>() == size_of::<[$lane; $lanes + $spare]>());

        // SAFETY: it holds only numbers.
        unsafe impl Zeroable for $name {}
        // SAFETY: it holds only numbers, and they fill it, as asserted above.
        unsafe impl Pod for $name {}
        // SAFETY: the description is made from the same arguments as the type.
        unsafe impl Element for $name {
            const TYPE: &'static Type =
                &Type::new(concat!($c_name, $lanes), $bytes, Shape::Vector(Scalar::$scalar, $lanes));
        }

        impl $name {
            /// A vector of these lanes.
            #[inline]
            #[allow(clippy::too_many_arguments, reason = "one for each lane")]
            pub const fn new($($argument: $lane),+) -> Self {
                Self::from_array([$($argument),+])
            }

            /// A vector with `value` in every lane.
            #[inline]
            pub const fn splat(value: $lane) -> Self {
                Self::from_array([value; $lanes])
            }

            /// A vector of the array's elements.
            #[inline]
            pub const fn from_array(lanes: [$lane; $lanes]) -> Self {
                Self { lanes, spare: [$zero; $spare] }
            }

            /// The lanes as an array.
            #[inline]
            pub const fn to_array(self) -> [$lane; $lanes] {
                self.lanes
            }
        }

        impl From<[$lane; $lanes]> for $name {
            #[inline]
            fn from(lanes: [$lane; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl From<$name> for [$lane; $lanes] {
            #[inline]
            fn from(vector: $name) -> Self {
                vector.lanes
            }
        }

        impl Index<usize> for $name {
            type Output = $lane;

            #[inline]
            fn index(&self, lane: usize) -> &$lane {
                &self.lanes[lane]
            }
        }

        impl IndexMut<usize> for $name {
            #[inline]
            fn index_mut(&mut self, lane: usize) -> &mut $lane {
                &mut self.lanes[lane]
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.lanes == other.lanes
            }
        }

        impl fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write_lanes(f, stringify!($name), &self.lanes)
            }
        }

        $(
            #[cfg(feature = "mint")]
            impl From<mint::$mint<$lane>> for $name {
                #[inline]
                fn from(value: mint::$mint<$lane>) -> Self {
                    Self::from_array(value.into())
                }
            }

            #[cfg(feature = "mint")]
            impl From<$name> for mint::$mint<$lane> {
                #[inline]
                fn from(vector: $name) -> Self {
                    vector.lanes.into()
                }
            }
        )*
    };
}

/// The five widths of each scalar, each with its size in bytes.
macro_rules! vectors {
    ($($scalar:ident $c_name:literal $lane:ty = $zero:expr =>
       $v2:ident $b2:literal, $v3:ident $b3:literal, $v4:ident $b4:literal,
       $v8:ident $b8:literal, $v16:ident $b16:literal;)+) => {$(
        vector!($v2, $b2, $scalar, $c_name, $lane, $zero, 2 + 0, (x y), [Vector2 Point2]);
        vector!($v3, $b3, $scalar, $c_name, $lane, $zero, 3 + 1, (x y z), [Vector3 Point3]);
        vector!($v4, $b4, $scalar, $c_name, $lane, $zero, 4 + 0, (x y z w), [Vector4]);
        vector!($v8, $b8, $scalar, $c_name, $lane, $zero, 8 + 0, (s0 s1 s2 s3 s4 s5 s6 s7), []);
        vector!($v16, $b16, $scalar, $c_name, $lane, $zero, 16 + 0,
                (s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf), []);
    )+};
}

vectors! {
    Char "char" i8 = 0 => Char2 2, Char3 4, Char4 4, Char8 8, Char16 16;
    Uchar "uchar" u8 = 0 => Uchar2 2, Uchar3 4, Uchar4 4, Uchar8 8, Uchar16 16;
    Short "short" i16 = 0 => Short2 4, Short3 8, Short4 8, Short8 16, Short16 32;
    Ushort "ushort" u16 = 0 => Ushort2 4, Ushort3 8, Ushort4 8, Ushort8 16, Ushort16 32;
    Int "int" i32 = 0 => Int2 8, Int3 16, Int4 16, Int8 32, Int16 64;
    Uint "uint" u32 = 0 => Uint2 8, Uint3 16, Uint4 16, Uint8 32, Uint16 64;
    Long "long" i64 = 0 => Long2 16, Long3 32, Long4 32, Long8 64, Long16 128;
    Ulong "ulong" u64 = 0 => Ulong2 16, Ulong3 32, Ulong4 32, Ulong8 64, Ulong16 128;
    Half "half" f16 = f16::ZERO => Half2 4, Half3 8, Half4 8, Half8 16, Half16 32;
    Float "float" f32 = 0.0 => Float2 8, Float3 16, Float4 16, Float8 32, Float16 64;
    Double "double" f64 = 0.0 => Double2 16, Double3 32, Double4 32, Double8 64, Double16 128;
}

fn write_lanes<T: fmt::Debug>(f: &mut fmt::Formatter<'_>, name: &str, lanes: &[T]) -> fmt::Result {
    let mut tuple = f.debug_tuple(name);
    for lane in lanes {
        tuple.field(lane);
    }
    tuple.finish()
}
