//! The one launch path, under generated bindings, `Program` and the command line.
//!
//! A launch checks its arguments, settles the local size against the device's limits and the
//! kernel's contracts, and only then changes anything. It skips the checks that would come out
//! as they did for the kernel's latest launch. Once warm it allocates only to fail.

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
mod slots;
mod stamp;

use std::borrow::Borrow;

pub use arg::{Arg, ArgList, Arguments};
pub use local::Local;
pub(crate) use repeat::Latest;
pub(crate) use rules::Rules;
pub use shape::{Extent, Launch};

use crate::error::error;
use crate::program::{Built, Entry};
use crate::queue::Lane;
use crate::sync::lock;
use crate::{Error, ErrorKind, Queue, Result};
use arguments::Summary;
use repeat::Settled;
use slots::Slots;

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
        let offsets = self.each_arg().fold(0, |bits, (arg, _)| bits | arg.stamp.offset);
        let entry = self.built.entry(self.index, offsets != 0 || lane.context.guards)?;
        let mut latest = lock(&entry.latest);
        if lane.context.guards {
            return self.run_guarded(lane, entry, &mut latest);
        }
        latest.is_known = self.load(lane, entry, &mut latest)?;
        if latest.is_known {
            self.enqueue(lane, entry, &latest)
        } else {
            lane.context.check_alive()
        }
    }

    /// Checks the launch and gives the kernel its arguments. False if there are no work-items to run.
    #[inline]
    fn load(&self, lane: Lane<'_>, entry: &Entry, latest: &mut Latest) -> Result<bool> {
        let (changed, needs_settling) = match self.replace(latest) {
            Some(difference) => {
                let sizes_matter = self.rules.has_size_limits || entry.takes_offsets;
                // Whether aliases overlap depends on which memory they are.
                if latest.summary.has_aliases || difference.in_sizes && sizes_matter {
                    latest.summary = self.check_arguments()?;
                }
                (difference.slots, difference.in_sizes | difference.in_terms)
            }
            None => {
                latest.summary = self.check_arguments()?;
                self.remember(latest);
                (Slots::ALL, true)
            }
        };
        if needs_settling {
            let Some(settled) = self.settle(entry, &latest.summary)? else { return Ok(false) };
            latest.settled = settled;
        }
        self.set_arguments(lane, entry, latest, changed).map(|()| true)
    }

    /// Checks the shape and the contracts. `None` if there are no work-items to run.
    #[inline(never)]
    fn settle(&self, entry: &Entry, summary: &Summary) -> Result<Option<Settled>> {
        let items = self.shape.items(self.built.device.info().address_bits)?;
        if items == 0 {
            return Ok(None);
        }
        self.check_offset()?;
        let local = self.settle_local_size(entry, summary)?.or_else(|| {
            let (group, _) = self.free_group(entry, items)?;
            (0..3).all(|d| self.shape.global[d].is_multiple_of(group[d])).then_some(group)
        });
        Ok(Some(Settled { local, items }))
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
