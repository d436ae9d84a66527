//! What was tried, and what came of it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::error::error;
use crate::text::quoted;
use crate::{BuildOptions, Error, Result};

/// A value for each tried macro, and perhaps a group size. It displays as `TILE=16 local=8x8`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    pub(super) defines: Vec<(String, String)>,
    pub(super) local: Option<Vec<usize>>,
}

impl Choice {
    /// Each macro's name and value.
    pub fn defines(&self) -> impl Iterator<Item = (&str, &str)> {
        self.defines.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The value of the macro `name`, if it is tried.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.defines().find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    /// The same as a number, for the shape of a launch.
    pub fn parse<T: FromStr<Err: fmt::Display>>(&self, name: &str) -> Result<T> {
        let value = self.get(name).ok_or_else(|| {
            let tried = quoted(self.defines().map(|(name, _)| name));
            error!(Argument, "`{name}` is not tried; the macros that are: {tried}")
        })?;
        value.parse().map_err(|cause| error!(Argument, "`{name}` is `{value}`: {cause}"))
    }

    /// The sides of a work-group, if they are tried.
    pub fn local(&self) -> Option<&[usize]> {
        self.local.as_deref()
    }

    /// `options` with these macros.
    pub fn apply(&self, options: BuildOptions) -> BuildOptions {
        self.defines().fold(options, |options, (name, value)| options.define(name, value))
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = |sides: &[usize]| Vec::from_iter(sides.iter().map(usize::to_string)).join("x");
        let local = self.local().map(|local| format!("local={}", sides(local)));
        let defines = self.defines().map(|(name, value)| format!("{name}={value}"));
        f.pad(&Vec::from_iter(defines.chain(local)).join(" "))
    }
}

/// A choice that was tried. It displays as the choice, with its time or the reason why it has none.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(super) choice: Choice,
    pub(super) outcome: Result<Duration, Rejection>,
}

impl Candidate {
    /// Its macros and group size.
    pub fn choice(&self) -> &Choice {
        &self.choice
    }

    /// The median of the kernel's times on the device, unless it was rejected.
    pub fn time(&self) -> Option<Duration> {
        self.outcome.as_ref().ok().copied()
    }

    /// Why it has no time.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.outcome.as_ref().err()
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.outcome {
            Ok(time) => write!(f, "{}: {time:.2?}", self.choice),
            Err(rejection) => write!(f, "{}: {}", self.choice, rejection.message),
        }
    }
}

/// Why a candidate cannot win.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rejection {
    /// The step that it failed.
    pub kind: RejectionKind,
    /// The reason, for people.
    pub message: String,
    /// The same as data, if it is an error of the build or the launch.
    pub error: Option<Error>,
}

impl Rejection {
    pub(super) fn new(kind: RejectionKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), error: None }
    }

    pub(super) fn of(kind: RejectionKind, error: Error) -> Self {
        Self { kind, message: error.to_string(), error: Some(error) }
    }
}

/// The class of a [`Rejection`]. It displays as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RejectionKind {
    /// It does not build, or cannot be checked.
    Build,
    /// Its launch was refused, as when a group is too large or an array too short.
    Refused,
    /// It failed a check on the device.
    Fault,
    /// It wrote something else than the first clean candidate did.
    Differs,
    /// The caller left it out, with [`Trial::reject`](super::Trial::reject).
    Skipped,
}

impl fmt::Display for RejectionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Build => "build",
            Self::Refused => "refused",
            Self::Fault => "fault",
            Self::Differs => "differs",
            Self::Skipped => "skipped",
        })
    }
}
