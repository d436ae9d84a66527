//! The variants of a kernel: choosing one, setting its arguments and enqueuing it.

use clinch_check::{Grid, KernelLimits, Need};
use clinch_syntax::checked::Hidden;

use super::arg::Payload;
use super::cache::Cache;
use super::{Arg, Call};
use crate::Result;
use crate::build::DeviceKernel;
use crate::driver::{DriverResult, RawKernel};
use crate::queue::{QueueRef, Work};

struct Variant {
    kernel: DeviceKernel,
    offers: Need,
    /// The serial of the record that it holds, or 0.
    record: u64,
}

/// The variants that launches have needed so far.
#[derive(Default)]
pub(super) struct Variants {
    current: Option<Variant>,
    others: Vec<Variant>,
}

impl Variants {
    #[inline(always)]
    pub fn current_kernel(&mut self) -> Option<&mut RawKernel> {
        self.current.as_mut().map(|variant| &mut variant.kernel.raw)
    }

    /// Makes one that meets `need` the current variant, and gives its limits.
    pub fn choose(&mut self, call: &Call, need: Need) -> Result<KernelLimits> {
        self.others.extend(self.current.take());
        let (built, launcher) = (call.built, call.launcher);
        let offered = self.others.iter().map(|variant| variant.offers);
        let offers = if launcher.rewritten.is_some() { need.served_among(offered) } else { need };
        let variant = match self.others.iter().position(|variant| variant.offers == offers) {
            Some(index) => self.others.swap_remove(index),
            None => {
                let kernel = match launcher.rewritten {
                    Some(index) => {
                        let proved = launcher.rules.bounds().proved(offers.unproved);
                        built.checked_kernel(index, offers.offsets, &proved)?
                    }
                    None => built.kernel(launcher.index, offers.offsets)?,
                };
                // So that putting it aside allocates nothing.
                self.others.reserve(1);
                Variant { kernel, offers, record: 0 }
            }
        };
        Ok(self.current.insert(variant).kernel.limits)
    }
}

impl Cache {
    /// Gives the current variant every argument. They must have passed their checks.
    pub(super) fn set_all(&mut self, call: &Call, queue: QueueRef) -> Result<()> {
        self.set(call, queue, |_| true)
    }

    /// Refreshes each `Memory`, and sets the hidden parameters and the arguments that are `wanted`.
    pub(super) fn set(
        &mut self,
        call: &Call,
        queue: QueueRef,
        wanted: fn(&Arg) -> bool,
    ) -> Result<()> {
        let Some(kernel) = self.variants.current_kernel() else { return Ok(()) };
        let parameters = call.launcher.rules.parameters();
        for (slot, (arg, parameter)) in call.args.iter().zip(parameters).enumerate() {
            if let Some(region) = arg.region() {
                region.prepare(queue, parameter.is_writable())?;
            }
            if wanted(arg) {
                // Drivers refuse an empty `local` array.
                let local_bytes = (self.sizes.words[slot] as usize).max(parameter.ty().size.max(1));
                // SAFETY: the rules matched the argument with its slot, and the driver confirmed
                // the slots when the program was built.
                unsafe { set_argument(kernel, slot, &arg.payload, local_bytes) }
                    .map_err(|failure| queue.context.explain(failure, queue.state, false))?;
            }
        }
        self.set_hidden(call, queue)
    }

