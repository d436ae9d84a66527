//! Device memory that is kept from one call to the next.

use bytemuck::Pod;

use crate::{Buffer, Device, Result, Slice, ViewMut};

/// What one call may use. A call that fails drops it, so no invariant below is left broken.
#[derive(Default)]
pub(super) struct Scratch {
    /// Partial results and tables.
    pub table: Space,
    /// A result on its way to the host.
    pub result: Space,
    pub keys: Space,
    pub values: Space,
    /// Where each chunk's output starts, or the posts from which a sort finds that.
    pub offsets: Space,
    /// A counter or a flag.
    pub counter: Zeros,
    pub digit_totals: Zeros,
    pub scan_posts: Posts,
}

impl Scratch {
    /// Keeps a checked kernel's fault in this call's input from failing another thread's call.
    pub fn discard_contents(&self) {
        let Self { table, result, keys, values, offsets, counter, digit_totals, scan_posts } = self;
        let spaces = [table, result, keys, values, offsets].into_iter().flat_map(|space| &space.0);
        let zeros = [counter, digit_totals].into_iter().flat_map(|zeros| &zeros.0);
        spaces.for_each(|buffer| buffer.region().discard_contents());
        zeros.for_each(|buffer| buffer.region().discard_contents());
        scan_posts.words.iter().for_each(|buffer| buffer.region().discard_contents());
    }
}

/// Memory with any contents, which only grows.
#[derive(Default)]
pub(super) struct Space(Option<Buffer<u8>>);

impl Space {
    /// The bytes of `len` elements of type `T`, to be written before they are read.
    pub fn reserve<T: Pod>(&mut self, device: &Device, len: usize) -> Result<ViewMut<'_, u8>> {
        let bytes = len * size_of::<T>();
        // SAFETY: each kernel writes the scratch that it or a later one reads.
        let allocate = || unsafe { Buffer::uninit(device, with_headroom(bytes)) };
        grown(&mut self.0, bytes, allocate)?.slice_mut(..bytes)
    }
}

/// Words that are zero between calls, because the kernels leave them so.
#[derive(Default)]
pub(super) struct Zeros(Option<Buffer<u32>>);

impl Zeros {
    pub fn reserve(&mut self, device: &Device, len: usize) -> Result<&mut Slice<u32>> {
        grown(&mut self.0, len, || Buffer::zeroed(device, len))
    }
}

/// The posts of a look-back scan, in which nothing carries an epoch later than `epoch`.
#[derive(Default)]
pub(super) struct Posts {
    words: Option<Buffer<u64>>,
    epoch: u32,
}

impl Posts {
    /// At least `len` words, and an epoch that none of them carries.
    pub fn reserve(&mut self, device: &Device, len: usize) -> Result<(&mut Slice<u64>, u32)> {
        if self.epoch == u32::MAX {
            *self = Self::default();
        }
        self.epoch += 1;
        Ok((
            grown(&mut self.words, len, || Buffer::zeroed(device, with_headroom(len)))?,
            self.epoch,
        ))
    }
}

/// Spares an input that grows little by little an allocation on every call.
fn with_headroom(len: usize) -> usize {
    len + len / 256
}

fn grown<T: Pod>(
    slot: &mut Option<Buffer<T>>,
    len: usize,
    allocate: impl FnOnce() -> Result<Buffer<T>>,
) -> Result<&mut Slice<T>> {
    // One that is too short goes first, so that both are never held.
    let kept = slot.take().filter(|buffer| buffer.len() >= len);
    Ok(slot.insert(kept.map_or_else(allocate, Ok)?))
}
