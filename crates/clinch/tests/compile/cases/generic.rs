use clinch::{Buffer, Device};

#[cfg(mistake)]
mod mistakes {
    clinch::kernels!(mod a = "generic.cl", generic("REAL" = "float"));
    clinch::kernels!(mod b = "generic.cl", generic("REAL" = ["float"]));
    clinch::kernels!(mod c = "generic.cl", generic("REAL" = ["f32", "f64"]));
    clinch::kernels!(mod d = "generic.cl", generic("REAL" = ["float", "float"]));
    clinch::kernels!(mod e = "generic.cl", generic("REAL" = ["float", "double"], "I" = ["int", "long"]));
    clinch::kernels!(mod f = "generic.cl", generic("REAL" = ["float", "double"]), define("REAL" = "float"));
    clinch::kernels!(mod g = "generic.cl", generic("REAL" = ["float", "double"]), define("NARROW"));
    clinch::kernels!(mod h = "generic.cl", generic("REAL" = ["float", "double"]), use(Params = Mine));
}

clinch::kernels!(mod k = "generic.cl", generic("REAL" = ["float", "double"]));

#[cfg(mistake)]
fn calls(device: &Device, kernels: k::Kernels<f32>, mut x: Buffer<f32>, mut wide: Buffer<f64>) {
    k::load_checked::<i32>(device);
    kernels.scale(1, &mut wide, k::Params::new(1, 2.0));
    kernels.scale(1, &mut x, k::Params::new(1, 2.0_f64));
    kernels.padded(1, &mut x);
    kernels.wide(1, &mut x);
}

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let mut x = Buffer::from_slice(&device, &[3.0_f32])?;
    k::load_checked(&device)?.scale(1, &mut x, k::Params::new(1, 2.0))?;
    assert_eq!(x.to_vec()?, [6.0]);
    Ok(())
}
