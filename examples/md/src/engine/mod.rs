//! The simulation on one rank's device, in the precision `T`.

mod atoms;
mod halo;
mod neighbours;

use anyhow::{Result, anyhow, ensure};
use clinch::{Buffer, BuildOptions, Device, Launch, Local, algo};

use self::atoms::Atoms;
use self::halo::Halo;
use self::md::{Alarm, Real, real4, real8};
use self::neighbours::NeighbourList;
use crate::potential::Potential;
use crate::ranks::Ranks;
use crate::simulation::{Settings, Simulation, Thermostat, Totals};
use crate::slab::Slab;
use crate::system::{Atom, System};

// KINDS is given its real value at load.
clinch::kernels!(pub mod md = "kernels/md.cl", generic("REAL" = ["float", "double"]), define("KINDS" = 1));

/// The most steps that are queued before the host looks at their alarms.
const MAX_TURNS: u64 = 64;

/// One work-item for each of `n` things, in groups of 128 where the device allows that.
fn each<T: Real>(kernels: &md::Kernels<T>, n: usize) -> Launch {
    Launch::covering(n, kernels.as_ref().max_group_size().min(128))
}

fn widened<T: Real>(vector: real4<T>) -> [f64; 4] {
    std::array::from_fn(|lane| vector[lane].into())
}

pub struct Engine<'a, T: Real> {
    device: Device,
    kernels: md::Kernels<T>,
    ranks: &'a dyn Ranks,
    settings: Settings,
    periods: md::Periods<T>,
    pace: md::Pace<T>,
    thermostat: Thermostat,
    pairs: Buffer<real8<T>>,
    alarms: Buffer<u32>,
    atoms: Atoms<T>,
    list: NeighbourList,
    /// `None` when this rank has the whole box.
    halo: Option<Halo<'a>>,

    /// How many times the atoms have drifted.
    step: u64,
    totals: Totals,
    list_builds: u64,
    list_built_at: u64,
    /// The steps that the list before this one lasted.
    last_list_life: u64,
}

impl<'a, T: Real> Engine<'a, T> {
    pub fn new(
        device: &Device,
        ranks: &'a dyn Ranks,
        system: &System,
        potential: &Potential,
        settings: Settings,
    ) -> Result<Self> {
        let options = BuildOptions::new().define("KINDS", potential.kinds());
        #[cfg(not(feature = "unchecked"))]
        let kernels = md::load_checked_with(device, &options)?;
        #[cfg(feature = "unchecked")]
        let kernels = match settings.unchecked {
            // SAFETY: the contracts cover each index that follows from an id. Those in `order`, `starts`
            // and the halo's slots are below the atoms' count, and `start` has checked the kinds.
            true => unsafe { md::load_with(device, &options) }?,
            false => md::load_checked_with(device, &options)?,
        };

        let list = NeighbourList::new(device, system, potential.cutoff() + settings.skin)?;
        let slab = Slab::new(ranks, system.sides, list.sight());
        let own: Vec<Atom> = system.atoms.iter().filter(|atom| slab.holds(atom)).copied().collect();
        let pairs: Vec<real8<T>> =
            potential.table().map(|pair| pair.map(T::nearest_to).into()).collect();
        let leash = match settings.rebuild_every {
            None => settings.skin / 2.0,
            Some(_) => f64::INFINITY,
        };
        let mut engine = Self {
            device: device.clone(),
            kernels,
            ranks,
            settings,
            periods: md::Periods {
                sides: system.sides.map(T::nearest_to).into(),
                inverse_sides: system.sides.map(|side| T::nearest_to(1.0 / side)).into(),
            },
            pace: md::Pace {
                timestep: T::nearest_to(settings.timestep),
                leash_squared: T::nearest_to(leash.powi(2)),
                longest_move_squared: T::nearest_to((potential.smallest_sigma() / 2.0).powi(2)),
            },
            thermostat: Thermostat::default(),
            pairs: Buffer::from_slice(device, &pairs)?,
            alarms: Buffer::zeroed(device, MAX_TURNS as usize)?,
            atoms: Atoms::new(device, system.sides, &own)?,
            list,
            halo: (ranks.count() > 1).then(|| Halo::new(device, slab)).transpose()?,
            step: 0,
            totals: Totals::default(),
            list_builds: 0,
            list_built_at: 0,
            last_list_life: 0,
        };
        engine.rebuild_list()?;
        // With no time passing, the end of a step only computes the forces and the sums.
        engine.end_step(md::Pace { timestep: T::default(), ..engine.pace })?;
        Ok(engine)
    }

    /// For the step that begins `ahead` steps from now.
    fn bath(&self, ahead: u64) -> md::Bath<T> {
        let Thermostat { temperature, friction, seed } = self.thermostat;
        let retained = T::nearest_to((-friction * self.settings.timestep).exp());
        let variance = T::nearest_to(temperature * (1.0 - f64::powi(retained.into(), 2)));
        md::Bath { seed, step: self.step + ahead, retained, variance }
    }

