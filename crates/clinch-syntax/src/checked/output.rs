//! What the host gives the rewriter, and what it needs to run the result.

use super::Checks;
use crate::{Location, Scalar};

/// How one variant of a kernel is to be written.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckedOptions {
    /// Bounds are checked whatever this says, since the other checks rest on them.
    pub checks: Checks,
    /// Whether buffers may be views that start past their allocation's first byte. A foreign kernel
    /// may then reach all of the allocation, and [`Hidden::Size`] is that of the whole.
    pub takes_offsets: bool,
    /// Whether the device is a CPU, which wants other code than a GPU.
    pub is_cpu: bool,
    /// Whether the kernel is another program's, which must keep working: `asm` with no pointer
    /// operand is allowed, `const` may be cast away, pointers may lead into shared virtual memory,
    /// and a group that disagrees at a barrier goes on as written.
    pub is_foreign: bool,
    /// The device's `local` memory in bytes, where a shadow is kept if it fits.
    pub local_memory: u64,
    /// Whether the device has `cl_khr_int64_base_atomics`, which finding races needs.
    pub has_wide_atomics: bool,
}

/// One kernel, rewritten so that it cannot leave its memory.
#[derive(Clone, Debug)]
pub struct CheckedSource {
    /// A whole program. It has no macros, so it must be built with no `-D`.
    pub text: String,
    /// The kernel to ask the driver for. It takes the slots, then `hidden`.
    pub entry: String,
    /// The parameters that follow the slots.
    pub hidden: Vec<Hidden>,
    /// The `local` memory that the checks add, in bytes.
    pub local_bytes: u64,
    /// The size of a work-item's own variables.
    pub private_bytes: u64,
    /// What [`Hidden::Shadow`] must hold, if the kernel takes it.
    pub shadow: Option<Shadow>,
    /// What the numbers in a fault record stand for.
    pub legend: Legend,
}

/// A parameter that the rewriter added. Only those that a variant uses are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    /// A `ulong`: how many bytes into its buffer the view in this slot starts.
    Offset(usize),
    /// A `ulong`: the bytes of the view or `local` array in this slot; 0 for a null pointer. For an
    /// `image1d_buffer_t`, its pixels.
    Size(usize),
    /// A `uint`: [`Hidden::sampler_mode`] of the sampler in this slot.
    SamplerMode(usize),
    /// A buffer of `ulong`s: a count, then the address and bytes of that many allocations of shared
    /// virtual memory. It may be null. Only a foreign kernel that follows stored pointers has it.
    Allocations,
    /// A buffer of two [records](record), all zero. A work-item that fails writes the second. The
    /// first stays zero, for a failed read to read in place of its array.
    Record,
    /// A `uint`: which record to write, from 1, in a longer buffer. Only a foreign kernel has it.
    RecordIndex,
    /// A buffer of `ulong`s for the debugging checks, all zero at each launch.
    Shadow,
    /// A `ulong` that says what is where in it.
    ShadowValue(ShadowValue),
    /// A buffer with a byte for each of the slot's memory, which is 1 where that was written; null if
    /// all of it was. Only a foreign kernel has it.
    Filled(usize),
    /// A `ulong`: where the slot starts in that.
    FilledStart(usize),
}

/// The layout of [`Hidden::Shadow`]. It starts with the shadows of the groups' `local` memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ShadowValue {
    /// How many of the first groups have one.
    Groups,
    /// The word at which this slot's cells start.
    Start(usize),
    /// How many of the slot's first bytes have cells.
    Covered(usize),
}

/// The arrays that have a shadow in [`Hidden::Shadow`].
#[derive(Clone, Debug)]
pub struct Shadow {
    /// Buffer slots. Those that share memory must share cells.
    pub buffers: Vec<Shadowed>,
    /// The `local` arrays of each group, in order.
    pub locals: Vec<Shadowed>,
}

/// One array's shadow.
#[derive(Clone, Debug)]
pub struct Shadowed {
    /// The array's name.
    pub name: String,
    /// Its size.
    pub extent: Extent,
    /// A granule, the least that is accessed, is 2 to this power in bytes.
    pub shift: u32,
    /// The words for each granule.
    pub cells: u64,
    /// Whether those are followed by a byte for each granule.
    pub has_flags: bool,
    /// Whether the kernel may write it.
    pub is_written: bool,
}

impl Shadowed {
    /// The words that shadow so many bytes.
    pub fn words(&self, bytes: u64) -> u64 {
        let granules = bytes.div_ceil(1 << self.shift);
        granules.saturating_mul(self.cells).saturating_add(if self.has_flags {
            granules.div_ceil(8)
        } else {
            0
        })
    }
}

/// Where an array's size comes from.
#[derive(Clone, Copy, Debug)]
pub enum Extent {
    /// So many bytes.
    Fixed(u64),
    /// The argument in this slot.
    Slot(usize),
}

