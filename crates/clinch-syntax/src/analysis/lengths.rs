//! From the accesses that a kernel certainly makes to the few checks that are worth running.

use std::ops::Range;

use crate::contract::{Access, Cost, Formula};
use crate::{Check, Kernel, Unit};

/// Checks run before every launch, so a kernel gets a bounded number: this many for each pointer,
const MAX_PER_SLOT: usize = 4;
/// and in all this many costly ones: those other than a line, or a pointer's first polynomial.
const MAX_COSTLY: usize = 4;

/// The accesses of one side of a branch that are compared with the other side's.
const MAX_COMPARED: usize = 64;

/// `slot[index]` in a kernel's body, which is reached wherever all the guards hold.
pub(super) struct Found {
    pub slot: usize,
    pub index: Formula,
    pub guards: Vec<Formula>,
    pub tokens: Range<usize>,
    /// Whether the same text also makes other accesses.
    pub is_partial: bool,
}

/// The accesses in one side of a branch.
#[derive(Default)]
pub(super) struct Side {
    pub found: Vec<Found>,
    /// How many guards there were on entering it.
    pub entry_guards: usize,
}

/// An access that is kept, and how many of those found it fully speaks for.
struct Kept {
    access: Access,
    tokens: Range<usize>,
    covers: usize,
}

/// Appends a branch's accesses to `all`. One that both sides make needs only the `outer_guards`
/// before the branch; any other counts only if the condition `is_known`.
pub(super) fn join(sides: [Side; 2], outer_guards: usize, is_known: bool, all: &mut Vec<Found>) {
    let shared = [0, 1].map(|index| {
        let (own, other) = (&sides[index], &sides[1 - index]);
        let is_shared = |found: &Found| {
            found.guards.len() == own.entry_guards
                && other.found.iter().take(MAX_COMPARED).any(|twin| {
                    (twin.slot, twin.guards.len()) == (found.slot, other.entry_guards)
                        && twin.index == found.index
                })
        };
        own.found.iter().map(is_shared).collect::<Vec<_>>()
    });
    for (side, shared) in sides.into_iter().zip(shared) {
        for (mut found, is_shared) in side.found.into_iter().zip(shared) {
            if is_shared {
                found.guards.truncate(outer_guards);
            }
            all.extend((is_shared || is_known).then_some(found));
        }
    }
}

/// Appends the checks, and returns for each slot how many of its accesses they cover.
pub(super) fn merge(
    unit: &Unit,
    kernel: &Kernel,
    accesses: Vec<Found>,
    checks: &mut Vec<Check>,
) -> Vec<usize> {
    let mut slots: Vec<Vec<Kept>> = kernel.slots.iter().map(|_| Vec::new()).collect();
    for Found { slot, index, guards, tokens, is_partial } in accesses {
        // An index that subtracts may fall before the start, which is not checked.
        let covers = usize::from(!is_partial && !index.subtracts());
        if let Some(access) = Access::new(slot, index, guards) {
            keep(&mut slots[slot], Kept { access, tokens, covers });
        }
    }

    let mut covered = vec![0; slots.len()];
    let mut costly = 0;
    for (slot, kept) in slots.into_iter().enumerate() {
        let mut has_polynomial = false;
        for Kept { access, tokens, covers } in kept {
            let is_costly = match access.cost() {
                Cost::Line => false,
                Cost::Polynomial => std::mem::replace(&mut has_polynomial, true),
                Cost::Formula => true,
            };
            costly += usize::from(is_costly);
            if !is_costly || costly <= MAX_COSTLY {
                covered[slot] += covers;
                let (name, location) = (&kernel.slots[slot].name, unit.location_of(&tokens));
                checks.push(Check::inferred(access, name, location));
            }
        }
    }
    covered
}

fn keep(kept: &mut Vec<Kept>, mut new: Kept) {
    if let Some(stronger) = kept.iter_mut().find(|kept| kept.access.implies(&new.access)) {
        stronger.covers += new.covers;
        return;
    }
    kept.retain(|weaker| {
        let is_implied = new.access.implies(&weaker.access);
        new.covers += if is_implied { weaker.covers } else { 0 };
        !is_implied
    });
    if kept.len() < MAX_PER_SLOT {
        kept.push(new);
    }
}
