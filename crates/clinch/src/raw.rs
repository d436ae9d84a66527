//! Raw OpenCL handles, for working with other libraries.
//!
//! Handles are `*mut c_void`, which is what the `cl_*` types of every binding are. Those that
//! clinch gives out are borrowed: retain one to keep it longer than its owner.
//!
//! ```
//! use clinch::{Buffer, Device, raw};
//!
//! let device = Device::best()?;
//! let mut y = Buffer::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
//! let mut tail = y.slice_mut(1..)?;
//! raw::with(&device.queue(), |handles| {
//!     let y = handles.write(&mut tail)?;
//!     // Here another library would enqueue work on `handles.queue()` that uses `y.mem`.
//!     assert_eq!((y.offset, y.len), (1, 2));
//!     Ok(())
//! })?;
//! # Ok::<(), clinch::Error>(())
//! ```

use std::ffi::c_void;
use std::ptr::null_mut;

use bytemuck::Pod;
use opencl_sys as cl;

use crate::device::{Adapter, adapters, library};
use crate::driver::{Mem, RawContext};
use crate::error::error;
use crate::memory::{Block, KernelAccess, Owner};
use crate::queue::{QueueRef, Use, Work};
use crate::{Buffer, Device, Queue, Result, Slice};

/// The name under which the OpenCL library was found. It loads the library if need be.
pub fn library_name() -> Result<&'static str> {
    Ok(&library()?.name)
}

/// The device's `cl_device_id`.
pub fn device_id(device: &Device) -> Result<*mut c_void> {
    Ok(device.context()?.raw.device().as_raw())
}

/// The device's `cl_context`, which lives as long as the device and its clones.
pub fn context(device: &Device) -> Result<*mut c_void> {
    Ok(device.context()?.raw.as_raw())
}

/// A device that works in the context, and on the device, of another library's queue.
///
/// clinch makes queues of its own there, and knows nothing of the work on `queue`.
///
/// # Safety
/// `queue` must be a live `cl_command_queue`, made through the OpenCL library that clinch loads.
pub unsafe fn adopt_device(queue: *mut c_void) -> Result<Device> {
    // SAFETY: passed on to the caller.
    let (adapter, context) = unsafe { context_of(queue) }?;
    Device::in_context(adapter, context, None)
}

/// As [`adopt_device`], but `queue` becomes the device's default queue. So the two libraries' work
/// there runs in the order in which it was enqueued, and they can share buffers without [`with`].
///
/// # Safety
/// As for [`adopt_device`].
pub unsafe fn adopt_queue(queue: *mut c_void) -> Result<Device> {
    // SAFETY: passed on to the caller.
    let (adapter, context) = unsafe { context_of(queue) }?;
    // SAFETY: the queue is of that context.
    let own = unsafe { context.retain_queue(queue, !adapter.info.quirks.finishes_flushed_work) }?;
    let own = own.ok_or_else(|| {
        error!(Unsupported, "the queue runs its commands out of order; share one that is in order")
    })?;
    Device::in_context(adapter, context, Some(own))
}

/// # Safety
/// As for [`adopt_device`].
unsafe fn context_of(queue: *mut c_void) -> Result<(&'static Adapter, RawContext)> {
    let adapters = adapters()?;
    let ids: Vec<_> = adapters.iter().map(|adapter| adapter.id).collect();
    // SAFETY: passed on to the caller.
    let context = unsafe { RawContext::of_queue(&library()?.api, queue, &ids)? };
    let found = context.and_then(|context| {
        Some((
            adapters.iter().find(|adapter| adapter.id.as_raw() == context.device().as_raw())?,
            context,
        ))
    });
    found.ok_or_else(|| {
        error!(
            NoDevice,
            "the queue is on a sub-device, which clinch cannot use; make it on a whole device. Or \
             it came through another OpenCL library; name that in CLINCH_OPENCL_LIBRARY"
        )
    })
}

