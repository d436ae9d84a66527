//! A driver queue, and the commands on it that can be waited for.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use crate::DeviceInfo;
use crate::driver::{CommandQueue, DriverResult, Event, RawContext};

/// One in-order driver queue.
pub(crate) struct QueueState {
    pub raw: CommandQueue,
    /// Zero for the default queue, then counted up within a context.
    pub number: u64,
    /// Set once all its work has run and no more can come.
    pub closed: AtomicBool,
    /// How many launches it was given with no event, while there were other queues.
    pub(super) private_launches: AtomicU64,
    /// How many of those are known to have run.
    pub(super) private_launches_run: AtomicU64,
    /// A timed queue beside it, made by its first mark, so that only marks pay for having times.
    pub(super) clock: OnceLock<CommandQueue>,
    /// On a timed queue, the launches whose times are still to be read.
    pub(super) kernels: Option<Mutex<Vec<Arc<Submission>>>>,
}

impl QueueState {
    pub fn new(
        context: &RawContext,
        info: &DeviceInfo,
        number: u64,
        is_traced: bool,
        keeps_kernels: bool,
    ) -> DriverResult<Arc<Self>> {
        let raw = context.queue(is_traced || keeps_kernels, !info.quirks.finishes_flushed_work)?;
        Ok(Self::of(raw, number, keeps_kernels))
    }

    pub fn of(raw: CommandQueue, number: u64, keeps_kernels: bool) -> Arc<Self> {
        Arc::new(Self {
            raw,
            number,
            closed: AtomicBool::new(false),
            private_launches: 0.into(),
            private_launches_run: 0.into(),
            clock: OnceLock::new(),
            kernels: keeps_kernels.then(Mutex::default),
        })
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}

/// Counts of what came before a command.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// Of launches on the device, for naming the suspects of a crash.
    pub launches: u64,
    /// Of reads of fault records.
    pub record_reads: u64,
    /// Of launches with no event on its queue.
    pub private_launches: u64,
}

/// One enqueued command.
pub(crate) struct Submission {
    pub event: Event,
    pub queue: Arc<QueueState>,
    pub(super) progress: Progress,
    pub(super) flushed: AtomicBool,
}

impl Submission {
    /// Makes sure that the command starts without anybody waiting on its own queue.
    pub fn flush(&self) -> DriverResult {
        if !self.flushed.load(Ordering::Relaxed) {
            self.queue.raw.flush()?;
            self.flushed.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Starts the command early. A failure is reported by the wait that follows.
    pub fn start(&self) {
        let _ = self.flush();
    }
}
