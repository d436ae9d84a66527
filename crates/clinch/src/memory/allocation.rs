//! The heap object behind a `Buffer` or a `Memory`, and the raw spans that point into it.

use std::ptr::NonNull;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys as cl;

use super::mirror::Mirror;
use super::{Block, Region};
use crate::driver::{Mem, MemAddress};
use crate::error::error;
use crate::text::Bytes;
use crate::{Device, Result};

/// What kernels may do with a buffer. The host may always read and write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum KernelAccess {
    #[default]
    ReadWrite,
    ReadOnly,
    WriteOnly,
}

pub(crate) struct Allocation {
    pub device: Device,
    /// `None` when it is empty: drivers refuse a buffer of no bytes.
    pub block: Option<Block>,
    /// What a kernel gets for an empty buffer, on a driver that refuses a null one.
    placeholder: Option<Mem>,
    pub access: KernelAccess,
    /// The host side of a `Memory`.
    pub(super) mirror: Option<Mutex<Mirror>>,
    pub digest: Digest,
    /// The bytes that the pool counts for it.
    charged: usize,
    reusable: AtomicBool,
}

/// What every launch reads of an allocation, gathered so that it touches one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Digest {
    /// Its device, its access and whether it has a host side. It is never zero.
    pub traits: u64,
    /// Which memory object it is, or zero if there is none.
    pub serial: u64,
    pub mem: MemAddress,
}

impl Allocation {
    fn update_digest(&mut self) {
        let mem = self.block.as_ref().map(|block| &block.mem).or(self.placeholder.as_ref());
        self.digest = Digest {
            traits: self.device.serial() << 3
                | (self.access as u64) << 1
                | u64::from(self.has_host_side()),
            serial: mem.map_or(0, Mem::serial),
            mem: mem.map_or(MemAddress::default(), Mem::address),
        };
    }

    #[inline]
    pub fn has_host_side(&self) -> bool {
        self.mirror.is_some()
    }

    /// Keeps the block out of the pool, because something else may still use it.
    pub fn forbid_reuse(&self) {
        self.reusable.store(false, Ordering::Relaxed);
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Ok(context) = self.device.context() else {
            return;
        };
        if let (Some(mirror), Some(block)) = (self.mirror.take(), &self.block)
            && let Err(error) = crate::sync::lock(&mirror).detach(context, block)
        {
            tracing::warn!("{error}");
            self.forbid_reuse();
        }
        context
            .pool()
            .discharge(self.charged, self.block.take().filter(|_| *self.reusable.get_mut()));
    }
}

/// Bytes of an allocation, with the borrow left to the type that holds the span.
#[derive(Clone, Copy)]
pub(super) struct Span {
    allocation: Option<NonNull<Allocation>>,
    offset: usize,
    bytes: usize,
    aliased: bool,
}

// SAFETY: a span is a shared reference to an `Allocation`, which is `Sync`.
unsafe impl Send for Span {}
// SAFETY: as for `Send`.
unsafe impl Sync for Span {}

impl Span {
    pub const NULL: Self = Self { allocation: None, offset: 0, bytes: 0, aliased: false };

    #[inline]
    pub fn of(region: Region<'_>) -> Self {
        let Region { allocation, offset, bytes, aliased } = region;
        Self { allocation: allocation.map(NonNull::from), offset, bytes, aliased }
    }

    /// # Safety
    /// The allocation must outlive `'a`.
    #[inline]
    pub unsafe fn region<'a>(self) -> Region<'a> {
        let Self { allocation, offset, bytes, aliased } = self;
        Region {
            // SAFETY: passed on to the caller.
            allocation: allocation.map(|pointer| unsafe { pointer.as_ref() }),
            offset,
            bytes,
            aliased,
        }
    }
}

/// The sole owner of an allocation. It is a `Box` that spans may point into while it moves.
pub(crate) struct Owner {
    allocation: NonNull<Allocation>,
    pub(super) whole: Span,
}

