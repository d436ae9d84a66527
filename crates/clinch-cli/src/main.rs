//! The `clinch` command: check, inspect and run OpenCL kernels.

mod check;
mod failure;
mod inspect;
mod output;
mod source;
mod usage;

use std::process::ExitCode;

use clap::Parser;

use crate::failure::Result;
use crate::usage::{Cli, Command};

fn main() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn dispatch(command: Command) -> Result {
    match command {
        Command::Check(request) => check::check(&request),
        Command::Inspect(request) => inspect::inspect(&request),
    }
}
