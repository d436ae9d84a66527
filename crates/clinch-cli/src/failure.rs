//! Why a command stopped, and the exit status that goes with it.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::output::{self, BAD};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Faults in the input or on the device that have yet to be shown.
    Faults(Vec<String>),
    /// The reader of standard output has gone, as `head` does when it has seen enough.
    ClosedPipe,
    /// All has been said, and this is the exit status.
    Status(u8),
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Faults(vec![message.to_string()])
    }

    /// The faults of several failures, as one.
    pub fn all(failures: impl IntoIterator<Item = Self>) -> Self {
        let faults = failures.into_iter().flat_map(|failure| match failure {
            Self::Faults(faults) => faults,
            Self::ClosedPipe | Self::Status(_) => Vec::new(),
        });
        Self::Faults(faults.collect())
    }

    pub fn report(self) -> ExitCode {
        let faults = match self {
            Self::Faults(faults) => faults,
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Status(status) => return status.into(),
        };
        for message in faults {
            output::note(format_args!("{BAD}error{BAD:#}: {message}"));
        }
        ExitCode::FAILURE
    }
}

/// Only writes to standard output are passed on with a bare `?`.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::new(format_args!("cannot write the output: {error}")),
        }
    }
}

impl From<clinch::Error> for Failure {
    fn from(error: clinch::Error) -> Self {
        Self::new(error)
    }
}
