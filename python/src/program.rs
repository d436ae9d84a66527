//! Building programs.

use std::path::PathBuf;

use clinch::BuildOptions;
use clinch::dynamic::Constant;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::device::Device;
use crate::kernel::Kernel;
use crate::process::Handle;
use crate::types::Type;

#[derive(FromPyObject)]
pub struct Options {
    defines: Vec<(String, String)>,
    include: Vec<PathBuf>,
    contracts: Vec<(String, String)>,
    compiler_options: Vec<String>,
    standard: Option<String>,
    checks: Option<String>,
    allow_large_constants: bool,
    pub checked: bool,
}

impl Options {
    pub fn for_library(&self) -> BuildOptions {
        let mut all = BuildOptions::new();
        all = self.defines.iter().fold(all, |all, (name, value)| all.define(name, value));
        all = self.include.iter().fold(all, BuildOptions::include);
        all = self.contracts.iter().fold(all, |all, (kernel, text)| all.contract(kernel, text));
        all = self.compiler_options.iter().fold(all, |all, option| all.compiler_option(option));
        all = self.standard.iter().fold(all, |all, version| all.standard(version));
        all = self.checks.iter().fold(all, |all, list| all.checks(list));
        if self.allow_large_constants { all.allow_large_constants() } else { all }
    }
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Program {
    inner: Handle<clinch::Program>,
    device: Py<Device>,
}

#[pymethods]
impl Program {
    #[staticmethod]
    fn open(py: Python<'_>, device: Py<Device>, path: PathBuf, options: Options) -> PyResult<Self> {
        let inner = device.get().aside(py, |device| match options.checked {
            true => clinch::Program::open_checked(device, path, &options.for_library()),
            // SAFETY: `checked=False` is the caller's promise that the kernels stay in bounds.
            false => unsafe { clinch::Program::open(device, path, &options.for_library()) },
        })?;
        Ok(Self { inner: Handle::new(inner), device })
    }

    #[staticmethod]
    fn build(py: Python<'_>, device: Py<Device>, source: &str, options: Options) -> PyResult<Self> {
        let inner = device.get().aside(py, |device| match options.checked {
            true => clinch::Program::build_checked_with(device, source, &options.for_library()),
            // SAFETY: as above.
            false => unsafe { clinch::Program::build_with(device, source, &options.for_library()) },
        })?;
        Ok(Self { inner: Handle::new(inner), device })
    }

    fn kernel(&self, py: Python<'_>, name: &str) -> PyResult<Kernel> {
        let inner = self.device.get().aside(py, |_| self.inner.kernel(name))?;
        Ok(Kernel::of(inner, self.device.clone_ref(py)))
    }

    fn kernel_names(&self) -> Vec<&str> {
        self.inner.kernel_names().collect()
    }

    fn types(&self) -> Vec<(&str, Type)> {
        self.inner.types().into_iter().map(|(name, ty)| (name, Type(ty))).collect()
    }

    fn constants<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let all = PyDict::new(py);
        for (name, value) in self.inner.constants() {
            match value {
                Constant::Integer(value) => all.set_item(name, value)?,
                Constant::Float(value) => all.set_item(name, value)?,
                _ => {}
            }
        }
        Ok(all)
    }

    fn build_log(&self) -> &str {
        self.inner.build_log()
    }
}
