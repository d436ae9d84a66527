//! A running simulation, whatever its precision.

use anyhow::{Result, ensure};
use clinch::Device;

use crate::engine::Engine;
use crate::potential::Potential;
use crate::ranks::Ranks;
use crate::system::{Atom, System};

/// The search for neighbours squares lengths in `float`, so they must be well inside its range.
const LENGTHS: std::ops::RangeInclusive<f64> = 1e-15..=1e15;

/// Positions must be at least this fine, in sigmas.
const RESOLUTION: f64 = 1e-3;

/// The floating-point type on the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Precision {
    /// 64 bits
    Double,
    /// 32 bits
    Single,
}

impl Precision {
    /// Refuses what the device could not hold, or would get wrong without a sign.
    fn check(self, device: &Device, system: &System, potential: &Potential) -> Result<()> {
        let (bytes, spacing, least, other_fix) = match self {
            Self::Double => (8, f64::EPSILON, f64::MIN_POSITIVE, ""),
            Self::Single => {
                (4, f32::EPSILON.into(), f32::MIN_POSITIVE.into(), ", or --precision double")
            }
        };
        let name = device.info().name();
        ensure!(
            self == Self::Single || device.info().has_fp64(),
            "{name} has no double precision; use --precision single"
        );
        let (kinds, most) =
            (potential.kinds(), (device.info().max_constant_size() / (8 * bytes)).isqrt());
        ensure!(
            kinds as u64 <= most,
            "there are {kinds} kinds of atom, and the constant memory of {name} holds the pairs of {most}; \
             give atoms that are alike one name"
        );
        let side = system.sides.into_iter().fold(0.0, f64::max);
        ensure!(
            side * spacing <= RESOLUTION * potential.smallest_sigma(),
            "in a box {side:?} long this precision cannot place an atom to {RESOLUTION} of the sigma {:?}; \
             use a smaller box{other_fix}",
            potential.smallest_sigma()
        );
        ensure!(
            potential.smallest_coefficient() >= least,
            "epsilon times sigma^12 is too small for this precision; use units that make both nearer to 1{other_fix}"
        );
        Ok(())
    }
}

/// How to integrate.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The floating-point type on the device.
    pub precision: Precision,
    /// The time from one step to the next.
    pub timestep: f64,
    /// How far beyond the cutoff the neighbour list reaches.
    pub skin: f64,
    /// Rebuilds the list every so many steps, unchecked. With `None` it is rebuilt when an atom
    /// has moved half the skin, which never misses a pair.
    pub rebuild_every: Option<std::num::NonZeroU64>,
    /// Runs the kernels as they are written.
    #[cfg(feature = "unchecked")]
    pub unchecked: bool,
}

/// A Langevin thermostat. The default has no friction, and so does nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Thermostat {
    /// The temperature to hold.
    pub temperature: f64,
    /// One over the time in which a free atom forgets its velocity.
    pub friction: f64,
    /// For the noise.
    pub seed: u64,
}

/// Sums over the whole system.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// Half of `m v^2`, over the atoms.
    pub kinetic: f64,
    /// The energy, over the pairs.
    pub potential: f64,
    /// Distance times force, over the pairs; not divided by 3.
    pub virial: f64,
}

/// A system on its devices. Every rank makes the same calls in the same order.
pub trait Simulation {
    /// Takes `steps` steps, and tells `progress` the current step now and then.
    fn advance(&mut self, steps: u64, progress: &dyn Fn(u64)) -> Result<()>;

    /// Applies `thermostat` to the following steps.
    fn set_thermostat(&mut self, thermostat: Thermostat);

    /// The sums at the current step.
    fn totals(&self) -> Totals;

    /// All the atoms in the order of their ids on the first rank, and none on the others.
    fn atoms(&self) -> Result<Vec<Atom>>;

    /// How often the neighbour list was built.
    fn list_builds(&self) -> u64;
}

/// Puts this rank's share of `system` on `device`, and computes the first forces.
pub fn start<'a>(
    device: &Device,
    ranks: &'a dyn Ranks,
    system: &System,
    potential: &Potential,
    settings: Settings,
) -> Result<Box<dyn Simulation + 'a>> {
    let [x, y, z] = system.sides;
    ensure!(
        system.sides.iter().all(|side| LENGTHS.contains(side)),
        "the box is {x:?} x {y:?} x {z:?}, and each side must be in {LENGTHS:?}; use other units"
    );
    potential.check_fits(system.sides)?;
    ensure!(
        settings.skin <= x + y + z,
        "the skin {} is larger than the box, {x} x {y} x {z}; a tenth of the cutoff is usual",
        settings.skin
    );
    ensure!(
        system.atoms.iter().all(|atom| (atom.kind as usize) < potential.kinds()),
        "the potential has {} kinds, which is fewer than the system has",
        potential.kinds()
    );
    settings.precision.check(device, system, potential)?;
    Ok(match settings.precision {
        Precision::Double => {
            Box::new(Engine::<f64>::new(device, ranks, system, potential, settings)?)
        }
        Precision::Single => {
            Box::new(Engine::<f32>::new(device, ranks, system, potential, settings)?)
        }
    })
}
