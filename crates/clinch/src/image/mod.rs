//! Images and samplers.

pub mod pixel;
mod sampler;
mod storage;

use std::fmt;
use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};
use clinch_syntax::ImageKind;
pub use pixel::Pixel;
pub(crate) use pixel::PixelLayout;
pub use sampler::{Addressing, Coordinates, Filter, Sampler};
pub use storage::Storage;

use crate::driver::ImageFormat;
use crate::{Device, Result};

/// Any of the image types, for generated code.
pub trait AnyImage {
    /// The image with its types set aside.
    fn storage(&self) -> &Storage;
}

fn format_name(format: ImageFormat) -> String {
    pixel::name_of(format).unwrap_or_else(|| format!("{format:?}"))
}

macro_rules! images {
    ($($(#[$doc:meta])* $name:ident: $sides:literal;)*) => {
        fn rust_name(kind: ImageKind) -> &'static str {
            match kind {
                $(ImageKind::$name => stringify!($name),)*
            }
        }

        $($(#[$doc])*
        ///
        /// `P` is its [pixel format](pixel). On the host its pixels are tightly packed, with x
        /// changing fastest. A `read_only` parameter takes it by `&`, any other by `&mut`.
        pub struct $name<P> {
            storage: Storage,
            pixel: PhantomData<P>,
        }

        impl<P: Pixel> $name<P> {
            /// An image whose pixels are all zero.
            pub fn zeroed(device: &Device, size: [usize; $sides]) -> Result<Self> {
                Ok(Self { storage: Storage::new(device, ImageKind::$name, &size, PixelLayout::of::<P>(), None)?, pixel: PhantomData })
            }

            /// An image of `pixels`, of which there must be exactly enough.
            pub fn from_slice(device: &Device, size: [usize; $sides], pixels: &[P]) -> Result<Self> {
                Ok(Self { storage: Storage::new(device, ImageKind::$name, &size, PixelLayout::of::<P>(), Some(cast_slice(pixels)))?, pixel: PhantomData })
            }

            /// Its sides, in pixels.
            pub fn size(&self) -> [usize; $sides] {
                std::array::from_fn(|d| self.storage.size[d])
            }

            /// The device that holds it.
            pub fn device(&self) -> &Device {
                &self.storage.device
            }

            /// Copies all its pixels to a new vector.
            pub fn to_vec(&self) -> Result<Vec<P>> {
                let mut pixels = storage::zeroed(self.storage.size.iter().product())?;
                self.read_region([0; $sides], self.size(), &mut pixels)?;
                Ok(pixels)
            }

            /// Copies the region of `size` pixels that starts at `origin` to `host`.
            pub fn read_region(&self, origin: [usize; $sides], size: [usize; $sides], host: &mut [P]) -> Result<()> {
                self.storage.read(&origin, &size, cast_slice_mut(host))
            }

            /// Replaces the region of `size` pixels that starts at `origin` with `host`.
            pub fn write_region(&mut self, origin: [usize; $sides], size: [usize; $sides], host: &[P]) -> Result<()> {
                self.storage.write(&origin, &size, cast_slice(host))
            }
        }

        impl<P> AnyImage for $name<P> {
            fn storage(&self) -> &Storage {
                &self.storage
            }
        }

        impl<P: Pixel> fmt::Debug for $name<P> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut fields = f.debug_struct(stringify!($name));
                fields.field("format", &format_name(self.storage.pixel.format)).field("size", &self.size()).field("device", self.device()).finish()
            }
        })*
    };
}

images! {
    /// The argument for `image1d_t`. Its size is `[width]`.
    Image1d: 1;
    /// The argument for `image1d_array_t`. Its size is `[width, layers]`.
    Image1dArray: 2;
    /// The argument for `image2d_t`. Its size is `[width, height]`.
    ///
    /// ```
    /// use clinch::pixel::Rgba;
    /// use clinch::{Device, Image2d};
    ///
    /// let mut image = Image2d::<Rgba<f32>>::zeroed(&Device::best()?, [2, 2])?;
    /// image.write_region([1, 1], [1, 1], &[Rgba([1.0; 4])])?;
    /// assert_eq!(image.to_vec()?[3], Rgba([1.0; 4]));
    /// # Ok::<(), clinch::Error>(())
    /// ```
    Image2d: 2;
    /// The argument for `image2d_array_t`. Its size is `[width, height, layers]`.
    Image2dArray: 3;
    /// The argument for `image3d_t`. Its size is `[width, height, depth]`.
    Image3d: 3;
}
