//! The one way into the library: with the GIL released, and only while the driver may be used.
//!
//! A driver survives neither a fork nor an exit in the middle of a call.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use clinch::ErrorKind;
use pyo3::exceptions::PySystemExit;
use pyo3::prelude::*;

use crate::error::refusal;

/// A driver's compiler recurses on its caller's stack, and `threading.stack_size` goes down to 32 KiB.
const LEAST_STACK: usize = 1 << 20;
const SPARE_STACK: usize = 16 << 20;

static IS_FORKED: AtomicBool = AtomicBool::new(false);
static IS_EXITING: AtomicBool = AtomicBool::new(false);
static HAS_CALLED: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);

thread_local!(static RUNS_THE_EXIT: Cell<bool> = const { Cell::new(false) });

/// To be called in the child of a fork, which lacks the driver's threads.
#[pyfunction]
pub fn note_fork() {
    IS_FORKED.store(HAS_CALLED.load(Ordering::Relaxed), Ordering::Relaxed);
}

/// Turns other threads away from now on. False if this process has no driver to wait for.
#[pyfunction]
pub fn begin_exit() -> bool {
    RUNS_THE_EXIT.set(true);
    IS_EXITING.store(true, Ordering::Relaxed);
    !IS_FORKED.load(Ordering::Relaxed)
}

#[pyfunction]
pub fn calls_in_progress() -> usize {
    CALLS.load(Ordering::Acquire)
}

#[inline]
pub fn is_exiting() -> bool {
    IS_EXITING.load(Ordering::Relaxed)
}

/// Fails if this thread should stop, for the exit or for a signal such as Ctrl-C.
pub fn check_interruption() -> PyResult<()> {
    require_before_exit()?;
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}

/// `SystemExit` ends a daemon thread quietly.
#[inline]
fn require_before_exit() -> PyResult<()> {
    if is_exiting() && !RUNS_THE_EXIT.get() { Err(PySystemExit::new_err(())) } else { Ok(()) }
}

struct Call;

impl Call {
    /// It is counted under the GIL, so none starts unseen after `begin_exit`.
    #[inline]
    fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
        CALLS.fetch_add(1, Ordering::Relaxed);
        py.detach(|| {
            let _counted = Self;
            stacker::maybe_grow(LEAST_STACK, SPARE_STACK, work)
        })
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        CALLS.fetch_sub(1, Ordering::Release);
    }
}

#[inline]
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    if IS_FORKED.load(Ordering::Relaxed) {
        let problem = "this process was forked after OpenCL was first used, which breaks drivers";
        let fix = "start processes with `multiprocessing.get_context(\"spawn\")`";
        return Err(refusal(py, ErrorKind::Unsupported, problem, fix));
    }
    require_before_exit()?;
    HAS_CALLED.store(true, Ordering::Relaxed);
    Ok(Call::run(py, work))
}

/// One of the library's objects. Freeing it can wait for the device, so that is a call too.
pub struct Handle<T: Send>(ManuallyDrop<T>);

impl<T: Send> Handle<T> {
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T: Send> Deref for Handle<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Send> Drop for Handle<T> {
    fn drop(&mut self) {
        if !IS_FORKED.load(Ordering::Relaxed) && !is_exiting() {
            // SAFETY: the field is not used again.
            let value = unsafe { ManuallyDrop::take(&mut self.0) };
            Python::try_attach(|py| Call::run(py, || drop(value)));
        }
    }
}
