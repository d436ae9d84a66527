//! Reads of memory that nothing wrote. Each case is right if `at` is 1.

use clinch::BuildOptions;

use crate::harness::{Case, assert_found_by};

fn assert_unset(cases: &[(&str, &str)]) {
    let prelude = "typedef struct { char a; int b; } Padded;
        void fill(int* p, int n) { while (n--) p[n] = n; }";
    let cases: Vec<Case> = cases.iter().map(|&(body, words)| (body, 1, 0, words)).collect();
    assert_found_by("uninitialized", prelude, &BuildOptions::new(), 4, &cases);
}

#[test]
fn variables_and_arrays() {
    assert_unset(&[
        ("int x; if (at) x = 3; out[0] = x;", "read `x`, which is uninitialized"),
        ("int unused, y; (void)unused; if (at) y = 3; out[0] = y;", "read `y`"),
        ("int a[3]; a[at] = 3; a[1] += 1; out[0] = a[1];", "read `a[1]`"),
        ("int a[3]; fill(a, 2 + at); out[0] = a[2];", "read `a[2]`"),
        ("for (int i = 0; i < 2; i++) { int x; if (at || !i) x = i; out[i] = x; }", "read `x`"),
        ("int3 v; v.xy = 1; if (at) v.z = 2; int3 w = v; out[0] = w.z;", "read `v`"),
        ("int4 v; v.x = 1; if (at) v.y = 2; out[0] = v.x + v.xy.y;", "read `v`"),
        ("Padded p; if (at) p.b = 2; Padded q = p; out[0] = q.b;", "read `p`"),
        (
            "Padded p; p.b = 2; if (at) p.a = 1; ((global Padded*)out)[1] = p; out[2] = 0;",
            "read `p`",
        ),
        ("scratch[at] = 1; out[0] = scratch[1];", "read `scratch[1]`"),
        (
            "if (at) scratch[2] = 0; atomic_inc(scratch + 2); out[0] = scratch[2];",
            "read `scratch[2]`",
        ),
    ]);
}

#[test]
fn local_memory_that_another_work_item_wrote() {
    let body = "local int tile[4]; if (me < 3 + at) tile[me] = me;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[me] = tile[3 - me];";
    assert_unset(&[(body, "read `tile[3]`…(work-item 0)")]);
}

#[test]
fn a_copy_is_used_only_after_its_own_wait() {
    let body = "event_t first = async_work_group_copy(scratch, in, 4, 0);
        event_t second = async_work_group_copy(scratch + 4, in + 8, 4, 0);
        wait_group_events(1, &first);
        out[me] = scratch[at ? me : 4 + me];
        wait_group_events(1, &second);";
    assert_unset(&[(body, "`scratch[…before waiting for the asynchronous copy")]);
}