    fn begin_step(&mut self) -> Result<()> {
        let bath = self.bath(0);
        self.alarms.fill(Alarm::CALM.0)?;
        self.kernels.begin_step(
            each(&self.kernels, self.atoms.len),
            &mut self.atoms.bundle(),
            &mut self.list.bundle(),
            self.pace,
            bath,
            &mut self.alarms,
        )?;
        self.atoms.swap_positions();
        self.catch_up(1)
    }

    /// Takes up to `turns` steps with one wait for the device.
    fn whole_steps(&mut self, turns: u64) -> Result<()> {
        self.alarms.fill(Alarm::CALM.0)?;
        for turn in 0..turns {
            let bath = self.bath(turn);
            self.kernels.whole_step(
                each(&self.kernels, self.atoms.len),
                &mut self.atoms.bundle(),
                &mut self.list.bundle(),
                &self.pairs,
                self.periods,
                self.pace,
                bath,
                &mut self.alarms,
                turn as u32,
            )?;
            self.atoms.swap_positions();
        }
        self.catch_up(turns)
    }

    fn end_step(&mut self, pace: md::Pace<T>) -> Result<()> {
        let launch = each(&self.kernels, self.atoms.len);
        let mut partial =
            Buffer::<real4<T>>::zeroed(&self.device, launch.num_groups().unwrap_or(0))?;
        self.kernels.end_step(
            launch,
            &mut self.atoms.bundle(),
            &mut self.list.bundle(),
            &self.pairs,
            self.periods,
            pace,
            &mut partial,
            Local::per_item(),
        )?;
        let own = widened::<T>(algo::sum(&partial)?);
        let [kinetic, potential, virial, too_fast] = self.ranks.sum(own);
        ensure!(too_fast == 0.0 && (kinetic + potential + virial).is_finite(), self.blown_up());
        self.totals = Totals { kinetic, potential, virial };
        Ok(())
    }

    /// Finds out how many of the queued `turns` ran, and gets ready to compute forces again.
    fn catch_up(&mut self, turns: u64) -> Result<()> {
        let alarms = self.alarms.to_vec()?;
        let raised = alarms.iter().position(|&alarm| Alarm(alarm) != Alarm::CALM);
        let taken = raised.map_or(turns, |turn| turn as u64 + 1);
        self.step += taken;
        // The turns that did nothing should not have swapped.
        if (turns - taken) % 2 == 1 {
            self.atoms.swap_positions();
        }

        let alarm = Alarm(self.ranks.max(alarms[taken as usize - 1]));
        ensure!(alarm != Alarm::BLOWN_UP, self.blown_up());
        let is_due = self.settings.rebuild_every.is_some_and(|every| self.step % every == 0);
        if is_due || alarm == Alarm::LIST_IS_STALE {
            self.rebuild_list()?;
        } else if let Some(halo) = &mut self.halo {
            halo.refresh(&self.kernels, &mut self.atoms)?;
        }
        Ok(())
    }

    /// How many steps to queue before waiting for the device.
    fn turns_ahead(&self) -> u64 {
        let list_age = self.step - self.list_built_at;
        match self.settings.rebuild_every {
            // Ghosts are refreshed after every step.
            _ if self.halo.is_some() => 1,
            Some(every) => every.get() - list_age,
            // Just past the expected rebuild, and ever further if it does not come.
            None => list_age.abs_diff(self.last_list_life) + 1,
        }
    }

    fn rebuild_list(&mut self) -> Result<()> {
        if let Some(halo) = &mut self.halo {
            halo.trade_atoms(&self.kernels, &mut self.atoms)?;
        }
        self.list.rebuild(&self.kernels, &mut self.atoms, self.periods)?;
        if let Some(halo) = &mut self.halo {
            halo.follow_sort(&self.kernels, &self.atoms)?;
        }
        self.list_builds += 1;
        self.last_list_life = self.step - self.list_built_at;
        self.list_built_at = self.step;
        Ok(())
    }

    fn blown_up(&self) -> anyhow::Error {
        match self.step {
            0 => anyhow!(
                "the energy is too large for the precision: some atoms are very close together, \
                 or the units make the numbers extreme"
            ),
            step => anyhow!(
                "the system blew up at step {step}: an atom moves more than half a sigma in one step. \
                 Use a smaller --timestep than {}, or start from atoms that are further apart",
                self.settings.timestep
            ),
        }
    }
}

impl<T: Real> Simulation for Engine<'_, T> {
    fn advance(&mut self, steps: u64, progress: &dyn Fn(u64)) -> Result<()> {
        if steps == 0 {
            return Ok(());
        }
        let last = self.step + steps;
        self.begin_step()?;
        while self.step < last {
            self.whole_steps(self.turns_ahead().min(MAX_TURNS).min(last - self.step))?;
            progress(self.step);
        }
        self.end_step(self.pace)
    }

    fn set_thermostat(&mut self, thermostat: Thermostat) {
        self.thermostat = thermostat;
    }

    fn totals(&self) -> Totals {
        self.totals
    }

    fn atoms(&self) -> Result<Vec<Atom>> {
        let mut own = self.atoms.read(0..self.atoms.len)?;
        own.retain(|atom| atom.id != md::GHOST);
        let mut all = self.ranks.gather(own);
        all.sort_unstable_by_key(|atom| atom.id);
        Ok(all)
    }

    fn list_builds(&self) -> u64 {
        self.list_builds
    }
}
