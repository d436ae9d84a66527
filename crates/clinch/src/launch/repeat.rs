//! Checking and setting only what a launch changes from its kernel's latest one.
//!
//! A driver's call leaves the processor's first cache cold, so each line of code that runs between
//! two launches counts. What most launches skip is kept out of line.

use std::borrow::Borrow;

use super::arguments::Summary;
use super::held::Held;
use super::{Arg, Call, Launch};
use crate::Result;
use crate::driver::{Grid, RawKernel};
use crate::program::Entry;
use crate::queue::QueueRef;

/// A driver kernel, with what is known of its latest launch.
pub(crate) struct Latest {
    pub(super) kernel: RawKernel,
    /// Whether the kernel holds the arguments of a launch that passed, which the rest describes.
    is_known: bool,
    held: Held,
    shape: Launch,
    pub(super) summary: Summary,
    /// The work-items, with the local size that passed the checks, unless any would.
    pub(super) grid: Grid,
}

impl Latest {
    pub fn new(kernel: RawKernel) -> Self {
        Self {
            kernel,
            is_known: false,
            held: Held::default(),
            shape: Launch::new(0),
            summary: Summary::default(),
            grid: Grid { dimensions: 1, offset: [0; 3], global: [0; 3], local: None },
        }
    }
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// Checks the launch and gives the kernel its arguments. False if there are no work-items to run.
    #[inline(always)]
    pub(super) fn load(
        &self,
        queue: QueueRef<'_>,
        entry: &Entry,
        latest: &mut Latest,
    ) -> Result<bool> {
        let difference = match std::mem::take(&mut latest.is_known) {
            // SAFETY: the held arguments are those of a launch that passed.
            true => unsafe { latest.held.exchange(self.args, &mut latest.kernel) },
            false => None,
        };
        let Some(difference) = difference else { return self.load_afresh(queue, entry, latest) };
        let sizes_matter = self.rules.has_size_limits | entry.takes_offsets;
        // Whether aliases overlap depends on which memory they are.
        if latest.summary.has_aliases | (difference.in_sizes & sizes_matter) {
            latest.summary = self.check_arguments()?;
        }
        if difference.in_sizes | difference.in_values || latest.shape != *self.shape {
            latest.shape = *self.shape;
            if !self.settle(entry, latest)? {
                return Ok(false);
            }
        }
        let has_moved = difference.in_sizes & entry.takes_offsets;
        if latest.summary.has_host_sides | has_moved | (latest.held.other_slots().len() > 0) {
            self.set_the_rest(queue, latest, has_moved)?;
        }
        latest.is_known = true;
        Ok(true)
    }

    #[cold]
    fn load_afresh(&self, queue: QueueRef<'_>, entry: &Entry, latest: &mut Latest) -> Result<bool> {
        latest.summary = self.check_arguments()?;
        if !self.settle(entry, latest)? {
            return Ok(false);
        }
        self.set_arguments(queue, entry, latest)?;
        latest.held.remember(self);
        (latest.shape, latest.is_known) = (*self.shape, true);
        Ok(true)
    }

    /// Does what [`Held::exchange`] leaves until the checks have passed.
    #[inline(never)]
    fn set_the_rest(
        &self,
        queue: QueueRef<'_>,
        latest: &mut Latest,
        has_moved: bool,
    ) -> Result<()> {
        let Latest { kernel, held, summary, grid, .. } = latest;
        self.set_slots(queue, kernel, summary, grid, held.other_slots(), has_moved)
    }
}
