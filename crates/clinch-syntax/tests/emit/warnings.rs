//! Likely faults, and the correct kernels that look like them.

use crate::parse;

fn warnings(body: &str) -> Vec<String> {
    let source = format!(
        "kernel void k(global float* sum, global const float* x, int n) {{
            local float total; int i = get_global_id(0), me = get_local_id(0);\n{body}\n}}"
    );
    let unit = parse(&[("k.cl", &source.replace("SYNC", "barrier(CLK_LOCAL_MEM_FENCE)"))]);
    assert!(!unit.has_errors(), "{:?}", unit.diagnostics);
    unit.likely_faults().into_iter().map(|warning| warning.message).collect()
}

#[test]
fn a_barrier_under_a_condition_on_the_id() {
    let expected =
        "this depends on the work-item, and decides whether the barrier at k.cl:3 is reached";
    for body in [
        "if (me < 4) { SYNC; }",
        "if (i >= n) return; SYNC;",
        "if (me % 2) SYNC;",
        "for (int s = 8; s; s /= 2) if (me < s) SYNC;",
        "for (int s = 8; s; s /= 2) { if (n > 0 && me == 0) SYNC; }",
        "for (int k = 0; k < me; k++) SYNC;",
    ] {
        assert_eq!(warnings(body), [expected], "{body}");
    }
}

#[test]
fn a_sum_that_every_work_item_adds_to() {
    for body in [
        "sum[0] += x[i];",
        "if (i < n) *sum += x[i];",
        "if (i >= n) return; sum[get_group_id(0)] -= x[i];",
        "for (int k = i; k < n; k += get_global_size(0)) total += x[k];",
        "sum[n]++;",
    ] {
        assert_eq!(
            warnings(body),
            ["every work-item updates this one element, so updates can be lost"],
            "{body}"
        );
    }
}

#[test]
fn correct_kernels_get_none() {
    for body in [
        "if (n > 4) SYNC;",
        "if (get_group_id(0) >= n) return; SYNC;",
        "if (i / get_local_size(0) < n) SYNC;",
        "SYNC; if (i >= n) return; sum[i] += 1;",
        "for (int k = me; k < 256; k += 64) SYNC;",
        "if (me == 0) total += x[i];",
        "if (me < 1) total += x[i];",
        "if (i) return; sum[0] += x[0];",
        "for (int k = 0; k < 4; k++) { if (me == k) total += x[i]; SYNC; }",
        "sum += i; *sum += 1;",
    ] {
        assert_eq!(warnings(body), [""; 0], "{body}");
    }
}
