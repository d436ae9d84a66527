//! The one way that commands reach a driver queue.
//!
//! While a device has one queue, commands are simply enqueued in order, with no events. With
//! several, a command gets an event, and waits for those that its uses conflict with. Only a launch
//! on memory that has long been used by its queue alone goes without.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Instant;

use smallvec::SmallVec;

use super::faults::Faults;
use super::health::Health;
use super::order::Submissions;
use super::state::Progress;
use super::{QueueRef, QueueState, Submission, Taint, Use};
use crate::device::Context;
use crate::driver::{Command, DriverError, DriverResult};
use crate::sync::lock;
use crate::trace::Tracer;
use crate::{DeviceInfo, Error, Result};

pub(crate) struct Schedule {
    /// Every submission holds this shared, so none is under way when the first extra queue opens.
    queues: RwLock<ExtraQueues>,
    /// Makes reading the waits, enqueuing and recording one step.
    ordering: Mutex<()>,
    health: Health,
    pub faults: Faults,
    tracer: Option<Tracer>,
}

#[derive(Default)]
struct ExtraQueues {
    open: Vec<Arc<QueueState>>,
    opened: u64,
}

/// What a command does, for the timeline and for error messages.
#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    Kernel(&'a Arc<str>),
    /// A name such as `upload`, and the bytes moved.
    Transfer(&'static str, usize),
    /// Markers and the like, which take no time.
    Bookkeeping,
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    Enqueued,
    Submitted,
    Done,
}

impl Schedule {
    pub fn new(info: &'static DeviceInfo) -> Result<Self> {
        Ok(Self {
            queues: RwLock::default(),
            ordering: Mutex::new(()),
            health: Health::default(),
            faults: Faults::default(),
            tracer: Tracer::for_device(info)?,
        })
    }

    /// Whether the timeline is on, which needs the times of every command.
    pub fn is_traced(&self) -> bool {
        self.tracer.is_some()
    }

    /// What will have run once the next command on `queue` has.
    #[inline]
    fn progress(&self, queue: &QueueState) -> Progress {
        Progress {
            launches: self.health.launches(),
            record_reads: self.faults.reads(),
            private_launches: queue.private_launches.load(Ordering::Acquire),
        }
    }

    /// # Safety
    /// A command must have run that was enqueued on `queue` after `progress` was taken.
    #[inline]
    unsafe fn reached(&self, queue: &QueueState, progress: Progress) {
        self.health.confirm(queue, progress.launches);
        queue.private_launches_run.fetch_max(progress.private_launches, Ordering::Release);
        // SAFETY: passed on to the caller.
        unsafe { self.faults.examine(queue, progress.record_reads) };
    }

    #[inline]
    fn queues(&self) -> RwLockReadGuard<'_, ExtraQueues> {
        self.queues.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn queues_mut(&self) -> RwLockWriteGuard<'_, ExtraQueues> {
        self.queues.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl QueueRef<'_> {
    /// Enqueues a command.
    #[inline(always)]
    pub fn enqueue<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnMut(Command<'_>) -> DriverResult,
    ) -> Result<()> {
        self.context.schedule.faults.note(&uses);
        self.enqueue_unnoted(work, uses, command)
    }

    /// As `enqueue`, for a caller that passes the taint of `uses` on by itself.
    #[inline(always)]
    pub(super) fn enqueue_unnoted<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnMut(Command<'_>) -> DriverResult,
    ) -> Result<()> {
        self.context.submit(self.state, work, Until::Enqueued, uses, command).map(drop)
    }

    /// Enqueues a command that can be waited for. After an error it is not running.
    pub fn start<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnMut(Command<'_>) -> DriverResult,
    ) -> Result<Arc<Submission>> {
        self.context.schedule.faults.note(&uses);
        let submission = self.context.submit(self.state, work, Until::Submitted, uses, command)?;
        submission.ok_or_else(|| self.context.missing_event(self.state))
    }

