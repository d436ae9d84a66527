//! The one launch path, under generated bindings, `Program` and the command line.
//!
//! A launch checks its arguments, settles the local size against the device's limits and the
//! kernel's contracts, and only then changes anything. One that repeats the kernel's latest launch
//! skips those steps. Once warm it allocates only to fail.

mod arg;
mod arguments;
mod contracts;
mod dispatch;
mod grids;
mod groups;
mod guard;
mod local;
mod repeat;
mod rules;
mod shape;

use std::borrow::Borrow;

pub use arg::{Arg, ArgList, Arguments};
pub use local::Local;
pub(crate) use repeat::Latest;
pub(crate) use rules::Rules;
pub use shape::{Extent, Launch};

use crate::error::error;
use crate::program::{Built, Entry};
use crate::sync::lock;
use crate::{ErrorKind, Queue, Result};
use repeat::Settled;

/// One launch, as its stages see it.
struct Call<'c, A> {
    built: &'c Built,
    index: usize,
    kernel: &'c clinch_syntax::Kernel,
    rules: &'c Rules,
    shape: &'c Launch,
    /// One for each slot, once they are checked.
    args: &'c [A],
}

pub(crate) fn launch<'a, A: Borrow<Arg<'a>>>(
    built: &Built,
    index: usize,
    queue: &Queue,
    shape: &Launch,
    args: &[A],
) -> Result<()> {
    let call = Call {
        built,
        index,
        kernel: &built.unit.interface.kernels[index],
        rules: &built.rules[index],
        shape,
        args,
    };
    call.run(queue).map_err(|error| match error.kind() {
        ErrorKind::Guard => error,
        _ => error.during(format_args!("cannot launch `{}`", call.kernel.name)),
    })
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    #[inline]
    fn run(&self, queue: &Queue) -> Result<()> {
        let device = &self.built.device;
        if queue.device() != device {
            let other = device.contrast(queue.device());
            return Err(error!(
                Argument,
                "it was built for {device}, but the queue belongs to {other}; load it for that device too"
            ));
        }
        let lane = queue.lane()?;
        let offsets = self.each_arg().fold(0, |bits, (arg, _)| bits | arg.stamp.offset());
        let entry = self.built.entry(self.index, offsets != 0 || lane.context.guards)?;
        let mut latest = lock(&entry.latest);
        let (repeated, changed) = self.compare(&latest);
        let settled = match repeated {
            Some(settled) => settled,
            None => match self.check(entry)? {
                None => return lane.context.check_alive(),
                Some(settled) if lane.context.guards => {
                    return self.run_guarded(lane, entry, &mut latest, settled);
                }
                Some(settled) => settled,
            },
        };
        self.set_arguments(lane, entry, &mut latest, &settled, changed)?;
        if repeated.is_none() {
            self.remember(&mut latest, settled);
        }
        self.enqueue(lane, entry, &latest, &settled)
    }

    /// Makes every check. `None` if there are no work-items to run.
    #[inline(never)]
    fn check(&self, entry: &Entry) -> Result<Option<Settled>> {
        let summary = self.check_arguments()?;
        let items = self.shape.items(self.built.device.info().address_bits)?;
        if items == 0 {
            return Ok(None);
        }
        self.check_offset()?;
        let local = self.settle_local_size(entry, &summary)?.or_else(|| {
            let (group, _) = self.free_group(entry, items)?;
            (0..3).all(|d| self.shape.global[d].is_multiple_of(group[d])).then_some(group)
        });
        Ok(Some(Settled {
            local,
            items,
            has_host_sides: summary.has_host_sides,
            is_unique: summary.has_aliases,
        }))
    }

    #[inline]
    fn arg(&self, slot: usize) -> &Arg<'a> {
        self.args[slot].borrow()
    }

    #[inline]
    fn each_arg<'s>(&'s self) -> impl Iterator<Item = (&'s Arg<'a>, &'s rules::SlotRule)> + Clone
    where
        'a: 's,
    {
        self.args.iter().map(Borrow::borrow).zip(&self.rules.slots)
    }
}
