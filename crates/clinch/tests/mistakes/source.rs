//! Faults in the source, through `Program`.

use clinch::ErrorKind;

use crate::support::{buffer, build, device, kernel, message};

/// Builds a kernel with this parameter, and then runs one with its fix.
#[track_caller]
fn check(wrong: &str, expected: [&str; 2], fixed: &str) {
    let source =
        |parameter| format!("kernel void k(global int* out, {parameter}) {{ out[0] = 1; }}");
    let refusal = message(build(&source(wrong)));
    let told: Vec<&str> = refusal
        .lines()
        .filter_map(|line| line.strip_prefix("error: ").or(line.strip_prefix("  = help: ")))
        .collect();
    assert_eq!(told, expected);
    assert!(refusal.contains("--> <source>:1:") && refusal.contains(&source(wrong)), "{refusal}");
    let (k, mut out) = (kernel(&source(fixed)), buffer(&[0]));
    match fixed.split(' ').next() {
        Some("ulong") => k.launch(1, (&mut out, 1u64)),
        Some("constant") => k.launch(1, (&mut out, &buffer(&[1.0f32]))),
        _ => k.launch(1, (&mut out, 1i32)),
    }
    .unwrap();
    assert_eq!(out.to_vec().unwrap(), [1]);
}

#[test]
fn a_size_t_parameter() {
    check(
        "size_t n",
        [
            "parameter `n` of kernel `k` is a `size_t`, which a kernel cannot take",
            "use `ulong`, or `uint` if 32 bits are enough: the size must be the same on every device",
        ],
        "ulong n",
    );
}

#[test]
fn a_bool_parameter() {
    check(
        "bool on",
        [
            "parameter `on` of kernel `k` is a `bool`, which a kernel cannot take",
            "use `int` or `uchar`: the size of `bool` differs between devices",
        ],
        "int on",
    );
}

#[test]
fn global_on_a_scalar() {
    check(
        "__global const int value",
        [
            "parameter `value` of kernel `k` is passed by value, so it cannot be `__global`",
            "drop `__global`; to pass an array, write `__global int* value`",
        ],
        "const int value",
    );
}

#[test]
fn const_for_constant() {
    check(
        "__const float* table",
        [
            "parameter `table` of kernel `k` is a pointer with no address space",
            "did you mean `__constant`? `__const` is no address space; for a large buffer write `__global const`",
        ],
        "constant float* table",
    );
}

#[test]
fn a_private_array() {
    check(
        "__private float table[4]",
        [
            "parameter `table` of kernel `k` is an array in private memory, which the host cannot fill",
            "to pass a few values, wrap the array in a struct; to pass a buffer, use `constant` or `global`",
        ],
        "constant float table[4]",
    );
}

#[test]
fn double_is_refused_exactly_where_the_device_lacks_it() {
    let device = device();
    let built = build("kernel void k(global double4* x) { x[0] *= 2; }");
    if device.info().has_fp64() {
        let mut x = buffer(&[clinch::types::Double4::from([0.1; 4])]);
        built.unwrap().kernel("k").unwrap().launch(1, &mut x).unwrap();
        assert_eq!(x.get(0).unwrap().to_array(), [0.2; 4]);
    } else {
        let error = built.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        let expected = format!(
            "cannot build `<source>`: it uses `double4`, but {device} has no double precision. Use `float`, or choose a device that has `cl_khr_fp64`"
        );
        assert_eq!(error.to_string().lines().next(), Some(expected.as_str()));
    }
}

#[test]
fn a_source_that_falls_back_to_float_follows_the_device() {
    let k = kernel(
        "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif
         kernel void k(real x, global int* out) { out[0] = x * sizeof(real); }",
    );
    let (mut out, has_double) = (buffer(&[0]), device().info().has_fp64());
    if has_double { k.launch(1, (2.0f64, &mut out)) } else { k.launch(1, (2.0f32, &mut out)) }
        .unwrap();
    assert_eq!(out.to_vec().unwrap(), [if has_double { 16 } else { 8 }]);
}

#[test]
fn a_byte_order_mark_is_no_mistake() {
    let mut out = buffer(&[0]);
    kernel("\u{feff}kernel void k(global int* out) { out[0] = 3; }").launch(1, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [3]);
}
