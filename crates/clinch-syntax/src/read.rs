//! The stages in order, from a file's text to what is known of its kernels.

use std::io;
use std::path::Path;

use crate::bind::bind;
use crate::device::DeviceMacros;
use crate::diagnostic::Faults;
use crate::link::link;
use crate::options::{Files, Options};
use crate::preprocess::{Texts, preprocess};
use crate::tree::{Tree, with_stack};
use crate::typer::{Input, Scope, Typer};
use crate::unit::Unit;

/// Reads the file at `path`. Errors, an unreadable file among them, end up in
/// [`Unit::diagnostics`].
pub fn parse(path: &Path, options: &Options, files: &dyn Files) -> Unit {
    parse_linked(path, (options, files), &[])
}

/// Reads texts that were compiled apart and linked. Each is the file at `path` among its own files,
/// and has its own macros; the first one's options decide the rest.
pub fn parse_linked(
    path: &Path,
    first: (&Options, &dyn Files),
    others: &[(&Options, &dyn Files)],
) -> Unit {
    let mut unit = Unit::new(first.0.clone());
    let (mut faults, mut parts) = (Faults::default(), Vec::new());
    let is_whole = [first].iter().chain(others).all(|&(options, files)| {
        let start = unit.preprocessed.tokens.len();
        let is_whole = preprocess(Texts { options, ..unit.texts() }, path, files, &mut faults);
        parts.push(start..unit.preprocessed.tokens.len());
        is_whole
    });
    if is_whole {
        if !others.is_empty() {
            link(&mut unit.preprocessed.tokens, &parts, &mut unit.names);
        }
        faults = read_tree(&mut unit, faults);
        bind(&mut unit, &mut faults);
    }
    unit.diagnostics = faults.into_sorted();
    unit.check_bundle_pointers();
    // With no thread to walk a deep tree on, nothing is inferred about the kernels.
    let _ = with_stack(unit.tree.depth, || unit.find_facts());
    unit
}

/// Unless the language version decides it, pointers are generic only if the source needs that and
/// the device has it.
fn read_tree(unit: &mut Unit, earlier: Faults) -> Faults {
    let Unit { options, sources, preprocessed, names, tree, scope, .. } = unit;
    let mut read = |has_generic, mut faults| {
        *tree = Tree::default();
        *scope = Scope::new(options, has_generic, names, tree);
        Typer::read_file(Input { options, sources, preprocessed, names }, tree, scope, &mut faults);
        (faults, tree.needs_generic && !has_generic)
    };
    let standard = options.standard.unwrap_or(120);
    let has_generic = standard == 200 || standard > 200 && options.device.is_none();
    match (read(has_generic, earlier.clone()), &options.device) {
        ((_, true), Some(device)) if device.has_generic() == Some(true) => read(true, earlier).0,
        ((faults, _), _) => faults,
    }
}

/// The files that a unit has read, which include those of every branch.
struct ReadBefore<'a>(&'a Unit);

impl Files for ReadBefore<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.file_at(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(self.0.sources[file].text.clone().into_bytes())
    }
}

impl Unit {
    /// The same files, as a device with these macros reads them.
    pub fn for_device(&self, device: DeviceMacros) -> Self {
        let options = Options { device: Some(device), ..self.options.clone() };
        let main = self.sources.first().map_or(Path::new(""), |source| &source.path);
        parse(main, &options, &ReadBefore(self))
    }
}
