//! What a command must wait for, worked out from who reads and who writes.

use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::faults::SharedTaint;
use super::{QueueState, Submission};
use crate::sync::lock;

pub(super) type Submissions = SmallVec<[Arc<Submission>; 4]>;

/// What one memory object's contents depend on.
#[derive(Default)]
pub(crate) struct Order {
    /// Its latest commands. Empty while the device has one queue.
    uses: Mutex<Uses>,
    pub taint: SharedTaint,
}

#[derive(Default)]
struct Uses {
    write: Option<Arc<Submission>>,
    /// The latest read on each queue since that write.
    reads: Vec<Arc<Submission>>,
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
    }
}
