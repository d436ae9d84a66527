//! Handing a checked launch to the driver.

use std::borrow::Borrow;

use clinch_check::grids::Split;

use super::arg::Payload;
use super::arguments::Summary;
use super::repeat::Latest;
use super::{Arg, Call};
use crate::Result;
use crate::driver::{DriverResult, Grid, RawKernel};
use crate::program::Entry;
use crate::queue::{QueueRef, Work};

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Refreshes any `Memory`, and sets every argument. They must have passed their checks.
    pub(super) fn set_arguments(
        &self,
        queue: QueueRef<'_>,
        entry: &Entry,
        latest: &mut Latest,
    ) -> Result<()> {
        let Latest { kernel, summary, grid, .. } = latest;
        self.set_slots(queue, kernel, summary, grid, 0..self.args.len(), entry.takes_offsets)
    }

    /// As `set_arguments`, for some slots, and for every buffer's offset if `with_offsets`.
    pub(super) fn set_slots(
        &self,
        queue: QueueRef<'_>,
        kernel: &mut RawKernel,
        summary: &Summary,
        grid: &Grid,
        mut slots: impl Iterator<Item = usize>,
        with_offsets: bool,
    ) -> Result<()> {
        if summary.has_host_sides {
            self.refresh_host_sides(queue)?;
        }
        slots
            .try_for_each(|slot| self.set_argument(kernel, slot, grid.local))
            .and_then(|()| if with_offsets { self.set_offsets(kernel) } else { Ok(()) })
            .map_err(|fault| queue.context.explain(fault, queue.state, false))
    }

    fn refresh_host_sides(&self, queue: QueueRef<'_>) -> Result<()> {
        self.each_arg().try_for_each(|(arg, rule)| {
            arg.region().map_or(Ok(()), |region| region.prepare(queue, rule.writes))
        })
    }

    /// `kernel` must be of the form that takes offsets.
    fn set_offsets(&self, kernel: &mut RawKernel) -> DriverResult {
        self.each_arg().try_for_each(|(arg, rule)| {
            let Some(region) = arg.region() else { return Ok(()) };
            // SAFETY: this form takes each buffer's offset as a `ulong`.
            unsafe {
                kernel.set_value(rule.offset_parameter, &(region.offset as u64).to_ne_bytes())
            }
        })
    }

    fn set_argument(
        &self,
        kernel: &mut RawKernel,
        slot: usize,
        local: Option<[usize; 3]>,
    ) -> DriverResult {
        // SAFETY: `check_arguments` matched the live payload with its slot, and the driver confirmed the
        // slots when the program was built.
        unsafe {
            match &self.arg(slot).payload {
                Payload::Buffer { region, .. } => kernel.set_memory(slot, region.digest().mem),
                Payload::Word { len, bits } => {
                    kernel.set_value(slot, &bits.to_ne_bytes()[..usize::from(*len)])
                }
                Payload::Borrowed(bytes) => kernel.set_value(slot, bytes),
                Payload::Owned(bytes) => kernel.set_value(slot, bytes),
                Payload::Local { len, element_size } => {
                    let len =
                        len.or(local.map(|local| local[0] * local[1] * local[2])).unwrap_or(0);
                    // Drivers refuse an empty array.
                    kernel.set_local(slot, (len * element_size).max(self.rules.slots[slot].size))
                }
                Payload::Image { storage, .. } => {
                    kernel.set_memory(slot, storage.block.mem.address())
                }
                Payload::Sampler(sampler) => kernel.set_sampler(slot, &sampler.raw),
            }
        }
    }

    /// `latest` must hold this launch's arguments.
    #[inline(always)]
    pub(super) fn enqueue(
        &self,
        queue: QueueRef<'_>,
        entry: &Entry,
        latest: &Latest,
    ) -> Result<()> {
        if latest.grid.local.is_none() && self.kernel.facts.splittable {
            return self.enqueue_in_parts(queue, entry, latest);
        }
        self.enqueue_grid(queue, &latest.kernel, &latest.grid)
    }

    #[inline(never)]
    fn enqueue_in_parts(&self, queue: QueueRef<'_>, entry: &Entry, latest: &Latest) -> Result<()> {
        Split::new(latest.grid, self.group_limits(entry))
            .parts()
            .try_for_each(|part| self.enqueue_grid(queue, &latest.kernel, &part))
    }

    #[inline(always)]
    fn enqueue_grid(&self, queue: QueueRef<'_>, kernel: &RawKernel, grid: &Grid) -> Result<()> {
        let uses = (0..self.args.len())
            .filter_map(|slot| self.arg(slot).used(self.rules.slots[slot].writes));
        queue.enqueue(
            Work::Kernel(&self.rules.name),
            uses,
            // SAFETY: the kernel holds this launch's arguments, which are alive, and is locked. The
            // checks passed, and for such launches the user vouched when building.
            #[inline(always)]
            |command| unsafe { command.run(kernel, grid) },
        )
    }
}
