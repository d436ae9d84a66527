//! Having the driver compile one form of a source, or taking it from the cache.

use std::ffi::{CStr, CString};
use std::sync::Mutex;

use clinch_syntax::{DriverSource, Unit, Variant};
use opencl_sys as cl;

use super::built::excerpt;
use super::{confirm, sources};
use crate::cache::{Cache, CachedProgram, Compiled, Key};
use crate::driver::{DriverError, DriverResult, RawContext, RawKernel, RawProgram};
use crate::error::error;
use crate::launch::{Latest, Rules};
use crate::{Device, Error, ErrorKind, Result};

/// A built driver program.
pub(super) struct Executable {
    /// For each of the unit's kernels, the driver's kernel or why there is none.
    pub entries: Vec<Result<Entry>>,
    pub program: CachedProgram,
    pub log: String,
}

/// A driver kernel and its limits.
pub(crate) struct Entry {
    /// Locked from setting the arguments to enqueuing, which is what lets threads share it.
    pub latest: Mutex<Latest>,
    pub takes_offsets: bool,
    /// The largest group that is not certain to fail.
    pub group_limit: usize,
    /// The largest group that is certain to run.
    pub safe_group: usize,
    pub static_local_bytes: u64,
}

pub(super) struct Job<'a> {
    pub device: &'a Device,
    pub unit: &'a Unit,
    pub rules: &'a [Rules],
    pub name: &'a str,
    pub options: &'a str,
    pub variant: Variant,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Executable> {
        let (context, info) = (self.device.context()?, self.device.info());
        context.check_alive()?;
        let seen = self.unit.can_differ().then(|| self.unit.for_device(sources::macros_of(info)));
        let seen = seen.as_ref().filter(|seen| !seen.has_errors());
        let source = self.unit.driver_source_for(self.variant, seen.unwrap_or(self.unit));
        let options = self.driver_options(&source.text);
        let cache = info
            .quirks
            .reloads_binaries
            .then(Cache::open)
            .flatten()
            .map(|cache| (cache, Key::new(info, &options, &source.text)));
        let options = CString::new(options)
            .map_err(|_| error!(Build, "a compiler option holds a NUL character; remove it"))?;

        if let Some(compiled) = cache.as_ref().and_then(|(cache, key)| cache.load(key)) {
            match self.reload(&context.raw, &source, compiled, &options) {
                Ok(executable) => return Ok(executable),
                Err(error) => {
                    tracing::debug!("rebuilding `{}`, whose cached form failed: {error}", self.name)
                }
            }
        }
        let program = context.raw.program_from_source(&source.text)?;
        let built = program.build(&options);
        let log = program.log().unwrap_or_default();
        built.map_err(|fault| match fault.may_follow_a_crash() {
            true => context.explain(fault, &context.default_state, false),
            false => self.explain(fault, &source, &log),
        })?;
        let entries = self.entries(&program, &source, self.variant == Variant::Plain)?;
        let log = source.translate_log(&log);
        let program = CachedProgram::new(program);
        if let Some((cache, key)) = cache {
            program.store(cache, key, &log, self.device, entries.iter().flatten().count());
        }
        Ok(Executable { entries, program, log })
    }

    /// The user's options, and those that clinch or this driver needs.
    fn driver_options(&self, text: &str) -> String {
        let (info, kernels) = (self.device.info(), &self.unit.interface.kernels);
        let mut options = self.options.to_owned();
        // PoCL and NVIDIA default to a later language. A source that asks must get the front end's
        // answer; others keep the newer built-ins.
        if !options.contains("-cl-std") && text.contains("__OPENCL_C_VERSION__") {
            options += " -cl-std=CL1.2";
        }
        if info.quirks.describes_empty_signatures
            || kernels.iter().all(|kernel| !kernel.params.is_empty())
        {
            options += " -cl-kernel-arg-info";
        }
        if let Some((_, option)) =
            info.quirks.large_buffers.filter(|_| info.global_memory() > 1 << 32)
        {
            options += &format!(" {option}");
        }
        options.trim_start().to_owned()
    }

    /// The signatures were confirmed before the binary was stored.
    fn reload(
        &self,
        context: &RawContext,
        source: &DriverSource,
        compiled: Compiled,
        options: &CStr,
    ) -> Result<Executable> {
        // SAFETY: the cache gives only an intact binary that this driver made for this device.
        let program = unsafe { context.program_from_binary(&compiled.binary)? };
        program.build(options)?;
        Ok(Executable {
            entries: self.entries(&program, source, false)?,
            program: CachedProgram::new(program),
            log: compiled.log,
        })
    }

    /// A kernel that cannot be used does not take the others with it.
    fn entries(
        &self,
        program: &RawProgram,
        source: &DriverSource,
        confirms: bool,
    ) -> Result<Vec<Result<Entry>>> {
        let (info, unit) = (self.device.info(), self.unit);
        let mut entries = Vec::new();
        for ((kernel, name), rules) in
            unit.interface.kernels.iter().zip(&source.entries).zip(self.rules)
        {
            let name = match name.as_deref().map(CString::new) {
                Ok(Ok(name)) => name,
                unusable => {
                    let location = kernel.unbindable.as_ref().and_then(|reason| reason.location);
                    let help = kernel.unbindable.as_ref().and_then(|reason| reason.help.as_ref());
                    let help = help.map_or_else(String::new, |help| format!("; {help}"));
                    let reason = unusable.err().map_or("its name is not usable", String::as_str);
                    entries.push(Err(error!(
                        Unsupported,
                        "{reason}{help}{}",
                        excerpt(unit, location)
                    )));
                    continue;
                }
            };
            if let Some(error) = &rules.too_many_parameters {
                entries.push(Err(error.clone()));
                continue;
            }
            let raw = match find_kernel(program, &name) {
                Err(fault) if fault.concerns_one_kernel() => {
                    let place = excerpt(unit, Some(kernel.location));
                    let cause =
                        if kernel.device_dependent && fault.status == cl::CL_INVALID_KERNEL_NAME {
                            "an `#if` leaves this kernel out"
                        } else {
                            "the driver cannot run this kernel"
                        };
                    entries.push(Err(error!(
                        Unsupported,
                        "{cause} on {}; choose another device{place}", self.device
                    )));
                    continue;
                }
                raw => raw?,
            };
            if confirms
                && let Some(difference) = confirm::difference(&raw, kernel, &unit.interface)?
            {
                return Err(self
                    .mismatch(&[format!("{difference}{}", excerpt(unit, Some(kernel.location)))]));
            }
            let (safe_group, group_limit) =
                info.group_limits(raw.group_info(cl::CL_KERNEL_WORK_GROUP_SIZE)?);
            entries.push(Ok(Entry {
                group_limit,
                safe_group,
                static_local_bytes: if info.quirks.reports_local_memory {
                    raw.group_info(cl::CL_KERNEL_LOCAL_MEM_SIZE)?
                } else {
                    kernel.facts.static_local_bytes
                },
                latest: Mutex::new(Latest::new(raw)),
                takes_offsets: self.variant == Variant::Views,
            }));
        }
        Ok(entries)
    }

    fn mismatch(&self, differences: &[String]) -> Error {
        error!(
            Mismatch,
            "cannot build `{}`: {} does not read it as clinch does.\n{}\n\
             An `#if` on a macro of the device's own is the usual cause. Choose that branch with a `define`, so that both sides take it",
            self.name,
            self.device,
            differences.join("\n")
        )
    }

    fn explain(&self, fault: DriverError, source: &DriverSource, log: &str) -> Error {
        let layout_faults = source.layout_faults(log);
        if !layout_faults.is_empty() {
            return self.mismatch(&layout_faults);
        }
        let mut message = format!("cannot build `{}` on {}:", self.name, self.device);
        let log = source.translate_log(log);
        if fault.status != cl::CL_BUILD_PROGRAM_FAILURE || log.trim().is_empty() {
            message += &format!(" {fault}");
        }
        message += &format!("\n{}", log.trim_end());
        for rules in self.rules {
            if let Some(error) = &rules.too_many_parameters {
                message += &format!("\n`{}`: {error}", rules.name);
            }
        }
        let kind = if fault.is_out_of_memory() { ErrorKind::OutOfMemory } else { ErrorKind::Build };
        Error::from(fault).retold(kind, message.trim_end().to_owned())
    }
}

/// PoCL renames the built-in functions with macros, and so a kernel called `step` or `rotate` too.
fn find_kernel(program: &RawProgram, name: &CStr) -> DriverResult<RawKernel> {
    program.kernel(name).or_else(|fault| {
        let renamed = CString::new([b"_cl_", name.to_bytes()].concat()).ok();
        let kernel = renamed.and_then(|name| program.kernel(&name).ok());
        kernel.ok_or(fault)
    })
}
