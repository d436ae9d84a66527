//! Command queues and what is enqueued on them.

use std::ptr::{NonNull, null, null_mut};

use clinch_check::Grid;
use opencl_sys as cl;
use smallvec::SmallVec;

use super::handle::{self, Handle};
use super::table::{Api, Raw};
use super::{DriverResult, Event, Mem, RawContext, RawKernel};

/// An in-order queue.
pub(crate) struct CommandQueue {
    handle: Handle,
    needs_marker_to_finish: bool,
}

/// Equally spaced rows of bytes that lie at the same place in a buffer and in its host copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub start: usize,
    pub width: usize,
    pub rows: usize,
    pub pitch: usize,
}

impl Rect {
    fn origin_and_size(&self) -> ([usize; 3], [usize; 3]) {
        ([self.start % self.pitch, self.start / self.pitch, 0], [self.width, self.rows, 1])
    }
}

/// One command about to be enqueued: where, after what, and whether it blocks or gives an event.
pub(crate) struct Command<'a> {
    api: &'static Api,
    queue: &'a CommandQueue,
    after: SmallVec<[Raw; 4]>,
    blocking: bool,
    event: Option<&'a mut Option<Event>>,
}

impl RawContext {
    /// Makes a queue. If it is `timed` its events carry times, and on NVIDIA each event, transfer
    /// and fill costs several microseconds more.
    pub fn queue(&self, timed: bool, needs_marker_to_finish: bool) -> DriverResult<CommandQueue> {
        let Handle { api, raw, .. } = self.handle;
        let properties = if timed { cl::CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: the device belongs to the context, and the new reference is ours.
        unsafe {
            let queue = api.clCreateCommandQueue(raw, self.device.raw, properties)?;
            Ok(CommandQueue {
                handle: Handle::own(api, queue, Api::clReleaseCommandQueue),
                needs_marker_to_finish,
            })
        }
    }

    /// Takes a further reference to another library's queue, unless it runs out of order.
    ///
    /// # Safety
    /// `queue` must be a live `cl_command_queue` of this context and its device.
    pub unsafe fn retain_queue(
        &self,
        queue: Raw,
        needs_marker_to_finish: bool,
    ) -> DriverResult<Option<CommandQueue>> {
        let api = self.handle.api;
        // SAFETY: the caller guarantees the queue, and the retained reference is ours.
        unsafe {
            let properties = handle::value::<u64>(|size, out, needed| {
                api.clGetCommandQueueInfo(queue, cl::CL_QUEUE_PROPERTIES, size, out, needed)
            })?;
            if properties & cl::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
                return Ok(None);
            }
            api.clRetainCommandQueue(queue)?;
            let handle = Handle::own(api, queue, Api::clReleaseCommandQueue);
            Ok(Some(CommandQueue { handle, needs_marker_to_finish }))
        }
    }
}

impl CommandQueue {
    pub fn as_raw(&self) -> Raw {
        self.handle.raw
    }

    pub fn flush(&self) -> DriverResult {
        // SAFETY: the queue is alive.
        unsafe { self.handle.api.clFlush(self.handle.raw) }
    }

    pub fn finish(&self) -> DriverResult {
        if self.needs_marker_to_finish {
            self.command().marker()?;
        }
        // SAFETY: the queue is alive.
        unsafe { self.handle.api.clFinish(self.handle.raw) }
    }

    /// Starts a command that neither waits, blocks nor gives an event.
    #[inline]
    pub fn command(&self) -> Command<'_> {
        Command {
            api: self.handle.api,
            queue: self,
            after: SmallVec::new(),
            blocking: false,
            event: None,
        }
    }
}

impl<'a> Command<'a> {
    pub fn after(mut self, events: impl Iterator<Item = &'a Event>) -> Self {
        self.after.extend(events.map(|event| event.0.raw));
        self
    }

    /// Only reads, writes and maps can block.
    #[inline]
    pub fn blocking(mut self, blocking: bool) -> Self {
        self.blocking = blocking;
        self
    }

    pub fn event_into(mut self, event: &'a mut Option<Event>) -> Self {
        self.event = Some(event);
        self
    }

    /// Calls `call` with the queue and the three parameters that end every enqueue function.
    #[inline(always)]
    fn enqueue<R>(
        self,
        call: impl FnOnce(Raw, u32, *const Raw, *mut Raw) -> DriverResult<R>,
    ) -> DriverResult<R> {
        let after = if self.after.is_empty() { null() } else { self.after.as_ptr() };
        let mut raw = null_mut();
        let place = if self.event.is_some() { &raw mut raw } else { null_mut() };
        let result = call(self.queue.handle.raw, self.after.len() as u32, after, place)?;
        if let Some(event) = self.event.filter(|_| !raw.is_null()) {
            // SAFETY: the call succeeded and gave us this reference.
            *event = Some(Event(unsafe { Handle::own(self.api, raw, Api::clReleaseEvent) }));
        }
        Ok(result)
    }

