//! Values written on the command line, and how results are printed.

use crate::support::{Folder, SUBTRACT, device};

const INTEGERS: &str = "run k.cl integers --global 1";
const FLOATS: &str = "run k.cl floats --global 1";

#[test]
fn integers_are_exact_in_every_spelling() {
    let values = "c=[-128,+127,-0x80] us=[0xFFff,1e3,2.50e1,-0,010,] i=[·1·,·-2·] \
                  l=[-9223372036854775808,9007199254740993.0] ul=[18446744073709551615,1e19]";
    assert_eq!(
        Folder::new().json(&format!("{INTEGERS} {values}")),
        r#"{"c":[-128,127,-128],"us":[65535,1000,25,0,10],"i":[1,-2],"l":[-9223372036854775808,9007199254740993],"ul":[18446744073709551615,10000000000000000000]}"#
    );
}

#[test]
fn every_faulty_integer_is_named_at_once() {
    let values =
        "c=[1,128] us=[-1] i=[1,2,1e-1] l=[1e999999999999999999999] ul=[0x10000000000000000]";
    assert_eq!(
        Folder::new().fault(&format!("{INTEGERS} {values}")),
        "`c` of `integers` is `global char*`, but `128`, at index 1, is outside the range of `char`, -128 to 127\n\
         error: `us` of `integers` is `global ushort*`, but `-1` is outside the range of `ushort`, 0 to 65535\n\
         error: `i` of `integers` is `global int*`, but `1e-1`, at index 2, is not a whole number, as `int` needs\n\
         error: `l` of `integers` is `global long*`, but `1e999999999999999999999` is outside the range of `long`, -9223372036854775808 to 9223372036854775807\n\
         error: `ul` of `integers` is `global ulong*`, but `0x10000000000000000` is outside the range of `ulong`, 0 to 18446744073709551615"
    );
}

#[test]
fn floats_print_their_shortest_form() {
    // The last of each lies just above a tie, where rounding twice goes wrong.
    let values = "h=[0.1,65504,6e-8,-inf,1.00048828126] \
                  f=[0.1,-0,1e-45,3.4028235e38,NaN,inf,-Infinity,0x10,.5,1.00000005960464477539062500001]";
    assert_eq!(
        Folder::new().json(&format!("{FLOATS} {values}")),
        r#"{"h":[0.1,65500.0,6e-8,"-inf",1.001],"f":[0.1,-0.0,1e-45,3.4028235e38,"nan","inf","-inf",16.0,0.5,1.0000001]}"#
    );
}

#[test]
fn a_float_that_overflows_is_refused() {
    assert_eq!(
        Folder::new().fault(&format!("{FLOATS} h=[65520] f=[-1e39]")),
        "`h` of `floats` is `global half*`, but `65520` is outside the range of `half`, ±65504\n\
         error: `f` of `floats` is `global float*`, but `-1e39` is outside the range of `float`, ±3.4028235e38"
    );
}

