//! Untyped bytes of an allocation, and the transfers on them.

use std::ops::Range;

use super::ring::Ring;
use super::{Allocation, Block, Digest, KernelAccess, Owner};
use crate::driver::Command;
use crate::queue::{QueueRef, Taint, Work};
use crate::sync::lock;
use crate::{Device, Result};

/// The most that one fill covers: drivers count a fill's patterns in 32 bits.
const LARGEST_FILL: usize = 1 << 30;
/// The most that a copy between devices holds on the host.
const STAGING_BYTES: usize = 64 << 20;

/// What a `Slice` is once its type is set aside.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    /// `None` for the null argument.
    pub allocation: Option<&'a Allocation>,
    pub offset: usize,
    pub bytes: usize,
    /// Whether it came from `aliased`, so that a mutable region may overlap it.
    pub aliased: bool,
}

impl<'a> Region<'a> {
    #[inline]
    pub fn device(self) -> Option<&'a Device> {
        self.allocation.map(|allocation| &allocation.device)
    }

    #[inline]
    pub fn block(self) -> Option<&'a Block> {
        self.allocation?.block.as_ref()
    }

    #[inline(always)]
    pub fn digest(self) -> Digest {
        self.allocation.map_or(Digest::default(), |allocation| allocation.digest)
    }

    pub(super) fn taint(self) -> Taint {
        self.block().map_or(Taint::default(), |block| block.order.taint.get())
    }

    /// Says that nobody will read what it holds, so that no kernel's fault concerns its next user.
    pub fn discard_contents(self) {
        if let Some(block) = self.block() {
            block.order.taint.clear();
        }
    }

    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }

    /// A part, in bytes from this region's start. The caller has checked the bounds.
    #[inline]
    pub fn part(self, start: usize, bytes: usize) -> Self {
        debug_assert!(start + bytes <= self.bytes);
        Self { offset: self.offset + start, bytes, ..self }
    }

    pub fn shares_allocation(self, other: Region<'_>) -> bool {
        self.allocation.zip(other.allocation).is_some_and(|(a, b)| std::ptr::eq(a, b))
    }

    pub fn overlaps(self, other: Region<'_>) -> bool {
        self.shares_allocation(other)
            && self.offset.max(other.offset) < self.range().end.min(other.range().end)
    }

    /// Runs `work` on the default queue, unless there are no bytes to work on.
    #[inline]
    pub fn on_default_queue(self, work: impl FnOnce(QueueRef<'a>) -> Result<()>) -> Result<()> {
        match self.device() {
            Some(device) if self.bytes > 0 => work(device.context()?.default_queue()),
            _ => Ok(()),
        }
    }

    /// Brings a `Memory`'s device side up to date for a command that reads it, and may write it.
    #[inline]
    pub fn prepare(self, queue: QueueRef<'_>, writes: bool) -> Result<()> {
        match self.allocation {
            Some(Allocation { mirror: Some(mirror), block: Some(block), .. }) => {
                lock(mirror).before_device_use(queue, block, self.range(), writes)
            }
            _ => Ok(()),
        }
    }

    /// Runs a command that replaces every byte. If it fails, a `Memory` keeps what the host wrote.
    #[inline]
    pub(super) fn overwriting<R>(
        self,
        queue: QueueRef<'_>,
        block: &Block,
        command: impl FnOnce() -> Result<R>,
    ) -> Result<R> {
        let Some(mirror) = self.allocation.and_then(|allocation| allocation.mirror.as_ref()) else {
            return command();
        };
        // Held throughout, or a thread that reads an alias could upload old bytes over the new.
        let mut mirror = lock(mirror);
        mirror.before_overwrite(queue, block)?;
        let result = command()?;
        mirror.after_overwrite(self.range());
        Ok(result)
    }

    /// # Safety
    /// `host` must be writable for the region's bytes. It need not be initialised.
    pub unsafe fn read_into(self, queue: QueueRef<'_>, host: *mut u8) -> Result<()> {
        let Some(block) = self.block().filter(|_| self.bytes > 0) else {
            return Ok(());
        };
        self.prepare(queue, false)?;
        // SAFETY: the caller guarantees `host`, and both ways return only when they are done with it.
        queue.reading(block.order.taint.get(), || unsafe {
            if let Some(mut ring) = Ring::claim(queue.context, self.bytes) {
                return ring.download(queue, block, self.range(), host);
            }
            queue.complete(
                Work::Transfer("download", self.bytes),
                [block.order.read()],
                |command| command.read(&block.mem, self.offset, host, self.bytes),
            )
        })
    }

    /// Fills the start of `host`, which is at least as long as the region.
    pub fn read(self, queue: QueueRef<'_>, host: &mut [u8]) -> Result<()> {
        let host = &mut host[..self.bytes];
        // SAFETY: `host` has exactly the region's bytes.
        unsafe { self.read_into(queue, host.as_mut_ptr()) }
    }

    /// Writes the start of `host`, which is at least as long as the region.
    pub fn write(self, queue: QueueRef<'_>, host: &[u8]) -> Result<()> {
        let Some(block) = self.block().filter(|_| self.bytes > 0) else {
            return Ok(());
        };
        let host = &host[..self.bytes];
        self.overwriting(queue, block, || {
            if let Some(mut ring) = Ring::claim(queue.context, self.bytes) {
                return ring.upload(queue, block, self.offset, host);
            }
            // SAFETY: `complete` returns only when the driver is done with `host`.
            queue.complete(
                Work::Transfer("upload", self.bytes),
                [block.order.write()],
                |command| unsafe {
                    command.write(&block.mem, self.offset, host.as_ptr(), host.len())
                },
            )
        })
    }

    /// Repeats `element`, whose size divides the region's.
    pub fn fill(self, queue: QueueRef<'_>, element: &[u8]) -> Result<()> {
        let (Some(block), Some(&first)) =
            (self.block().filter(|_| self.bytes > 0), element.first())
        else {
            return Ok(());
        };
        let quirks = &queue.context.info.quirks;
        if !quirks.fills_initialize {
            return self.write(queue, &element.repeat(self.bytes / element.len()));
        }
        let word = [first; 4];
        let pattern = match element.iter().all(|&byte| byte == first) {
            true if (self.offset | self.bytes).is_multiple_of(word.len()) => &word[..],
            true => &word[..1],
            false => element,
        };
        if !(pattern.len().is_power_of_two()
            && pattern.len() <= 128
            && self.offset.is_multiple_of(pattern.len())
            && (quirks.fills_far || self.range().end < 1 << 31))
        {
            return self.fill_by_doubling(queue, element);
        }
        self.overwriting(queue, block, || {
            self.range().step_by(LARGEST_FILL).try_for_each(|start| {
                let bytes = LARGEST_FILL.min(self.range().end - start);
                let (work, uses) = (Work::Transfer("fill", bytes), [block.order.write()]);
                let fill = |command: Command<'_>| command.fill(&block.mem, pattern, start, bytes);
                if quirks.fills_without_event {
                    queue.enqueue(work, uses, fill)
                } else {
                    queue.start(work, uses, fill).map(drop)
                }
            })
        })
    }

    /// For the element sizes and the places that a driver's fill does not take.
    fn fill_by_doubling(self, queue: QueueRef<'_>, element: &[u8]) -> Result<()> {
        self.part(0, element.len()).write(queue, element)?;
        let mut done = element.len();
        while done < self.bytes {
            let bytes = done.min(self.bytes - done);
            self.part(done, bytes).copy_from(queue, self.part(0, bytes))?;
            done += bytes;
        }
        Ok(())
    }

    /// Copies from a region of the same size, on any device. They may overlap.
    pub fn copy_from(self, queue: QueueRef<'_>, source: Region<'_>) -> Result<()> {
        let (Some(to), Some(from), Some(device)) =
            (self.block().filter(|_| self.bytes > 0), source.block(), source.device())
        else {
            return Ok(());
        };
        if self.device() != Some(device) {
            return self.copy_through_host(queue, source, device.context()?.default_queue());
        }
        if self.overlaps(source) {
            let spare =
                Owner::new(device, self.bytes, 1, KernelAccess::ReadWrite, false, |spare| {
                    spare.copy_from(queue, source)
                })?;
            return self.copy_from(queue, spare.region());
        }
        source.prepare(queue, false)?;
        self.overwriting(queue, to, || {
            queue.enqueue(
                Work::Transfer("copy", self.bytes),
                [from.order.read(), to.order.write()],
                |command| command.copy(&from.mem, source.offset, &to.mem, self.offset, self.bytes),
            )
        })
    }

    fn copy_through_host(
        self,
        queue: QueueRef<'_>,
        source: Region<'_>,
        source_queue: QueueRef<'_>,
    ) -> Result<()> {
        let mut staging = vec![0; self.bytes.min(STAGING_BYTES)];
        (0..self.bytes).step_by(STAGING_BYTES).try_for_each(|start| {
            let bytes = STAGING_BYTES.min(self.bytes - start);
            source.part(start, bytes).read(source_queue, &mut staging)?;
            self.part(start, bytes).write(queue, &staging)
        })
    }
}
