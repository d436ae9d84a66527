//! Runs rustc, clippy and rustdoc against the clinch that cargo built for these tests, so that no
//! dependency is compiled a second time.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

/// The arguments that let a crate use clinch.
pub static LIBRARY: LazyLock<Vec<OsString>> = LazyLock::new(|| {
    let test = std::env::current_exe().unwrap();
    let profile = test.ancestors().find(|folder| folder.join("build").is_dir()).unwrap();
    let mut libraries = Vec::new();
    for folder in ["deps", "build"] {
        find_libraries(&profile.join(folder), &mut libraries);
    }
    let mut folders: Vec<&Path> = libraries.iter().map(|path| path.parent().unwrap()).collect();
    folders.sort();
    folders.dedup();
    let search: Vec<OsString> = folders.iter().map(|path| joined("-Ldependency=", path)).collect();

    // Cargo has just brought one of these up to date, so the newest that this rustc reads is too.
    libraries.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("libclinch-"));
    libraries.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
    let probe = Scratch::new();
    probe.write("probe.rs", "pub use clinch::Device;");
    let arguments =
        |path: &PathBuf| [search.clone(), vec![joined("--extern=clinch=", path)]].concat();
    let works = |arguments: &Vec<OsString>| {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(probe.path()).args(arguments);
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "probe.rs"]);
        rustc.output().unwrap().status.success()
    };
    libraries.iter().rev().map(arguments).find(works).expect("no clinch library beside this test")
});

fn joined(prefix: &str, path: &Path) -> OsString {
    [prefix.as_ref(), path.as_os_str()].into_iter().collect()
}

fn find_libraries(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.unwrap().path();
        let extension = path.extension().unwrap_or_default();
        if extension == "rlib" || extension == std::env::consts::DLL_EXTENSION {
            found.push(path);
        } else if extension.is_empty() && path.is_dir() {
            find_libraries(&path, found);
        }
    }
}

/// A folder for a test's sources and output.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    /// `tool` applied to `source`, whose folder stands for the crate's.
    pub fn command(&self, tool: &str, source: &Path) -> Command {
        let mut command = Command::new(tool);
        command.env("CARGO_MANIFEST_DIR", source.parent().unwrap());
        command.args(&*LIBRARY).arg("--edition=2024").arg(source);
        command.arg("--out-dir").arg(self.path());
        command
    }

    /// Builds `source` and runs it.
    #[track_caller]
    pub fn build_and_run(&self, source: &Path) {
        succeed(self.command("rustc", source).arg("--crate-name=program"));
        succeed(&mut Command::new(self.path().join(format!("program{EXE_SUFFIX}"))));
    }
}

/// Runs `command`, which must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    stdout.into_owned()
}
