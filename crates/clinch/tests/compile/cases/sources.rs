use clinch::types::Float8;
use clinch::{Buffer, Device};

#[cfg(mistake)]
clinch::kernels!(mod faults = "faults.cl");
#[cfg(mistake)]
clinch::kernels!(mod includer = "includer.cl");
clinch::kernels!(mod intact = "intact.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    #[cfg(mistake)]
    let k = unsafe { faults::load(&device) }?;
    let k = unsafe { intact::load(&device) }?;
    let table = Buffer::from_slice(&device, &[Float8::splat(4.0)])?;
    let mut data = Buffer::zeroed(&device, 1)?;
    k.sum(1, 1, 1, 2, &table, intact::Weights::new([8.0; 4]), &mut data)?;
    assert_eq!(data.to_vec()?, [30.0]);
    Ok(())
}
