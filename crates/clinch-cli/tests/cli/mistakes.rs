//! Each mistake at the host-kernel boundary that `clinch run` can make, beside its correct twin.

use crate::support::{Folder, SUBTRACT, device, npy};

const SUMS: &str = "run k.cl sums --global 8 x=[1,2,3,4,5,6,7] n=7";

#[test]
fn a_buffer_of_another_type() {
    let folder = Folder::new();
    folder.write("i.npy", npy("'<i4'", "(2,)", &[1, 2]));
    folder.write("f.npy", npy("'<f4'", "(2,)", &[0f32; 2]));
    folder.write("d.npy", npy("'<f8'", "(2,)", &[0f64; 2]));
    assert_eq!(
        folder.fault(&format!("{SUBTRACT} src=@f.npy value=1 result=@d.npy")),
        "`src` of `subtract` is `global const int*`, but `f.npy` holds float32, not int32; convert it with `.astype('int32')`\n\
         error: `result` of `subtract` is `global float*`, but `d.npy` holds float64, not float32; convert it with `.astype('float32')`"
    );
    assert_eq!(
        folder.json(&format!("{SUBTRACT} result=@f.npy value=1 src=@i.npy")),
        r#"{"result":[0.0,1.0]}"#
    );
}

#[test]
fn a_missing_or_unknown_name() {
    let folder = Folder::new();
    assert_eq!(
        folder.fault(&format!("{SUBTRACT} src=[1,2] valu=1 result=zeros:2")),
        "`subtract` has no parameter `valu`; it has `src`, `value`, `result`\n\
         error: `value` of `subtract` is `int`, but is missing; add `value=` with one number"
    );
    let fault = folder.fault("run k.cl substract --global 1");
    assert!(
        fault.starts_with("the program has no kernel `substract`; it has `subtract`, "),
        "{fault}"
    );
}

#[test]
fn a_scalar_for_a_buffer_and_the_reverse() {
    assert_eq!(
        Folder::new().fault("run k.cl sums --global 1 x=3 partial=local:1 scratch=zeros:1 n=[1]"),
        "`x` of `sums` is `constant int*`, but was given `3`; give a list such as `[1,2,3]`, `@FILE.npy` or `zeros:N`\n\
         error: `partial` of `sums` is `global int*`, but was given local memory; give a list such as `[1,2,3]`, `@FILE.npy` or `zeros:N`\n\
         error: `scratch` of `sums` is `local int*`, but was given a buffer of zeros; give `local:N` for N elements a group\n\
         error: `n` of `sums` is `uint`, but was given a list; give one number"
    );
}

#[test]
fn part_of_an_element() {
    assert_eq!(
        Folder::new().fault("run k.cl add --global 1 x=[1,2,3,4] step=[1,2,3,4]"),
        "`x` of `add` is `global float3*`, but was given 4 numbers, and an element takes 3; give a multiple of 3\n\
         error: `step` of `add` is `float3`, but was given 4 numbers; give 3"
    );
}

