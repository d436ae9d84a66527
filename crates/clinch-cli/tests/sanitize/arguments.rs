//! The C API's classic mistakes.

use crate::support::{Run, sanitize};

/// The one fault of a case is about this parameter, says this, and has this in its fix.
#[track_caller]
fn finds(case: &str, array: Option<&str>, message: &str, fix: &str) -> Run {
    let run = sanitize(&format!("-- arguments {case}"));
    let fault = run.fault();
    assert_eq!((fault["kind"].as_str(), fault["array"].as_str()), (Some("arguments"), array));
    assert!(fault["message"].as_str().unwrap().contains(message), "{fault:#}");
    assert!(fault["fix"].as_str().unwrap().contains(fix), "{fault:#}");
    assert_eq!(run.status, Some(1));
    run
}

#[test]
fn correct_arguments_pass() {
    let run = sanitize("-- arguments correct");
    run.checked(1).printed("0 2 4\n").is_clean();
    assert_eq!(run.report["warnings"].as_array().unwrap().len(), 0);
}

#[test]
fn a_wrong_size() {
    let message = "argument 2 of `scale`: `n` is `int`, of 4 bytes, but was given 8";
    let run = finds(
        "pointer-size",
        Some("n"),
        message,
        "clSetKernelArg(kernel, 2, sizeof(cl_int), &value)",
    );
    assert!(run.err.contains("set from main ("));
    finds("array-size", Some("n"), "of 4 bytes, but was given 4194304", "sizeof(cl_int)")
        .printed("-51\n0 2 4\n");
    finds("unset-for-its-size", Some("seed"), "of 8 bytes, but was given 4", "sizeof(cl_ulong)");
    finds(
        "struct-size",
        Some("params"),
        "of 32 bytes, but was given 20",
        "`cl_float4 weights` at 16",
    );
}

#[test]
fn what_is_no_buffer_gets_an_error_in_place_of_a_crash() {
    for (case, status) in [
        ("scalar-for-buffer", -51),
        ("array-size-for-buffer", -51),
        ("host-pointer", -38),
        ("wide-scalar", -38),
        ("queue-for-buffer", -38),
    ] {
        let run = finds(
            case,
            Some("in"),
            "`in` is `global int*`, but was given a value",
            "clCreateBuffer",
        );
        run.printed(&format!("{status}\n0 2 4\n"));
    }
    finds("no-address", Some("in"), "not its address", "&buffer").printed("-38\n0 2 4\n");
    finds("released", Some("in"), "has been released", "clReleaseMemObject");
}

#[test]
fn a_buffer_in_the_wrong_place() {
    finds(
        "buffer-for-scalar",
        Some("seed"),
        "`seed` is `ulong`, but was given a buffer",
        "global ulong*",
    );
    finds(
        "buffer-for-local",
        Some("scratch"),
        "was given a buffer",
        "count * sizeof(cl_int), NULL",
    );
    finds("handle-in-value", Some("params"), "holds a `cl_mem` at byte 16", "of its own");
    finds("handle-in-buffer", Some("list"), "stored a `cl_mem` in it at byte 0", "of its own");
}

#[test]
fn a_buffer_that_may_not_be_written() {
    finds("read-only", Some("out"), "created read-only", "CL_MEM_READ_WRITE");
    finds("mapped", Some("out"), "has it mapped", "clEnqueueUnmapMemObject");
    finds("restrict", Some("in"), "`in` is `restrict`, but overlaps `out`", "its own memory");
    finds("shifted", Some("in"), "`in` is `restrict`, but overlaps `out`", "its own memory");
}

#[test]
fn a_launch_that_the_device_cannot_take() {
    finds("local-memory", None, "of local memory", "shorter").printed("-5\n");
    finds("undivided", None, "3 does not divide the global size 8", "`global_work_size` up to 9");
    finds("unset", Some("seed"), "nothing is given for `seed`", "clSetKernelArg(kernel, 4")
        .printed("-52\n");
    finds("index", None, "argument 8 of `scale` was set, but it has 8 parameters", "from 0");
}

#[test]
fn an_array_shorter_than_the_launch_is_one_fault_under_either_check() {
    for (checks, kind, count) in [("bounds,arguments", "bounds", 2), ("arguments", "arguments", 1)]
    {
        let run = sanitize(&format!("--checks={checks} -- arguments short"));
        let found = ["kind", "array", "line", "count", "length"].map(|name| &run.fault()[name]);
        assert_eq!(serde_json::json!(found), serde_json::json!([kind, "in", 6, count, 6]));
        assert!(run.err.contains("at least `8 * sizeof(cl_int)`"));
    }
}

#[test]
fn a_short_array_of_structs_is_told_the_devices_layout() {
    let fix = sanitize("-- programs structs").fault()["fix"].to_string();
    assert!(fix.contains("16 bytes with `cl_int id` at 0, `cl_int2 place` at 8"), "{fix}");
}

#[test]
fn a_buffer_that_ends_within_its_last_struct_fails_only_past_its_end() {
    let run = sanitize("-- programs cut");
    run.checked(1).printed("10 10 10 10\n").is_clean();
    assert_eq!(run.report["warnings"][0]["array"], "table");
    assert_eq!(sanitize("-- programs cut 1").fault()["line"], 4);
}

#[test]
fn an_integer_for_a_float_is_only_a_warning() {
    let run = sanitize("-- arguments integer-for-float");
    run.is_clean();
    assert_eq!(run.report["warnings"][0]["array"], "by");
    assert_eq!(run.last_line(), "clinch: 1 of 1 launch checked; no faults, 1 warning");
}

#[test]
fn restrict_parameters_may_have_two_parts_of_one_buffer() {
    let run = sanitize("-- arguments halves");
    run.printed("8 10 12\n");
    assert_eq!(run.err, "clinch: 1 of 1 launch checked; no faults\n");
}

#[test]
fn a_read_only_buffer_may_stand_in_for_an_output_that_is_not_written() {
    sanitize("-- arguments read-only-unused").checked(1).is_clean();
}

#[test]
fn they_are_not_checked_unless_asked_for() {
    sanitize("--checks bounds -- arguments read-only").checked(1).is_clean();
}
