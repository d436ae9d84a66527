//! Pixel formats: a channel order around a channel type, such as `Rgba<Unorm8>` or `R<f32>`.
//!
//! | Channel type | Kernels use |
//! |---|---|
//! | `f32`, `f16`, [`Unorm8`], [`Unorm16`], [`Snorm8`], [`Snorm16`] | `read_imagef`, `write_imagef` |
//! | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
//! | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |

use bytemuck::{Pod, Zeroable};
use clinch_syntax::PixelClass;
use half::f16;
use opencl_sys as cl;

use crate::driver::ImageFormat;

/// The type of one channel of a pixel.
pub trait Channel: Pod + Send + Sync + sealed::Channel {}

/// A pixel format. The types in [`pixel`](crate::pixel) have it.
pub trait Pixel: Pod + Send + Sync + sealed::Pixel {}

pub(super) mod sealed {
    pub trait Channel {
        const CODE: u32;
        const CLASS: super::PixelClass;
    }

    pub trait Pixel {
        const ORDER: u32;
        type Of: Channel;
    }
}

macro_rules! normalized {
    ($($(#[$doc:meta])* $name:ident($integer:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $integer);

        // SAFETY: it is transparent over an integer.
        unsafe impl Zeroable for $name {}
        // SAFETY: it is transparent over an integer.
        unsafe impl Pod for $name {}
    )*};
}

normalized! {
    /// A channel that kernels see as 0.0 to 1.0, stored as 0 to 255.
    Unorm8(u8);
    /// A channel that kernels see as 0.0 to 1.0, stored as 0 to 65,535.
    Unorm16(u16);
    /// A channel that kernels see as -1.0 to 1.0, stored as -127 to 127.
    Snorm8(i8);
    /// A channel that kernels see as -1.0 to 1.0, stored as -32,767 to 32,767.
    Snorm16(i16);
}

macro_rules! channels {
    ($($name:ident: $code:ident $class:ident,)*) => {
        $(impl Channel for $name {}

        impl sealed::Channel for $name {
            const CODE: u32 = cl::$code;
            const CLASS: PixelClass = PixelClass::$class;
        })*

        const CHANNELS: &[(u32, &str)] = &[$((cl::$code, stringify!($name))),*];
    };
}

channels! {
    f32: CL_FLOAT Float,
    f16: CL_HALF_FLOAT Float,
    Unorm8: CL_UNORM_INT8 Float,
    Unorm16: CL_UNORM_INT16 Float,
    Snorm8: CL_SNORM_INT8 Float,
    Snorm16: CL_SNORM_INT16 Float,
    u8: CL_UNSIGNED_INT8 Unsigned,
    u16: CL_UNSIGNED_INT16 Unsigned,
    u32: CL_UNSIGNED_INT32 Unsigned,
    i8: CL_SIGNED_INT8 Signed,
    i16: CL_SIGNED_INT16 Signed,
    i32: CL_SIGNED_INT32 Signed,
}

macro_rules! orders {
    ($($(#[$doc:meta])* $name:ident($channels:ty): $code:ident;)*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<C>(pub $channels);

        // SAFETY: it is transparent over plain data.
        unsafe impl<C: Channel> Zeroable for $name<C> {}
        // SAFETY: it is transparent over plain data.
        unsafe impl<C: Channel> Pod for $name<C> {}

        impl<C: Channel> Pixel for $name<C> {}

        impl<C: Channel> sealed::Pixel for $name<C> {
            const ORDER: u32 = cl::$code;
            type Of = C;
        })*

        const ORDERS: &[(u32, &str)] = &[$((cl::$code, stringify!($name))),*];
    };
}

orders! {
    /// One channel, which kernels see as `x`.
    R(C): CL_R;
    /// Two channels, which kernels see as `x` and `y`.
    Rg([C; 2]): CL_RG;
    /// Red, green, blue and alpha.
    Rgba([C; 4]): CL_RGBA;
    /// Blue, green, red and alpha in memory. Kernels still see red as `x`.
    Bgra([C; 4]): CL_BGRA;
}

/// The Rust name of a format, if it has one.
pub(super) fn name_of(format: ImageFormat) -> Option<String> {
    let find = |table: &[(u32, &'static str)], code| {
        table.iter().find(|(known, _)| *known == code).map(|(_, name)| *name)
    };
    Some(format!("{}<{}>", find(ORDERS, format.order)?, find(CHANNELS, format.channel)?))
}
