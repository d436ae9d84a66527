//! `clinch check`.

use std::io::Write;

use clinch::{Device, Program};
use clinch_syntax::{Diagnostic, Severity, Unit};

use crate::failure::Result;
use crate::front_end;
use crate::output::{self, counted};
use crate::target::Target;
use crate::usage::Check;

pub fn check(request: &Check) -> Result {
    let source = &request.source;
    let unit = front_end::read(source)?;
    for warning in unit.unread_bodies().map(unread).chain(unit.likely_faults()) {
        output::note(format_args!("{}\n", unit.render(&warning, true)));
    }
    let kernels = counted(unit.interface.kernels.len(), "kernel");
    let summary = format!("{}: {kernels}", source.path.display());
    let Some(spec) = &request.device else {
        return Ok(output::print(format_args!(
            "{summary}, no errors found (`--device` has a driver compile it too)\n"
        ))?);
    };
    let binary =
        request.binary.as_deref().map(|path| Target::new(path, &unit.paths())).transpose()?;
    let device = Device::select(spec)?;
    let program = source.build(&device, &source.build_options())?;
    warn_of_differences(&unit, &program);
    if let Some(target) = binary {
        let bytes = program.binary()?;
        target.draft(|file| file.write_all(&bytes))?.commit()?;
    }
    let mut text = format!("{summary}, built on {device}\n");
    if request.log {
        text += &match program.build_log().trim() {
            "" => "The build log is empty.\n".to_owned(),
            log => format!("{log}\n"),
        };
    }
    Ok(output::print(text)?)
}

/// Most often it is a syntax error, but only a driver can tell that from a vendor's extension.
fn unread(reason: &Diagnostic) -> Diagnostic {
    Diagnostic {
        severity: Severity::Warning,
        message: format!("clinch cannot read this function, or check it: {}", reason.message),
        ..reason.clone()
    }
}

/// Names the kernels that have bindings, but that this device cannot run through them.
fn warn_of_differences(unit: &Unit, program: &Program) {
    let generated = &unit.interface;
    for kernel in generated.kernels.iter().filter(|kernel| kernel.unbindable.is_none()) {
        if let Ok(twin) = program.kernel(&kernel.name).map_err(output::warn) {
            let (ours, theirs) = (generated.fingerprint(kernel), twin.signature());
            if let Some((ours, theirs)) = ours.lines().zip(theirs.lines()).find(|(a, b)| a != b) {
                output::warn(format_args!(
                    "generated bindings will not load on this device, where an `#if` changes `{}`\n  \
                     bindings: {ours}\n  device:   {theirs}",
                    kernel.name
                ));
            }
        }
    }
}
