//! `clinch-md run`

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clinch::Device;
use clinch_md::lattice;
use clinch_md::potential::Potential;
use clinch_md::ranks::Ranks;
use clinch_md::read::Motion;
use clinch_md::simulation::{self, Settings, Simulation, Thermostat};
use clinch_md::system::{DEFAULT_KIND, System};
use clinch_md::write::table::Row;

use super::model::Model;
use super::output::{Output, OutputOptions};
use super::terminal;
use super::values::{self, not_negative, positive};

const DEFAULT_TEMPERATURE: f64 = 1.44;

/// What an atom takes on the device in single precision with no neighbours.
const LEAST_BYTES_AN_ATOM: f64 = 96.0;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(group(clap::ArgGroup::new("crystal").multiple(true)
    .args(["lattice", "density", "mix"]).conflicts_with_all(["file", "frame"])))]
pub struct Run {
    /// Extended XYZ or NIST's format [default: an fcc lattice]
    file: Option<PathBuf>,

    /// The lattice's cells a side, each with four atoms
    #[arg(long, value_name = "N[,N,N]", default_value = "20", value_parser = values::cells)]
    lattice: [usize; 3],

    /// The lattice's atoms per volume
    #[arg(long, default_value_t = 0.8442, value_parser = positive)]
    density: f64,

    /// The lattice's kinds of atom and their shares, as in A=80,B=20
    #[arg(long, value_name = "NAME=SHARE", default_value = DEFAULT_KIND, value_delimiter = ',', value_parser = values::share)]
    mix: Vec<(String, f64)>,

    /// Draw velocities for this temperature [default: the file's velocities, or else 1.44]
    #[arg(long, value_name = "T", value_parser = not_negative)]
    temperature: Option<f64>,

    /// Hold this temperature with a Langevin thermostat [default: constant energy]
    #[arg(long, value_name = "T", value_parser = not_negative)]
    thermostat: Option<f64>,

    /// The thermostat's friction, per unit of time
    #[arg(long, value_name = "RATE", default_value_t = 1.0, value_parser = positive, requires = "thermostat")]
    friction: f64,

    /// For the velocities, the mix and the thermostat
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// How many steps to take
    #[arg(long, value_name = "N", default_value_t = 100)]
    steps: u64,

    /// The time from one step to the next
    #[arg(long, value_name = "DT", default_value_t = 0.005, value_parser = positive)]
    timestep: f64,

    /// Pairs at this distance or more are left out; at most half the box
    #[arg(long, value_name = "R", default_value_t = 2.5, value_parser = positive)]
    cutoff: f64,

    /// How far beyond the cutoff the neighbour list reaches
    #[arg(long, default_value_t = 0.3, value_parser = not_negative)]
    skin: f64,

    /// Rebuild the list every N steps, unchecked [default: when an atom has moved half the skin]
    #[arg(long, value_name = "N")]
    rebuild_every: Option<NonZeroU64>,

    /// Run the kernels as they are written, to measure what their checks cost
    #[cfg(feature = "unchecked")]
    #[arg(long)]
    unchecked: bool,

    #[command(flatten)]
    model: Model,

    #[command(flatten)]
    output: OutputOptions,
}

impl Run {
    pub fn execute(&self, ranks: &dyn Ranks) -> Result<()> {
        let note = |text: &str| terminal::note_once(ranks, text);
        self.output.check_paths(self.file.as_deref())?;
        let device = self.model.device()?;
        self.check_lattice_fits(&device, ranks.count())?;
        let (system, potential) = self.set_up(note)?;
        let settings = Settings {
            precision: self.model.precision,
            timestep: self.timestep,
            skin: self.skin,
            rebuild_every: self.rebuild_every,
            #[cfg(feature = "unchecked")]
            unchecked: self.unchecked,
        };
        let mut simulation = simulation::start(&device, ranks, &system, &potential, settings)?;
        if let Some(temperature) = self.thermostat {
            simulation.set_thermostat(Thermostat {
                temperature,
                friction: self.friction,
                seed: self.seed,
            });
        }
        let others = match ranks.count() {
            1 => String::new(),
            count => format!(", the first of {count} ranks"),
        };
        note(&format!("{} atoms on {}{others}", system.atoms.len(), device.info().name()));

        let mut output = Output::open(&self.output, ranks.is_first(), self.steps)?;
        let outcome = self.simulate(&mut *simulation, &system, &mut output);
        // The plot of a run that blew up shows how it came to that.
        let rows = output.close();
        outcome?;
        if ranks.is_first() {
            self.sum_up(&rows?, &system, &device, ranks, simulation.list_builds())?;
        }
        Ok(())
    }

