//! Why a command stopped, and the exit status that goes with it.

use std::fmt::Display;
use std::io;
use std::process::ExitCode;

use crate::output::{self, BAD, STRONG};

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// Faults in the input or on the device, each with an optional hint.
    Faults(Vec<(String, Option<String>)>),
    /// The reader of standard output has gone, as `head` does when it has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Faults(vec![(message.to_string(), None)])
    }

    pub fn report(self) -> ExitCode {
        let Self::Faults(faults) = self else {
            return ExitCode::SUCCESS;
        };
        for (message, hint) in faults {
            output::note(format_args!("{BAD}error{BAD:#}: {message}"));
            if let Some(hint) = hint {
                output::note(format_args!("{STRONG}hint{STRONG:#}: {hint}"));
            }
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
