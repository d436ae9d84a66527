//! Images and samplers, through generated bindings and through `Program`.

mod kernels;
mod mistakes;
mod regions;
mod samplers;
#[path = "../support/mod.rs"]
mod support;

use clinch::{Device, Result};
use support::device;

clinch::kernels!(mod generated = "tests/images/images.cl");

fn load() -> Result<(Device, generated::Kernels)> {
    let device = device();
    // SAFETY: buffers are indexed by global id, and the tests launch no more than an image's size.
    let kernels = unsafe { generated::load(&device) }?;
    Ok((device, kernels))
}
