//! An image, as the rules see it.

use clinch_check::GivenImage;
use clinch_syntax::{ImageKind, PixelClass};
use opencl_sys::*;

use crate::driver::Handle;

/// `None` for a buffer or a pipe.
pub(super) fn describe(memory: Handle) -> Option<GivenImage> {
    let kind = match memory.info(CL_MEM_TYPE)? {
        CL_MEM_OBJECT_IMAGE1D | CL_MEM_OBJECT_IMAGE1D_BUFFER => ImageKind::Image1d,
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ImageKind::Image1dArray,
        CL_MEM_OBJECT_IMAGE2D => ImageKind::Image2d,
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ImageKind::Image2dArray,
        CL_MEM_OBJECT_IMAGE3D => ImageKind::Image3d,
        _ => return None,
    };
    let [order, channel] = memory.info::<[u32; 2]>(CL_IMAGE_FORMAT)?;
    let order = match order {
        CL_R => "CL_R",
        CL_RG => "CL_RG",
        CL_RGBA => "CL_RGBA",
        CL_BGRA => "CL_BGRA",
        _ => "",
    };
    let (pixels, channel) = match channel {
        CL_SIGNED_INT8..=CL_SIGNED_INT32 => (PixelClass::Signed, "signed integer"),
        CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => (PixelClass::Unsigned, "unsigned integer"),
        CL_HALF_FLOAT | CL_FLOAT => (PixelClass::Float, "floating-point"),
        _ => (PixelClass::Float, "normalized"),
    };
    Some(GivenImage { kind, pixels, format: [order, channel], is_mutable: true })
}
