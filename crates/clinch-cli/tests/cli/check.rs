//! `clinch check`.

use crate::support::{Folder, best_device};

fn on_device(rest: &str) -> String {
    format!("check k.cl --device {} {rest}", best_device().index())
}

#[test]
fn all_faults_are_shown_at_once_without_a_driver() {
    let folder = Folder::with(
        "kernel void a(size_t n) {}\n/// @clinch len(y) > 0\nkernel void b(global int* x) {}",
    )
    .env("CLINCH_OPENCL_LIBRARY", "no-such-library")
    .env("CLINCH_DEVICE", "gpu");
    let fault = folder.fault("check k.cl");
    for part in [
        "1 | kernel void a(size_t n) {}",
        "2 | /// @clinch len(y) > 0",
        "error: `k.cl` has 2 errors",
    ] {
        assert!(fault.contains(part), "{part} is not in {fault}");
    }
    assert_eq!(folder.fault("check none.cl"), "cannot read `none.cl`: there is no such file");
    folder.write("k.cl", "kernel void a(uint n) {}");
    assert_eq!(
        folder.out("check k.cl"),
        "k.cl: 1 kernel, no errors found (`--device` has a driver compile it too)\n"
    );
}

#[test]
fn a_syntax_error_in_a_body_is_a_warning_without_a_driver() {
    let source = |end| format!("kernel void a(global int* x) {{\n  x[0] = 1{end}\n  x[1] = 2;\n}}");
    let outcome = Folder::with(&source("")).run("check k.cl");
    assert_eq!(outcome.status, Some(0));
    for part in ["warning: clinch cannot read this function", "expected `;`", "k.cl:3:3"] {
        assert!(outcome.err.contains(part), "{part} is not in {}", outcome.err);
    }
    assert_eq!(Folder::with(&source(";")).run("check k.cl").err, "");
}

#[test]
fn a_device_compiles_the_bodies() {
    let fault =
        Folder::with("kernel void a(global int* x) {\n  x[0] = missing;\n}").fault(&on_device(""));
    assert!(fault.contains("k.cl:2:") && fault.contains("missing"), "{fault}");
}

#[test]
fn the_log_and_the_binary_can_be_had() {
    let folder = Folder::with("#warning mind the gap\nkernel void a(global int* x) { x[0] = 1; }");
    let shown = folder.out(&on_device("--log --binary k.bin"));
    let (summary, log) = shown.split_once('\n').unwrap();
    assert_eq!(summary, format!("k.cl: 1 kernel, built on {}", best_device()));
    // rusticl keeps no log of a build that succeeds.
    let expected = match crate::support::device().platform() {
        "rusticl" => "The build log is empty.",
        _ => "mind the gap",
    };
    assert!(log.contains(expected), "{log}");
    assert!(folder.read("k.bin").len() > 100);
}

#[test]
fn bindings_that_would_not_load_are_a_warning() {
    // Bindings are generated for OpenCL 1.2 with `double`, and some devices are exactly that.
    let folder = Folder::with(
        "#if __OPENCL_VERSION__ == 120 && defined(cl_khr_fp64)\ntypedef int cell;\n#else\ntypedef long cell;\n#endif\n\
         kernel void k(global cell* x) {}",
    );
    let device = crate::support::device();
    let differs = !device.version().starts_with("OpenCL 1.2") || !device.has_fp64();
    let outcome = folder.run(&on_device(""));
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    let warning = "warning: generated bindings will not load on this device, where an `#if` changes `k`\n  \
                   bindings: k(global int* x)\n  device:   k(global long* x)\n";
    assert_eq!(outcome.err, if differs { warning } else { "" });
}
