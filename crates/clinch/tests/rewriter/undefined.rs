//! What C leaves undefined must not let a compiler delete a check, or end the process.

use clinch::BuildOptions;

use crate::harness::{assert_cases, assert_fault, assert_found_by, checked, run, source};

#[test]
fn an_index_from_undefined_arithmetic_is_still_checked() {
    assert_cases(
        "",
        &BuildOptions::new(),
        4,
        &[
            ("if (at >= 0) out[at + 1] = 1;", 14, i32::MAX, "wrote `out[-2147483648]`"),
            ("if (at < 0) out[-at] = 1;", -3, i32::MIN, "wrote `out[-2147483648]`"),
            ("int i = at; if (i >= 0 && ++i < 16) out[i] = 1;", 3, i32::MAX, "`out[-2147483648]`"),
            ("out[min((int)(16.0f / at), 15)] = 1;", 2, 0, "wrote `out[-2147483648]`"),
            ("out[32 / at] = 1;", 4, 0, "wrote `out[32]`"),
            ("out[at / -in[1]] = 1;", -4, i32::MIN, "wrote `out[-2147483648]`"),
        ],
    );
}

#[test]
fn nothing_is_unset() {
    let prelude =
        "int sometimes(int n) { if (n) return n; } typedef union { bool flag; uchar byte; } Pun;";
    let body = "
        int i, many[4], own = own + 1;
        Pun pun;
        pun.byte = at;
        int two[2] = {5, 6};
        if (at) goto past;
        int skipped = 9;
        past: out[me] = in[i] + in[many[me]] + in[own] + in[sometimes(which)] + in[skipped] + two[pun.flag];
        switch (at) { int early = 3; case 200: out[4 + me] = early; }
        for (int round = 0; round < 2; round++) { int fresh; out[4 + me] += fresh; fresh = 7; }";
    let kernel = checked(&source(prelude, body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 200).unwrap()[..8], [7, 7, 7, 7, 0, 0, 0, 0]);
}

#[test]
fn a_guard_keeps_a_narrow_type() {
    let body = "if (me) return; global uchar* own = (global uchar*)(out + 8); own[3] = 4;
        uchar two = 2; global const short* halves = (global const short*)in;
        out[0] = clz(own[at]), out[1] = max(own[at], two), out[2] = clz(halves[2 * at]);
        out[3] = clz(own[at] += 4), out[4] = as_char(own[at]++), out[5] = ((uchar2)(1) + own[at]).y;";
    let kernel = checked(&source("", body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 3).unwrap()[..6], [5, 4, 14, 4, 8, 10]);
}

#[test]
fn true_fills_a_vector_as_it_does_unchecked() {
    let body = "bool on = at; int2 assigned = on;
        out[0] = assigned.x, out[1] = ((int2)on).x, out[2] = ((int2)(on)).x, out[3] = (assigned * on).x;
        out[4] = ((float2)on).x;
        out[at + assigned.x] = 7;";
    assert_cases("", &BuildOptions::new(), 4, &[(body, 9, 17, "wrote `out[16]`")]);
}

#[test]
fn names_cannot_hide_the_checks() {
    let prelude =
        "typedef struct { int site; } clinch_state; int clinch_has_int(int a) { return a; }";
    let body = "
        int clinch = 1, tmp = 2, min = 3, uint = 4, clinch_record = 5, p_offset = 6;
        global int* p = out;
        { int tmp = 7; p[at] = tmp; }
        clinch_state state = {clinch + tmp + min + uint + clinch_record + p_offset};
        out[me] = clinch_has_int(state.site);";
    let kernel = checked(&source(prelude, body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 4).unwrap()[..5], [21, 21, 21, 21, 7]);
    assert_fault(run(&kernel, 4, 0, 16), body, "wrote `out[16]`");
}

#[test]
fn division_is_reported_when_asked() {
    assert_found_by(
        "division",
        "",
        &BuildOptions::new(),
        4,
        &[
            ("out[0] = 7 / at;", 2, 0, "divided an integer by zero, taken from `at`"),
            ("out[0] %= in[at];", 3, 0, "by zero, taken from `in`"),
            ("out[0] = INT_MIN / at;", 2, -1, "the most negative integer by -1"),
            ("out[0] = LONG_MIN % (long)at;", 3, -1, "the most negative integer by -1"),
            ("out[0] = ((uint4)9 / (uint4)(1, 2, at, 3)).z;", 2, 0, "by zero"),
        ],
    );
}

#[test]
fn padding_that_is_read_has_some_value() {
    let body = "
        union { int3 v; int a[4]; } both;
        both.v = (int3)(at, at, at);
        int3 own = at;
        int lane = both.a[3], other = ((int*)&own)[3];
        if (lane) out[0] = 1; else out[0] = 1 + in[which];
        if (other) out[1] = 2; else out[1] = 2 + in[which];
        out[2] = both.a[2];";
    let kernel = checked(&source("", body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 9).unwrap()[..3], [1, 2, 9]);
}

#[test]
fn a_bool_is_0_or_1_whatever_its_byte() {
    let prelude =
        "typedef struct { bool on; } Flag; Flag get(global int* p) { return *(global Flag*)p; }";
    let body = "if (me) return;
        out[8] = out[9] = out[10] = at;
        out[0] = in[((global bool*)(out + 8))[0]++];
        out[1] = in[*(global bool*)(out + 9) &= 1];
        out[2] = in[get(out + 10).on];";
    let kernel = checked(&source(prelude, body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 6).unwrap()[..3], [1, 1, 1]);
}

#[test]
fn a_typedef_does_not_lower_what_a_built_in_needs() {
    let prelude = "typedef int __attribute__((aligned(1))) Loose;";
    let case = ("atomic_inc((global Loose*)((global char*)out + at));", 4, 5, "aligned");
    assert_cases(prelude, &BuildOptions::new(), 4, &[case]);
}

#[test]
fn order_and_fusion_are_those_of_the_kernel_as_written() {
    let prelude = "int next(int* n) { return ++*n; } int use(int a, global const int* p) { return 100 * a + *p; }";
    let fused = "global float* f = (global float*)out; float a = 1.1f * in[1];
        f[0] = f[1] = 1.21f; f[which] -= (float)(a * a); f[at] -= (at, a * a);";
    let order = "int n = at; out[0] = use(next(&n), in + next(&n));";
    let cases = [(fused, 1, 16, "`out[16]`"), (order, 0, 14, "`in[16]`")];
    assert_cases(prelude, &BuildOptions::new(), 4, &cases);
}

#[test]
fn a_query_may_take_its_dimension_from_a_loop() {
    let body = "if (me == at) for (uint d = 0; d < 3; d++) {
            out[d] = 10 * get_num_groups(d) + me % get_num_groups(d);
            out[3 + d] = get_global_offset(d) + get_global_id(d) + 100 * get_group_id(d);
            out[6 + d] = get_global_size(d) + 10 * get_local_size(d) + 100 * get_local_id(d);
        }
        int n = 0;
        if (me == at) out[9] = get_global_id(n++), out[10] = n;";
    let kernel = checked(&source("", body), &BuildOptions::new());
    assert_eq!(run(&kernel, 8, 0, 5).unwrap()[..11], [21, 10, 10, 105, 0, 0, 148, 11, 11, 5, 1]);
}
