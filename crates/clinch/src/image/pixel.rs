//! Pixel formats: a channel order around a channel type, such as `Rgba<Unorm8>` or `R<f32>`.
//!
//! | Channel type | Kernels use |
//! |---|---|
//! | `f32`, `f16`, [`Unorm8`], [`Unorm16`], [`Snorm8`], [`Snorm16`] | `read_imagef`, `write_imagef` |
//! | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
//! | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |

use bytemuck::{Pod, Zeroable};
use clinch_syntax::{PixelClass, Scalar};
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

/// The Rust names of a format's order and channel, if it has them.
pub(crate) fn names_of(format: ImageFormat) -> Option<[&'static str; 2]> {
    let find = |table: &[(u32, &'static str)], code| {
        table.iter().find(|(known, _)| *known == code).map(|(_, name)| *name)
    };
    Some([find(ORDERS, format.order)?, find(CHANNELS, format.channel)?])
}

pub(super) fn name_of(format: ImageFormat) -> Option<String> {
    names_of(format).map(|[order, channel]| format!("{order}<{channel}>"))
}

/// A pixel format with its type set aside.
#[derive(Clone, Copy)]
pub(crate) struct PixelLayout {
    pub format: ImageFormat,
    pub class: PixelClass,
    pub bytes: usize,
}

impl PixelLayout {
    pub(super) fn of<P: Pixel>() -> Self {
        use sealed::Channel;
        let format = ImageFormat { order: P::ORDER, channel: P::Of::CODE };
        Self { format, class: P::Of::CLASS, bytes: size_of::<P>() }
    }

    /// A pixel as an array of the numbers that are stored.
    pub fn numbers(self) -> &'static clinch_check::Type {
        let number = match self.format.channel {
            cl::CL_FLOAT => Scalar::Float,
            cl::CL_HALF_FLOAT => Scalar::Half,
            cl::CL_SIGNED_INT32 => Scalar::Int,
            cl::CL_UNSIGNED_INT32 => Scalar::Uint,
            cl::CL_SIGNED_INT16 | cl::CL_SNORM_INT16 => Scalar::Short,
            cl::CL_UNSIGNED_INT16 | cl::CL_UNORM_INT16 => Scalar::Ushort,
            cl::CL_SIGNED_INT8 | cl::CL_SNORM_INT8 => Scalar::Char,
            _ => Scalar::Uchar,
        };
        let channel = clinch_check::Type::scalar(number);
        clinch_check::Type::array(channel, self.bytes / channel.size)
    }

    /// The format of 1, 2 or 4 channels that are each stored as `number`, if there is one.
    pub fn of_numbers(number: Scalar, channels: usize, is_normalized: bool) -> Option<Self> {
        let one = match (number, is_normalized) {
            (Scalar::Float, _) => Self::of::<R<f32>>(),
            (Scalar::Half, _) => Self::of::<R<f16>>(),
            (Scalar::Uchar, true) => Self::of::<R<Unorm8>>(),
            (Scalar::Ushort, true) => Self::of::<R<Unorm16>>(),
            (Scalar::Char, true) => Self::of::<R<Snorm8>>(),
            (Scalar::Short, true) => Self::of::<R<Snorm16>>(),
            (Scalar::Uchar, false) => Self::of::<R<u8>>(),
            (Scalar::Ushort, false) => Self::of::<R<u16>>(),
            (Scalar::Uint, false) => Self::of::<R<u32>>(),
            (Scalar::Char, false) => Self::of::<R<i8>>(),
            (Scalar::Short, false) => Self::of::<R<i16>>(),
            (Scalar::Int, false) => Self::of::<R<i32>>(),
            _ => return None,
        };
        let order = match channels {
            1 => cl::CL_R,
            2 => cl::CL_RG,
            4 => cl::CL_RGBA,
            _ => return None,
        };
        Some(Self {
            format: ImageFormat { order, ..one.format },
            bytes: one.bytes * channels,
            ..one
        })
    }
}
