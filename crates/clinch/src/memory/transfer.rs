//! Transfers on a chosen queue that do not block.

use std::fmt;
use std::mem::ManuallyDrop;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytemuck::Pod;

use super::{Slice, host};
use crate::driver::Signal;
use crate::queue::{Submission, Taint, Work};
use crate::sync::lock;
use crate::{Device, Error, ErrorWith, Queue, Result};

/// A transfer under way, which owns its host memory and gives it back when it is done.
///
/// [`wait`](Self::wait) for it, or `.await` it on any executor. Dropping it waits; forgetting it
/// leaks the vector, and is otherwise harmless.
#[must_use = "dropping a transfer waits for it"]
pub struct Transfer<T> {
    host: Vec<T>,
    /// Whether the driver only reads `host`.
    is_upload: bool,
    /// The checked launches that a download depends on. `None` where no fault can be returned.
    taint: Option<Taint>,
    running: Option<(Arc<Submission>, Device)>,
    signal: Option<Arc<Mutex<Signal>>>,
}

impl Queue {
    /// Starts replacing the elements of `target` with `host`, which must have the same length.
    ///
    /// If it cannot start, the error gives the vector back.
    pub fn write<T: Pod>(
        &self,
        target: &mut Slice<T>,
        host: Vec<T>,
    ) -> Result<Transfer<T>, ErrorWith<Vec<T>>> {
        Transfer::start(self, host, None, |host| {
            target.require_len(host.len(), "the vector")?;
            let (queue, region) = (self.borrowed_for(target.device())?, target.region());
            let Some(block) = region.block().filter(|_| region.bytes > 0) else {
                return Ok(None);
            };
            queue.collect_faults(Taint::default())?;
            let work = Work::Transfer("upload", region.bytes);
            // SAFETY: the `Transfer` owns the vector, and neither changes nor frees it before it has waited.
            let submission = region.overwriting(queue, block, || unsafe {
                queue.start(work, [block.order.write()], |command| {
                    command.write(&block.mem, region.offset, host.as_ptr().cast(), region.bytes)
                })
            });
            submission.map(Some)
        })
    }

    /// Starts copying the elements of `source` into `host`, which is resized to hold them.
    ///
    /// If it cannot start, the error gives the vector back.
    pub fn read<T: Pod>(
        &self,
        source: &Slice<T>,
        host: Vec<T>,
    ) -> Result<Transfer<T>, ErrorWith<Vec<T>>> {
        Transfer::start(self, host, Some(source.region().taint()), |host| {
            let (queue, region) = (self.borrowed_for(source.device())?, source.region());
            host::reserve(host, source.len())?;
            let kept = host.len().min(source.len());
            // SAFETY: there is room for `source.len()` elements.
            unsafe { host.as_mut_ptr().add(kept).write_bytes(0, source.len() - kept) };
            let submission = region.block().filter(|_| region.bytes > 0).map(|block| {
                region.prepare(queue, false)?;
                queue.collect_faults(region.taint())?;
                let work = Work::Transfer("download", region.bytes);
                // SAFETY: the `Transfer` owns the vector, and neither shows nor frees it before it has waited.
                queue.start(work, [block.order.read()], |command| unsafe {
                    command.read(&block.mem, region.offset, host.as_mut_ptr().cast(), region.bytes)
                })
            });
            let submission = submission.transpose()?;
            // SAFETY: the new elements were zeroed, and zero bytes are a `T`.
            unsafe { host.set_len(source.len()) };
            Ok(submission)
        })
    }

    /// [`Slice::fill`], on this queue.
    pub fn fill<T: Pod>(&self, target: &mut Slice<T>, value: T) -> Result<()> {
        let (queue, region) = (self.borrowed_for(target.device())?, target.region());
        if region.bytes == 0 { Ok(()) } else { region.fill(queue, bytemuck::bytes_of(&value)) }
    }

