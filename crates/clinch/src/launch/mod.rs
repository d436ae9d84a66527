//! The one launch path, under generated bindings, `Program` and the command line.
//!
//! A launch compares its arguments and its shape with the kernel's [`Cache`], has the rules judge
//! what changed, sets that in the driver, and enqueues. Once warm it allocates only to fail.
//!
//! A driver's call leaves the processor's first cache cold, so each line of code that runs between
//! two launches counts. What most launches skip is kept out of line.

mod arg;
mod cache;
mod guard;
mod judge;
mod local;
mod shadow;
mod shape;
mod variant;

use std::sync::{Arc, Mutex, OnceLock};

pub use arg::{Arg, ArgList, Arguments};
use cache::Cache;
use clinch_check::{
    Bounds, BoundsOptions, Fix, KernelLimits, ParameterKind, Refusal, Rules, Types,
};
pub use local::Local;
pub(crate) use shape::sides_of;
pub use shape::{Extent, Launch};

use crate::build::Built;
use crate::error::error;
use crate::sync::lock;
use crate::text::Bytes;
use crate::{Error, ErrorKind, Queue, Result};

/// What a `Program`, its `Kernel`s and generated bindings share.
pub(crate) struct Launchers {
    /// For each of the source's kernels, made at its first use.
    each: Box<[OnceLock<Result<Launcher>>]>,
    pub built: Built,
}

/// All that launches of one kernel share.
pub(crate) struct Launcher {
    /// Locked from setting the arguments to enqueuing, which is what lets threads share a kernel.
    cache: Mutex<Cache>,
    name: Arc<str>,
    watch: Watch,
    /// Whether the kernel cannot tell one launch from a body and its tails.
    is_splittable: bool,
    pub rules: Rules,
    /// Those of the kernel as it is written.
    limits: KernelLimits,
    index: usize,
    /// Its place in the device's reading of the source, if it is rewritten with checks.
    rewritten: Option<usize>,
}

/// How closely a kernel's launches are watched.
#[derive(Clone, Copy, PartialEq)]
enum Watch {
    /// They are only enqueued.
    None,
    /// Each is waited for, and reports its own fault.
    Wait,
    /// Each runs on copies of its buffers, with guard zones around them.
    GuardZones,
}

/// One launch, as its stages see it.
#[derive(Clone, Copy)]
struct Call<'c, 'a> {
    launcher: &'c Launcher,
    built: &'c Built,
    shape: &'c Launch,
    /// One for each slot, once they are checked.
    args: &'c [Arg<'a>],
}

impl Launchers {
    /// # Safety
    /// Unless `built` must be checked, as for [`Program::build`](crate::Program::build).
    pub unsafe fn new(built: Built) -> Self {
        let kernels = built.source.declared.interface.kernels.iter();
        Self { each: kernels.map(|_| OnceLock::new()).collect(), built }
    }

    /// That of the kernel `index`, or why the kernel cannot be used.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Result<&Launcher> {
        let launcher = self.each[index].get_or_init(|| Launcher::new(&self.built, index));
        launcher.as_ref().map_err(Clone::clone)
    }

    /// Checks and enqueues a launch of the kernel `index`, with one argument a slot.
    #[inline]
    pub fn launch(&self, index: usize, queue: &Queue, shape: &Launch, args: &[Arg]) -> Result<()> {
        self.enqueue(index, queue, shape, args, true)
    }

    /// As `launch`. Unless it `may_wait`, the wait of a watched launch is left to the caller.
    pub fn enqueue(
        &self,
        index: usize,
        queue: &Queue,
        shape: &Launch,
        args: &[Arg],
        may_wait: bool,
    ) -> Result<()> {
        let launcher = self.get(index).map_err(|error| self.cannot_launch(index, error))?;
        let call = Call { launcher, built: &self.built, shape, args };
        call.run(queue, may_wait).map_err(|error| match error.kind() {
            ErrorKind::Guard | ErrorKind::Fault => error,
            _ => self.cannot_launch(index, call.suspect_large_constant(error)),
        })
    }

    #[cold]
    pub fn cannot_launch(&self, index: usize, error: Error) -> Error {
        let name = &self.built.source.declared.interface.kernels[index].name;
        error.in_kernel(name).context(format_args!("cannot launch `{name}`"))
    }
}

