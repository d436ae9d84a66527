//! The report, the options and the exit status.

use crate::support::{Folder, GOOD, ONE_PAST, sanitize};

#[test]
fn a_clean_program_gets_one_line_and_sees_nothing_of_the_tool() {
    let run = sanitize("--strict -- process itself");
    run.checked(1).printed(&format!("{GOOD}3 0\n")).is_clean();
    assert_eq!(run.err, "clinch: 1 of 1 launch checked; no faults\n");
}

#[test]
fn a_fault_shows_its_line_and_the_launch() {
    let run = sanitize("-- process once 5");
    run.checked(1).printed(ONE_PAST).overran(3, 1);
    let expected = "\
error: `gather` read `table[8]`, but `table` has 8 elements (work-item 3)
 --> <source>:3:14
  |
3 |     out[i] = table[ids[i]];
  |              ^^^^^";
    assert!(run.err.starts_with(expected) && run.err.contains("launched from launch ("));
    assert!(run.fault()["host"][0].as_str().unwrap().contains("/host.h:"));
    assert!(run.fault()["file"].is_null());
    assert_eq!((run.status, run.last_line()), (Some(1), "clinch: 1 of 1 launch checked; 1 fault"));
}

#[test]
fn a_stripped_program_gets_addresses_and_no_wrong_names() {
    let folder = Folder::new();
    folder.plainly("strip -o stripped process");
    let run = folder.sanitize("-- ./stripped once 5");
    let frames = run.fault()["host"].as_array().unwrap();
    assert!(frames.iter().all(|frame| frame.as_str().unwrap().starts_with("stripped+0x")));
    assert!(frames.len() > 1);
}

#[test]
fn the_launch_that_failed_is_told_from_others_of_its_kernel() {
    let run = sanitize("-- process two-places 5");
    let host = run.checked(3).overran(3, 1).fault()["host"].to_string();
    assert!(host.contains("guilty (") && host.contains("process.c:") && !host.contains("innocent"));
}

#[test]
fn the_programs_own_status_comes_first() {
    assert_eq!(sanitize("-- process fail 5").overran(3, 1).status, Some(7));
}

#[test]
fn strict_needs_a_launch() {
    for (line, status) in [("-- true", 0), ("--strict -- true", 1)] {
        let run = sanitize(line);
        assert_eq!(
            (run.status, run.last_line()),
            (Some(status), "clinch: 0 of 0 launches checked; no faults")
        );
    }
}

#[test]
fn kernels_are_chosen_by_pattern() {
    sanitize("--kernels other,g*r -- process once 5").overran(3, 1);
    let run = sanitize("--strict --kernels gath -- process once");
    assert_eq!((run.printed(GOOD).status, &run.report["checked"]), (Some(1), &0.into()));
    assert_eq!(run.report["skipped"][0]["reason"], "`--kernels` leaves it out");
}

#[test]
fn wrong_usage_runs_nothing() {
    let folder = Folder::new();
    let run = folder.sanitize("--checks bonds -- touch ran");
    assert!(run.status == Some(2) && run.err.contains("there is no check `bonds`"));
    std::fs::create_dir(folder.path("report.json")).unwrap();
    let run = folder.sanitize("-- touch ran");
    assert!(run.status == Some(1) && run.err.contains("cannot write the report"));
    assert!(!folder.path("ran").exists());
    let run = sanitize("-- ./absent");
    assert!(run.status == Some(127) && run.err.contains("cannot run \"./absent\""));
}

#[test]
fn text_from_the_program_stays_text() {
    let run = sanitize("-- programs hostile 5");
    assert!(run.overran(1, 1).err.contains("[2J"));
    assert!(!run.err.contains(|letter: char| letter.is_control() && letter != '\n'));
}

#[test]
fn nothing_is_left_behind() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("tmp")).unwrap();
    let run = folder.finish(folder.sanitizer("-- ls tmp").env("TMPDIR", "tmp").output().unwrap());
    assert!(run.out.starts_with("clinch-sanitize-"));
    assert_eq!(std::fs::read_dir(folder.path("tmp")).unwrap().count(), 0);
}
