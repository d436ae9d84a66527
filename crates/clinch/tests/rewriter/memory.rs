//! Every address space, and every way to reach it.

use clinch::pixel::R;
use clinch::{Arg, Buffer, BuildOptions, Image2d, Program};
use test_support::skips;

use crate::harness::{Case, assert_cases, assert_fault, checked, run, source};
use crate::support::{assert_refused, device};

fn assert_caught(prelude: &str, cases: &[Case]) {
    assert_cases(prelude, &BuildOptions::new(), 4, cases);
}

#[test]
fn indices() {
    let prelude = "constant int TABLE[3] = {4, 5, 6}; typedef struct { int a[3]; int b; } Pair;";
    assert_caught(
        prelude,
        &[
            (
                "out[0] = in[at];",
                15,
                16,
                "`k` read `in[16]`, but `in` has 16 elements (work-item 0)",
            ),
            ("out[at] = 1;", 0, -1, "wrote `out[-1]`, but `out` has 16 elements"),
            ("out[(uint)at] += 2;", 3, -1, "wrote `out[4294967295]`"),
            ("out[(long)at << 32]--;", 0, 1, "wrote `out[4294967296]`"),
            ("at[out] = 3;", 1, 99, "wrote `out[99]`"),
            ("out[in[at] + 8] = 1;", 7, 8, "wrote `out[16]`"),
            ("scratch[at] = 7; out[0] = scratch[at];", 7, 8, "`scratch` has 8 elements"),
            ("out[0] = TABLE[at];", 2, 3, "read `TABLE[3]`, but `TABLE` has 3 elements"),
            ("int own[2] = {8, 9}; out[0] = own[at];", 1, 2, "read `own[2]`"),
            (
                "int grid[2][3] = {{1, 2, 3}}; out[0] = grid[0][at];",
                2,
                3,
                "`grid[0]` has 3 elements",
            ),
            ("Pair pair = {{1}, 2}; pair.a[at] = 5; out[0] = pair.b;", 2, 3, "wrote `pair.a[3]`"),
            ("out[0] = \"abc\"[at];", 3, 4, "has 4 elements"),
            ("int4 v = (int4)(1, 2, 3, 4); v[at] = 9; out[0] = v.w;", 3, 4, "wrote `v[4]`"),
            ("out[0] = atomic_inc(&out[at]);", 5, 16, "wrote `out[16]`"),
        ],
    );
}

#[test]
fn pointers_keep_the_bounds_of_their_arrays() {
    let prelude = "
        int fetch(global const int* p, int i) { return p[i]; }
        global int* after(global int* p, int n) { return p + n; }
        void fill(int* p, int n) { while (n--) *p++ = n; }
        typedef struct { int count; int data[1]; } List;";
    assert_caught(
        prelude,
        &[
            ("global const int* p = in + 4; out[0] = p[at];", -4, -5, "read `in[-1]`"),
            ("global int* p = out + 1000; p -= at; *p = 1;", 990, 980, "wrote `out[20]`"),
            ("out[0] = fetch(in + 8, at);", 7, 8, "read `in[16]`"),
            ("*after(out, at) = 4;", 15, 16, "wrote `out[16]`"),
            ("int own[4] = {0}; fill(own, at); out[0] = own[0];", 4, 5, "wrote `own[4]`"),
            ("int one = 1; fill(&one, at); out[0] = one;", 1, 2, "wrote `one[1]`"),
            (
                "global const int* p = at > 0 ? in : control; out[0] = p[2];",
                1,
                0,
                "read `control[2]`",
            ),
            ("global int* p = 0; if (at) p = out; *p = 1;", 1, 0, "through `p`, which is null"),
            (
                "for (global int* p = out; p < out + at; p++) *p = p - out;",
                16,
                17,
                "wrote `out[16]`",
            ),
            ("out[0] = ((global const List*)in)->data[at];", 14, 15, "read `in[16]`"),
            ("out[0] = *((int[]){1, 2, 3} + at);", 2, 3, "has 3 elements"),
            ("vstore4(vload4(1, in), 0, out + at);", 12, 13, "wrote `out[16]`"),
            ("out[0] = vload3(at, in).z;", 4, 5, "read `in[16]`"),
            ("out[0] = vload_half(at, (global const half*)in);", 31, 32, "read `in[16]`"),
            ("out[0] = frexp(8.0f, out + at);", 15, 16, "wrote `out[16]`"),
            ("out[0] = atomic_add(out + at, 2);", 15, -1, "wrote `out[-1]`"),
            ("out[0] = ((global const uchar*)in)[at];", 63, 64, "read `in[16]`"),
            (
                "*(global int4*)(out + at) = 7;",
                4,
                5,
                "`out` at byte 20, which is not aligned to the 16",
            ),
            (
                "global int* p = at ? (global int*)in : out; *p = 1;",
                0,
                1,
                "wrote to `in`, which is `const`",
            ),
        ],
    );
}

