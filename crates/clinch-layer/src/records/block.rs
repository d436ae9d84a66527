//! Fault records for many launches on one queue, and the pinned memory that they are read into.

use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clinch_syntax::checked::record;
use opencl_sys::*;

use crate::driver::{Handle, Opaque, Owned, Status, check};

pub(super) const RECORDS: usize = 512;

pub(super) type Record = [u32; record::WORDS];

pub(super) struct Block {
    /// What kernels write.
    pub buffer: Owned,
    /// Whether a record in it is no longer zero.
    pub is_spoiled: AtomicBool,
    staging: Owned,
    /// Where `staging` is mapped.
    copies: usize,
    queue: Arc<Owned>,
}

impl Block {
    pub fn new(context: Handle, queue: Arc<Owned>) -> Result<Self, Status> {
        let zeros = vec![0; RECORDS * size_of::<Record>()];
        let buffer = Owned::buffer(context, CL_MEM_READ_WRITE, &zeros)?;
        let staging = Owned::buffer(context, CL_MEM_ALLOC_HOST_PTR, &zeros)?;
        let (access, mut status) = (CL_MAP_READ | CL_MAP_WRITE, CL_INVALID_OPERATION);
        // SAFETY: the range is the buffer's. Every read into it comes after this command.
        let copies = unsafe {
            let api = queue.api();
            api.clEnqueueMapBuffer(
                **queue,
                *staging,
                CL_FALSE,
                access,
                0,
                zeros.len(),
                0,
                null(),
                null_mut(),
                &mut status,
            )
        };
        check(status)?;
        Ok(Self {
            buffer,
            is_spoiled: AtomicBool::new(false),
            staging,
            copies: copies as usize,
            queue,
        })
    }

    fn copy(&self, index: usize) -> *mut Record {
        (self.copies as *mut Record).wrapping_add(index)
    }

    /// Reads some records, after all that is in the queue. The block must outlive the event.
    pub fn enqueue_read(&self, records: Range<usize>, is_in_order: bool) -> Result<Owned, Status> {
        let (queue, api) = (**self.queue, self.queue.api());
        let (offset, size) =
            (records.start * size_of::<Record>(), records.len() * size_of::<Record>());
        // SAFETY: the records are within both buffers, and the list has `count` events.
        unsafe {
            let marker = |event| api.clEnqueueMarkerWithWaitList(queue, 0, null(), event);
            let earlier = (!is_in_order).then(|| Owned::event(marker)).transpose()?;
            let (count, list) =
                earlier.as_deref().map_or((0, null()), |marker| (1, marker as *const Handle));
            let host = self.copy(records.start).cast();
            Owned::event(|event| {
                api.clEnqueueReadBuffer(
                    queue,
                    *self.buffer,
                    CL_FALSE,
                    offset,
                    size,
                    host,
                    count,
                    list,
                    event,
                )
            })
        }
    }

    /// # Safety
    /// A read of that record must have completed, and no other be under way.
    pub unsafe fn record(&self, index: usize) -> Record {
        // SAFETY: the caller's condition.
        unsafe { self.copy(index).read() }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let (queue, copies) = (**self.queue, self.copies as Opaque);
        // SAFETY: it is mapped there, and no read into it is left.
        unsafe {
            queue.api().clEnqueueUnmapMemObject(queue, *self.staging, copies, 0, null(), null_mut())
        };
    }
}
