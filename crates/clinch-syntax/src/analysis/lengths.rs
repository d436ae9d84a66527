//! From the accesses that a kernel certainly makes to the few checks that are worth running.

use crate::contract::Access;
use crate::{Check, Location};

/// Checks run before every launch, so a kernel gets a bounded number: this many for each pointer,
const MAX_PER_ARRAY: usize = 4;
/// and this many in all that are in loops, on its own arrays, or at indices that fall.
const MAX_SECONDARY: usize = 16;

/// The accesses of one side of a branch that are compared with the other side's.
const MAX_COMPARED: usize = 64;

/// An access, and where its last element is accessed.
#[derive(Clone)]
pub(super) struct Found {
    pub access: Access,
    pub location: Location,
}

/// The accesses in one side of a branch.
#[derive(Default)]
pub(super) struct Side {
    pub found: Vec<Found>,
    /// How many guards there were on entering it.
    pub entry_guards: usize,
}

/// Appends a branch's accesses to `all`. One that both sides make needs only the `outer_guards`
/// before the branch; any other counts only if the condition `is_known`.
pub(super) fn join(sides: [Side; 2], outer_guards: usize, is_known: bool, all: &mut Vec<Found>) {
    let shared = [0, 1].map(|index| {
        let (own, other) = (&sides[index], &sides[1 - index]);
        let is_shared = |Found { access, .. }: &Found| {
            access.guards.len() == own.entry_guards
                && other.found.iter().take(MAX_COMPARED).any(|Found { access: twin, .. }| {
                    twin.guards.len() == other.entry_guards
                        && (&twin.array, &twin.first, &twin.last)
                            == (&access.array, &access.first, &access.last)
                })
        };
        own.found.iter().map(is_shared).collect::<Vec<_>>()
    });
    for (side, shared) in sides.into_iter().zip(shared) {
        for (mut found, is_shared) in side.found.into_iter().zip(shared) {
            if is_shared {
                found.access.guards.truncate(outer_guards);
                found.access.barrier.clear();
            }
            all.extend((is_shared || is_known).then_some(found));
        }
    }
}

/// The checks: first those on the plain accesses of each slot, then the others.
pub(super) fn checks(found: Vec<Found>) -> Vec<Check> {
    let (mut primary, mut secondary): (Vec<_>, Vec<_>) = found.into_iter().partition(|found| {
        found.access.array.slot.is_some() && !found.access.is_in_loop && found.access.rises()
    });
    primary.sort_by_key(|found| found.access.array.slot);
    secondary.sort_by_key(|found| found.access.array.slot.is_none());
    let mut kept = Vec::new();
    for same_slot in primary.chunk_by(|a, b| a.access.array.slot == b.access.array.slot) {
        let mut own = Vec::new();
        same_slot.iter().for_each(|found| keep(&mut own, found.clone()));
        kept.append(&mut own);
    }
    let mut others = Vec::new();
    for found in secondary {
        let is_implied =
            |primary: &Found| covers(&mut primary.access.clone(), &found.access, false);
        if others.len() < MAX_SECONDARY
            && found.access.is_monotonic()
            && !kept.iter().any(is_implied)
        {
            keep(&mut others, found);
        }
    }
    kept.into_iter()
        .chain(others)
        .map(|found| Check::inferred(found.access, found.location))
        .collect()
}

/// Whether a check of `stronger` does for `weaker` too, if need be by moving its start.
fn covers(stronger: &mut Access, weaker: &Access, may_move: bool) -> bool {
    let start = stronger.first.clone();
    stronger.array == weaker.array
        && (weaker.is_in_loop || !stronger.is_in_loop)
        && stronger.ends_after(weaker)
        && stronger.absorb(weaker)
        && (may_move || stronger.first == start)
}

fn keep(kept: &mut Vec<Found>, mut new: Found) {
    if kept.iter_mut().any(|stronger| covers(&mut stronger.access, &new.access, true)) {
        return;
    }
    kept.retain(|weaker| !covers(&mut new.access, &weaker.access, true));
    // One that is kept only for its start must not crowd out a check of the end.
    let rivals =
        || kept.iter().map(|found| &found.access).filter(|old| old.array == new.access.array);
    let is_for_end =
        |old: &&Access| !rivals().any(|other| !std::ptr::eq(other, *old) && other.ends_after(old));
    if rivals().filter(is_for_end).count() < MAX_PER_ARRAY && rivals().count() < 2 * MAX_PER_ARRAY {
        kept.push(new);
    }
}
