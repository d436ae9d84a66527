//! Threads, children, queues, and the ways in which a program ends.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use test_support::skips;

use crate::support::{Folder, GOOD, ONE_PAST, is_pocl, sanitize};

#[test]
fn a_crash_leaves_the_report() {
    let run = sanitize("-- process crash 5");
    assert_eq!(run.checked(1).overran(3, 1).status, Some(128 + libc::SIGABRT));
}

#[test]
fn a_program_that_never_waits_is_reported_while_it_runs_and_can_be_interrupted() {
    let folder = Folder::new();
    let mut child = folder.sanitizer("-- process hang 5").stderr(Stdio::piped()).spawn().unwrap();
    let (mut stderr, mut text) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    stderr.read_line(&mut text).unwrap();
    // SAFETY: it is our child, and has not been waited for.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    stderr.read_to_string(&mut text).unwrap();
    let run = folder.finish(child.wait_with_output().unwrap());
    assert!(
        text.starts_with("error: `gather` read `table[8]`") && text.ends_with("checked; 1 fault\n")
    );
    assert_eq!(run.overran(3, 1).status, Some(128 + libc::SIGTERM));
}

#[test]
fn a_launch_just_before_the_exit_is_read() {
    // PoCL may crash if the process exits while it compiles, with or without the tool.
    sanitize("-- process once 5");
    sanitize("-- process no-wait 5").checked(1).overran(3, 1);
}

#[test]
fn a_fault_that_repeats_is_counted_in_constant_memory() {
    let run = sanitize("-- process repeat 5");
    run.checked(20_000).overran(3, 20_000);
    assert_eq!(run.err.matches("table[8]").count(), 1);
    assert!(run.err.contains("occurred 20000 times"));
    // A launch that was never let go would hold over 200 bytes.
    assert!(run.out.trim().parse::<u64>().unwrap() < 2500, "it grew by {} KiB", run.out);
}

#[test]
fn threads_and_their_queues_are_followed() {
    sanitize("-- process threads 5").checked(200).overran(3, 200);
}

#[test]
fn children_are_followed_and_merged() {
    let run = sanitize("-- sh -c $0·once·5·&·$0·once·5;·wait process");
    run.checked(2).overran(3, 2);
}

/// The folder of vendor files through which these tests reach their device.
fn vendors() -> String {
    std::env::var("OCL_ICD_VENDORS").unwrap_or_else(|_| "/etc/OpenCL/vendors".to_owned())
}

#[test]
fn a_driver_that_a_script_names_is_reached() {
    if skips(!is_pocl(), "the test names PoCL's vendor file") {
        return;
    }
    let line = format!("-- env OCL_ICD_VENDORS={}/ process once 5", vendors());
    sanitize(&line).checked(1).overran(3, 1);
}

#[test]
fn building_a_twin_leaves_the_programs_random_numbers_alone() {
    let folder = Folder::new();
    let run = folder.sanitize("-- env CLINCH_CACHE_DIR=cache CUDA_CACHE_DISABLE=1 process random");
    run.checked(1).printed(&folder.plainly("process random"));
}

#[test]
fn platforms_keep_their_numbers() {
    if skips(!is_pocl(), "the test names PoCL's vendor file") {
        return;
    }
    let folder = Folder::new();
    folder.plainly(&format!("cp -r {} vendors", vendors()));
    folder.plainly("cp vendors/pocl.icd vendors/again.icd");
    let plain =
        folder.plainly("OCL_ICD_VENDORS=./vendors/ OCL_ICD_PLATFORM_SORT=none process platforms");
    let mut command = folder.sanitizer("-- process platforms");
    command.env("OCL_ICD_VENDORS", "./vendors/").env("OCL_ICD_PLATFORM_SORT", "none");
    folder.finish(command.output().unwrap()).printed(&plain);
}

#[test]
fn a_loader_without_layers_is_reached() {
    sanitize("-- env -u OPENCL_LAYERS process once 5").checked(1).overran(3, 1);
}

#[test]
fn a_launch_behind_a_user_event_holds_up_no_other_wait() {
    sanitize("-- process user-event 5").checked(2).printed(ONE_PAST).overran(3, 2);
}

#[test]
fn a_callback_may_release_a_queue_that_has_launches_left() {
    assert_eq!(sanitize("-- process callback 5").checked(3).overran(3, 2).status, Some(1));
}

#[test]
fn other_queues_contexts_and_tasks() {
    sanitize("-- process out-of-order 5").checked(1).printed(ONE_PAST).overran(3, 1);
    sanitize("-- process contexts").checked(2).printed(&GOOD.repeat(2)).is_clean();
    sanitize("-- process task 8").checked(1).printed("0\n").overran(3, 1);
}
