//! Divides the box among the ranks, in equal slabs along z.
//!
//! Every rank works in the whole box's coordinates, and has each atom at most once: as its own or
//! as a ghost. So a slab may be thinner than the cutoff, and the kernels need not know of slabs.

use crate::ranks::Ranks;
use crate::system::{Atom, nearest_image};

/// One rank's part of the box.
pub struct Slab<'a> {
    pub ranks: &'a dyn Ranks,
    height: f64,
    thickness: f64,
    /// How far a rank sees beyond its slab.
    sight: f64,
}

impl<'a> Slab<'a> {
    pub fn new(ranks: &'a dyn Ranks, [_, _, height]: [f64; 3], sight: f64) -> Self {
        Self { ranks, height, thickness: height / ranks.count() as f64, sight }
    }

    pub fn holds(&self, atom: &Atom) -> bool {
        self.owner(atom) == self.ranks.own()
    }

    /// The range of z that no other rank sees. It is empty in a thin slab.
    pub fn interior(&self) -> [f64; 2] {
        let bottom = self.ranks.own() as f64 * self.thickness;
        [bottom + self.sight, bottom + self.thickness - self.sight]
    }

    /// Sends each atom to the rank whose slab it is in, and returns those that are this rank's.
    pub fn migrate(&self, atoms: Vec<Atom>) -> Vec<Atom> {
        let mut parcels = vec![Vec::new(); self.ranks.count()];
        for atom in atoms {
            parcels[self.owner(&atom)].push(atom);
        }
        self.ranks.all_to_all(&parcels)
    }

    /// Shows each other rank those of `own` that it can see. Returns, for each rank, their indices,
    /// and then the atoms that the others showed this one.
    pub fn share(&self, own: &[Atom]) -> (Vec<Vec<usize>>, Vec<Atom>) {
        let shown = (0..self.ranks.count()).map(|rank| {
            let is_shown =
                |&index: &usize| rank != self.ranks.own() && self.sees(rank, &own[index]);
            (0..own.len()).filter(is_shown).collect()
        });
        let shown: Vec<Vec<usize>> = shown.collect();
        let parcels = shown.iter().map(|indices| indices.iter().map(|&index| own[index]).collect());
        let ghosts = self.ranks.all_to_all(&Vec::from_iter(parcels));
        (shown, ghosts)
    }

    fn owner(&self, atom: &Atom) -> usize {
        let slab = atom.position[2].rem_euclid(self.height) / self.thickness;
        (slab as usize).min(self.ranks.count() - 1)
    }

    fn sees(&self, rank: usize, atom: &Atom) -> bool {
        let middle = (rank as f64 + 0.5) * self.thickness;
        nearest_image(atom.position[2] - middle, self.height).abs()
            <= self.thickness / 2.0 + self.sight
    }
}
