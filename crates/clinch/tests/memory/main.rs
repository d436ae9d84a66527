//! Buffers, views, `Memory`, queues and their accounting.

mod accounting;
mod mirrored;
mod model;
mod queues;
mod raw;
#[path = "../support/mod.rs"]
mod support;
mod views;

use clinch::{Device, DeviceOptions};

clinch::kernels!(mod kernels = "tests/memory/kernels.cl");

/// A context of its own on the copying path, and one on the shared path.
fn both_paths() -> [Device; 2] {
    [false, true]
        .map(|share| support::device().with_options(&DeviceOptions::new().share_host_memory(share)))
}

fn load(device: &Device) -> kernels::Kernels {
    // SAFETY: each kernel indexes only by its global id, which clinch checks.
    unsafe { kernels::load(device) }.unwrap()
}
