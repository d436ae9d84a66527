//! `clinch._native`: handles to the library's objects, and the short path of a launch.
//!
//! It deals in bytes and described types. The Python modules beside it know NumPy.

#![cfg(feature = "extension")]

mod algo;
mod array;
mod device;
mod error;
mod image;
mod kernel;
mod process;
mod program;
mod shape;
mod tune;
mod types;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the `clinch` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, args: Vec<OsString>, own_command: Vec<OsString>) -> u8 {
    let status = py.detach(|| clinch_cli::main(args, own_command));
    // Only a Rust program does this at its end.
    let _ = io::stdout().flush();
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(1)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<array::Array>()?;
    module.add_class::<device::Device>()?;
    module.add_class::<image::Image>()?;
    module.add_class::<image::Sampler>()?;
    module.add_class::<kernel::Kernel>()?;
    module.add_class::<program::Program>()?;
    module.add_class::<shape::Launch>()?;
    module.add_class::<shape::Local>()?;
    module.add_class::<tune::Tuner>()?;
    module.add_class::<types::Type>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(process::note_fork, module)?)?;
    module.add_function(wrap_pyfunction!(process::begin_exit, module)?)?;
    module.add_function(wrap_pyfunction!(process::calls_in_progress, module)?)?;
    algo::register(module)
}
