//! What one call runs with: a queue, a path, and the programs and scratch that its device keeps.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;

use super::scratch::Scratch;
use super::source::Source;
use super::tuning::{Tiling, Tuning, best_path};
use super::{Algorithms, Path};
use crate::device::Attachment;
use crate::error::error;
use crate::sync::lock;
use crate::text::counted;
use crate::{Arg, BuildOptions, Device, Launch, Program, Queue, Result, Slice};

/// Bounds the memory of a user who makes a new expression for every call.
const MOST_PROGRAMS: usize = 256;

/// A built program.
#[derive(Clone)]
pub(super) struct Kernels {
    program: Program,
    pub tiling: Tiling,
    /// The largest group that all its kernels can run.
    group_limit: usize,
}

/// An operation and an element type, which together decide a program.
pub(super) type Name = (&'static str, &'static str);

/// What a device keeps between calls.
struct Kept {
    device: Device,
    best_path: Path,
    programs: Mutex<HashMap<Source, Kernels>>,
    /// Some of those again, for calls so short that writing their source would show.
    named: Mutex<HashMap<(Name, Path), Kernels>>,
    /// One for each call that has been in progress at once.
    idle_scratch: Mutex<Vec<Scratch>>,
}

impl Attachment for Kept {
    fn release_memory(&self) -> bool {
        let idle = std::mem::take(&mut *lock(&self.idle_scratch));
        !idle.is_empty()
    }
}

fn kept_by(device: &Device) -> Arc<Kept> {
    device.attachment(|device| Kept {
        best_path: best_path(device.info()),
        device,
        programs: Mutex::default(),
        named: Mutex::default(),
        idle_scratch: Mutex::default(),
    })
}

/// Frees the scratch memory that this module keeps on `device`. The programs stay.
///
/// The most is a sort's: a little more than the keys and values of the largest one. An allocation
/// that finds the memory full frees it too.
pub fn release_scratch(device: &Device) {
    kept_by(device).release_memory();
    device.release_pool();
}

pub(super) struct Job<'a> {
    kept: &'a Kept,
    pub queue: &'a Queue,
    pub tuning: Tuning<'a>,
}

impl Algorithms {
    /// Runs `work` for data on `device`. Only empty data has none.
    pub(super) fn run<R>(
        &self,
        device: Option<&Device>,
        work: impl FnOnce(&Job<'_>, &mut Scratch) -> Result<R>,
    ) -> Result<R> {
        let device = device.ok_or_else(|| error!(Argument, "a null view is on no device"))?;
        let queue = self.queue_of(device)?;
        let kept = kept_by(device);
        let path = self.path.unwrap_or(kept.best_path);
        if path == Path::Nvidia && kept.best_path != path {
            return Err(error!(
                Unsupported,
                "the NVIDIA path needs NVIDIA's driver and compute capability 5.0, but the data \
                 is on {device}; choose another path, or none"
            ));
        }
        let mut scratch = lock(&kept.idle_scratch).pop().unwrap_or_default();
        let job = Job { kept: &kept, queue: &queue, tuning: Tuning::new(path, device.info()) };
        let result = work(&job, &mut scratch)?;
        scratch.discard_contents();
        lock(&kept.idle_scratch).push(scratch);
        Ok(result)
    }

    fn queue_of(&self, device: &Device) -> Result<Queue> {
        let Some(queue) = &self.queue else {
            return Ok(device.queue());
        };
        require_device(("the queue", Some(queue.device())), ("the data", Some(device)))?;
        Ok(queue.clone())
    }

    pub(super) fn fill<T: Pod>(&self, target: &mut Slice<T>, value: T) -> Result<()> {
        match target.device() {
            Some(device) => self.queue_of(device)?.fill(target, value),
            None => Ok(()),
        }
    }
}

impl Job<'_> {
    /// The handle on which to make what is kept.
    pub fn device(&self) -> &Device {
        &self.kept.device
    }

