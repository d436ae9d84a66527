//! What a real driver makes of the text that clinch gives it.
//!
//! `__INT_MAX__` stands for any macro that a device defines and the bindings know nothing of.

mod layouts;
mod logs;
mod macros;
#[path = "../support/mod.rs"]
mod support;
mod views;

use std::fs;
use support::{assert_mentions, device};

use clinch::{BuildOptions, Program};

/// Builds the first of these files, from a folder that holds them all.
fn open(files: &[(&str, &str)]) -> clinch::Result<Program> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let options = BuildOptions::new().define("GIVEN", 7);
    // SAFETY: the tests launch only kernels that stay within the buffers beside them.
    unsafe { Program::open(&device(), folder.path().join(files[0].0), &options) }
}
