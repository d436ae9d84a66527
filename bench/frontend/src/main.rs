//! How long the front end takes, unoptimised, as a procedural macro runs it.

mod corpus;
mod growth;

use std::process::Command;

use clinch_syntax::Unit;
use cpu_time::ThreadTime;
use harness::Result;

const BUILD: &str = "one CPU core, debug build, CPU time";

fn main() -> Result {
    if !cfg!(debug_assertions) {
        return run_unoptimised();
    }
    growth::run()?;
    corpus::run()
}

fn run_unoptimised() -> Result {
    let status = Command::new(env!("CARGO"))
        .args(["run", "--quiet"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .status()?;
    match status.success() {
        true => Ok(()),
        false => Err(format!("the debug build ended with {status}").into()),
    }
}

/// The CPU seconds that `work` takes, which other processes hardly change.
fn cpu_seconds(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = ThreadTime::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// Fails unless the file was read without an error, and has kernels.
fn check(unit: &Unit) -> Result {
    match unit.diagnostics.first() {
        Some(first) if unit.has_errors() => Err(unit.render(first, false).into()),
        _ if unit.interface.kernels.is_empty() => {
            Err(format!("no kernels in {:?}", unit.paths()).into())
        }
        _ => Ok(()),
    }
}
