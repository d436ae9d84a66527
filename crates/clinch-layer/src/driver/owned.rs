//! The objects that the layer makes for itself.

use std::ffi::CString;
use std::ops::{Deref, Range};
use std::ptr::{null, null_mut};

use opencl_sys::*;

use super::{Api, Handle};

/// A driver's error code.
pub(crate) type Status = i32;

pub(crate) fn check(status: Status) -> Result<(), Status> {
    if status == CL_SUCCESS { Ok(()) } else { Err(status) }
}

/// Beyond this, NVIDIA's fill can miss, or lose the device.
const NEAR_BYTES: usize = 1 << 31;

type Release = unsafe fn(&Api, Handle) -> i32;

/// A reference of the layer's own, released when it is dropped.
pub(crate) struct Owned(Handle, Release);

impl Deref for Owned {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.0
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and the function is that of its kind.
        unsafe { self.1(self.0.api(), self.0) };
    }
}

impl Owned {
    fn made(release: Release, make: impl FnOnce(*mut i32) -> Handle) -> Result<Self, Status> {
        let mut status = CL_INVALID_OPERATION;
        make(&mut status).non_null().map(|handle| Self(handle, release)).ok_or(status)
    }

    /// The event of the command that `enqueue` makes.
    pub fn event(enqueue: impl FnOnce(*mut Handle) -> Status) -> Result<Self, Status> {
        let mut event = Handle::NULL;
        check(enqueue(&mut event)).map(|()| Self(event, Api::clReleaseEvent))
    }

    pub fn retained_queue(queue: Handle) -> Result<Self, Status> {
        // SAFETY: it takes only a handle.
        check(unsafe { queue.api().clRetainCommandQueue(queue) })?;
        Ok(Self(queue, Api::clReleaseCommandQueue))
    }

    pub fn queue(context: Handle, device: Handle) -> Result<Self, Status> {
        // SAFETY: it takes only handles and a place for the status.
        Self::made(Api::clReleaseCommandQueue, |status| unsafe {
            context.api().clCreateCommandQueue(context, device, 0, status)
        })
    }

    /// A buffer that starts as a copy of `contents`.
    pub fn buffer(context: Handle, flags: u64, contents: &[u8]) -> Result<Self, Status> {
        let (flags, host) = (flags | CL_MEM_COPY_HOST_PTR, contents.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads `contents`, and only during the call.
        Self::made(Api::clReleaseMemObject, |status| unsafe {
            context.api().clCreateBuffer(context, flags, contents.len(), host, status)
        })
    }

    pub fn blank_buffer(context: Handle, bytes: usize) -> Result<Self, Status> {
        // SAFETY: there is no host memory.
        Self::made(Api::clReleaseMemObject, |status| unsafe {
            context.api().clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, null_mut(), status)
        })
    }

    /// Enqueues the setting of some bytes of a buffer to one value. The queue must run in order.
    pub fn fill(&self, queue: Handle, value: u8, bytes: Range<usize>) -> Result<(), Status> {
        if bytes.end >= NEAR_BYTES {
            return self.fill_by_copying(queue, value, bytes);
        }
        // Drivers are far faster with a wide pattern.
        let (mut pattern, start, size) = ([value; 8], bytes.start, bytes.len());
        let width = if (start | size).is_multiple_of(8) { 8 } else { 1 };
        // SAFETY: the driver copies the pattern during the call.
        check(unsafe {
            let pattern = pattern.as_mut_ptr().cast();
            self.api().clEnqueueFillBuffer(
                queue,
                self.0,
                pattern,
                width,
                start,
                size,
                0,
                null(),
                null_mut(),
            )
        })
    }

    fn fill_by_copying(&self, queue: Handle, value: u8, bytes: Range<usize>) -> Result<(), Status> {
        let step = bytes.len().clamp(1, 64 << 20);
        let source =
            Self::blank_buffer(self.info(CL_MEM_CONTEXT).ok_or(CL_INVALID_MEM_OBJECT)?, step)?;
        source.fill(queue, value, 0..step)?;
        bytes.clone().step_by(step).try_for_each(|start| {
            let (api, size) = (self.api(), step.min(bytes.end - start));
            // SAFETY: it takes only handles and numbers.
            check(unsafe {
                api.clEnqueueCopyBuffer(
                    queue,
                    *source,
                    self.0,
                    0,
                    start,
                    size,
                    0,
                    null(),
                    null_mut(),
                )
            })
        })
    }

    /// Sets them in turn on a queue of its own, and waits.
    pub fn fill_now(
        &self,
        context: Handle,
        device: Handle,
        runs: impl Iterator<Item = (u8, Range<usize>)>,
    ) -> Result<(), Status> {
        let mut runs = runs.filter(|(_, bytes)| !bytes.is_empty()).peekable();
        if runs.peek().is_none() {
            return Ok(());
        }
        let queue = Self::queue(context, device)?;
        runs.try_for_each(|(value, bytes)| self.fill(*queue, value, bytes))?;
        // SAFETY: it takes only a handle.
        check(unsafe { self.api().clFinish(*queue) })
    }

