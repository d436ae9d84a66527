//! The words in which a checked kernel notes its first fault, and their place on the host.

use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys as cl;

use crate::driver::{DriverResult, Event, Mem, MemAddress};
use crate::queue::{QueueRef, QueueState};

/// A record's contents. The first word is zero unless there was a fault.
pub(crate) type Words = [u32; 16];

const BYTES: usize = size_of::<Words>();
static ZEROS: [Words; 2] = [[0; 16]; 2];
static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);

/// A record as a kernel takes it.
#[derive(Clone, Copy)]
pub(crate) struct RecordArgument {
    pub mem: MemAddress,
    /// Never 0, and unlike an address never used again.
    pub serial: u64,
}

/// Every command on a record goes to its one queue, so they need no events to run in order.
pub(super) struct Record {
    pub queue: Arc<QueueState>,
    /// As many zeros as the record has bytes, and then the record.
    device: Mem,
    serial: u64,
    is_zeroed: bool,
    /// Pinned, because a read into ordinary memory costs six times as much on NVIDIA.
    pinned: Mem,
    host: NonNull<u8>,
}

// SAFETY: a mapping belongs to the process, not to a thread.
unsafe impl Send for Record {}

impl Record {
    pub fn new(QueueRef { context, state }: QueueRef<'_>) -> DriverResult<Self> {
        let device = context.raw.buffer(cl::CL_MEM_READ_WRITE, 2 * BYTES)?;
        let flags = cl::CL_MEM_READ_WRITE | context.info.buffer_flags(BYTES, true);
        let pinned = context.raw.buffer(flags, BYTES)?;
        let host = state.raw.command().map(&pinned, BYTES, true)?;
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Ok(Self { queue: Arc::clone(state), device, serial, is_zeroed: false, pinned, host })
    }

    /// The kernel's argument, which shows no earlier fault that has been read.
    #[inline]
    pub fn argument(&mut self) -> DriverResult<RecordArgument> {
        if !self.is_zeroed {
            // SAFETY: the zeros are static.
            unsafe {
                self.queue.raw.command().write(&self.device, 0, ZEROS.as_ptr().cast(), 2 * BYTES)
            }?;
            self.is_zeroed = true;
        }
        Ok(RecordArgument { mem: self.device.address(), serial: self.serial })
    }

    pub fn start_read(&self, with_event: bool) -> DriverResult<Option<Event>> {
        let (mut event, mut command) = (None, self.queue.raw.command());
        if with_event {
            command = command.event_into(&mut event);
        }
        // SAFETY: the mapping starts before the read and ends after it, on the same queue.
        unsafe { command.read(&self.device, BYTES, self.host.as_ptr(), BYTES) }?;
        Ok(event)
    }

    /// What the latest read found, if it was a fault.
    ///
    /// # Safety
    /// That read must have run.
    pub unsafe fn take_fault(&mut self) -> Option<Words> {
        // SAFETY: the read wrote these bytes, and no command is using them.
        let words = unsafe { self.host.cast::<Words>().read_unaligned() };
        self.is_zeroed &= words[0] == 0;
        (words[0] != 0).then_some(words)
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        // SAFETY: `host` is this buffer's mapping, and goes away with `self`.
        let unmapped = unsafe { self.queue.raw.command().unmap(&self.pinned, self.host) };
        if let Err(failure) = unmapped.and_then(|()| self.queue.raw.flush()) {
            tracing::warn!("{failure}");
        }
    }
}
