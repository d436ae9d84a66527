//! The part of `checks/corpus` that needs clinch's insides.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::{Parser, Subcommand};
use clinch::{BuildOptions, Device, Program};
use clinch_syntax::{DeviceMacros, DiskFiles, Options, Unit, parse};
use serde_json::json;

#[derive(Parser)]
struct Request {
    file: PathBuf,
    /// A macro, as NAME=VALUE
    #[arg(short = 'D')]
    defines: Vec<String>,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Write the file to printed.cl in `folder`, and with assertions of its types to types.cl
    Print { compiler_macros: PathBuf, folder: PathBuf, seed: u64 },
    /// Print a line of JSON for each kernel: its name, and why it does not build with checks, or null
    Reach {
        device: String,
        /// Compile the checks of only so many kernels, and only rewrite the others
        #[arg(default_value_t = usize::MAX)]
        most_builds: usize,
        /// Build without the driver's optimizer
        #[arg(long)]
        unoptimized: bool,
    },
}

fn main() -> Result<()> {
    let Request { file, defines, task } = Request::parse();
    let defines = defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
    match task {
        Task::Print { compiler_macros, folder, seed } => {
            let mut macros = DeviceMacros::default();
            macros.learn(fs::read(compiler_macros)?);
            let defines = defines.map(|(name, value)| (name.into(), value.into())).collect();
            // clang compiles the functions that nothing calls too.
            let options = Options {
                defines,
                device: Some(macros),
                reads_every_body: true,
                ..Options::default()
            };
            print(&file, &options, &folder, seed)
        }
        Task::Reach { device, most_builds, unoptimized } => {
            let mut options =
                defines.fold(BuildOptions::new(), |all, (name, value)| all.define(name, value));
            if unoptimized {
                options = options.compiler_option("-cl-opt-disable");
            }
            let program = Program::open_checked(&Device::select(&device)?, &file, &options)?;
            reach(&program, most_builds);
            Ok(())
        }
    }
}

fn read(file: &Path, options: &Options) -> Result<Unit> {
    let unit = parse(file, options, &DiskFiles::default());
    match unit.diagnostics.first() {
        Some(first) if unit.has_errors() => bail!(unit.render(first, false)),
        _ => Ok(unit),
    }
}

fn print(file: &Path, options: &Options, folder: &Path, seed: u64) -> Result<()> {
    let (unit, printed) = (read(file, options)?, folder.join("printed.cl"));
    let explain = |reason| anyhow!(unit.render(&reason, false));
    fs::write(&printed, unit.print().map_err(explain)?)?;
    fs::write(folder.join("types.cl"), unit.print_with_type_assertions(seed).map_err(explain)?)?;

    let without_defines = Options { defines: Vec::new(), ..options.clone() };
    let (first, second) = (unit.outline(), read(&printed, &without_defines)?.outline());
    let difference = first.iter().zip(&second).find(|(a, b)| a != b);
    ensure!(first == second, "the printed text is read as another tree: {difference:?}");
    Ok(())
}

fn reach(program: &Program, most_builds: usize) {
    for (index, name) in program.kernel_names().enumerate() {
        let built = program.kernel(name).and_then(|kernel| match index < most_builds {
            true => clinch::__private::build_every_check(&kernel),
            false => Ok(()),
        });
        println!("{}", json!([name, built.err().map(|error| error.to_string())]));
    }
}
