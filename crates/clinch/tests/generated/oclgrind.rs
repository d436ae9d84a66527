//! Running a part of a test under Oclgrind, and reading its reports.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::{env, thread};

use clinch::{Device, Program};

/// Set in the copy of a test that runs under Oclgrind: what it is to do.
const TASK: &str = "CLINCH_TEST_SIMULATED";
const LOG: &str = "OCLGRIND_LOG";

/// The task of this copy of the test, if it is the one under Oclgrind.
pub fn task() -> Option<String> {
    env::var(TASK).ok()
}

/// What that copy was given besides.
pub fn input() -> String {
    io::read_to_string(io::stdin()).unwrap()
}

/// Runs the current test again under Oclgrind, and gives what it printed after each `@@`. The second
/// value says how it ended, if it did not pass.
pub fn simulate(task: &str, flags: &[&str], input: &str) -> (Vec<String>, Option<String>) {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    // Unoptimised, so that every access in the text is made.
    let output = Command::new("oclgrind")
        .args(["--build-options", "-cl-opt-disable -w", "--max-errors", "2000000000"])
        .args(["--num-threads", "1"])
        .args(flags)
        .arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .envs([(TASK, task), ("CLINCH_CACHE", "0")])
        .env(LOG, log.path())
        .env_remove("CLINCH_CHECK")
        .stdin(stdin)
        .output()
        .expect("this test needs `oclgrind`");
    let printed = String::from_utf8_lossy(&output.stdout);
    let parts = printed.split("@@").skip(1).step_by(2).map(str::to_owned);
    let errors = String::from_utf8_lossy(&output.stderr);
    let failure = format!("Oclgrind's run of {task} ended with {}:\n{errors}", output.status);
    (parts.collect(), (!output.status.success()).then_some(failure))
}

/// Hands a text to the test that called [`simulate`].
pub fn tell(text: impl std::fmt::Display) {
    println!("@@{text}@@");
}

pub struct Simulator {
    pub device: Device,
    log: File,
}

impl Simulator {
    pub fn new() -> Self {
        let device = Device::select("oclgrind").unwrap();
        Self { device, log: File::open(env::var(LOG).unwrap()).unwrap() }
    }

    pub fn build(&self, source: &str) -> Program {
        // SAFETY: Oclgrind simulates memory, and reports an invalid access instead of making it.
        unsafe { Program::build(&self.device, source) }.unwrap_or_else(|error| panic!("{error}"))
    }

    /// The reports since the last call.
    pub fn reports(&mut self) -> Vec<String> {
        let mut text = String::new();
        self.log.read_to_string(&mut text).unwrap();
        let mut reports: Vec<String> = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            match reports.last_mut().filter(|_| line.starts_with('\t')) {
                Some(report) => *report += &format!("\n{line}"),
                None => reports.push(line.to_owned()),
            }
        }
        reports
    }
}

pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}
