//! The one way that commands reach a driver queue.
//!
//! While a device has one queue, commands are simply enqueued in order, with no events. With
//! several, each command gets an event, and waits for those that its uses conflict with.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Instant;

use super::health::Health;
use super::order::Tickets;
use super::{Lane, Line, Ticket, Use};
use crate::device::Context;
use crate::driver::{Answer, Command, Fault};
use crate::sync::lock;
use crate::trace::Tracer;
use crate::{DeviceInfo, Error, Result};

pub(crate) struct Schedule {
    /// Every submission holds this shared, so none is under way when the first extra queue opens.
    lines: RwLock<ExtraLines>,
    /// Makes reading the waits, enqueuing and recording one step.
    ordering: Mutex<()>,
    health: Health,
    tracer: Option<Tracer>,
}

#[derive(Default)]
struct ExtraLines {
    open: Vec<Arc<Line>>,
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
    Ticketed,
    Done,
}

impl Schedule {
    pub fn new(info: &DeviceInfo) -> Result<Self> {
        Ok(Self {
            lines: RwLock::default(),
            ordering: Mutex::new(()),
            health: Health::default(),
            tracer: Tracer::for_device(info)?,
        })
    }

    /// Whether the timeline is on, which needs the times of every command.
    pub fn is_traced(&self) -> bool {
        self.tracer.is_some()
    }

    #[inline]
    fn lines(&self) -> RwLockReadGuard<'_, ExtraLines> {
        self.lines.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn lines_mut(&self) -> RwLockWriteGuard<'_, ExtraLines> {
        self.lines.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lane<'_> {
    /// Enqueues a command.
    #[inline(always)]
    pub fn enqueue<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnOnce(Command<'_>) -> Answer,
    ) -> Result<()> {
        self.context.submit(self.line, work, Until::Enqueued, uses, command).map(drop)
    }

    /// Enqueues a command that can be waited for. After an error it is not running.
    pub fn start<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnOnce(Command<'_>) -> Answer,
    ) -> Result<Arc<Ticket>> {
        let ticket = self.context.submit(self.line, work, Until::Ticketed, uses, command)?;
        ticket.ok_or_else(|| self.context.missing_event(self.line))
    }

    /// Runs a read, a write or a map to its end, so that the host's memory is free again.
    #[inline]
    pub fn complete<'u>(
        self,
        work: Work<'_>,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnOnce(Command<'_>) -> Answer,
    ) -> Result<()> {
        match self.context.submit(self.line, work, Until::Done, uses, command)? {
            Some(ticket) => self.context.wait(&ticket),
            None => Ok(()),
        }
    }
}

impl Context {
    #[inline(always)]
    fn submit<'u>(
        &self,
        line: &Arc<Line>,
        work: Work<'_>,
        until: Until,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnOnce(Command<'_>) -> Answer,
    ) -> Result<Option<Arc<Ticket>>> {
        let schedule = &self.schedule;
        schedule.health.check()?;
        let lines = schedule.lines();
        let ordered = !lines.open.is_empty();
        if !ordered && until != Until::Ticketed && schedule.tracer.is_none() {
            let blocks = until == Until::Done;
            let launches = if blocks { schedule.health.launches() } else { 0 };
            command(line.raw.command().blocking(blocks))
                .map_err(|fault| self.explain(fault, line, blocks))?;
            match work {
                Work::Kernel(name) => schedule.health.note_launch(name, line),
                // A blocking write may return as soon as the driver has a copy of the data.
                _ if blocks && uses.into_iter().any(|used| !used.writes) => {
                    schedule.health.confirm(line, launches)
                }
                _ => {}
            }
            return Ok(None);
        }
        self.submit_with_event(line, work, ordered, uses, command).map(Some)
    }

