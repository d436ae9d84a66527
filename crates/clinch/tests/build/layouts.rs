//! The device's compiler confirms the types that the host relies on.

use clinch::{Buffer, ErrorKind};

use crate::{assert_mentions, device, open};

clinch::kernels!(mod differs = "tests/build/kernels/differs.cl");
clinch::kernels!(mod every_difference = "tests/build/kernels/every_difference.cl");

#[test]
fn a_type_of_another_size_on_the_device_fails_the_load() {
    // SAFETY: nothing is launched.
    let error = unsafe { differs::load(&device()) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert_mentions(&error, &["`Body.mass`", "differs.cl:8", "double"]);
}

#[test]
fn every_kind_of_difference_is_named() {
    // SAFETY: nothing is launched.
    let error = unsafe { every_difference::load(&device()) }.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    let types = [
        "by_value",
        "pointee",
        "pointer[0]",
        "Swapped.a",
        "struct grown",
        "Shortened.a",
        "Nested.unnamed[0].deep",
        "Wide",
        "Bundle.values[0]",
        "Bundle.ids",
    ];
    for name in types {
        assert_mentions(&error, &[&format!("`{name}`")]);
    }
    assert_mentions(&error, &["every_difference.cl:6", "every_difference.cl:14"]);
}

#[test]
fn a_correct_program_is_never_refused() {
    let source = "#ifndef __INT_MAX__
typedef struct { double x; } Absent;
kernel void absent(global Absent* p) {}
typedef double private_type;
#else
typedef float private_type;
#endif
#ifndef __OPENCL_VERSION__
#define __global
#define min(a, b) ((a) < (b) ? (a) : (b))
#endif
typedef signed char tiny;
typedef half stored;
typedef struct __attribute__((packed)) {
    tiny t; const int min; volatile half h[2]; bool b; union { uint u; float f; };
    enum { A, B } e;
} Odd;
kernel void odd(global const Odd* odd, global stored* s) {}
kernel void k(global int* out, tiny t) {
    private_type sum = t;
    *out = sum;
}
#define Odd 1
#define t 2
#define sizeof(x) 3
#define _Static_assert(a, b) broken
#define k broken
#define ulong broken
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : disable
#endif";
    let kernel = open(&[("main.cl", source)]).unwrap().kernel("k").unwrap();
    let mut out = Buffer::<i32>::zeroed(&device(), 2).unwrap();
    kernel.launch(1, (&mut out, 4_i8)).unwrap();
    kernel.launch(1, (&mut out.slice_mut(1..).unwrap(), 5_i8)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [4, 5]);
}
