//! Peers that run as processes of their own.
//!
//! One prints `ready`, and then answers each line with a number: `load FILE`, `divide FILE`,
//! `time JOB` and `result JOB` do what the methods of [`Contestant`] do.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use harness::Result;

use crate::job::{Contestant, Job};

pub const CUB: &str = "CUB and cuRAND";
pub const BOOST: &str = "Boost.Compute";
pub const PYOPENCL: &str = "PyOpenCL";

pub struct Peer {
    name: &'static str,
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Peer {
    /// Builds the peer called `name` in `folder`, unless it is there already, and starts it.
    pub fn start(name: &'static str, folder: &Path, device: &str) -> Result<Self> {
        let mut command = match name {
            CUB => compiled(
                folder,
                "cub.cu",
                include_str!("../peers/cub.cu"),
                "nvcc -O2 -arch=native -lcurand",
            )?,
            BOOST => compiled(
                folder,
                "boost.cpp",
                include_str!("../peers/boost.cpp"),
                "c++ -O2 -w -lOpenCL",
            )?,
            _ => {
                let mut python = test_support::command("python3");
                python.args(["-W", "ignore", "-c", include_str!("../peers/serve_pyopencl.py")]);
                python
            }
        };
        let mut child = command.arg(device).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or("it has no output")?);
        let mut peer = Self { name, child, answers };
        peer.answer()?;
        Ok(peer)
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        if self.answers.read_line(&mut line)? == 0 {
            return Err(format!("{} stopped", self.name).into());
        }
        Ok(line.trim().into())
    }

    fn ask(&mut self, command: &str, operand: impl std::fmt::Display) -> Result<String> {
        let line = format!("{command} {operand}\n");
        self.child.stdin.as_mut().ok_or("it has no input")?.write_all(line.as_bytes())?;
        self.answer()
    }
}

fn compiled(folder: &Path, file: &str, text: &str, compiler: &str) -> Result<Command> {
    let source = folder.join(file);
    let program = source.with_extension("");
    let text = text.replace(
        "#include \"serve.hpp\"",
        &include_str!("../peers/serve.hpp").replace("#pragma once", ""),
    );
    if !program.exists() || fs::read_to_string(&source).ok().as_ref() != Some(&text) {
        fs::write(&source, text)?;
        let _ = fs::remove_file(&program);
        let (compiler, flags) = compiler.split_once(' ').ok_or("no flags")?;
        let status = Command::new(compiler)
            .arg(&source)
            .arg("-o")
            .arg(&program)
            .args(flags.split(' '))
            .status();
        if !status.map_err(|error| format!("cannot run `{compiler}`: {error}"))?.success() {
            return Err(format!("`{compiler}` could not build {file}").into());
        }
    }
    Ok(test_support::command(program))
}

impl Contestant for Peer {
    fn name(&self) -> &str {
        self.name
    }

    fn load(&mut self, _: &[u32], file: &Path) -> Result {
        self.ask("load", file.display()).map(drop)
    }

    fn divide(&mut self, _: &[u32], file: &Path) -> Result {
        if self.name == PYOPENCL {
            return Ok(());
        }
        self.ask("divide", file.display()).map(drop)
    }

    fn does(&self, job: Job, size: u32) -> bool {
        match self.name {
            PYOPENCL => !Job::OF_SEGMENTS.contains(&job),
            // Its generator makes two launches for every 624 numbers.
            BOOST if job.is_random() => size <= 20,
            BOOST => job != Job::SegmentedSum,
            _ => true,
        }
    }

    fn time(&mut self, job: Job) -> Result<f64> {
        Ok(self.ask("time", job.name())?.parse()?)
    }

    fn result(&mut self, job: Job) -> Result<u64> {
        Ok(self.ask("result", job.name())?.parse()?)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.child.wait();
    }
}
