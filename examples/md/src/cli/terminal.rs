//! The standard streams, whose readers may leave at any time.

use std::fmt::{self, Display};
use std::io::{ErrorKind, Write, stderr, stdout};

use anyhow::{Context, Result};
use clinch_md::ranks::Ranks;

/// The reader of standard output has gone, as `head` does when it has seen enough.
#[derive(Debug)]
pub struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for ClosedPipe {}

/// Writes a line of results.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(stdout(), "{line}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(ClosedPipe.into()),
        written => written.context("cannot write the output"),
    }
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

/// As `note`, for what every rank would say alike.
pub fn note_once(ranks: &dyn Ranks, line: impl Display) {
    if ranks.is_first() {
        note(line);
    }
}