    /// The program that `source` writes, with groups that its kernels can run. Only a built kernel
    /// knows its limit, which on Mali falls to 64 as it uses more registers.
    pub fn kernels(&self, source: impl Fn(Tuning<'_>) -> Result<Source>) -> Result<Kernels> {
        let mut tuning = self.tuning;
        loop {
            let kernels = self.build(source(tuning)?)?;
            let (group, limit) = (kernels.tiling.group, kernels.group_limit);
            if group <= limit || group > tuning.largest_group {
                return Ok(kernels);
            }
            tuning.largest_group = limit;
        }
    }

    /// As [`kernels`](Self::kernels), for a source that is the same whenever `name` is.
    pub fn named_kernels(
        &self,
        name: Name,
        source: impl Fn(Tuning<'_>) -> Result<Source>,
    ) -> Result<Kernels> {
        let key = (name, self.tuning.path);
        if let Some(kernels) = lock(&self.kept.named).get(&key) {
            return Ok(kernels.clone());
        }
        let kernels = self.kernels(source)?;
        Ok(lock(&self.kept.named).entry(key).or_insert(kernels).clone())
    }

    fn build(&self, source: Source) -> Result<Kernels> {
        if let Some(kernels) = lock(&self.kept.programs).get(&source) {
            return Ok(kernels.clone());
        }
        // Nobody can read this program's log, and some drivers print a count of its warnings.
        let quiet = BuildOptions::new().compiler_option("-w");
        // SAFETY: this module checks the lengths that its kernels rely on, and the caller of an
        // unsafe function answers for any code of their own.
        let program = unsafe { Program::build_with(self.device(), &source.text(), &quiet) }?;
        let kernels =
            Kernels { group_limit: program.max_group_size(), tiling: source.tiling, program };
        let mut programs = lock(&self.kept.programs);
        if programs.len() >= MOST_PROGRAMS {
            programs.clear();
        }
        Ok(programs.entry(source).or_insert(kernels).clone())
    }

    pub fn launch(
        &self,
        kernels: &Kernels,
        kernel: &str,
        shape: Launch,
        args: &[Arg<'_>],
    ) -> Result<()> {
        kernels.program.launch(kernel, self.queue, &shape, args)
    }

    /// Waits for whether a kernel has set `flag`, and leaves it zero.
    pub fn take_flag(&self, flag: &mut Slice<u32>) -> Result<bool> {
        let is_set = self.read(flag)? != 0;
        if is_set {
            self.queue.fill(flag, 0)?;
        }
        Ok(is_set)
    }

    /// Waits for the first element of `slot`.
    pub fn read<T: Pod>(&self, slot: &Slice<T>) -> Result<T> {
        let (mut value, queue) = ([T::zeroed()], self.queue.borrowed()?);
        slot.slice(..1)?.region().read(queue, bytemuck::cast_slice_mut(&mut value))?;
        Ok(value[0])
    }
}

/// A kernel's arguments, as an array.
macro_rules! args {
    ($($arg:expr),+ $(,)?) => {
        [$($crate::Arg::from($arg)),+]
    };
}
pub(super) use args;

/// Each side is a name and a length.
pub(super) fn require_len(
    given: (impl Display, usize),
    wanted: (impl Display, usize),
) -> Result<()> {
    if given.1 == wanted.1 {
        return Ok(());
    }
    Err(error!(
        Range,
        "{} has {}, but {} has {}; make them equal with `slice` or `slice_mut`",
        given.0,
        counted(given.1, "element"),
        wanted.0,
        wanted.1
    ))
}

/// Each side is a name and a device.
pub(super) fn require_device(
    given: (impl Display, Option<&Device>),
    wanted: (impl Display, Option<&Device>),
) -> Result<()> {
    match (given.1, wanted.1) {
        (Some(other), Some(device)) if other != device => Err(error!(
            Argument,
            "{} is on {}, but {} is on {device}; keep them on one device",
            given.0,
            device.contrast(other),
            wanted.0
        )),
        _ => Ok(()),
    }
}

/// For the calls that count positions in 32 bits.
pub(super) fn require_u32(len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| {
        error!(
            Range,
            "there are {len} elements, but the most is {}; work in parts with `slice`",
            u32::MAX
        )
    })
}
