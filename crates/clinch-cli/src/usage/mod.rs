//! The forms of the command line, and their help. All that the help shows is permanent.

mod tune;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use clap_complete::Shell;
use clap_lex::OsStrExt;
use clinch_codegen::header::Prefix;
pub use tune::{Tried, Tune};

use crate::source::Source;

const EXAMPLES: &str = "\
Examples:
  clinch devices
  clinch check shift.cl --device gpu
  clinch inspect shift.cl
  clinch run shift.cl subtract --global 4 'src=[1,2,3,4]' value=100 result=zeros:4
  clinch sanitize -- ./app

Exit status: 0 for success, 1 for a fault in the input or on the device, 2 for wrong usage.";

const CHECK_EXAMPLES: &str = "\
Examples:
  clinch check md.cl -D REAL=double -I include
  clinch check md.cl --device gpu --log --binary md.ptx";

const INSPECT_EXAMPLES: &str = "\
Examples:
  clinch inspect md.cl
  clinch inspect md.cl -D REAL=double --rust";

const HEADER_EXAMPLES: &str = "\
Examples:
  clinch header shift.cl -o shift.h
  clinch header md.cl -D REAL=double --prefix md64 -o md64.h --depfile md64.d";

const RUN_EXAMPLES: &str = "\
Values take their types from the kernel:
  42  -1.5  2e-3  0xff  nan   a number
  [1,2,3]                     a buffer, vector or struct as a flat list; a float3 takes three numbers
  @FILE.npy                   a buffer or an image from a NumPy file
  zeros:N                     a buffer of N zeroed elements; zeros:WIDTH,HEIGHT for an image
  local:N                     N elements of local memory
  sampler:linear,clamp        a sampler
A bundle's field is named as in lists.ids=[1,2,3].

Examples:
  clinch run shift.cl subtract --global 4 'src=[1,2,3,4]' value=100 result=zeros:4
  clinch run sums.cl partial_sums --global 1024 --local 64 --save partial=partial.npy \\
      x=@x.npy partial=zeros:16 scratch=local:64 n=1000";

const SANITIZE_EXAMPLES: &str = "\
Examples:
  clinch sanitize -- ./app input.dat
  clinch sanitize --checks all --kernels 'blur_*' -- python3 filters.py
  clinch sanitize --strict --report faults.json -- ctest

Exit status: the program's own if that is not 0; else 1 after a fault, or if `--strict` is not met.";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  source <(clinch completions bash)
  clinch completions fish > ~/.config/fish/completions/clinch.fish";

/// Check, inspect and run OpenCL kernels.
#[derive(Parser)]
#[command(name = "clinch", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the devices, and mark the one that is taken by default
    Devices {
        /// Print a JSON list
        #[arg(long)]
        json: bool,
    },
    /// Test the loader, each driver and each device, and say how to fix what is broken
    Doctor,
    /// Report every fault in a file, with its source line
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Show a file's kernels, what is checked for each pointer, and the layouts of structs
    #[command(after_help = INSPECT_EXAMPLES)]
    Inspect(Inspect),
    /// Write a header that gives C and C++ a typed, checked function for each kernel
    #[command(after_help = HEADER_EXAMPLES)]
    Header(Header),
    /// Run a kernel, and print the buffers that it may write
    #[command(after_help = RUN_EXAMPLES)]
    Run(Run),
    /// Find the macros and the group size with which a kernel is fastest
    #[command(after_help = tune::EXAMPLES)]
    Tune(Tune),
    /// Run any OpenCL program, unchanged, and report the faults of its kernels and arguments
    #[command(after_help = SANITIZE_EXAMPLES)]
    Sanitize(Sanitize),
    /// Show the cache of compiled programs, or clear it
    Cache {
        #[command(subcommand)]
        action: Option<CacheAction>,
    },
    /// Print a completion script for a shell
    #[command(after_help = COMPLETIONS_EXAMPLES)]
    Completions { shell: Shell },
}