    pub fn program_from_source(context: Handle, text: &str) -> Result<Self, Status> {
        // SAFETY: the one text has that length.
        Self::made(Api::clReleaseProgram, |status| unsafe {
            let api = context.api();
            api.clCreateProgramWithSource(context, 1, &text.as_ptr().cast(), &text.len(), status)
        })
    }

    pub fn program_from_binary(
        context: Handle,
        device: Handle,
        binary: &[u8],
    ) -> Result<Self, Status> {
        let (api, size, start) = (context.api(), binary.len(), binary.as_ptr());
        // SAFETY: the one binary has that size.
        Self::made(Api::clReleaseProgram, |status| unsafe {
            api.clCreateProgramWithBinary(context, 1, &device, &size, &start, null_mut(), status)
        })
    }

    pub fn build(&self, device: Handle, options: &str) -> Result<(), Status> {
        let options = CString::new(options).map_err(|_| CL_INVALID_BUILD_OPTIONS)?;
        // SAFETY: there is one device, and no callback.
        check(super::random::with_own_state(|| unsafe {
            self.api().clBuildProgram(self.0, 1, &device, options.as_ptr(), null_mut(), null_mut())
        }))
    }

    /// A program's binary for one of its devices.
    pub fn binary(&self, device: Handle) -> Option<Vec<u8>> {
        let index =
            self.list::<Handle>(CL_PROGRAM_DEVICES).iter().position(|&each| each == device)?;
        let sizes: Vec<usize> = self.list(CL_PROGRAM_BINARY_SIZES);
        let mut binaries = Vec::from_iter(sizes.iter().map(|&size| vec![0u8; size]));
        let mut starts = Vec::from_iter(binaries.iter_mut().map(|binary| binary.as_mut_ptr()));
        let (room, value) = (size_of_val(&starts[..]), starts.as_mut_ptr().cast());
        // SAFETY: each binary has the size that the driver asked for.
        check(unsafe {
            self.api().clGetProgramInfo(self.0, CL_PROGRAM_BINARIES, room, value, null_mut())
        })
        .ok()?;
        binaries.into_iter().nth(index).filter(|binary| !binary.is_empty())
    }

    pub fn kernel(&self, name: &str) -> Result<Self, Status> {
        let name = CString::new(name).map_err(|_| CL_INVALID_KERNEL_NAME)?;
        // SAFETY: the name ends in a zero.
        Self::made(Api::clReleaseKernel, |status| unsafe {
            self.api().clCreateKernel(self.0, name.as_ptr(), status)
        })
    }

    /// Sets an argument of a kernel.
    ///
    /// # Safety
    /// If the parameter takes an object, `bytes` must hold a live one's handle, or null.
    pub unsafe fn set_argument(&self, index: usize, bytes: &[u8]) -> Result<(), Status> {
        // SAFETY: the caller's condition.
        check(unsafe {
            self.api().clSetKernelArg(self.0, index as u32, bytes.len(), bytes.as_ptr().cast())
        })
    }

    pub fn set_object(&self, index: usize, object: Handle) -> Result<(), Status> {
        // SAFETY: it is a handle.
        unsafe { self.set_argument(index, &object.address().to_ne_bytes()) }
    }

    pub fn set_local(&self, index: usize, bytes: usize) -> Result<(), Status> {
        // SAFETY: there is no value to read.
        check(unsafe { self.api().clSetKernelArg(self.0, index as u32, bytes, null()) })
    }

    /// Runs one work-item of a kernel that fills a buffer of `bytes`, on a queue of its own.
    pub fn run_once(
        &self,
        context: Handle,
        device: Handle,
        bytes: usize,
    ) -> Result<Vec<u8>, Status> {
        let mut contents = vec![0; bytes];
        let (queue, api) = (Self::queue(context, device)?, self.api());
        let buffer = Self::buffer(context, CL_MEM_READ_WRITE, &contents)?;
        self.set_object(0, *buffer)?;
        let (host, event) = (contents.as_mut_ptr().cast(), null_mut());
        // SAFETY: there is one dimension, and the read ends before `contents` does.
        unsafe {
            check(api.clEnqueueNDRangeKernel(
                *queue,
                self.0,
                1,
                null(),
                &1,
                null(),
                0,
                null(),
                event,
            ))?;
            check(api.clEnqueueReadBuffer(
                *queue,
                *buffer,
                CL_TRUE,
                0,
                bytes,
                host,
                0,
                null(),
                event,
            ))?;
        }
        Ok(contents)
    }
}
