//! What the host gives the rewriter, and what it needs to run the result.

use super::Checks;
use crate::{Location, Scalar};

/// How one variant of a kernel is to be written.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckedOptions {
    /// Bounds are checked whatever this says, since the other checks rest on them.
    pub checks: Checks,
    /// Whether buffers may be views that start past their allocation's first byte.
    pub takes_offsets: bool,
    /// Whether the device is a CPU, which wants other code than a GPU.
    pub is_cpu: bool,
    /// Whether the kernel is another program's, which must keep working: `asm` with no pointer
    /// operand is allowed, `const` may be cast away, pointers may lead into shared virtual memory,
    /// and a group that disagrees at a barrier goes on as written.
    pub is_foreign: bool,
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
    /// What the numbers in a fault record stand for.
    pub legend: Legend,
}

/// A parameter that the rewriter added. Only those that a variant uses are there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hidden {
    /// A `ulong`: how many bytes into its buffer the view in this slot starts.
    Offset(usize),
    /// A `ulong`: the bytes of the view or `local` array in this slot; 0 for a null pointer.
    Size(usize),
    /// A `uint`: [`Hidden::sampler_mode`] of the sampler in this slot.
    SamplerMode(usize),
    /// A buffer of `ulong`s: a count, then the address and bytes of that many allocations of shared
    /// virtual memory. It may be null. Only a foreign kernel that follows stored pointers has it.
    Allocations,
    /// A buffer of [`record::WORDS`] `uint`s, all zero until a work-item fails.
    Record,
    /// A `uint`: which of several records in that buffer to use. Only a foreign kernel has it.
    RecordIndex,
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
    /// 64 bits: an index, or an offset in bytes, as the site says.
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
    /// Four words whose meaning is the site's.
    pub const DETAIL: usize = 12;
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
    /// For a barrier, the `file:line` where the group parts ways.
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
}
