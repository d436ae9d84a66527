//! Each argument in a few words, made where its kind is still known at compile time.

use super::arg::Payload;
use crate::memory::Digest;

/// All that a check can see of an argument, except its type and a wide value's bytes.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// What it is, its flags, and its device or the size of a value or of a `Local`'s element.
    pub kind: u64,
    /// The bytes of a buffer or a value, or a `Local`'s elements.
    pub size: usize,
    /// A buffer's offset in bytes.
    pub offset: usize,
    /// Which memory object it is, a `Local`'s elements, or the bytes of a value that fits.
    pub word: u64,
}

/// The widest value that a stamp holds.
pub(super) const WORD: usize = size_of::<u64>();

enum Tag {
    Value,
    Buffer,
    Local,
    Image,
    Sampler,
}

/// No size or serial number reaches the 48 bits that `number` has.
#[inline(always)]
fn kind(tag: Tag, flags: u16, number: u64) -> u64 {
    tag as u64 | u64::from(flags) << 3 | number << 16
}

impl Stamp {
    #[inline(always)]
    pub fn of(payload: &Payload<'_>) -> Self {
        let plain = |kind, word| Self { kind, size: 0, offset: 0, word };
        let value = |bytes: &[u8]| Self {
            size: bytes.len(),
            ..plain(kind(Tag::Value, 0, bytes.len() as u64), word_of(bytes))
        };
        match *payload {
            Payload::Borrowed(bytes) => value(bytes),
            Payload::Owned(ref bytes) => value(bytes),
            Payload::Buffer { region, mutable } => {
                let Digest { traits, serial } =
                    region.allocation.map_or(Digest::default(), |memory| memory.digest);
                let flags = u16::from(mutable) | u16::from(region.aliased) << 1;
                Self {
                    kind: kind(Tag::Buffer, flags, traits),
                    size: region.bytes,
                    offset: region.offset,
                    word: serial,
                }
            }
            Payload::Local { len, element_size } => {
                let kind = kind(Tag::Local, len.is_some().into(), element_size as u64);
                let size = len.unwrap_or(0);
                Self { size, ..plain(kind, size as u64) }
            }
            Payload::Image { storage, mutable } => {
                let flags =
                    u16::from(mutable) | (storage.class as u16) << 1 | (storage.kind as u16) << 5;
                plain(kind(Tag::Image, flags, storage.device.serial()), storage.block.mem.serial())
            }
            Payload::Sampler(sampler) => plain(kind(Tag::Sampler, 0, sampler.device().serial()), 0),
        }
    }
}

#[inline(always)]
fn word_of(bytes: &[u8]) -> u64 {
    let mut word = [0; WORD];
    if let Some(start) = word.get_mut(..bytes.len()) {
        start.copy_from_slice(bytes);
    }
    u64::from_ne_bytes(word)
}
