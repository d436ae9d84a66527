//! Copies of unset values, which are faults only once they are used.

use crate::support::{Folder, Run, sanitize};

/// Each `ids[0]` has a use of its own. The last work-item's element of `tile` is never written.
const KERNEL: &str = "typedef struct { int a, b[1]; } Pair;
kernel void gather(global const int* table, global const int* ids, global int* out) {
    local int tile[4], next[4];
    int me = get_local_id(0), use = ids[0], kept = 1, own;
    if (me < 3) tile[me] = own = table[me];
    barrier(CLK_LOCAL_MEM_FENCE);
    const int first = tile[me];
    int second = first;
    Pair pair = {0};
    kept = second, pair.b[0] = second;
    next[me] = kept;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = me < 3 ? next[me] + kept + pair.b[0] : pair.a;
    if (use == 1) out[me] = second;
    if (use == 2 && kept > 0) out[me] = 0;
    if (use == 3) out[me] = next[3 - me];
    if (use == 4 && (kept = own)) out[me] = 0;
    if (use == 5 && me == 3) *(global Pair*)out = pair;
    if (use == 6) kept = 7, out[me] = kept;
}";

fn run(folder: &Folder, case: u32) -> Run {
    std::fs::create_dir_all(folder.path("inc")).unwrap();
    std::fs::write(folder.path("inc/body.h"), KERNEL).unwrap();
    folder.sanitize(&format!("--checks uninitialized -- programs include {case}"))
}

#[test]
fn a_copy_is_reported_only_if_it_is_used() {
    let folder = Folder::new();
    run(&folder, 0).checked(1).printed("30 33 36 0\n").is_clean();
    run(&folder, 6).checked(1).printed("7 7 7 7\n").is_clean();
    let first_read = "read `tile[3]`, which is uninitialized";
    for (case, line, words) in [
        (1, 7, first_read),
        (2, 7, first_read),
        (3, 16, "read `next[3]`, which is a copy of uninitialized memory (work-item 0)"),
        (4, 17, "read `own`, which is uninitialized"),
        (5, 7, first_read),
    ] {
        let run = run(&folder, case);
        assert_eq!(run.fault()["line"], line, "case {case}");
        assert!(run.err.contains(words), "case {case}");
    }
}

#[test]
#[ignore = "needs two buffers of over 2 GiB"]
fn bytes_past_2_gib_are_followed() {
    sanitize("--checks uninitialized -- programs far 4")
        .checked(1)
        .printed("14 15 16\n")
        .is_clean();
    let run = sanitize("--checks uninitialized -- programs far 5");
    assert!(run.err.contains("read `table[536870920]`, which is uninitialized"), "{}", run.err);
}
