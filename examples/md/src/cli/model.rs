//! The options that both commands have.

use std::path::Path;

use anyhow::{Context, Result};
use clinch::Device;
use clinch_md::potential::{Pair, Potential};
use clinch_md::read::{self, Configuration};
use clinch_md::simulation::Precision;
use clinch_md::system::System;

use super::values::{self, KindOption, PairOption};

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub struct Model {
    /// The file's frame, counted from 0 [default: the last]
    #[arg(long, value_name = "N", requires = "file")]
    frame: Option<usize>,

    /// A kind of atom's parameters [default: 1,1,1]; unlike kinds mix by Lorentz-Berthelot
    #[arg(long = "kind", value_name = "NAME=EPSILON,SIGMA[,MASS]", value_parser = values::kind)]
    kinds: Vec<KindOption>,

    /// A pair's parameters, in place of the mixed ones
    #[arg(long = "pair", value_name = "NAME,NAME=EPSILON,SIGMA[,CUTOFF]", value_parser = values::pair)]
    pairs: Vec<PairOption>,

    /// Shift each pair's energy to be zero at its cutoff
    #[arg(long)]
    shift: bool,

    /// The floating-point type on the device
    #[arg(long, value_enum, default_value = "double")]
    pub precision: Precision,

    /// An index, `cpu`, `gpu`, or part of a name [default: the best, or one for each local rank]
    #[arg(long, value_name = "SPEC")]
    device: Option<String>,
}

impl Model {
    pub fn device(&self) -> clinch::Result<Device> {
        self.device.as_deref().map_or_else(Device::for_local_rank, Device::select)
    }

    /// Reads a file and checks it against the potential. `note` is told which frame was taken.
    pub fn read(
        &self,
        path: &Path,
        cutoff: f64,
        note: impl Fn(&str),
    ) -> Result<(Configuration, Potential)> {
        let configuration = read::file(path, self.frame)?;
        if configuration.frames > 1 && self.frame.is_none() {
            note(&format!(
                "using the last of {} frames; --frame picks another",
                configuration.frames
            ));
        }
        let potential = self.potential(&configuration.system, cutoff)?;
        configuration.check(&potential).with_context(|| path.display().to_string())?;
        Ok((configuration, potential))
    }

    pub fn potential(&self, system: &System, cutoff: f64) -> Result<Potential> {
        let index = |name: &str| {
            let index = system.kinds.iter().position(|kind| kind == name);
            index.with_context(|| {
                format!(
                    "no atom is of the kind `{name}`; the kinds are {}",
                    system.kinds.join(", ")
                )
            })
        };
        let mut kinds = vec![Pair::reduced(cutoff); system.kinds.len()];
        for &KindOption { ref name, epsilon, sigma, .. } in &self.kinds {
            kinds[index(name)?] = Pair { epsilon, sigma, cutoff };
        }
        let mut potential = Potential::new(&kinds, self.shift);
        for pair in &self.pairs {
            let ([a, b], cutoff) = (&pair.names, pair.cutoff.unwrap_or(cutoff));
            potential.set(
                index(a)?,
                index(b)?,
                Pair { epsilon: pair.epsilon, sigma: pair.sigma, cutoff },
            );
        }
        Ok(potential)
    }

    /// The mass that the options give each of the system's kinds.
    pub fn masses(&self, system: &System) -> Vec<Option<f64>> {
        let mass = |name: &String| self.kinds.iter().rfind(|kind| kind.name == *name)?.mass;
        system.kinds.iter().map(mass).collect()
    }
}
