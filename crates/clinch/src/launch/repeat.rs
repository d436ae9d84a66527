//! Recognising a launch that repeats its kernel's latest one, which need not be checked again.
//!
//! A driver's call leaves the processor's caches and branch predictor cold, so even short code
//! between two launches costs several percent of one. So each argument is reduced to a few words
//! where its kind is still known at compile time, and one loop without branches compares them.

use std::borrow::Borrow;

use super::arg::Payload;
use super::rules::Takes;
use super::{Arg, Call, Launch};
use crate::driver::RawKernel;

/// An argument in a few words.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// Its kind and flags, its device, its size and its offset: all that a check can see of it,
    /// except a value's bytes.
    form: [usize; 4],
    /// Which memory object it is, or the bytes of a value that fits.
    word: u64,
}

impl Stamp {
    #[inline(always)]
    pub fn of(payload: &Payload<'_>) -> Self {
        let (form, word) = match *payload {
            Payload::Borrowed(bytes) => ([0, 0, bytes.len(), 0], word_of(bytes)),
            Payload::Owned(ref bytes) => ([0, 0, bytes.len(), 0], word_of(bytes)),
            Payload::Buffer { region, mutable } => {
                let flags = 1 | usize::from(mutable) << 8 | usize::from(region.aliased) << 9;
                let (flags, device) = region.allocation.map_or((flags, 0), |memory| {
                    let traits =
                        usize::from(memory.has_host_side()) << 10 | (memory.access as usize) << 16;
                    (flags | traits, memory.device.identity())
                });
                (
                    [flags, device, region.bytes, region.offset],
                    region.block().map_or(0, |block| block.mem.serial()),
                )
            }
            Payload::Local { len, element_size } => {
                ([2 | usize::from(len.is_some()) << 8, element_size, len.unwrap_or(0), 0], 0)
            }
            Payload::Image { storage, mutable } => {
                let flags = 3
                    | usize::from(mutable) << 8
                    | (storage.kind as usize) << 16
                    | (storage.class as usize) << 24;
                ([flags, storage.device.identity(), 0, 0], storage.block.mem.serial())
            }
            Payload::Sampler(sampler) => ([4, sampler.device().identity(), 0, 0], 0),
        };
        Self { form, word }
    }

    /// A buffer's offset in bytes, and zero for anything else.
    #[inline]
    pub fn offset(&self) -> usize {
        self.form[3]
    }
}

const WORD: usize = size_of::<u64>();

#[inline(always)]
fn word_of(bytes: &[u8]) -> u64 {
    let mut word = [0; WORD];
    if let Some(start) = word.get_mut(..bytes.len()) {
        start.copy_from_slice(bytes);
    }
    u64::from_ne_bytes(word)
}

/// A set of slots. The last bit stands for that slot and all later ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots(u64);

impl Slots {
    pub const ALL: Self = Self(u64::MAX);
    const LAST: usize = u64::BITS as usize - 1;

    #[inline]
    fn add_if(&mut self, slot: usize, condition: bool) {
        self.0 |= u64::from(condition) << slot.min(Self::LAST);
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The members below `count`, in order.
    #[inline]
    pub fn below(mut self, count: usize) -> impl Iterator<Item = usize> {
        let mut late = Self::LAST..;
        let next = move || match self.0.trailing_zeros() as usize {
            Self::LAST => late.next(),
            slot => (slot < Self::LAST).then_some(slot).inspect(|_| self.0 &= self.0 - 1),
        };
        std::iter::from_fn(next).take_while(move |&slot| slot < count)
    }
}

/// What the checks decided about a launch.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    /// `None` leaves the local size open.
    pub local: Option<[usize; 3]>,
    pub items: usize,
    pub has_host_sides: bool,
    /// Whether the checks looked at which memory each argument is, as they do after `aliased`.
    pub is_unique: bool,
}

