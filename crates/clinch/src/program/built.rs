//! One source, built for one device.

use std::sync::{Mutex, OnceLock};

use clinch_syntax::{Diagnostic, Location, Severity, Unit, Variant};

use super::Entry;
use super::compile::{Executable, Job};
use super::sources::Parsed;
use crate::error::error;
use crate::launch::Rules;
use crate::sync::lock;
use crate::{BuildOptions, Device, Result};

/// What a `Program`, its `Kernel`s and generated bindings share. Having one means that the user
/// has vouched for its kernels.
pub(crate) struct Built {
    pub unit: Unit,
    /// For each of the unit's kernels.
    pub rules: Vec<Rules>,
    pub(super) plain: Executable,
    /// The form whose kernels take offsets, built when a view first needs it.
    views: OnceLock<Executable>,
    building_views: Mutex<()>,
    name: String,
    compiler_options: String,
    pub allow_large_constants: bool,
    pub device: Device,
}

impl Built {
    /// # Safety
    /// As for [`Program::build`](crate::Program::build).
    pub(super) unsafe fn new(
        device: &Device,
        parsed: Parsed,
        options: &BuildOptions,
    ) -> Result<Self> {
        let Parsed { unit, name, compiler_options } = parsed;
        if let Some((spelling, location)) =
            unit.interface.needs_double.as_ref().filter(|_| !device.info().has_fp64())
        {
            return Err(error!(
                Unsupported,
                "cannot build `{name}`: it uses `{spelling}`, but {device} has no double precision. \
                 Use `float`, or choose a device that has `cl_khr_fp64`{}",
                excerpt(&unit, Some(*location))
            ));
        }
        let rules: Vec<Rules> = unit
            .interface
            .kernels
            .iter()
            .map(|kernel| Rules::new(kernel, &unit.interface, device.info()))
            .collect();
        let plain = Job {
            device,
            unit: &unit,
            rules: &rules,
            name: &name,
            options: &compiler_options,
            variant: Variant::Plain,
        }
        .run()?;
        Ok(Self {
            unit,
            rules,
            plain,
            views: OnceLock::new(),
            building_views: Mutex::new(()),
            name,
            compiler_options,
            allow_large_constants: options.allow_large_constants,
            device: device.clone(),
        })
    }

    /// The driver's kernel for the unit's kernel `index`.
    #[inline]
    pub fn entry(&self, index: usize, with_offsets: bool) -> Result<&Entry> {
        let executable = if with_offsets { self.views()? } else { &self.plain };
        executable.entries[index].as_ref().map_err(Clone::clone)
    }

    fn views(&self) -> Result<&Executable> {
        if let Some(views) = self.views.get() {
            return Ok(views);
        }
        let _building = lock(&self.building_views);
        if let Some(views) = self.views.get() {
            return Ok(views);
        }
        let Self { device, unit, rules, name, compiler_options: options, .. } = self;
        let views = Job { device, unit, rules, name, options, variant: Variant::Views }.run();
        let views = views.map_err(|error| {
            error.during("a view with an offset needs a second form of the program")
        })?;
        Ok(self.views.get_or_init(|| views))
    }

    /// The source line of `location`, on lines of its own to follow a message.
    pub fn excerpt(&self, location: Option<Location>) -> String {
        excerpt(&self.unit, location)
    }
}

pub(super) fn excerpt(unit: &Unit, location: Option<Location>) -> String {
    let diagnostic =
        Diagnostic { severity: Severity::Error, message: "here".to_owned(), location, help: None };
    let shown = unit.render(&diagnostic, false);
    shown
        .find('\n')
        .map_or_else(String::new, |end_of_title| shown[end_of_title..].trim_end().to_owned())
}
