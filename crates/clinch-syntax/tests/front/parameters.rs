use crate::{error, good, read, rendered};

#[test]
fn a_refused_parameter_is_shown_with_its_fix() {
    let unit = read("kernel void k(global int* out,\n              __global const int value) {}");
    assert_eq!(
        rendered(&unit),
        "\
error: parameter `value` of kernel `k` is passed by value, so it cannot be `__global`
 --> k.cl:2:15
  |
2 |               __global const int value) {}
  |               ^^^^^^^^
  |
  = help: drop `__global`; to pass an array, write `__global int* value`"
    );
}

#[test]
fn what_no_driver_accepts_is_an_error_and_its_twin_is_not() {
    let prelude = "typedef size_t index; typedef int four[4];\n\
        typedef struct { bool on; } Flag; typedef struct { Flag flags[2]; } Flags;";
    for (wrong, problem, fix, twin) in [
        ("size_t x", "is a `size_t`, which a kernel cannot take", "use `ulong`", "ulong x"),
        ("const index x", "is a `size_t`, which a kernel cannot take", "use `ulong`", "uint x"),
        ("ptrdiff_t x", "is a `ptrdiff_t`, which a kernel cannot take", "use `long`", "long x"),
        (
            "bool x",
            "is a `bool`, which a kernel cannot take",
            "use `int` or `uchar`",
            "global bool* x",
        ),
        ("event_t x", "is an `event_t`, which a kernel cannot take", "inside the kernel", "int x"),
        (
            "Flags x",
            "is a struct with the `bool` field `on`, which a kernel cannot take by value",
            "`uchar`",
            "global Flags* x",
        ),
        (
            "constant float4 x",
            "is passed by value, so it cannot be `constant`",
            "drop `constant`",
            "const float4 x",
        ),
        (
            "local int x",
            "is passed by value, so it cannot be `local`",
            "`local int* x`",
            "private int x",
        ),
        (
            "int* global x",
            "is passed by value, so it cannot be `global`",
            "before the `*`",
            "int global* x",
        ),
        (
            "__const double8* x",
            "is a pointer with no address space",
            "did you mean `__constant`?",
            "__constant double8* x",
        ),
        (
            "float* x",
            "is a pointer with no address space",
            "did you mean `__global`?",
            "global float* x",
        ),
        (
            "__private float* x",
            "points to private memory, which the host cannot fill",
            "in a struct",
            "constant float* x",
        ),
        (
            "float x[4]",
            "is an array in private memory, which the host cannot fill",
            "`constant`",
            "constant float x[4]",
        ),
        (
            "four x",
            "is an array in private memory, which the host cannot fill",
            "in a struct",
            "global four x",
        ),
        ("global int* global* x", "is a pointer to a pointer", "offsets", "global int (*x)[2]"),
        ("int x, int x", "has the name of an earlier parameter", "rename", "int x, int y"),
    ] {
        let (message, help) = error(&format!("{prelude} kernel void k({wrong}) {{}}"));
        assert_eq!(message, format!("parameter `x` of kernel `k` {problem}"));
        assert!(help.contains(fix), "{wrong}: {help}");
        let unit = good(&format!("{prelude} kernel void k({twin}) {{}} void helper({wrong});"));
        assert_eq!(unit.interface.kernels[0].unbindable, None);
    }
}

#[test]
fn what_cannot_be_bound_concerns_that_kernel_alone() {
    let prelude = "struct Hidden; typedef struct { size_t n; } Sized; typedef struct { int a : 3; } Bits;\n\
        typedef struct {} Empty; typedef float five __attribute__((ext_vector_type(5)));\n\
        typedef int wide __attribute__((aligned(16))); typedef struct { wide a[4][3]; } Odd;\n\
        typedef struct { int a[CLK_RGBA]; } Unknown; typedef enum { E = CLK_R } Foreign;";
    let cannot = "which clinch cannot pass from the host";
    for (param, problem) in [
        ("read_only pipe int x", format!("is `pipe`, {cannot}")),
        ("queue_t x", format!("is `queue_t`, {cannot}")),
        ("global unsigned __int128* x", format!("points to `unsigned __int128`, {cannot}")),
        ("image2d_depth_t x", format!("is `image2d_depth_t`, {cannot}")),
        ("image1d_buffer_t x", format!("is `image1d_buffer_t`, {cannot}")),
        ("global five* x", format!("points to a vector of unusual length, {cannot}")),
        ("Foreign x", format!("is an enum whose values are not known, {cannot}")),
        ("global size_t* x", "points to `size_t`, whose size differs between devices".into()),
        ("global Odd* x", "points to `Odd`, whose layout is not known: `a` is an array of elements that are aligned beyond their size".into()),
        ("global Empty* x", "points to `Empty`, which takes no bytes".into()),
        ("global Sized* x", "points to `Sized`, whose layout is not known: `n` is `size_t`".into()),
        ("global Unknown* x", "points to `Unknown`, whose layout is not known: `a` is an array of unknown length".into()),
        ("Bits x", "is `Bits`, whose layout is not known: it has a bit-field, which OpenCL C does not support".into()),
        ("global struct Hidden* x", "points to `Hidden`, whose layout is not known: it is declared but not defined".into()),
    ] {
        let unit = good(&format!("{prelude} kernel void k({param}) {{}} kernel void other(int n) {{}}"));
        let [kernel, other] = &unit.interface.kernels[..] else {
            panic!("{param}");
        };
        let message = &kernel.unbindable.as_ref().expect(param).message;
        assert_eq!(*message, format!("parameter `x` of kernel `k` {problem}"));
        assert_eq!((kernel.slots.len(), other.slots.len()), (0, 1));
    }
}

#[test]
fn a_keyword_is_no_name() {
    let (message, help) = error("kernel void k(float constant) {}");
    assert_eq!(message, "parameter 1 of kernel `k` has no name");
    assert_eq!(help, "`constant` is a keyword of OpenCL C: choose another name");
}
