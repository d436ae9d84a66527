//! The element types that the built-in operations know, and their OpenCL C.

use std::cmp::Ordering;

use crate::Element;
use crate::element::Shape;
use crate::types::*;

mod sealed {
    pub trait Sealed {
        /// The Rust type of one lane.
        type Lane: super::Element;
        const LOWEST: Self::Lane;
        const HIGHEST: Self::Lane;
        /// What adding leaves alone: for floats, negative zero.
        const NOTHING: Self::Lane;
        const NAN: Option<Self::Lane>;

        fn lane_as_i128(lane: Self::Lane) -> i128;
        fn lane_as_f64(lane: Self::Lane) -> f64;
        fn lane_from_f64(value: f64) -> Self::Lane;
    }
}

/// An integer, `f32` or `f64`, or a vector of them, which is treated lane by lane.
pub trait Number: Element + sealed::Sealed {}

/// A [`Number`] that is not a vector.
pub trait Scalar: Number + sealed::Sealed<Lane = Self> + std::fmt::Debug {}

/// `f32` or `f64`.
pub trait Float: Scalar {}

/// What can be sorted: an integer or float of 32 or 64 bits.
pub trait Key: Scalar {}

/// What [`gather`](super::gather) and [`segmented_sum`](super::segmented_sum) take as an index: an
/// integer of 32 or 64 bits.
pub trait Index: Scalar {}

macro_rules! numbers {
    ($limits:ident: $($lane:ty => $($vector:ty)+;)+) => {$(
        impl Scalar for $lane {}
        numbers!(@each $limits $lane: $lane, $($vector),+);
    )+};
    (@each $limits:ident $lane:ty: $($number:ty),+) => {$(
        impl Number for $number {}
        #[allow(clippy::unnecessary_cast, reason = "it is needed for most lanes")]
        impl sealed::Sealed for $number {
            type Lane = $lane;
            numbers!(@$limits $lane);

            fn lane_as_i128(lane: $lane) -> i128 {
                lane as i128
            }

            fn lane_as_f64(lane: $lane) -> f64 {
                lane as f64
            }

            fn lane_from_f64(value: f64) -> $lane {
                value as $lane
            }
        }
    )+};
    (@integers $lane:ty) => {
        const LOWEST: $lane = <$lane>::MIN;
        const HIGHEST: $lane = <$lane>::MAX;
        const NOTHING: $lane = 0;
        const NAN: Option<$lane> = None;
    };
    (@floats $lane:ty) => {
        const LOWEST: $lane = <$lane>::NEG_INFINITY;
        const HIGHEST: $lane = <$lane>::INFINITY;
        const NOTHING: $lane = -0.0;
        const NAN: Option<$lane> = Some(<$lane>::NAN);
    };
}

numbers! {
    integers:
    i8 => Char2 Char3 Char4 Char8 Char16;
    u8 => Uchar2 Uchar3 Uchar4 Uchar8 Uchar16;
    i16 => Short2 Short3 Short4 Short8 Short16;
    u16 => Ushort2 Ushort3 Ushort4 Ushort8 Ushort16;
    i32 => Int2 Int3 Int4 Int8 Int16;
    u32 => Uint2 Uint3 Uint4 Uint8 Uint16;
    i64 => Long2 Long3 Long4 Long8 Long16;
    u64 => Ulong2 Ulong3 Ulong4 Ulong8 Ulong16;
}

numbers! {
    floats:
    f32 => Float2 Float3 Float4 Float8 Float16;
    f64 => Double2 Double3 Double4 Double8 Double16;
}

impl Float for f32 {}
impl Float for f64 {}

impl Key for u32 {}
impl Key for i32 {}
impl Key for f32 {}
impl Key for u64 {}
impl Key for i64 {}
impl Key for f64 {}

impl Index for u32 {}
impl Index for i32 {}
impl Index for u64 {}
impl Index for i64 {}

/// The number with `lane` in every lane.
pub(super) fn splat<T: Number>(lane: T::Lane) -> T {
    let lanes = if let Shape::Vector(_, lanes) = T::TYPE.shape { lanes.into() } else { 1 };
    let mut number = [T::zeroed()];
    bytemuck::cast_slice_mut(&mut number)[..lanes].fill(lane);
    number[0]
}

pub(super) fn is_float<T: Number>() -> bool {
    T::NAN.is_some()
}

pub(super) fn is_signed_integer<T: Number>() -> bool {
    !is_float::<T>() && T::lane_as_i128(T::LOWEST) < 0
}

/// The OpenCL C name of the unsigned integer of `bytes`.
pub(super) fn unsigned(bytes: usize) -> &'static str {
    match bytes {
        1 => "uchar",
        2 => "ushort",
        4 => "uint",
        _ => "ulong",
    }
}

/// `a` and `b` joined by `sign`, where integers wrap. In C a signed overflow is undefined.
pub(super) fn wrapping<T: Number>(sign: char) -> String {
    let name = T::TYPE.name;
    let unsigned = if is_signed_integer::<T>() { "u" } else { "" };
    match T::TYPE.shape {
        _ if is_float::<T>() => format!("a {sign} b"),
        Shape::Vector(..) => {
            format!("as_{name}(as_{unsigned}{name}(a) {sign} as_{unsigned}{name}(b))")
        }
        _ if size_of::<T>() == 8 => format!("({name})((ulong)a {sign} (ulong)b)"),
        _ => format!("({name})((uint)a {sign} (uint)b)"),
    }
}

/// The one of `a` and `b` that lies further toward `end`. A NaN loses, and `-0.0 < 0.0`.
pub(super) fn extreme<T: Number>(end: Ordering) -> &'static str {
    match (is_float::<T>(), end.is_lt()) {
        (false, true) => "min(a, b)",
        (false, false) => "max(a, b)",
        (true, true) => "(b < a || isnan(a) || (a == b && signbit(b))) ? b : a",
        (true, false) => "(b > a || isnan(a) || (a == b && signbit(a))) ? b : a",
    }
}

/// What loses to every number on the way toward `end`.
pub(super) fn furthest_from<T: Number>(end: Ordering) -> T::Lane {
    if end.is_lt() { T::HIGHEST } else { T::LOWEST }
}

/// The bits to flip, in all keys and in negative ones besides, to order them as unsigned integers.
pub(super) fn flips<T: Scalar>() -> (u64, u64) {
    let top = 1 << (8 * size_of::<T>() - 1);
    match (is_float::<T>(), is_signed_integer::<T>()) {
        (true, _) => (top, top - 1),
        (_, true) => (top, 0),
        _ => (0, 0),
    }
}

/// A `ulong` that is lower the further `a` lies toward `end`, by the rules of [`extreme`].
pub(super) fn rank<T: Scalar>(end: Ordering) -> String {
    let bits = format!("(ulong)as_{}(a)", unsigned(size_of::<T>()));
    let (flip, flip_negative) = flips::<T>();
    let flip = if end.is_lt() { flip } else { !flip };
    if is_float::<T>() {
        format!("isnan(a) ? ULONG_MAX : {bits} ^ {flip}ul ^ (signbit(a) ? {flip_negative}ul : 0)")
    } else {
        format!("{bits} ^ {flip}ul")
    }
}
