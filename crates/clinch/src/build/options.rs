//! How a program is built.

use std::fmt::Display;
use std::path::PathBuf;

use clinch_check::Limits;
use clinch_syntax::Options;
use clinch_syntax::checked::Checks;

use crate::error::error;
use crate::{DeviceInfo, Result};

/// Settings for a generated `load_checked_with` or `load_with`, and for the ways to build a
/// [`Program`](crate::Program). A mistake in them is reported by that call.
///
/// ```
/// let options = clinch::BuildOptions::new()
///     .define("TILE", 32)
///     .contract("gather", "len(indices) >= global_size");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BuildOptions {
    defines: Vec<(String, String)>,
    pub(crate) include_dirs: Vec<PathBuf>,
    contracts: Vec<(String, String)>,
    standard: Option<String>,
    compiler_options: Vec<String>,
    allow_large_constants: bool,
    checks: Vec<String>,
}

impl BuildOptions {
    /// No macros, and strict floating point.
    pub fn new() -> Self {
        Self::default()
    }

    /// Defines a macro, as `-D name=value` does. It replaces an earlier value.
    ///
    /// The value is pasted in as it displays, so write a `float` as text: `"1.0f"`.
    pub fn define(mut self, name: &str, value: impl Display) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    /// Adds a folder to look for includes in, as `-I` does.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(folder.into());
        self
    }

    /// Adds a contract to a kernel, as an `@clinch` comment above it would.
    pub fn contract(mut self, kernel: &str, contract: &str) -> Self {
        self.contracts.push((kernel.to_owned(), contract.to_owned()));
        self
    }

    /// Chooses the language version: `CL1.2`, `CL2.0` or `CL3.0`.
    pub fn standard(mut self, version: &str) -> Self {
        self.standard = Some(version.to_owned());
        self
    }

    /// Lets the compiler reorder arithmetic and assume that there is no NaN or infinity.
    pub fn fast_math(self) -> Self {
        self.compiler_option("-cl-fast-relaxed-math")
    }

    /// Passes an option to the driver's compiler as it is, such as `-cl-mad-enable`.
    ///
    /// `-D`, `-U`, `-I` and `-cl-std` are refused: clinch must see those, so they have methods. A
    /// checked build takes only `-cl-…`, `-w`, `-Werror`, `-g` and `-O…`.
    pub fn compiler_option(mut self, option: &str) -> Self {
        self.compiler_options.push(option.to_owned());
        self
    }

    /// Lets `constant` buffers exceed the size and the count that the device states, as NVIDIA's
    /// driver and PoCL allow.
    pub fn allow_large_constants(mut self) -> Self {
        self.allow_large_constants = true;
        self
    }

    /// Adds checks on the device: `all`, `none`, or some of `bounds`, `barriers`, `races`,
    /// `uninitialized` and `division`, with commas between them.
    ///
    /// A checked build always has `bounds` and `barriers`.
    pub fn checks(mut self, list: &str) -> Self {
        self.checks.push(list.to_owned());
        self
    }

    pub(crate) fn without_checks(self) -> Self {
        Self { checks: Vec::new(), ..self }
    }

    pub(super) fn checks_asked(&self) -> Result<Checks> {
        self.checks.iter().try_fold(Checks::NONE, |checks, list| match list.parse() {
            Ok(more) => Ok(checks | more),
            Err(unknown) => Err(error!(Build, "{unknown}")),
        })
    }

    /// What launches are held to on a device.
    pub(super) fn limits_on(&self, info: &DeviceInfo) -> Limits {
        let lifted = self.allow_large_constants;
        Limits {
            local_memory: info.local_memory(),
            constant_size: if lifted { u64::MAX } else { info.max_constant_size() },
            constant_count: if lifted { usize::MAX } else { info.max_constant_args() as usize },
            parameter_size: info.max_parameter_size(),
            offset: info.largest_offset(),
            launch: info.quirks.largest_launch,
            launch_end: info.quirks.largest_launch_end,
            address_bits: info.address_bits,
            device: info.name().to_owned(),
        }
    }

    /// Adds these settings to the front end's, and gives the options for the driver's compiler.
    pub(super) fn apply(&self, front_end: &mut Options, is_checked: bool) -> Result<Vec<String>> {
        for define in &self.defines {
            // Compilers warn of a macro that is defined twice, and some print that.
            front_end.defines.retain(|(name, _)| *name != define.0);
            front_end.defines.push(define.clone());
        }
        front_end.include_dirs.extend_from_slice(&self.include_dirs);
        front_end.contracts.extend_from_slice(&self.contracts);
        front_end.standard = match self.standard.as_deref() {
            None => front_end.standard,
            Some("CL1.2") => Some(120),
            Some("CL2.0") => Some(200),
            Some("CL3.0") => Some(300),
            Some(other) => {
                return Err(error!(
                    Build,
                    "`{other}` is not a language version; use `CL1.2`, `CL2.0` or `CL3.0`"
                ));
            }
        };
        let mut options = Vec::new();
        if let Some(version) = front_end.standard {
            options.push(format!("-cl-std=CL{}.{}", version / 100, version / 10 % 10));
        }
        for option in self.compiler_options.iter().flat_map(|options| options.split_whitespace()) {
            let methods = [
                ("-D", "define"),
                ("-U", "define"),
                ("-I", "include"),
                ("-include", "include"),
                ("-cl-std", "standard"),
            ];
            if let Some((_, method)) = methods.iter().find(|(prefix, _)| option.starts_with(prefix))
            {
                return Err(error!(
                    Build,
                    "the compiler option `{option}` would change the source unseen by clinch; use `BuildOptions::{method}`"
                ));
            }
            let is_standard = ["-cl-", "-O"].iter().any(|start| option.starts_with(start))
                || ["-w", "-Werror", "-g"].contains(&option);
            if is_checked && !is_standard {
                return Err(error!(
                    Build,
                    "the compiler option `{option}` could change what a checked kernel means; remove it, or build unchecked"
                ));
            }
            front_end.single_precision_constants |= option == "-cl-single-precision-constant";
            options.push(option.to_owned());
        }
        Ok(options)
    }
}
