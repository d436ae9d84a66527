//! Programs and their kernels, as users hold them.

mod kernel;
mod module;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clinch_check::{Shape, Type, Types};
use clinch_syntax::{Number, Unit};
pub use kernel::Kernel;
pub use module::{Embedded, Module};

use crate::build::{Built, Request};
use crate::error::error;
use crate::launch::Launchers;
use crate::text::quoted;
use crate::{Arg, BuildOptions, Device, Launch, Queue, Result};

/// What errors call a source that is not a file.
pub(crate) const SOURCE_NAME: &str = "<source>";

/// Kernels built for one device from source that is known only at run time.
///
/// Its launches get the checks that generated bindings get, and those of each argument's type,
/// count and mutability too. Generated `Kernels` give theirs through `as_ref`.
///
/// ```
/// use clinch::{Buffer, Device, Program};
///
/// let device = Device::best()?;
/// let source = "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }";
/// let program = Program::build_checked(&device, source)?;
/// let mut x = Buffer::from_slice(&device, &[1.0f32, 2.0])?;
/// program.kernel("scale")?.launch(2, (&mut x, 10.0f32))?;
/// assert_eq!(x.to_vec()?, [10.0, 20.0]);
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone)]
pub struct Program {
    launchers: Arc<Launchers>,
    queue: Queue,
}

/// The value of one of a program's [`constants`](Program::constants).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Constant {
    /// Of any integer type.
    Integer(i128),
    /// Of any floating-point type.
    Float(f64),
}

impl Program {
    /// Builds `source` so that no launch can leave its memory. Its includes are looked for in the
    /// working directory.
    ///
    /// A fault that is certain is refused at the launch, and any other is an
    /// [`ErrorKind::Fault`](crate::ErrorKind::Fault) from the next wait or read. A kernel that
    /// cannot be made safe is refused by [`kernel`](Self::kernel).
    pub fn build_checked(device: &Device, source: &str) -> Result<Self> {
        Self::build_checked_with(device, source, &BuildOptions::new())
    }

    /// As [`build_checked`](Self::build_checked), with options.
    pub fn build_checked_with(
        device: &Device,
        source: &str,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: the kernels are checked.
        unsafe { Self::read(device, Path::new(SOURCE_NAME), Some(source), options, true) }
    }

    /// As [`build_checked`](Self::build_checked), for the file at `path`. Its includes are looked
    /// for beside it first.
    pub fn open_checked(
        device: &Device,
        path: impl AsRef<Path>,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: the kernels are checked.
        unsafe { Self::read(device, path.as_ref(), None, options, true) }
    }

