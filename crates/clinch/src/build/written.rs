//! Building a source's kernels as they are written.

use std::ffi::CString;

use clinch_check::KernelLimits;
use clinch_syntax::{DriverSource, Kernel, Probe, Variant};
use opencl_sys as cl;

use super::compile::{Compiled, Job, Rejected, compile, find_kernel, limits_of};
use super::{Source, confirm};
use crate::driver::RawProgram;
use crate::error::{error, excerpt};
use crate::{Error, Result};

/// For each declared kernel, what the driver has of it, or why it has nothing.
pub(super) type Executable = Compiled<Vec<Result<Entry>>>;

/// A kernel in a built program.
pub(super) struct Entry {
    pub name: CString,
    pub limits: KernelLimits,
}

struct AsWritten<'a> {
    source: &'a Source,
    text: DriverSource,
    variant: Variant,
}

/// Why a source did not build.
pub(super) struct Unbuilt {
    pub error: Error,
    /// What to ask the compiler, if it defines a macro that was taken to be undefined.
    pub probe: Option<Probe>,
}

pub(super) fn build(source: &Source, variant: Variant) -> Result<Executable, Unbuilt> {
    let Source { declared, unit, device, .. } = source;
    let mut options = source.compiler_options.clone();
    if device.info().quirks.describes_empty_signatures
        || unit.interface.kernels.iter().all(|kernel| !kernel.params.is_empty())
    {
        options += " -cl-kernel-arg-info";
    }
    let job = AsWritten { source, text: declared.driver_source_for(variant, unit), variant };
    compile(device, options.trim_start(), &job)
        .map_err(|error| Unbuilt { error, probe: None })?
        .map_err(|rejected| Unbuilt {
            probe: unit.probe_after(&rejected.log),
            error: job.explain(rejected),
        })
}

impl Job for AsWritten<'_> {
    type Output = Vec<Result<Entry>>;

    fn text(&self) -> &str {
        &self.text.text
    }

    fn kernels(&self) -> usize {
        self.text.entries.iter().flatten().count()
    }

    /// A kernel that cannot be used does not take the others with it.
    fn examine(&self, program: &RawProgram, is_fresh: bool) -> Result<Self::Output> {
        let confirms = is_fresh && self.variant == Variant::Plain;
        let kernels = self.source.declared.interface.kernels.iter().zip(&self.text.entries);
        kernels.map(|(kernel, name)| self.entry(program, kernel, name, confirms)).collect()
    }

    fn translate_log(&self, log: &str) -> String {
        self.text.translate_log(log)
    }
}

impl AsWritten<'_> {
    /// The outer error is the program's, and the inner one this kernel's.
    fn entry(
        &self,
        program: &RawProgram,
        kernel: &Kernel,
        name: &Result<String, String>,
        confirms: bool,
    ) -> Result<Result<Entry>> {
        let Source { declared, device, .. } = self.source;
        let name = match name.as_deref().map(CString::new) {
            Ok(Ok(name)) => name,
            unusable => {
                let location = kernel.unbindable.as_ref().and_then(|reason| reason.location);
                let help = kernel.unbindable.as_ref().and_then(|reason| reason.help.as_ref());
                let help = help.map_or_else(String::new, |help| format!("; {help}"));
                let reason = unusable.err().map_or("its name is not usable", String::as_str);
                return Ok(Err(error!(Unsupported, "{reason}{help}").at(declared, location)));
            }
        };
        if let Err(error) = self.source.check_parameters(declared, kernel, 0) {
            return Ok(Err(error));
        }
        let raw = match find_kernel(program, &name) {
            Err(failure) if failure.concerns_one_kernel() => {
                let cause = match failure.status {
                    cl::CL_INVALID_KERNEL_NAME if kernel.device_dependent => {
                        "an `#if` leaves this kernel out"
                    }
                    _ => "the driver cannot run this kernel",
                };
                let error = error!(Unsupported, "{cause} on {device}; choose another device");
                return Ok(Err(error.at(declared, Some(kernel.location))));
            }
            raw => raw?,
        };
        if confirms
            && let Some(difference) = confirm::difference(&raw, kernel, &declared.interface)?
        {
            let place = excerpt(declared, Some(kernel.location));
            return Err(self.mismatch(&[format!("{difference}{place}")]));
        }
        let limits = limits_of(&raw, device.info(), kernel.facts.static_local_bytes)?;
        Ok(Ok(Entry { name, limits }))
    }

    fn mismatch(&self, differences: &[String]) -> Error {
        error!(
            Mismatch,
            "cannot build `{}`: {} does not read it as clinch does.\n{}\n\
             An `#if` on a macro of the device's own is the usual cause. Choose that branch with a `define`, so that both sides take it",
            self.source.name,
            self.source.device,
            differences.join("\n")
        )
    }

    fn explain(&self, rejected: Rejected) -> Error {
        let layout_faults = self.text.layout_faults(&rejected.log);
        if !layout_faults.is_empty() {
            return self.mismatch(&layout_faults);
        }
        let Source { declared, name, device, .. } = self.source;
        let mut log = self.translate_log(&rejected.log).trim_end().to_owned();
        for kernel in &declared.interface.kernels {
            if let Err(error) = self.source.check_parameters(declared, kernel, 0) {
                log += &format!("\n`{}`: {error}", kernel.name);
            }
        }
        rejected.into_error(&format!("cannot build `{name}` on {device}"), &log)
    }
}
