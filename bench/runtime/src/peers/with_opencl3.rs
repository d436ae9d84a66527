//! The `opencl3` crate.

use std::cell::RefCell;
use std::ptr::null_mut;

use harness::Result;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::{Call, Launcher, Peer};

pub struct Opencl3 {
    buffers: RefCell<Vec<Buffer<u32>>>,
    program: Program,
    queue: CommandQueue,
    context: Context,
}

impl Opencl3 {
    pub fn new(device: &clinch::Device, source: &str, buffers: &[&[u32]]) -> Result<Self> {
        let context = Context::from_device(&Device::new(clinch::raw::device_id(device)?))?;
        let peer = Self {
            buffers: RefCell::default(),
            program: Program::create_and_build_from_source(&context, source, "")?,
            queue: CommandQueue::create_default(&context, 0)?,
            context,
        };
        for (index, host) in buffers.iter().enumerate() {
            // SAFETY: no host pointer is passed.
            let buffer = unsafe {
                Buffer::create(&peer.context, CL_MEM_READ_WRITE, host.len(), null_mut())
            }?;
            peer.buffers.borrow_mut().push(buffer);
            peer.write(index, host)?;
        }
        Ok(peer)
    }
}

impl Peer for Opencl3 {
    fn name(&self) -> &'static str {
        "opencl3"
    }

    fn launcher<'a>(&'a self, call: Call<'a>) -> Result<Launcher<'a>> {
        let kernel = Kernel::create(&self.program, call.kernel)?;
        Ok(Box::new(move || {
            let (buffers, mut launch) = (self.buffers.borrow(), ExecuteKernel::new(&kernel));
            launch.set_global_work_sizes(call.global);
            launch.set_local_work_sizes(call.local.unwrap_or_default());
            // SAFETY: every benchmark makes the same call through clinch, which checks it.
            unsafe {
                for &buffer in call.buffers {
                    launch.set_arg(&buffers[buffer]);
                }
                for scalar in call.scalars {
                    launch.set_arg(scalar);
                }
                launch.enqueue_nd_range(&self.queue)?;
            }
            Ok(())
        }))
    }

    fn write(&self, buffer: usize, host: &[u32]) -> Result {
        let buffer = &mut self.buffers.borrow_mut()[buffer];
        // SAFETY: the call blocks.
        unsafe { self.queue.enqueue_write_buffer(buffer, CL_BLOCKING, 0, host, &[]) }?;
        Ok(())
    }

    fn read(&self, buffer: usize, host: &mut [u32]) -> Result {
        let buffer = &self.buffers.borrow()[buffer];
        // SAFETY: the call blocks.
        unsafe { self.queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, host, &[]) }?;
        Ok(())
    }

    fn finish(&self) -> Result {
        Ok(self.queue.finish()?)
    }
}
