//! The one error type, and its form that gives a value back.

use std::fmt;

use crate::driver::DriverError;

/// The result of a clinch call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and how to mend it.
///
/// `Debug` prints the same text as `Display`, so an error returned from `main` reads well. The
/// wording may improve between releases: branch on [`kind`](Self::kind), not on the text.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    status: Option<i32>,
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
    /// Guard mode saw a kernel write where it must not.
    Guard,
    /// A driver call failed.
    Driver,
    /// The device stopped working, and every later call on it fails.
    DeviceLost,
    /// A file could not be read or written.
    Io,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), status: None }))
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The OpenCL status code, if a driver call failed. Vendors' own codes are kept.
    pub fn status(&self) -> Option<i32> {
        self.0.status
    }

    /// The same failure, told differently.
    #[cold]
    pub(crate) fn retold(mut self, kind: ErrorKind, message: String) -> Self {
        self.0.kind = kind;
        self.0.message = message;
        self
    }

    /// The same failure, after a few words on what was being done.
    #[cold]
    pub(crate) fn during(mut self, activity: impl fmt::Display) -> Self {
        self.0.message = format!("{activity}: {}", self.0.message);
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
    fn from(fault: DriverError) -> Self {
        let kind =
            if fault.is_out_of_memory() { ErrorKind::OutOfMemory } else { ErrorKind::Driver };
        Self(Box::new(Details { kind, message: fault.to_string(), status: Some(fault.status) }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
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
