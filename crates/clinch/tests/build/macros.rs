//! A source is read with the macros that the device's compiler really has.

use std::path::Path;

use clinch::{BuildOptions, Kernel, Program};

use crate::support::{assert_mentions, buffer, build_on, device};

clinch::kernels!(mod computed = "tests/build/macros/computed_include/k.cl");

/// The kernel `k` of a file, as it is written and with checks. Every compiler here is a clang.
fn both_ways(path: impl AsRef<Path>) -> [Kernel; 2] {
    let (path, options) = (Path::new("tests/build/macros").join(path), BuildOptions::new());
    // SAFETY: these kernels index by a constant or by the global id.
    let as_written = unsafe { Program::open(&device(), &path, &options) };
    [as_written, Program::open_checked(&device(), &path, &options)]
        .map(|program| program.unwrap().kernel("k").unwrap())
}

#[track_caller]
fn assert_gives(path: impl AsRef<Path>, items: usize, expected: [i32; 2]) {
    for kernel in both_ways(path) {
        let mut p = buffer(&[0; 2]);
        kernel.launch(items, &mut p).unwrap();
        assert_eq!(p.to_vec().unwrap(), expected);
    }
}

#[test]
fn a_computed_include_follows_the_devices_macros() {
    assert_gives("computed_include/k.cl", 1, [2, 2]);
    assert_gives("computed_include/computed2.cl", 1, [2, 0]);
}

#[test]
fn bindings_follow_a_computed_include_too() {
    // SAFETY: the kernel indexes by constants.
    for kernels in [unsafe { computed::load(&device()) }, computed::load_checked(&device())] {
        let mut p = buffer(&[0; 2]);
        kernels.unwrap().k(1, &mut p).unwrap();
        assert_eq!(p.to_vec().unwrap(), [2, 2]);
    }
}

#[test]
fn a_built_in_may_be_a_macro() {
    // Compilers differ in this, and a kernel as written shows what this one does.
    let source = "kernel void k(global int* p) {\n#ifdef as_float\n*p = 1;\n#endif\n}";
    let (asking, mut answer) = (build_on(&device(), source, &BuildOptions::new()), buffer(&[0]));
    asking.unwrap().kernel("k").unwrap().launch(1, &mut answer).unwrap();
    if answer.to_vec().unwrap() == [1] {
        return assert_gives("builtin_macro.cl", 2, [1, 1]);
    }
    for kernel in both_ways("builtin_macro.cl") {
        assert_mentions(&kernel.launch(2, &mut buffer(&[0; 2])).unwrap_err(), &["needs 101"]);
    }
}

#[test]
fn guarded_headers_in_a_branch_of_the_devices_are_each_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    for n in 0..30 {
        let includes: String = (0..n).map(|i| format!("#include \"h{i}.h\"\n")).collect();
        let guarded = format!(
            "#ifndef H{n}\n#define H{n}\n{includes}int f{n}(void) {{ return {n}; }}\n#endif\n"
        );
        write(&format!("h{n}.h"), &format!("#pragma OPENCL FP_CONTRACT ON\n{guarded}"));
    }
    write(
        "k.cl",
        "#ifdef __clang__\n#include \"h29.h\"\n#endif\nkernel void k(global int* p) { p[0] = f29(); }",
    );
    assert_gives(folder.path().join("k.cl"), 1, [29, 0]);
}

#[test]
fn a_signature_that_the_device_chooses_takes_a_view() {
    for kernel in both_ways("view_signature.cl") {
        let mut p = buffer(&[0; 6]);
        kernel.launch(2, p.slice_mut(4..).unwrap()).unwrap();
        assert_eq!(p.to_vec().unwrap(), [0, 0, 0, 0, 4, 4]);
    }
}