#[derive(Subcommand)]
pub enum CacheAction {
    /// Remove every cached program
    Clear,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub source: Source,
    /// Also build on this device: an index, `cpu`, `gpu`, or part of a name
    #[arg(long, value_name = "SPEC")]
    pub device: Option<String>,
    /// Print the driver's build log
    #[arg(long, requires = "device")]
    pub log: bool,
    /// Write the device binary, which is PTX on NVIDIA, to this file
    #[arg(long, value_name = "FILE", requires = "device")]
    pub binary: Option<PathBuf>,
}

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    pub source: Source,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print the Rust that `kernels!` generates
    #[arg(long, conflicts_with = "json")]
    pub rust: bool,
    /// Print a kernel as a checked launch runs it when all that can be proved is
    #[arg(long, value_name = "KERNEL", conflicts_with_all = ["json", "rust"])]
    pub checked: Option<String>,
    /// With --checked: as it runs when the launch proves nothing
    #[arg(long, requires = "checked")]
    pub no_proofs: bool,
}

#[derive(Args)]
pub struct Header {
    #[command(flatten)]
    pub source: Source,
    /// Write it to this file [default: standard output]
    #[arg(short, long, value_name = "FILE.h")]
    pub output: Option<PathBuf>,
    /// Start its names with NAME_ [default: the file's name]
    #[arg(long, value_name = "NAME")]
    pub prefix: Option<Prefix>,
    /// Also write the files that it depends on, for Make, Ninja or CMake
    #[arg(long, value_name = "FILE.d", requires = "output")]
    pub depfile: Option<PathBuf>,
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub source: Source,
    /// The kernel's name
    pub kernel: String,
    /// One for each of the kernel's parameters
    #[arg(value_name = "NAME=VALUE", value_parser = named("expected NAME=VALUE; put quotes around a list with spaces"))]
    pub values: Vec<Named>,
    /// The number of work-items
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sides)]
    pub global: Sides,
    /// The work-items in a group
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = sides)]
    pub local: Option<Sides>,
    /// An index, `cpu`, `gpu`, or part of a name [default: CLINCH_DEVICE, or the fastest]
    #[arg(long, value_name = "SPEC")]
    pub device: Option<String>,
    /// Print one JSON object, with each buffer whole
    #[arg(long)]
    pub json: bool,
    /// Write a buffer to a NumPy file after the launch
    #[arg(long = "save", value_name = "NAME=FILE.npy", value_parser = named("expected NAME=FILE.npy"))]
    pub saves: Vec<Named>,
    /// What to check on the device: `all`, `none`, or some of bounds, barriers, races, uninitialized, division
    #[arg(long, value_name = "LIST", default_value = "bounds,barriers")]
    pub checks: clinch_syntax::checked::Checks,
    /// Then time N more launches of the kernel as written on the same input, and report their median
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: Option<u32>,
    /// Let `constant` buffers exceed the limits that the device states
    #[arg(long)]
    pub allow_large_constants: bool,
}

#[derive(Args)]
pub struct Sanitize {
    /// `all`, `none`, or some of bounds, barriers, arguments, races, uninitialized, division
    #[arg(long, value_name = "LIST", default_value = "bounds,barriers,arguments")]
    pub checks: clinch_syntax::checked::Checks,
    /// Check only the kernels with such names, as in `gemm` or `blur_*,sharpen`
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub kernels: Vec<String>,
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE.json")]
    pub report: Option<PathBuf>,
    /// Also fail if a launch was not checked, or there was none
    #[arg(long)]
    pub strict: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    pub program: Vec<OsString>,
}

/// One to three sizes.
#[derive(Clone)]
pub struct Sides(pub Vec<usize>);

fn sides(text: &str) -> Result<Sides, &'static str> {
    let sides: Option<Vec<usize>> = text.split(',').map(|side| side.trim().parse().ok()).collect();
    sides.filter(|sides| sides.len() <= 3).map(Sides).ok_or(
        "expected one to three whole numbers with commas between them, such as 1024 or 64,64",
    )
}

/// `NAME=VALUE`. The value may hold a path, which need not be UTF-8.
#[derive(Clone, PartialEq)]
pub struct Named {
    pub name: String,
    pub value: OsString,
}

pub fn named(expected: &'static str) -> impl TypedValueParser<Value = Named> {
    OsStringValueParser::new().try_map(move |text| {
        let (name, value) =
            text.split_once("=").filter(|(name, _)| !name.is_empty()).ok_or(expected)?;
        Ok::<_, &str>(Named { name: name.to_string_lossy().into_owned(), value: value.to_owned() })
    })
}
