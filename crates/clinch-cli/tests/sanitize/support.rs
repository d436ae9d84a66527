//! Building the C programs, and running them with and without the tool.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Mutex};

use clinch::Device;
use serde_json::Value;
use tempfile::TempDir;

pub const GOOD: &str = "10 11 12 13\n";
/// What `gather` prints for the ids from 5 on: the read that failed gave zero.
pub const ONE_PAST: &str = "15 16 17 0\n";

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    test_support::save_drivers();
    Device::best().unwrap()
});

pub fn is_pocl() -> bool {
    DEVICE.info().platform().contains("Portable")
}

/// Where the programs are built. The test's own folder serves if it was carried to another machine.
fn scratch() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("sanitize-hosts")
}

fn host(name: &str) -> Option<PathBuf> {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let source = match name {
        "arguments" => include_str!("hosts/arguments.c"),
        "process" => include_str!("hosts/process.c"),
        "programs" => include_str!("hosts/programs.c"),
        _ => return None,
    };
    let (mut built, folder) = (BUILT.lock().unwrap(), scratch());
    if built.insert(name.to_owned()) {
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("host.h"), include_str!("hosts/host.h")).unwrap();
        std::fs::write(folder.join(format!("{name}.c")), source).unwrap();
        let mut compiler = Command::new("cc");
        compiler.args(["-g", "-pthread", &format!("{name}.c"), "-lOpenCL", "-o", name]);
        // So that it has an export when it is stripped, as a library does.
        compiler.arg("-Wl,--export-dynamic-symbol=_start");
        assert!(
            compiler.current_dir(&folder).status().unwrap().success(),
            "{name}.c did not build"
        );
    }
    Some(folder.join(name))
}

pub struct Folder(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
    pub report: Value,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The words of `line`, in which a host's name stands for its path, and `·` for a space.
    fn command(&self, program: &Path, line: &str) -> Command {
        let mut command = test_support::command(program);
        let word = |word: &str| host(word).unwrap_or_else(|| word.replace('·', " ").into());
        command.args(line.split_whitespace().map(word)).current_dir(self.0.path());
        command
            .env("DEVICE", DEVICE.info().name())
            .env("CLINCH_CACHE_DIR", scratch().join("cache"));
        command
    }

    pub fn sanitizer(&self, line: &str) -> Command {
        let beside = std::env::current_exe().unwrap().with_file_name("clinch");
        let clinch = if beside.is_file() { beside } else { env!("CARGO_BIN_EXE_clinch").into() };
        self.command(&clinch, &format!("sanitize --report report.json {line}"))
    }

    pub fn sanitize(&self, line: &str) -> Run {
        self.finish(self.sanitizer(line).output().unwrap())
    }

    pub fn finish(&self, output: Output) -> Run {
        let report = std::fs::read(self.path("report.json")).unwrap_or_default();
        let run = Run {
            status: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
            report: serde_json::from_slice(&report).unwrap_or_default(),
        };
        println!("{}{}", run.out, run.err);
        run
    }

    /// What a host prints without the tool.
    pub fn plainly(&self, line: &str) -> String {
        let output = self.command("env".as_ref(), line).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

pub fn sanitize(line: &str) -> Run {
    Folder::new().sanitize(line)
}

impl Run {
    pub fn last_line(&self) -> &str {
        self.err.lines().last().unwrap()
    }

    #[track_caller]
    pub fn checked(&self, launches: u64) -> &Self {
        assert_eq!(
            (&self.report["launches"], &self.report["checked"]),
            (&launches.into(), &launches.into())
        );
        self
    }

    #[track_caller]
    pub fn printed(&self, out: &str) -> &Self {
        assert_eq!(self.out, out);
        self
    }

    #[track_caller]
    pub fn is_clean(&self) {
        assert_eq!((self.status, &self.report["faults"]), (Some(0), &Value::Array(Vec::new())));
    }

    #[track_caller]
    pub fn fault(&self) -> &Value {
        let [fault] = &self.report["faults"].as_array().unwrap()[..] else {
            panic!("{:#}", self.report)
        };
        fault
    }

    /// It found just the read of `table[8]`, at this line and so many times.
    #[track_caller]
    pub fn overran(&self, line: u64, count: u64) -> &Self {
        let found = ["kind", "kernel", "array", "index", "length", "line", "count"]
            .map(|name| &self.fault()[name]);
        assert_eq!(
            serde_json::json!(found),
            serde_json::json!(["bounds", "gather", "table", 8, 8, line, count])
        );
        self
    }
}
