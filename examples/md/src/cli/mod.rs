//! The command line.

mod draft;
mod energy;
mod model;
mod output;
mod run;
pub mod terminal;
mod values;

use clinch_md::ranks::Ranks;

/// Lennard-Jones molecular dynamics on any OpenCL device.
#[derive(clap::Parser)]
#[command(version)]
pub enum Command {
    /// Print a configuration's energy and virial
    Energy(energy::Energy),
    /// Simulate at constant energy, from a file or an fcc lattice
    Run(Box<run::Run>),
}

impl Command {
    pub fn execute(&self, ranks: &dyn Ranks) -> anyhow::Result<()> {
        match self {
            Self::Energy(energy) => energy.execute(ranks),
            Self::Run(run) => run.execute(ranks),
        }
    }
}
