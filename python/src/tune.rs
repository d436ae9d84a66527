//! The library's tuner, one trial at a time.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clinch::tune::{self, Candidate};
use pyo3::prelude::*;

use crate::device::{Device, Work};
use crate::error::{OrRaise, message, translate};
use crate::kernel::{Kernel, prepared_list};
use crate::process::{Handle, detached};
use crate::program::Options;
use crate::shape::{shape_of, with_extent};

#[derive(FromPyObject)]
struct Search {
    path: Option<PathBuf>,
    source: String,
    kernel: String,
    defines: Vec<(String, Vec<String>)>,
    local: Option<Vec<Vec<usize>>>,
    budget: Option<f64>,
    tolerance: Option<f64>,
}

/// The seconds; or else the class of the rejection, its reason, and any error behind it.
type Outcome = (Option<f64>, Option<String>, Option<String>, Option<PyErr>);

fn outcome(py: Python<'_>, candidate: &Candidate) -> PyResult<Outcome> {
    let Some(rejection) = candidate.rejection() else {
        return Ok((candidate.time().map(|time| time.as_secs_f64()), None, None, None));
    };
    let reason = rejection.error.as_ref().map_or_else(|| rejection.message.clone(), message);
    let error = rejection.error.as_ref().map(|error| translate(py, error)).transpose()?;
    Ok((None, Some(rejection.kind.to_string()), Some(reason), error))
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Tuner {
    inner: Handle<Mutex<tune::Tuner>>,
    device: Py<Device>,
}

#[pymethods]
impl Tuner {
    #[new]
    fn new(device: Py<Device>, search: Search, options: Options) -> Self {
        let (on, kernel, settings) = (&device.get().inner, &search.kernel, &options.for_library());
        let mut tuner = match (&search.path, options.checked) {
            (Some(path), true) => tune::Tuner::open_checked(on, path, kernel, settings),
            (None, true) => tune::Tuner::new_checked(on, &search.source, kernel, settings),
            // SAFETY: `checked=False` is the caller's promise that the kernels stay in bounds.
            (Some(path), false) => unsafe { tune::Tuner::open(on, path, kernel, settings) },
            // SAFETY: as above.
            (None, false) => unsafe { tune::Tuner::new(on, &search.source, kernel, settings) },
        };
        tuner = search.defines.iter().fold(tuner, |all, (name, values)| all.define(name, values));
        if let Some(sizes) = &search.local {
            // An empty list is an error, and not the launch's own size.
            tuner = tuner.local([0usize; 0]);
            tuner =
                sizes.iter().fold(tuner, |all, size| with_extent!(size, |size| all.local([size])));
        }
        if let Some(seconds) = search.budget {
            tuner = tuner.budget(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        tuner = search.tolerance.into_iter().fold(tuner, tune::Tuner::tolerance);
        Self { inner: Handle::new(Mutex::new(tuner)), device }
    }

    /// Tries the next candidate, if there is one.
    ///
    /// `prepare` gets its macros, group size and kernel, which is `None` if it did not build. It
    /// gives the launch's size and prepared arguments, or a reason to leave it out.
    fn step(&self, py: Python<'_>, prepare: &Bound<'_, PyAny>) -> PyResult<Option<Outcome>> {
        // The package steps from one thread, so this never waits.
        let tuner = &mut *self.inner.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(trial) = detached(py, || tuner.next_trial())?.or_raise(py)? else {
            return Ok(None);
        };
        let (choice, kernel) = (trial.choice(), trial.kernel().ok());
        let handle = kernel.clone().map(|kernel| Kernel::of(kernel, self.device.clone_ref(py)));
        let plan = prepare.call1((Vec::from_iter(choice.defines()), choice.local(), handle))?;
        let candidate = match (kernel, plan.extract::<(Bound<PyAny>, Vec<Bound<PyAny>>)>()) {
            (Some(kernel), Ok((shape, given))) => {
                let (shape, mut args) = (shape_of(&shape)?, prepared_list(&kernel, &given)?);
                let launch = || trial.launch_with(shape, &mut args);
                self.device.get().run(py, Work::ExclusiveWait, launch)?
            }
            _ => trial.reject(plan),
        };
        outcome(py, candidate).map(Some)
    }
}
