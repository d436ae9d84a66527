//! Finding the macros and the group size with which a kernel is fastest.
//!
//! ```
//! use clinch::tune::Tuner;
//! use clinch::{Buffer, BuildOptions, Device, Launch};
//!
//! let (device, n) = (Device::best()?, 64u32);
//! let a = Buffer::filled(&device, 64 * 64, 1.0f32)?;
//! let mut c = Buffer::<f32>::zeroed(&device, 64 * 64)?;
//! let (file, options) = ("examples/kernels/matmul.cl", BuildOptions::new());
//! let mut tuner = Tuner::open_checked(&device, file, "multiply", &options).define("TILE", [4, 8]);
//! while let Some(trial) = tuner.next_trial()? {
//!     let tile: usize = trial.choice().parse("TILE")?;
//!     let shape = Launch::covering([64, 64], [tile, tile]);
//!     println!("{}", trial.launch(shape, (&a, &a, &mut c, n, n, n))?);
//! }
//! let fastest = tuner.best().map(|best| best.choice().apply(options));
//! # assert!(fastest.is_some());
//! # Ok::<(), clinch::Error>(())
//! ```
//!
//! Each candidate runs once with checks, and what it writes is compared with the first clean one's.
//! Then it is timed. You can leave the loop at any time, and keep the results.

mod candidate;
mod difference;
mod model;
mod outputs;
mod search;
mod space;
mod trial;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use candidate::{Candidate, Choice, Rejection, RejectionKind};
use search::Search;
use space::Space;
pub use trial::Trial;

use crate::error::error;
use crate::program::SOURCE_NAME;
use crate::{BuildOptions, Device, ErrorKind, Extent, Kernel, Program, Result};

/// Gives a [`Trial`] for each candidate, and keeps what they measure.
///
/// A mistake in its settings is reported by [`next_trial`](Self::next_trial).
#[must_use]
pub struct Tuner {
    device: Device,
    path: PathBuf,
    source: Option<String>,
    kernel: String,
    options: BuildOptions,
    times_checked: bool,
    space: Space,
    budget: Option<Duration>,
    tolerance: Option<f64>,
    repeat: Option<usize>,
    search: Search,
    started: Option<Instant>,
    /// In the order of their trials.
    candidates: Vec<Candidate>,
    /// The first clean candidate, and what it wrote.
    reference: Option<(Choice, Vec<Vec<u8>>)>,
    /// Candidates that differ only in their groups share it.
    latest: Option<Build>,
}

struct Build {
    defines: Vec<(String, String)>,
    checked: Result<Kernel>,
    timed: Option<Kernel>,
}

impl Tuner {
    /// For the kernel called `kernel` in `source`, timed as [`Program::build_checked`] runs it.
    ///
    /// The tried macros replace those of `options`, whose [`checks`](BuildOptions::checks) are added
    /// to each candidate's first run.
    pub fn new_checked(
        device: &Device,
        source: &str,
        kernel: &str,
        options: &BuildOptions,
    ) -> Self {
        let tuner = Self::open_checked(device, SOURCE_NAME, kernel, options);
        Self { source: Some(source.to_owned()), ..tuner }
    }

    /// As [`new_checked`](Self::new_checked), but the kernel is timed as it is written.
    ///
    /// # Safety
    /// A candidate that ran clean is run again without checks, on the same input. It must then stay
    /// in bounds too, as it does unless an index comes from a race or from undefined behaviour.
    pub unsafe fn new(device: &Device, source: &str, kernel: &str, options: &BuildOptions) -> Self {
        Self { times_checked: false, ..Self::new_checked(device, source, kernel, options) }
    }

    /// As [`new`](Self::new), for the file at `path`.
    ///
    /// # Safety
    /// As for [`new`](Self::new).
    pub unsafe fn open(
        device: &Device,
        path: impl AsRef<Path>,
        kernel: &str,
        options: &BuildOptions,
    ) -> Self {
        Self { times_checked: false, ..Self::open_checked(device, path, kernel, options) }
    }

    /// As [`new_checked`](Self::new_checked), for the file at `path`.
    pub fn open_checked(
        device: &Device,
        path: impl AsRef<Path>,
        kernel: &str,
        options: &BuildOptions,
    ) -> Self {
        Self {
            times_checked: true,
            device: device.clone(),
            path: path.as_ref().to_owned(),
            source: None,
            kernel: kernel.to_owned(),
            options: options.clone(),
            space: Space::default(),
            budget: None,
            tolerance: None,
            repeat: None,
            search: Search::default(),
            started: None,
            candidates: Vec::new(),
            reference: None,
            latest: None,
        }
    }

    /// Tries each of `values` for the macro `name`, with every choice of the others.
    pub fn define(mut self, name: &str, values: impl IntoIterator<Item: Display>) -> Self {
        self.space.define(name, values.into_iter().map(|value| value.to_string()));
        self
    }

    /// Tries each of these sizes of a work-group, in place of the launch's own.
    pub fn local(mut self, sizes: impl IntoIterator<Item: Extent>) -> Self {
        self.space.local(sizes.into_iter().map(crate::launch::sides_of));
        self
    }

