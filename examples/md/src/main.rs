//! The `clinch-md` command.

mod cli;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::Parser;
use cli::{Command, Run};

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Energy(energy) => energy.execute(),
        Command::Run(run) => on_all_ranks(&run),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    report(&error);
    ExitCode::FAILURE
}

fn report(error: &Error) {
    // A reader that has had enough, such as `head`, needs no message.
    if error
        .downcast_ref::<std::io::Error>()
        .is_none_or(|error| error.kind() != ErrorKind::BrokenPipe)
    {
        eprintln!("error: {error:#}");
    }
}

#[cfg(feature = "mpi")]
fn on_all_ranks(run: &Run) -> Result<()> {
    use clinch_md::ranks::{Mpi, Ranks};

    let mpi = Mpi::start()?;
    match run.execute(&mpi) {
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
fn on_all_ranks(run: &Run) -> Result<()> {
    anyhow::ensure!(
        std::env::var("OMPI_COMM_WORLD_SIZE").ok().is_none_or(|ranks| ranks == "1"),
        "this clinch-md was built without MPI, so each rank would run the whole system; build it with `--features mpi`"
    );
    run.execute(&clinch_md::ranks::Alone)
}
