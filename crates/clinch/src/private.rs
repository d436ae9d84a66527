//! What generated code calls. None of it is stable.

use bytemuck::Pod;

pub use crate::cache::store::Store;
pub use crate::element::generated::*;
pub use crate::image::AnyImage;
pub use crate::launch::ArgList;
pub use crate::program::{Embedded, Module};
use crate::{Arg, Kernel, Local, Result, Sampler, Slice};

#[inline]
pub fn value<T: Pod>(value: &T) -> Arg<'_> {
    Arg::from_bytes(bytemuck::bytes_of(value))
}

#[inline]
pub fn buffer<T: Pod>(slice: &Slice<T>) -> Arg<'_> {
    Arg::buffer(slice.region(), false)
}

#[inline]
pub fn buffer_mut<T: Pod>(slice: &mut Slice<T>) -> Arg<'_> {
    Arg::buffer(slice.region(), true)
}

#[inline]
pub fn local<T: Pod>(local: Local<T>) -> Arg<'static> {
    Arg::local(local)
}

pub fn image(image: &impl AnyImage) -> Arg<'_> {
    Arg::image(image.storage(), false)
}

pub fn image_mut(image: &mut impl AnyImage) -> Arg<'_> {
    Arg::image(image.storage(), true)
}

pub fn sampler(sampler: &Sampler) -> Arg<'_> {
    sampler.into()
}

/// Has the driver build the variant that checks every access. It is for kernels that a test cannot launch.
pub fn build_every_check(kernel: &Kernel) -> Result<()> {
    kernel.build_every_check()
}
