//! Large transfers of ordinary memory, through pinned slots that several threads fill.
//!
//! A driver stages ordinary memory with one thread, at a fraction of the bus's speed. Here each
//! thread has two slots: it copies one while the device transfers the other.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::thread;

use super::Block;
use super::host::copy_chunk;
use super::pinned::Pinned;
use crate::Result;
use crate::device::Context;
use crate::error::error;
use crate::queue::{QueueRef, Submission, Work};
use crate::sync::lock;

/// Below this the plain driver call is as fast.
const SMALLEST_TRANSFER: usize = 16 << 20;
/// The driver's fixed cost for each chunk shows below this size, and larger ones gain nothing.
const SLOT_BYTES: usize = 2 << 20;
/// With two slots each, the ring holds 48 MiB at most.
const MOST_THREADS: usize = 12;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Grown as transfers need it and then kept, because pinning costs more than the transfer saves.
#[derive(Default)]
pub(super) struct Ring(Mutex<Vec<Pinned>>);

/// The ring, held for one transfer.
pub(super) struct Claimed<'a> {
    /// Each entry is one thread's two slots.
    pairs: MutexGuard<'a, Vec<Pinned>>,
    threads: usize,
}

impl Ring {
    /// The ring, if a transfer of this size gains from it and the memory can be pinned.
    #[inline]
    pub(super) fn claim(context: &Context, bytes: usize) -> Option<Claimed<'_>> {
        if bytes < SMALLEST_TRANSFER || context.shares_host_memory {
            return None;
        }
        let wanted = (bytes / SLOT_BYTES).min(MOST_THREADS).min(*CORES);
        let mut pairs = lock(&context.extensions.get_or_init(Self::default).0);
        let missing = pairs.len()..wanted;
        pairs.extend(missing.map_while(|_| Pinned::new(context, 2 * SLOT_BYTES).ok()));
        let threads = pairs.len().min(wanted);
        // One thread is slower than the driver's own.
        (threads > 1).then_some(Claimed { pairs, threads })
    }
}

/// Hands out the chunks of one transfer.
struct Chunks {
    next: AtomicUsize,
    size: usize,
    total: usize,
}

impl Chunks {
    fn take(&self) -> Option<Range<usize>> {
        let start = self.next.fetch_add(self.size, Ordering::Relaxed);
        (start < self.total).then(|| start..self.total.min(start + self.size))
    }

    fn abandon(&self) {
        self.next.fetch_max(self.total, Ordering::Relaxed);
    }
}

/// One slot, and the transfer that may be using it. Dropping it waits.
struct Slot<'a> {
    context: &'a Context,
    host: *mut u8,
    busy: Option<(Arc<Submission>, Range<usize>)>,
}

impl Slot<'_> {
    /// Waits for the slot's transfer, and gives its chunk.
    fn wait(&mut self) -> Result<Option<Range<usize>>> {
        self.busy
            .take()
            .map(|(submission, chunk)| self.context.wait(&submission).map(|()| chunk))
            .transpose()
    }

    fn occupy(&mut self, submission: Arc<Submission>, chunk: Range<usize>) {
        submission.start();
        self.busy = Some((submission, chunk));
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let _ = self.wait();
    }
}

/// A download's destination, of which each thread writes its own chunks.
struct Destination(*mut u8);

// SAFETY: `Chunks` gives each byte to one thread.
unsafe impl Sync for Destination {}

impl Destination {
    fn at(&self, offset: usize) -> *mut u8 {
        self.0.wrapping_add(offset)
    }
}

impl Claimed<'_> {
    pub fn upload(
        &mut self,
        queue: QueueRef<'_>,
        block: &Block,
        offset: usize,
        host: &[u8],
    ) -> Result<()> {
        self.run(queue.context, host.len(), |slot, next| {
            slot.wait()?;
            let Some(chunk) = next else { return Ok(()) };
            let (from, bytes) = (&host[chunk.clone()], chunk.len());
            // SAFETY: the slot is idle and holds a chunk, and stays untouched until it is waited for.
            let submission = unsafe {
                // The device reads the slot from the cache, which spares the memory two of three trips.
                copy_chunk::<false>(from.as_ptr(), slot.host, bytes);
                queue.start(Work::Transfer("upload", bytes), [block.order.write()], |command| {
                    command.write(&block.mem, offset + chunk.start, slot.host, bytes)
                })?
            };
            slot.occupy(submission, chunk);
            Ok(())
        })
    }

    /// # Safety
    /// `host` must be writable for the bytes of `range`.
    pub unsafe fn download(
        &mut self,
        queue: QueueRef<'_>,
        block: &Block,
        range: Range<usize>,
        host: *mut u8,
    ) -> Result<()> {
        let destination = Destination(host);
        self.run(queue.context, range.len(), |slot, next| {
            if let Some(arrived) = slot.wait()? {
                // SAFETY: the slot holds this chunk, which lies within the caller's range.
                unsafe {
                    copy_chunk::<true>(slot.host, destination.at(arrived.start), arrived.len())
                };
            }
            let Some(chunk) = next else { return Ok(()) };
            // SAFETY: the slot is idle and holds a chunk, and stays untouched until it is waited for.
            let submission = queue.start(
                Work::Transfer("download", chunk.len()),
                [block.order.read()],
                |command| unsafe {
                    command.read(&block.mem, range.start + chunk.start, slot.host, chunk.len())
                },
            )?;
            slot.occupy(submission, chunk);
            Ok(())
        })
    }

    /// Has each thread call `step` on its slots in turn, with a chunk while there are any, until
    /// both slots are idle.
    fn run(
        &self,
        context: &Context,
        total: usize,
        step: impl Fn(&mut Slot<'_>, Option<Range<usize>>) -> Result<()> + Sync,
    ) -> Result<()> {
        // A thread overlaps copying with transferring only if it gets a chunk for each slot.
        let size = if total < 2 * self.threads * SLOT_BYTES { SLOT_BYTES / 2 } else { SLOT_BYTES };
        let chunks = Chunks { next: AtomicUsize::new(0), size, total };
        let work = |pair: &Pinned| -> Result<()> {
            let mut slots = [0, SLOT_BYTES].map(|offset| Slot {
                context,
                host: pair.host.at(offset),
                busy: None,
            });
            loop {
                for slot in &mut slots {
                    step(slot, chunks.take()).inspect_err(|_| chunks.abandon())?;
                }
                if slots.iter().all(|slot| slot.busy.is_none()) {
                    return Ok(());
                }
            }
        };
        thread::scope(|scope| {
            // A thread that cannot be started leaves its chunks to the others.
            let helpers: Vec<_> = self.pairs[1..self.threads]
                .iter()
                .filter_map(|pair| thread::Builder::new().spawn_scoped(scope, || work(pair)).ok())
                .collect();
            let mut result = work(&self.pairs[0]);
            for helper in helpers {
                result = result.and(
                    helper
                        .join()
                        .unwrap_or_else(|_| Err(error!(Driver, "a transfer thread panicked"))),
                );
            }
            result
        })
    }
}
