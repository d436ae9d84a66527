//! Images and samplers, through generated bindings and through `Program`.

mod kernels;
mod mistakes;
#[path = "../bindings/refusal.rs"]
mod refusal;
mod regions;
mod samplers;

use clinch::{Device, Result};

clinch::kernels!(mod generated = "tests/images/images.cl");

fn device() -> Device {
    Device::best().expect("these tests need an OpenCL device")
}

fn load() -> Result<(Device, generated::Kernels)> {
    let device = device();
    // SAFETY: buffers are indexed by global id, and the tests launch no more than an image's size.
    let kernels = unsafe { generated::load(&device) }?;
    Ok((device, kernels))
}
