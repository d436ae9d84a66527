//! Faults in source text, kept as data until they are shown.

use crate::limits;

/// A range of bytes in one source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file's index in the unit's sources.
    pub file: u32,
    /// The first byte, in the decoded text.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Location {
    pub(crate) fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file can be used.
    Warning,
}

/// One fault, with its place and its fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where it is, unless it concerns no text.
    pub location: Option<Location>,
    /// How to fix it.
    pub help: Option<String>,
}

/// The diagnostics of a parse in progress, each with the position of a token near it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    found: Vec<(usize, Diagnostic)>,
    errors: usize,
}

impl Faults {
    pub fn push(&mut self, position: usize, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        let earlier = match is_error {
            true => self.errors,
            false => self.found.len() - self.errors,
        };
        // A header that is included twice repeats its faults.
        if earlier >= limits::FAULTS || self.found.iter().any(|(_, d)| *d == diagnostic) {
            return;
        }
        self.errors += usize::from(is_error);
        self.found.push((position, diagnostic));
    }

    /// Whether there are so many errors that reading on would help nobody.
    pub fn is_full(&self) -> bool {
        self.errors >= limits::FAULTS
    }

    /// The diagnostics in source order.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        let last = self.is_full().then(|| Diagnostic {
            severity: Severity::Error,
            message: format!("stopped after {} errors", limits::FAULTS),
            location: None,
            help: None,
        });
        self.found.sort_by_key(|&(position, _)| position);
        self.found.into_iter().map(|(_, d)| d).chain(last).collect()
    }
}

/// An error at `location`, with its fix unless `help` is empty.
pub(crate) fn fault(
    location: Location,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Diagnostic {
    Diagnostic {
        severity: Severity::Error,
        message: message.into(),
        location: Some(location),
        help: Some(help.into()).filter(|help| !help.is_empty()),
    }
}

/// The start of a piece of input, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(200) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
