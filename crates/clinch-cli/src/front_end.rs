//! Reading a source with no device, which the library's API does not offer.

use clinch_syntax::{DiskFiles, Options, Severity, Unit};

use crate::failure::{Failure, Result};
use crate::output;
use crate::source::Source;

pub fn options(source: &Source) -> Options {
    Options {
        defines: source.defines(),
        include_dirs: source.includes.clone(),
        standard: source.standard_number(),
        contracts: source.contracts.clone(),
        ..Options::default()
    }
}

/// Reads it as `kernels!` does, and shows every diagnostic.
pub fn read(source: &Source) -> Result<Unit> {
    let unit = clinch_syntax::parse(&source.path, &options(source), &DiskFiles::default());
    for diagnostic in &unit.diagnostics {
        output::note(format_args!("{}\n", unit.render(diagnostic, true)));
    }
    let diagnostics = unit.diagnostics.iter();
    match diagnostics.filter(|d| d.severity == Severity::Error).count() {
        0 => Ok(unit),
        1 => Err(Failure::Faults(Vec::new())),
        errors => {
            Err(Failure::new(format_args!("`{}` has {errors} errors", source.path.display())))
        }
    }
}
