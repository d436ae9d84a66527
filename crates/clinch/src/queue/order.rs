//! What a command must wait for, worked out from who reads and who writes.

use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::{Line, Ticket};
use crate::sync::lock;

pub(super) type Tickets = SmallVec<[Arc<Ticket>; 4]>;

/// The latest commands on one memory object. Empty while the device has one queue.
#[derive(Default)]
pub(crate) struct Order(Mutex<Uses>);

#[derive(Default)]
struct Uses {
    write: Option<Arc<Ticket>>,
    /// The latest read on each queue since that write.
    reads: Vec<Arc<Ticket>>,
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
    pub(super) fn add_waits(self, line: &Line, waits: &mut Tickets) {
        let uses = lock(&self.order.0);
        let reads = if self.writes { &uses.reads[..] } else { &[] };
        for ticket in uses.write.iter().chain(reads) {
            let elsewhere = ticket.line.number != line.number && !ticket.line.is_closed();
            if elsewhere && !waits.iter().any(|wait| Arc::ptr_eq(wait, ticket)) {
                waits.push(Arc::clone(ticket));
            }
        }
    }

    pub(super) fn record(self, ticket: &Arc<Ticket>) {
        let mut uses = lock(&self.order.0);
        if self.writes {
            uses.reads.clear();
            uses.write = Some(Arc::clone(ticket));
        } else {
            uses.reads
                .retain(|read| read.line.number != ticket.line.number && !read.line.is_closed());
            uses.reads.push(Arc::clone(ticket));
        }
    }
}
