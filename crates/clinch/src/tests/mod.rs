//! Tests that watch or fail the driver calls themselves.

mod calls;
mod faults;
mod records;
mod vendors;

use crate::{Device, DeviceOptions, Kernel, Program, Result};

const ADD: &str = "kernel void add(global int* x, int amount) { x[get_global_id(0)] += amount; }";

/// A context of its own, so that other tests' queues and pools do not show.
fn own_device(shares_host_memory: bool) -> Device {
    let options = DeviceOptions::new().check(false).share_host_memory(shares_host_memory);
    Device::best().expect("these tests need an OpenCL device").with_options(&options)
}

fn add_kernel(device: &Device) -> Result<Kernel> {
    // SAFETY: `add` indexes only by its global id, which is checked.
    unsafe { Program::build(device, ADD) }?.kernel("add")
}
