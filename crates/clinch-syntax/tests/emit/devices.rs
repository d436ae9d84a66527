//! The text for a device that reads the source otherwise than the bindings did.

use clinch_syntax::{DeviceMacros, DriverSource, Variant};

use crate::parse;

fn without_double(main: &str, variant: Variant) -> DriverSource {
    let device = DeviceMacros { opencl_version: 120, ..DeviceMacros::default() };
    parse(&[("main.cl", main)]).driver_source_for(variant, device)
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
