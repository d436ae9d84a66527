//! `clinch-md energy`

use std::path::PathBuf;

use anyhow::Result;
use clinch_md::ranks::Ranks;
use clinch_md::simulation::{self, Settings, Totals};

use super::model::Model;
use super::terminal::{note_once, print};
use super::values::positive;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Energy {
    /// Extended XYZ, or NIST's format: the box, the count, then `id x y z`
    file: PathBuf,

    /// Pairs at this distance or more are left out; at most half the box
    #[arg(long, value_name = "R", value_parser = positive)]
    cutoff: f64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    model: Model,
}

impl Energy {
    pub fn execute(&self, ranks: &dyn Ranks) -> Result<()> {
        let (configuration, potential) =
            self.model.read(&self.file, self.cutoff, |text| note_once(ranks, text))?;
        let settings = Settings {
            precision: self.model.precision,
            timestep: 0.0,
            skin: 0.0,
            rebuild_every: None,
            #[cfg(feature = "unchecked")]
            unchecked: false,
        };
        let simulation = simulation::start(
            &self.model.device()?,
            ranks,
            &configuration.system,
            &potential,
            settings,
        )?;
        let Totals { potential: energy, virial, .. } = simulation.totals();
        if !ranks.is_first() {
            Ok(())
        } else if self.json {
            print(serde_json::json!({ "energy": energy, "virial": virial }))
        } else {
            print(format_args!("energy {energy:?}\nvirial {virial:?}"))
        }
    }
}
