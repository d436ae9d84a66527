//! Points in a queue, to wait for and to time.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use opencl_sys::CL_PROFILING_COMMAND_END;

use super::{QueueRef, Submission, Taint, Work};
use crate::driver::{DriverResult, Event};
use crate::error::error;
use crate::{Device, Result};

/// A point in a queue, made by [`Queue::mark`](crate::Queue::mark).
///
/// ```
/// # let device = clinch::Device::best()?;
/// # let mut buffer = clinch::Buffer::<f32>::zeroed(&device, 1024)?;
/// let start = device.queue().mark()?;
/// buffer.fill(1.0)?;
/// let end = device.queue().mark()?;
/// println!("the fill took {:?}", end.since(&start)?);
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone)]
pub struct Mark {
    submission: Arc<Submission>,
    /// A command on the queue's clock, which has run once the submission has.
    stamp: Arc<Event>,
    device: Device,
}

/// Has the queue's clock note the time once `point` is reached.
fn stamp(
    QueueRef { context, state }: QueueRef<'_>,
    point: &Submission,
) -> DriverResult<Option<Event>> {
    let clock = match state.clock.get() {
        Some(clock) => clock,
        None => {
            let clock = context.raw.queue(true, false)?;
            state.clock.get_or_init(|| clock)
        }
    };
    point.flush()?;
    // NVIDIA gives no time to a marker that waits for another queue, so a second one follows it.
    clock.command().after([&point.event].into_iter()).marker()?;
    let mut stamp = None;
    clock.command().event_into(&mut stamp).marker()?;
    clock.flush().map(|()| stamp)
}

impl Mark {
    pub(super) fn new(queue: QueueRef<'_>, device: &Device) -> Result<Self> {
        let QueueRef { context, state } = queue;
        queue.collect_faults(Taint::default())?;
        let point = queue.start(Work::Bookkeeping, [], |command| command.marker())?;
        let stamp = stamp(queue, &point)
            .map_err(|failure| context.explain(failure, state, false))?
            .ok_or_else(|| context.missing_event(state))?;
        // Later work waits for the stamp, which it could otherwise keep from running.
        let submission = queue
            .start(Work::Bookkeeping, [], |command| command.after([&stamp].into_iter()).marker())?;
        Ok(Self { submission, stamp: Arc::new(stamp), device: device.clone() })
    }

    /// Waits until everything before the mark has run.
    ///
    /// It fails if a checked kernel that this thread launched has had a fault.
    pub fn wait(&self) -> Result<()> {
        let context = self.device.context()?;
        context.wait(&self.submission)?;
        context.report_faults(Taint::default())
    }

    /// Whether everything before the mark has run. It does not wait.
    pub fn is_reached(&self) -> Result<bool> {
        let context = self.device.context()?;
        context.check_alive()?;
        let result = self.submission.flush().and_then(|()| self.submission.event.is_complete());
        result.map_err(|failure| context.explain(failure, &self.submission.queue, true))
    }

    /// Waits for both marks, and gives the time between them on the device's clock.
    ///
    /// It is zero if `earlier` was reached later.
    pub fn since(&self, earlier: &Mark) -> Result<Duration> {
        if self.device != earlier.device {
            return Err(error!(
                Argument,
                "the marks are of two devices, {} and {}, whose clocks differ; time each device by itself",
                self.device,
                self.device.contrast(&earlier.device)
            ));
        }
        let time = |mark: &Mark| -> Result<u64> {
            mark.wait()?;
            Ok(mark.stamp.time(CL_PROFILING_COMMAND_END)?)
        };
        match (time(earlier)?, time(self)?) {
            // Early releases of rusticl answer with the same small number for every command.
            (0..=3, 0..=3) => Err(error!(
                Unsupported,
                "the driver of {} keeps no times; use the host's clock around `Mark::wait`",
                self.device
            )),
            (start, end) => {
                let elapsed = self.device.info().nanoseconds(end.saturating_sub(start));
                Ok(Duration::from_nanos(elapsed.try_into().unwrap_or(u64::MAX)))
            }
        }
    }
}

impl fmt::Debug for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mark").field("queue", &self.submission.queue.number).finish_non_exhaustive()
    }
}
