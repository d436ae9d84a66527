//! `clinch doctor`, on the real drivers and on broken ones that the tests make.

use std::process::Command;

use crate::support::{Folder, Outcome, all_devices};

/// Without it `doctor` would rightly report that driver's fault.
const POCL_7_FIX: (&str, &str) = ("POCL_WORK_GROUP_METHOD", "cbs");

/// Oclgrind takes the loader's place when it runs the tests, and these are about the loader.
fn doctor(folder: &Folder) -> Outcome {
    let mut command = folder.command("doctor");
    Outcome::of(command.env_remove("LD_PRELOAD").env_remove("CLINCH_DEVICE").envs([POCL_7_FIX]))
}

/// Builds a shared library from C, and gives its path.
fn library(folder: &Folder, name: &str, source: &str, links: &[&str]) -> String {
    folder.write("library.c", format!("#include <stdlib.h>\n#include <unistd.h>\n{source}"));
    let mut compiler = Command::new("cc");
    compiler.current_dir(folder.path("")).args(["-shared", "-fPIC", "library.c", "-o", name]);
    assert!(compiler.args(links).status().unwrap().success());
    folder.path(name).display().to_string()
}

/// A folder whose own `vendors` stands in for the system's.
fn with_own_vendors() -> Folder {
    let folder = Folder::with("");
    // Some loaders need the last slash.
    let vendors = folder.path("vendors/");
    std::fs::create_dir(&vendors).unwrap();
    folder.env("OCL_ICD_VENDORS", vendors.to_str().unwrap()).env("OCL_ICD_FILENAMES", "")
}

#[track_caller]
fn assert_problems(outcome: &Outcome, parts: &[&str]) {
    assert_eq!(outcome.status, Some(1), "{}", outcome.out);
    for part in parts {
        assert!(outcome.out.contains(part), "`{part}` is not in\n{}", outcome.out);
    }
}

#[test]
fn every_device_runs_the_test_kernel() {
    let shown = Folder::with("").env(POCL_7_FIX.0, POCL_7_FIX.1).out("doctor");
    for device in all_devices() {
        let line = format!("  ok       {}: {device}: ran a test kernel\n", device.index());
        assert!(shown.contains(&line), "{shown}");
    }
    assert!(shown.ends_with("\nEverything works.\n"), "{shown}");
}

#[test]
fn a_compiler_that_breaks_barriers_is_named() {
    // The system's PoCL, whichever driver the other tests use.
    let folder = Folder::with("")
        .env("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
        .env("POCL_EXTRA_BUILD_FLAGS", "-Dbarrier=mem_fence");
    assert_problems(&doctor(&folder), &["barriers gave wrong results", "METHOD=cbs"]);
}

#[test]
fn a_missing_loader_says_what_to_install() {
    let outcome = doctor(&with_own_vendors().env("CLINCH_OPENCL_LIBRARY", "libAbsent.so"));
    assert_problems(
        &outcome,
        &[
            "problem  cannot load the OpenCL library",
            "libAbsent.so",
            "To run on the CPU",
            "there is no vendor file",
        ],
    );
    assert_eq!(outcome.err, "error: found 1 problem\n");
}

#[test]
fn each_faulty_vendor_file_is_named() {
    let folder = with_own_vendors();
    let idle = library(
        &folder,
        "idle.so",
        "void* clGetExtensionFunctionAddress(const char* name) { return 0; }",
        &[],
    );
    folder.write("vendors/idle.icd", &idle);
    folder.write("vendors/absent.icd", "libAbsent.so\n");
    folder.write("vendors/crlf.icd", "libAbsent.so\r\n");
    folder.write("vendors/other.icd", "libm.so.6");
    assert_problems(
        &doctor(&folder),
        &[
            "problem  absent.icd: libAbsent.so does not load: libAbsent.so: cannot open shared object file",
            &format!(
                "Reinstall that driver, or remove {}.",
                folder.path("vendors/absent.icd").display()
            ),
            "problem  crlf.icd holds \"libAbsent.so\\r\\n\"",
            &format!("ok       idle.icd: {idle}: no device, which is normal without its hardware"),
            "problem  other.icd: libm.so.6 does not load: it is not an OpenCL driver",
            "problem  no OpenCL device was found",
        ],
    );
}

#[test]
fn a_driver_that_crashes_does_not_hide_the_others() {
    let folder = with_own_vendors();
    let source = r#"__attribute__((constructor)) static void start(void) { write(2, "bad luck\n", 9); abort(); }"#;
    folder.write("vendors/crash.icd", library(&folder, "crash.so", source, &[]));
    let system = std::env::var("OCL_ICD_VENDORS").unwrap_or("/etc/OpenCL/vendors".to_owned());
    for file in std::fs::read_dir(system).unwrap().flatten() {
        std::fs::copy(file.path(), folder.path("vendors").join(file.file_name())).unwrap();
    }
    assert_problems(
        &doctor(&folder),
        &[
            "crash.so crashed (signal: 6 (SIGABRT)",
            "after saying: bad luck",
            "problem  listing them crashed",
            "with its driver alone: ran a test kernel",
        ],
    );
}

#[test]
fn drivers_that_the_environment_lists_are_tested_too() {
    let folder =
        with_own_vendors().env("OCL_ICD_FILENAMES", "/nowhere/first.so:/nowhere/second.so");
    assert_problems(
        &doctor(&folder),
        &["first.so does not load", "second.so does not load", "unset OCL_ICD_FILENAMES"],
    );
}

#[test]
fn a_driver_that_hangs_is_given_up_on() {
    let folder = with_own_vendors().env("CLINCH_DOCTOR_SECONDS", "1");
    let source = "__attribute__((constructor)) static void start(void) { sleep(100); }";
    folder.write("vendors/hang.icd", library(&folder, "hang.so", source, &[]));
    assert_problems(&doctor(&folder), &["hang.so gave no answer in 1 s"]);
}

#[test]
fn a_device_that_crashes_on_a_kernel_is_named() {
    let folder = Folder::with("");
    let links = ["-Wl,--no-as-needed", "-l:libOpenCL.so.1"];
    let loader = library(&folder, "loader.so", "int clBuildProgram(void) { abort(); }", &links);
    let outcome = doctor(&folder.env("CLINCH_OPENCL_LIBRARY", &loader));
    assert_problems(
        &outcome,
        &["problem  0: ", "): crashed (signal: 6 (SIGABRT)", "Update or reinstall its driver"],
    );
}
