//! Kernels whose arguments are checked at the launch.

use std::fmt;

use clinch_check::{ListRefusal, Parameter, Refusal};
use smallvec::{SmallVec, smallvec};

use crate::launch::{ArgList, Launcher};
use crate::{Arg, Arguments, Error, Launch, Program, Queue, Result};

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

    /// The program that it is in.
    pub fn program(&self) -> &Program {
        &self.program
    }

    fn declaration(&self) -> &clinch_syntax::Kernel {
        &self.program.declared().interface.kernels[self.index]
    }

    /// A `Kernel` is made only once this has succeeded.
    fn launcher(&self) -> Result<&Launcher> {
        self.program.launchers.get(self.index)
    }

    pub(crate) fn build_every_check(&self) -> Result<()> {
        let built = self.program.built();
        let index = built.source.index_on_device(self.index).unwrap_or(self.index);
        built.checked_kernel(index, true, &Default::default()).map(drop)
    }

    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.declaration().name
    }

    /// The comment above it in the source.
    pub fn doc(&self) -> &str {
        &self.declaration().doc
    }

    /// What it takes, in order.
    pub fn parameters(&self) -> &[Parameter] {
        self.launcher().map_or(&[], |launcher| launcher.rules.parameters())
    }

    /// Its parameters as C declares them, then a line for the layout of each type that they reach.
    pub fn signature(&self) -> String {
        self.program.declared().interface.fingerprint(self.declaration())
    }

    /// What the checks for races and unset memory had no room to cover in its latest launch.
    pub fn checks_left_out(&self) -> Vec<String> {
        self.launcher().map(Launcher::checks_left_out).unwrap_or_default()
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

    /// Launches with no wait, and gives whether guard mode wants one.
    #[inline]
    pub(crate) fn enqueue(&self, shape: &Launch, args: &[Arg<'_>]) -> Result<bool> {
        let Program { launchers, queue } = &self.program;
        launchers.enqueue(self.index, queue, shape, args, false)?;
        Ok(launchers.built.checking.waits)
    }

    #[inline]
    pub(crate) fn launch_args(
        &self,
        shape: &Launch,
        args: &[Arg<'_>],
        has_names: bool,
    ) -> Result<()> {
        let Program { launchers, queue } = &self.program;
        match has_names {
            false => launchers.launch(self.index, queue, shape, args),
            true => self.launch_named(shape, args),
        }
    }

    #[inline(never)]
    fn launch_named(&self, shape: &Launch, args: &[Arg<'_>]) -> Result<()> {
        let mut ordered = SmallVec::<[Arg<'_>; 24]>::new();
        for index in self.match_names(args.iter().map(Arg::name)) {
            ordered.push(args[index?].reborrow());
        }
        self.launch_args(shape, &ordered, false)
    }

    /// Pairs arguments with parameters as [`launch_with`](Self::launch_with) does, for a caller that
    /// needs each argument's parameter in order to convert it. `names` has one item an argument.
    ///
    /// It gives an error for each argument that no parameter takes. Then, for each parameter in
    /// order, it gives the index of its argument, or an error if it has none.
    pub fn match_names<'n, N>(&self, names: N) -> impl Iterator<Item = Result<usize>> + use<'_, N>
    where
        N: ExactSizeIterator<Item = Option<&'n str>> + Clone,
    {
        let rules = self.launcher().ok().map(|launcher| &launcher.rules);
        let mut places: SmallVec<[_; 24]> = smallvec![None; self.parameters().len()];
        let strays = rules.map_or_else(Vec::new, |rules| rules.place(names, &mut places));
        let refuse = |refusal: &Refusal| {
            let error = Error::refused(refusal, self.program.declared());
            self.program.launchers.cannot_launch(self.index, error)
        };
        let placed = places.into_iter().zip(self.parameters()).map(move |(place, parameter)| {
            let missing = || Refusal::List(ListRefusal::Missing(parameter.name().to_owned()));
            place.ok_or_else(|| refuse(&missing()))
        });
        strays.into_iter().map(move |stray| Err(refuse(&stray))).chain(placed)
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
