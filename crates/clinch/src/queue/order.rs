//! What a command must wait for, worked out from who reads and who writes.
//!
//! An event adds a third to a launch's cost. So memory that one queue has used many times in a row
//! becomes *private* to it, and launches there make none. If another queue then needs that memory
//! while they may be running, it waits for a marker, which may also follow unrelated work. Such
//! memory is never private again.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::faults::SharedTaint;
use super::{QueueState, Submission};
use crate::Result;
use crate::sync::lock;

const USES_UNTIL_PRIVATE: u32 = 32;

pub(super) type Submissions = SmallVec<[Arc<Submission>; 4]>;

/// What one memory object's contents depend on.
#[derive(Default)]
pub(crate) struct Order {
    /// Its latest commands. Empty while the device has one queue.
    uses: Mutex<Uses>,
    /// One more than the number of the queue that it is private to, or zero. This and the next are
    /// used under the schedule's lock, and are apart from `uses` so that a launch need not lock each.
    private_to: AtomicU64,
    /// That queue's count of launches with no event, as of the latest on this object.
    latest_private_launch: AtomicU64,
    pub taint: SharedTaint,
}

#[derive(Default)]
struct Uses {
    write: Option<Arc<Submission>>,
    /// The latest read on each queue since that write.
    reads: Vec<Arc<Submission>>,
    /// The queue of the latest command, and how many came there in a row.
    run: Option<(Arc<QueueState>, u32)>,
    is_never_private: bool,
}

/// One command's use of one memory object.
#[derive(Clone, Copy)]
pub(crate) struct Use<'a> {
    pub order: &'a Order,
    pub writes: bool,
}

impl Order {
    pub fn read(&self) -> Use<'_> {
        Use { order: self, writes: false }
    }

    pub fn write(&self) -> Use<'_> {
        Use { order: self, writes: true }
    }

    #[inline]
    pub(super) fn is_private_to(&self, queue: &QueueState) -> bool {
        self.private_to.load(Ordering::Relaxed) == queue.number + 1
    }

    #[inline]
    pub(super) fn note_private_launch(&self, count: u64) {
        self.latest_private_launch.store(count, Ordering::Relaxed);
    }

    /// Ends its being private to another queue. `mark` gives an event for the present end of that one.
    pub(super) fn share_with(
        &self,
        queue: &QueueState,
        mark: impl FnOnce(&Arc<QueueState>) -> Result<Arc<Submission>>,
    ) -> Result<()> {
        if self.private_to.load(Ordering::Relaxed) == 0 || self.is_private_to(queue) {
            return Ok(());
        }
        let uses = &mut *lock(&self.uses);
        let latest = self.latest_private_launch.load(Ordering::Relaxed);
        if let Some((home, _)) = &uses.run
            && latest > home.private_launches_run.load(Ordering::Acquire)
        {
            uses.write = Some(mark(home)?);
            uses.reads.clear();
            uses.is_never_private = true;
        }
        self.private_to.store(0, Ordering::Relaxed);
        self.note_private_launch(0);
        Ok(())
    }
}

impl Use<'_> {
    /// Adds the commands on other queues that this use must come after.
    pub(super) fn add_waits(self, queue: &QueueState, waits: &mut Submissions) {
        let uses = lock(&self.order.uses);
        let reads = if self.writes { &uses.reads[..] } else { &[] };
        for submission in uses.write.iter().chain(reads) {
            let elsewhere =
                submission.queue.number != queue.number && !submission.queue.is_closed();
            if elsewhere && !waits.iter().any(|wait| Arc::ptr_eq(wait, submission)) {
                waits.push(Arc::clone(submission));
            }
        }
    }

    pub(super) fn record(self, submission: &Arc<Submission>) {
        let mut uses = lock(&self.order.uses);
        if self.writes {
            uses.reads.clear();
            uses.write = Some(Arc::clone(submission));
        } else {
            uses.reads.retain(|read| {
                read.queue.number != submission.queue.number && !read.queue.is_closed()
            });
            uses.reads.push(Arc::clone(submission));
        }
        let queue = &submission.queue;
        let in_a_row = match &mut uses.run {
            Some((latest, count)) if latest.number == queue.number => {
                *count = count.saturating_add(1);
                *count
            }
            run => run.insert((Arc::clone(queue), 1)).1,
        };
        // A later write would have to wait for another queue's read.
        let is_alone = uses.reads.iter().all(|read| read.queue.number == queue.number);
        if in_a_row >= USES_UNTIL_PRIVATE && is_alone && !uses.is_never_private {
            self.order.private_to.store(queue.number + 1, Ordering::Relaxed);
        }
    }
}
