//! Telling a late fault apart from the call that happened to meet it.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::QueueState;
use crate::driver::DriverError;
use crate::sync::lock;
use crate::text::quoted;
use crate::{Error, ErrorKind, Result};

const REMEMBERED_KERNELS: usize = 16;

/// The kernels that nobody has waited for yet, and whether the device still works.
#[derive(Default)]
pub(super) struct Health {
    launches: AtomicU64,
    unconfirmed: Mutex<Vec<Launched>>,
    /// The address of the latest kernel's name, if it went to the default queue and nobody has read
    /// the count since. Noting it again would change no answer.
    just_noted: AtomicUsize,
    lost: OnceLock<Error>,
}

struct Launched {
    kernel: Arc<str>,
    queue: u64,
    /// The count of launches just after its latest.
    latest: u64,
}

impl Health {
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.lost.get() {
            None => Ok(()),
            Some(error) => Err(error.clone()),
        }
    }

    /// The count to [`confirm`](Self::confirm) once what is enqueued now has run.
    #[inline]
    pub fn launches(&self) -> u64 {
        self.just_noted.store(0, Ordering::Relaxed);
        self.launches.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn note_launch(&self, kernel: &Arc<str>, queue: &QueueState) {
        let address = if queue.number == 0 { kernel.as_ptr().addr() } else { 0 };
        if address == 0 || address != self.just_noted.load(Ordering::Relaxed) {
            self.note_another(kernel, queue, address);
        }
    }

    fn note_another(&self, kernel: &Arc<str>, queue: &QueueState, address: usize) {
        let mut unconfirmed = lock(&self.unconfirmed);
        let latest = self.launches() + 1;
        self.just_noted.store(address, Ordering::Relaxed);
        self.launches.store(latest, Ordering::Relaxed);
        match unconfirmed
            .iter_mut()
            .find(|seen| Arc::ptr_eq(&seen.kernel, kernel) && seen.queue == queue.number)
        {
            Some(seen) => seen.latest = latest,
            None => {
                if unconfirmed.len() == REMEMBERED_KERNELS {
                    unconfirmed.remove(0);
                }
                unconfirmed.push(Launched {
                    kernel: Arc::clone(kernel),
                    queue: queue.number,
                    latest,
                });
            }
        }
    }

    /// Notes that what was on `queue` when the count was `launches` has run well.
    pub fn confirm(&self, queue: &QueueState, launches: u64) {
        lock(&self.unconfirmed).retain(|seen| seen.queue != queue.number || seen.latest > launches);
    }

    /// Turns a fault on `queue` into an error, and finds out whether the device is lost.
    #[cold]
    pub fn explain(
        &self,
        failure: DriverError,
        queue: &QueueState,
        waited: bool,
        device: &str,
    ) -> Error {
        let error = Error::from(failure);
        if !waited && !failure.may_follow_a_crash() {
            return error;
        }
        let kernels: Vec<Arc<str>> =
            lock(&self.unconfirmed).iter().map(|seen| Arc::clone(&seen.kernel)).collect();
        let suspects = if kernels.is_empty() {
            String::new()
        } else {
            format!(
                "\nKernels launched since the last good wait: {}. To find a stray write, run with CLINCH_CHECK=1.",
                quoted(kernels)
            )
        };
        // These codes have harmless causes too; a queue that cannot be finished tells them apart.
        if failure.may_follow_a_crash() && queue.raw.finish().is_err() {
            let message = format!(
                "the device `{device}` is lost, and stays so until the process restarts: {failure}{suspects}"
            );
            let lost = Error::new(ErrorKind::DeviceLost, message).with_status(error.status());
            return self.lost.get_or_init(|| lost).clone();
        }
        Error::new(error.kind(), format!("{failure}{suspects}")).with_status(error.status())
    }
}