    /// The caller holds the lines. Being apart keeps the usual path short.
    #[inline(never)]
    fn submit_with_event<'u>(
        &self,
        line: &Arc<Line>,
        work: Work<'_>,
        ordered: bool,
        uses: impl IntoIterator<Item = Use<'u>> + Clone,
        command: impl FnOnce(Command<'_>) -> Answer,
    ) -> Result<Arc<Ticket>> {
        let schedule = &self.schedule;
        let _ordering = ordered.then(|| lock(&schedule.ordering));
        let mut waits = Tickets::new();
        if ordered {
            uses.clone().into_iter().for_each(|used| used.add_waits(line, &mut waits));
        }
        let traced = schedule.tracer.as_ref().map(|tracer| (tracer, Instant::now()));
        let mut event = None;
        waits
            .iter()
            .try_for_each(|wait| wait.flush())
            .and_then(|()| {
                command(
                    line.raw
                        .command()
                        .after(waits.iter().map(|wait| &wait.event))
                        .event_into(&mut event),
                )
            })
            .map_err(|fault| self.explain(fault, line, false))?;
        if let Work::Kernel(name) = work {
            schedule.health.note_launch(name, line);
        }
        let event = event.ok_or_else(|| self.missing_event(line))?;
        let launches = schedule.health.launches();
        let ticket = Arc::new(Ticket {
            event,
            line: Arc::clone(line),
            launches,
            flushed: AtomicBool::new(false),
        });
        if ordered {
            uses.into_iter().for_each(|used| used.record(&ticket));
        }
        if let Some((tracer, enqueued)) = traced {
            tracer.record(work, &ticket, enqueued);
        }
        Ok(ticket)
    }

    /// Waits for one command. Even after an error it no longer uses the host's memory, unless the
    /// driver can finish nothing at all.
    pub fn wait(&self, ticket: &Ticket) -> Result<()> {
        let answer = ticket.event.wait().inspect_err(|_| _ = ticket.line.raw.finish());
        self.after_wait(answer, &ticket.line, ticket.launches)
    }

    /// Waits for everything on one queue.
    pub fn finish(&self, line: &Line) -> Result<()> {
        let launches = self.schedule.health.launches();
        self.after_wait(line.raw.finish(), line, launches)
    }

    pub fn finish_all(&self) -> Result<()> {
        let extra = self.schedule.lines().open.clone();
        extra.iter().chain([&self.default_line]).try_for_each(|line| self.finish(line))
    }

    fn after_wait(&self, answer: Answer, line: &Line, launches: u64) -> Result<()> {
        self.schedule.health.check()?;
        answer.map_err(|fault| self.explain(fault, line, true))?;
        self.schedule.health.confirm(line, launches);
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
    pub fn explain(&self, fault: Fault, line: &Line, waited: bool) -> Error {
        self.schedule.health.explain(fault, line, waited, self.info.name())
    }

    #[cold]
    pub(super) fn missing_event(&self, line: &Line) -> Error {
        let _ = line.raw.finish();
        Fault { call: "an enqueue that gave no event", status: opencl_sys::CL_INVALID_EVENT }.into()
    }

    pub(super) fn open_line(&self) -> Result<Arc<Line>> {
        self.check_alive()?;
        let mut lines = self.schedule.lines_mut();
        // What was enqueued with one queue has no events to wait for.
        if lines.open.is_empty() {
            self.finish(&self.default_line)?;
        }
        lines.opened += 1;
        let line = Line::new(&self.raw, self.info, lines.opened, self.schedule.is_traced())?;
        lines.open.push(Arc::clone(&line));
        Ok(line)
    }

    pub(super) fn close_line(&self, line: &Line) {
        // A queue that twice fails to finish may still be running. It stays open, so that later
        // commands wait for it.
        if let Err(error) = self.finish(line).or_else(|_| self.finish(line)) {
            tracing::warn!("{error}");
            return;
        }
        line.closed.store(true, Ordering::Release);
        self.schedule.lines_mut().open.retain(|open| open.number != line.number);
    }
}