    /// Runs a read, a write or a map to its end, so that the host's memory is free again.
    #[inline]
    pub fn complete<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnMut(Command<'_>) -> DriverResult,
    ) -> Result<()> {
        self.context.schedule.faults.note(&uses);
        match self.context.submit(self.state, work, Until::Done, uses, command)? {
            Some(submission) => self.context.wait(&submission),
            None => Ok(()),
        }
    }

    /// Waits for everything on the queue, and reports the faults of this thread's launches.
    pub fn finish(self) -> Result<()> {
        self.context.finish(self.state)?;
        self.context.report_faults(Taint::default())
    }
}

#[inline(never)]
fn listed<'u>(uses: impl IntoIterator<Item = Use<'u>>) -> SmallVec<[Use<'u>; 24]> {
    uses.into_iter().collect()
}

impl Context {
    #[inline(always)]
    fn submit<'u>(
        &self,
        queue: &Arc<QueueState>,
        work: Work<'_>,
        until: Until,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        mut command: impl FnMut(Command<'_>) -> DriverResult,
    ) -> Result<Option<Arc<Submission>>> {
        let schedule = &self.schedule;
        schedule.health.check()?;
        let queues = schedule.queues();
        let ordered = !queues.open.is_empty();
        if !ordered && until != Until::Submitted && schedule.tracer.is_none() {
            let blocks = until == Until::Done;
            let progress = if blocks { schedule.progress(queue) } else { Progress::default() };
            command(queue.raw.command().blocking(blocks))
                .map_err(|failure| self.explain(failure, queue, blocks))?;
            match work {
                Work::Kernel(name) => schedule.health.note_launch(name, queue),
                // A blocking write may return as soon as the driver has a copy of the data.
                Work::Transfer(..) if uses.into_iter().all(|used| used.writes) => {}
                // SAFETY: the command has run.
                _ if blocks => unsafe { schedule.reached(queue, progress) },
                _ => {}
            }
            return Ok(None);
        }
        self.submit_in_order(queue, work, until, ordered, &listed(uses), &mut command)
    }