    /// Refuses a hopeless size before making it uses up the host's memory.
    fn check_lattice_fits(&self, device: &Device, ranks: usize) -> Result<()> {
        let atoms = self.lattice.iter().fold(4.0, |atoms, &cells| atoms * cells as f64);
        let (needed, has) =
            (atoms * LEAST_BYTES_AN_ATOM / ranks as f64, device.info().global_memory() as f64);
        ensure!(
            self.file.is_some() || needed <= has,
            "{atoms:.3e} atoms need over {:.1} GB on a device, and {} has {:.1} GB; use a smaller --lattice, or more ranks",
            needed / 1e9,
            device.info().name(),
            has / 1e9,
        );
        Ok(())
    }

    fn set_up(&self, note: impl Fn(&str)) -> Result<(System, Potential)> {
        let (mut system, potential, motion) = match &self.file {
            Some(path) => {
                let (configuration, potential) = self.model.read(path, self.cutoff, &note)?;
                if configuration.motion == Motion::None && self.temperature.is_none() {
                    note(&format!(
                        "the file has no velocities; starting at --temperature {DEFAULT_TEMPERATURE}"
                    ));
                }
                (configuration.system, potential, configuration.motion)
            }
            None => {
                let system = lattice::fcc(self.lattice, self.density, &self.mix, self.seed)?;
                let potential = self.model.potential(&system, self.cutoff)?;
                (system, potential, Motion::None)
            }
        };

        let masses = self.model.masses(&system);
        for atom in &mut system.atoms {
            atom.mass = masses[atom.kind as usize].unwrap_or(atom.mass);
        }
        match (self.temperature, motion) {
            (Some(temperature), _) => system.heat(temperature, self.seed),
            (None, Motion::None) => system.heat(DEFAULT_TEMPERATURE, self.seed),
            (None, Motion::Velocities) => {}
            (None, Motion::Momenta) => {
                if let Some(kind) = masses.iter().position(Option::is_none) {
                    bail!(
                        "the file has momenta but no masses; give --kind {}=EPSILON,SIGMA,MASS, \
                         or draw new velocities with --temperature",
                        system.kinds[kind]
                    );
                }
                for atom in &mut system.atoms {
                    atom.velocity = atom.velocity.map(|momentum| momentum / atom.mass);
                }
            }
        }
        Ok((system, potential))
    }

    fn simulate(
        &self,
        simulation: &mut dyn Simulation,
        system: &System,
        output: &mut Output,
    ) -> Result<()> {
        let (rows, frames) =
            (self.output.row_interval(self.steps), self.output.frame_interval(self.steps));
        let start = Instant::now();
        let mut step = 0;
        loop {
            let is_last = step == self.steps;
            if is_last || step % rows == 0 {
                output.add_row(Row::new(
                    system,
                    step,
                    simulation.totals(),
                    start.elapsed().as_secs_f64(),
                ))?;
            }
            let wants_frame = frames.is_some_and(|frames| is_last || step % frames == 0);
            if wants_frame || (is_last && self.output.save.is_some()) {
                output.add_frame(
                    system,
                    &simulation.atoms()?,
                    step,
                    step as f64 * self.timestep,
                )?;
            }
            if is_last {
                return Ok(());
            }
            let until_next = |interval: u64| interval - step % interval;
            let steps =
                until_next(rows).min(frames.map_or(u64::MAX, until_next)).min(self.steps - step);
            simulation.advance(steps, &|step| output.progress.set_position(step))?;
            step += steps;
        }
    }

    fn sum_up(
        &self,
        rows: &[Row],
        system: &System,
        device: &Device,
        ranks: &dyn Ranks,
        list_builds: u64,
    ) -> Result<()> {
        let atoms = system.atoms.len();
        let device_bytes = device.memory_usage().peak;
        if self.output.json {
            let summary = serde_json::json!({
                "atoms": atoms,
                "ranks": ranks.count(),
                "device": device.info().name(),
                "device_bytes": device_bytes,
                "list_builds": list_builds,
                "rows": rows,
            });
            terminal::print(summary)?;
        } else if let [_, .., last] = rows {
            terminal::note(format_args!(
                "{} steps in {:.2} s: {:.2} million atom-steps/s, {list_builds} list builds, {:.1} MB on the device",
                last.step,
                last.seconds,
                atoms as f64 * last.step as f64 / last.seconds / 1e6,
                device_bytes as f64 / 1e6,
            ));
        }
        Ok(())
    }
}
