//! The neighbour list, and the cells that it is built from.

use clinch::types::{Float4, Uint4};
use clinch::{Buffer, Device, Result, algo};

use super::md::{self, Real};
use super::{Atoms, each};
use crate::system::System;

/// Cells are this many times shorter along x, where searching more of them costs nothing extra.
const X_SLICES: f64 = 4.0;

pub struct NeighbourList {
    device: Device,
    grid: md::Grid,
    /// The most that rounding to `float` can add to a distance or take from it.
    rounding: f64,
    /// The atoms in each cell, and one spare element so that the last cell has an end.
    populations: Buffer<u32>,
    starts: Buffer<u32>,
    anchors: Buffer<Float4>,
    lengths: Buffer<u32>,
    quads: Buffer<Uint4>,
    rows: u32,
}

impl NeighbourList {
    /// An empty list for the pairs that are nearer than `reach`.
    pub fn new(device: &Device, system: &System, reach: f64) -> Result<Self> {
        let rounding =
            8.0 * f64::from(f32::EPSILON) * system.sides.into_iter().fold(reach, f64::max);
        let reach = reach + rounding;
        let cells = cells(system, reach);
        let count = cells.iter().product::<f64>() as usize;
        Ok(Self {
            device: device.clone(),
            grid: md::Grid::new(
                system.sides.map(|side| side as f32).into(),
                cells.map(|cells| cells as i32).into(),
                reach as f32,
            ),
            rounding,
            populations: Buffer::zeroed(device, count + 1)?,
            starts: Buffer::zeroed(device, count + 1)?,
            anchors: Buffer::zeroed(device, 0)?,
            lengths: Buffer::zeroed(device, 0)?,
            quads: Buffer::zeroed(device, 0)?,
            rows: 0,
        })
    }

    /// No atom further away than this is ever listed.
    pub fn sight(&self) -> f64 {
        f64::from(self.grid.reach) + self.rounding
    }

    /// The kernels' `Neighbours` parameter.
    pub fn bundle(&self) -> md::Neighbours<'_> {
        md::Neighbours {
            quads: self.quads.view(),
            lengths: self.lengths.view(),
            anchors: self.anchors.view(),
            stride: self.stride() as u32,
            rows: self.rows,
        }
    }

    /// Sorts the atoms by cell, which also puts neighbours near each other in memory, and lists them.
    pub fn rebuild<T: Real>(
        &mut self,
        kernels: &md::Kernels<T>,
        atoms: &mut Atoms<T>,
        periods: md::Periods<T>,
    ) -> Result<()> {
        if self.stride() != atoms.capacity() {
            self.anchors = Buffer::zeroed(&self.device, atoms.capacity())?;
            self.lengths = Buffer::zeroed(&self.device, atoms.capacity())?;
            self.make_rows(self.rows)?;
        }
        let (launch, n) = (each(kernels, atoms.len), atoms.len as u32);
        self.populations.fill(0)?;
        kernels.bin(
            launch,
            &mut atoms.positions,
            &mut atoms.keys,
            &mut self.populations,
            periods,
            self.grid,
            n,
        )?;
        algo::exclusive_sum(&self.populations, &mut self.starts)?;
        atoms.sort(kernels, self.starts.len())?;
        kernels.drop_anchors(launch, &atoms.positions, &mut self.anchors, n)?;

        loop {
            let stride = self.stride() as u32;
            kernels.search(
                launch,
                &self.anchors,
                &atoms.ids,
                &self.starts,
                &mut self.quads,
                &mut self.lengths,
                self.grid,
                stride,
                self.rows,
                n,
            )?;
            let needed = algo::max(&self.lengths.slice(..atoms.len)?)?.unwrap_or(0);
            if needed <= self.rows {
                return Ok(());
            }
            self.make_rows(needed + needed / 4)?;
        }
    }

    fn stride(&self) -> usize {
        self.lengths.len()
    }

    fn make_rows(&mut self, rows: u32) -> Result<()> {
        // The list is most of the memory in use, so the old one goes before the new one comes.
        self.quads = Buffer::zeroed(&self.device, 0)?;
        self.device.release_pool();
        self.quads = Buffer::zeroed(&self.device, rows as usize * self.stride())?;
        self.rows = rows;
        Ok(())
    }
}

/// The cells along each axis: about `reach` wide, or wider where there would be more cells than atoms.
fn cells(system: &System, reach: f64) -> [f64; 3] {
    let [x, y, z] = system.sides;
    let mut width = reach;
    loop {
        let cells = [x * X_SLICES, y, z].map(|side| (side / width).floor().max(1.0));
        if cells.iter().product::<f64>() <= system.atoms.len().max(1) as f64 {
            return cells;
        }
        width *= 1.25;
    }
}
