//! An image with its pixel type and its number of dimensions set aside.

use clinch_syntax::ImageKind;
use opencl_sys as cl;

use super::pixel::PixelLayout;
use super::{format_name, pixel, rust_name};
use crate::driver::ImageDescription;
use crate::error::error;
use crate::memory::Block;
use crate::queue::Work;
use crate::text::{counted, quoted};
use crate::{Device, Result};

/// What the image types hold. Only clinch can name it.
pub struct Storage {
    pub(crate) block: Block,
    pub(crate) kind: ImageKind,
    pub(crate) pixel: PixelLayout,
    /// In the order of the type's sides, then ones.
    pub(crate) size: [usize; 3],
    pub(crate) device: Device,
}

pub(super) fn require_images(device: &Device) -> Result<()> {
    if device.info().has_images() {
        Ok(())
    } else {
        Err(error!(Unsupported, "{device} has no images; use a buffer, or choose another device"))
    }
}

fn padded(sides: &[usize], filler: usize) -> [usize; 3] {
    std::array::from_fn(|d| sides.get(d).copied().unwrap_or(filler))
}

/// The driver's description of an image, and the queries that give the limit of each side.
fn describe(kind: ImageKind, [x, y, z]: [usize; 3]) -> (ImageDescription, &'static [u32]) {
    use cl::{
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE as LAYERS, CL_DEVICE_IMAGE2D_MAX_HEIGHT as HEIGHT,
        CL_DEVICE_IMAGE2D_MAX_WIDTH as WIDTH,
    };
    let volume = &[
        cl::CL_DEVICE_IMAGE3D_MAX_WIDTH,
        cl::CL_DEVICE_IMAGE3D_MAX_HEIGHT,
        cl::CL_DEVICE_IMAGE3D_MAX_DEPTH,
    ];
    let (kind, size, layers, limits): (_, _, _, &[u32]) = match kind {
        ImageKind::Image1d => (cl::CL_MEM_OBJECT_IMAGE1D, [x, 0, 0], 0, &[WIDTH]),
        ImageKind::Image1dArray => {
            (cl::CL_MEM_OBJECT_IMAGE1D_ARRAY, [x, 0, 0], y, &[WIDTH, LAYERS])
        }
        ImageKind::Image2d => (cl::CL_MEM_OBJECT_IMAGE2D, [x, y, 0], 0, &[WIDTH, HEIGHT]),
        ImageKind::Image2dArray => {
            (cl::CL_MEM_OBJECT_IMAGE2D_ARRAY, [x, y, 0], z, &[WIDTH, HEIGHT, LAYERS])
        }
        ImageKind::Image3d => (cl::CL_MEM_OBJECT_IMAGE3D, [x, y, z], 0, volume),
    };
    (ImageDescription { kind, size, layers }, limits)
}

impl Storage {
    /// An image of these pixels, or of zeros.
    pub(crate) fn new(
        device: &Device,
        kind: ImageKind,
        sides: &[usize],
        pixel: PixelLayout,
        pixels: Option<&[u8]>,
    ) -> Result<Self> {
        require_images(device)?;
        let (context, size, format) = (device.context()?, padded(sides, 1), pixel.format);
        let (description, queries) = describe(kind, size);
        let formats = context.raw.image_formats(description.kind)?;
        if !formats.contains(&format) {
            let mut known: Vec<String> = formats.into_iter().filter_map(pixel::name_of).collect();
            known.sort();
            known.dedup();
            return Err(error!(
                Unsupported,
                "{device} has no `{}` of `{}`; its formats are {}",
                rust_name(kind),
                format_name(format),
                quoted(known)
            ));
        }
        let limits = queries
            .iter()
            .map(|&query| context.raw.device().value(query))
            .collect::<Result<Vec<usize>, _>>()?;
        if sides.iter().zip(&limits).any(|(&side, &limit)| side == 0 || side > limit) {
            return Err(error!(
                Range,
                "an `{}` of {sides:?} is not possible on {device}; each side must be from 1 up to {limits:?}",
                rust_name(kind)
            ));
        }
        let bytes = size.iter().fold(pixel.bytes, |bytes, &side| bytes.saturating_mul(side));
        device.allocating(bytes, || {
            context.pool().charge(bytes, None)?;
            let mem = context
                .raw
                .image(format, &description)
                .inspect_err(|_| context.pool().discharge(bytes, None))?;
            let storage = Self {
                block: Block::new(mem, bytes, 0),
                kind,
                pixel,
                size,
                device: device.clone(),
            };
            match pixels {
                Some(pixels) => storage.write(&[0; 3][..sides.len()], sides, pixels)?,
                None => storage.write(&[0; 3][..sides.len()], sides, &zeroed::<u8>(bytes)?)?,
            }
            Ok(storage)
        })
    }

    /// The region's origin and size for the driver, or `None` if it is empty.
    fn locate(
        &self,
        origin: &[usize],
        size: &[usize],
        bytes: usize,
    ) -> Result<Option<[[usize; 3]; 2]>> {
        let whole = &self.size[..size.len()];
        if (0..size.len()).any(|d| origin[d].checked_add(size[d]).is_none_or(|end| end > whole[d]))
        {
            return Err(error!(
                Range,
                "a region of {size:?} at {origin:?} is out of bounds for an image of {whole:?}; both count pixels, x first"
            ));
        }
        let needed: usize = size.iter().product();
        if needed * self.pixel.bytes != bytes {
            let pixels = bytes / self.pixel.bytes;
            return Err(error!(
                Range,
                "{size:?} is {}, but the host's slice has {pixels}; give one element for each pixel",
                counted(needed, "pixel")
            ));
        }
        Ok((needed > 0).then(|| [padded(origin, 0), padded(size, 1)]))
    }

    pub(crate) fn read(&self, origin: &[usize], size: &[usize], host: &mut [u8]) -> Result<()> {
        let Some([origin, size]) = self.locate(origin, size, host.len())? else {
            return Ok(());
        };
        let work = Work::Transfer("download image", size_of_val(host));
        let queue = self.device.context()?.default_queue();
        queue.reading(self.block.order.taint.get(), || {
            // SAFETY: `host` has exactly the region's pixels, and `complete` returns when they are written.
            queue.complete(work, [self.block.order.read()], |command| unsafe {
                command.read_image(&self.block.mem, origin, size, host.as_mut_ptr().cast())
            })
        })
    }

    pub(crate) fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut pixels = zeroed(self.block.bytes)?;
        self.read(&[0; 3], &self.size, &mut pixels).map(|()| pixels)
    }

    pub(crate) fn write(&self, origin: &[usize], size: &[usize], host: &[u8]) -> Result<()> {
        let Some([origin, size]) = self.locate(origin, size, host.len())? else {
            return Ok(());
        };
        let work = Work::Transfer("upload image", size_of_val(host));
        // SAFETY: `host` has exactly the region's pixels, and `complete` returns when they are read.
        self.device.context()?.default_queue().complete(
            work,
            [self.block.order.write()],
            |command| unsafe {
                command.write_image(&self.block.mem, origin, size, host.as_ptr().cast())
            },
        )
    }
}

pub(super) fn zeroed<P: bytemuck::Pod>(len: usize) -> Result<Vec<P>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        error!(
            OutOfMemory,
            "the host has no room for an image of {}",
            counted(len.saturating_mul(size_of::<P>()), "byte")
        )
    })
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let Ok(context) = self.device.context() {
            context.pool().discharge(self.block.bytes, None);
        }
    }
}
