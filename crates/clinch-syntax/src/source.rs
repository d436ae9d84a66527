//! The files of a unit, decoded and split into tokens.

use std::path::PathBuf;

use crate::Location;
use crate::token::Token;

/// Where a source's text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The main file, which has index 0, or an include.
    File,
    /// The macros that a compiler predefines, as `#define` lines.
    BuiltIn,
    /// `Options::defines`, as `#define` lines.
    Defines,
}

/// One text. `Location::file` is its index in `Unit::sources`. A file that is included twice is
/// here once.
#[derive(Debug)]
pub(crate) struct Source {
    pub origin: Origin,
    /// As it was passed to `Files::read`.
    pub path: PathBuf,
    /// UTF-8 with no byte-order mark. Every line, the last too, ends in `\n` alone.
    pub text: String,
    /// The raw tokens of every branch, directives among them.
    pub tokens: Vec<Token>,
    /// Each comment with its marks, in order.
    pub comments: Vec<Location>,
    line_starts: Vec<u32>,
}

impl Source {
    /// The line that holds this byte, from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The first byte of a line, counted from 1; the text's length past the last line.
    pub fn line_start(&self, line: u32) -> u32 {
        let start = self.line_starts.get(line.saturating_sub(1) as usize);
        start.copied().unwrap_or(self.text.len() as u32)
    }

    /// The text at a location in this source.
    pub fn slice(&self, location: Location) -> &str {
        let range = location.start as usize..location.end as usize;
        self.text.get(range).unwrap_or("")
    }
}
