//! Calls another OpenCL library, CLBlast, on clinch's buffers. It needs CLBlast to be installed.

use std::error::Error;
use std::ffi::c_void;
use std::ptr::null_mut;

use clinch::{Buffer, Device, Memory, raw};

type Handle = *mut c_void;

/// `CLBlastSaxpy`: y += alpha × x. Each vector is a buffer, an offset and a stride.
type Saxpy = unsafe extern "C" fn(
    usize,
    f32,
    Handle,
    usize,
    usize,
    Handle,
    usize,
    usize,
    *mut Handle,
    *mut Handle,
) -> i32;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::best()?;
    // Loading it by name keeps this example building where CLBlast is missing. It is never
    // unloaded, because it keeps programs of the device's context.
    // SAFETY: this is CLBlast, and `Saxpy` is the type in its `clblast_c.h`.
    let saxpy: Saxpy = unsafe {
        let library = libloading::Library::new(libloading::library_filename("clblast"));
        let library = library
            .map_err(|error| format!("{error}: install CLBlast (`libclblast-dev` on Debian)"))?;
        *Box::leak(Box::new(library)).get("CLBlastSaxpy")?
    };

    let x = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
    let mut y = Memory::<f32>::zeroed(&device, 4)?;
    y.host_mut()?.fill(0.5);

    let mut tail = y.slice_mut(1..)?;
    let status = raw::with(&device.queue(), |handles| {
        let (x, y) = (handles.read(&x)?, handles.write(&mut tail)?);
        // SAFETY: both vectors have `x.len` elements, and only `y` is written.
        Ok(unsafe {
            saxpy(
                x.len,
                10.0,
                x.mem,
                x.offset,
                1,
                y.mem,
                y.offset,
                1,
                &mut handles.queue(),
                null_mut(),
            )
        })
    })?;
    if status != 0 {
        return Err(format!("CLBlastSaxpy failed with status {status}").into());
    }

    assert_eq!(y.host()?, [0.5, 10.5, 20.5, 30.5]);
    println!("CLBlast on {device}: y = {:?}", y.host()?);
    Ok(())
}
