use clinch::{Buffer, Device, Memory};

clinch::kernels!(mod arguments = "arguments.cl");

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let k = unsafe { arguments::load(&device) }?;

    // A write that does not block owns the host's memory until it is done.
    let mut input = Buffer::<f32>::zeroed(&device, 1 << 16)?;
    let host = vec![3.0; 1 << 16];
    let upload = device.queue().write(&mut input, host)?;
    #[cfg(mistake)]
    drop(host);
    drop(upload.wait()?);

    let mut output = Memory::<f32>::zeroed(&device, 1 << 16)?;
    let mapped = output.host()?;
    #[cfg(mistake)]
    k.scale(1, &input, 2.0, &mut output)?;
    assert_eq!(mapped[0], 0.0);
    k.scale(1 << 16, &input, 2.0, &mut output)?;
    assert!(output.host()?.iter().all(|&x| x == 6.0));

    #[cfg(mistake)]
    k.scale(1, &output, 2.0, &mut output)?;
    Ok(())
}

#[cfg(mistake)]
fn without_unsafe(device: &Device) {
    let _ = Buffer::<f32>::uninit(device, 1);
    let _ = arguments::load(device);
}
