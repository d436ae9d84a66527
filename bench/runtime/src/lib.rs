//! What the runtime's benchmarks share: the other ways to call OpenCL, and random data.

pub mod peers;

use clinch::{Device, DeviceKind};
use harness::Target;

/// `len` words that differ from run to run.
pub fn random_words(len: usize) -> Vec<u32> {
    let mut words = vec![0; len];
    fastrand::fill(clinch::bytemuck::cast_slice_mut(&mut words));
    words
}

/// Whether `device` is a GPU, which most targets are set for.
pub fn is_gpu(device: &Device) -> bool {
    device.info().kind() == DeviceKind::Gpu
}

/// `target` on a GPU, and none elsewhere.
pub fn on_gpu(device: &Device, target: Target) -> Target {
    if is_gpu(device) { target } else { Target::None }
}

/// The seconds that each of `count` calls of `step` takes, counting the one `finish` after them.
pub fn time_each<E: Into<harness::Error>>(
    count: usize,
    mut step: impl FnMut() -> Result<(), E>,
    finish: impl FnOnce() -> Result<(), E>,
) -> harness::Result<f64> {
    let all = harness::time(|| {
        let stepped = (0..count).try_for_each(|_| step());
        stepped.and_then(|()| finish()).map_err(Into::into)
    })?;
    Ok(all / count as f64)
}
