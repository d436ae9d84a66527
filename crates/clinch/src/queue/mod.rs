//! Queues, and the order of work across them.

mod faults;
mod health;
mod mark;
mod order;
mod schedule;
mod state;
mod timed;

use std::fmt;
use std::sync::Arc;

#[cfg(test)]
pub(crate) use faults::RecordArgument;
pub(crate) use faults::{FaultReader, Taint};
pub use mark::Mark;
pub(crate) use order::{Order, Use};
pub(crate) use schedule::{Schedule, Work};
pub(crate) use state::{QueueState, Submission};

use crate::device::Context;
use crate::error::error;
use crate::{Device, Result};

/// A sequence of commands on a device. Commands on one queue run in order; queues run side by side.
///
/// Where two queues use the same buffer, and one of them writes it, the later command waits for
/// the earlier one. That takes a driver event for each command while a device has a second queue,
/// except for launches on buffers that one queue has long had to itself. Clones name the same queue.
///
/// ```
/// use clinch::{Buffer, Device, Queue};
///
/// let device = Device::best()?;
/// let copies = Queue::new(&device)?;
/// let mut buffer = Buffer::<u32>::zeroed(&device, 3)?;
/// let upload = copies.write(&mut buffer, vec![1, 2, 3])?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 3]); // the default queue waits for the upload
/// let reusable: Vec<u32> = upload.wait()?;
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    /// `None` for the default queue.
    extra: Option<Arc<Extra>>,
    device: Device,
}

struct Extra {
    state: Arc<QueueState>,
    device: Device,
}

/// Where a command goes: a context and one of its queues.
#[derive(Clone, Copy)]
pub(crate) struct QueueRef<'a> {
    pub context: &'a Context,
    pub state: &'a Arc<QueueState>,
}

impl Context {
    #[inline]
    pub fn default_queue(&self) -> QueueRef<'_> {
        QueueRef { context: self, state: &self.default_state }
    }
}

impl Queue {
    /// Makes a further queue. The first one waits for the work on the default queue, and dropping
    /// a queue waits for its own.
    pub fn new(device: &Device) -> Result<Self> {
        Self::open(device, false)
    }

    fn open(device: &Device, keeps_kernels: bool) -> Result<Self> {
        let state = device.context()?.open_queue(keeps_kernels)?;
        Ok(Self {
            extra: Some(Arc::new(Extra { state, device: device.clone() })),
            device: device.clone(),
        })
    }

    pub(crate) fn default_of(device: &Device) -> Self {
        Self { extra: None, device: device.clone() }
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Marks the present end of the queue.
    pub fn mark(&self) -> Result<Mark> {
        Mark::new(self.borrowed()?, &self.device)
    }

    /// Makes the driver start what is queued, without waiting for it.
    pub fn flush(&self) -> Result<()> {
        let QueueRef { context, state } = self.borrowed()?;
        context.check_alive()?;
        state.raw.flush().map_err(|failure| context.explain(failure, state, false))
    }

    /// Waits until everything on this queue has run.
    ///
    /// It fails if a checked kernel that this thread launched has had a fault.
    pub fn finish(&self) -> Result<()> {
        self.borrowed()?.finish()
    }

    #[inline]
    pub(crate) fn borrowed(&self) -> Result<QueueRef<'_>> {
        let context = self.device.context()?;
        Ok(self
            .extra
            .as_ref()
            .map_or(context.default_queue(), |extra| QueueRef { context, state: &extra.state }))
    }

    /// The queue for work on memory of `owner`, which must be this queue's device.
    pub(crate) fn borrowed_for(&self, owner: Option<&Device>) -> Result<QueueRef<'_>> {
        match owner {
            Some(owner) if *owner != self.device => Err(error!(
                Argument,
                "the queue belongs to {}, but the memory is on {}; use a queue of the memory's device",
                self.device,
                self.device.contrast(owner)
            )),
            _ => self.borrowed(),
        }
    }
}

impl Drop for Extra {
    fn drop(&mut self) {
        if let Ok(context) = self.device.context() {
            context.close_queue(&self.state);
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.extra.as_ref().map_or(0, |extra| extra.state.number);
        f.debug_struct("Queue").field("number", &number).field("device", &self.device).finish()
    }
}
