//! The one launch path, under generated bindings, `Program` and the command line.
//!
//! A launch checks its arguments, settles the local size against the device's limits and the
//! kernel's contracts, and only then enqueues anything. It skips the checks that would come out
//! as they did for the kernel's latest launch. Once warm it allocates only to fail.

mod arg;
mod arguments;
mod contracts;
mod dispatch;
mod groups;
mod guard;
mod held;
mod local;
mod repeat;
mod rules;
mod shape;

use std::borrow::Borrow;

use clinch_check::grids::Split;

pub use arg::{Arg, ArgList, Arguments};
pub use local::Local;
pub(crate) use repeat::Latest;
pub(crate) use rules::Rules;
pub use shape::{Extent, Launch};

use crate::driver::Grid;
use crate::error::error;
use crate::program::{Built, Entry};
use crate::sync::lock;
use crate::{Error, ErrorKind, Queue, Result};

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
    call.run(queue).map_err(|error| call.explain(error))
}

impl<'a, A: Borrow<Arg<'a>>> Call<'_, A> {
    #[cold]
    fn explain(&self, error: Error) -> Error {
        let error = match error.kind() {
            ErrorKind::Guard => return error,
            ErrorKind::Driver => self.suspect_large_constant(error),
            _ => error,
        };
        error.during(format_args!("cannot launch `{}`", self.kernel.name))
    }

    #[cold]
    fn foreign_queue(&self, queue: &Queue) -> Error {
        let device = &self.built.device;
        let other = device.contrast(queue.device());
        error!(
            Argument,
            "it was built for {device}, but the queue belongs to {other}; load it for that device too"
        )
    }

    #[inline(always)]
    fn run(&self, queue: &Queue) -> Result<()> {
        if *queue.device() != self.built.device {
            return Err(self.foreign_queue(queue));
        }
        let queue = queue.borrowed()?;
        let has_offsets =
            self.args.iter().any(|arg| arg.borrow().region().is_some_and(|view| view.offset != 0));
        let entry = self.built.entry(self.index, has_offsets || queue.context.guards)?;
        let mut latest = lock(&entry.latest);
        if queue.context.guards {
            return self.run_guarded(queue, entry, &mut latest);
        }
        if self.load(queue, entry, &mut latest)? {
            self.enqueue(queue, entry, &latest)
        } else {
            queue.context.check_alive()
        }
    }

    /// Checks the shape and the contracts, and notes the grid. False if it has no work-items.
    #[inline(never)]
    fn settle(&self, entry: &Entry, latest: &mut Latest) -> Result<bool> {
        if !(self.shape.is_modest() && self.given_group_passes(entry, &latest.summary)) {
            return self.settle_in_full(entry, latest);
        }
        let Launch { dimensions, offset, global, local, .. } = *self.shape;
        latest.grid = Grid { dimensions, offset, global, local };
        Ok(true)
    }

    #[inline(never)]
    fn settle_in_full(&self, entry: &Entry, latest: &mut Latest) -> Result<bool> {
        if !self.shape.is_modest() && !self.check_unusual_shape()? {
            return Ok(false);
        }
        let Launch { dimensions, offset, global, .. } = *self.shape;
        let local = self.settle_local_size(entry, &latest.summary)?;
        latest.grid = Grid { dimensions, offset, global, local };
        if local.is_none() && self.kernel.facts.splittable {
            latest.grid.local = Split::new(latest.grid, self.group_limits(entry)).only_group();
        }
        Ok(true)
    }

    /// False if it has no work-items.
    #[cold]
    fn check_unusual_shape(&self) -> Result<bool> {
        if self.shape.items(self.built.device.info().address_bits)? == 0 {
            return Ok(false);
        }
        self.check_offset().map(|()| true)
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