impl Hidden {
    /// What a kernel must know of a sampler. `confines` is whether its addressing mode gives every
    /// coordinate a meaning: it is not `NONE`, nor a repeat with coordinates that are not normalized.
    pub const fn sampler_mode(confines: bool, is_normalized: bool) -> u32 {
        confines as u32 | (is_normalized as u32) << 1
    }
}

/// The words of a fault record. A 64-bit number takes two, the low one first.
pub mod record {
    /// Its length.
    pub const WORDS: usize = 16;
    /// One more than an index into [`Legend::sites`](super::Legend::sites).
    pub const SITE: usize = 0;
    /// How many work-items failed there.
    pub const COUNT: usize = 1;
    /// 64 bits: an index of that width, or an offset in bytes, as the site says.
    pub const AT: usize = 2;
    /// 64 bits: the array's length, in the same unit.
    pub const EXTENT: usize = 4;
    /// The array, where only the run can tell: see [`array_id`](super::array_id).
    pub const ARRAY: usize = 6;
    /// The low halves of the work-item's three global ids.
    pub const WORK_ITEM: usize = 7;
    /// The high half of the first.
    pub const WORK_ITEM_HIGH: usize = 10;
    /// The launch's dimensions.
    pub const DIMENSIONS: usize = 11;
    /// An index of 32 bits.
    pub const INDEX: usize = 12;
    /// For a race, the other work-item's three ids, then its site with the flags of [`race`](super::race).
    pub const DETAIL: usize = 12;
}

/// What is known of the other access of a race, beside its site.
pub mod race {
    /// The bits of the site, which is 0 if its number does not fit.
    pub const SITE: u32 = 0xfff;
    /// It was made in the same group.
    pub const SAME_GROUP: u32 = 1 << 12;
    /// It was made within the same 32 work-items of that group.
    pub const SAME_WARP: u32 = 1 << 13;
    /// Several work-items made such accesses, and the site may be that of another of them.
    pub const SECOND: u32 = 1 << 14;
    /// Its work-item is not known.
    pub const UNNAMED: u32 = 1 << 15;
}

/// The parts of the number by which a pointer knows its array.
pub mod array_id {
    /// The array must not be written.
    pub const READ_ONLY: u32 = 1;
    /// The pointer was made from an integer or read from memory, so the array is a guess.
    pub const LOST: u32 = 2;
    /// The bits above these are one more than an index into [`Legend::arrays`](super::Legend::arrays),
    /// or zero for none.
    pub const SHIFT: u32 = 2;
}

/// What the numbers in a fault record stand for.
#[derive(Clone, Debug, Default)]
pub struct Legend {
    /// The kernel's name.
    pub kernel: String,
    /// Every place that can fail.
    pub sites: Vec<Site>,
    /// Every array that a pointer can come from.
    pub arrays: Vec<Array>,
}

/// A parameter's memory, or a variable.
#[derive(Clone, Debug)]
pub struct Array {
    /// Its name in the source; for a bundle's field, the path.
    pub name: String,
    /// The bytes of one element.
    pub element_size: u64,
    /// False for a single variable.
    pub is_array: bool,
}

/// A place that can fail.
#[derive(Clone, Debug)]
pub struct Site {
    /// What is checked there.
    pub kind: SiteKind,
    /// Where it is.
    pub location: Location,
    /// The array, pointer, image or divisor as the source names it there, if it has a name.
    pub subject: Option<String>,
    /// For a barrier, the `file:line` where the group parts ways; for a race, its own.
    pub cause: Option<String>,
}

/// What is checked at a site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// An index into an array that is known there. The record has the index, and a
    /// parameter's length.
    Index {
        /// Whether it writes.
        is_write: bool,
        /// The index's type.
        index_type: Scalar,
        /// The length, unless it is a parameter's.
        length: Option<u64>,
    },
    /// An access through a pointer. The record has the offset, the array and its size in bytes.
    Pointer {
        /// Whether it writes.
        is_write: bool,
        /// The bytes that it accesses; 0 where that varies.
        bytes: u64,
        /// The alignment that it needs.
        align: u64,
    },
    /// A pixel. The record has one coordinate and the image's size that way, and the axis for the array.
    Pixel {
        /// Whether it writes.
        is_write: bool,
    },
    /// A barrier that a condition or a jump may keep part of a group from.
    Barrier,
    /// An integer division or remainder. `AT` is 0 for a zero divisor, and 1 for an overflow.
    Division,
    /// An access that may race. This kind and the next three have the array and an offset in bytes.
    Race(Access),
    /// A read of what nothing wrote.
    Unset,
    /// An access to the destination of a copy that was not yet waited for.
    PendingCopy,
    /// A copy that was never waited for.
    NoWait,
    /// The race check cannot count so many work-items or barriers.
    NoRoom,
}

/// What an access that may race does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants say it")]
pub enum Access {
    Read,
    Write,
    Update,
    Atomic,
}
