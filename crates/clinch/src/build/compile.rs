//! Having the driver compile a text, or taking the result from the cache.

use std::ffi::{CStr, CString};

use clinch_check::KernelLimits;
use clinch_check::grids::GroupLimits;
use opencl_sys as cl;

use crate::cache::{Cache, CachedProgram, Key};
use crate::driver::{DriverError, DriverResult, RawKernel, RawProgram};
use crate::error::error;
use crate::{Device, DeviceInfo, DeviceKind, Error, ErrorKind, Result};

/// One text to compile, and what to make of the result.
pub(super) trait Job {
    /// What is read from the built program.
    type Output;

    fn text(&self) -> &str;

    /// The kernels in the text.
    fn kernels(&self) -> usize;

    /// `is_fresh` unless the program came from the cache, where it was put after this succeeded.
    fn examine(&self, program: &RawProgram, is_fresh: bool) -> Result<Self::Output>;

    /// The compiler's log with the user's files and lines.
    fn translate_log(&self, log: &str) -> String {
        log.to_owned()
    }
}

pub(super) struct Compiled<T> {
    pub output: T,
    pub program: CachedProgram,
    pub log: String,
}

/// The compiler's refusal of a text.
pub(super) struct Rejected {
    failure: DriverError,
    pub log: String,
}

impl Rejected {
    /// `heading`, the driver's status where it says more than the log, and `log`.
    pub fn into_error(self, heading: &str, log: &str) -> Error {
        let Self { failure, .. } = self;
        let is_usual = failure.status == cl::CL_BUILD_PROGRAM_FAILURE && !log.trim().is_empty();
        let status = if is_usual { String::new() } else { format!(" {failure}") };
        let kind =
            if failure.is_out_of_memory() { ErrorKind::OutOfMemory } else { ErrorKind::Build };
        Error::new(kind, format!("{heading}:{status}\n{log}").trim_end())
            .with_status(Some(failure.status))
    }
}

pub(super) fn compile<J: Job>(
    device: &Device,
    options: &str,
    job: &J,
) -> Result<Result<Compiled<J::Output>, Rejected>> {
    let (context, info) = (device.context()?, device.info());
    context.check_alive()?;
    let cache = info.quirks.reloads_binaries.then(Cache::open).flatten();
    let cache = cache.map(|cache| (cache, Key::new(info, options, job.text())));
    let options = c_options(options)?;

    if let Some((cache, key)) = &cache
        && let Some(stored) = cache.load(key)
    {
        let reload = || -> Result<_> {
            // SAFETY: the cache gives only an intact binary that this driver made for this device.
            let program = unsafe { context.raw.program_from_binary(&stored.binary)? };
            program.build(&options)?;
            Ok((job.examine(&program, false)?, CachedProgram::new(program)))
        };
        match reload() {
            Ok((output, program)) => return Ok(Ok(Compiled { output, program, log: stored.log })),
            Err(error) => tracing::debug!("rebuilding a program whose cached form failed: {error}"),
        }
        cache.discard(key);
    }
    let program = context.raw.program_from_source(job.text())?;
    let (built, log) = (program.build(&options), program.log().unwrap_or_default());
    match built {
        Err(failure) if failure.may_follow_a_crash() => {
            return Err(context.explain(failure, &context.default_state, false));
        }
        Err(failure) => return Ok(Err(Rejected { failure, log })),
        Ok(()) => {}
    }
    let (output, log) = (job.examine(&program, true)?, job.translate_log(&log));
    let program = CachedProgram::new(program);
    if let Some((cache, key)) = cache {
        program.store(cache, key, &log, device, job.kernels());
    }
    Ok(Ok(Compiled { output, program, log }))
}

pub(super) fn c_options(options: &str) -> Result<CString> {
    CString::new(options)
        .map_err(|_| error!(Build, "a compiler option holds a NUL character; remove it"))
}

/// PoCL renames the built-in functions with macros, and so a kernel called `step` or `rotate` too.
pub(super) fn find_kernel(program: &RawProgram, name: &CStr) -> DriverResult<RawKernel> {
    program.kernel(name).or_else(|failure| {
        let renamed = CString::new([b"_cl_", name.to_bytes()].concat()).ok();
        let kernel = renamed.and_then(|name| program.kernel(&name).ok());
        kernel.ok_or(failure)
    })
}

/// `declared_local_bytes` stand in where the driver's own count is wrong.
pub(super) fn limits_of(
    kernel: &RawKernel,
    info: &DeviceInfo,
    declared_local_bytes: u64,
) -> DriverResult<KernelLimits> {
    let (safe, largest) = info.group_limits(kernel.group_info(cl::CL_KERNEL_WORK_GROUP_SIZE)?);
    Ok(KernelLimits {
        groups: GroupLimits {
            smallest: info.quirks.smallest_group,
            safe,
            largest,
            largest_shape: info.max_group_shape(),
            cpu_cores: (info.kind() == DeviceKind::Cpu).then(|| info.compute_units() as usize),
        },
        local_bytes: match info.quirks.reports_local_memory {
            true => kernel.group_info(cl::CL_KERNEL_LOCAL_MEM_SIZE)?,
            false => declared_local_bytes,
        },
    })
}
