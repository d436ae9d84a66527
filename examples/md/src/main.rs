//! The `clinch-md` command.

#![forbid(unsafe_code)]

mod cli;

use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::Parser;
use cli::Command;
use cli::terminal::{ClosedPipe, note};

fn main() -> ExitCode {
    match on_all_ranks(&Command::parse()) {
        Err(error) if !error.is::<ClosedPipe>() => {
            report(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn report(error: &Error) {
    note(format_args!("error: {error:#}"));
}

#[cfg(feature = "mpi")]
fn on_all_ranks(command: &Command) -> Result<()> {
    use clinch_md::ranks::{Mpi, Ranks};

    // Drivers first: starting MPI loads the system's C++ library, which may be too old for one that
    // brings its own. A failure shows again when the device is chosen.
    let _ = clinch::Device::all();
    let mpi = Mpi::start()?;
    match command.execute(&mpi) {
        Err(error) if mpi.count() > 1 => {
            // Most faults are every rank's. Then the first rank's abort comes before the others repeat it.
            if mpi.own() != 0 {
                std::thread::sleep(std::time::Duration::from_secs(3));
            }
            report(&error);
            mpi.abort(1)
        }
        outcome => outcome,
    }
}

#[cfg(not(feature = "mpi"))]
fn on_all_ranks(command: &Command) -> Result<()> {
    anyhow::ensure!(
        std::env::var("OMPI_COMM_WORLD_SIZE").ok().is_none_or(|ranks| ranks == "1"),
        "this clinch-md was built without MPI, so each rank would run the whole system; build it with `--features mpi`"
    );
    command.execute(&clinch_md::ranks::Alone)
}
