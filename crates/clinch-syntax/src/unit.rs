//! One source file with its includes, read from end to end.

use std::path::{Path, PathBuf};

use crate::declare::{Declarations, declare};
use crate::diagnostic::Faults;
use crate::preprocess::{Preprocessed, preprocess};
use crate::source::Source;
use crate::symbol::Names;
use crate::tree::Tree;
use crate::{Diagnostic, Files, Interface, Options, Severity};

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
    #[allow(dead_code)]
    pub(crate) tree: Tree,
}

/// Reads the file at `path`. Faults, an unreadable file among them, end up in
/// [`Unit::diagnostics`].
pub fn parse(path: &Path, options: &Options, files: &dyn Files) -> Unit {
    let mut unit = Unit {
        interface: Interface::default(),
        diagnostics: Vec::new(),
        options: options.clone(),
        sources: Vec::new(),
        names: Names::default(),
        preprocessed: Preprocessed::default(),
        declarations: Declarations::default(),
        tree: Tree::default(),
    };
    let mut faults = Faults::default();
    if preprocess(&mut unit, path, files, &mut faults) {
        declare(&mut unit, &mut faults);
    }
    unit.diagnostics = faults.into_sorted();
    unit.check_bundle_pointers();
    unit.find_facts();
    unit
}

impl Unit {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|d| d.severity == Severity::Error)
    }

    /// Every file that was read, as it was passed to [`Files::read`]: the main file first, and
    /// the includes of untaken branches too.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.preprocessed.paths.clone()
    }
}