    /// Builds `source` to run as it is written. Its includes are looked for in the working directory.
    ///
    /// # Safety
    /// Every launch through the result that passes clinch's checks must stay in bounds, be
    /// aligned, and write nothing through `const`.
    pub unsafe fn build(device: &Device, source: &str) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::build_with(device, source, &BuildOptions::new()) }
    }

    /// As [`build`](Self::build), with options.
    ///
    /// # Safety
    /// As for [`build`](Self::build).
    pub unsafe fn build_with(
        device: &Device,
        source: &str,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::read(device, Path::new(SOURCE_NAME), Some(source), options, false) }
    }

    /// As [`build`](Self::build), for the file at `path`. Its includes are looked for beside it first.
    ///
    /// # Safety
    /// As for [`build`](Self::build).
    pub unsafe fn open(
        device: &Device,
        path: impl AsRef<Path>,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::read(device, path.as_ref(), None, options, false) }
    }

    /// # Safety
    /// Unless it must be checked, as for [`build`](Self::build).
    pub(crate) unsafe fn read(
        device: &Device,
        main: &Path,
        source: Option<&str>,
        options: &BuildOptions,
        must_be_checked: bool,
    ) -> Result<Self> {
        let file = source.map(|source| (SOURCE_NAME, source.as_bytes()));
        let (files, generated_with) = (file.as_slice(), None);
        let request = Request {
            device,
            main,
            files,
            reads_disk: true,
            generated_with,
            options,
            must_be_checked,
        };
        // SAFETY: passed on to the caller.
        Ok(unsafe { Self::from_built(Built::new(&request, &|_| Ok(()))?) })
    }

    /// # Safety
    /// Unless it must be checked, as for [`build`](Self::build).
    unsafe fn from_built(built: Built) -> Self {
        let queue = built.source.device.queue();
        // SAFETY: passed on to the caller.
        Self { queue, launchers: Arc::new(unsafe { Launchers::new(built) }) }
    }

    fn built(&self) -> &Built {
        &self.launchers.built
    }

    fn declared(&self) -> &Unit {
        &self.built().source.declared
    }

    /// Refuses a macro whose value the source sets, whatever the options say.
    pub(crate) fn require_open(&self, name: &str) -> Result<()> {
        self.declared().own_definition(name).map_or(Ok(()), |location| {
            Err(error!(
                Argument,
                "the source defines `{name}` itself, which replaces each value that is tried; put \
                 `#ifndef {name}` and `#endif` around that line"
            )
            .at(self.declared(), Some(location)))
        })
    }

    /// The kernel called `name`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let index = self.index_of(name)?;
        self.launchers
            .get(index)
            .map_err(|error| error.in_kernel(name).context(format_args!("cannot use `{name}`")))?;
        Ok(Kernel::new(self.clone(), index))
    }

    /// Launches a kernel without the cost of making its [`Kernel`].
    pub(crate) fn launch(
        &self,
        name: &str,
        queue: &Queue,
        shape: &Launch,
        args: &[Arg],
    ) -> Result<()> {
        self.launchers.launch(self.index_of(name)?, queue, shape, args)
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        self.kernel_names().position(|known| known == name).ok_or_else(|| {
            error!(
                Argument,
                "the program has no kernel `{name}`; it has {}",
                quoted(self.kernel_names())
            )
        })
    }

    /// The most work-items that a group may have, whichever of its kernels is launched.
    ///
    /// It can be less than the device's [`max_group_size`](crate::DeviceInfo::max_group_size).
    pub fn max_group_size(&self) -> usize {
        (0..self.declared().interface.kernels.len())
            .filter_map(|index| self.built().limits(index).ok())
            .map(|limits| limits.groups.largest)
            .fold(self.device().info().max_group_size(), usize::min)
    }

    /// The names of its kernels, in source order.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.declared().interface.kernels.iter().map(|kernel| kernel.name.as_str())
    }

    /// The types that its source names and that have a layout: typedefs, then structs, unions and
    /// enums that have only a tag.
    pub fn types(&self) -> Vec<(&str, &'static Type)> {
        use clinch_syntax::{EnumId, RecordId, Type as Declared};
        let interface = &self.declared().interface;
        let records = interface.records.iter().enumerate();
        let records = records.map(|(id, record)| (&record.name, Declared::Record(RecordId(id))));
        let enums = interface.enums.iter().enumerate();
        let enums = enums.map(|(id, item)| (&item.name, Declared::Enum(EnumId(id))));
        let typedefs = interface.typedefs.iter().map(|typedef| (&typedef.name, typedef.ty.clone()));
        let named = Vec::from_iter(typedefs.chain(records).chain(enums));
        let (mut types, mut seen) = (Types::new(interface), std::collections::HashSet::new());
        let is_name = |name: &str| !name.is_empty() && !name.contains('.');
        (named.iter().filter(|(name, _)| is_name(name) && seen.insert(*name)))
            .map(|(name, declared)| (name.as_str(), types.describe(declared)))
            .filter(|(_, ty)| !matches!(ty.shape, Shape::Void | Shape::Opaque))
            .collect()
    }

    /// The macros of its source whose values are numbers, then the constants of its enums.
    pub fn constants(&self) -> Vec<(&str, Constant)> {
        let interface = &self.declared().interface;
        let macros = interface.constants.iter().map(|each| match each.value {
            Number::Integer(value) => (each.name.as_str(), Constant::Integer(value)),
            Number::Float(value) => (each.name.as_str(), Constant::Float(value)),
        });
        let variants = interface.enums.iter().flat_map(|item| &item.variants);
        let variants = variants.map(|(name, value)| (name.as_str(), Constant::Integer(*value)));
        macros.chain(variants).collect()
    }

    /// The files that were read for it, its own first.
    pub fn files(&self) -> Vec<PathBuf> {
        self.declared().paths()
    }

    /// The same program, with kernels that launch on `queue`.
    #[must_use]
    pub fn on(&self, queue: &Queue) -> Self {
        Self { launchers: Arc::clone(&self.launchers), queue: queue.clone() }
    }

    /// The device that it was built for.
    pub fn device(&self) -> &Device {
        &self.built().source.device
    }

    /// What the driver's compiler had to say, such as warnings, with your own files and lines.
    pub fn build_log(&self) -> &str {
        self.built().log()
    }

    /// The driver's compiled form of the program. On NVIDIA it is PTX text.
    pub fn binary(&self) -> Result<Vec<u8>> {
        self.built().binary()
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels: Vec<&str> = self.kernel_names().collect();
        f.debug_struct("Program").field("kernels", &kernels).field("device", self.device()).finish()
    }
}
