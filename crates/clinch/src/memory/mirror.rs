//! The host side of a `Memory`, and what must happen before either side is used.
//!
//! State changes only here, at a launch or an access, so no guard has to be dropped. The host's
//! references stay valid because only a command that writes takes anything from the host side,
//! and such a command needs `&mut`.

use std::ops::Range;
use std::sync::Arc;

use super::Block;
use super::pinned::{Mapped, Pinned};
use super::ranges::{Ranges, rectangles};
use crate::Result;
use crate::device::Context;
use crate::queue::{QueueRef, Submission, Use, Work};

pub(super) enum Mirror {
    /// One array, which the host maps.
    Shared(Option<Mapping>),
    /// Two arrays.
    Copied(Copies),
}

#[derive(Clone, Copy)]
pub(super) struct Mapping {
    host: Mapped,
    writable: bool,
}

pub(super) struct Copies {
    pinned: Pinned,
    /// The two sets never overlap.
    stale_on_host: Ranges,
    stale_on_device: Ranges,
    /// The latest transfer on each queue that may still be using `pinned`.
    pending: Vec<Arc<Submission>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Towards {
    Device,
    Host,
}

impl Mirror {
    /// A host side for a block whose device side holds the data.
    pub fn new(context: &Context, block: &Block) -> Result<Self> {
        if context.shares_host_memory {
            return Ok(Self::Shared(None));
        }
        let pinned = Pinned::new(context, block.bytes)?;
        let mut stale_on_host = Ranges::default();
        stale_on_host.insert(0..block.bytes);
        Ok(Self::Copied(Copies {
            pinned,
            stale_on_host,
            stale_on_device: Ranges::default(),
            pending: Vec::new(),
        }))
    }

    pub fn before_device_use(
        &mut self,
        queue: QueueRef<'_>,
        block: &Block,
        range: Range<usize>,
        writes: bool,
    ) -> Result<()> {
        match self {
            Self::Shared(mapping) if writes => unmap(mapping, queue, block),
            Self::Shared(_) => self.refresh(Towards::Device, queue, block, [range]),
            Self::Copied(copies) => {
                copies.refresh(Towards::Device, queue, block, [range.clone()])?;
                if writes {
                    copies.stale_on_host.insert(range);
                }
                Ok(())
            }
        }
    }

    pub fn before_overwrite(&mut self, queue: QueueRef<'_>, block: &Block) -> Result<()> {
        match self {
            Self::Shared(mapping) => unmap(mapping, queue, block),
            Self::Copied(_) => Ok(()),
        }
    }

    pub fn after_overwrite(&mut self, range: Range<usize>) {
        if let Self::Copied(copies) = self {
            copies.stale_on_device.remove(range.clone());
            copies.stale_on_host.insert(range);
        }
    }

