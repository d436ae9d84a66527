//! From the accesses that a kernel certainly makes to the few checks that are worth running.

use std::ops::Range;

use crate::contract::Access;
use crate::{Check, Kernel, Unit};

/// Checks run before every launch, so a kernel gets a bounded number: this many for each pointer,
const MAX_PER_SLOT: usize = 4;
/// and in all this many of those that have to evaluate a formula.
const MAX_COSTLY: usize = 8;

/// An access in a kernel's body.
pub(super) struct Found {
    pub access: Access,
    pub tokens: Range<usize>,
    /// Whether the same text also makes accesses that `access` does not describe.
    pub is_partial: bool,
}

/// An access that is kept, and how many of those found it fully speaks for.
struct Kept {
    found: Found,
    covers: usize,
}

/// Appends the checks, and returns for each slot how many of its accesses they cover.
pub(super) fn merge(
    unit: &Unit,
    kernel: &Kernel,
    accesses: Vec<Found>,
    checks: &mut Vec<Check>,
) -> Vec<usize> {
    let mut slots: Vec<Vec<Kept>> = kernel.slots.iter().map(|_| Vec::new()).collect();
    for found in accesses {
        keep(&mut slots[found.access.slot], found);
    }

    // Each pointer gets its first costly check before any gets a second.
    let mut costly: Vec<(usize, usize)> = Vec::new();
    for (slot, kept) in slots.iter().enumerate() {
        let count = kept
            .iter()
            .filter(|kept| !kept.found.access.is_cheap())
            .count();
        costly.extend((0..count).map(|rank| (rank, slot)));
    }
    costly.sort_unstable();
    costly.truncate(MAX_COSTLY);

    let mut covered = vec![0; slots.len()];
    for (slot, kept) in slots.into_iter().enumerate() {
        let mut allowance = costly.iter().filter(|(_, of)| *of == slot);
        for Kept { found, covers } in kept {
            if found.access.is_cheap() || allowance.next().is_some() {
                covered[slot] += covers;
                let location = unit.location_of(&found.tokens);
                checks.push(Check::inferred(
                    found.access,
                    &kernel.slots[slot].name,
                    location,
                ));
            }
        }
    }
    covered
}

fn keep(kept: &mut Vec<Kept>, found: Found) {
    let mut covers = usize::from(!found.is_partial && found.access.only_adds());
    let mut earlier = kept.iter_mut();
    if let Some(stronger) = earlier.find(|kept| kept.found.access.implies(&found.access)) {
        stronger.covers += covers;
        return;
    }
    kept.retain(|weaker| {
        let is_implied = found.access.implies(&weaker.found.access);
        covers += if is_implied { weaker.covers } else { 0 };
        !is_implied
    });
    if kept.len() < MAX_PER_SLOT {
        kept.push(Kept { found, covers });
    }
}
