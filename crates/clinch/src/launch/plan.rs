//! Remembering how a kernel's latest launch was settled, so that a repeat need not be again.
//!
//! A driver's call leaves the processor's caches cold, so even short code between two launches
//! costs several percent of one. Most launches repeat the sizes of the one before.

use std::borrow::Borrow;

use super::arg::Payload;
use super::arguments::Summary;
use super::rules::SlotRule;
use super::{Arg, Call, Launch};
use crate::Result;
use crate::error::error;
use crate::program::Entry;
use crate::sync::lock;

/// A launch that passed the checks on its sizes.
#[derive(Default)]
pub(crate) struct Plan {
    shape: Option<Launch>,
    inputs: Vec<Option<Input>>,
    local: Option<[usize; 3]>,
}

/// All that those checks can see of one argument.
type Input = [u64; 2];

/// `None` for an argument that is too large to remember.
#[inline]
fn input(arg: &Arg<'_>, rule: &SlotRule) -> Option<Input> {
    match arg.payload {
        Payload::Buffer { region, .. } => Some([region.bytes as u64, region.offset as u64]),
        Payload::Local {
            len: Some(len),
            element_size,
        } => Some([(len as u64).checked_add(1)?, element_size as u64]),
        Payload::Local {
            len: None,
            element_size,
        } => Some([0, element_size as u64]),
        _ if !rule.value_is_checked => Some([0; 2]),
        _ => {
            let bytes = arg
                .payload
                .bytes()
                .filter(|bytes| bytes.len() <= size_of::<Input>())?;
            let word = bytes
                .iter()
                .fold(0u128, |word, &byte| word << 8 | u128::from(byte));
            Some([word as u64, (word >> 64) as u64])
        }
    }
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    /// The local size of a launch whose sizes pass every check. `None` leaves it open.
    #[inline]
    pub(super) fn plan(
        &self,
        entry: &Entry,
        summary: &Summary,
        items: usize,
    ) -> Result<Option<[usize; 3]>> {
        let mut plan = lock(&entry.plan);
        let is_repeat = plan.shape.as_ref() == Some(self.shape)
            && self
                .each_arg()
                .zip(&plan.inputs)
                .all(|((arg, rule), known)| known.is_some() && input(arg, rule) == *known);
        if !is_repeat {
            self.replan(&mut plan, entry, summary, items)?;
        }
        Ok(plan.local)
    }

    #[inline(never)]
    fn replan(
        &self,
        plan: &mut Plan,
        entry: &Entry,
        summary: &Summary,
        items: usize,
    ) -> Result<()> {
        self.check_offset()?;
        plan.local = self.settle_local_size(entry, summary)?.or_else(|| {
            let (group, _) = self.free_group(entry, items)?;
            (0..3)
                .all(|d| self.shape.global[d].is_multiple_of(group[d]))
                .then_some(group)
        });
        plan.shape = Some(*self.shape);
        plan.inputs.clear();
        plan.inputs
            .extend(self.each_arg().map(|(arg, rule)| input(arg, rule)));
        Ok(())
    }

    /// An offset that the driver cuts short would give ids that no check has seen.
    fn check_offset(&self) -> Result<()> {
        let info = self.built.device.info();
        // A body that follows its tail starts less than one group further on.
        let limit = (i32::MAX as usize).saturating_sub(info.max_group_size());
        if info.quirks.takes_far_offsets || self.shape.offset.iter().all(|&start| start <= limit) {
            return Ok(());
        }
        Err(error!(
            Launch,
            "the offset is {:?}, but {} takes offsets up to {limit}; pass a view that starts there, or add the offset in the kernel",
            &self.shape.offset[..self.shape.dimensions.into()],
            info.name()
        ))
    }
}
