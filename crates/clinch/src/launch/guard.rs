//! Guard mode for a kernel that cannot be rewritten: it runs on copies of its buffers that have
//! guard zones around them.
//!
//! Copies, and not padded allocations, so that a view's neighbours are guarded too and nothing
//! changes while the mode is off.

use std::ops::Range;

use clinch_check::{Parameter, ParameterKind};

use super::cache::Cache;
use super::{Arg, Call};
use crate::memory::{KernelAccess, Owner, Region};
use crate::queue::QueueRef;
use crate::text::counted;
use crate::{Device, Error, Result};

const SMALLEST_ZONE: usize = 16 << 10;
const LARGEST_ZONE: usize = 1 << 20;
/// A copy keeps its original's place within this many bytes, and so its alignment.
const ALIGNMENT: usize = 128;
const COMPARED_AT_ONCE: usize = 16 << 20;

/// A guarded copy of the bytes that one or more overlapping arguments cover.
struct Shadow<'a> {
    original: Region<'a>,
    slots: Vec<usize>,
    front: usize,
    copy: Owner,
}

/// A guard zone's bytes.
///
/// As floats of any width they are small, so adding to one changes it. They differ from zone to
/// zone, so copying one zone over another shows too.
fn pattern(seed: usize, len: usize) -> Vec<u8> {
    let byte = |index: usize| {
        let mixed = (index as u32).wrapping_mul(0x9E37_79B1) >> 24;
        0x90 + ((mixed as usize + seed) % 0x28) as u8
    };
    (0..len).map(byte).collect()
}

fn differences<'b>(a: &'b [u8], b: &'b [u8]) -> impl DoubleEndedIterator<Item = usize> + 'b {
    let len = if a == b { 0 } else { a.len() };
    (0..len).filter(move |&index| a[index] != b[index])
}

impl<'a> Shadow<'a> {
    fn new(
        device: &Device,
        queue: QueueRef<'_>,
        original: Region<'a>,
        slots: Vec<usize>,
    ) -> Result<Self> {
        let zone = original.bytes.clamp(SMALLEST_ZONE, LARGEST_ZONE).next_multiple_of(ALIGNMENT);
        let front = zone + original.offset % ALIGNMENT;
        let copy = Owner::new(
            device,
            front + original.bytes + zone,
            1,
            KernelAccess::ReadWrite,
            false,
            |copy| {
                for (seed, zone) in Self::zones(slots[0], front, original.bytes, copy.bytes) {
                    copy.part(zone.start, zone.len()).write(queue, &pattern(seed, zone.len()))?;
                }
                copy.part(front, original.bytes).copy_from(queue, original)
            },
        )?;
        Ok(Self { original, slots, front, copy })
    }

    /// Each zone's seed and place in the copy, the one after the data first.
    fn zones(slot: usize, front: usize, bytes: usize, total: usize) -> [(usize, Range<usize>); 2] {
        [(slot, front + bytes..total), (slot + 20, 0..front)]
    }

    fn stand_in_for(&self, region: Region<'_>) -> Region<'_> {
        self.copy.region().part(self.front + region.offset - self.original.offset, region.bytes)
    }

    /// The changed guard byte nearest to the data, counted from the original allocation's start.
    fn stray_write(&self, queue: QueueRef<'_>) -> Result<Option<i128>> {
        let copy = self.copy.region();
        for (seed, zone) in Self::zones(self.slots[0], self.front, self.original.bytes, copy.bytes)
        {
            let (expected, mut found) = (pattern(seed, zone.len()), vec![0; zone.len()]);
            copy.part(zone.start, zone.len()).read(queue, &mut found)?;
            let mut changed = differences(&expected, &found);
            if let Some(index) = if zone.start == 0 { changed.next_back() } else { changed.next() }
            {
                return Ok(Some(
                    (zone.start + index + self.original.offset) as i128 - self.front as i128,
                ));
            }
        }
        Ok(None)
    }

    /// The first byte of `region` that differs in the copy.
    fn first_change(&self, queue: QueueRef<'_>, region: Region<'_>) -> Result<Option<usize>> {
        for start in (0..region.bytes).step_by(COMPARED_AT_ONCE) {
            let part = region.part(start, COMPARED_AT_ONCE.min(region.bytes - start));
            let (mut before, mut after) = (vec![0; part.bytes], vec![0; part.bytes]);
            part.read(queue, &mut before)?;
            self.stand_in_for(part).read(queue, &mut after)?;
            if let Some(index) = differences(&before, &after).next() {
                return Ok(Some(start + index));
            }
        }
        Ok(None)
    }
}

impl<'a> Call<'_, 'a> {
    #[cold]
    pub(super) fn run_in_guard_zones(&self, queue: QueueRef, cache: &mut Cache) -> Result<()> {
        if !cache.judge(self)? {
            return queue.context.check_alive();
        }
        let shadows = self
            .overlapping_sets()
            .into_iter()
            .map(|(region, slots)| Shadow::new(&self.built.source.device, queue, region, slots));
        let shadows: Vec<Shadow<'_>> = shadows
            .collect::<Result<_>>()
            .map_err(|error| error.context("guard mode needs a copy of each buffer"))?;
        let mut args: Vec<Arg<'_>> = self.args.iter().map(Arg::reborrow).collect();
        for shadow in &shadows {
            for (slot, region) in self.members(shadow) {
                args[slot] = Arg::buffer(shadow.stand_in_for(region), true);
            }
        }
        let guarded = Call { args: &args, ..*self };
        cache.set_all(&guarded, queue)?;
        cache.enqueue(&guarded, queue)?;
        queue.context.finish(queue.state)?;

        // What the kernel wrote in bounds is kept, also when it wrote elsewhere too.
        for shadow in &shadows {
            let mut written =
                self.members(shadow).filter(|&(slot, _)| self.parameter(slot).is_writable());
            written
                .try_for_each(|(_, region)| region.copy_from(queue, shadow.stand_in_for(region)))?;
        }
        shadows.iter().try_for_each(|shadow| self.verify(queue, shadow))
    }

