//! Reading a source and building it for a device.

mod compile;
mod confirm;
mod options;
mod sources;
mod written;

use std::sync::{Arc, Mutex};

use clinch_check::{KernelLimits, Limits};
use clinch_syntax::checked::Hidden;
use clinch_syntax::{Kernel, SlotKind, Unit, Variant};
pub use options::BuildOptions;
pub(crate) use sources::{Overlay, Parsed, macros_of, parse};
use written::Executable;

use crate::driver::RawKernel;
use crate::error::error;
use crate::sync::lock;
use crate::{Device, Error, Result};

/// A source with no errors, and what it is built for.
pub(crate) struct Source {
    pub unit: Arc<Unit>,
    pub limits: Limits,
    name: String,
    compiler_options: String,
    pub device: Device,
}

/// One source, built for one device.
pub(crate) struct Built {
    plain: Executable,
    /// The variant whose kernels take offsets, built when a view first needs it.
    views: Mutex<Option<Executable>>,
    pub source: Source,
}

/// One variant of one kernel, in the driver.
pub(crate) struct DeviceKernel {
    pub raw: RawKernel,
    pub limits: KernelLimits,
    /// The parameters that follow the slots.
    pub hidden: Box<[Hidden]>,
}

impl Built {
    pub fn new(device: &Device, parsed: Parsed, options: &BuildOptions) -> Result<Self> {
        let Parsed { unit, name, compiler_options } = parsed;
        if let Some((spelling, location)) =
            unit.interface.needs_double.as_ref().filter(|_| !device.info().has_fp64())
        {
            let error = error!(
                Unsupported,
                "cannot build `{name}`: it uses `{spelling}`, but {device} has no double precision. \
                 Use `float`, or choose a device that has `cl_khr_fp64`"
            );
            return Err(error.at(&unit, Some(*location)));
        }
        let (unit, limits) = (Arc::new(unit), options.limits_on(device.info()));
        let source = Source { unit, limits, name, compiler_options, device: device.clone() };
        let plain = written::build(&source, Variant::Plain)?;
        Ok(Self { plain, views: Mutex::new(None), source })
    }

    /// The limits of the unit's kernel `index` as it is written, or why it cannot be used.
    pub fn limits(&self, index: usize) -> Result<KernelLimits> {
        self.plain.output[index].as_ref().map(|entry| entry.limits).map_err(Clone::clone)
    }

    /// The unit's kernel `index` as it is written.
    pub fn kernel(&self, index: usize, takes_offsets: bool) -> Result<DeviceKernel> {
        let from = |executable: &Executable, hidden| {
            let entry = executable.output[index].as_ref().map_err(Clone::clone)?;
            let raw = compile::find_kernel(&executable.program, &entry.name)?;
            Ok(DeviceKernel { raw, limits: entry.limits, hidden })
        };
        if !takes_offsets {
            return from(&self.plain, Box::default());
        }
        let mut views = lock(&self.views);
        let views = match &mut *views {
            Some(views) => views,
            empty => {
                empty.insert(written::build(&self.source, Variant::Views).map_err(|error| {
                    error.context("a view with an offset needs another variant of the program")
                })?)
            }
        };
        let slots = self.source.unit.interface.kernels[index].slots.iter().enumerate();
        let buffers = slots.filter(|(_, slot)| matches!(slot.kind, SlotKind::Buffer(_)));
        from(views, buffers.map(|(slot, _)| Hidden::Offset(slot)).collect())
    }

    pub fn log(&self) -> &str {
        &self.plain.log
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        Ok(self.plain.program.binary()?)
    }
}

impl Source {
    /// The user's options, and those that this driver needs for `text`.
    fn driver_options(&self, text: &str) -> String {
        let (info, mut options) = (self.device.info(), self.compiler_options.clone());
        // PoCL and NVIDIA default to a later language. A source that asks must get the front end's
        // answer; others keep the newer built-ins.
        if !options.contains("-cl-std") && text.contains("__OPENCL_C_VERSION__") {
            options += " -cl-std=CL1.2";
        }
        if let Some((_, option)) =
            info.quirks.large_buffers.filter(|_| info.global_memory() > 1 << 32)
        {
            options += &format!(" {option}");
        }
        options
    }

    fn check_parameters(&self, kernel: &Kernel, hidden: usize) -> Result<()> {
        let checked = self.limits.check_parameters(kernel, &self.unit.interface, hidden);
        checked.map_err(|refusal| Error::refused(&refusal, &self.unit))
    }
}