    pub fn marker(self) -> DriverResult {
        let api = self.api;
        // SAFETY: the queue and the events are alive.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueMarkerWithWaitList(queue, n, after, event)
        })
    }

    /// # Safety
    /// Every argument must be set to a live object, and the kernel must stay within them.
    #[inline(always)]
    pub unsafe fn run(self, kernel: &RawKernel, grid: &Grid) -> DriverResult {
        let api = self.api;
        let offset = if grid.offset == [0; 3] { null() } else { grid.offset.as_ptr() };
        let local = grid.local.as_ref().map_or(null(), |local| local.as_ptr());
        // SAFETY: each array has three entries; the caller guarantees the kernel.
        self.enqueue(
            #[inline(always)]
            |queue, n, after, event| unsafe {
                let dimensions = grid.dimensions.into();
                api.clEnqueueNDRangeKernel(
                    queue,
                    kernel.handle.raw,
                    dimensions,
                    offset,
                    grid.global.as_ptr(),
                    local,
                    n,
                    after,
                    event,
                )
            },
        )
    }

    /// # Safety
    /// `host` must stay writable for `bytes`, and otherwise untouched, until the command has run.
    #[inline]
    pub unsafe fn read(
        self,
        memory: &Mem,
        offset: usize,
        host: *mut u8,
        bytes: usize,
    ) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        // SAFETY: passed on to the caller; the driver checks the range.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueReadBuffer(
                queue,
                memory.0.raw,
                blocking,
                offset,
                bytes,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    /// # Safety
    /// `host` must stay readable for `bytes`, and unchanged, until the command has run.
    #[inline]
    pub unsafe fn write(
        self,
        memory: &Mem,
        offset: usize,
        host: *const u8,
        bytes: usize,
    ) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        // SAFETY: passed on to the caller; the driver checks the range.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueWriteBuffer(
                queue,
                memory.0.raw,
                blocking,
                offset,
                bytes,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    /// # Safety
    /// As [`read`](Self::read), for the bytes of `rect` counted from `host`.
    pub unsafe fn read_rect(self, memory: &Mem, rect: &Rect, host: *mut u8) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        let (origin, size) = rect.origin_and_size();
        let (origin, size, pitch) = (origin.as_ptr(), size.as_ptr(), rect.pitch);
        // SAFETY: passed on to the caller.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueReadBufferRect(
                queue,
                memory.0.raw,
                blocking,
                origin,
                origin,
                size,
                pitch,
                0,
                pitch,
                0,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    /// # Safety
    /// As [`write`](Self::write), for the bytes of `rect` counted from `host`.
    pub unsafe fn write_rect(self, memory: &Mem, rect: &Rect, host: *const u8) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        let (origin, size) = rect.origin_and_size();
        let (origin, size, pitch) = (origin.as_ptr(), size.as_ptr(), rect.pitch);
        // SAFETY: passed on to the caller.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueWriteBufferRect(
                queue,
                memory.0.raw,
                blocking,
                origin,
                origin,
                size,
                pitch,
                0,
                pitch,
                0,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    /// # Safety
    /// As [`read`](Self::read), for the region's pixels, tightly packed.
    pub unsafe fn read_image(
        self,
        image: &Mem,
        origin: [usize; 3],
        size: [usize; 3],
        host: *mut u8,
    ) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        // SAFETY: passed on to the caller.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueReadImage(
                queue,
                image.0.raw,
                blocking,
                origin.as_ptr(),
                size.as_ptr(),
                0,
                0,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    /// # Safety
    /// As [`write`](Self::write), for the region's pixels, tightly packed.
    pub unsafe fn write_image(
        self,
        image: &Mem,
        origin: [usize; 3],
        size: [usize; 3],
        host: *const u8,
    ) -> DriverResult {
        let (api, blocking) = (self.api, self.blocking.into());
        // SAFETY: passed on to the caller.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueWriteImage(
                queue,
                image.0.raw,
                blocking,
                origin.as_ptr(),
                size.as_ptr(),
                0,
                0,
                host.cast(),
                n,
                after,
                event,
            )
        })
    }

    pub fn copy(
        self,
        from: &Mem,
        from_offset: usize,
        to: &Mem,
        to_offset: usize,
        bytes: usize,
    ) -> DriverResult {
        let api = self.api;
        // SAFETY: both objects are alive, and the driver checks the ranges.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueCopyBuffer(
                queue,
                from.0.raw,
                to.0.raw,
                from_offset,
                to_offset,
                bytes,
                n,
                after,
                event,
            )
        })
    }

    /// The pattern's size must be a power of two up to 128 that divides `offset` and `bytes`.
    pub fn fill(self, memory: &Mem, pattern: &[u8], offset: usize, bytes: usize) -> DriverResult {
        let api = self.api;
        // SAFETY: the driver copies the pattern before it returns, and checks the range.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueFillBuffer(
                queue,
                memory.0.raw,
                pattern.as_ptr().cast(),
                pattern.len(),
                offset,
                bytes,
                n,
                after,
                event,
            )
        })
    }

    /// Maps the first `bytes` of a buffer. The pointer is usable once the command has run.
    pub fn map(self, memory: &Mem, bytes: usize, writable: bool) -> DriverResult<NonNull<u8>> {
        let (api, blocking) = (self.api, self.blocking.into());
        let flags = if writable { cl::CL_MAP_READ | cl::CL_MAP_WRITE } else { cl::CL_MAP_READ };
        // SAFETY: the driver checks the range, and the table refuses a null answer.
        self.enqueue(|queue, n, after, event| unsafe {
            let mapped = api.clEnqueueMapBuffer(
                queue,
                memory.0.raw,
                blocking,
                flags,
                0,
                bytes,
                n,
                after,
                event,
            )?;
            Ok(NonNull::new_unchecked(mapped.cast()))
        })
    }

    /// # Safety
    /// `mapped` must come from mapping `memory`, and must not be used again.
    pub unsafe fn unmap(self, memory: &Mem, mapped: NonNull<u8>) -> DriverResult {
        let api = self.api;
        // SAFETY: passed on to the caller.
        self.enqueue(|queue, n, after, event| unsafe {
            api.clEnqueueUnmapMemObject(
                queue,
                memory.0.raw,
                mapped.as_ptr().cast(),
                n,
                after,
                event,
            )
        })
    }
}
