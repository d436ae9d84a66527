//! One source file with its includes, read from end to end.

use std::path::{Path, PathBuf};

use crate::declare::Declarations;
use crate::preprocess::Preprocessed;
use crate::source::Source;
use crate::symbol::Names;
use crate::{Diagnostic, Files, Interface, Location, Options, Severity};

/// Everything known about one source file and its includes. It is `Send + Sync`.
#[derive(Debug)]
pub struct Unit {
    /// The kernels, types and constants. Incomplete if there are errors.
    pub interface: Interface,
    /// Every fault found, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) options: Options,
    /// Indexed by `Location::file`. The main file is first.
    pub(crate) sources: Vec<Source>,
    pub(crate) names: Names,
    pub(crate) preprocessed: Preprocessed,
    pub(crate) declarations: Declarations,
}

/// Reads the file at `path`. Faults, an unreadable file among them, end up in
/// [`Unit::diagnostics`].
pub fn parse(_path: &Path, _options: &Options, _files: &dyn Files) -> Unit {
    todo!()
}

impl Unit {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|d| d.severity == Severity::Error)
    }

    /// A diagnostic as people read it: file, line, source text and a caret.
    pub fn render(&self, _diagnostic: &Diagnostic, _color: bool) -> String {
        todo!()
    }

    /// A location as `file:line`.
    pub fn describe(&self, _location: Location) -> String {
        todo!()
    }

    /// Every file that was read, as it was passed to [`Files::read`]: the main file first, and
    /// the includes of untaken branches too.
    pub fn paths(&self) -> Vec<PathBuf> {
        todo!()
    }
}
