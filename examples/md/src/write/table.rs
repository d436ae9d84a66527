//! The table of temperature, energy and pressure.

use std::fmt;

use crate::simulation::Totals;
use crate::system::System;

/// The state at one step. Energies are per atom.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Row {
    /// The steps taken.
    pub step: u64,
    /// With 3N - 3 degrees of freedom and Boltzmann's constant 1.
    pub temperature: f64,
    /// The energy of motion.
    pub kinetic: f64,
    /// The energy of the pairs.
    pub potential: f64,
    /// Both together.
    pub total: f64,
    /// From the kinetic energy and the virial, with no correction for the cutoff.
    pub pressure: f64,
    /// The wall-clock time since step 0.
    pub seconds: f64,
}

impl Row {
    /// The line above the rows.
    pub const HEADING: &str = "      step     temperature         kinetic       potential           total        pressure";

    /// The row for `system` when it has these totals.
    pub fn new(system: &System, step: u64, totals: Totals, seconds: f64) -> Self {
        let atoms = system.atoms.len().max(1) as f64;
        Self {
            step,
            temperature: system.temperature(totals.kinetic),
            kinetic: totals.kinetic / atoms,
            potential: totals.potential / atoms,
            total: (totals.kinetic + totals.potential) / atoms,
            pressure: (2.0 * totals.kinetic + totals.virial) / (3.0 * system.volume()),
            seconds,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:>10}", self.step)?;
        for value in [self.temperature, self.kinetic, self.potential, self.total, self.pressure] {
            if value == 0.0 || (1e-2..1e6).contains(&value.abs()) {
                write!(f, " {value:>15.7}")?;
            } else {
                write!(f, " {value:>15.7e}")?;
            }
        }
        Ok(())
    }
}
