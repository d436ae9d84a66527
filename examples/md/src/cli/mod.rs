//! The command line.

mod draft;
mod energy;
mod model;
mod output;
mod run;
pub mod terminal;
mod values;

pub use self::run::Run;

/// Lennard-Jones molecular dynamics on any OpenCL device.
#[derive(clap::Parser)]
#[command(version)]
pub enum Command {
    /// Print a configuration's energy and virial
    Energy(energy::Energy),
    /// Simulate at constant energy, from a file or an fcc lattice
    Run(Box<Run>),
}
