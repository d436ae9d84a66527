//! `clinch header`: its headers under gcc and clang, as C99 and C++11, and on the device.

mod building;
mod compiling;
mod generated;
mod running;
#[allow(dead_code, reason = "the command's other tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::path::{Path, PathBuf};

use support::{Folder, Outcome};

const GCC: &str = "gcc -std=c99";
const GXX: &str = "g++ -std=c++11 -x c++";
const CLANG: &str = "clang -std=c99";
const CLANGXX: &str = "clang++ -std=c++11 -x c++";
const COMPILERS: [&str; 4] = [GCC, GXX, CLANG, CLANGXX];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn program(name: &str) -> PathBuf {
    in_repository("crates/clinch-cli/tests/header/programs").join(name)
}

impl Folder {
    /// Writes NAME.h for NAME.cl.
    fn header(&self, source: &Path) {
        let header = Path::new(source.file_name().unwrap()).with_extension("h");
        succeeded(Outcome::of(self.command("header -o").arg(header).arg(source)));
    }

    /// Runs another program here. `line` is split at spaces.
    fn tool(&self, line: &str, arguments: &[&Path]) -> Outcome {
        let mut words = line.split(' ');
        let mut command = test_support::command(words.next().unwrap());
        // Oclgrind's library holds an LLVM of its own, which stops clang.
        command.env_remove("LD_PRELOAD");
        Outcome::of(command.current_dir(self.path("")).args(words).args(arguments))
    }

    /// Compiles with the warnings that a header must not give.
    fn compile(&self, compiler: &str, source: &Path) -> Outcome {
        let helpers = in_repository("examples/c");
        let line = format!("{compiler} -Wall -Wextra -pedantic -o program -I. -I");
        self.tool(&line, &[&helpers, source, "-lOpenCL".as_ref()])
    }

    /// Builds a program without a word from the compiler, and runs it on the tests' device.
    #[track_caller]
    fn build_and_run(&self, compiler: &str, source: &Path) -> String {
        let compiled = self.compile(compiler, source);
        assert_eq!((compiled.status, compiled.err.as_str()), (Some(0), ""), "{compiler}");
        self.run_on_device("program")
    }

    #[track_caller]
    fn run_on_device(&self, program: &str) -> String {
        let mut command = test_support::command(self.path(program));
        let outcome = Outcome::of(command.arg(support::device().name()));
        // Oclgrind reports a bad access and carries on.
        assert!(!outcome.err.contains("Invalid"), "{}", outcome.err);
        succeeded(outcome)
    }
}

#[track_caller]
fn succeeded(outcome: Outcome) -> String {
    assert_eq!(outcome.status, Some(0), "{}{}", outcome.out, outcome.err);
    outcome.out
}
