//! Barriers that only part of a group reaches. Each case is right if `at` is 4.

use clinch::BuildOptions;
use test_support::skips;

use crate::harness::{assert_cases, assert_fault, checked, run, source};
use crate::support::device;

const PRELUDE: &str = "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
    int pass_on(local int* p, int n) { p[get_local_id(0)] = n; SYNC; return p[3 - get_local_id(0)]; }";

fn assert_divergent(body: &str) {
    let words = "a barrier that only part of a group reaches…part ways at <source>:";
    assert_cases(PRELUDE, &BuildOptions::new(), 4, &[(body, 4, 2, words)]);
}

#[test]
fn a_branch() {
    assert_divergent("if (me < at) { scratch[me] = me; SYNC; out[me] = scratch[3 - me]; }");
}

#[test]
fn an_operator() {
    assert_divergent("out[me] = me < at ? pass_on(scratch, me) : -1;");
}

#[test]
fn an_early_return() {
    assert_divergent("if (me >= at) return; out[me] = pass_on(scratch, me);");
}

#[test]
fn a_loop() {
    assert_divergent("for (int i = me; i < at; i += 4) { out[me] += i; SYNC; }");
}

#[test]
fn a_do_loop_whose_condition_assigns() {
    assert_divergent("int on = me < at; do { if (on) { out[me]++; SYNC; } } while ((on = 0));");
}

#[test]
fn a_nested_break() {
    assert_divergent(
        "for (int i = 0; i < 3; i++) { if (me > 1) { out[me]++; if (me + i > at + 1) break; } SYNC; }",
    );
}

#[test]
fn work_items_may_part_where_no_barrier_is_passed_by() {
    let body = "
        for (int i = 0; i < at; i++) { out[4 + me]++; SYNC; if (me & 1) continue; out[8 + me]++; }
        if (me == 0) { if (which) return; }
        if (me > 1) goto done;
        out[12 + me] = 0;
        done: out[me] = pass_on(scratch, me);
        if (me > 2) return;
        out[me] += 10;";
    let kernel = checked(&source(PRELUDE, body), &BuildOptions::new());
    let expected = [13, 12, 11, 0, 122, 123, 124, 125, 126, 125, 128, 127, 0, 0, 130, 131];
    assert_eq!(run(&kernel, 4, 0, 2).unwrap(), expected);
    assert_fault(run(&kernel, 4, 1, 2), body, "only part of a group");
}

/// As written, PoCL 3.1 runs most of these as if each work-item were the first of its group.
#[test]
fn conditions_hold_after_a_barrier_that_a_whole_group_may_pass_by() {
    let bodies = [
        "if (at) { STEP(1) SYNC; if (me < 2) STEP(2) } STEP(3)",
        "if (at) { STEP(1) SYNC; if (me == 2) return; STEP(2) } STEP(3)",
        "if (at) { STEP(1) SYNC; if (me == 0) STEP(2) } else { STEP(3) SYNC; if (me == 1) STEP(4) }",
        "for (int i = 0; i < 2; i++) { if (i == at) continue; STEP(1) SYNC; if (me == 1) continue; STEP(2) }",
        "switch (at) { case 0: if (me > 1) return; STEP(1) break; case 1: STEP(2) SYNC; if (me == 1) break; case 2: STEP(3) }",
        "if (at) goto last; STEP(1) SYNC; if (me & 1) STEP(2) last: STEP(3)",
        "if (wait(me) > 2) return; STEP(1)",
        "if (at && wait(me) == 0) STEP(1) if (me == 3) STEP(2)",
    ];
    let prelude = |sync| {
        format!(
            "#define SYNC {sync}
            #define STEP(n) out[in[me]] = out[in[me]] * 3 + n;
            int wait(int me) {{ SYNC; return me == 1 ? 0 : 8 / (me + 1); }}"
        )
    };
    let info = device().info().clone();
    let is_pocl_7 = info.platform().contains("Portable") && info.driver_version().starts_with("7.");
    for body in bodies {
        if skips(
            is_pocl_7 && body.starts_with("switch"),
            "PoCL 7 aborts on the `switch` as written",
        ) {
            continue;
        }
        // No work-item needs another, so the barriers change nothing.
        let [with, without] = ["barrier(CLK_LOCAL_MEM_FENCE)", ""]
            .map(|sync| checked(&source(&prelude(sync), body), &BuildOptions::new()));
        for at in 0..2 {
            assert_eq!(run(&with, 4, 0, at).unwrap(), run(&without, 4, 0, at).unwrap(), "{body}");
        }
    }
}