    /// Starts whatever brings these ascending ranges up to date on one side.
    pub fn refresh(
        &mut self,
        towards: Towards,
        queue: QueueRef<'_>,
        block: &Block,
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<()> {
        match self {
            Self::Shared(mapping @ Some(Mapping { writable: true, .. }))
                if towards == Towards::Device =>
            {
                unmap(mapping, queue, block)
            }
            Self::Shared(_) => Ok(()),
            Self::Copied(copies) => copies.refresh(towards, queue, block, ranges),
        }
    }

    /// Waits for the transfers that were started, or for the device if the host is to read shared memory.
    pub fn wait(&mut self, towards: Towards, context: &Context, block: &Block) -> Result<()> {
        match self {
            Self::Shared(None) if towards == Towards::Host => {
                self.host(context, block, 0..0, false).map(drop)
            }
            Self::Shared(_) => Ok(()),
            Self::Copied(copies) => copies.wait(context),
        }
    }

    /// Makes `range` fresh and idle on the host, and gives the address of the whole array.
    pub fn host(
        &mut self,
        context: &Context,
        block: &Block,
        range: Range<usize>,
        writable: bool,
    ) -> Result<Mapped> {
        let queue = context.default_queue();
        match self {
            Self::Shared(Some(mapping)) if mapping.writable == writable => Ok(mapping.host),
            Self::Shared(mapping) => {
                unmap(mapping, queue, block)?;
                let used = Use { order: &block.order, writes: writable };
                queue.collect_faults(block.order.taint.get())?;
                let host = Mapped::new(queue, &block.mem, block.bytes, writable, Some(used))?;
                *mapping = Some(Mapping { host, writable });
                Ok(host)
            }
            Self::Copied(copies) => {
                copies.refresh(Towards::Host, queue, block, [range.clone()])?;
                copies.wait(context)?;
                if writable {
                    copies.stale_on_device.insert(range);
                }
                Ok(copies.pinned.host)
            }
        }
    }

    /// Lets go of the block. What only the host side holds is not moved.
    pub fn detach(&mut self, context: &Context, block: &Block) -> Result<()> {
        match self {
            Self::Shared(mapping) => unmap(mapping, context.default_queue(), block),
            Self::Copied(copies) => copies.wait(context),
        }
    }
}

fn unmap(mapping: &mut Option<Mapping>, queue: QueueRef<'_>, block: &Block) -> Result<()> {
    let Some(Mapping { host, writable }) = *mapping else {
        return Ok(());
    };
    let used = Use { order: &block.order, writes: writable };
    // SAFETY: a read mapping is ended only under `&mut`, and a write mapping's `&mut [T]` is gone
    // before anything else can reach the memory, so no reference into it is alive.
    queue.enqueue(Work::Bookkeeping, [used], |command| unsafe {
        command.unmap(&block.mem, host.0).map(|()| *mapping = None)
    })
}

impl Copies {
    fn refresh(
        &mut self,
        towards: Towards,
        queue: QueueRef<'_>,
        block: &Block,
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<()> {
        let (stale, name) = match towards {
            Towards::Device => (&mut self.stale_on_device, "upload"),
            Towards::Host => (&mut self.stale_on_host, "download"),
        };
        if stale.is_empty() {
            return Ok(());
        }
        let (mem, host) = (&block.mem, self.pinned.host);
        let used = Use { order: &block.order, writes: towards == Towards::Device };
        for rect in
            rectangles(ranges.into_iter().flat_map(|range| stale.within(range)), block.bytes)
        {
            if towards == Towards::Host {
                queue.collect_faults(block.order.taint.get())?;
            }
            // SAFETY: the host side is as large as the block, and every host access and the drop
            // wait for `pending`. No reference covers bytes that are stale on the host, and none
            // that can write is alive during an upload.
            let submission = queue.start(
                Work::Transfer(name, rect.width * rect.rows),
                [used],
                |command| unsafe {
                    match (towards, rect.rows) {
                        (Towards::Device, 1) => {
                            command.write(mem, rect.start, host.at(rect.start), rect.width)
                        }
                        (Towards::Host, 1) => {
                            command.read(mem, rect.start, host.at(rect.start), rect.width)
                        }
                        (Towards::Device, _) => command.write_rect(mem, &rect, host.at(0)),
                        (Towards::Host, _) => command.read_rect(mem, &rect, host.at(0)),
                    }
                },
            )?;
            self.pending.retain(|earlier| {
                earlier.queue.number != queue.state.number && !earlier.queue.is_closed()
            });
            self.pending.push(submission);
            rect.row_ranges().for_each(|row| stale.remove(row));
        }
        Ok(())
    }

    /// A transfer whose wait failed stays pending, so its bytes are never taken for fresh.
    fn wait(&mut self, context: &Context) -> Result<()> {
        let mut result = Ok(());
        self.pending.retain(|submission| {
            context.wait(submission).map_err(|error| result = Err(error)).is_err()
        });
        result
    }
}
