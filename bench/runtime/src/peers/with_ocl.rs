//! The `ocl` crate, at its fastest: each kernel is built once and given new arguments.

use harness::Result;
use ocl::{Buffer, Platform, ProQue, SpatialDims};

use super::{Call, Launcher, Peer};

pub struct Ocl {
    program: ProQue,
    buffers: Vec<Buffer<u32>>,
}

impl Ocl {
    pub fn new(device: &clinch::Device, source: &str, buffers: &[&[u32]]) -> Result<Self> {
        let id = clinch::raw::device_id(device)?;
        let mut devices = Platform::list().into_iter().flat_map(|platform| {
            let devices = ocl::Device::list_all(platform).unwrap_or_default();
            devices.into_iter().map(move |device| (platform, device))
        });
        let (platform, device) = devices
            .find(|(_, device)| device.as_core().as_raw() == id)
            .ok_or("`ocl` does not list the device")?;
        let program = ProQue::builder().platform(platform).device(device).src(source).build()?;
        let mut peer = Self { program, buffers: Vec::new() };
        for (index, host) in buffers.iter().enumerate() {
            let queue = peer.program.queue().clone();
            peer.buffers.push(Buffer::builder().queue(queue).len(host.len()).build()?);
            peer.write(index, host)?;
        }
        Ok(peer)
    }
}

fn dimensions(sides: &[usize]) -> SpatialDims {
    match *sides {
        [x] => x.into(),
        [x, y] => [x, y].into(),
        [x, y, z] => [x, y, z].into(),
        _ => SpatialDims::Unspecified,
    }
}

impl Peer for Ocl {
    fn name(&self) -> &'static str {
        "ocl"
    }

    fn launcher<'a>(&'a self, call: Call<'a>) -> Result<Launcher<'a>> {
        let mut builder = self.program.kernel_builder(call.kernel);
        builder.global_work_size(dimensions(call.global));
        builder.local_work_size(dimensions(call.local.unwrap_or_default()));
        for &buffer in call.buffers {
            builder.arg(&self.buffers[buffer]);
        }
        for &scalar in call.scalars {
            builder.arg(scalar);
        }
        let kernel = builder.build()?;
        Ok(Box::new(move || {
            for (index, &buffer) in (0u32..).zip(call.buffers) {
                kernel.set_arg(index, &self.buffers[buffer])?;
            }
            for (index, &scalar) in (call.buffers.len() as u32..).zip(call.scalars) {
                kernel.set_arg(index, scalar)?;
            }
            // SAFETY: every benchmark makes the same call through clinch, which checks it.
            Ok(unsafe { kernel.enq() }?)
        }))
    }

    fn write(&self, buffer: usize, host: &[u32]) -> Result {
        Ok(self.buffers[buffer].write(host).enq()?)
    }

    fn read(&self, buffer: usize, host: &mut [u32]) -> Result {
        Ok(self.buffers[buffer].read(host).enq()?)
    }

    fn finish(&self) -> Result {
        Ok(self.program.queue().finish()?)
    }
}
