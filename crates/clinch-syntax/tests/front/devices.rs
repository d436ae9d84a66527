use clinch_syntax::{DeviceMacros, Number, Options, Unit};

use crate::{clean, constant, good, read, read_files, signatures};

#[test]
fn which_conditions_depend_on_the_device() {
    for (opening, is_dependent) in [
        ("#ifdef cl_khr_fp64", true),
        ("#ifndef __NV_CL_C_VERSION", true),
        ("#if __OPENCL_VERSION__ >= 110", true),
        ("#if defined(FP_FAST_FMAF)\n#else", true),
        ("#ifdef __AMD__\n#define WAVE 64\n#endif\n#ifndef WAVE", true),
        ("#ifdef __AMD__\n#define A 1\n#endif\n#if A\n#define B\n#endif\n#ifndef B", true),
        ("#ifndef MINE", false),
        ("#ifdef __OPENCL_VERSION__", false),
        ("#ifndef __cplusplus", false),
        ("#ifndef __FOO_H__", false),
        ("#ifndef __FOO__\n#define __FOO__", false),
        ("#define __MINE 1\n#if __MINE", false),
        ("#if 1 || defined(cl_khr_fp16)", false),
        ("#if defined(__AMD__) && defined(MINE)\n#else", false),
        ("#ifdef __AMD__\n#define A\n#endif\n#undef A\n#ifndef A", false),
        ("#ifdef __AMD__\nvoid helper() {}\n#endif\n#if 1", false),
    ] {
        let unit = good(&format!("{opening}\nkernel void k() {{}}\n#endif"));
        assert_eq!(unit.interface.kernels[0].device_dependent, is_dependent, "{opening}");
    }
}

#[test]
fn a_signature_depends_on_the_device_through_anything_in_it() {
    for text in [
        "#ifdef cl_khr_fp64\ntypedef double T;\n#endif\ntypedef T U; kernel void k(U a) {}",
        "#ifdef __AMD__\n#define MORE , int b\n#else\n#define MORE\n#endif\nkernel void k(int a MORE) {}",
        "kernel void k(int a\n#ifdef __AMD__\n, int b\n#endif\n) {}",
        "struct S { int a;\n#ifdef __AMD__\nint b;\n#endif\n}; kernel void k(global struct S* s) {}",
        "#ifdef __AMD__\n__attribute__((reqd_work_group_size(64, 1, 1)))\n#endif\nkernel void k() {}",
    ] {
        assert!(good(text).interface.kernels[0].device_dependent, "{text}");
    }
}

#[test]
fn what_only_some_devices_see_cannot_fail_the_file() {
    for text in [
        "#ifndef cl_khr_fp16\n#error needs half\n#endif",
        "#ifndef __APPLE__\n#include <vendor.h>\n#endif",
        "#ifndef __AMD__\nkernel void bad(size_t n, vendor_t v) {}\n#endif",
        "#ifndef __AMD__\nnot C at all;\n#endif",
        "#if __VENDOR_AT_LEAST(3, 1)\n#endif",
        "#ifdef cl_khr_fp16\ntypedef half real;\n#endif\nreal helper(real x) { return x; }",
        "struct S { int lanes[__AMDGCN_WAVEFRONT_SIZE]; };",
    ] {
        let unit = read(&format!("{text}\nkernel void k(int n) {{}}"));
        assert!(!unit.has_errors(), "{}", crate::rendered(&unit));
        assert_eq!(unit.interface.kernels.last().unwrap().slots.len(), 1, "{text}");
    }
}

#[test]
fn a_real_devices_macros_replace_the_fixed_ones() {
    let text = "#ifdef cl_khr_fp64\ntypedef double T;\n#elif defined cl_khr_fp16 && __OPENCL_VERSION__ == 300\n\
        typedef half T;\n#endif\n#ifdef __IMAGE_SUPPORT__\nkernel void i() {}\n#endif\nkernel void k(T x) {}";
    assert_eq!(signatures(&good(text)), ["i()", "k(double x)"]);
    let unit = on_device(
        text,
        "cl_khr_fp64\ncl_khr_fp16=(1)\n__OPENCL_VERSION__=(300)\n__IMAGE_SUPPORT__\n",
    );
    assert_eq!(signatures(&unit), ["k(half x)"]);
    assert!(unit.probe().is_none() && !unit.interface.kernels[0].device_dependent);
}

