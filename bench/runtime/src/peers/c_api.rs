//! The driver's functions, called directly.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use cl_sys::*;
use clinch::Device;
use harness::Result;

use super::{Call, Launcher, Peer};

/// One reference to an OpenCL object.
struct Owned(*mut c_void, unsafe extern "system" fn(*mut c_void) -> i32);

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the function releases objects of this kind, and the reference is ours.
        unsafe { self.1(self.0) };
    }
}

fn checked(status: i32) -> Result {
    match status {
        CL_SUCCESS => Ok(()),
        _ => Err(format!("the C API returned {status}").into()),
    }
}

fn created<T>(create: impl FnOnce(*mut i32) -> T) -> Result<T> {
    let mut status = CL_SUCCESS;
    let object = create(&raw mut status);
    checked(status).map(|()| object)
}

/// The references to the context of `device`. Some drivers count one for each object in it.
pub fn reference_count(device: &Device) -> Result<u32> {
    let (context, mut count) = (clinch::raw::context(device)?, 0u32);
    let (name, place) = (CL_CONTEXT_REFERENCE_COUNT, (&raw mut count).cast());
    // SAFETY: the context is alive, and the answer is one `u32`.
    checked(unsafe { clGetContextInfo(context, name, size_of::<u32>(), place, null_mut()) })?;
    Ok(count)
}

/// The baseline: a queue in clinch's context, since two contexts differ by a few percent.
///
/// Unless told otherwise it has no profiling and asks for no events.
pub struct CApi {
    buffers: Vec<Owned>,
    program: Owned,
    queue: Owned,
    context: Owned,
    device: cl_device_id,
    events: bool,
}

/// Starts writes to one buffer, from any thread.
#[derive(Clone, Copy)]
pub struct Uploader<'a> {
    queue: &'a Owned,
    buffer: &'a Owned,
}

// SAFETY: the calls that it makes are thread-safe.
unsafe impl Send for Uploader<'_> {}
// SAFETY: as for `Send`.
unsafe impl Sync for Uploader<'_> {}

/// A write under way. Dropping it waits.
pub struct Upload(Owned);

impl Uploader<'_> {
    /// # Safety
    /// `host` must stay as it is until the result is dropped.
    pub unsafe fn start(self, first_word: usize, host: &[u32]) -> Result<Upload> {
        let (queue, buffer, mut event) = (self.queue.0, self.buffer.0, null_mut());
        let (at, bytes, from) = (4 * first_word, size_of_val(host), host.as_ptr().cast());
        // SAFETY: the objects are alive, and the caller keeps `host`.
        unsafe {
            let place = &raw mut event;
            checked(clEnqueueWriteBuffer(queue, buffer, 0, at, bytes, from, 0, null(), place))?;
            let upload = Upload(Owned(event, clReleaseEvent));
            checked(clFlush(queue)).map(|()| upload)
        }
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        // SAFETY: one live event is named.
        unsafe { clWaitForEvents(1, &raw const self.0.0) };
    }
}

impl CApi {
    pub fn new(device: &Device, source: &str, buffers: &[&[u32]]) -> Result<Self> {
        let context = clinch::raw::context(device)?;
        let (device, source) = (clinch::raw::device_id(device)?, CString::new(source)?);
        // SAFETY: each call gets live objects, and one string that ends in NUL.
        let mut api = unsafe {
            checked(clRetainContext(context))?;
            let queue = created(|e| clCreateCommandQueue(context, device, 0, e))?;
            let program =
                created(|e| clCreateProgramWithSource(context, 1, &source.as_ptr(), null(), e))?;
            checked(clBuildProgram(program, 0, null(), null(), None, null_mut()))?;
            Self {
                buffers: Vec::new(),
                program: Owned(program, clReleaseProgram),
                queue: Owned(queue, clReleaseCommandQueue),
                context: Owned(context, clReleaseContext),
                device,
                events: false,
            }
        };
        for (index, host) in buffers.iter().enumerate() {
            api.buffers.push(api.allocate(0, host.len())?);
            api.write(index, host)?;
        }
        Ok(api)
    }

    /// Replaces the queue by one with `CL_QUEUE_PROFILING_ENABLE`.
    pub fn with_profiling(mut self) -> Result<Self> {
        self.finish()?;
        // SAFETY: the context is alive, and is this device's.
        let queue = created(|e| unsafe {
            clCreateCommandQueue(self.context.0, self.device, CL_QUEUE_PROFILING_ENABLE, e)
        })?;
        self.queue = Owned(queue, clReleaseCommandQueue);
        Ok(self)
    }

    /// Asks for an event with each launch, as ordering work across queues needs.
    pub fn with_events(mut self) -> Self {
        self.events = true;
        self
    }

    fn allocate(&self, flags: u64, len: usize) -> Result<Owned> {
        let (context, flags) = (self.context.0, CL_MEM_READ_WRITE | flags);
        // SAFETY: the context is alive, and no host pointer is passed.
        let buffer = created(|e| unsafe { clCreateBuffer(context, flags, 4 * len, null_mut(), e) });
        Ok(Owned(buffer?, clReleaseMemObject))
    }

