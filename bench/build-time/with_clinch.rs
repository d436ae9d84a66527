use clinch::{Buffer, Device};

clinch::kernels!(mod shift = "src/shift.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let shift = shift::load_checked(&device)?;
    let src = Buffer::from_slice(&device, &[1, 2, 3, 4])?;
    let mut result = Buffer::<f32>::zeroed(&device, 4)?;
    shift.subtract(4, &src, 100, &mut result)?;
    assert_eq!(result.to_vec()?, [-99.0, -98.0, -97.0, -96.0]);
    Ok(())
}
