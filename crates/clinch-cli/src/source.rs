//! A source file with its options.

use std::path::PathBuf;

use clap::Args;
use clinch::{BuildOptions, Device, Program};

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
    pub includes: Vec<PathBuf>,
    /// The language version [default: CL1.2]
    #[arg(long = "std", value_name = "VERSION", value_parser = STANDARDS.map(|(name, _)| name))]
    standard: Option<String>,
    /// Add a contract to a kernel, as an `@clinch` comment would
    #[arg(long = "contract", value_name = "KERNEL=TEXT", value_parser = contract)]
    pub contracts: Vec<(String, String)>,
}

fn contract(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    text.split_once('=')
        .map(|(kernel, contract)| (kernel.trim().to_owned(), contract.to_owned()))
        .filter(|(kernel, _)| !kernel.is_empty() && is_name(kernel))
        .ok_or("start with the kernel's name, as in 'gather=len(ids) >= global_size'")
}

impl Source {
    pub fn defines(&self) -> Vec<(String, String)> {
        let pairs =
            self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    /// The language version, as `__OPENCL_C_VERSION__` gives it.
    pub fn standard_number(&self) -> Option<u32> {
        let standard = STANDARDS.iter().find(|(name, _)| Some(*name) == self.standard.as_deref());
        standard.map(|&(_, number)| number)
    }

    pub fn build_options(&self) -> BuildOptions {
        let mut options = BuildOptions::new();
        for (name, value) in self.defines() {
            options = options.define(&name, value);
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
