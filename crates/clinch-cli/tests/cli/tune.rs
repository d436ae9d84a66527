//! `clinch tune`.

use serde_json::{Value, json};

use crate::support::Folder;

const KERNELS: &str = "
#ifndef EACH
#define EACH 1
#endif
#define FIXED 3
kernel void twice(global int* x, local int* scratch, int n) {
    scratch[get_local_id(0)] = n;
#if EACH == 3
#error three is unlucky
#endif
    for (int j = 0; j < EACH; j++) x[get_global_id(0) * EACH + j] += EACH == 4 ? FIXED : n;
}";

const TWICE: &str = "tune k.cl twice x=zeros:32 scratch=local:local n=5";

fn report(folder: &Folder, line: &str) -> Value {
    serde_json::from_str(&folder.json(line)).unwrap()
}

#[test]
fn macros_and_groups_are_ranked_and_failures_listed() {
    let folder = Folder::with(KERNELS);
    let line = format!("{TWICE} --global 32/EACH --try EACH=1,3,4 --try local=4,5");
    let report = report(&folder, &line);
    assert_eq!((&report["status"], &report["count"]), (&json!("complete"), &json!(6)));
    let best = &report["best"];
    assert_eq!((&best["defines"], &best["local"]), (&json!({"EACH": "1"}), &json!([4])));
    assert!(best["seconds"].as_f64() > Some(0.0));
    let kinds =
        report["candidates"].as_array().unwrap().iter().map(|each| each["rejected"].as_str());
    let wanted = ["refused", "build", "build", "differs", "refused"].map(Some);
    assert_eq!(Vec::from_iter(kinds), [&[None], &wanted[..]].concat());

    let outcome = folder.run(&line);
    assert!(outcome.err.contains("[5/6] EACH=4 local=4: rejected (differs)"), "{}", outcome.err);
    for part in [
        "tried 6 of 6 candidates",
        "1.00×  EACH=1 local=4\n",
        "rejected EACH=3 local=4\nrejected EACH=3 local=5\n",
        "three is unlucky",
        "rejected EACH=4 local=4\n  `x[0]` is 3, but 5 with EACH=1 local=4\n",
        "round up with `--global 35`",
    ] {
        assert!(outcome.out.contains(part), "{part}\n{}", outcome.out);
    }
}

#[test]
fn a_spent_budget_still_gives_the_first_candidate() {
    let line = format!("{TWICE} --global 32 --try local=4,8,16 --budget 0s");
    let report = report(&Folder::with(KERNELS), &line);
    assert_eq!((&report["status"], &report["best"]["local"]), (&json!("budget"), &json!([4])));
    assert_eq!(report["candidates"].as_array().unwrap().len(), 1);
}

#[test]
fn mistakes_that_all_candidates_share_end_it_at_once() {
    let folder = Folder::with(KERNELS);
    for (line, words) in [
        ("--global 32 --local 4 --try FIXED=1,2", "the source defines `FIXED` itself"),
        ("--global 32/ECH --local 4 --try EACH=1,2", "`ECH` is neither tried nor given with -D"),
        ("--global 32 --try EACH=1,2", "no size of a group is given or tried"),
        ("--global 32 --local 4 --try local=4", "replaces `--local`"),
        ("--global 32 --local 4 --try EACH=1 --try EACH=2", "`EACH` is tried twice"),
        ("--global 32 --try local=4 y=1", "`twice` has no parameter `y`"),
        ("--global 32 --try local=4 --tolerance nan", "give a number from 0 up"),
    ] {
        let fault = folder.fault(&format!("{TWICE} {line}"));
        assert!(fault.contains(words), "{line}\n{fault}");
    }
    assert!(
        folder.fault("tune k.cl thrice --global 1 --try EACH=1").contains("no kernel `thrice`")
    );
    assert!(folder.fault("tune no.cl k --global 1 --try EACH=1").contains("cannot read `no.cl`"));
    for tried in ["EACH", "EACH=1,,2", "local=0", "local=a", "=1"] {
        assert_eq!(folder.run(&format!("{TWICE} --global 32 --try {tried}")).status, Some(2));
    }
    let none = folder.run(&format!("{TWICE} --global 32 --try local=5 --try ECH=1"));
    assert_eq!(none.status, Some(1));
    assert!(none.err.contains("nothing uses `ECH`") && none.err.contains("every candidate"));
}

#[test]
fn a_macro_that_a_utf16_file_uses_is_not_called_unused() {
    let folder = Folder::new();
    let text = "kernel void k(global int* x) { x[0] = 1 + 0 * EACH; }";
    folder.write("k.cl", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let tuned = folder.run("tune k.cl k --global 1 x=zeros:1 --try EACH=1 --repeat 1");
    assert_eq!(
        (tuned.status, tuned.err.contains("nothing uses")),
        (Some(0), false),
        "{}",
        tuned.err
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_was_measured() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let values = Vec::from_iter((1..1000).map(|value: u32| value.to_string())).join(",");
    let folder = Folder::with(KERNELS);
    let line = format!("{TWICE} --global 32 --local 4 --json --try EACH=1 --try OTHER={values}");
    let mut child =
        folder.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().starts_with("[1/999]")));
    // SAFETY: the process is this test's own, and has not been waited for.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["status"], "interrupted");
    assert!(report["best"]["seconds"].as_f64() > Some(0.0));
}
