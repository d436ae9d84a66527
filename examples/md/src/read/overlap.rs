//! Finds atoms that are in one place, in time proportional to their number.

use std::array::from_fn;
use std::collections::HashMap;
use std::iter::successors;

use crate::system::{System, nearest_image, squared, wrapped};

/// The first two atoms that are nearer than `limit`, and their distance.
pub fn find(system: &System, limit: f64) -> Option<(usize, usize, f64)> {
    let sides = system.sides;
    // Cells are much wider than the limit, so most atoms have to look only in their own.
    let cells = sides.map(|side| (side / (100.0 * limit)).floor().clamp(1.0, 1e15));
    let cell = |at: [f64; 3], offset: f64| -> [u64; 3] {
        from_fn(|axis| {
            let cell = ((at[axis] + offset) / sides[axis] * cells[axis]).floor();
            (cell as i64).rem_euclid(cells[axis] as i64) as u64
        })
    };
    let position = |index: usize| wrapped(system.atoms[index].position, sides);

    // Each cell's atoms are a chain, from the latest back to the first.
    let mut latest: HashMap<[u64; 3], usize> = HashMap::with_capacity(system.atoms.len());
    let mut previous: Vec<Option<usize>> = Vec::with_capacity(system.atoms.len());
    for index in 0..system.atoms.len() {
        let here = position(index);
        let ends = [cell(here, -limit), cell(here, limit)];
        for corner in 0..if ends[0] == ends[1] { 1 } else { 8 } {
            let near = from_fn(|axis| ends[corner >> axis & 1][axis]);
            for other in successors(latest.get(&near).copied(), |&other| previous[other]) {
                let there = position(other);
                let apart = from_fn(|axis| nearest_image(here[axis] - there[axis], sides[axis]));
                let distance = squared(apart).sqrt();
                if distance < limit {
                    return Some((other, index, distance));
                }
            }
        }
        previous.push(latest.insert(cell(here, 0.0), index));
    }
    None
}
