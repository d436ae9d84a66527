//! What a driver kernel holds from its latest launch, argument by argument.
//!
//! Numbers and buffers are most arguments. Each kind has one short loop, which compares and sets.

use std::borrow::Borrow;

use super::arg::Payload;
use super::rules::SlotRule;
use super::{Arg, Call};
use crate::driver::RawKernel;
use crate::memory::{Digest, Region};

#[derive(Default)]
pub(super) struct Held {
    count: usize,
    words: Vec<Word>,
    buffers: Vec<Buffer>,
    others: Vec<Other>,
    /// The bytes of the wide values that checks read, end to end.
    checked_bytes: Vec<u8>,
}

struct Word {
    slot: usize,
    ty: usize,
    len: u8,
    bits: u64,
    is_checked: bool,
}

struct Buffer {
    slot: usize,
    ty: usize,
    /// The allocation's traits, and the view's flags.
    kind: u64,
    serial: u64,
    offset: usize,
    bytes: usize,
}

/// A wide value, a `Local`, an image or a sampler. These are set for every launch.
struct Other {
    slot: usize,
    ty: usize,
    kind: OtherKind,
    /// A `Local`'s elements.
    len: Option<usize>,
    /// Where its bytes start in `checked_bytes`, if they are there.
    checked_at: Option<usize>,
}

/// All that `check_arguments` sees of an [`Other`], except its type and its length.
#[derive(PartialEq)]
enum OtherKind {
    Value { bytes: usize },
    Local { element_size: usize, is_per_item: bool },
    Image { device: u64, class: u8, kind: u8, mutable: bool },
    Sampler { device: u64 },
}

/// How arguments differ from the held ones, which were of the same kinds and types.
#[derive(Clone, Copy, Default)]
pub(super) struct Difference {
    /// Whether a buffer or a `Local` has another size or offset.
    pub in_sizes: bool,
    /// Whether a value that a check reads differs.
    pub in_values: bool,
}

#[inline]
fn type_address(arg: &Arg<'_>) -> usize {
    arg.ty.map_or(0, |ty| std::ptr::from_ref(ty).addr())
}

impl Buffer {
    #[inline(always)]
    fn new(slot: usize, arg: &Arg<'_>, region: &Region<'_>, mutable: bool) -> Self {
        let Digest { traits, serial, .. } = region.digest();
        let kind = traits << 2 | u64::from(region.aliased) << 1 | u64::from(mutable);
        let Region { offset, bytes, .. } = *region;
        Self { slot, ty: type_address(arg), kind, serial, offset, bytes }
    }
}

impl OtherKind {
    /// The kind and the length, or `None` for a word or a buffer.
    fn of(payload: &Payload<'_>) -> Option<(Self, Option<usize>)> {
        let kind = match *payload {
            Payload::Word { .. } | Payload::Buffer { .. } => return None,
            Payload::Borrowed(bytes) => Self::Value { bytes: bytes.len() },
            Payload::Owned(ref bytes) => Self::Value { bytes: bytes.len() },
            Payload::Local { len, element_size } => {
                return Some((Self::Local { element_size, is_per_item: len.is_none() }, len));
            }
            Payload::Image { storage, mutable } => Self::Image {
                device: storage.device.serial(),
                class: storage.class as u8,
                kind: storage.kind as u8,
                mutable,
            },
            Payload::Sampler(sampler) => Self::Sampler { device: sampler.device().serial() },
        };
        Some((kind, None))
    }
}

impl Held {
    /// The slots that `exchange` leaves to be set.
    #[inline]
    pub fn other_slots(&self) -> impl ExactSizeIterator<Item = usize> {
        self.others.iter().map(|other| other.slot)
    }

    /// Notes arguments that have passed `check_arguments`.
    #[inline(never)]
    pub fn remember<'a>(&mut self, call: &Call<'_, impl Borrow<Arg<'a>>>) {
        self.count = call.args.len();
        self.words.clear();
        self.buffers.clear();
        self.others.clear();
        self.checked_bytes.clear();
        for (slot, (arg, &SlotRule { is_checked, .. })) in call.each_arg().enumerate() {
            let ty = type_address(arg);
            match arg.payload {
                Payload::Word { len, bits } => {
                    self.words.push(Word { slot, ty, len, bits, is_checked })
                }
                Payload::Buffer { ref region, mutable } => {
                    self.buffers.push(Buffer::new(slot, arg, region, mutable))
                }
                ref payload => self.others.extend(OtherKind::of(payload).map(|(kind, len)| {
                    let checked_at = payload.bytes().filter(|_| is_checked).map(|bytes| {
                        self.checked_bytes.extend_from_slice(bytes);
                        self.checked_bytes.len() - bytes.len()
                    });
                    Other { slot, ty, kind, len, checked_at }
                })),
            }
        }
    }

    /// Takes the call's arguments in place of the held ones, and gives `kernel` the words and
    /// buffers that changed. A change of offset is left to the caller.
    ///
    /// `None` means that anything may differ, and that the kernel is to be set afresh.
    ///
    /// # Safety
    /// The held arguments must have suited `kernel`.
    #[inline(never)]
    pub unsafe fn exchange<'a>(
        &mut self,
        args: &[impl Borrow<Arg<'a>>],
        kernel: &mut RawKernel,
    ) -> Option<Difference> {
        if args.len() != self.count {
            return None;
        }
        let mut difference = Difference::default();
        for held in &mut self.buffers {
            let arg = args.get(held.slot)?.borrow();
            let Payload::Buffer { ref region, mutable } = arg.payload else { return None };
            let new = Buffer::new(held.slot, arg, region, mutable);
            if new.kind != held.kind || new.ty != held.ty {
                return None;
            }
            if new.offset != held.offset || new.bytes != held.bytes {
                (held.offset, held.bytes, difference.in_sizes) = (new.offset, new.bytes, true);
            }
            if new.serial != held.serial {
                held.serial = new.serial;
                // SAFETY: the parameter took a buffer of this device before, and this one is alive.
                unsafe { kernel.set_memory(held.slot, region.digest().mem) }.ok()?;
            }
        }
        for held in &mut self.words {
            let arg = args.get(held.slot)?.borrow();
            let Payload::Word { len, bits } = arg.payload else { return None };
            if len != held.len || type_address(arg) != held.ty {
                return None;
            }
            if bits != held.bits {
                held.bits = bits;
                difference.in_values |= held.is_checked;
                let bytes = bytemuck::bytes_of(&held.bits).get(..len.into())?;
                // SAFETY: the parameter took a value of this size before.
                unsafe { kernel.set_value(held.slot, bytes) }.ok()?;
            }
        }
        if self.others.is_empty() {
            Some(difference)
        } else {
            self.exchange_others(args, difference)
        }
    }

    #[inline(never)]
    fn exchange_others<'a>(
        &mut self,
        args: &[impl Borrow<Arg<'a>>],
        mut difference: Difference,
    ) -> Option<Difference> {
        for held in &mut self.others {
            let arg = args.get(held.slot)?.borrow();
            let (kind, len) = OtherKind::of(&arg.payload)?;
            if kind != held.kind || type_address(arg) != held.ty {
                return None;
            }
            difference.in_sizes |= std::mem::replace(&mut held.len, len) != len;
            if let Some((start, new)) = held.checked_at.zip(arg.payload.bytes()) {
                let old = self.checked_bytes.get_mut(start..start + new.len())?;
                difference.in_values |= old != new;
                old.copy_from_slice(new);
            }
        }
        Some(difference)
    }
}