    /// Gives no trial that is likely to end after `budget`, builds included, but for the first. The
    /// candidates then come in the order that the results so far make most promising.
    pub fn budget(mut self, budget: Duration) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Lets a float differ from the first candidate's by `relative` times its size, or times the usual
    /// size in its array if that is more. The defaults are 10⁻² for `half`, 10⁻⁴ for `float` and 10⁻¹⁰
    /// for `double`. Integers must be equal.
    pub fn tolerance(mut self, relative: f64) -> Self {
        self.tolerance = Some(relative);
        self
    }

    /// Times so many launches of each candidate, and at least one. Otherwise a contender gets 5 to 51,
    /// as fit in 25 ms, and one that is far behind gets 2.
    pub fn repeat(mut self, launches: usize) -> Self {
        self.repeat = Some(launches);
        self
    }

    /// The number of candidates, tried or not.
    pub fn count(&self) -> usize {
        self.space.count()
    }

    /// Builds the next candidate, unless all are tried or the budget is spent.
    ///
    /// One that does not build is no error: its trial records that. Errors are what no other
    /// candidate would fix, such as a missing file or a macro that the source defines itself.
    pub fn next_trial(&mut self) -> Result<Option<Trial<'_>>> {
        self.space.require_usable()?;
        if let Some(tolerance) =
            self.tolerance.filter(|given| !(0.0..f64::INFINITY).contains(given))
        {
            return Err(error!(Argument, "the tolerance is {tolerance}; give a number from 0 up"));
        }
        let spent = self.started.get_or_insert_with(Instant::now).elapsed();
        let usual = spent.checked_div(self.search.tried() as u32);
        let next = match self.budget {
            Some(budget) if usual.is_some_and(|usual| spent + usual > budget) => None,
            Some(_) => self.search.most_promising(&self.space),
            None => self.search.next_in_order(&self.space),
        };
        let Some(index) = next else {
            return Ok(None);
        };
        let choice = self.space.choice(index);
        let checked = self.checked(&choice)?;
        Ok(Some(Trial::new(self, index, choice, checked)))
    }

    /// Those that were timed, the fastest first, and then those that were rejected.
    pub fn ranked(&self) -> Vec<&Candidate> {
        let mut ranked = Vec::from_iter(&self.candidates);
        ranked.sort_by_key(|candidate| candidate.time().unwrap_or(Duration::MAX));
        ranked
    }

    /// The fastest so far, unless all were rejected.
    pub fn best(&self) -> Option<&Candidate> {
        let timed = self.candidates.iter().filter(|candidate| candidate.time().is_some());
        timed.min_by_key(|candidate| candidate.time())
    }

    /// The inner error is the candidate's own.
    fn checked(&mut self, choice: &Choice) -> Result<Result<Kernel>> {
        if let Some(build) = self.latest.as_ref().filter(|build| build.defines == choice.defines) {
            return Ok(build.checked.clone());
        }
        if let (None, Err(cause)) = (&self.source, std::fs::metadata(&self.path)) {
            return Err(error!(Io, "cannot read `{}`: {cause}", self.path.display()));
        }
        let checked = match self.build(&choice.apply(self.options.clone()), true) {
            Ok(program) => (choice.defines().try_for_each(|(name, _)| program.require_open(name)))
                .and_then(|()| program.kernel(&self.kernel)),
            Err(error) => Err(error),
        };
        let checked = match checked {
            Err(error) if self.is_common_to_all(&error) => return Err(error),
            checked => checked,
        };
        let defines = choice.defines.clone();
        self.latest = Some(Build { defines, checked: checked.clone(), timed: None });
        Ok(checked)
    }

    /// `choice` is the latest that was checked.
    fn timed(&mut self, choice: &Choice) -> Result<Kernel> {
        if let Some(kernel) = self.latest.as_ref().and_then(|build| build.timed.clone()) {
            return Ok(kernel);
        }
        let options = choice.apply(self.options.clone().without_checks());
        let kernel = self.build(&options, self.times_checked)?.kernel(&self.kernel)?;
        self.latest.iter_mut().for_each(|build| build.timed = Some(kernel.clone()));
        Ok(kernel)
    }

    fn build(&self, options: &BuildOptions, is_checked: bool) -> Result<Program> {
        // SAFETY: a trial launches an unchecked kernel only as the caller of `new` allows.
        unsafe {
            Program::read(&self.device, &self.path, self.source.as_deref(), options, is_checked)
        }
    }

    /// A wrong name or type is blamed on a candidate only once another has run with it.
    fn is_common_to_all(&self, error: &crate::Error) -> bool {
        match error.kind() {
            ErrorKind::Argument => self.reference.is_none(),
            kind => kind == ErrorKind::DeviceLost,
        }
    }
}

impl fmt::Debug for Tuner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tuner")
            .field("kernel", &self.kernel)
            .field("candidates", &self.candidates)
            .finish_non_exhaustive()
    }
}
