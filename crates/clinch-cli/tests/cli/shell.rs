//! Usage, streams, and the commands that take no file.

use serde_json::Value;

use crate::support::{Folder, Outcome, SUBTRACT, all_devices, best_device};

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::with("");
    for line in [
        "",
        "launch",
        "run k.cl k",
        "run k.cl k --global 1,2,3,4",
        "run k.cl k --global 1.5",
        "run k.cl k --global 1 x",
        "run k.cl k --global 1 --save x.npy",
        "run k.cl k --global 1 --repeat 0",
        "check k.cl --log",
        "check k.cl --std C99",
        "check k.cl --contract len(x)>=1",
        "inspect k.cl --json --rust",
        "completions csh",
    ] {
        let outcome = folder.run(line);
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""), "{line}");
    }
}

#[test]
fn the_first_example_of_the_help_runs() {
    let folder = Folder::new();
    let help = folder.out("run --help");
    let example = help.lines().find_map(|line| line.strip_prefix("  clinch ")).unwrap();
    assert_eq!(
        folder.out(&example.replace("shift.cl", "k.cl").replace('\'', "")),
        "result: 4 × float\n  [0]  -99.0  -98.0  -97.0  -96.0\n"
    );
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            Folder::with("").out(&format!("completions {shell}")).contains("repeat"),
            "{shell}"
        );
    }
}

#[test]
fn colour_is_for_terminals_without_no_color() {
    let is_coloured = |folder: Folder| folder.run("check k.cl").err.contains('\x1b');
    let folder = || Folder::with("#error stop");
    assert!(!is_coloured(folder()));
    assert!(is_coloured(folder().env("CLICOLOR_FORCE", "1")));
    assert!(!is_coloured(folder().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1")));
}

#[test]
fn a_closed_pipe_is_a_quiet_success_that_still_saves() {
    let folder = Folder::new();
    let run = format!("{SUBTRACT} src=[1,2] value=1 result=zeros:2 --save result=r.npy");
    for line in
        ["--help", "completions bash", "inspect k.cl --rust", &run, &format!("{run} --json")]
    {
        let (_, writer) = std::io::pipe().unwrap();
        let outcome = Outcome::of(folder.command(line).stdout(writer));
        assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""), "{line}");
    }
    assert_eq!(folder.names(), ["k.cl", "r.npy"]);
}

#[test]
fn devices_marks_the_best() {
    let (folder, best) = (Folder::with(""), best_device());
    let list: Vec<Value> = serde_json::from_str(&folder.json("devices")).unwrap();
    assert_eq!(list.len(), all_devices().len());
    let marked: Vec<_> = list.iter().filter(|device| device["best"] == true).collect();
    assert_eq!(marked, [&list[best.index()]]);
    assert_eq!(marked[0]["name"], best.info().name());
    assert_eq!(marked[0]["fp64"], best.info().has_fp64());
    let row = format!("* {}  {}", best.index(), best.info().name());
    assert!(folder.out("devices").contains(&row));
}

#[test]
fn an_unknown_device_is_a_fault_that_the_option_overrides() {
    let folder = Folder::new().env("CLINCH_DEVICE", "abacus");
    let line = format!("{SUBTRACT} src=[1,2] value=1 result=zeros:2");
    assert!(folder.fault(&line).starts_with("CLINCH_DEVICE: no device matches `abacus`"));
    assert!(!folder.out("devices").contains('*'));
    let index = best_device().index();
    assert_eq!(folder.json(&format!("{line} --device {index}")), r#"{"result":[0.0,1.0]}"#);
}

#[test]
fn the_cache_is_shown_and_cleared() {
    let folder = Folder::with("kernel void k(global int* x) {}");
    let place = folder.path("cache").display().to_string();
    let folder = folder.env("CLINCH_CACHE_DIR", &place).env("CLINCH_CACHE", "1");
    let empty =
        format!("Folder    {place}\nState     on\nPrograms  0\nSize      0 B of 512.0 MiB\n");
    assert_eq!(folder.out("cache"), empty);
    folder.out("run k.cl k --global 0 x=[]");
    // Some drivers cannot load their own binaries, and are not cached.
    let stored = std::fs::read_dir(&place).map_or(0, Iterator::count);
    assert!(folder.out("cache").contains(&format!("Programs  {stored}\n")));
    assert!(folder.out("cache clear").starts_with(&format!("Removed {stored} program")));
    assert_eq!(folder.out("cache"), empty);
}
