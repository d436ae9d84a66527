//! From the accesses that a kernel certainly makes to the few checks that are worth running.

use std::ops::Range;

use crate::contract::{Access, Cost};
use crate::{Check, Kernel, Unit};

/// Checks run before every launch, so a kernel gets a bounded number: this many for each pointer,
const MAX_PER_SLOT: usize = 4;
/// and in all this many costly ones: those other than a line, or a pointer's first polynomial.
const MAX_COSTLY: usize = 4;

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

    let mut covered = vec![0; slots.len()];
    let mut costly = 0;
    for (slot, kept) in slots.into_iter().enumerate() {
        let mut has_polynomial = false;
        for Kept { found, covers } in kept {
            let is_costly = match found.access.cost() {
                Cost::Line => false,
                Cost::Polynomial => std::mem::replace(&mut has_polynomial, true),
                Cost::Formula => true,
            };
            costly += usize::from(is_costly);
            if !is_costly || costly <= MAX_COSTLY {
                covered[slot] += covers;
                let (name, location) = (&kernel.slots[slot].name, unit.location_of(&found.tokens));
                checks.push(Check::inferred(found.access, name, location));
            }
        }
    }
    covered
}

fn keep(kept: &mut Vec<Kept>, found: Found) {
    // An index that subtracts may fall before the start, which is not checked.
    let mut covers = usize::from(!found.is_partial && !found.access.index.subtracts());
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
