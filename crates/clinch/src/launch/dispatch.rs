//! Handing a checked launch to the driver.

use std::borrow::Borrow;

use super::arg::Payload;
use super::arguments::Summary;
use super::grids::{Taste, body_and_tails, fast_group};
use super::{Arg, Call};
use crate::Result;
use crate::driver::{Answer, Grid, RawKernel};
use crate::program::Entry;
use crate::queue::{Lane, Work};
use crate::sync::lock;

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// The arguments must have passed their checks, and `entry` must take offsets exactly if
    /// `summary` has them.
    #[inline]
    pub(super) fn dispatch(
        &self,
        lane: Lane<'_>,
        entry: &Entry,
        local: Option<[usize; 3]>,
        items: usize,
        summary: &Summary,
    ) -> Result<()> {
        if summary.has_host_sides {
            self.each_arg().try_for_each(|(arg, rule)| {
                arg.region()
                    .map_or(Ok(()), |region| region.prepare(lane, rule.writes))
            })?;
        }
        let mut kernel = lock(&entry.kernel);
        self.set_arguments(&mut kernel, local, summary.has_offsets)
            .map_err(|fault| lane.context.explain(fault, lane.line, false))?;

        let enqueue = |grid: Grid| {
            let uses = self
                .each_arg()
                .filter_map(|(arg, rule)| arg.used(rule.writes));
            // SAFETY: every argument was just set to a live object, under the lock that is still
            // held. The checks passed, and for such launches the user vouched when building.
            lane.enqueue(Work::Kernel(&self.rules.name), uses, |command| unsafe {
                command.run(&kernel, &grid)
            })
        };
        let whole = Grid {
            dimensions: self.shape.dimensions,
            offset: self.shape.offset,
            global: self.shape.global,
            local,
        };
        let free = if local.is_none() {
            self.free_group(entry, items)
        } else {
            None
        };
        match free {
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
            (
                fast_group(self.shape.global, items, taste, info.max_group_shape()),
                taste,
            )
        })
    }

    #[inline]
    fn set_arguments(
        &self,
        kernel: &mut RawKernel,
        local: Option<[usize; 3]>,
        with_offsets: bool,
    ) -> Answer {
        for (slot, (arg, rule)) in self.each_arg().enumerate() {
            // SAFETY: `check_arguments` matched each payload with its slot, and the driver
            // confirmed the slots when the program was built.
            unsafe {
                match &arg.payload {
                    Payload::Buffer { region, .. } => {
                        kernel.set_memory(slot, region.block().map(|block| &block.mem))
                    }
                    Payload::Borrowed(bytes) => kernel.set_value(slot, bytes),
                    Payload::Owned(bytes) => kernel.set_value(slot, bytes),
                    Payload::Local { len, element_size } => {
                        let len = len
                            .or(local.map(|local| local[0] * local[1] * local[2]))
                            .unwrap_or(0);
                        // Drivers refuse an empty array.
                        kernel.set_local(slot, (len * element_size).max(rule.size))
                    }
                    Payload::Image { storage, .. } => {
                        kernel.set_memory(slot, Some(&storage.block.mem))
                    }
                    Payload::Sampler(sampler) => kernel.set_sampler(slot, &sampler.raw),
                }?;
            }
        }
        if with_offsets {
            for (index, region) in
                (self.args.len()..).zip(self.each_arg().filter_map(|(arg, _)| arg.region()))
            {
                // SAFETY: this form of the kernel ends in one `ulong` for each buffer.
                unsafe { kernel.set_value(index, &(region.offset as u64).to_ne_bytes())? };
            }
        }
        Ok(())
    }
}