#[test]
fn buffers_in_a_struct_work() {
    let folder = Folder::new();
    let line = "run k.cl scale --global 4 lists.ids=[2,0] lists.values=[1,2,3] factor=10";
    assert_eq!(folder.json(&format!("{line} lists.n=2")), r#"{"lists.values":[10.0,2.0,30.0]}"#);
    assert_eq!(
        folder.headline(&format!("{line} lists=[2]")),
        "`scale` has no parameter `lists`; it has `lists.ids`, `lists.values`, `lists.n`, `factor`"
    );
    let fault = folder.headline(&format!("{line} lists.n=3"));
    assert!(
        fault.starts_with("cannot launch `scale`: `lists.ids` has 2 elements but needs 3"),
        "{fault}"
    );
}

#[test]
fn parameters_that_no_host_can_pass() {
    for (parameter, fix) in [
        ("size_t n", "`ulong`"),
        ("bool on", "`uchar`"),
        ("__global const int value", "`__global`"),
        ("__const float8* table", "`__constant`"),
        ("float table[4]", "struct"),
    ] {
        let fault = Folder::with(&format!("kernel void k({parameter}) {{}}"))
            .fault("run k.cl k --global 1");
        assert!(fault.contains(fix) && fault.contains("--> k.cl:1:"), "{fault}");
    }
}

#[test]
fn a_constant_buffer_over_the_limit() {
    let (folder, device) = (Folder::new(), device());
    let line = |len| {
        format!("run k.cl sums --global 4 --local 4 x=zeros:{len} n=4 partial=[9] scratch=local:4")
    };
    let most = device.max_constant_size() / 4;
    let fault = folder.fault(&line(most + 1));
    assert!(fault.starts_with("cannot launch `sums`: `x` is a `constant` buffer of "), "{fault}");
    assert!(
        fault.ends_with(
            "declare it `global const`, or pass `--allow-large-constants` if this driver copes"
        ),
        "{fault}"
    );
    assert_eq!(folder.json(&line(most)), r#"{"partial":[0]}"#);
    let copes = ["Portable", "NVIDIA"].iter().any(|name| device.platform().contains(name));
    if !test_support::skips(!copes, "this driver keeps to its limit on `constant` buffers") {
        assert_eq!(
            folder.json(&format!("{} --allow-large-constants", line(most + 1))),
            r#"{"partial":[0]}"#
        );
    }
}

#[test]
fn lengths_and_sizes_that_do_not_suit_the_launch() {
    let folder = Folder::new();
    assert_eq!(
        folder.json(&format!("{SUMS} --local 4 partial=zeros:2 scratch=local:4")),
        r#"{"partial":[10,18]}"#
    );
    for (rest, fault) in [
        (
            "--local 4 partial=zeros:2 scratch=local:3",
            "`scratch` has 3 elements but needs 4: work-item 3 would access `scratch[3]` (inferred: `len(scratch) >= local_size(0)`). Pass local memory of at least 4 elements, or use smaller work-groups",
        ),
        (
            "--local 4 partial=zeros:1 scratch=local:4",
            "`partial` has 1 element but needs 2: work-item 4 would access `partial[1]` (inferred: `len(partial) >= num_groups(0)`). Pass a buffer of at least 2 elements, or launch fewer work-groups",
        ),
        (
            "--local 3 partial=zeros:3 scratch=local:3",
            "the local size 3 does not divide the global size 8; the nearest sizes that do: 1, 2, 4, 8. Or, if the kernel skips the work-items past its data, round up with `--global 9`",
        ),
        (
            "--local 2,2 partial=zeros:2 scratch=local:4",
            "the global size is 1-dimensional, but the local size is 2-dimensional; give both as many sides",
        ),
    ] {
        assert_eq!(
            folder.headline(&format!("{SUMS} {rest}")),
            format!("cannot launch `sums`: {fault}")
        );
    }
    let fault = folder.fault("run k.cl floats --global 5,6 --local 2,4 h=[] f=[]");
    assert!(fault.ends_with("round up with `--global 6,8`"), "{fault}");
}

#[test]
fn group_sizes_are_fixed_with_options() {
    let folder = Folder::with(
        "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void tiled(global int* x) {}\n\
         /// @clinch local_size == 3\n\
         kernel void threes(global int* x) {}",
    );
    let fault = folder.headline("run k.cl tiled --global 5 x=[]");
    assert!(fault.ends_with("round up with `--global 8,2`"), "{fault}");
    let fault = folder.headline("run k.cl threes --global 8 x=[]");
    assert!(fault.ends_with("name one with `--local`"), "{fault}");
}

#[test]
fn local_memory_over_the_limit() {
    let len = device().local_memory() / 4 + 1;
    let fault =
        Folder::new().fault(&format!("{SUMS} --local 4 partial=zeros:2 scratch=local:{len}"));
    assert!(
        fault.starts_with(&format!("cannot launch `sums`: a group needs {} bytes", 4 * len)),
        "{fault}"
    );
    assert!(fault.contains("for `scratch`"), "{fault}");
}

#[test]
fn a_buffer_larger_than_the_device() {
    let reason = Folder::new().reason("run k.cl bytes --global 1 raw=zeros:1e15");
    assert!(
        reason.starts_with("cannot be made: cannot allocate 1000000000000000 bytes"),
        "{reason}"
    );
    assert!(reason.ends_with(". Work in smaller pieces"), "{reason}");
}

#[test]
fn a_buffer_shorter_than_the_launch() {
    assert_eq!(
        Folder::new().headline("run k.cl add --global 3 x=zeros:2 step=[0,0,0]"),
        "cannot launch `add`: `x` has 2 elements but needs 3: work-item 2 would access `x[2]` (inferred: `len(x) >= global_size(0)`). Pass a buffer of at least 3 elements, or launch fewer work-items"
    );
}

#[test]
fn empty_buffers_and_launches_work() {
    let folder = Folder::new();
    let line = "run k.cl subtract --global 0 src=[] value=1 result=zeros:0";
    assert_eq!(folder.json(&format!("{line} --repeat 2")), r#"{"result":[]}"#);
    assert_eq!(folder.out(line), "result: 0 × float\n");
}

#[test]
fn an_edited_header_and_a_byte_order_mark_work() {
    let folder =
        Folder::with("\u{feff}#include \"h.h\"\r\nkernel void k(global int* x) { x[0] += N; }");
    for n in [1, 2] {
        folder.write("h.h", format!("#define N {n}"));
        assert_eq!(folder.json("run k.cl k --global 1 x=zeros:1"), format!(r#"{{"x":[{n}]}}"#));
    }
}

#[test]
fn one_file_for_two_restrict_parameters_works() {
    let folder = Folder::with(
        "kernel void k(global int* restrict a, global int* restrict b) { a[0]++; b[0]--; }",
    );
    folder.write("x.npy", npy("'<i4'", "(1,)", &[5]));
    assert_eq!(folder.json("run k.cl k --global 1 a=@x.npy b=@x.npy"), r#"{"a":[6],"b":[4]}"#);
}

#[test]
fn a_type_that_depends_on_the_compiler_is_the_devices() {
    let source = "#ifdef __clang__\ntypedef long cell;\n#else\ntypedef int cell;\n#endif\n\
                  kernel void k(global cell* x) { x[0] = sizeof(cell); }";
    assert_eq!(Folder::with(source).json("run k.cl k --global 1 x=zeros:1"), r#"{"x":[8]}"#);
}

const POKE: &str = "kernel void poke(global int2* x, global const int* c, global const long* at) {\n\
                    x[at[0]] = 7; if (at[1]) ((global int*)c)[0] = 7; }";

#[test]
fn guard_mode_names_a_stray_write() {
    let folder = Folder::with(POKE).env("CLINCH_CHECK", "1");
    let line = |at| format!("run k.cl poke --global 1 x=zeros:2 c=[0] at={at} --save x=x.npy");
    assert_eq!(
        folder.headline(&line("[2,0]")),
        "`poke` wrote `x[2]`, but `x` has 2 elements (work-item 0); the write was dropped. Correct the index or pass a longer buffer, and state the length in a contract: `@clinch len(x) >= …`"
    );
    assert_eq!(
        folder.headline(&line("[1,1]")),
        "`poke` wrote to `c`, which is `const` (work-item 0); the write was dropped. Remove it, or remove `const`"
    );
    assert_eq!(folder.names(), ["k.cl"]);
    assert_eq!(folder.json(&line("[1,0]")), r#"{"x":[0,0,7,7]}"#);
}

#[test]
#[cfg(unix)]
fn a_kernel_that_crashes_is_a_fault_and_saves_nothing() {
    // A GPU would be lost to the other tests.
    let folder = Folder::with(POKE).env("CLINCH_DEVICE", "cpu");
    folder.write("x.npy", "old");
    assert_eq!(
        folder.headline(
            "run k.cl poke --global 1 --checks none x=zeros:2 c=[0] at=[1e17,0] --save x=x.npy"
        ),
        "the kernel or its driver crashed, most likely on an index out of bounds"
    );
    assert_eq!(folder.names(), ["k.cl", "x.npy"]);
    assert_eq!(folder.read("x.npy"), b"old");
}
