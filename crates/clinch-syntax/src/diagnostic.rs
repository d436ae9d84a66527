//! Faults in source text, kept as data until they are shown.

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

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file can be used.
    Warning,
}

/// One fault, with its place and its mend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where it is, unless it concerns no text.
    pub location: Option<Location>,
    /// How to mend it.
    pub help: Option<String>,
}
