//! A crystal to start from.

use std::array::from_fn;

use anyhow::{Context, Result, ensure};

use crate::system::System;

const BASIS: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];

/// A face-centred cubic crystal at rest, with four atoms in each of its cells.
///
/// `mix` names the kinds and gives each one's share; their places are drawn from `seed`.
pub fn fcc(cells: [usize; 3], density: f64, mix: &[(String, f64)], seed: u64) -> Result<System> {
    ensure!(!mix.is_empty(), "a lattice needs at least one kind of atom");
    let [nx, ny, nz] = cells;
    let count = (cells.into_iter().try_fold(BASIS.len(), usize::checked_mul))
        .filter(|&count| count <= System::MAX_ATOMS)
        .with_context(|| {
            format!(
                "{nx} x {ny} x {nz} cells hold more than the limit of {} atoms",
                System::MAX_ATOMS
            )
        })?;
    let spacing = (BASIS.len() as f64 / density).cbrt();
    let mut system = System::new(cells.map(|cells| cells as f64 * spacing));
    (system.atoms.try_reserve_exact(count))
        .with_context(|| format!("there is no room for {count} atoms"))?;

    let total: f64 = mix.iter().map(|(_, share)| share).sum();
    let (mut kinds, mut so_far) = (Vec::new(), 0.0);
    for (name, share) in mix {
        so_far += share;
        kinds.resize((so_far / total * count as f64).round() as usize, system.kind(name));
    }
    fastrand::Rng::with_seed(!seed).shuffle(&mut kinds);

    for (index, kind) in kinds.into_iter().enumerate() {
        let (cell, offset) = (index / BASIS.len(), BASIS[index % BASIS.len()]);
        let corner = [cell % nx, cell / nx % ny, cell / (nx * ny)];
        system.add(kind, from_fn(|axis| (corner[axis] as f64 + offset[axis]) * spacing));
    }
    Ok(system)
}
