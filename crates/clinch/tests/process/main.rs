//! What depends on the environment, tried in child processes: choosing a device, the program cache
//! and the timeline.

mod cache;
mod devices;
#[path = "../support/mod.rs"]
mod support;
mod trace;

use std::process::{Child, Command, Stdio};

use clinch::{Buffer, BuildOptions, Device, Program, Queue};

const ANSWER: &str = "answer: ";

fn answer(job: &str) -> clinch::Result<String> {
    let device = match job {
        "rank" => Device::for_local_rank()?,
        _ => Device::best()?,
    };
    if let Some(way) = job.strip_prefix("keep ") {
        return cache::entries_around_a_drop(&device, way);
    }
    if let Some(way) = job.strip_prefix("overlap ") {
        return cache::take_a_binary_while_a_kernel_runs(&device, way);
    }
    let Some(path) = job.strip_prefix("run ") else {
        return Ok(device.index().to_string());
    };
    let options = BuildOptions::new().define("GIVEN", std::env::var("GIVEN").unwrap_or("0".into()));
    // SAFETY: the tests' kernels write `out[0]`, or stray only in guard mode.
    let kernel = unsafe { Program::open(&device, path, &options) }?.kernel("k")?;
    let mut out = Buffer::from_slice(&device, &[0; 3])?;
    kernel.launch(1, &mut out)?;
    let values = Queue::new(&device)?.read(&out.slice(..1)?, Vec::new())?.wait()?;
    Ok(values[0].to_string())
}

#[test]
#[ignore = "the other tests run it in a child process"]
fn child() {
    let job = std::env::var("CHILD_JOB").expect("no job was given");
    println!(
        "\n{ANSWER}{:?}",
        answer(&job).unwrap_or_else(|error| format!("{:?}: {error}", error.kind()))
    );
}

/// The device, loaded only once the environment is saved.
fn device() -> Device {
    test_support::save_drivers();
    support::device()
}

/// This program, set to do one job.
fn job(job: &str) -> Command {
    let mut command = test_support::command(std::env::current_exe().unwrap());
    command
        .args(["--exact", "child", "--ignored", "--nocapture"])
        .env("CHILD_JOB", job)
        .stdout(Stdio::piped());
    command
}

fn answer_of(child: Child) -> String {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}: {text}", output.status);
    serde_json::from_str(
        text.lines().find_map(|line| line.strip_prefix(ANSWER)).expect("no answer"),
    )
    .unwrap()
}

fn ask(command: &mut Command) -> String {
    answer_of(command.spawn().unwrap())
}

/// A folder with `k.cl`, which writes the sum of a header's macro and a given one.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write(
            "k.cl",
            "#include \"value.h\"\nkernel void k(global int* out) { out[0] = VALUE + GIVEN; }",
        );
        project.write("value.h", "#define VALUE 1");
        project
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn run(&self) -> Command {
        let mut command = job("run k.cl");
        command
            .current_dir(self.0.path())
            .env("CLINCH_CACHE_DIR", "cache")
            .env_remove("CLINCH_CACHE");
        command
    }
}
