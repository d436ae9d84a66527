//! The Lennard-Jones parameters of each pair of kinds.

use anyhow::{Result, ensure};

/// `4 epsilon ((sigma / r)^12 - (sigma / r)^6)` for `r < cutoff`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// The depth of the well.
    pub epsilon: f64,
    /// Where the energy crosses zero.
    pub sigma: f64,
    /// Where it ends.
    pub cutoff: f64,
}

impl Pair {
    /// Reduced units: epsilon and sigma are 1.
    pub fn reduced(cutoff: f64) -> Self {
        Self { epsilon: 1.0, sigma: 1.0, cutoff }
    }

    /// The Lorentz-Berthelot rule.
    fn mixed(self, other: Self) -> Self {
        Self {
            epsilon: (self.epsilon * other.epsilon).sqrt(),
            sigma: (self.sigma + other.sigma) / 2.0,
            cutoff: self.cutoff.max(other.cutoff),
        }
    }
}

/// A [`Pair`] for every two kinds.
#[derive(Clone, Debug)]
pub struct Potential {
    kinds: usize,
    pairs: Vec<Pair>,
    shifted: bool,
}

impl Potential {
    /// Mixes the parameters that each kind has with itself. If `shifted`, every pair's energy is
    /// moved so that it is zero at the cutoff.
    pub fn new(kinds: &[Pair], shifted: bool) -> Self {
        let pairs = kinds.iter().flat_map(|a| kinds.iter().map(|b| a.mixed(*b)));
        Self { kinds: kinds.len(), pairs: pairs.collect(), shifted }
    }

    /// Sets one pair's parameters in place of the mixed ones.
    pub fn set(&mut self, a: usize, b: usize, pair: Pair) {
        self.pairs[a * self.kinds + b] = pair;
        self.pairs[b * self.kinds + a] = pair;
    }

    /// How many kinds there are.
    pub fn kinds(&self) -> usize {
        self.kinds
    }

    /// The longest cutoff.
    pub fn cutoff(&self) -> f64 {
        self.pairs.iter().map(|pair| pair.cutoff).fold(0.0, f64::max)
    }

    /// The smallest sigma.
    pub fn smallest_sigma(&self) -> f64 {
        self.pairs.iter().map(|pair| pair.sigma).fold(f64::INFINITY, f64::min)
    }

    /// The least of `epsilon` and `epsilon sigma^12` over the pairs that interact.
    pub(crate) fn smallest_coefficient(&self) -> f64 {
        let interacting = self.pairs.iter().filter(|pair| pair.epsilon > 0.0);
        let coefficients = interacting.map(|pair| pair.epsilon * pair.sigma.powi(12).min(1.0));
        coefficients.fold(f64::INFINITY, f64::min)
    }

    /// Checks that an atom can be in range of only one image of another, in a box with these sides.
    pub fn check_fits(&self, [x, y, z]: [f64; 3]) -> Result<()> {
        let (cutoff, half) = (self.cutoff(), x.min(y).min(z) / 2.0);
        ensure!(
            cutoff <= half,
            "the cutoff {cutoff} is over half the box, which is {x} x {y} x {z}; use at most {half}, or a larger box"
        );
        Ok(())
    }

    /// The table that `kernels/forces.h` describes.
    pub(crate) fn table(&self) -> impl Iterator<Item = [f64; 8]> {
        self.pairs.iter().map(|&Pair { epsilon, sigma, cutoff }| {
            let (c12, c6) = (4.0 * epsilon * sigma.powi(12), 4.0 * epsilon * sigma.powi(6));
            let shift =
                if self.shifted { c12 / cutoff.powi(12) - c6 / cutoff.powi(6) } else { 0.0 };
            [cutoff * cutoff, 12.0 * c12, 6.0 * c6, c12, c6, shift, 0.0, 0.0]
        })
    }
}
