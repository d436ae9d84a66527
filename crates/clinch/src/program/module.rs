//! The run-time half of generated bindings.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use clinch_syntax::{Options, Unit};

use crate::build::{Built, Request};
use crate::error::error;
use crate::{Arg, BuildOptions, Device, Error, ErrorKind, Launch, Program, Queue, Result};

/// The sources and options that bindings were generated from.
#[allow(missing_docs, reason = "generated code fills these from the macro's input")]
pub struct Embedded {
    pub main: &'static str,
    pub files: &'static [(&'static str, &'static [u8])],
    pub defines: &'static [(&'static str, &'static str)],
    pub include_dirs: &'static [&'static str],
    pub standard: Option<u32>,
    pub contracts: &'static [(&'static str, &'static str)],
    /// Each bound kernel's name and fingerprint.
    pub kernels: &'static [(&'static str, &'static str)],
    /// In a generic module, its macro and the type that this instance gives it.
    pub choice: Option<(&'static str, &'static str)>,
}

impl Embedded {
    /// The error for a device that lacks this instance's type, if that is `scalar` or a vector of it.
    fn unsupported(&self, device: &Device, scalar: &str, extension: &str) -> Option<Error> {
        let (name, ty) = self.choice.filter(|(_, ty)| ty.starts_with(scalar))?;
        Some(error!(
            Unsupported,
            "cannot load `{}` with `{ty}` for `{name}`: {device} has no {scalar} precision. Load it \
             for another type, or choose a device that has `{extension}`",
            self.main
        ))
    }
}

/// A program, and where the bound kernels are in it.
#[derive(Clone, Debug)]
pub struct Module {
    program: Program,
    indices: Arc<[usize]>,
}

impl Module {
    /// As [`load`](Self::load), with checks on the device.
    pub fn load_checked(
        device: &Device,
        embedded: &'static Embedded,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: the kernels are checked.
        unsafe { Self::read(device, embedded, options, true) }
    }

    /// Reads the embedded source again with `options` on top, so that contracts follow them.
    ///
    /// # Safety
    /// As for [`Program::build`].
    pub unsafe fn load(
        device: &Device,
        embedded: &'static Embedded,
        options: &BuildOptions,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Self::read(device, embedded, options, false) }
    }

    /// # Safety
    /// Unless it must be checked, as for [`Program::build`].
    unsafe fn read(
        device: &Device,
        embedded: &'static Embedded,
        options: &BuildOptions,
        must_be_checked: bool,
    ) -> Result<Self> {
        let info = device.info();
        if !info.has_fp64()
            && let Some(error) = embedded.unsupported(device, "double", "cl_khr_fp64")
        {
            return Err(error);
        }
        let owned = |pairs: &[(&str, &str)]| {
            pairs.iter().map(|&(a, b)| (a.to_owned(), b.to_owned())).collect()
        };
        let front_end = Options {
            defines: owned(embedded.defines),
            include_dirs: embedded.include_dirs.iter().map(Into::into).collect(),
            standard: embedded.standard,
            contracts: owned(embedded.contracts),
            ..Options::default()
        };
        let request = Request {
            device,
            main: Path::new(embedded.main),
            files: embedded.files,
            // Unless asked, what a compiled program runs must not depend on its working directory.
            reads_disk: !options.include_dirs.is_empty(),
            generated_with: Some(front_end),
            options,
            must_be_checked,
        };
        let indices = OnceCell::new();
        let find_all = |unit: &Unit| {
            let found =
                embedded.kernels.iter().map(|&(name, print)| find_unchanged(unit, name, print));
            let found = found.collect::<Result<Arc<[usize]>>>();
            let found = found
                .map_err(|error| error.context(format_args!("cannot load `{}`", embedded.main)))?;
            indices.get_or_init(|| found);
            Ok(())
        };
        // Any device can store `half`, and some compute with it and do not say so. Only a build tells.
        let built = Built::new(&request, &find_all).map_err(|error| {
            let is_likely = error.kind() == ErrorKind::Build && !info.has_fp16();
            match embedded.unsupported(device, "half", "cl_khr_fp16").filter(|_| is_likely) {
                Some(lack) => error!(Unsupported, "{lack}\n{error}"),
                None => error,
            }
        })?;
        // SAFETY: passed on to the caller.
        let program = unsafe { Program::from_built(built) };
        Ok(Self { program, indices: indices.into_inner().unwrap_or_default() })
    }

    /// The same kernels on another queue.
    #[must_use]
    pub fn on(&self, queue: &Queue) -> Self {
        Self { program: self.program.on(queue), indices: Arc::clone(&self.indices) }
    }

    /// The program that the kernels are in.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Launches the kernel with this index in [`Embedded::kernels`], with one argument a slot.
    pub fn launch(&self, kernel: usize, shape: Launch, args: &[Arg<'_>]) -> Result<()> {
        self.program.launchers.launch(self.indices[kernel], &self.program.queue, &shape, args)
    }
}

fn find_unchanged(unit: &Unit, name: &str, expected: &str) -> Result<usize> {
    const FIX: &str = "Give such a macro to `kernels!` with `define(…)` instead, so that the Rust types follow it";
    let interface = &unit.interface;
    let Some(index) = interface.kernels.iter().position(|kernel| kernel.name == name) else {
        return Err(error!(Mismatch, "the build options remove the kernel `{name}`. {FIX}"));
    };
    let found = interface.fingerprint(&interface.kernels[index]);
    if found == expected {
        return Ok(index);
    }
    let (before, after) =
        expected.lines().zip(found.lines()).find(|(a, b)| a != b).unwrap_or((expected, &found));
    Err(error!(
        Mismatch,
        "the build options change what `{name}` takes.\n  in the bindings:  {before}\n  with the options: {after}\n{FIX}"
    ))
}