#[test]
fn pointers_that_lose_their_origin() {
    let prelude = "
        typedef struct { global int* p; } Holder;
        void move(global int** p, int n) { *p += n; }";
    assert_caught(
        prelude,
        &[
            ("Holder h = {out}; h.p[at] = 1;", 15, 16, "wrote `out[16]`"),
            ("Holder h = {out - 3}; h.p[at] = 1;", 3, 2, "through `h.p`, which points into none"),
            (
                "global int* p = out; move(&p, at); *p = 2;",
                15,
                17,
                "through `p`, which points into none",
            ),
            ("*(global int*)((uintptr_t)out + at) = 3;", 60, 64, "wrote `out[16]`"),
            ("*(global int*)((uintptr_t)out + at) = 3;", 4, 2, "not aligned"),
            ("*(global int*)(at ? (uintptr_t)in : (uintptr_t)out) = 3;", 0, 1, "which is `const`"),
            ("global int* both[2] = {out, out + 8}; both[1][at] = 4;", 7, 8, "wrote `out[16]`"),
        ],
    );
}

#[test]
fn private_memory_outlives_its_pointers() {
    let prelude = "
        int* leak(int n) { int own[2] = {n, n}; return own; }
        typedef struct { int* p; } Holder;";
    let body = "
        int first = 5, *p = leak(1);
        { int inner = 2; p[at] = 6; p = &inner; }
        *p = 7;
        Holder holder = {&first};
        out[me] = *holder.p;";
    let kernel = checked(&source(prelude, body), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 1).unwrap()[..4], [5; 4]);
    assert_fault(run(&kernel, 4, 0, 2), body, "wrote `own[2]`…4 work-items failed here");
}

#[test]
fn a_changed_parameter() {
    assert_caught("", &[("in += at; out += me; *out = in[1];", 14, 15, "read `in[16]`")]);
}

#[test]
fn a_kernel_that_a_kernel_calls() {
    let prelude = "kernel void inner(global int* to, int at) {
        local int tile[4];
        tile[get_local_id(0)] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        to[get_local_id(0)] = tile[at];
    }";
    let kernel = checked(&source(prelude, "inner(out + 2, at);"), &BuildOptions::new());
    assert_eq!(run(&kernel, 4, 0, 3).unwrap()[1..7], [117, 1, 1, 1, 1, 122]);
    assert_fault(run(&kernel, 4, 0, 4), "inner", "read `tile[4]`");
}

#[test]
fn asynchronous_copies() {
    let copy = |call: &str| {
        format!("event_t e = {call}; wait_group_events(1, &e); out[me] = scratch[me + 1];")
    };
    let (plain, strided) = (
        copy("async_work_group_copy(scratch, in, at, 0)"),
        copy("async_work_group_strided_copy(scratch, in, 6, at, 0)"),
    );
    assert_caught("", &[(&plain, 8, 9, "wrote `scratch[8]`")]);
    assert_caught("", &[(&strided, 3, 4, "read `in[16]`")]);
}

#[test]
fn generic_pointers() {
    let options = BuildOptions::new().standard("CL2.0");
    let has_generic = "void f(int* p) { *p = 1; } kernel void k(global int* p) { f(p); }";
    let extensions = device().info().extensions().join(" ");
    let lacks = crate::support::build_on(&device(), has_generic, &options).is_err();
    if skips(
        lacks || !extensions.contains("cl_nv_") && !extensions.contains("cl_intel_"),
        "no generic address space",
    ) {
        return;
    }
    assert_cases(
        "int get(const int* p, int i) { return p[i]; }",
        &options,
        4,
        &[
            ("out[0] = get(in, at);", 15, 16, "read `in[16]`"),
            ("int own[2] = {1, 2}; out[0] = get(own, at);", 1, 2, "read `own[2]`"),
        ],
    );
    if !skips(!extensions.contains("cl_nv_"), "its address spaces are one, so any cast is valid") {
        let cast = "int* p = at ? (int*)scratch : (int*)out; *(global int*)p = 1;";
        assert_cases("", &options, 4, &[(cast, 0, 1, "null")]);
    }
}

