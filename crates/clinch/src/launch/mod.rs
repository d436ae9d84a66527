//! The one launch path, under generated bindings, `Program` and the command line.
//!
//! A launch checks its arguments, settles the local size against the device's limits and the
//! kernel's contracts, and only then changes anything. Once warm it allocates only to fail.

mod arg;
mod arguments;
mod contracts;
mod dispatch;
mod grids;
mod groups;
mod guard;
mod local;
mod plan;
mod rules;
mod shape;

use std::borrow::Borrow;

pub use arg::{Arg, ArgList, Arguments};
pub use local::Local;
pub(crate) use plan::Plan;
pub(crate) use rules::Rules;
pub use shape::{Extent, Launch};

use crate::error::error;
use crate::program::Built;
use crate::{ErrorKind, Queue, Result};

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
        let mut entry = self.built.entry(self.index, false)?;
        let summary = self.check_arguments()?;
        let items = self.shape.items(device.info().address_bits)?;
        if items == 0 {
            return lane.context.check_alive();
        }
        if summary.has_offsets || lane.context.guards {
            entry = self.built.entry(self.index, true)?;
        }
        let local = self.plan(entry, &summary, items)?;
        if lane.context.guards {
            return self.run_guarded(lane, entry, local, items);
        }
        self.dispatch(lane, entry, local, items, &summary)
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
