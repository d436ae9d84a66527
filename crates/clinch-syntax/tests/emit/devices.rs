//! The text for a device that reads the source otherwise than the bindings did.

use clinch_syntax::{DeviceMacros, DriverSource, Variant};

use crate::parse;

fn without_double(main: &str, variant: Variant) -> DriverSource {
    let mut device = DeviceMacros::new(64, false);
    device.learn("cl_khr_fp64\n");
    let bound = parse(&[("main.cl", main)]);
    bound.driver_source_for(variant, &bound.for_device(device))
}

#[test]
fn a_kernel_that_a_macro_leaves_out_gets_no_wrapper() {
    let main = "#ifdef cl_khr_fp64\n#define TYPES(X) X(double) X(float)\n#else\n#define TYPES(X) X(float)\n#endif
        #define COPY(T) kernel void copy_##T(global T* p) {}\nTYPES(COPY)";
    let source = without_double(main, Variant::Views);
    assert!(source.entries[0].as_ref().unwrap_err().contains("`copy_double`"));
    assert!(source.text.contains(source.entries[1].as_ref().unwrap()));
    assert!(!source.text.contains("copy_double"));
}

#[test]
fn assertions_state_the_bindings_types() {
    let main = "#ifdef cl_khr_fp64\ntypedef long wide;\n#else\ntypedef int wide;\n#endif\nkernel void k(wide w) {}";
    assert!(without_double(main, Variant::Plain).text.contains("(wide, long)"));
}

#[test]
fn a_bundle_with_its_fields_in_another_order_has_no_entry() {
    let main = "typedef struct {\n#ifdef cl_khr_fp64\nglobal int *a, *b;\n#else\nglobal int *b, *a;\n#endif\n} S;\nkernel void k(S s) {}";
    let entry = without_double(main, Variant::Plain).entries.remove(0);
    assert!(entry.unwrap_err().contains("other fields"));
}

fn with_clang(files: &[(&str, &str)], variant: Variant) -> String {
    let mut device = DeviceMacros::default();
    device.learn("__clang__=(1)\n");
    let bound = parse(files);
    let seen = bound.for_device(device);
    assert!(bound.can_differ() && !seen.has_errors() && seen.probe().is_none());
    bound.driver_source_for(variant, &seen).text
}

#[test]
fn a_computed_include_is_the_devices() {
    let main = "#ifdef __clang__\n#define OWN \"b.h\"\n#else\n#define OWN \"a.h\"\n#endif\n\
        #define TUNING OWN\n#include TUNING\n";
    let text =
        with_clang(&[("main.cl", main), ("a.h", "int a();"), ("b.h", "int b();")], Variant::Plain);
    assert!(text.contains("int b();") && !text.contains("int a();"), "{text}");
}

#[test]
fn only_the_devices_own_signature_gets_a_wrapper() {
    let main = "#ifdef __clang__\nkernel void k(global int* restrict p) {\n#else\n\
        kernel void k(global int* p) {\n#endif\n}";
    let text = with_clang(&[("main.cl", main)], Variant::Views);
    assert!(text.contains("clinch_entry_k(__global int* restrict"), "{text}");
    assert!(text.find("#define clinch_has_0") < text.find("#else"), "{text}");
}
