//! Bringing the faults of checked kernels to the host, with no wait of their own.
//!
//! A checked launch is given a record. Before the program waits for something, the records in use
//! are *collected*: reads of them are enqueued. After any wait, those whose reads have run are
//! *examined*. A fault is then *reported* once: to the first reader of data that depends on the
//! launch, or at the launching thread's wait. A context with no record in use pays one load a command.

mod ledger;
mod record;
mod taint;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ledger::{Fault, Ledger, Read, this_thread};
pub(crate) use record::RecordArgument;
use record::Words;
use taint::Bits;
pub(crate) use taint::{SharedTaint, Taint};

use super::{QueueRef, QueueState, Use, Work};
use crate::device::Context;
use crate::driver::{Command, DriverResult};
use crate::sync::lock;
use crate::{Error, Result};

/// Turns the record of one kernel variant into an error.
///
/// The context keeps it until the record is read, so it must not hold a `Device`.
pub(crate) type FaultReader = dyn Fn(&Words) -> Error + Send + Sync;

#[derive(Default)]
pub(crate) struct Faults {
    bits: Bits,
    /// How many reads of records have been enqueued.
    reads: AtomicU64,
    /// Held from choosing a record until the launch is enqueued, so that no read comes between.
    ledger: Mutex<Ledger>,
}

impl Faults {
    #[inline(always)]
    fn is_idle(&self) -> bool {
        self.bits.in_use() == 0
    }

    /// Notes a command that is about to be enqueued.
    #[inline(always)]
    pub fn note<'u>(&self, uses: &(impl IntoIterator<Item = Use<'u>> + Clone)) {
        if !self.is_idle() {
            self.spread(uses.clone());
        }
    }

    #[inline(never)]
    fn spread<'u>(&self, uses: impl IntoIterator<Item = Use<'u>> + Clone) {
        self.bits.spread(uses, 0);
    }

    /// The count to [`examine`](Self::examine) once a command that is enqueued after this has run.
    #[inline]
    pub fn reads(&self) -> u64 {
        self.reads.load(Ordering::Acquire)
    }

    /// # Safety
    /// What was on `queue` when the count was `reads` must have run.
    #[inline]
    pub unsafe fn examine(&self, queue: &QueueState, reads: u64) {
        if self.is_idle() {
            return;
        }
        let mut ledger = lock(&self.ledger);
        let known = ledger.faults.len();
        // SAFETY: passed on to the caller.
        unsafe { ledger.examine(queue, reads) };
        self.bits.keep_only(ledger.bits_in_use());
        // The other thread may be gone, and its buffers with it.
        let mut of_others = Vec::new();
        for fault in ledger.faults[known..].iter_mut().filter(|it| it.thread != this_thread()) {
            of_others.push(fault.clone());
            fault.is_logged = true;
        }
        drop(ledger);
        of_others.iter().for_each(Fault::log);
    }

    /// Starts reading the records of `queue`, and those of other queues that `taint` names.
    fn collect(&self, queue: &QueueState, taint: Taint) -> DriverResult {
        let mut ledger = lock(&self.ledger);
        let wanted = self.bits.current(taint);
        for entry in ledger.entries.iter_mut().filter(|entry| entry.read.is_none()) {
            let is_elsewhere = entry.record.queue.number != queue.number;
            if is_elsewhere && entry.origin.bit & wanted == 0 {
                continue;
            }
            let event = entry.record.start_read(is_elsewhere)?.map(Arc::new);
            let number = self.reads.fetch_add(1, Ordering::Release) + 1;
            entry.read = Some(Read { number, event });
            if is_elsewhere {
                entry.record.queue.raw.flush()?;
            }
        }
        Ok(())
    }

    /// Frees the records of a queue that has run all its work, and gets no more.
    pub fn forget_queue(&self, queue: &QueueState) {
        let mut ledger = lock(&self.ledger);
        let records = ledger.idle.extract_if(.., |idle| idle.queue.number == queue.number);
        let records = Vec::from_iter(records);
        drop((ledger, records));
    }

    /// Logs the faults that nobody has read, and frees every record. False if there was none.
    pub fn close(&self) -> bool {
        let ledger = std::mem::take(&mut *lock(&self.ledger));
        self.bits.keep_only(0);
        ledger.faults.iter().for_each(Fault::log);
        !(ledger.idle.is_empty() && ledger.entries.is_empty())
    }
}

