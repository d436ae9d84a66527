//! Running the front end on source that is in memory, on disk, or both.

use std::io;
use std::path::Path;

use clinch_syntax::{DeviceMacros, DiskFiles, Files, Options, Severity, Unit};

use crate::{BuildOptions, DeviceInfo, Error, ErrorKind, Result};

/// Files in memory, over those on disk.
pub(crate) struct Overlay<'a> {
    pub files: &'a [(&'a str, &'a [u8])],
    /// Whether other paths are read from the disk.
    pub reads_disk: bool,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if let Some((_, bytes)) = self.files.iter().find(|(name, _)| Path::new(name) == path) {
            return Ok(bytes.to_vec());
        }
        if self.reads_disk {
            DiskFiles::default().read(path)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

/// A source with no errors, and the options for the driver's compiler.
pub(crate) struct Parsed {
    pub unit: Unit,
    pub name: String,
    pub compiler_options: String,
}

pub(crate) fn parse(
    path: &Path,
    files: &dyn Files,
    mut front_end: Options,
    options: &BuildOptions,
) -> Result<Parsed> {
    let compiler_options = options.apply(&mut front_end)?;
    let unit = clinch_syntax::parse(path, &front_end, files);
    let name = path.display().to_string();
    if unit.has_errors() {
        let errors =
            unit.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let shown: Vec<String> =
            errors.map(|diagnostic| unit.render(diagnostic, false).trim_end().to_owned()).collect();
        return Err(Error::new(
            ErrorKind::Build,
            format!("cannot build `{name}`:\n{}", shown.join("\n")),
        ));
    }
    Ok(Parsed { unit, name, compiler_options })
}

/// What the device's compiler predefines, as far as its driver reports it.
pub(crate) fn macros_of(info: &DeviceInfo) -> DeviceMacros {
    let has_double = info.extensions().iter().any(|name| name == "cl_khr_fp64");
    let mut macros = DeviceMacros::new(64, has_double);
    macros.learn(format!("cl_khr_fp64\n__OPENCL_VERSION__=({})\n", info.version_number()));
    for name in info.extensions() {
        macros.learn(format!("{name}=(1)\n"));
    }
    macros
}