    /// [`Slice::copy_from`], on this queue, which must be of `target`'s device.
    pub fn copy<T: Pod>(&self, source: &Slice<T>, target: &mut Slice<T>) -> Result<()> {
        target.require_len(source.len(), "the source")?;
        target.region().copy_from(self.borrowed_for(target.device())?, source.region())
    }
}

impl<T> Transfer<T> {
    /// `enqueue` gives no submission if there is nothing to move, and leaves nothing running if it fails.
    fn start(
        queue: &Queue,
        mut host: Vec<T>,
        downloaded: Option<Taint>,
        enqueue: impl FnOnce(&mut Vec<T>) -> Result<Option<Arc<Submission>>>,
    ) -> Result<Self, ErrorWith<Vec<T>>> {
        let submission = match enqueue(&mut host) {
            Ok(submission) => submission.inspect(|submission| submission.start()),
            Err(error) => return Err(error.with(host)),
        };
        let running = submission.map(|submission| (submission, queue.device().clone()));
        let (is_upload, taint) = (downloaded.is_none(), Some(downloaded.unwrap_or_default()));
        Ok(Self { host, is_upload, taint, running, signal: None })
    }

    /// Waits until the transfer is done, and gives the vector back.
    ///
    /// If the driver fails meanwhile the vector is lost, which [`Self::wait_or_recover`] avoids.
    pub fn wait(mut self) -> Result<Vec<T>> {
        self.finish()
    }

    fn finish(&mut self) -> Result<Vec<T>> {
        self.finish_with(|_| Vec::new()).map_err(Error::from)
    }

    /// `substitute` makes what is given back for a vector that the driver may still be using.
    fn finish_with(
        &mut self,
        substitute: impl FnOnce(&Vec<T>) -> Vec<T>,
    ) -> Result<Vec<T>, ErrorWith<Vec<T>>> {
        let Some((submission, device)) = self.running.take() else {
            return Ok(std::mem::take(&mut self.host));
        };
        let waited = device.context().and_then(|context| {
            context.wait(&submission)?;
            Ok(self.taint.map_or(Ok(()), |taint| context.report_faults(taint)))
        });
        let host = std::mem::take(&mut self.host);
        match waited {
            Ok(Ok(())) => Ok(host),
            Ok(Err(fault)) => Err(fault.with(host)),
            Err(error) if submission.queue.raw.finish().is_ok() => Err(error.with(host)),
            // A driver that can finish nothing may still be using the vector.
            Err(error) => Err(error.with(substitute(&ManuallyDrop::new(host)))),
        }
    }
}

impl<T: Pod> Transfer<T> {
    /// As [`wait`](Self::wait), but the error gives the vector back too.
    ///
    /// After a failed write it holds what it did. After a failed read it has the source's length,
    /// and its values mean nothing.
    pub fn wait_or_recover(mut self) -> Result<Vec<T>, ErrorWith<Vec<T>>> {
        let is_upload = self.is_upload;
        self.finish_with(|host| match is_upload {
            true => host.clone(),
            false => bytemuck::zeroed_vec(host.len()),
        })
    }
}

/// The elements are on the heap, so the transfer may move.
impl<T> Unpin for Transfer<T> {}

impl<T> Future for Transfer<T> {
    type Output = Result<Vec<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let this = &mut *self;
        if let Some((submission, _)) = &this.running {
            let is_first = this.signal.is_none();
            let signal = this.signal.get_or_insert_default();
            let waker = context.waker().clone();
            let previous = lock(signal).waker.replace(waker);
            drop(previous);
            // Without a flush or a callback nothing would wake the task, so then it blocks instead.
            let will_wake = submission.flush().is_ok()
                && (!is_first || submission.event.signal_when_done(signal).is_ok());
            if will_wake && submission.event.is_complete() == Ok(false) && !lock(signal).fired {
                return Poll::Pending;
            }
        }
        Poll::Ready(this.finish())
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        self.taint = None;
        if let Err(error) = self.finish() {
            tracing::warn!("{error}");
        }
    }
}

impl<T> fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").field("len", &self.host.len()).finish_non_exhaustive()
    }
}
