//! A driver queue, and the commands on it that can be waited for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::DeviceInfo;
use crate::driver::{CommandQueue, DriverResult, Event, RawContext};

/// One in-order driver queue.
pub(crate) struct QueueState {
    pub raw: CommandQueue,
    /// Zero for the default queue, then counted up within a context.
    pub number: u64,
    /// Set once all its work has run and no more can come.
    pub closed: AtomicBool,
    /// A timed queue beside it, made by its first mark, so that only marks pay for having times.
    pub(super) clock: OnceLock<CommandQueue>,
}

impl QueueState {
    pub fn new(
        context: &RawContext,
        info: &DeviceInfo,
        number: u64,
        timed: bool,
    ) -> DriverResult<Arc<Self>> {
        Ok(Arc::new(Self {
            raw: context.queue(timed, !info.quirks.finishes_flushed_work)?,
            number,
            closed: AtomicBool::new(false),
            clock: OnceLock::new(),
        }))
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }
}

/// One enqueued command.
pub(crate) struct Submission {
    pub event: Event,
    pub queue: Arc<QueueState>,
    /// How many launches the device had been given when it was enqueued.
    pub(super) launches: u64,
    /// How many reads of fault records came before it.
    pub(super) record_reads: u64,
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
