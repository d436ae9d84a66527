//! Which unread records a memory object's contents depend on.
//!
//! Each such record has one of 64 bits, and a command passes the bits of all that it uses on to
//! what it writes. Nothing clears a bit in the objects: it goes out of date when it is given out again.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::queue::Use;

/// The records that some data depended on at one time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Taint {
    bits: u64,
    /// How often bits had been given out by then.
    time: u64,
}

/// A memory object's taint. Borrows keep a command that writes it apart from all others.
#[derive(Default)]
pub(crate) struct SharedTaint {
    bits: AtomicU64,
    time: AtomicU64,
}

impl SharedTaint {
    #[inline]
    pub fn get(&self) -> Taint {
        let time = self.time.load(Ordering::Acquire);
        Taint { bits: self.bits.load(Ordering::Relaxed), time }
    }

    #[inline]
    fn set(&self, Taint { bits, time }: Taint) {
        self.bits.store(bits, Ordering::Relaxed);
        self.time.store(time, Ordering::Release);
    }

    /// For memory whose contents nobody will read.
    pub fn clear(&self) {
        self.set(Taint::default());
    }
}

/// The bits of one context. Only the holder of its ledger gives them out and takes them back.
pub(super) struct Bits {
    in_use: AtomicU64,
    time: AtomicU64,
    given_at: [AtomicU64; 64],
}

impl Default for Bits {
    fn default() -> Self {
        Self { in_use: 0.into(), time: 0.into(), given_at: [const { AtomicU64::new(0) }; 64] }
    }
}

impl Bits {
    #[inline]
    pub fn in_use(&self) -> u64 {
        self.in_use.load(Ordering::Acquire)
    }

    /// A bit that is not in use, as a mask.
    pub fn give_out(&self) -> Option<u64> {
        let index = self.in_use().trailing_ones() as usize;
        let time = self.time.load(Ordering::Relaxed) + 1;
        self.given_at.get(index)?.store(time, Ordering::Relaxed);
        self.time.store(time, Ordering::Release);
        self.in_use.fetch_or(1 << index, Ordering::Release);
        Some(1 << index)
    }

    pub fn keep_only(&self, bits: u64) {
        self.in_use.store(bits, Ordering::Release);
    }

    /// The bits of `taint` that still mean what they did.
    #[inline]
    pub fn current(&self, taint: Taint) -> u64 {
        let bits = taint.bits & self.in_use();
        if bits == 0 || taint.time == self.time.load(Ordering::Acquire) {
            return bits;
        }
        let (mut left, mut current) = (bits, 0);
        while left != 0 {
            let index = left.trailing_zeros();
            left &= left - 1;
            let is_current = self.given_at[index as usize].load(Ordering::Relaxed) <= taint.time;
            current |= u64::from(is_current) << index;
        }
        current
    }

    /// Notes that what a command writes depends on all that it uses, and on the records in `own`.
    #[inline(always)]
    pub fn spread<'u>(&self, uses: impl IntoIterator<Item = Use<'u>> + Clone, own: u64) {
        // Taken first, so that a bit that is given out again meanwhile is out of date.
        let time = self.time.load(Ordering::Acquire);
        let inherited = uses.clone().into_iter().map(|used| self.current(used.order.taint.get()));
        let bits = inherited.fold(own, |bits, more| bits | more);
        if bits != 0 {
            let written = uses.into_iter().filter(|used| used.writes);
            written.for_each(|used| used.order.taint.set(Taint { bits, time }));
        }
    }
}
