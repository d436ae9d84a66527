//! Host memory that a device reaches at the bus's speed.

use std::ptr::NonNull;
use std::sync::Arc;

use opencl_sys as cl;

use crate::Result;
use crate::device::Context;
use crate::driver::Mem;
use crate::queue::{QueueRef, QueueState, Use, Work};

/// The host address of a mapped buffer.
#[derive(Clone, Copy)]
pub(super) struct Mapped(pub NonNull<u8>);

// SAFETY: a mapping belongs to the process, not to a thread; its holder orders the accesses.
unsafe impl Send for Mapped {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapped {}

impl Mapped {
    /// Maps a whole buffer, and waits until the mapping is usable.
    pub fn new(
        queue: QueueRef<'_>,
        mem: &Mem,
        bytes: usize,
        writable: bool,
        used: Option<Use<'_>>,
    ) -> Result<Self> {
        let mut address = None;
        let mapped = queue.complete(Work::Bookkeeping, used, |command| {
            command.map(mem, bytes, writable).map(|mapped| address = Some(mapped))
        });
        // If only the wait failed, the buffer is mapped, and a kernel's use of it would be undefined.
        if let (Err(_), Some(address)) = (&mapped, address) {
            // SAFETY: the address is this buffer's mapping, and is given to nobody.
            let _ = queue
                .enqueue(Work::Bookkeeping, used, |command| unsafe { command.unmap(mem, address) });
        }
        mapped.map(|()| Self(address.unwrap_or(NonNull::dangling())))
    }

    pub fn at(self, offset: usize) -> *mut u8 {
        self.0.as_ptr().wrapping_add(offset)
    }
}

/// A driver buffer in host memory that stays mapped. No command ever names the buffer itself.
///
/// Its holder must wait for the transfers that use it before dropping it.
pub(super) struct Pinned {
    pub host: Mapped,
    mem: Mem,
    queue: Arc<QueueState>,
}

impl Pinned {
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        let flags = cl::CL_MEM_READ_WRITE | context.info.buffer_flags(bytes, true);
        let mem = context.raw.buffer(flags, bytes)?;
        let host = Mapped::new(context.default_queue(), &mem, bytes, true, None)?;
        Ok(Self { host, mem, queue: Arc::clone(&context.default_state) })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // SAFETY: `host` is this buffer's mapping, and goes away with `self`.
        let unmapped = unsafe { self.queue.raw.command().unmap(&self.mem, self.host.0) };
        if let Err(failure) = unmapped.and_then(|()| self.queue.raw.flush()) {
            tracing::warn!("{failure}");
        }
    }
}