    /// The caller holds the queues. Being apart keeps the usual path short.
    #[inline(never)]
    fn submit_in_order(
        &self,
        queue: &Arc<QueueState>,
        work: Work<'_>,
        until: Until,
        ordered: bool,
        uses: &[Use<'_>],
        command: &mut dyn FnMut(Command<'_>) -> DriverResult,
    ) -> Result<Option<Arc<Submission>>> {
        let schedule = &self.schedule;
        let _ordering = ordered.then(|| lock(&schedule.ordering));
        if let (Work::Kernel(name), Until::Enqueued, None) = (work, until, &schedule.tracer)
            && queue.kernels.is_none()
            && uses.iter().all(|used| used.order.is_private_to(queue))
        {
            command(queue.raw.command()).map_err(|failure| self.explain(failure, queue, false))?;
            schedule.health.note_launch(name, queue);
            let count = queue.private_launches.fetch_add(1, Ordering::Release) + 1;
            uses.iter().for_each(|used| used.order.note_private_launch(count));
            return Ok(None);
        }
        let mut waits = Submissions::new();
        for used in uses.iter().filter(|_| ordered) {
            used.order
                .share_with(queue, |home| self.with_event(home, &[], &mut |mark| mark.marker()))?;
            used.add_waits(queue, &mut waits);
        }
        let traced = schedule.tracer.as_ref().map(|tracer| (tracer, Instant::now()));
        let submission = self.with_event(queue, &waits, command)?;
        if let Work::Kernel(name) = work {
            schedule.health.note_launch(name, queue);
            queue.kernels.iter().for_each(|kept| lock(kept).push(Arc::clone(&submission)));
        }
        if ordered {
            uses.iter().for_each(|used| used.record(&submission));
        }
        if let Some((tracer, enqueued)) = traced {
            tracer.record(work, &submission, enqueued);
        }
        Ok(Some(submission))
    }

    fn with_event(
        &self,
        queue: &Arc<QueueState>,
        waits: &[Arc<Submission>],
        command: &mut dyn FnMut(Command<'_>) -> DriverResult,
    ) -> Result<Arc<Submission>> {
        let (mut event, progress) = (None, self.schedule.progress(queue));
        let events = waits.iter().map(|wait| &wait.event);
        waits
            .iter()
            .try_for_each(|wait| wait.flush())
            .and_then(|()| command(queue.raw.command().after(events).event_into(&mut event)))
            .map_err(|failure| self.explain(failure, queue, false))?;
        Ok(Arc::new(Submission {
            event: event.ok_or_else(|| self.missing_event(queue))?,
            queue: Arc::clone(queue),
            progress,
            flushed: AtomicBool::new(false),
        }))
    }

    /// Waits for one command. Even after an error it no longer uses the host's memory, unless the
    /// driver can finish nothing at all.
    pub fn wait(&self, submission: &Submission) -> Result<()> {
        let result = submission.event.wait().inspect_err(|_| _ = submission.queue.raw.finish());
        self.after_wait(result, &submission.queue, submission.progress)
    }

    /// Waits for everything on one queue. A kernel's fault is kept for a call that reports it.
    pub fn finish(&self, queue: &Arc<QueueState>) -> Result<()> {
        let collected = QueueRef { context: self, state: queue }.collect_faults(Taint::default());
        let progress = self.schedule.progress(queue);
        self.after_wait(queue.raw.finish(), queue, progress).and(collected)
    }

    pub fn finish_all(&self) -> Result<()> {
        let extra = self.schedule.queues().open.clone();
        extra.iter().chain([&self.default_state]).try_for_each(|queue| self.finish(queue))
    }

    fn after_wait(
        &self,
        result: DriverResult,
        queue: &QueueState,
        progress: Progress,
    ) -> Result<()> {
        self.schedule.health.check()?;
        result.map_err(|failure| self.explain(failure, queue, true))?;
        // SAFETY: the wait has succeeded.
        unsafe { self.schedule.reached(queue, progress) };
        if let Some(tracer) = &self.schedule.tracer {
            tracer.write_finished();
        }
        Ok(())
    }

    /// Fails if the device is lost.
    pub fn check_alive(&self) -> Result<()> {
        self.schedule.health.check()
    }

    #[cold]
    pub fn explain(&self, failure: DriverError, queue: &QueueState, waited: bool) -> Error {
        self.schedule.health.explain(failure, queue, waited, self.info.name())
    }

    #[cold]
    pub(super) fn missing_event(&self, queue: &QueueState) -> Error {
        let _ = queue.raw.finish();
        DriverError { call: "an enqueue that gave no event", status: opencl_sys::CL_INVALID_EVENT }
            .into()
    }

    pub(super) fn open_queue(&self, keeps_kernels: bool) -> Result<Arc<QueueState>> {
        self.check_alive()?;
        let mut queues = self.schedule.queues_mut();
        // What was enqueued with one queue has no events to wait for.
        if queues.open.is_empty() {
            self.finish(&self.default_state)?;
        }
        queues.opened += 1;
        let queue = QueueState::new(
            &self.raw,
            self.info,
            queues.opened,
            self.schedule.is_traced(),
            keeps_kernels,
        )?;
        queues.open.push(Arc::clone(&queue));
        Ok(queue)
    }

    pub(super) fn close_queue(&self, queue: &Arc<QueueState>) {
        // A queue that twice fails to finish may still be running. It stays open, so that later
        // commands wait for it.
        if let Err(error) = self.finish(queue).or_else(|_| self.finish(queue)) {
            tracing::warn!("{error}");
            return;
        }
        self.schedule.faults.forget_queue(queue);
        queue.closed.store(true, Ordering::Release);
        self.schedule.queues_mut().open.retain(|open| open.number != queue.number);
    }
}