#[test]
fn doubles_keep_their_digits_where_the_device_has_them() {
    let folder = Folder::with("kernel void k(global double* x, double y) { x[0] += y; }");
    let line = "run k.cl k --global 1 x=[0.1,5e-324] y=0.2";
    if device().has_fp64() {
        assert_eq!(folder.json(line), r#"{"x":[0.30000000000000004,5e-324]}"#);
    } else {
        let fault = folder.fault(line);
        assert!(fault.contains("it uses `double`") && fault.contains(device().name()), "{fault}");
    }
}

#[test]
fn malformed_values_say_what_to_write() {
    let folder = Folder::new();
    for (value, reason) in [
        ("[1,,2]", "its list has nothing at index 1"),
        ("[1·2]", "`1 2` is not one number; put commas between numbers"),
        ("[1,two]", "`two`, at index 1, is not a number; write one as in 42, -1.5, 2e-3 or 0xff"),
        ("[nan]", "`nan` is not a whole number, as `int` needs"),
        ("[1,2", "its list has no closing `]`; put quotes around a list with spaces"),
        ("[[1],[2]]", "its list is nested; write all the numbers in one flat list"),
        ("zeros:-1", "`-1` is not a count; give a whole number from 0 up"),
        ("zeros:1e19", "10000000000000000000 elements are more bytes than any device has"),
        ("", "was given nothing; give a list such as `[1,2,3]`, `@FILE.npy` or `zeros:N`"),
        ("[1,2] src=[1,2]", "was given more than once; keep one"),
    ] {
        assert_eq!(
            folder.reason(&format!("{SUBTRACT} src={value} value=1 result=zeros:2")),
            reason
        );
    }
}

#[test]
fn vectors_and_arrays_are_flat_lists() {
    let folder = Folder::new();
    assert_eq!(
        folder.out("run k.cl add --global 2 x=[1,2,3,4,5,6] step=[10,20,30]"),
        "x: 2 × float3\n  [0]  [11.0, 22.0, 33.0]\n  [1]  [14.0, 25.0, 36.0]\n"
    );
    assert_eq!(
        folder.json("run k.cl rows --global 2 row=[1,2,3,4,5,6]"),
        r#"{"row":[1,2,4,4,5,10]}"#
    );
}

#[test]
fn structs_enums_and_unions_are_flat_lists() {
    let folder = Folder::new();
    assert_eq!(
        folder.out("run k.cl nests --global 1 nest=[7,1,2,3,4,5,6,7,8,10,20,30,40,true,IDLE]"),
        "nest: 1 × Nest\n  [0]  {tag: 7, points: [{id: 1, position: [2.0, 3.0, 4.0]}, \
         {id: 5, position: [6.0, 7.0, 45.0]}], grid: [[10, 20], [30, 40]], on: 1, state: BUSY}\n"
    );
    let line = "run k.cl by_value --global 1 out=zeros:3 point=[1,0,0,20] big=9007199254740994 odd=[-1,70000]";
    assert_eq!(
        folder.json(&format!("{line} state=BUSY")),
        r#"{"out":[21,5,9007199254740993],"odd":[-1,69999]}"#
    );
    assert_eq!(
        folder.reason(&format!("{line} state=busy")),
        "`busy` is neither a number nor one of `IDLE`, `BUSY`"
    );
}

#[test]
fn long_results_are_shortened_for_people_and_whole_in_json() {
    let folder = Folder::new();
    let line = "run k.cl subtract --global 50000 src=zeros:50000 value=1000 result=zeros:50000";
    let row = "  -1000.0".repeat(8);
    assert_eq!(
        folder.out(line),
        format!(
            "result: 50000 × float\n  [    0]{row}\n  [    8]{row}\n  … 49968 more\n  [49984]{row}\n  [49992]{row}\n"
        )
    );
    assert_eq!(folder.json(line), format!(r#"{{"result":[{}]}}"#, ["-1000.0"; 50_000].join(",")));
}

#[test]
fn repeats_start_from_the_input_and_leave_one_launch_as_the_result() {
    let source =
        r#"kernel void k(global int* x, global int* z) { printf("saw %d %d\n", x[0]++, z[0]++); }"#;
    let outcome =
        Folder::with(source).run("run k.cl k --global 1 x=[7] z=zeros:1 --repeat 3 --json");
    assert_eq!(outcome.out, "{\"x\":[8],\"z\":[1]}\n");
    // One launch is checked, and one warms up the kernel as written.
    assert_eq!(outcome.err.matches("saw 7 0\n").count(), 5, "{}", outcome.err);
    assert!(
        outcome.err.contains("k: median ") && outcome.err.contains(" over 3 runs ("),
        "{}",
        outcome.err
    );
}

#[test]
fn options_and_three_dimensions_reach_the_kernel() {
    let folder = Folder::with(
        "#include \"step.h\"\nkernel void k(global T* x) {\n\
         if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)\n\
         x[0] = STEP * ONE + get_global_size(2) * 10 + get_local_size(1); }",
    );
    folder.write("lib/step.h", "#define STEP 100");
    let line = "run k.cl k x=[0] -D T=short -DONE -I lib --global 2,4,3 --local 1,2,1";
    assert_eq!(folder.json(line), r#"{"x":[132]}"#);
    assert_eq!(
        folder.headline(&format!("{line} --contract k=len(x)·>=·2")),
        "cannot launch `k`: `x` has 1 element but needs 2 (contract: `len(x) >= 2`). Pass a buffer of at least 2 elements"
    );
}
