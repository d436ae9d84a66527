//! A scratch folder to run the command in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use clinch::bytemuck::{Pod, cast_slice};
use clinch::{Device, DeviceInfo};
use tempfile::TempDir;

pub const SUBTRACT: &str = "run k.cl subtract --global 2";

pub struct Folder {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

pub struct Outcome {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

/// Tests reach OpenCL only through this and `all_devices`, which save the environment first.
pub fn best_device() -> Device {
    test_support::save_drivers();
    Device::best().unwrap()
}

pub fn all_devices() -> Vec<Device> {
    test_support::save_drivers();
    Device::all().unwrap()
}

pub fn device() -> DeviceInfo {
    best_device().info().clone()
}

/// The command beside this test's binary, if both were carried elsewhere, or else cargo's.
pub fn binary() -> PathBuf {
    let beside = std::env::current_exe().unwrap().with_file_name("clinch");
    match beside.is_file() {
        true => beside,
        false => env!("CARGO_BIN_EXE_clinch").into(),
    }
}

impl Folder {
    /// A folder with `source` in `k.cl`.
    pub fn with(source: &str) -> Self {
        let folder = Self { folder: TempDir::new().unwrap(), variables: Vec::new() };
        folder.write("k.cl", source);
        folder
    }

    /// A folder with the usual kernels, which are built once for all tests.
    pub fn new() -> Self {
        static BUILT: Once = Once::new();
        let folder = Self::with(include_str!("kernels.cl"));
        BUILT.call_once(|| drop(folder.run("run k.cl bytes --global 0 raw=[]")));
        folder
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.folder.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split at spaces; `·` stands for a space within an argument.
    pub fn command(&self, line: &str) -> Command {
        let mut command = test_support::command(binary());
        command.args(line.split_whitespace().map(|word| word.replace('·', " ")));
        command.current_dir(self.folder.path());
        command.env("CLINCH_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cli-cache"));
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR").envs(self.variables.clone());
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// The standard output of a success.
    #[track_caller]
    pub fn out(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}\n{}{}", outcome.out, outcome.err);
        outcome.out
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> String {
        let text = self.out(&format!("{line} --json"));
        serde_json::from_str::<serde_json::Value>(&text).unwrap();
        text.trim_end().to_owned()
    }

    /// The standard error of a fault, without its first `error: `.
    #[track_caller]
    pub fn fault(&self, line: &str) -> String {
        let Outcome { status, out, err } = self.run(line);
        assert_eq!((status, out.as_str()), (Some(1), ""), "{line}\n{err}");
        err.split_once("error: ").unwrap().1.trim_end().to_owned()
    }

    /// The first line of a fault, which leaves out the source that it quotes.
    #[track_caller]
    pub fn headline(&self, line: &str) -> String {
        self.fault(line).lines().next().unwrap().to_owned()
    }

    /// A fault in one value, without the parameter's name and type.
    #[track_caller]
    pub fn reason(&self, line: &str) -> String {
        self.fault(line).split_once("`, but ").unwrap().1.to_owned()
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// A version 1 file with this header, padded as NumPy pads it.
pub fn npy_with(header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() + 11).next_multiple_of(64) - 10;
    let text = format!("{header}{}\n", " ".repeat(length - header.len() - 1));
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], text.as_bytes(), data].concat()
}

pub fn npy<T: Pod>(descr: &str, shape: &str, data: &[T]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
    npy_with(&header, cast_slice(data))
}
