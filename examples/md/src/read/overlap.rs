//! Finds atoms that are in one place, in time proportional to their number.

use std::array::from_fn;
use std::collections::HashMap;

use crate::system::{System, nearest_image, squared, wrapped};

/// The first two atoms that are nearer than `limit`, and their distance.
pub fn find(system: &System, limit: f64) -> Option<(usize, usize, f64)> {
    let sides = system.sides;
    // Cells are much wider than the limit, so most atoms have to look only in their own.
    let cells = sides.map(|side| (side / (100.0 * limit)).floor().clamp(1.0, 1e15));
    let cell = |axis: usize, at: f64| {
        (at / sides[axis] * cells[axis])
            .floor()
            .rem_euclid(cells[axis]) as u64
    };
    let position = |index: usize| wrapped(system.atoms[index].position, sides);

    let mut seen: HashMap<[u64; 3], Vec<usize>> = HashMap::with_capacity(system.atoms.len());
    for index in 0..system.atoms.len() {
        let here = position(index);
        let corner = |bits: usize| {
            from_fn(|axis| cell(axis, here[axis] + [-limit, limit][bits >> axis & 1]))
        };
        let mut near: Vec<[u64; 3]> = (0..8).map(corner).collect();
        near.dedup();
        for &other in near.iter().filter_map(|cell| seen.get(cell)).flatten() {
            let there = position(other);
            let distance = squared(from_fn(|axis| {
                nearest_image(here[axis] - there[axis], sides[axis])
            }))
            .sqrt();
            if distance < limit {
                return Some((other, index, distance));
            }
        }
        seen.entry(from_fn(|axis| cell(axis, here[axis])))
            .or_default()
            .push(index);
    }
    None
}