    pub fn uploader(&self, buffer: usize) -> Uploader<'_> {
        Uploader { queue: &self.queue, buffer: &self.buffers[buffer] }
    }

    /// Pinned host memory, which is never freed.
    pub fn pinned(&self, len: usize) -> Result<&'static mut [u32]> {
        let buffer = std::mem::ManuallyDrop::new(self.allocate(CL_MEM_ALLOC_HOST_PTR, len)?);
        let (queue, flags) = (self.queue.0, CL_MAP_READ | CL_MAP_WRITE);
        // SAFETY: the mapping has `len` words, is never ended, and is zeroed before it is shown.
        unsafe {
            let host = created(|e| {
                clEnqueueMapBuffer(
                    queue,
                    buffer.0,
                    CL_TRUE,
                    flags,
                    0,
                    4 * len,
                    0,
                    null(),
                    null_mut(),
                    e,
                )
            })?;
            host.write_bytes(0, 4 * len);
            Ok(std::slice::from_raw_parts_mut(host.cast(), len))
        }
    }

    /// Enqueues setting the first `len` words of a buffer to `value`.
    pub fn fill(&self, buffer: usize, len: usize, value: u32) -> Result {
        self.fill_object(&self.buffers[buffer], len, value)
    }

    /// Makes a buffer, enqueues zeroing it, and releases it.
    pub fn allocate_zero_and_free(&self, len: usize) -> Result {
        self.fill_object(&self.allocate(0, len)?, len, 0)
    }

    fn fill_object(&self, buffer: &Owned, len: usize, value: u32) -> Result {
        let (queue, pattern) = (self.queue.0, (&raw const value).cast());
        // SAFETY: the driver copies the pattern, and checks the range.
        checked(unsafe {
            clEnqueueFillBuffer(queue, buffer.0, pattern, 4, 0, 4 * len, 0, null(), null_mut())
        })
    }

    fn kernel(&self, name: &str) -> Result<Owned> {
        let name = CString::new(name)?;
        // SAFETY: the program is built, and the name ends in NUL.
        let kernel = created(|e| unsafe { clCreateKernel(self.program.0, name.as_ptr(), e) })?;
        Ok(Owned(kernel, clReleaseKernel))
    }

    /// Launches one kernel with each of two calls in turn.
    pub fn alternating<'a>(&'a self, calls: [Call<'a>; 2]) -> Result<Launcher<'a>> {
        let (kernel, turn) = (self.kernel(calls[0].kernel)?, std::cell::Cell::new(0));
        // SAFETY: every benchmark makes the same calls through clinch, which checks them.
        Ok(Box::new(move || unsafe { self.launch(&kernel, &calls[turn.replace(turn.get() ^ 1)]) }))
    }

    /// # Safety
    /// The kernel must take the call's arguments, and stay within its buffers.
    unsafe fn launch(&self, &Owned(kernel, _): &Owned, call: &Call<'_>) -> Result {
        let mut event = null_mut();
        let place = if self.events { &raw mut event } else { null_mut() };
        let (dimensions, global) = (call.global.len() as u32, call.global.as_ptr());
        let local = call.local.map_or(null(), <[usize]>::as_ptr);
        // SAFETY: each pointer is to a value of the size beside it; the caller promises the rest.
        unsafe {
            for (index, &buffer) in (0..).zip(call.buffers) {
                let value = (&raw const self.buffers[buffer].0).cast();
                checked(clSetKernelArg(kernel, index, size_of::<cl_mem>(), value))?;
            }
            for (index, scalar) in (call.buffers.len() as u32..).zip(call.scalars) {
                checked(clSetKernelArg(kernel, index, 4, (&raw const *scalar).cast()))?;
            }
            checked(clEnqueueNDRangeKernel(
                self.queue.0,
                kernel,
                dimensions,
                null(),
                global,
                local,
                0,
                null(),
                place,
            ))?;
            if self.events {
                checked(clReleaseEvent(event))?;
            }
        }
        Ok(())
    }
}

impl Peer for CApi {
    fn name(&self) -> &'static str {
        "C API"
    }

    fn launcher<'a>(&'a self, call: Call<'a>) -> Result<Launcher<'a>> {
        let kernel = self.kernel(call.kernel)?;
        // SAFETY: every benchmark makes the same call through clinch, which checks it.
        Ok(Box::new(move || unsafe { self.launch(&kernel, &call) }))
    }

    fn write(&self, buffer: usize, host: &[u32]) -> Result {
        let (queue, buffer, bytes) = (self.queue.0, self.buffers[buffer].0, size_of_val(host));
        // SAFETY: the call blocks, and `host` has these bytes.
        checked(unsafe {
            clEnqueueWriteBuffer(
                queue,
                buffer,
                CL_TRUE,
                0,
                bytes,
                host.as_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn read(&self, buffer: usize, host: &mut [u32]) -> Result {
        let (queue, buffer, bytes) = (self.queue.0, self.buffers[buffer].0, size_of_val(host));
        // SAFETY: the call blocks, and `host` has these bytes.
        checked(unsafe {
            clEnqueueReadBuffer(
                queue,
                buffer,
                CL_TRUE,
                0,
                bytes,
                host.as_mut_ptr().cast(),
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn finish(&self) -> Result {
        // SAFETY: the queue is alive.
        checked(unsafe { clFinish(self.queue.0) })
    }
}
