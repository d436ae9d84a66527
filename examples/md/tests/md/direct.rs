//! The same physics on the host, as a double loop over all pairs. It shares no arithmetic with the program.

use clinch_md::potential::{Pair, Potential};
use clinch_md::system::System;

/// The parameters for every two kinds.
pub struct Model {
    pairs: Vec<Vec<Pair>>,
    shifted: bool,
}

#[derive(Default)]
pub struct Sums {
    pub energy: f64,
    pub virial: f64,
    pub forces: Vec<[f64; 3]>,
    /// The most atoms inside any one atom's cutoff.
    pub most_neighbours: usize,
}

impl Model {
    pub fn plain(cutoff: f64) -> Self {
        Self { pairs: vec![vec![Pair::reduced(cutoff)]], shifted: false }
    }

    /// Three kinds that differ in everything, with no cutoff over 2.5.
    pub fn mixture() -> Self {
        let pair = |a: u8, b: u8| Pair {
            epsilon: 0.5 + 0.3 * f64::from(a + b),
            sigma: 1.0 - 0.04 * f64::from(a * b + a + b),
            cutoff: 2.5 - 0.1 * f64::from(a + b),
        };
        Self {
            pairs: (0..3).map(|a| (0..3).map(|b| pair(a, b)).collect()).collect(),
            shifted: true,
        }
    }

    pub fn potential(&self) -> Potential {
        let kinds = self.pairs.len();
        let mut potential = Potential::new(&vec![Pair::reduced(1.0); kinds], self.shifted);
        for a in 0..kinds {
            for b in 0..=a {
                potential.set(a, b, self.pairs[a][b]);
            }
        }
        potential
    }

    pub fn sums(&self, system: &System) -> Sums {
        let mut sums = Sums::default();
        for a in &system.atoms {
            let (mut force, mut neighbours) = ([0.0; 3], 0);
            for b in system.atoms.iter().filter(|b| b.id != a.id) {
                let (d, r) = separation(a.position, b.position, system.sides);
                let Pair { epsilon, sigma, cutoff } = self.pairs[a.kind as usize][b.kind as usize];
                if r >= cutoff {
                    continue;
                }
                let energy = |r: f64| 4.0 * epsilon * ((sigma / r).powi(12) - (sigma / r).powi(6));
                let virial = 24.0 * epsilon * (2.0 * (sigma / r).powi(12) - (sigma / r).powi(6));
                sums.energy += (energy(r) - if self.shifted { energy(cutoff) } else { 0.0 }) / 2.0;
                sums.virial += virial / 2.0;
                force = [0, 1, 2].map(|axis| force[axis] + virial * d[axis] / (r * r));
                neighbours += 1;
            }
            sums.forces.push(force);
            sums.most_neighbours = sums.most_neighbours.max(neighbours);
        }
        sums
    }

    /// Velocity Verlet.
    pub fn advance(&self, system: &mut System, timestep: f64, steps: u64) {
        let half_kick = |system: &mut System, forces: &[[f64; 3]]| {
            for (atom, force) in system.atoms.iter_mut().zip(forces) {
                atom.velocity = [0, 1, 2]
                    .map(|axis| atom.velocity[axis] + force[axis] / atom.mass * timestep / 2.0);
            }
        };
        let mut forces = self.sums(system).forces;
        for _ in 0..steps {
            half_kick(system, &forces);
            for atom in &mut system.atoms {
                atom.position =
                    [0, 1, 2].map(|axis| atom.position[axis] + atom.velocity[axis] * timestep);
            }
            forces = self.sums(system).forces;
            half_kick(system, &forces);
        }
    }
}

/// The shortest vector from an image of `b` to `a`, and its length.
pub fn separation(a: [f64; 3], b: [f64; 3], sides: [f64; 3]) -> ([f64; 3], f64) {
    let image = |d: f64, side: f64| d - side * (d / side + 0.5).floor();
    let [x, y, z] =
        [image(a[0] - b[0], sides[0]), image(a[1] - b[1], sides[1]), image(a[2] - b[2], sides[2])];
    ([x, y, z], (x * x + y * y + z * z).sqrt())
}
