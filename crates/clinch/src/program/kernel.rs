//! Kernels whose arguments are checked at the launch.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use crate::error::error;
use crate::launch::{ArgList, launch};
use crate::text::quoted;
use crate::{Arg, Arguments, Launch, Program, Queue, Result};

/// One kernel of a [`Program`]. Threads may share it.
#[derive(Clone)]
pub struct Kernel {
    program: Program,
    index: usize,
}

impl Kernel {
    pub(super) fn new(program: Program, index: usize) -> Self {
        Self { program, index }
    }

    fn declaration(&self) -> &clinch_syntax::Kernel {
        &self.program.built.unit.interface.kernels[self.index]
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    /// The same kernel, launching on `queue`.
    #[must_use]
    pub fn on(&self, queue: &Queue) -> Self {
        Self { program: self.program.on(queue), index: self.index }
    }

    /// Checks a tuple of arguments against the kernel's parameters, and enqueues it.
    ///
    /// A number must have exactly the parameter's type: `1.0f32` for a `float`. Nested tuples are
    /// flattened, so a bundle may be a tuple of its fields, and there may be any number of arguments.
    pub fn launch<'a>(&self, shape: impl Into<Launch>, args: impl Arguments<'a>) -> Result<()> {
        let mut list = ArgList::default();
        args.push_to(&mut list);
        let (args, has_names) = list.contents();
        self.launch_args(&shape.into(), args, has_names)
    }

    /// As [`launch`](Self::launch), for arguments that are put together at run time.
    ///
    /// Those that are [named](Arg::named) may stand anywhere; the others take the remaining
    /// parameters in order. The list is left as it is, so it can be used again.
    pub fn launch_with(&self, shape: impl Into<Launch>, args: &mut [Arg<'_>]) -> Result<()> {
        self.launch_args(&shape.into(), args, args.iter().any(|arg| arg.name().is_some()))
    }

    fn launch_args(&self, shape: &Launch, args: &[Arg<'_>], has_names: bool) -> Result<()> {
        let Program { built, queue } = &self.program;
        if !has_names {
            return launch(built, self.index, queue, shape, args);
        }
        let ordered = self
            .in_slot_order(args)
            .map_err(|error| error.during(format_args!("cannot launch `{}`", self.name())))?;
        launch(built, self.index, queue, shape, &ordered)
    }

    #[inline(never)]
    fn in_slot_order<'s, 'a>(&self, args: &'s [Arg<'a>]) -> Result<SmallVec<[&'s Arg<'a>; 24]>> {
        let slots = &self.declaration().slots;
        let mut placed: SmallVec<[Option<&Arg<'_>>; 24]> = smallvec![None; slots.len()];
        for (arg, name) in args.iter().filter_map(|arg| Some((arg, arg.name()?))) {
            let Some(index) = slots.iter().position(|slot| slot.name == name) else {
                return Err(error!(
                    Argument,
                    "it has no parameter `{name}`; it has {}",
                    quoted(slots.iter().map(|slot| &slot.name))
                ));
            };
            if placed[index].replace(arg).is_some() {
                return Err(error!(Argument, "`{name}` is given twice; remove one"));
            }
        }
        let mut unnamed = args.iter().filter(|arg| arg.name().is_none());
        placed.iter_mut().filter(|place| place.is_none()).for_each(|place| *place = unnamed.next());
        if placed.iter().any(Option::is_none) {
            let missing = slots
                .iter()
                .zip(&placed)
                .filter(|(_, place)| place.is_none())
                .map(|(slot, _)| &slot.name);
            return Err(error!(
                Argument,
                "nothing is given for {}; add what is missing",
                quoted(missing)
            ));
        }
        Ok(placed.into_iter().flatten().chain(unnamed).collect())
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kernel")
            .field("name", &self.name())
            .field("queue", &self.program.queue)
            .finish()
    }
}
