//! Building one kernel with checks in it.

use std::collections::HashSet;
use std::ffi::CString;
use std::sync::Arc;

use clinch_check::{Fault, Fix};
use clinch_syntax::checked::{CheckedOptions, CheckedSource, Checks, Hidden};
use clinch_syntax::{Obligation, SlotKind};

use super::compile::{Job, compile, find_kernel, limits_of};
use super::{Built, DeviceKernel, Request};
use crate::driver::{RawKernel, RawProgram};
use crate::error::error;
use crate::queue::FaultReader;
use crate::{DeviceKind, Error, Result};

/// A CPU driver keeps a whole group's variables on one thread's stack, and crashes if they do not
/// fit. This is half of the usual stack.
const GROUP_STACK: u64 = 4 << 20;

/// How a program's kernels are checked on the device.
#[derive(Clone, Copy)]
pub(crate) struct Checking {
    checks: Checks,
    /// Whether guard mode is on, in which each launch is waited for.
    pub waits: bool,
    /// Whether the checks are guard mode's, on kernels that the user has promised are safe.
    pub is_guard_mode: bool,
}

impl Checking {
    pub(super) fn of(request: &Request) -> Result<Self> {
        let (waits, mut checks) =
            (request.device.context()?.guards, request.options.checks_asked()?);
        if waits {
            checks = checks | from_environment()?;
        }
        if waits || request.must_be_checked {
            checks = checks | Checks::SAFETY;
        }
        Ok(Self { checks, waits, is_guard_mode: waits && !request.must_be_checked })
    }

    pub fn may_need_shadow(self) -> bool {
        self.checks.contains(Checks::RACES) || self.checks.contains(Checks::UNINITIALIZED)
    }

    pub fn rewrites(self) -> bool {
        self.checks.needs_rewriting()
    }
}

/// The checks that `CLINCH_CHECK` names. As a plain switch it names none.
fn from_environment() -> Result<Checks> {
    let list = std::env::var("CLINCH_CHECK").unwrap_or_default().trim().to_lowercase();
    let switches = ["true", "on", "yes", "y", "false", "off", "no"];
    if list.bytes().all(|byte| byte.is_ascii_digit()) || switches.contains(&list.as_str()) {
        return Ok(Checks::NONE);
    }
    list.parse().map_err(|unknown| error!(Build, "{unknown}; or `1`").context("CLINCH_CHECK"))
}

struct Rewritten(CheckedSource);

impl Job for Rewritten {
    type Output = RawKernel;

    fn text(&self) -> &str {
        &self.0.text
    }

    fn kernels(&self) -> usize {
        1
    }

    fn examine(&self, program: &RawProgram, _: bool) -> Result<RawKernel> {
        Ok(find_kernel(program, &CString::new(&*self.0.entry).unwrap_or_default())?)
    }
}

impl Built {
    /// Fails with the reason why the device's kernel `index` cannot be made safe, if there is one.
    pub fn require_rewritable(&self, index: usize) -> Result<()> {
        let (unit, device) = (&self.source.unit, &self.source.device);
        for slot in &unit.interface.kernels[index].slots {
            if let SlotKind::Buffer(pointer) = &slot.kind
                && let Some(align) = unit.interface.align_of(&pointer.pointee)
                && let offered = device.info().buffer_alignment as u64
                && align > offered
            {
                return Err(error!(
                    Unsupported,
                    "the elements of `{}` are aligned to {align} bytes, but {device} aligns buffers \
                     to {offered}. Lower the type's alignment, and pad it to keep its size",
                    slot.name
                ));
            }
        }
        self.rewrite(index, false, &HashSet::new()).map(drop)
    }

    fn rewrite(
        &self,
        index: usize,
        takes_offsets: bool,
        proved: &HashSet<Obligation>,
    ) -> Result<CheckedSource> {
        let (unit, checks) = (&self.source.unit, self.checking.checks);
        let info = self.source.device.info();
        let options = CheckedOptions {
            checks,
            takes_offsets,
            is_cpu: info.kind() == DeviceKind::Cpu,
            local_memory: info.local_memory(),
            has_wide_atomics: info.has_extension("cl_khr_int64_base_atomics"),
            ..Default::default()
        };
        unit.checked_source(index, &options, proved).map_err(|reason| {
            let help = reason.help.map_or_else(String::new, |help| format!("; {help}"));
            error!(Unsupported, "it cannot be made safe: {}{help}", reason.message)
                .with_fix(Fix::RunUnchecked)
                .at(unit, reason.location)
        })
    }

    /// The device's kernel `index`, with a check of all that is not `proved`.
    pub fn checked_kernel(
        &self,
        index: usize,
        takes_offsets: bool,
        proved: &HashSet<Obligation>,
    ) -> Result<DeviceKernel> {
        let (source, job) = (&self.source, Rewritten(self.rewrite(index, takes_offsets, proved)?));
        let (device, kernel) = (&source.device, &source.unit.interface.kernels[index]);
        source
            .check_parameters(&source.unit, kernel, job.0.hidden.len())
            .map_err(|error| error.context("with the lengths that its checks need"))?;
        // The user has seen the warnings about their own text, and can do nothing about others.
        let given = source.compiler_options.split(' ').filter(|option| *option != "-Werror");
        let options = Vec::from_iter(given.chain(["-w"])).join(" ");
        let compiled = compile(device, options.trim_start(), &job)?.map_err(|rejected| {
            let (heading, log) =
                (format!("its checks do not build on {device}"), rejected.log.clone());
            rejected.into_error(&heading, &log)
        })?;

        let CheckedSource { hidden, local_bytes, private_bytes, shadow, legend, .. } = job.0;
        let local_bytes = kernel.facts.static_local_bytes.saturating_add(local_bytes);
        let (unit, is_guard_mode) = (Arc::clone(&source.unit), self.checking.is_guard_mode);
        let reader: Arc<FaultReader> = Arc::new(move |words| match Fault::read(&legend, words) {
            Some(fault) => Error::fault(&fault, &unit, is_guard_mode),
            None => error!(Fault, "`{}` failed a check", legend.kernel).in_kernel(&legend.kernel),
        });
        let record = hidden.iter().position(|hidden| *hidden == Hidden::Record);
        let mut limits = limits_of(&compiled.output, device.info(), local_bytes)?;
        if device.info().kind() == DeviceKind::Cpu {
            let fitting = |bytes: u64| (bytes / private_bytes.max(1)).max(4) as usize;
            limits.groups.safe = limits.groups.safe.min(fitting(GROUP_STACK / 4));
            limits.groups.largest = limits.groups.largest.min(fitting(GROUP_STACK));
        }
        Ok(DeviceKernel {
            limits,
            raw: compiled.output,
            record: record.map(|place| (kernel.slots.len() + place, reader)),
            shadow: shadow.map(Arc::new),
            hidden: hidden.into(),
            _program: Some(compiled.program),
        })
    }
}