/// A buffer over another library's `cl_mem`. clinch takes a reference of its own.
///
/// # Safety
/// `mem` must be a live buffer whose bytes are initialised. While the result lives, nothing else
/// may use that memory except inside [`with`], and earlier work on it must have finished. Neither
/// holds for work on the device's default queue, if clinch uses the memory on no other. No kernel
/// may read it if it is `CL_MEM_WRITE_ONLY`.
pub unsafe fn adopt_buffer<T: Pod>(device: &Device, mem: *mut c_void) -> Result<Buffer<T>> {
    let context = &device.context()?.raw;
    // SAFETY: passed on to the caller.
    let mem: Mem = unsafe { context.retain(mem)? };
    if mem.info::<usize>(cl::CL_MEM_CONTEXT)? != context.as_raw() as usize {
        return Err(error!(
            Argument,
            "the buffer belongs to another context than {device}; get the device from `raw::adopt_device`"
        ));
    }
    if mem.info::<u32>(cl::CL_MEM_TYPE)? != cl::CL_MEM_OBJECT_BUFFER {
        return Err(error!(
            Argument,
            "the memory object is an image or a pipe; only a buffer can be adopted"
        ));
    }
    let (bytes, flags) = (mem.info(cl::CL_MEM_SIZE)?, mem.info::<u64>(cl::CL_MEM_FLAGS)?);
    let access = if flags & cl::CL_MEM_READ_ONLY != 0 {
        KernelAccess::ReadOnly
    } else if flags & cl::CL_MEM_WRITE_ONLY != 0 {
        KernelAccess::WriteOnly
    } else {
        KernelAccess::ReadWrite
    };
    let buffer =
        Buffer::<T>::from_owner(Owner::borrowed(device, Block::new(mem, bytes, flags), access));
    buffer.cast::<T>()?;
    Ok(buffer)
}

/// Lends a queue and buffers to other OpenCL code for the length of `work`.
///
/// What `work` enqueues on [`Handles::queue`] is ordered like a launch: after clinch's earlier
/// commands on the lent buffers, and before its later ones. A [`Memory`](crate::Memory) is refreshed.
pub fn with<'a, R>(
    queue: &'a Queue,
    work: impl FnOnce(&mut Handles<'a>) -> Result<R>,
) -> Result<R> {
    let mut handles = Handles { queue, borrowed: queue.borrowed()?, uses: Vec::new() };
    let result = work(&mut handles);
    let returned = handles.give_back();
    result.and_then(|value| returned.map(|()| value))
}

/// The source of raw handles inside [`with`].
pub struct Handles<'a> {
    queue: &'a Queue,
    borrowed: QueueRef<'a>,
    uses: Vec<Use<'a>>,
}

/// Where a [`Slice`] lies in a `cl_mem`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawSlice {
    /// The `cl_mem`. It is null for an empty buffer.
    pub mem: *mut c_void,
    /// The elements before the slice.
    pub offset: usize,
    /// The elements in the slice.
    pub len: usize,
}

impl<'a> Handles<'a> {
    /// The `cl_command_queue`.
    pub fn queue(&self) -> *mut c_void {
        self.borrowed.state.raw.as_raw()
    }

    /// Lends a slice that the other code only reads.
    pub fn read<T: Pod>(&mut self, slice: &'a Slice<T>) -> Result<RawSlice> {
        self.lend(slice, false)
    }

    /// Lends a slice that the other code may write.
    pub fn write<T: Pod>(&mut self, slice: &'a mut Slice<T>) -> Result<RawSlice> {
        self.lend(slice, true)
    }

    fn lend<T: Pod>(&mut self, slice: &'a Slice<T>, writes: bool) -> Result<RawSlice> {
        let (queue, region) = (self.queue.borrowed_for(slice.device())?, slice.region());
        let (Some(allocation), Some(block)) = (region.allocation, region.block()) else {
            return Ok(RawSlice { mem: null_mut(), offset: 0, len: 0 });
        };
        if !region.offset.is_multiple_of(size_of::<T>()) {
            return Err(error!(
                Range,
                "the view starts at byte {}, between two of its elements; lend it cast to `u8`",
                region.offset
            ));
        }
        // The other library may keep a reference of its own.
        allocation.forbid_reuse();
        region.prepare(queue, writes)?;
        let used = Use { order: &block.order, writes };
        queue.enqueue(Work::Bookkeeping, [used], |command| command.marker())?;
        self.uses.push(used);
        Ok(RawSlice {
            mem: block.mem.as_raw(),
            offset: region.offset / size_of::<T>(),
            len: slice.len(),
        })
    }

    fn give_back(&mut self) -> Result<()> {
        let uses = std::mem::take(&mut self.uses);
        if uses.is_empty() {
            Ok(())
        } else {
            self.borrowed.enqueue(Work::Bookkeeping, uses, |command| command.marker())
        }
    }
}

/// Keeps the order even if `work` panics.
impl Drop for Handles<'_> {
    fn drop(&mut self) {
        let _ = self.give_back();
    }
}

impl std::fmt::Debug for Handles<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handles").field("queue", self.queue).finish_non_exhaustive()
    }
}
