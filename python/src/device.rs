//! Devices, and how calls take turns on their queues and wait for them.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use clinch::{dynamic, raw};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::OrRaise;
use crate::process::{check_interruption, detached, is_exiting};

/// How long the exit waits for work that someone has already given up on.
const GRACE: Duration = Duration::from_secs(1);

/// What a call does on its device's queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Enqueue,
    /// It waits for the queue, so Ctrl-C must be heard until that is empty.
    Wait,
    /// It reads its data more than once, so no other thread's work may come between its commands.
    Exclusive,
    ExclusiveWait,
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Device {
    /// Closing a context waits for its work, where Ctrl-C could not be heard.
    pub inner: ManuallyDrop<clinch::Device>,
    turn: RwLock<()>,
    /// How many calls have enqueued work, and how many of those are known to have run.
    enqueued: AtomicU64,
    finished: AtomicU64,
    /// Whether another library enqueues here too.
    is_shared: AtomicBool,
    was_interrupted: AtomicBool,
}

impl Device {
    fn of(inner: clinch::Device) -> Self {
        Self {
            inner: ManuallyDrop::new(inner),
            turn: RwLock::default(),
            enqueued: 0.into(),
            finished: 0.into(),
            is_shared: false.into(),
            was_interrupted: false.into(),
        }
    }

    /// Runs what does not use the queue, such as a build.
    pub fn aside<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&clinch::Device) -> clinch::Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, || call(&self.inner))?.or_raise(py)
    }

    #[inline]
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: Work,
        call: impl FnOnce() -> clinch::Result<T> + Send,
    ) -> PyResult<T> {
        let waits = matches!(work, Work::Wait | Work::ExclusiveWait);
        if waits {
            self.wait_for_queue(py, None)?;
        }
        let result = detached(py, || {
            let is_alone = matches!(work, Work::Exclusive | Work::ExclusiveWait);
            let _turn = (
                (!is_alone).then(|| self.turn.read().unwrap_or_else(PoisonError::into_inner)),
                is_alone.then(|| self.turn.write().unwrap_or_else(PoisonError::into_inner)),
            );
            let result = call();
            self.enqueued.fetch_add(u64::from(!waits), Ordering::Release);
            result
        })?;
        // This is a later exit handler's work, which nothing else would wait for.
        if is_exiting() && !waits {
            self.wait_for_queue(py, None)?;
        }
        result.or_raise(py)
    }

    /// Holds no lock, since a signal's handler may use the device. False if `limit` passed first.
    fn wait_for_queue(&self, py: Python<'_>, limit: Option<Duration>) -> PyResult<bool> {
        let enqueued = self.enqueued.load(Ordering::Acquire);
        let is_idle = self.finished.load(Ordering::Acquire) == enqueued;
        if is_idle && !self.is_shared.load(Ordering::Relaxed) {
            return Ok(true);
        }
        let (start, mut interruption) = (Instant::now(), Ok(()));
        let has_ended = detached(py, || {
            let has_ended = dynamic::wait_unless(&self.inner.queue(), || {
                interruption = check_interruption();
                interruption.is_err() || limit.is_some_and(|limit| start.elapsed() > limit)
            });
            self.was_interrupted.store(matches!(has_ended, Ok(false)), Ordering::Relaxed);
            has_ended
        })?;
        if interruption.and_then(|()| has_ended.or_raise(py))? {
            self.finished.fetch_max(enqueued, Ordering::Release);
            return Ok(true);
        }
        Ok(false)
    }
}

#[pymethods]
impl Device {
    #[staticmethod]
    fn all(py: Python<'_>) -> PyResult<Vec<Self>> {
        Ok(detached(py, clinch::Device::all)?.or_raise(py)?.into_iter().map(Self::of).collect())
    }

    #[staticmethod]
    fn choose(py: Python<'_>, spec: Option<&str>) -> PyResult<usize> {
        let choose = || spec.map_or_else(clinch::Device::best, clinch::Device::select);
        detached(py, || choose().map(|device| device.index()))?.or_raise(py)
    }

    #[staticmethod]
    fn choose_for_rank(py: Python<'_>) -> PyResult<usize> {
        detached(py, || clinch::Device::for_local_rank().map(|device| device.index()))?.or_raise(py)
    }

    #[staticmethod]
    fn adopt(py: Python<'_>, queue: usize) -> PyResult<Self> {
        // SAFETY: the package passes only the address of a PyOpenCL queue that it holds.
        let inner = detached(py, || unsafe { raw::adopt_queue(queue as *mut _) })?.or_raise(py)?;
        Ok(Self { is_shared: true.into(), ..Self::of(inner) })
    }

    /// The address of its `cl_command_queue`.
    fn lend(&self, py: Python<'_>) -> PyResult<usize> {
        self.is_shared.store(true, Ordering::Relaxed);
        self.aside(py, |device| raw::with(&device.queue(), |handles| Ok(handles.queue() as usize)))
    }

    pub fn finish(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, Work::Wait, || self.inner.finish())
    }

    /// Waits, and leaves a fault for the next read or `finish`.
    pub fn wait(&self, py: Python<'_>) -> PyResult<()> {
        self.wait_for_queue(py, None).map(drop)
    }

    fn finish_at_exit(&self, py: Python<'_>) -> PyResult<()> {
        let limit = self.was_interrupted.load(Ordering::Relaxed).then_some(GRACE);
        if self.wait_for_queue(py, limit)? { self.finish(py) } else { Ok(()) }
    }

    fn release_memory(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, Work::Wait, || {
            clinch::algo::release_scratch(&self.inner);
            Ok(())
        })
    }

    fn memory_in_use(&self, py: Python<'_>) -> PyResult<u64> {
        self.aside(py, |device| Ok(device.memory_usage().in_use))
    }

    fn info<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (fields, info) = (PyDict::new(py), self.inner.info());
        macro_rules! fields {
            ($($name:ident)+) => { $(fields.set_item(stringify!($name), info.$name())?;)+ };
        }
        fields!(name vendor platform version driver_version extensions compute_units);
        fields!(global_memory local_memory max_group_size has_fp64 has_fp16 has_images);
        fields.set_item("kind", format!("{:?}", info.kind()).to_lowercase())?;
        fields.set_item("index", self.inner.index())?;
        Ok(fields)
    }
}
