//! Reading a source and building it for a device: as it is written, and with checks.

mod checked;
mod compile;
mod confirm;
mod macros;
mod options;
mod sources;
mod written;

use std::sync::{Arc, Mutex};

use checked::Checking;
use clinch_check::KernelLimits;
use clinch_syntax::checked::{Hidden, Shadow};
use clinch_syntax::{SlotKind, Unit, Variant};
pub use options::BuildOptions;
pub(crate) use sources::{Request, Source};
use written::{Executable, Unbuilt};

use crate::Result;
use crate::cache::CachedProgram;
use crate::driver::RawKernel;
use crate::queue::FaultReader;
use crate::sync::lock;

/// One source, built for one device.
pub(crate) struct Built {
    /// It is built even where it never runs: it has the compiler confirm the layouts and the
    /// signatures, and report errors in the user's own text.
    plain: Executable,
    /// The variant whose kernels take offsets, built when a view first needs it.
    views: Mutex<Option<Executable>>,
    pub checking: Checking,
    pub source: Source,
}

/// One variant of one kernel, in the driver.
pub(crate) struct DeviceKernel {
    pub raw: RawKernel,
    /// If it can fail on the device: the parameter for its record, and what reads that.
    pub record: Option<(usize, Arc<FaultReader>)>,
    /// The layout of the memory that its checks need, if they need any.
    pub shadow: Option<Arc<Shadow>>,
    /// The parameters that follow the slots.
    pub hidden: Box<[Hidden]>,
    pub limits: KernelLimits,
    /// Its program, unless that is shared with the source's other kernels.
    _program: Option<CachedProgram>,
}

impl Built {
    /// `check_declared` may refuse the reading that bindings rest on.
    pub fn new(request: &Request, check_declared: &dyn Fn(&Unit) -> Result<()>) -> Result<Self> {
        let (checking, mut assumed_wrongly) = (Checking::of(request)?, false);
        loop {
            let source = request.read(check_declared, assumed_wrongly)?;
            let Unbuilt { error, probe } = match written::build(&source, Variant::Plain) {
                Ok(plain) => return Ok(Self { plain, views: Mutex::new(None), checking, source }),
                Err(unbuilt) => unbuilt,
            };
            // The compiler defines a name that looked like the user's own.
            let (device, options) = (&source.device, &source.compiler_options);
            let known = macros::known(device, options)?;
            let answers = probe.map(|probe| macros::ask(device, options, &probe)).transpose()?;
            if answers.flatten().is_none_or(|answers| answers == known && assumed_wrongly) {
                return Err(error);
            }
            assumed_wrongly = true;
        }
    }

    /// The limits of the kernel `index` as it is written, or why it cannot be used.
    pub fn limits(&self, index: usize) -> Result<KernelLimits> {
        self.plain.output[index].as_ref().map(|entry| entry.limits).map_err(Clone::clone)
    }

    /// The kernel `index` as it is written.
    pub fn kernel(&self, index: usize, takes_offsets: bool) -> Result<DeviceKernel> {
        let from = |executable: &Executable, hidden| {
            let entry = executable.output[index].as_ref().map_err(Clone::clone)?;
            let raw = compile::find_kernel(&executable.program, &entry.name)?;
            Ok(DeviceKernel {
                raw,
                record: None,
                shadow: None,
                hidden,
                limits: entry.limits,
                _program: None,
            })
        };
        if !takes_offsets {
            return from(&self.plain, Box::default());
        }
        let mut views = lock(&self.views);
        let views = match &mut *views {
            Some(views) => views,
            empty => {
                empty.insert(written::build(&self.source, Variant::Views).map_err(|unbuilt| {
                    unbuilt
                        .error
                        .context("a view with an offset needs another variant of the program")
                })?)
            }
        };
        let slots = self.source.declared.interface.kernels[index].slots.iter().enumerate();
        let buffers = slots.filter(|(_, slot)| matches!(slot.kind, SlotKind::Buffer(_)));
        from(views, buffers.map(|(slot, _)| Hidden::Offset(slot)).collect())
    }

    pub fn log(&self) -> &str {
        &self.plain.log
    }

    pub fn binary(&self) -> Result<Vec<u8>> {
        let device = &self.source.device;
        // PoCL 3.1 aborts if one of the kernels is running.
        if !device.info().quirks.has_binaries_ready {
            device.context()?.finish_all()?;
        }
        Ok(self.plain.program.binary()?)
    }
}