    /// The `global` arguments, joined where they overlap. Nothing can write `constant` memory.
    fn overlapping_sets(&self) -> Vec<(Region<'a>, Vec<usize>)> {
        let globals = self
            .args
            .iter()
            .enumerate()
            .filter(|&(slot, _)| self.parameter(slot).kind() == ParameterKind::Global);
        let mut regions: Vec<_> = globals
            .filter_map(|(slot, arg)| {
                Some((slot, arg.region().filter(|region| region.allocation.is_some())?))
            })
            .collect();
        regions.sort_by_key(|(_, region)| region.offset);
        let mut sets: Vec<(Region<'a>, Vec<usize>)> = Vec::new();
        for (slot, region) in regions {
            match sets.iter_mut().find(|(set, _)| set.overlaps(region)) {
                Some((set, slots)) => {
                    set.bytes = set.bytes.max(region.range().end - set.offset);
                    slots.push(slot);
                }
                None => sets.push((region, vec![slot])),
            }
        }
        sets
    }

    fn members<'s>(
        &'s self,
        shadow: &'s Shadow<'_>,
    ) -> impl Iterator<Item = (usize, Region<'a>)> + 's
    where
        'a: 's,
    {
        shadow.slots.iter().filter_map(|&slot| Some((slot, self.args[slot].region()?)))
    }

    fn verify(&self, queue: QueueRef<'_>, shadow: &Shadow<'_>) -> Result<()> {
        let writes = |slot: usize| self.parameter(slot).is_writable();
        if let Some(byte) = shadow.stray_write(queue)?
            && let Some((slot, region)) =
                self.members(shadow).min_by_key(|&(slot, _)| !writes(slot))
        {
            return Err(self.out_of_bounds(slot, region, byte));
        }
        // The outputs are already copied back, so bytes that an alias may write compare equal.
        for (slot, region) in self.members(shadow).filter(|&(slot, _)| !writes(slot)) {
            if let Some(byte) = shadow.first_change(queue, region)? {
                let index = byte / self.parameter(slot).ty().size.max(1);
                return Err(self.stray_write(slot, index as i128, None));
            }
        }
        Ok(())
    }

    fn out_of_bounds(&self, slot: usize, region: Region<'_>, byte: i128) -> Error {
        let size = self.parameter(slot).ty().size.max(1);
        let index = (byte - region.offset as i128).div_euclid(size as i128);
        self.stray_write(slot, index, Some(region.bytes / size))
    }

    /// A write outside an array of `len` elements, or with `None` to one that is `const`.
    fn stray_write(&self, slot: usize, index: i128, len: Option<usize>) -> Error {
        let (kernel, name) = (&self.launcher.name, self.parameter(slot).name());
        let state = match len {
            Some(len) => format!("has {}", counted(len, "element")),
            None => "is `const`".to_owned(),
        };
        let what = format!("`{kernel}` wrote `{name}[{index}]`, but `{name}` {state}");
        Error::stray_write(what, name, len.is_none()).in_kernel(kernel)
    }

    fn parameter(&self, slot: usize) -> &Parameter {
        &self.launcher.rules.parameters()[slot]
    }
}