/// A driver kernel, with the arguments that it holds from its latest launch.
pub(crate) struct Latest {
    pub(super) kernel: RawKernel,
    /// One for each slot, or none while the kernel's arguments are unknown.
    held: Vec<Held>,
    launch: Option<(Launch, Settled)>,
    /// The slots that a stamp does not describe in full, which are set for every launch.
    unstamped: Slots,
    /// Of those, the values that a check reads, and their bytes end to end.
    checked: Slots,
    checked_bytes: Vec<u8>,
}

struct Held {
    stamp: Stamp,
    ty: usize,
    /// All ones if a check reads the value.
    checked_bits: u64,
}

impl Latest {
    pub fn new(kernel: RawKernel) -> Self {
        Self {
            kernel,
            held: Vec::new(),
            launch: None,
            unstamped: Slots::default(),
            checked: Slots::default(),
            checked_bytes: Vec::new(),
        }
    }

    pub(super) fn forget(&mut self) {
        self.held.clear();
        self.launch = None;
    }

    /// Notes that a repeat gave `slot` other memory, or another value that no check reads.
    #[inline]
    pub(super) fn update(&mut self, slot: usize, arg: &Arg<'_>) {
        if let Some(held) = self.held.get_mut(slot) {
            held.stamp.word = arg.stamp.word;
        }
    }
}

#[inline]
fn type_address(arg: &Arg<'_>) -> usize {
    arg.ty.map_or(0, |ty| std::ptr::from_ref(ty).addr())
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// What was settled for `latest` if every check would come out the same, and the slots that
    /// the kernel does not hold yet.
    #[inline]
    pub(super) fn compare(&self, latest: &Latest) -> (Option<Settled>, Slots) {
        if self.args.len() != latest.held.len() {
            return (None, Slots::ALL);
        }
        let (mut seen_by_checks, mut changed) = (0, latest.unstamped);
        for (slot, (arg, held)) in
            self.args.iter().map(Borrow::borrow).zip(&latest.held).enumerate()
        {
            let (new, old) = (&arg.stamp, &held.stamp);
            let form = (0..4)
                .fold(type_address(arg) ^ held.ty, |bits, at| bits | new.form[at] ^ old.form[at])
                as u64;
            let word = new.word ^ old.word;
            seen_by_checks |= form | word & held.checked_bits;
            changed.add_if(slot, form | word != 0);
        }
        let repeats = |shape: &Launch| {
            seen_by_checks == 0
                && shape == self.shape
                && (latest.checked.is_empty()
                    || self.has_bytes(latest.checked, &latest.checked_bytes))
        };
        (
            latest.launch.as_ref().filter(|(shape, _)| repeats(shape)).map(|&(_, settled)| settled),
            changed,
        )
    }

    fn values<'s>(&'s self, slots: Slots) -> impl Iterator<Item = &'s [u8]>
    where
        'a: 's,
    {
        slots.below(self.args.len()).filter_map(|slot| self.args[slot].borrow().payload.bytes())
    }

    #[inline(never)]
    fn has_bytes(&self, slots: Slots, bytes: &[u8]) -> bool {
        self.values(slots).try_fold(bytes, |rest, value| rest.strip_prefix(value)).is_some()
    }

    /// Notes that the kernel holds these arguments, which passed their checks.
    pub(super) fn remember(&self, latest: &mut Latest, settled: Settled) {
        latest.held.clear();
        (latest.unstamped, latest.checked) = Default::default();
        for (slot, (arg, rule)) in self.each_arg().enumerate() {
            let is_wide = rule.takes == Takes::Value && rule.size > WORD;
            let follows_group = matches!(arg.payload, Payload::Local { len: None, .. });
            latest.unstamped.add_if(slot, is_wide || follows_group || rule.takes == Takes::Sampler);
            latest.checked.add_if(slot, is_wide && rule.value_is_checked);
            let checked_bits = if rule.value_is_checked { u64::MAX } else { 0 };
            latest.held.push(Held { stamp: arg.stamp, ty: type_address(arg), checked_bits });
        }
        latest.checked_bytes.clear();
        self.values(latest.checked).for_each(|value| latest.checked_bytes.extend_from_slice(value));
        latest.launch = (!settled.is_unique).then_some((*self.shape, settled));
    }
}
