//! Passes a scalar beside two arrays.

use clinch::{Buffer, Device};

clinch::kernels!(mod shift = "examples/kernels/shift.cl"); // relative to the crate's Cargo.toml

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let shift = shift::load_checked(&device)?;

    let src = Buffer::from_slice(&device, &[1, 2, 3, 4])?;
    let mut result = Buffer::<f32>::zeroed(&device, 4)?;
    shift.subtract(4, &src, 100, &mut result)?; // the launch shape, then the kernel's parameters

    let result = result.to_vec()?;
    assert_eq!(result, [-99.0, -98.0, -97.0, -96.0]);
    println!("{}: [1, 2, 3, 4] - 100 = {result:?}", device.info().name());
    Ok(())
}