impl Launcher {
    pub fn checks_left_out(&self) -> Vec<String> {
        lock(&self.cache).left_out.clone()
    }

    #[cold]
    fn new(built: &Built, index: usize) -> Result<Self> {
        let (source, limits) = (&built.source, built.limits(index)?);
        let (unit, checking) = (&*source.unit, built.checking);
        let on_device = source.index_on_device(index);
        let on_device = on_device.ok_or_else(|| error!(Unsupported, "the device lacks it"))?;
        let (rewritten, watch) =
            match checking.rewrites().then(|| built.require_rewritable(on_device)) {
                None => (None, Watch::None),
                Some(Ok(())) if checking.waits => (Some(on_device), Watch::Wait),
                Some(Ok(())) => (Some(on_device), Watch::None),
                Some(Err(_)) if checking.is_guard_mode => (None, Watch::GuardZones),
                Some(Err(reason)) => return Err(reason),
            };
        let kernel = &unit.interface.kernels[on_device];
        let options = BoundsOptions { prove: rewritten.is_some(), guarded: checking.is_guard_mode };
        let bounds = Bounds::new(unit, on_device, options);
        let rules =
            Rules::new(kernel, &mut Types::new(&unit.interface), bounds, source.limits.clone());
        Ok(Self {
            cache: Mutex::new(Cache::new(&rules, limits)),
            name: kernel.name.as_str().into(),
            watch,
            is_splittable: kernel.facts.splittable && !checking.may_need_shadow(),
            rules,
            limits,
            index,
            rewritten,
        })
    }
}

impl Call<'_, '_> {
    #[inline(always)]
    fn run(&self, queue: &Queue, may_wait: bool) -> Result<()> {
        if *queue.device() != self.built.source.device {
            return Err(self.foreign_queue(queue));
        }
        let (queue, mut cache) = (queue.borrowed()?, lock(&self.launcher.cache));
        let watch = self.launcher.watch;
        if watch == Watch::GuardZones {
            return self.run_in_guard_zones(queue, &mut cache);
        }
        if !cache.update(self, queue)? {
            return queue.context.check_alive();
        }
        cache.enqueue(self, queue)?;
        drop(cache);
        if watch == Watch::Wait && may_wait { queue.finish() } else { Ok(()) }
    }

    #[cold]
    fn refuse(&self, refusal: &Refusal) -> Error {
        Error::refused(refusal, &self.built.source.unit)
    }

    #[cold]
    fn foreign_queue(&self, queue: &Queue) -> Error {
        let device = &self.built.source.device;
        let other = device.contrast(queue.device());
        error!(
            Argument,
            "it was built for {device}, but the queue belongs to {other}; load it for that device too"
        )
    }

    /// A driver sees all of a view's buffer. Most take a large one, so it is blamed only after a failure.
    #[cold]
    fn suspect_large_constant(&self, error: Error) -> Error {
        let limit = self.built.source.device.info().max_constant_size();
        let mut pairs = self.args.iter().zip(self.launcher.rules.parameters());
        let suspect = pairs.find_map(|(arg, parameter)| {
            let bytes = arg.region()?.block()?.bytes;
            let is_large = parameter.kind() == ParameterKind::Constant && bytes as u64 > limit;
            is_large.then_some((parameter.name(), bytes))
        });
        match suspect {
            Some((name, bytes)) if error.kind() == ErrorKind::Driver => {
                error.with_fix(Fix::Other(format!(
                    "Or this driver holds to its limit of {} for a `constant` parameter, and \
                     `{name}` lies in an allocation of {}; give it a smaller buffer of its own, or \
                     declare it `global const`",
                    Bytes(limit.into()),
                    Bytes(bytes as u128)
                )))
            }
            _ => error,
        }
    }
}