// SAFETY: it owns an `Allocation`, which is `Send`.
unsafe impl Send for Owner {}
// SAFETY: it gives out only `&Allocation` through `&self`, and `Allocation` is `Sync`.
unsafe impl Sync for Owner {}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<Allocation>();
};

impl Owner {
    /// Allocates `len` elements, which `initialize` must write or at least touch: some drivers
    /// find out only then that the memory is full.
    pub fn new(
        device: &Device,
        len: usize,
        element_size: usize,
        access: KernelAccess,
        for_mapping: bool,
        initialize: impl Fn(Region<'_>) -> Result<()>,
    ) -> Result<Self> {
        let context = device.context()?;
        if element_size == 0 {
            return Err(error!(
                Argument,
                "a buffer cannot hold a type of no bytes; give the type a field"
            ));
        }
        let wanted = len as u128 * element_size as u128;
        let info = device.info();
        let largest = info.largest_buffer();
        let Some(bytes) = usize::try_from(wanted)
            .ok()
            .filter(|&bytes| bytes as u64 <= largest.min(isize::MAX as u64))
        else {
            let cause = error!(OutOfMemory, "its largest buffer is {}", Bytes(largest.into()));
            return Err(context.refuse_allocation(wanted, cause));
        };
        let mut flags = match access {
            // Any kernel that may write a buffer may read it too, which the driver's own
            // write-only flag would make undefined.
            KernelAccess::ReadWrite | KernelAccess::WriteOnly => cl::CL_MEM_READ_WRITE,
            KernelAccess::ReadOnly => cl::CL_MEM_READ_ONLY,
        };
        flags |= info.buffer_flags(bytes, for_mapping);
        device.allocating(bytes, || {
            let block = context.pool().charge(bytes, Some(flags))?;
            let mut allocation = Allocation {
                device: device.clone(),
                block,
                placeholder: None,
                access,
                mirror: None,
                digest: Digest::default(),
                charged: bytes,
                reusable: false.into(),
            };
            if allocation.block.is_none() && bytes > 0 {
                allocation.block =
                    Some(Block::new(context.raw.buffer(flags, bytes)?, bytes, flags));
            }
            if bytes == 0 && !info.quirks.takes_null_buffers {
                allocation.placeholder = Some(context.raw.buffer(flags, element_size)?);
            }
            let owner = Self::holding(allocation);
            initialize(owner.region())?;
            owner.allocation().reusable.store(true, Ordering::Relaxed);
            Ok(owner)
        })
    }

    /// Wraps memory that another library allocated and counts.
    pub fn borrowed(device: &Device, block: Block, access: KernelAccess) -> Self {
        Self::holding(Allocation {
            device: device.clone(),
            block: Some(block),
            placeholder: None,
            access,
            mirror: None,
            digest: Digest::default(),
            charged: 0,
            reusable: false.into(),
        })
    }

    fn holding(mut allocation: Allocation) -> Self {
        allocation.update_digest();
        let bytes = allocation.block.as_ref().map_or(0, |block| block.bytes);
        let allocation = NonNull::from(Box::leak(Box::new(allocation)));
        Self {
            allocation,
            whole: Span { allocation: Some(allocation), offset: 0, bytes, aliased: false },
        }
    }

    #[inline]
    pub fn allocation(&self) -> &Allocation {
        // SAFETY: it is freed only in `drop`.
        unsafe { self.allocation.as_ref() }
    }

    pub(super) fn set_mirror(&mut self, mirror: Option<Mirror>) {
        // SAFETY: every span borrows from the owner, so under `&mut self` none is in use.
        let allocation = unsafe { self.allocation.as_mut() };
        allocation.mirror = mirror.map(Mutex::new);
        allocation.update_digest();
    }

    #[inline]
    pub fn region(&self) -> Region<'_> {
        // SAFETY: the allocation lives as long as `self`.
        unsafe { self.whole.region() }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `Box::leak`, and no span outlives the owner.
        drop(unsafe { Box::from_raw(self.allocation.as_ptr()) });
    }
}
