//! The one error type, and its form that gives a value back.

mod kernel;
mod rust;

use std::fmt;

use clinch_check::Fix;
pub use kernel::ErrorDetails;
pub(crate) use kernel::excerpt;

use crate::driver::DriverError;

/// The result of a clinch call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and how to fix it.
///
/// `Debug` prints the same text as `Display`, so an error returned from `main` reads well. The
/// wording may improve between releases: read [`kind`](Self::kind) and
/// [`details`](Self::details), not the text.
#[derive(Clone)]
pub struct Error(Box<Parts>);

#[derive(Clone)]
struct Parts {
    kind: ErrorKind,
    status: Option<i32>,
    /// What was being done, the innermost first.
    activities: Vec<String>,
    problem: String,
    fix: Option<Fix>,
    /// Whether the fix is shown below the excerpt, and not after the problem.
    fix_is_last: bool,
    excerpt: String,
    details: ErrorDetails,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No OpenCL library could be loaded.
    NoDriver,
    /// There is no device, or none matches what was asked for.
    NoDevice,
    /// The kernel source or its options do not build.
    Build,
    /// The device or the build options give a type or a signature that the host does not expect.
    Mismatch,
    /// An argument is missing, unknown, of the wrong type or of another device.
    Argument,
    /// A launch shape is malformed, or a launch exceeds a limit of the device.
    Launch,
    /// A written contract or an inferred length does not hold.
    Contract,
    /// A range, length or alignment does not fit the memory that it is applied to.
    Range,
    /// Memory could not be allocated.
    OutOfMemory,
    /// The device lacks a feature.
    Unsupported,
    /// Guard mode saw a kernel leave its array, or write to one that is `const`.
    Guard,
    /// A driver call failed.
    Driver,
    /// The device stopped working, and every later call on it fails.
    DeviceLost,
    /// A file could not be read or written.
    Io,
    /// A checked kernel did what it must not on the device, such as indexing past an array's end.
    Fault,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, problem: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            kind,
            status: None,
            activities: Vec::new(),
            problem: problem.into(),
            fix: None,
            fix_is_last: false,
            excerpt: String::new(),
            details: ErrorDetails::default(),
        }))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The OpenCL status code, if a driver call failed. Vendors' own codes are kept.
    pub fn status(&self) -> Option<i32> {
        self.0.status
    }

    /// The kernel, parameter, index and line that it is about.
    pub fn details(&self) -> &ErrorDetails {
        &self.0.details
    }

    /// What to do about it, if that is known as data.
    pub fn fix(&self) -> Option<&Fix> {
        self.0.fix.as_ref()
    }

    /// The message for users of another language or tool. `word` gives the fix in their terms, or
    /// `None` to leave it in words that suit any host.
    pub fn message_with(&self, word: impl FnOnce(&Fix) -> Option<String>) -> String {
        let Parts { activities, problem, fix, fix_is_last, excerpt, .. } = &*self.0;
        let doing: String =
            activities.iter().rev().flat_map(|each| [each.as_str(), ": "]).collect();
        let Some(fix) = fix else {
            return format!("{doing}{problem}{excerpt}");
        };
        match word(fix).unwrap_or_else(|| fix.to_string()) {
            fix if *fix_is_last => format!("{doing}{problem}{excerpt}\n  = help: {fix}"),
            fix if fix.starts_with(char::is_uppercase) => {
                format!("{doing}{problem}. {fix}{excerpt}")
            }
            fix => format!("{doing}{problem}; {fix}{excerpt}"),
        }
    }

    #[cold]
    pub(crate) fn with_status(mut self, status: Option<i32>) -> Self {
        self.0.status = status;
        self
    }

    #[cold]
    pub(crate) fn with_fix(mut self, fix: Fix) -> Self {
        self.0.fix = Some(fix);
        self
    }

    /// Notes what was being done, which is shown before the problem.
    #[cold]
    pub(crate) fn context(mut self, activity: impl fmt::Display) -> Self {
        self.0.activities.push(activity.to_string());
        self
    }
}

/// Builds an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use error;

impl From<DriverError> for Error {
    #[cold]
    fn from(failure: DriverError) -> Self {
        let kind =
            if failure.is_out_of_memory() { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
        Self::new(kind, failure.to_string()).with_status(Some(failure.status))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message_with(rust::word))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// An [`Error`], with the value that the failed call took, so that the data in it is not lost.
///
/// In a function that returns [`Result`], `?` turns it into an `Error` and drops the value. A
/// `Box<dyn Error>` or an `anyhow::Error` holds it whole: call `.map_err(Error::from)` first to free
/// the value, or to downcast to `Error` later.
///
/// ```
/// use clinch::{Buffer, Device, ErrorKind};
///
/// let device = Device::best()?;
/// let mut pair = Buffer::<i32>::zeroed(&device, 2)?;
/// let failure = device.queue().write(&mut pair, vec![1, 2, 3]).unwrap_err();
/// assert_eq!(failure.error().kind(), ErrorKind::Range);
/// assert_eq!(failure.into_inner(), [1, 2, 3]);
/// # Ok::<(), clinch::Error>(())
/// ```
pub struct ErrorWith<T> {
    error: Error,
    value: T,
}

impl Error {
    pub(crate) fn with<T>(self, value: T) -> ErrorWith<T> {
        ErrorWith { error: self, value }
    }
}

impl<T> ErrorWith<T> {
    /// What went wrong.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The value that the call took.
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T> From<ErrorWith<T>> for Error {
    fn from(failure: ErrorWith<T>) -> Self {
        failure.error
    }
}

impl<T> fmt::Display for ErrorWith<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for ErrorWith<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for ErrorWith<T> {}
