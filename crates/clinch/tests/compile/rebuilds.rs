//! Cargo notices an edit to a kernel's source.

use std::ffi::OsStr;
use std::process::Command;

use crate::toolchain::{LIBRARY, Scratch, succeed};

#[test]
fn editing_a_file_or_a_header_rebuilds_the_crate() {
    let scratch = Scratch::new();
    scratch.write("Cargo.toml", "[package]\nname = \"edited\"\nedition = \"2024\"\n[workspace]\n");
    scratch.write(
        "src/main.rs",
        r#"clinch::kernels!(mod k = "kernels/k.cl", include("common"));
           fn main() { print!("{} {}", k::IN_FILE, k::IN_HEADER); }"#,
    );
    let file =
        |value| scratch.write("kernels/k.cl", &format!("#include <k.h>\n#define IN_FILE {value}"));
    let header = |value| scratch.write("common/k.h", &format!("#define IN_HEADER {value}"));
    let run = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--offline", "--target-dir=target"]).current_dir(scratch.path());
        succeed(cargo.env("CARGO_ENCODED_RUSTFLAGS", LIBRARY.join(OsStr::new("\x1f"))))
    };

    file(1);
    header(2);
    assert_eq!(run(), "1 2");
    header(3);
    assert_eq!(run(), "1 3");
    file(4);
    assert_eq!(run(), "4 3");
}
