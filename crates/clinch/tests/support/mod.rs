//! What the device tests share.

#![allow(dead_code, reason = "each test program uses a part")]

use clinch::{Buffer, BuildOptions, Device, Kernel, Program};

/// A missing device fails the test.
pub fn device() -> Device {
    Device::best().expect("these tests need an OpenCL device")
}

pub fn buffer<T: bytemuck::Pod>(values: &[T]) -> Buffer<T> {
    Buffer::from_slice(&device(), values).unwrap()
}

/// Oclgrind interprets kernels, so large cases take too long there.
pub fn is_simulated() -> bool {
    device().info().platform() == "Oclgrind"
}

pub fn build_on(device: &Device, source: &str, options: &BuildOptions) -> clinch::Result<Program> {
    // SAFETY: the tests launch only kernels that stay in bounds, or that guard mode contains.
    unsafe { Program::build_with(device, source, options) }
}

pub fn build(source: &str) -> clinch::Result<Program> {
    build_on(&device(), source, &BuildOptions::new())
}

/// The kernel `k` of `source`.
pub fn kernel(source: &str) -> Kernel {
    build(source).unwrap().kernel("k").unwrap()
}

#[track_caller]
pub fn message<T>(result: clinch::Result<T>) -> String {
    result.err().expect("it was accepted").to_string()
}

#[track_caller]
pub fn assert_mentions(error: &clinch::Error, parts: &[&str]) {
    let text = error.to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_refused<T>(result: clinch::Result<T>, parts: &[&str]) {
    assert_mentions(&result.err().expect("it was accepted"), parts);
}
