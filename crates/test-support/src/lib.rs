//! What the tests and benchmarks of several crates share.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::Command;
use std::sync::LazyLock;

const DRIVER_LIST: &str = "OCL_ICD_FILENAMES";

/// Khronos's loader cuts this list at its first colon, in place, so a child would lose drivers.
static DRIVERS: LazyLock<Option<OsString>> = LazyLock::new(|| std::env::var_os(DRIVER_LIST));

/// Saves the list of drivers for [`command`]. Call it before anything that loads OpenCL.
pub fn save_drivers() {
    LazyLock::force(&DRIVERS);
}

/// A command that sees every driver that this process does.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.envs(DRIVERS.iter().map(|drivers| (DRIVER_LIST, drivers)));
    command
}

/// Gives `condition` back. If it holds, says that the running test leaves something out, and why.
pub fn skips(condition: bool, reason: &str) -> bool {
    if condition {
        let thread = std::thread::current();
        let line = format!("\nSKIPPED in {}: {reason}\n", thread.name().unwrap_or("a test"));
        // The test runner hides what `eprintln!` prints in a test that passes.
        let _ = io::stderr().write_all(line.as_bytes());
    }
    condition
}
