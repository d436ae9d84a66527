//! Handing a checked launch to the driver.

use std::borrow::Borrow;

use super::arg::Payload;
use super::grids::{Taste, body_and_tails, fast_group};
use super::repeat::{Latest, Settled};
use super::slots::Slots;
use super::stamp::Stamp;
use super::{Arg, Call};
use crate::Result;
use crate::driver::{Answer, Grid, RawKernel};
use crate::memory::Region;
use crate::program::Entry;
use crate::queue::{Lane, Work};

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Refreshes any `Memory`, and sets the `changed` arguments, which must have passed their checks.
    #[inline]
    pub(super) fn set_arguments(
        &self,
        lane: Lane<'_>,
        entry: &Entry,
        latest: &mut Latest,
        changed: Slots,
    ) -> Result<()> {
        if latest.summary.has_host_sides {
            self.refresh_host_sides(lane)?;
        }
        self.set_each(&mut latest.kernel, changed, &latest.settled, entry.takes_offsets)
            .map_err(|fault| lane.context.explain(fault, lane.line, false))
    }

    #[inline(never)]
    fn refresh_host_sides(&self, lane: Lane<'_>) -> Result<()> {
        self.each_arg().try_for_each(|(arg, rule)| {
            arg.region().map_or(Ok(()), |region| region.prepare(lane, rule.writes))
        })
    }

    /// Numbers and whole buffers are most arguments, and each kind has a short loop of its own.
    #[inline]
    fn set_each(
        &self,
        kernel: &mut RawKernel,
        changed: Slots,
        settled: &Settled,
        with_offsets: bool,
    ) -> Answer {
        let words = changed.and(self.rules.words);
        for slot in words.bits() {
            let Stamp { word, size, .. } = self.arg(slot).stamp;
            // SAFETY: the parameter is plain data, and `check_arguments` found the value of its size.
            unsafe { kernel.set_value(slot, &word.to_ne_bytes()[..size]) }?;
        }
        let whole = if with_offsets { Slots::default() } else { changed.and(self.rules.buffers) };
        for slot in whole.bits() {
            let block = self.arg(slot).region().and_then(Region::block);
            // SAFETY: the parameter is a pointer.
            unsafe { kernel.set_memory(slot, block.map(|block| &block.mem)) }?;
        }
        let rest = changed.without(words).without(whole);
        if rest.is_empty() {
            return Ok(());
        }
        rest.below(self.args.len())
            .try_for_each(|slot| self.set_argument(kernel, slot, settled.local, with_offsets))
    }

    /// `latest` must hold this launch's arguments.
    #[inline]
    pub(super) fn enqueue(&self, lane: Lane<'_>, entry: &Entry, latest: &Latest) -> Result<()> {
        let Settled { local, items } = latest.settled;
        let enqueue = |grid: Grid| {
            let uses = self.each_arg().filter_map(|(arg, rule)| arg.used(rule.writes));
            // SAFETY: the kernel holds this launch's arguments, which are alive, and is locked. The
            // checks passed, and for such launches the user vouched when building.
            lane.enqueue(Work::Kernel(&self.rules.name), uses, |command| unsafe {
                command.run(&latest.kernel, &grid)
            })
        };
        let whole = Grid {
            dimensions: self.shape.dimensions,
            offset: self.shape.offset,
            global: self.shape.global,
            local,
        };
        match local.is_none().then(|| self.free_group(entry, items)).flatten() {
            None => enqueue(whole),
            Some((group, taste)) => {
                body_and_tails(whole, group, taste.unit_tails).try_for_each(enqueue)
            }
        }
    }

    /// The best group, which need not divide the launch, if the kernel cannot tell which it gets.
    #[inline(never)]
    pub(super) fn free_group(&self, entry: &Entry, items: usize) -> Option<([usize; 3], Taste)> {
        self.kernel.facts.splittable.then(|| {
            let info = self.built.device.info();
            let taste = Taste::of(info, self.shape.dimensions, items, entry.safe_group);
            (fast_group(self.shape.global, items, taste, info.max_group_shape()), taste)
        })
    }

    #[inline(never)]
    fn set_argument(
        &self,
        kernel: &mut RawKernel,
        slot: usize,
        local: Option<[usize; 3]>,
        with_offset: bool,
    ) -> Answer {
        let rule = &self.rules.slots[slot];
        // SAFETY: `check_arguments` matched the payload with its slot, the driver confirmed the
        // slots when the program was built, and the form with offsets takes each as a `ulong`.
        unsafe {
            match &self.arg(slot).payload {
                Payload::Buffer { region, .. } => {
                    if with_offset {
                        kernel.set_value(
                            rule.offset_parameter,
                            &(region.offset as u64).to_ne_bytes(),
                        )?;
                    }
                    kernel.set_memory(slot, region.block().map(|block| &block.mem))
                }
                Payload::Borrowed(bytes) => kernel.set_value(slot, bytes),
                Payload::Owned(bytes) => kernel.set_value(slot, bytes),
                Payload::Local { len, element_size } => {
                    let len =
                        len.or(local.map(|local| local[0] * local[1] * local[2])).unwrap_or(0);
                    // Drivers refuse an empty array.
                    kernel.set_local(slot, (len * element_size).max(rule.size))
                }
                Payload::Image { storage, .. } => kernel.set_memory(slot, Some(&storage.block.mem)),
                Payload::Sampler(sampler) => kernel.set_sampler(slot, &sampler.raw),
            }
        }
    }
}
