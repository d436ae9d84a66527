//! The `clinch` command: check, inspect and run OpenCL kernels.

mod cache;
mod check;
mod data;
mod devices;
mod doctor;
mod expression;
mod failure;
mod front_end;
mod header;
mod inspect;
mod npy;
mod output;
mod run;
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), path = "sanitize/elsewhere.rs")]
mod sanitize;
mod source;
mod target;
mod tune;
mod usage;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::failure::Result;
use crate::usage::{CacheAction, Cli, Command};

/// Runs the command. `own_command` starts it again, if this process's program does not.
#[doc(hidden)]
pub fn main(args: Vec<OsString>, own_command: Vec<OsString>) -> ExitCode {
    doctor::OWN_COMMAND.get_or_init(|| own_command);
    let done = match doctor::Probe::asked(&args) {
        Some(probe) => probe.answer(),
        None => dispatch(Cli::parse_from(args).command),
    };
    done.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn dispatch(command: Command) -> Result {
    match command {
        Command::Devices { json } => devices::devices(json),
        Command::Doctor => doctor::doctor(),
        Command::Check(request) => check::check(&request),
        Command::Inspect(request) => inspect::inspect(&request),
        Command::Header(request) => header::header(&request),
        Command::Run(request) => run::run(&request),
        Command::Tune(request) => tune::tune(&request),
        Command::Sanitize(request) => sanitize::sanitize(&request),
        Command::Cache { action: None } => cache::show(),
        Command::Cache { action: Some(CacheAction::Clear) } => cache::clear(),
        Command::Completions { shell } => {
            // The generator panics if it cannot write, so it gets memory and not the pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "clinch", &mut script);
            Ok(output::print(String::from_utf8_lossy(&script))?)
        }
    }
}
