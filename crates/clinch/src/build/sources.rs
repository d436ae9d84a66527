//! Running the front end on a source, as one device's compiler reads it.

use std::cell::Cell;
use std::io;
use std::path::Path;
use std::sync::Arc;

use clinch_check::Limits;
use clinch_syntax::{DeviceMacros, DiskFiles, Files, Kernel, Options, Severity, Unit, parse};

use super::macros;
use crate::error::error;
use crate::{BuildOptions, Device, Error, Result};

/// A source that names this gets the language version that the front end reads. PoCL and NVIDIA
/// default to a later one, whose built-ins other sources keep.
const VERSION_MACRO: &str = "__OPENCL_C_VERSION__";

/// What to build.
pub(crate) struct Request<'a> {
    pub device: &'a Device,
    pub main: &'a Path,
    /// Files in memory, over those on disk.
    pub files: &'a [(&'a str, &'a [u8])],
    /// Whether other paths are read from the disk.
    pub reads_disk: bool,
    /// The options that bindings were generated with, if it is built for bindings.
    pub generated_with: Option<Options>,
    pub options: &'a BuildOptions,
    /// Whether the caller has promised nothing about the kernels.
    pub must_be_checked: bool,
}

/// A source with no errors, and what it is built for.
pub(crate) struct Source {
    /// As bindings know it, or else as the device does. A kernel's index is its place here.
    pub declared: Arc<Unit>,
    /// As the device reads it.
    pub unit: Arc<Unit>,
    pub limits: Limits,
    pub(super) name: String,
    pub(super) compiler_options: String,
    pub device: Device,
}

/// Reads a request's files, and notes whether one names the [`VERSION_MACRO`].
struct Reader<'a>(&'a Request<'a>, Cell<bool>);

impl Files for Reader<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Self(request, names_version) = self;
        let bytes = match request.files.iter().find(|(name, _)| Path::new(name) == path) {
            Some((_, bytes)) => bytes.to_vec(),
            None if request.reads_disk => DiskFiles::default().read(path)?,
            None => return Err(io::ErrorKind::NotFound.into()),
        };
        names_version
            .set(names_version.get() || String::from_utf8_lossy(&bytes).contains(VERSION_MACRO));
        Ok(bytes)
    }
}

impl Request<'_> {
    /// `check_declared` may refuse the reading that bindings rest on, before the device is asked.
    /// `assumed_wrongly` says that the device reads the source otherwise, though it asks nothing.
    pub(super) fn read(
        &self,
        check_declared: &dyn Fn(&Unit) -> Result<()>,
        assumed_wrongly: bool,
    ) -> Result<Source> {
        let (device, info) = (self.device, self.device.info());
        let mut front_end = self.generated_with.clone().unwrap_or_default();
        let given = self.options.apply(&mut front_end, self.must_be_checked)?;
        let defines_name_version =
            front_end.defines.iter().any(|(_, value)| value.contains(VERSION_MACRO));
        let reader = Reader(self, Cell::new(defines_name_version));
        let large_buffers = info.quirks.large_buffers.filter(|_| info.global_memory() > 1 << 32);
        let compiler_options = || {
            let version = front_end.standard.is_none() && reader.1.get();
            let added = [version.then_some("-cl-std=CL1.2"), large_buffers.map(|(_, flag)| flag)];
            let all = given.iter().map(String::as_str).chain(added.into_iter().flatten());
            Vec::from_iter(all).join(" ")
        };

        let (declared, unit);
        if self.generated_with.is_none() {
            let read = |macros| {
                parse(self.main, &Options { device: Some(macros), ..front_end.clone() }, &reader)
            };
            unit = self.without_errors(as_read_by(device, compiler_options, read)?)?;
            declared = Arc::clone(&unit);
        } else {
            declared = self.without_errors(parse(self.main, &front_end, &reader))?;
            check_declared(&declared)?;
            let is_usual = info.address_bits == 64 && info.has_fp64();
            let seen = (declared.can_differ() || !is_usual || assumed_wrongly).then(|| {
                as_read_by(device, compiler_options, |macros| declared.for_device(macros))
            });
            unit = match seen.transpose()? {
                // The device's own compiler may well take a branch that the front end cannot read.
                Some(seen) if self.must_be_checked || !seen.has_errors() => {
                    self.without_errors(seen)?
                }
                _ => Arc::clone(&declared),
            };
        }
        let name = self.main.display().to_string();
        if let Some((spelling, location)) =
            unit.interface.needs_double.as_ref().filter(|_| !info.has_fp64())
        {
            let error = error!(
                Unsupported,
                "cannot build `{name}`: it uses `{spelling}`, but {device} has no double precision. \
                 Use `float`, or choose a device that has `cl_khr_fp64`"
            );
            return Err(error.at(&unit, Some(*location)));
        }
        let (limits, compiler_options) = (self.options.limits_on(info), compiler_options());
        Ok(Source { declared, unit, limits, name, compiler_options, device: device.clone() })
    }

    fn without_errors(&self, unit: Unit) -> Result<Arc<Unit>> {
        let mut errors = unit.diagnostics.iter().filter(|each| each.severity == Severity::Error);
        let shown = errors.clone().map(|error| unit.render(error, false).trim_end().to_owned());
        let shown = Vec::from_iter(shown).join("\n");
        match errors.next() {
            None => Ok(Arc::new(unit)),
            Some(first) => Err(error!(Build, "cannot build `{}`:\n{shown}", self.main.display())
                .located(&unit, first.location)),
        }
    }
}

/// Reads a source again and again, until the device has answered all that it asks.
///
/// `options` are asked for anew after each reading, which may have met a file that changes them.
fn as_read_by(
    device: &Device,
    options: impl Fn() -> String,
    read: impl Fn(DeviceMacros) -> Unit,
) -> Result<Unit> {
    loop {
        let asked_with = options();
        let known = macros::known(device, &asked_with)?;
        let unit = read(known.clone());
        if options() != asked_with {
            continue;
        }
        let answers = unit.probe().map(|probe| macros::ask(device, &asked_with, &probe));
        if answers.transpose()?.flatten().is_none_or(|answers| answers == known) {
            return Ok(unit);
        }
    }
}

impl Source {
    /// The place in `unit` of the kernel with this index, if the device has it.
    pub fn index_on_device(&self, index: usize) -> Option<usize> {
        if Arc::ptr_eq(&self.declared, &self.unit) {
            return Some(index);
        }
        let name = &self.declared.interface.kernels[index].name;
        self.unit.interface.kernels.iter().position(|kernel| kernel.name == *name)
    }

    /// Fails if the device has no room for the parameters of a kernel of `unit`, and `hidden` more.
    pub(super) fn check_parameters(
        &self,
        unit: &Unit,
        kernel: &Kernel,
        hidden: usize,
    ) -> Result<()> {
        let checked = self.limits.check_parameters(kernel, &unit.interface, hidden);
        checked.map_err(|refusal| Error::refused(&refusal, unit))
    }
}
