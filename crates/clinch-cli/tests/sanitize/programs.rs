//! Programs from source, parts and binaries, and each kind of memory.

use crate::support::{Folder, GOOD, ONE_PAST, Run, sanitize};

/// Runs with a cache of clinch's that is the folder's own.
fn afresh(folder: &Folder, line: &str) -> Run {
    let mut command = folder.sanitizer(line);
    folder.finish(command.env("CLINCH_CACHE_DIR", folder.path("clinch")).output().unwrap())
}

#[test]
fn a_cache_that_was_filled_under_the_tool_works_with_and_without_it() {
    let folder = Folder::new();
    afresh(&folder, "-- programs cache").checked(1).printed(GOOD).is_clean();
    afresh(&folder, "-- programs binary 5").printed(&format!("loaded\n{ONE_PAST}")).overran(3, 1);
    assert_eq!(folder.plainly("programs binary"), format!("loaded\n{GOOD}"));
}

#[test]
fn a_cache_from_before_is_checked_and_left_as_it_was() {
    let folder = Folder::new();
    folder.plainly("programs cache");
    let binary = std::fs::read(folder.path("cache.bin")).unwrap();

    let run = afresh(&folder, "-- programs binary");
    run.printed(&format!("loaded\n{GOOD}")).is_clean();
    assert!(run.report["skipped"][0]["reason"].as_str().unwrap().contains("from a binary"));

    afresh(&folder, "-- programs cache 5").printed(&format!("loaded\n{ONE_PAST}")).overran(3, 1);
    assert!(std::fs::read(folder.path("cache.bin")).unwrap() == binary);
}

#[test]
fn linked_parts_keep_their_own_macros_and_static_names() {
    sanitize("-- programs link").checked(1).printed("220 222 224 226\n").is_clean();
    sanitize("-- programs link 5").overran(4, 1);
}

#[test]
fn includes_and_options_are_those_of_the_build() {
    let folder = Folder::new();
    let body =
        "kernel void gather(global const int* table, global const int* ids, global int* out) {
        out[get_global_id(0)] = SCALE * PLUS(table[ids[get_global_id(0)]]); }";
    std::fs::create_dir(folder.path("inc")).unwrap();
    std::fs::write(folder.path("inc/body.h"), body).unwrap();
    let run = folder.sanitize("-- programs include 5");
    assert_eq!(run.printed("46 49 52 1\n").overran(2, 1).fault()["file"], "inc/body.h");
}

#[test]
fn the_source_is_read_with_the_devices_macros() {
    sanitize("-- programs macros 5").printed(ONE_PAST).overran(3, 1);
}

#[test]
fn what_cannot_be_checked_runs_as_written_and_is_listed() {
    let run = sanitize("-- programs unreadable");
    run.printed(&format!("0 1 0 1\n{GOOD}")).is_clean();
    assert_eq!(run.last_line(), "clinch: 1 of 2 launches checked; no faults");
    assert_eq!(run.report["skipped"][0]["kernel"], "gather");
    assert!(run.err.contains("skipped `gather` (1 launch): it is recursive (<source>:1)"));
}

#[test]
fn a_line_directive_names_the_file_and_line() {
    let run = sanitize("-- programs pasted 5");
    assert_eq!(run.overran(42, 1).fault()["file"], "kernels/gather.cl");
    assert!(run.err.contains("`#line` puts this at kernels/gather.cl:42"));
}

#[test]
fn a_size_t_is_as_wide_as_the_device_has_it() {
    let run = sanitize("-- programs wide 1");
    assert_eq!(run.checked(1).printed("12 14 16 0\n").fault()["length"], 4);
}

#[test]
fn a_fault_that_was_not_asked_for_leaves_its_launch_unchecked() {
    let run = sanitize("--checks division -- process once 5");
    run.is_clean();
    assert_eq!(run.last_line(), "clinch: 0 of 1 launch checked; no faults");
    assert!(run.err.contains("a fault for `bounds` hid any other"));
}

#[test]
fn a_sub_buffer_ends_before_its_parent() {
    sanitize("-- programs sub-buffer 5").printed(ONE_PAST).overran(3, 1);
}

#[test]
fn an_image_ends_unless_its_sampler_clamps() {
    sanitize("-- programs image 5").overran(2, 1);
    sanitize("-- programs image 5 clamp").checked(1).printed("15 16 17 17\n").is_clean();
}

#[test]
fn pointers_are_followed_through_shared_virtual_memory() {
    sanitize("-- programs shared").checked(1).printed(GOOD).is_clean();
    assert_eq!(sanitize("-- programs shared 5").printed(ONE_PAST).fault()["line"], 3);
}

#[test]
fn a_pointer_into_shared_virtual_memory_reaches_its_whole_allocation() {
    sanitize("-- programs middle -3").checked(1).printed("7 8 9 10\n").is_clean();
    sanitize("-- programs middle 0 fixed").checked(1).printed("8 9 10 11\n").is_clean();
    sanitize("-- programs middle 5").printed(ONE_PAST).overran(3, 1);
    assert_eq!(sanitize("-- programs middle -4").printed("0 7 8 9\n").fault()["index"], -4);
}

#[test]
fn an_image_of_a_buffer_ends_at_its_width() {
    sanitize("-- programs buffer-image 5").checked(1).printed("48 52 56 28\n").overran(1, 1);
}

#[test]
fn a_printf_with_the_wrong_conversion_is_no_reason_to_skip() {
    assert!(sanitize("-- programs printf 5").checked(1).overran(2, 1).out.contains("3\n"));
}

#[test]
fn a_buffer_is_followed_until_it_is_filled() {
    sanitize("--checks all -- programs blank 2").checked(2).printed("1 2 3\n").is_clean();
    let run = sanitize("--checks uninitialized -- programs blank 4");
    assert_eq!(run.fault()["kind"], "uninitialized");
    assert!(run.err.contains("`table[7]`"));
    sanitize("-- programs blank 4").is_clean();
}

#[test]
fn each_launch_starts_with_a_clean_shadow() {
    sanitize("--checks races -- programs race").checked(2).printed(&GOOD.repeat(2)).is_clean();
    let run = sanitize("--checks races -- programs race 1");
    assert_eq!((&run.fault()["kind"], &run.fault()["array"]), (&"races".into(), &"out".into()));
}