fn on_device(text: &str, answers: &str) -> Unit {
    let mut device = DeviceMacros::default();
    device.learn(answers);
    clean(read_files(&[("k.cl", text)], &Options { device: Some(device), ..Options::default() }))
}

#[test]
fn only_what_a_compiler_may_define_is_asked() {
    for (text, asked) in [
        ("#ifdef as_float\n#endif", Some("as_float")),
        ("#ifndef M_PI\n#endif", Some("M_PI")),
        ("#if __has_builtin(__builtin_clz)\n#endif", Some("__has_builtin(__builtin_clz)")),
        ("int f() { return __OPENCL_VERSION__; }", Some("__OPENCL_VERSION__")),
        ("int f() { return __AMDGCN_WAVEFRONT_SIZE; }", Some("__AMDGCN_WAVEFRONT_SIZE")),
        ("#ifndef __MINE__\n#define __MINE__\n#endif\n#if TILE > 4\n#endif", None),
        ("#undef max\n#ifdef max\n#endif", None),
        ("float f() { barrier(CLK_LOCAL_MEM_FENCE); return sin(M_PI_F) * INT_MAX; }", None),
    ] {
        let probe = on_device(text, "").probe();
        assert_eq!(probe.is_some(), asked.is_some(), "{text}");
        assert!(
            probe
                .zip(asked)
                .is_none_or(|(probe, name)| probe.text.contains(&format!("\"{name}\"")))
        );
    }
}

#[test]
fn a_built_in_that_is_a_macro_is_defined_but_keeps_its_name() {
    let text = "#if defined sin && CLK_LOCAL_MEM_FENCE == 1\nkernel void sin(int n) {}\n#endif";
    let unit = on_device(text, "sin=(_cl_sin)\nCLK_LOCAL_MEM_FENCE=(0x01)\n");
    assert_eq!(signatures(&unit), ["sin(int n)"]);
}

#[test]
fn a_name_that_was_taken_to_be_undefined_is_asked_once_the_guard_fails() {
    let text = "#ifdef TILE\nkernel void k(int tile[TILE]);\nkernel void tiled() {}\n#endif";
    let unit = on_device(text, "");
    assert!(unit.guard().starts_with("#ifdef TILE\n#error "));
    assert!(unit.probe_after("error: something else").is_none());
    assert!(unit.probe_after(&unit.guard()).unwrap().text.contains("\"TILE\""));
    let unit = on_device(text, "TILE=(16)\n");
    assert_eq!((signatures(&unit), unit.guard()), (vec!["tiled()".to_owned()], String::new()));
}

#[test]
fn answers_survive_the_cache_and_damage_does_not() {
    let mut device = DeviceMacros::default();
    assert!(device.learn("A=((1, 2))\nB\n__has_feature(x)=(1)\nnot a name\nCUT=(1\0LATER\n"));
    assert_eq!(device.answers(), "A=((1, 2))\nB\n__has_feature(x)=(1)\n");
    let mut again = DeviceMacros::default();
    assert!(again.learn(device.answers()) && !again.learn(device.answers()));
    assert_eq!(again, device);
}

#[test]
fn double_is_needed_only_where_nothing_guards_it() {
    let guarded =
        "#ifdef cl_khr_fp64\n#define T double\n#endif\n// double\nkernel void a(T x) {}\n";
    assert_eq!(good(guarded).interface.needs_double, None);
    let unit = good(&format!("{guarded}kernel void b() {{ double4 x; }}"));
    let (name, location) = unit.interface.needs_double.clone().unwrap();
    assert_eq!((&*name, &*unit.describe(location)), ("double4", "k.cl:6"));
}

#[test]
fn values_that_differ_between_devices_are_not_claimed() {
    let unit = good(
        "#ifdef __AMD__\n#define WAVE 64\n#else\n#define WAVE 32\n#define ONLY 1\n#endif\n#define TWO (2 * WAVE)\n\
         kernel __attribute__((reqd_work_group_size(WAVE, 1, 1))) void k() {}",
    );
    let values = ["WAVE", "TWO", "ONLY"].map(|name| constant(&unit, name));
    assert_eq!(values, [None, None, Some(Number::Integer(1))]);
    assert_eq!(unit.interface.kernels[0].required_group, None);
}
