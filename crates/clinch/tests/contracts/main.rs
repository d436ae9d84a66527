//! Contracts and inferred lengths on a device. Each refusal has a correct twin that runs.

mod inferred;
mod overruns;
mod written;

use std::sync::LazyLock;

use clinch::{Buffer, Device, ErrorKind};

clinch::kernels!(mod kernels = "tests/contracts/kernels.cl");

static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::best().unwrap());

// SAFETY: the checks cover every access in the file but those of `fill_quads`, which the tests
// launch within bounds.
static KERNELS: LazyLock<kernels::Kernels> =
    LazyLock::new(|| unsafe { kernels::load(&DEVICE) }.unwrap());

fn ones<T: clinch::Element + From<u8>>(len: usize) -> Buffer<T> {
    Buffer::filled(&DEVICE, len, T::from(1)).unwrap()
}

/// The first line of the error, which must be a contract's.
#[track_caller]
fn refusal(launch: clinch::Result<()>) -> String {
    let error = launch.expect_err("the launch was not refused");
    assert_eq!(error.kind(), ErrorKind::Contract, "{error}");
    error.to_string().lines().next().unwrap().to_owned()
}