    pub(super) fn set_hidden(&mut self, call: &Call, queue: QueueRef) -> Result<()> {
        let Some(Variant { kernel, .. }) = &mut self.variants.current else { return Ok(()) };
        for (index, hidden) in (call.args.len()..).zip(&kernel.hidden) {
            // SAFETY: each is a number of the width that `Hidden` gives it.
            let mut set = |bytes: &[u8]| unsafe { kernel.raw.set_value(index, bytes) };
            match *hidden {
                Hidden::Offset(slot) => {
                    let offset = call.args[slot].region().map_or(0, |region| region.offset);
                    set(&(offset as u64).to_ne_bytes())
                }
                Hidden::Size(slot) => set(&self.sizes.words[slot].to_ne_bytes()),
                Hidden::SamplerMode(slot) => match call.args[slot].payload {
                    Payload::Sampler(sampler) => set(&sampler.mode.to_ne_bytes()),
                    _ => Ok(()),
                },
                // These are set as the launch is enqueued.
                Hidden::Record | Hidden::Shadow | Hidden::ShadowValue(_) => Ok(()),
                // Only another program's kernels have these.
                Hidden::RecordIndex
                | Hidden::Allocations
                | Hidden::Filled(_)
                | Hidden::FilledStart(_) => Ok(()),
            }
            .map_err(|failure| queue.context.explain(failure, queue.state, false))?;
        }
        Ok(())
    }

    /// The current variant must hold this launch's arguments.
    #[inline(always)]
    pub(super) fn enqueue(&mut self, call: &Call, queue: QueueRef) -> Result<()> {
        let Some(variant) = &mut self.variants.current else { return Ok(()) };
        match self.split {
            Some(ref split) if self.grid.local.is_none() => {
                variant.enqueue_each(call, queue, &mut split.parts())
            }
            _ if variant.kernel.shadow.is_some() => self.run_with_shadow(call, queue),
            _ => variant.enqueue(call, queue, &self.grid),
        }
    }

    #[cold]
    fn run_with_shadow(&mut self, call: &Call, queue: QueueRef) -> Result<()> {
        let Some(variant) = &mut self.variants.current else { return Ok(()) };
        let Some(layout) = variant.kernel.shadow.clone() else { return Ok(()) };
        let (_shadow, left_out) =
            call.set_shadow(queue, (&mut variant.kernel, &layout), &self.grid, &self.sizes.words)?;
        self.left_out = left_out;
        variant.enqueue_each(call, queue, &mut [self.grid].into_iter())?;
        queue.context.finish(queue.state)
    }
}

impl Variant {
    #[inline(never)]
    fn enqueue_each(
        &mut self,
        call: &Call,
        queue: QueueRef,
        parts: &mut dyn Iterator<Item = Grid>,
    ) -> Result<()> {
        for part in parts {
            self.enqueue(call, queue, &part)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn enqueue(&mut self, call: &Call, queue: QueueRef, grid: &Grid) -> Result<()> {
        let pairs = call.args.iter().zip(call.launcher.rules.parameters());
        let uses = pairs.filter_map(|(arg, parameter)| arg.used(parameter.is_writable()));
        let (work, DeviceKernel { raw, record, .. }) =
            (Work::Kernel(&call.launcher.name), &mut self.kernel);
        // SAFETY: the kernel holds this launch's arguments, which are alive, and is locked. The rules
        // passed, and the rest is checked on the device or was promised by the user.
        unsafe {
            match record {
                None => queue.enqueue(
                    work,
                    uses,
                    #[inline(always)]
                    |command| command.run(raw, grid),
                ),
                Some((index, reader)) => {
                    queue.enqueue_checked(reader, work, uses, |command, record| {
                        if self.record != record.serial {
                            raw.set_memory(*index, record.mem)?;
                            self.record = record.serial;
                        }
                        command.run(raw, grid)
                    })
                }
            }
        }
    }
}

/// # Safety
/// The parameter must take this kind of argument.
unsafe fn set_argument(
    kernel: &mut RawKernel,
    slot: usize,
    payload: &Payload,
    local_bytes: usize,
) -> DriverResult {
    // SAFETY: passed on to the caller. A payload keeps its object alive.
    unsafe {
        match payload {
            Payload::Buffer { region, .. } => kernel.set_memory(slot, region.digest().mem),
            Payload::Local { .. } => kernel.set_local(slot, local_bytes),
            Payload::Image { storage, .. } => kernel.set_memory(slot, storage.block.mem.address()),
            Payload::Sampler(sampler) => kernel.set_sampler(slot, &sampler.raw),
            value => kernel.set_value(slot, value.bytes().unwrap_or_default()),
        }
    }
}
