//! The form of `clinch tune`.

use std::time::Duration;

use clap::Args;

use super::{Named, named};
use crate::expression::{split, words};
use crate::source::Source;

pub const EXAMPLES: &str = "\
Values are as for `clinch run`. A size or a number may be a C expression of the tried macros, and of
`local`, the work-items in a group.

Examples:
  clinch tune sums.cl partial_sums --try local=64,128,256 --global 65536 \\
      x=@x.npy total=zeros:1 scratch=local:local n=65536
  clinch tune matmul.cl multiply --try TILE=8,16,32 --try ROWS=1,2,4 --budget 30s \\
      --global 1024,1024/ROWS --local TILE,TILE/ROWS a=@a.npy b=@b.npy c=zeros:1048576 n=1024

Ctrl-C prints what is measured so far, and exits with status 130.";

#[derive(Args)]
pub struct Tune {
    #[command(flatten)]
    pub source: Source,
    /// The kernel's name
    pub kernel: String,
    /// One for each of the kernel's parameters
    #[arg(value_name = "NAME=VALUE", value_parser = named("expected NAME=VALUE; put quotes around a list with spaces"))]
    pub values: Vec<Named>,
    /// Try each value of a macro, or with `local` each size of a group, as in local=8x8,16x4
    #[arg(long = "try", value_name = "NAME=VALUE,…", required = true, value_parser = tried)]
    pub tries: Vec<Tried>,
    /// The number of work-items
    #[arg(long, value_name = "X[,Y[,Z]]")]
    pub global: String,
    /// The work-items in a group, if they are not tried
    #[arg(long, value_name = "X[,Y[,Z]]")]
    pub local: Option<String>,
    /// Search for this long, as in 30, 30s or 5m, instead of trying every candidate
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub budget: Option<Duration>,
    /// How far floats may differ from the first candidate's [default: 1e-4; 1e-10 for double, 1e-2 for half]
    #[arg(long, value_name = "RELATIVE")]
    pub tolerance: Option<f64>,
    /// An index, `cpu`, `gpu`, or part of a name [default: CLINCH_DEVICE, or the fastest]
    #[arg(long, value_name = "SPEC")]
    pub device: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// More to check in a candidate's first run: `all`, or some of races, uninitialized, division
    #[arg(long, value_name = "LIST", default_value = "bounds,barriers")]
    pub checks: clinch_syntax::checked::Checks,
    /// Time N launches of each candidate [default: 2 to 51, by how close it comes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: Option<u32>,
    /// Let `constant` buffers exceed the limits that the device states
    #[arg(long)]
    pub allow_large_constants: bool,
}

#[derive(Clone)]
pub enum Tried {
    Macro(String, Vec<String>),
    Local(Vec<Vec<usize>>),
}

fn tried(text: &str) -> Result<Tried, &'static str> {
    let is_name = |name: &str| words(name).eq([name]);
    let (name, values) = (text.split_once('=').filter(|(name, _)| is_name(name)))
        .ok_or("expected a macro's name and its values, as in TILE=8,16,32")?;
    let values = split(values);
    if values.contains(&"") {
        return Err("a value is empty; write them with one comma between, as in TILE=8,16,32");
    }
    if name != "local" {
        return Ok(Tried::Macro(name.to_owned(), values.into_iter().map(str::to_owned).collect()));
    }
    let size = |value: &str| {
        let sides: Option<Vec<usize>> = value.split('x').map(|side| side.parse().ok()).collect();
        sides.filter(|sides| sides.len() <= 3 && !sides.contains(&0))
    };
    let sizes: Option<_> = values.into_iter().map(size).collect();
    sizes.map(Tried::Local).ok_or("expected sizes from 1 up, as in local=64,128 or local=8x8,16x4")
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = |(unit, seconds)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * seconds);
    (units.into_iter().find_map(seconds))
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a time such as 30, 30s, 5m or 1h")
}
