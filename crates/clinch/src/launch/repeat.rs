//! Finding what a launch changes from its kernel's latest one, so that only that is checked and set.
//!
//! A driver's call leaves the processor's caches and branch predictor cold, so even short code
//! between two launches costs several percent of one. So one loop without branches compares the
//! arguments' stamps.

use std::borrow::Borrow;

use super::arg::Payload;
use super::arguments::Summary;
use super::slots::Slots;
use super::stamp::Stamp;
use super::{Arg, Call, Launch};
use crate::driver::RawKernel;

/// A driver kernel, with what is known of its latest launch.
pub(crate) struct Latest {
    pub(super) kernel: RawKernel,
    /// Whether the kernel holds the arguments of a launch that passed, which the rest describes.
    pub(super) is_known: bool,
    /// One for each slot.
    held: Vec<Held>,
    /// The slots that a stamp does not describe in full, which are set for every launch.
    unstamped: Slots,
    /// The bytes of the wide values that checks read, end to end.
    checked_bytes: Vec<u8>,
    shape: Launch,
    pub(super) summary: Summary,
    pub(super) settled: Settled,
}

/// What the checks decided about a launch's shape.
#[derive(Clone, Copy, Default)]
pub(super) struct Settled {
    /// `None` leaves the local size open.
    pub local: Option<[usize; 3]>,
    pub items: usize,
}

struct Held {
    stamp: Stamp,
    ty: usize,
}

/// How a launch differs from the latest, whose arguments were of the same kinds and types.
pub(super) struct Difference {
    /// The slots that the kernel does not hold yet.
    pub slots: Slots,
    /// Whether a buffer or a `Local` has another size or offset.
    pub in_sizes: bool,
    /// Whether the shape differs, or a value that a check reads.
    pub in_terms: bool,
}

impl Latest {
    pub fn new(kernel: RawKernel) -> Self {
        Self {
            kernel,
            is_known: false,
            held: Vec::new(),
            unstamped: Slots::default(),
            checked_bytes: Vec::new(),
            shape: Launch::new(0),
            summary: Summary::default(),
            settled: Settled::default(),
        }
    }
}

#[inline]
fn type_address(arg: &Arg<'_>) -> usize {
    arg.ty.map_or(0, |ty| std::ptr::from_ref(ty).addr())
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Makes this launch the `latest`, which is not known again until the caller says so.
    /// `None` means that everything may differ, and that the launch has still to be remembered.
    #[inline]
    pub(super) fn replace(&self, latest: &mut Latest) -> Option<Difference> {
        let (args, held) = (self.args, &mut latest.held[..]);
        if !std::mem::take(&mut latest.is_known) || args.len() != held.len() {
            return None;
        }
        let (mut kinds, mut sizes, mut changed) = (0, 0, 0);
        // Backwards, so that each slot's bit is shifted to its place.
        for slot in (0..args.len()).rev() {
            let (arg, held) = (args[slot].borrow(), &mut held[slot]);
            let (new, old) = (&arg.stamp, &mut held.stamp);
            let moved = new.offset ^ old.offset;
            kinds |= new.kind ^ old.kind | (type_address(arg) ^ held.ty) as u64;
            sizes |= new.size ^ old.size | moved;
            changed = changed << 1 | u64::from(new.word ^ old.word | moved as u64 != 0);
            *old = *new;
        }
        if kinds != 0 {
            return None;
        }
        let slots = Slots(changed | latest.unstamped.0);
        let mut in_terms = !slots.and(self.rules.checked_words).is_empty();
        if !self.rules.checked_wide.is_empty() {
            in_terms |= self.replace_bytes(&mut latest.checked_bytes);
        }
        if latest.shape != *self.shape {
            (latest.shape, in_terms) = (*self.shape, true);
        }
        Some(Difference { slots, in_sizes: sizes != 0, in_terms })
    }

    /// Whether the wide values that checks read were other than `bytes`, which they now are.
    #[inline(never)]
    fn replace_bytes(&self, bytes: &mut Vec<u8>) -> bool {
        let slots = || self.rules.checked_wide.below(self.args.len());
        let values = || slots().filter_map(|slot| self.args[slot].borrow().payload.bytes());
        let differ = values().try_fold(&bytes[..], <[u8]>::strip_prefix).is_none();
        if differ {
            bytes.clear();
            values().for_each(|value| bytes.extend_from_slice(value));
        }
        differ
    }

    /// Makes this launch the `latest`, as `replace` does, once each argument suits its parameter.
    #[inline(never)]
    pub(super) fn remember(&self, latest: &mut Latest) {
        let held = self.each_arg().map(|(arg, _)| Held { stamp: arg.stamp, ty: type_address(arg) });
        latest.held.clear();
        latest.held.extend(held);
        latest.unstamped = self.rules.unstamped;
        for (slot, (arg, _)) in self.each_arg().enumerate() {
            latest.unstamped.add_if(slot, matches!(arg.payload, Payload::Local { len: None, .. }));
        }
        self.replace_bytes(&mut latest.checked_bytes);
        latest.shape = *self.shape;
    }
}
