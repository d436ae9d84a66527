//! The memory that the checks for races and unset variables need beside a launch's own.

use clinch_check::{Grid, ShadowPlan, Span};
use clinch_syntax::checked::{Hidden, Shadow};

use super::Call;
use crate::Result;
use crate::build::DeviceKernel;
use crate::memory::{KernelAccess, Owner};
use crate::queue::QueueRef;

impl Call<'_, '_> {
    /// Gives `kernel` a zeroed shadow, to be kept until the launch has run, and says what that has
    /// no room for. `words` has the bytes of each slot.
    #[cold]
    pub(super) fn set_shadow(
        &self,
        queue: QueueRef,
        (kernel, shadow): (&mut DeviceKernel, &Shadow),
        grid: &Grid,
        words: &[u64],
    ) -> Result<(Owner, Vec<String>)> {
        let span = |slot: usize| {
            let region = self.args[slot].region();
            let allocation = region.and_then(|region| region.allocation);
            Span {
                memory: allocation.map_or(0, |allocation| std::ptr::from_ref(allocation).addr()),
                start: region.map_or(0, |region| region.offset as u64),
                bytes: words[slot],
            }
        };
        let device = &self.built.source.device;
        let free = queue.context.memory_limit.saturating_sub(device.memory_usage().in_use);
        let room = (free / 2).min(device.info().max_allocation());
        let plan = ShadowPlan::new(shadow, grid, &span, room);
        let (bytes, access) = (plan.bytes as usize, KernelAccess::ReadWrite);
        let memory = Owner::new(device, bytes, 1, access, false, |all| all.fill(queue, &[0]))
            .map_err(|error| error.context("its checks need memory of their own"))?;
        for (index, hidden) in (self.args.len()..).zip(&kernel.hidden) {
            // SAFETY: each gets what `Hidden` says that it takes.
            unsafe {
                match *hidden {
                    Hidden::Shadow => kernel.raw.set_memory(index, memory.region().digest().mem)?,
                    Hidden::ShadowValue(value) => {
                        kernel.raw.set_value(index, &plan.value(value).to_ne_bytes())?
                    }
                    _ => {}
                }
            }
        }
        plan.left_out.iter().for_each(|gap| tracing::warn!("`{}`: {gap}", self.launcher.name));
        Ok((memory, plan.left_out))
    }
}
