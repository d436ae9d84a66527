//! Structs of buffers as kernel arguments, on a real device.

mod bindings;
mod errors;
mod forms;
mod program;
mod ragged;

use clinch::{Buffer, Device};

clinch::kernels!(mod lists = "tests/bundles/kernels/lists.cl");

fn device() -> Device {
    Device::best().expect("these tests need an OpenCL device")
}

fn buffer<T: bytemuck::Pod>(values: &[T]) -> Buffer<T> {
    Buffer::from_slice(&device(), values).unwrap()
}

#[track_caller]
fn assert_mentions(error: &clinch::Error, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