impl QueueRef<'_> {
    /// Enqueues a checked kernel. `launch` must give it the record as an argument.
    #[inline(always)]
    pub fn enqueue_checked<'u>(
        self,
        reader: &Arc<FaultReader>,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        mut launch: impl FnMut(Command<'_>, RecordArgument) -> DriverResult,
    ) -> Result<()> {
        let faults = &self.context.schedule.faults;
        let written =
            uses.clone().into_iter().filter(|used| used.writes).fold(0u64, |hash, used| {
                hash.rotate_left(23) ^ std::ptr::from_ref(used.order).addr() as u64
            });
        self.enqueue_unnoted(
            work,
            uses.clone(),
            #[inline(always)]
            |command| {
                let mut ledger = lock(&faults.ledger);
                let entry = ledger.entry(&faults.bits, self, reader, written)?;
                launch(command, entry.record.argument()?)?;
                faults.bits.spread(uses.clone(), entry.origin.bit);
                Ok(())
            },
        )
    }

    /// Lets the records arrive along with a command that is enqueued next, and then waited for.
    ///
    /// `taint` is that of the data which the command brings to the host.
    #[inline]
    pub fn collect_faults(self, taint: Taint) -> Result<()> {
        let faults = &self.context.schedule.faults;
        if faults.is_idle() {
            return Ok(());
        }
        self.context.check_alive()?;
        faults
            .collect(self.state, taint)
            .map_err(|failure| self.context.explain(failure, self.state, false))
    }

    /// Runs `read`, which brings data of this taint to the host and waits for it.
    #[inline]
    pub fn reading<R>(self, taint: Taint, read: impl FnOnce() -> Result<R>) -> Result<R> {
        self.collect_faults(taint)?;
        let result = read()?;
        self.context.report_faults(taint).map(|()| result)
    }
}

impl Context {
    /// Fails if data of this taint depends on a fault, or else if this thread's launches are known
    /// to have one. Of several, the first is returned and the others are logged.
    #[inline]
    pub fn report_faults(&self, taint: Taint) -> Result<()> {
        if self.schedule.faults.is_idle() { Ok(()) } else { self.report_known_faults(taint) }
    }

    fn report_known_faults(&self, taint: Taint) -> Result<()> {
        let faults = &self.schedule.faults;
        let (mut ledger, wanted) = loop {
            let ledger = lock(&faults.ledger);
            let wanted = faults.bits.current(taint);
            let Some(late) = ledger.entries.iter().find(|entry| entry.origin.bit & wanted != 0)
            else {
                break (ledger, wanted);
            };
            let (state, read) = (Arc::clone(&late.record.queue), late.read.clone());
            drop(ledger);
            self.wait_for_record(&state, read)?;
        };
        let concerns_data = ledger.faults.iter().any(|fault| fault.bit & wanted != 0);
        let is_due = |fault: &mut Fault| match concerns_data {
            true => fault.bit & wanted != 0,
            false => fault.thread == this_thread(),
        };
        let due = Vec::from_iter(ledger.faults.extract_if(.., is_due));
        faults.bits.keep_only(ledger.bits_in_use());
        drop(ledger);
        due.iter().skip(1).for_each(Fault::log);
        due.first().map_or(Ok(()), |fault| Err(fault.error()))
    }

    /// For a record that did not arrive along with the data, because it is on another queue.
    fn wait_for_record(&self, state: &Arc<QueueState>, read: Option<Read>) -> Result<()> {
        let Some(Read { number, event: Some(event) }) = read else {
            return self.finish(state);
        };
        event.wait().map_err(|failure| self.explain(failure, state, true))?;
        // SAFETY: the read of that number has run, and so have the earlier ones on its queue.
        unsafe { self.schedule.faults.examine(state, number) };
        Ok(())
    }
}
