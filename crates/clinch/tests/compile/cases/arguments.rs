use clinch::{Buffer, Device};

clinch::kernels!(mod arguments = "arguments.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let k = unsafe { arguments::load(&device) }?;
    let input = Buffer::from_slice(&device, &[3f32])?;
    let points = Buffer::from_slice(&device, &[clinch::types::Float3::new(1.0, 2.0, 4.0)])?;
    let mut output = Buffer::<f32>::zeroed(&device, 1)?;

    k.scale(1, &input, 2.0, &mut output)?;
    assert_eq!(output.to_vec()?, [6.0]);
    k.lengths(1, &points, 1, &mut output)?;
    assert_eq!(output.to_vec()?, [4.0]);

    #[cfg(mistake)]
    {
        let integers = Buffer::<i32>::zeroed(&device, 1)?;
        let doubles = Buffer::<f64>::zeroed(&device, 1)?;
        let triples = Buffer::<[f32; 3]>::zeroed(&device, 1)?;
        k.scale(1, &input, 2i32, &mut output)?;
        k.scale(1, &input, 2f64, &mut output)?;
        k.scale(1, &integers, 2.0, &mut output)?;
        k.scale(1, &doubles, 2.0, &mut output)?;
        k.scale(1, &mut output, 2.0, &input)?;
        k.scale(1, &input, &mut output)?;
        k.scale(1, 3f32, 2.0, &mut output)?;
        k.lengths(1, &points, &input, &mut output)?;
        k.lengths(1, &triples, 1, &mut output)?;
        k.texels(1, &input, 1)?;
    }
    Ok(())
}
