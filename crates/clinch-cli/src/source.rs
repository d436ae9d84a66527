//! A source file with its options, read by the front end or built on a device.

use std::path::PathBuf;

use clap::Args;
use clinch::{BuildOptions, Device, Program};
use clinch_syntax::{DiskFiles, Options, Severity, Unit};

use crate::failure::{Failure, Result};
use crate::output;

const STANDARDS: [(&str, u32); 3] = [("CL1.2", 120), ("CL2.0", 200), ("CL3.0", 300)];

#[derive(Args)]
pub struct Source {
    /// The OpenCL C file
    #[arg(value_name = "FILE")]
    pub path: PathBuf,
    /// Define a macro; its value is 1 unless given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    includes: Vec<PathBuf>,
    /// The language version [default: CL1.2]
    #[arg(long = "std", value_name = "VERSION", value_parser = STANDARDS.map(|(name, _)| name))]
    standard: Option<String>,
    /// Add a contract to a kernel, as an `@clinch` comment would
    #[arg(long = "contract", value_name = "KERNEL=TEXT", value_parser = contract)]
    contracts: Vec<(String, String)>,
}

fn contract(text: &str) -> std::result::Result<(String, String), &'static str> {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    text.split_once('=')
        .map(|(kernel, contract)| (kernel.trim().to_owned(), contract.to_owned()))
        .filter(|(kernel, _)| !kernel.is_empty() && is_name(kernel))
        .ok_or("start with the kernel's name, as in 'gather=len(ids) >= global_size'")
}

impl Source {
    fn defines(&self) -> impl Iterator<Item = (&str, &str)> {
        let defines = self.defines.iter();
        defines.map(|define| define.split_once('=').unwrap_or((define, "1")))
    }

    pub fn options(&self) -> Options {
        let owned = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
        let standard = STANDARDS.iter().find(|(name, _)| Some(*name) == self.standard.as_deref());
        Options {
            defines: self.defines().map(owned).collect(),
            include_dirs: self.includes.clone(),
            standard: standard.map(|&(_, number)| number),
            contracts: self.contracts.clone(),
            ..Options::default()
        }
    }

    /// Reads it as `kernels!` does, and shows every diagnostic.
    pub fn read(&self) -> Result<Unit> {
        let unit = clinch_syntax::parse(&self.path, &self.options(), &DiskFiles::default());
        for diagnostic in &unit.diagnostics {
            output::note(format_args!("{}\n", unit.render(diagnostic, true)));
        }
        let diagnostics = unit.diagnostics.iter();
        match diagnostics.filter(|d| d.severity == Severity::Error).count() {
            0 => Ok(unit),
            1 => Err(Failure::Faults(Vec::new())),
            errors => {
                Err(Failure::new(format_args!("`{}` has {errors} errors", self.path.display())))
            }
        }
    }

    pub fn build_options(&self) -> BuildOptions {
        let mut options = BuildOptions::new();
        for (name, value) in self.defines() {
            options = options.define(name, value);
        }
        for folder in &self.includes {
            options = options.include(folder);
        }
        for (kernel, text) in &self.contracts {
            options = options.contract(kernel, text);
        }
        if let Some(standard) = &self.standard {
            options = options.standard(standard);
        }
        options
    }

    pub fn build(&self, device: &Device, options: &BuildOptions) -> clinch::Result<Program> {
        // SAFETY: whoever runs a kernel from the command line trusts it, as for any program.
        unsafe { Program::open(device, &self.path, options) }
    }
}