#[test]
fn a_failed_read_gives_zero_and_the_work_item_goes_on() {
    let source = "kernel void k(global int* out, global const int* at) {
        out[0] = 5 + out[at[0]]; out[at[0]] = 6; out[1] = 7;
    }";
    let (device, kernel) = (device(), checked(source, &BuildOptions::new()));
    let mut out = Buffer::from_slice(&device, &[1, 1]).unwrap();
    kernel.launch(1, (&mut out, &Buffer::from_slice(&device, &[2]).unwrap())).unwrap();
    assert_refused(out.to_vec(), &["read `out[2]`", "<source>:2:22"]);
    assert_eq!(out.to_vec().unwrap(), [5, 7]);
}

#[test]
fn a_loop_that_waits_for_a_value_past_the_end_stops() {
    assert_caught(
        "",
        &[
            ("int i = 0; while (in[i] != at) i++; out[0] = i;", 9, 99, "read `in[16]`"),
            (
                "global const int* p = in; for (;;) if (*p++ == at) break; out[0] = p - in;",
                9,
                99,
                "`in[16]`",
            ),
        ],
    );
    assert_caught(
        "",
        &[("int i = 0; again: if (in[i++] != at) goto again; out[me] = i;", 9, 99, "`in[16]`")],
    );
    let with_barrier =
        "int i = 0; do { out[me] = i; barrier(CLK_LOCAL_MEM_FENCE); } while (in[i++] != at);";
    assert_caught("", &[(with_barrier, 9, 99, "`in[16]`")]);
}

#[test]
fn bundles() {
    let source = "
        typedef struct { global const int* ids; global int* rows[2]; int extra[2]; } Lists;
        void put(const Lists* lists, int at) { lists->rows[1][at] = lists->extra[1]; }
        kernel void direct(Lists lists) { lists.rows[0][lists.ids[0]] = 3; }
        kernel void behind(global const Lists* lists) { lists->rows[0][lists->ids[0]] = 4; }
        kernel void handed(Lists lists) { put(&lists, lists.ids[0]); }";
    let device = device();
    let program = Program::build_checked(&device, source).unwrap();
    let extra = [8i32, 9].map(i32::to_ne_bytes).concat();
    for (name, row, expected) in
        [("direct", 0, [0, 3, 0, 0]), ("behind", 0, [0, 4, 0, 0]), ("handed", 1, [0, 0, 0, 9])]
    {
        let run = |id: i32| {
            let (ids, mut both) =
                (Buffer::from_slice(&device, &[id])?, Buffer::<i32>::zeroed(&device, 4)?);
            let (mut first, mut second) = both.split_at_mut(2)?;
            program
                .kernel(name)?
                .launch(1, (&ids, &mut first, &mut second, Arg::from_bytes(&extra)))?;
            both.to_vec()
        };
        assert_eq!(run(1).unwrap(), expected);
        assert_refused(run(2), &[&format!("wrote `lists.rows[{row}][2]`"), "has 2 elements"]);
    }
}

#[test]
fn images() {
    let source = "
        float4 pick(read_only image2d_t from, sampler_t sampler, int2 at) { return read_imagef(from, sampler, at); }
        kernel void k(read_only image2d_t from, write_only image2d_t to, global const int* at) {
            const sampler_t none = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
            const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
            float4 sum = pick(from, none, (int2)(at[0], 0)) + pick(from, edge, (int2)(99, -99));
            write_imagef(to, (int2)(0, at[1]), sum + read_imagef(from, (int2)(0, at[2])));
        }";
    let (device, kernel) = (device(), checked(source, &BuildOptions::new()));
    let run = |at: [i32; 3]| {
        let from = Image2d::from_slice(&device, [3, 2], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(R))?;
        let mut to = Image2d::<R<f32>>::zeroed(&device, [1, 2])?;
        kernel.launch(1, (&from, &mut to, &Buffer::from_slice(&device, &at)?))?;
        to.to_vec()
    };
    assert_eq!(run([1, 1, 1]).unwrap(), [R(0.0), R(9.0)]);
    assert_refused(run([3, 1, 1]), &["read `from` at x = 3, but its size that way is 3"]);
    assert_refused(run([1, -1, 1]), &["wrote `to` at y = -1"]);
    assert_refused(run([1, 1, 2]), &["read `from` at y = 2"]);
}
