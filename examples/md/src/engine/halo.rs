//! Keeps a slab's ghosts up to date. Only atoms near the slab's faces ever leave the device.

use clinch::{Buffer, Device, Result, algo};

use super::md::{self, Real, Zone, real4};
use super::{Atoms, each};
use crate::slab::Slab;

pub struct Halo<'a> {
    device: Device,
    slab: Slab<'a>,
    /// The slots of the atoms that are ghosts elsewhere, one rank's after another.
    exports: Buffer<u32>,
    /// How many of them each rank gets.
    export_counts: Vec<usize>,
    /// The slots of the ghosts here, in the order that their positions arrive.
    ghosts: Buffer<u32>,
}

impl<'a> Halo<'a> {
    pub fn new(device: &Device, slab: Slab<'a>) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            slab,
            exports: Buffer::zeroed(device, 0)?,
            export_counts: Vec::new(),
            ghosts: Buffer::zeroed(device, 0)?,
        })
    }

    /// Hands over the atoms that left the slab, takes in those that came, and replaces the ghosts.
    pub fn trade_atoms<T: Real>(
        &mut self,
        kernels: &md::Kernels<T>,
        atoms: &mut Atoms<T>,
    ) -> Result<()> {
        let n = atoms.len;
        let [low, high] = self.slab.interior().map(T::nearest_to);
        kernels.classify(
            each(kernels, n),
            &atoms.positions,
            &atoms.ids,
            &mut atoms.keys,
            low,
            high,
            n as u32,
        )?;
        let zones = Zone::FOREIGN.0 + 1;
        let mut counts = Buffer::zeroed(&self.device, zones as usize)?;
        algo::histogram(&atoms.keys.slice(..n)?, 0..zones, &mut counts)?;
        atoms.sort(kernels, counts.len())?;
        let counts = counts.to_vec()?;
        let [interior, border] =
            [Zone::INTERIOR, Zone::BORDER].map(|zone| counts[zone.0 as usize] as usize);

        let own = self.slab.migrate(atoms.read(interior..interior + border)?);
        let (exports, mut ghosts) = self.slab.share(&own);
        for ghost in &mut ghosts {
            (ghost.id, ghost.velocity) = (md::GHOST, [0.0; 3]);
        }
        atoms.len = interior;
        atoms.append(&own)?;
        let ghost_slots = Vec::from_iter(atoms.len as u32..(atoms.len + ghosts.len()) as u32);
        atoms.append(&ghosts)?;

        let export_slots = exports.iter().flatten().map(|index| (interior + index) as u32);
        self.exports = Buffer::from_slice(&self.device, &Vec::from_iter(export_slots))?;
        self.export_counts = exports.iter().map(Vec::len).collect();
        self.ghosts = Buffer::from_slice(&self.device, &ghost_slots)?;
        Ok(())
    }

    /// Updates the slots after the atoms were sorted.
    pub fn follow_sort<T: Real>(
        &mut self,
        kernels: &md::Kernels<T>,
        atoms: &Atoms<T>,
    ) -> Result<()> {
        let mut moved_to = Buffer::zeroed(&self.device, atoms.len)?;
        kernels.invert(each(kernels, atoms.len), &atoms.order, &mut moved_to, atoms.len as u32)?;
        for slots in [&mut self.exports, &mut self.ghosts] {
            let mut updated = Buffer::zeroed(&self.device, slots.len())?;
            algo::gather(&moved_to, slots, &mut updated)?;
            *slots = updated;
        }
        Ok(())
    }

    /// Moves each ghost to where its atom is now.
    pub fn refresh<T: Real>(&self, kernels: &md::Kernels<T>, atoms: &mut Atoms<T>) -> Result<()> {
        let mut sent = Buffer::<real4<T>>::zeroed(&self.device, self.exports.len())?;
        algo::gather(&atoms.positions, &self.exports, &mut sent)?;
        let mut sent = sent.to_vec()?.into_iter();
        let parcels = self.export_counts.iter().map(|&count| sent.by_ref().take(count).collect());
        let received = self.slab.ranks.all_to_all::<real4<T>>(&Vec::from_iter(parcels));

        let received = Buffer::from_slice(&self.device, &received)?;
        let n = self.ghosts.len();
        kernels.place_ghosts(
            each(kernels, n),
            &received,
            &self.ghosts,
            &mut atoms.positions,
            n as u32,
        )
    }
}
