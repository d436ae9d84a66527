//! The records that are in use, and the faults that nobody has been told of.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::FaultReader;
use super::record::{Record, Words};
use super::taint::Bits;
use crate::Error;
use crate::driver::{DriverResult, Event};
use crate::queue::{QueueRef, QueueState};

/// Bounds the records of one thread, kernel and queue, each of which costs a read at a wait.
const MOST_RECORDS: usize = 8;
/// Past this many bits in use a thread shares its own, which leaves some for other threads.
const MOST_PRIVATE_BITS: u32 = 32;

/// Tells threads apart, more cheaply than `ThreadId`.
#[inline]
pub(super) fn this_thread() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: u64 = NEXT.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|&number| number)
}

/// Whose launches a record is for.
pub(super) struct Origin {
    pub thread: u64,
    pub bit: u64,
    reader: Arc<FaultReader>,
}

/// A record that launches have been given.
pub(super) struct Entry {
    pub origin: Origin,
    pub record: Record,
    /// A hash of the memory objects that its launches write.
    written: u64,
    /// The read that follows its last launch, once one is enqueued.
    pub read: Option<Read>,
}

#[derive(Clone)]
pub(super) struct Read {
    /// Its place among the context's reads, from 1.
    pub number: u64,
    /// It has one if it is for a wait on another queue.
    pub event: Option<Arc<Event>>,
}

#[derive(Clone)]
pub(super) struct Fault {
    words: Words,
    reader: Arc<FaultReader>,
    pub thread: u64,
    pub bit: u64,
    pub is_logged: bool,
}

impl Fault {
    pub fn error(&self) -> Error {
        (self.reader)(&self.words)
    }

    pub fn log(&self) {
        if !self.is_logged {
            tracing::warn!("{}", self.error());
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// In the order of their first launches.
    pub entries: Vec<Entry>,
    pub faults: Vec<Fault>,
    pub idle: Vec<Record>,
}

impl Ledger {
    /// The entry for a launch by this thread. Launches share one if they write the same memory.
    #[inline(always)]
    pub fn entry(
        &mut self,
        bits: &Bits,
        queue: QueueRef<'_>,
        reader: &Arc<FaultReader>,
        written: u64,
    ) -> DriverResult<&mut Entry> {
        let (thread, mut alike, mut found) = (this_thread(), 0, None);
        for (index, entry) in self.entries.iter().enumerate() {
            if Arc::ptr_eq(&entry.origin.reader, reader)
                && entry.origin.thread == thread
                && Arc::ptr_eq(&entry.record.queue, queue.state)
            {
                alike += 1;
                if entry.read.is_none() && entry.written == written || alike == MOST_RECORDS {
                    found = Some(index);
                    break;
                }
            }
        }
        let index = match found {
            Some(index) => index,
            None => self.open(bits, queue, reader, written)?,
        };
        let entry = &mut self.entries[index];
        // A read that is under way would miss this launch, so another takes its place.
        entry.read = None;
        Ok(entry)
    }

    #[inline(never)]
    fn open(
        &mut self,
        bits: &Bits,
        queue: QueueRef<'_>,
        reader: &Arc<FaultReader>,
        written: u64,
    ) -> DriverResult<usize> {
        let record = match self.idle.iter().position(|idle| Arc::ptr_eq(&idle.queue, queue.state)) {
            Some(index) => self.idle.swap_remove(index),
            None => Record::new(queue)?,
        };
        let thread = this_thread();
        let origin = Origin { thread, bit: self.bit_for(bits, thread), reader: Arc::clone(reader) };
        self.entries.push(Entry { origin, record, written, read: None });
        Ok(self.entries.len() - 1)
    }

    /// Sharing a bit loses no fault. It can only bring one to a reader of other memory too soon.
    fn bit_for(&self, bits: &Bits, thread: u64) -> u64 {
        let mut origins = self.entries.iter().rev().map(|entry| &entry.origin);
        let own = (bits.in_use().count_ones() >= MOST_PRIVATE_BITS)
            .then(|| origins.find(|origin| origin.thread == thread))
            .flatten();
        own.map(|origin| origin.bit).or_else(|| bits.give_out()).unwrap_or(1 << (thread % 64))
    }

    /// Looks at the records of `queue` whose reads are among the first `reads`.
    ///
    /// # Safety
    /// Those reads must have run.
    pub unsafe fn examine(&mut self, queue: &QueueState, reads: u64) {
        let has_arrived = |entry: &mut Entry| {
            entry.record.queue.number == queue.number
                && entry.read.as_ref().is_some_and(|read| read.number <= reads)
        };
        for Entry { origin, mut record, .. } in self.entries.extract_if(.., has_arrived) {
            // SAFETY: passed on to the caller.
            if let Some(words) = unsafe { record.take_fault() } {
                let Origin { thread, bit, reader } = origin;
                self.faults.push(Fault { words, reader, thread, bit, is_logged: false });
            }
            self.idle.push(record);
        }
    }

    pub fn bits_in_use(&self) -> u64 {
        let of_entries = self.entries.iter().map(|entry| entry.origin.bit);
        of_entries.chain(self.faults.iter().map(|fault| fault.bit)).fold(0, |all, bit| all | bit)
    }
}
