//! Generated code under the strictest lints.

use std::path::Path;

use crate::toolchain::{Scratch, succeed};

/// Asserts that a library of these modules passes clippy and rustdoc, and holds no doctest.
#[track_caller]
fn assert_clean(modules: &str) {
    let scratch = Scratch::new();
    let source = scratch.write(
        "lib.rs",
        &format!(
            "//! Bindings.\n\
             #![forbid(unsafe_code, missing_docs)]\n\
             #![deny(warnings, rust_2018_idioms, missing_debug_implementations, unreachable_pub)]\n\
             #![deny(unused_qualifications, clippy::pedantic, clippy::nursery)]\n\
             {modules}"
        ),
    );
    succeed(
        scratch.command("clippy-driver", &source).args(["--crate-type=lib", "--emit=metadata"]),
    );
    succeed(&mut scratch.command("rustdoc", &source));
    let doctests =
        succeed(scratch.command("rustdoc", &source).args(["--test", "--test-args=--list"]));
    assert!(doctests.contains("0 tests"), "{doctests}");
}

#[test]
fn bindings_cause_no_warning() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bindings/kernels");
    let include = folder.join("include");
    let mut modules = String::new();
    for name in ["names", "records", "parameters", "options"] {
        let file = folder.join(name).with_extension("cl");
        modules += &format!(
            "clinch::kernels!(pub mod {name} = {file:?}, include({include:?}));\n\
             clinch::kernels!(mod unused_{name} = {file:?}, include({include:?}));\n"
        );
    }
    let (file, choices) = (folder.join("waves.cl"), "generic(REAL = [float, double])");
    modules += &format!(
        "clinch::kernels!(pub mod waves = {file:?}, {choices});\n\
         clinch::kernels!(mod unused_waves = {file:?}, {choices}, use(Job = waves::Job, Point = waves::Point));\n"
    );
    let file = folder.join("options.cl");
    assert_clean(&format!(
        "{modules}clinch::kernels!(pub mod shared = {file:?}, include({include:?}), \
         use(Atom = options::Atom, Atoms = options::Atoms));"
    ));
}

/// There are 2^40 paths from the outermost types to the innermost.
#[test]
fn deeply_shared_types_do_not_hang_the_macro() {
    let mut text =
        "typedef int U0; typedef float V0; typedef struct { local int* p; } B0;".to_owned();
    for (inner, outer) in (0..40).zip(1..) {
        text += &format!(
            "typedef union {{ U{inner} a; V{inner} b; }} U{outer};\n\
             typedef union {{ U{inner} a; V{inner} b; }} V{outer};\n\
             typedef struct {{ B{inner} a, b; }} B{outer}; typedef B{outer} Alias{outer};\n"
        );
    }
    let scratch = Scratch::new();
    scratch.write("k.cl", &text);
    let source = scratch.write(
        "lib.rs",
        "clinch::kernels!(pub mod k = \"k.cl\"); const _: () = assert!(size_of::<k::U40>() == 4);",
    );
    succeed(scratch.command("rustc", &source).args(["--crate-type=lib", "--emit=metadata"]));
}

#[test]
fn comments_and_checks_become_documentation() {
    let scratch = Scratch::new();
    scratch.write(
        "k.cl",
        "/// Gathers x[index[i]].\n\
         /// @clinch len(x) >= n\n\
         kernel void gather(global const int* x, global const int* index, global int* out, uint n) {\n\
             out[index[get_global_id(0)]] = x[index[get_global_id(0)] % n];\n\
         }",
    );
    let source = scratch.write("lib.rs", "clinch::kernels!(pub mod k = \"k.cl\");");
    succeed(&mut scratch.command("rustdoc", &source));
    let page = std::fs::read_to_string(scratch.path().join("lib/k/struct.Kernels.html")).unwrap();
    for text in [
        "Gathers x[index[i]].",
        "<code>k.cl:3</code>",
        "<code>len(x) &gt;= n</code> (contract)",
        "<code>len(index) &gt;= global_size(0)</code> (inferred)",
        "every access is proved at the launch or checked on the device",
    ] {
        assert!(page.contains(text), "no {text:?} in:\n{page}");
    }
}
