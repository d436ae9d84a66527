//! The atoms' arrays on the device.

use std::mem::swap;
use std::ops::Range;

use clinch::{Buffer, Device, Result, algo};

use super::md::{self, Real, real4};
use super::{each, widened};
use crate::system::{Atom, wrapped};

/// All the buffers have one length, of which the first `len` elements are in use.
pub struct Atoms<T: Real> {
    device: Device,
    sides: [f64; 3],
    pub len: usize,
    pub positions: Buffer<real4<T>>,
    next_positions: Buffer<real4<T>>,
    velocities: Buffer<real4<T>>,
    forces: Buffer<real4<T>>,
    pub ids: Buffer<u32>,
    /// What [`Self::sort`] sorts by.
    pub keys: Buffer<u32>,
    /// Where each atom was before the last sort.
    pub order: Buffer<u32>,
}

impl<T: Real> Atoms<T> {
    pub fn new(device: &Device, sides: [f64; 3], atoms: &[Atom]) -> Result<Self> {
        let mut new = Self::with_capacity(device, sides, atoms.len())?;
        new.append(atoms)?;
        Ok(new)
    }

    fn with_capacity(device: &Device, sides: [f64; 3], capacity: usize) -> Result<Self> {
        // A round number keeps the rows of the neighbour list aligned.
        let capacity = capacity.next_multiple_of(32);
        Ok(Self {
            device: device.clone(),
            sides,
            len: 0,
            positions: Buffer::zeroed(device, capacity)?,
            next_positions: Buffer::zeroed(device, capacity)?,
            velocities: Buffer::zeroed(device, capacity)?,
            forces: Buffer::zeroed(device, capacity)?,
            ids: Buffer::zeroed(device, capacity)?,
            keys: Buffer::zeroed(device, capacity)?,
            order: Buffer::zeroed(device, capacity)?,
        })
    }

    pub fn capacity(&self) -> usize {
        self.ids.len()
    }

    /// The kernels' `Atoms` parameter.
    pub fn bundle(&mut self) -> md::Atoms<'_, T> {
        md::Atoms {
            positions: self.positions.view(),
            next_positions: self.next_positions.view_mut(),
            velocities: self.velocities.view_mut(),
            forces: self.forces.view_mut(),
            ids: self.ids.view(),
            n: self.len as u32,
        }
    }

    /// Makes the positions that a drift wrote the current ones.
    pub fn swap_positions(&mut self) {
        swap(&mut self.positions, &mut self.next_positions);
    }

    /// Sorts the atoms by `keys`, which are below `limit`. Keys and forces are lost.
    pub fn sort(&mut self, kernels: &md::Kernels<T>, limit: usize) -> Result<()> {
        let n = self.len;
        let mut order = self.order.slice_mut(..n)?;
        kernels.number(each(kernels, n), &mut order, n as u32)?;
        let bits = limit.next_power_of_two().ilog2();
        algo::sort_by_key_bits(&mut self.keys.slice_mut(..n)?, &mut order, 0..bits)?;

        // Each array is gathered into one that is idle now, and changes places with it.
        kernels.reorder(
            each(kernels, n),
            &order,
            &self.positions,
            &mut self.next_positions,
            &self.velocities,
            &mut self.forces,
            &self.ids,
            &mut self.keys,
            n as u32,
        )?;
        swap(&mut self.positions, &mut self.next_positions);
        swap(&mut self.velocities, &mut self.forces);
        swap(&mut self.ids, &mut self.keys);
        Ok(())
    }

    /// Copies atoms to the device, after those that are there. Forces are lost.
    pub fn append(&mut self, atoms: &[Atom]) -> Result<()> {
        let range = self.len..self.len + atoms.len();
        if range.end > self.capacity() {
            self.grow(range.end + range.end / 8)?;
        }
        let pack = |[x, y, z]: [f64; 3], w| real4::<T>::from([x, y, z, w].map(T::nearest_to));
        let positions =
            atoms.iter().map(|atom| pack(wrapped(atom.position, self.sides), atom.kind.into()));
        let velocities = atoms.iter().map(|atom| pack(atom.velocity, 1.0 / atom.mass));
        let ids = atoms.iter().map(|atom| atom.id);
        self.positions.slice_mut(range.clone())?.write(&Vec::from_iter(positions))?;
        self.velocities.slice_mut(range.clone())?.write(&Vec::from_iter(velocities))?;
        self.ids.slice_mut(range.clone())?.write(&Vec::from_iter(ids))?;
        self.len = range.end;
        Ok(())
    }

    /// Copies atoms to the host.
    pub fn read(&self, range: Range<usize>) -> Result<Vec<Atom>> {
        let positions = self.positions.slice(range.clone())?.to_vec()?;
        let velocities = self.velocities.slice(range.clone())?.to_vec()?;
        let ids = self.ids.slice(range)?.to_vec()?;
        let atoms = positions.into_iter().zip(velocities).zip(ids);
        let atoms = atoms.map(|((position, velocity), id)| {
            let [position @ .., kind] = widened::<T>(position);
            let [velocity @ .., inverse_mass] = widened::<T>(velocity);
            let position = wrapped(position, self.sides);
            Atom { position, velocity, mass: 1.0 / inverse_mass, kind: kind as u32, id }
        });
        Ok(atoms.collect())
    }

    fn grow(&mut self, capacity: usize) -> Result<()> {
        let kept = self.read(0..self.len)?;
        *self = Self::with_capacity(&self.device, self.sides, capacity)?;
        self.append(&kept)
    }
}
