//! Images whose dimensions and pixel format are known only at run time.

use std::fmt;
use std::sync::Arc;

use super::{ImageKind, Scalar};
use crate::error::error;
use crate::image::{PixelLayout, Storage};
use crate::{Arg, Device, Result};

/// A pixel: 1, 2 or 4 channels, in the order red, green, blue, alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Format {
    number: Scalar,
    channels: usize,
    is_normalized: bool,
}

impl Format {
    /// Channels of `float`, `half` or an integer of up to 32 bits, which kernels see as they are.
    pub fn new(number: Scalar, channels: usize) -> Self {
        Self { number, channels, is_normalized: false }
    }

    /// Has kernels see integers of 8 or 16 bits as 0.0 to 1.0, or -1.0 to 1.0 if they are signed.
    pub fn normalized(self) -> Self {
        Self { is_normalized: true, ..self }
    }

    /// Whether an image can have it, on a device that offers it.
    pub fn is_valid(self) -> bool {
        self.layout().is_some()
    }

    fn layout(self) -> Option<PixelLayout> {
        PixelLayout::of_numbers(self.number, self.channels, self.is_normalized)
    }
}

/// An image on a device. It is a handle: clones share the pixels, and may write them.
///
/// On the host its pixels are tightly packed, with x changing fastest.
#[derive(Clone)]
pub struct Image(Arc<Storage>);

impl Image {
    /// An image of `pixels`, or of zeros. `size` is the width, then the height, then the depth or
    /// the layers, as far as `kind` has them.
    pub fn new(
        device: &Device,
        kind: ImageKind,
        format: Format,
        size: &[usize],
        pixels: Option<&[u8]>,
    ) -> Result<Self> {
        let layout = format.layout().ok_or_else(|| {
            error!(
                Argument,
                "no image has {} channels of {}`{}`; use 1, 2 or 4 of `float`, `half` or an \
                 integer of up to 32 bits, or 16 if it is normalized",
                format.channels,
                if format.is_normalized { "normalized " } else { "" },
                format.number.name()
            )
        })?;
        if size.len() != sides(kind) {
            let (name, sides) = (kind.name(), sides(kind));
            return Err(error!(Range, "an `{name}` has {sides} sides, but was given {size:?}"));
        }
        Storage::new(device, kind, size, layout, pixels).map(|storage| Self(Arc::new(storage)))
    }

    /// Its sides, in pixels.
    pub fn size(&self) -> &[usize] {
        &self.0.size[..sides(self.0.kind)]
    }

    /// Copies its pixels to `host`, which must have exactly enough room.
    pub fn read(&self, host: &mut [u8]) -> Result<()> {
        self.0.read(&[0; 3][..self.size().len()], self.size(), host)
    }

    /// Replaces all its pixels.
    pub fn write(&self, pixels: &[u8]) -> Result<()> {
        self.0.write(&[0; 3][..self.size().len()], self.size(), pixels)
    }

    /// It as a kernel's argument.
    pub fn arg(&self) -> Arg<'_> {
        Arg::image(&self.0, true)
    }
}

fn sides(kind: ImageKind) -> usize {
    match kind {
        ImageKind::Image1d => 1,
        ImageKind::Image1dArray | ImageKind::Image2d => 2,
        ImageKind::Image2dArray | ImageKind::Image3d => 3,
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("kind", &self.0.kind).field("size", &self.size()).finish()
    }
}
