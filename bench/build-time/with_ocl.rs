use ocl::{Device, Platform, ProQue};

fn main() -> ocl::Result<()> {
    let has_devices = |platform: &Platform| Device::first(*platform).is_ok();
    let platform = Platform::list().into_iter().find(has_devices);
    let program = ProQue::builder()
        .platform(platform.ok_or("there is no OpenCL device")?)
        .src(include_str!("shift.cl"))
        .dims(4)
        .build()?;
    let src = program
        .buffer_builder()
        .copy_host_slice(&[1, 2, 3, 4])
        .build()?;
    let result = program.create_buffer::<f32>()?;
    let kernel = program
        .kernel_builder("subtract")
        .arg(&src)
        .arg(100)
        .arg(&result)
        .build()?;
    // SAFETY: both buffers are as long as the launch.
    unsafe { kernel.enq() }?;
    let mut host = vec![0.0; 4];
    result.read(&mut host).enq()?;
    assert_eq!(host, [-99.0, -98.0, -97.0, -96.0]);
    Ok(())
}
