//! Races, among two groups of four. Each case is right if `at` is 0.

use clinch::BuildOptions;
use test_support::skips;

use crate::harness::assert_found_by;
use crate::support::device;

const PRELUDE: &str = "#define LOCAL CLK_LOCAL_MEM_FENCE
    #define GLOBAL CLK_GLOBAL_MEM_FENCE
    #define own get_local_id(0)
    typedef struct { int a, b; } Pair;
    void put(local int* p, int n) { *p = n; } void put_late(local int* p) { barrier(LOCAL); *p = 1; }";

pub fn lacks_wide_atomics() -> bool {
    let has = device().info().extensions().iter().any(|name| name == "cl_khr_int64_base_atomics");
    skips(!has, "finding races needs 64-bit atomics")
}

fn assert_race(body: &str, words: &str) {
    if !lacks_wide_atomics() {
        assert_found_by("races", PRELUDE, &BuildOptions::new(), 8, &[(body, 0, 1, words)]);
    }
}

#[test]
fn a_barrier_orders_only_what_it_names() {
    let body = "local int tile[4]; tile[own] = me;
        barrier(at ? GLOBAL : LOCAL);
        out[me] = tile[own ^ 1];";
    assert_race(
        body,
        "has a race…`tile[…of the same group…<source>:8…<source>:10…put a barrier…lockstep",
    );
}

#[test]
fn no_barrier_orders_two_groups() {
    let body = "out[me] = me; barrier(GLOBAL); out[8 + me] = out[me ^ (at ? 4 : 1)];";
    assert_race(body, "`out[…of another group…use an atomic");
}

#[test]
fn a_plain_sum_needs_an_atomic() {
    let body = "if (at && me < 4) out[0] += me; else if (!at) atomic_add(out, me);";
    assert_race(body, "it updated `out[0]`…updated it at…`atomic_add`");
}

#[test]
fn a_counter_that_one_group_clears() {
    let body = "if (me == 0 && at) out[0] = 0; barrier(GLOBAL); atomic_inc(out);";
    assert_race(body, "`out[0]`…atomically changed");
}

#[test]
fn writes_of_one_value_do_not_race() {
    assert_race("out[3] = 7 + at * me;", "it wrote `out[3]`");
}

#[test]
fn neither_do_bytes_or_members() {
    let body = "((global uchar*)out)[me >> at] = me;
        global Pair* pair = (global Pair*)out + 2 + me / 2;
        if (me & 1) pair->a = me; else pair->b = me;";
    assert_race(body, "`out[0]`");
}

#[test]
fn a_write_after_many_reads_names_one_of_the_others() {
    let body = "put(scratch + own, 1); barrier(LOCAL);
        out[me] = scratch[0]; barrier(at ? GLOBAL : LOCAL);
        if (own == 0) put(scratch, 2);";
    assert_race(body, "`scratch[0]`, and work-item ");
}

#[test]
fn an_asynchronous_copy_needs_a_barrier_before_it() {
    let body = "scratch[own] = me; barrier(at ? GLOBAL : LOCAL);
        event_t copied = async_work_group_copy(out + me / 4 * 4, scratch, 4, 0);
        wait_group_events(1, &copied);";
    assert_race(body, "has a race…`scratch[");
}

#[test]
fn sub_group_barriers_count() {
    let has = device().info().extensions().iter().any(|name| name.ends_with("_subgroups"));
    if skips(!has, "no sub-groups") || lacks_wide_atomics() {
        return;
    }
    let body = "scratch[own] = me;
        sub_group_barrier(at ? GLOBAL : LOCAL);
        out[me] = scratch[get_max_sub_group_size() > 1 ? own ^ 1 : own ^ at];";
    let options = BuildOptions::new().standard("CL3.0");
    assert_found_by("races", PRELUDE, &options, 8, &[(body, 0, 1, "`scratch[")]);
}

/// Reads that share no barrier interval with a write go unchecked, so each way into one counts.
#[test]
fn a_read_meets_a_write_by_any_path() {
    let (write, read) = ("scratch[own] = me;", "out[me] = scratch[own ^ 1];");
    let wait = "barrier(LOCAL);";
    let ends_early = |jump| format!("{write} {wait} {read} if (at) {jump}; {wait}");
    let bodies = [
        format!("for (int i = 0; i <= at; i++) {{ {write} {wait} {read} }}"),
        format!("for (int i = 0; i < 2; i++) {{ {} }}", ends_early("continue")),
        format!("for (int i = 0; i < 2; i++) {{ {} }} {write}", ends_early("break")),
        format!("switch (which) {{ case 0: {} }} {write}", ends_early("break")),
        format!("{write} switch (at) {{ case 0: {wait} case 1: {read} }}"),
        format!("{} last: {write}", ends_early("goto last")),
        format!("{write} for (int i = at; i < 1; i++) {{ {wait} }} {read}"),
        format!("{wait} if (own == 0) {{ {write} }} else if (at) {{ {read} }}"),
        format!("{write} {wait} {read} if (!at) {{ {wait} }} put(scratch + own, 1);"),
        format!("put_late(scratch + own); if (!at) {{ {wait} }} {read}"),
    ];
    bodies.iter().for_each(|body| assert_race(body, "has a race…`scratch["));
}
