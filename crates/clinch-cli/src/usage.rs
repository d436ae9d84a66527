//! The forms of the command line, and their help.

use clap::{Args, Parser, Subcommand};

use crate::source::Source;

/// Check, inspect and run OpenCL kernels.
#[derive(Parser)]
#[command(name = "clinch", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report every fault in a file, with its source line
    Check(Check),
    /// Show a file's kernels, their checks and the layouts of their structs
    Inspect(Inspect),
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub source: Source,
    /// Also build on this device: an index, `cpu`, `gpu`, or part of a name
    #[arg(long, value_name = "SPEC")]
    pub device: Option<String>,
}

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    pub source: Source,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print the Rust that `kernels!` generates
    #[arg(long, conflicts_with = "json")]
    pub rust: bool,
}
