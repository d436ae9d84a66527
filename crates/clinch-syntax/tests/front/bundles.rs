use clinch_syntax::SlotKind;

use crate::{error, good};

#[test]
fn fields_become_slots_depth_first() {
    let unit = good(
        "typedef struct { float x, y; } Plain;\n\
         typedef struct { constant int* rows[2]; } Inner;\n\
         typedef struct { global float* out; Inner inner[2]; struct { uint n; }; Plain plain; int dims[3]; } Outer;\n\
         kernel void k(int first, Outer o, global const Inner* i) {}",
    );
    let slots = unit.interface.kernels[0].slots.iter().map(|slot| {
        let ty = match &slot.kind {
            SlotKind::Value(ty) => unit.interface.type_name(ty),
            SlotKind::Buffer(pointer) => pointer.space.name().to_owned(),
            other => panic!("{other:?}"),
        };
        format!("{} {} {ty}", slot.param, slot.name)
    });
    let expected = [
        "0 first int",
        "1 o.out global",
        "1 o.inner[0].rows[0] constant",
        "1 o.inner[0].rows[1] constant",
        "1 o.inner[1].rows[0] constant",
        "1 o.inner[1].rows[1] constant",
        "1 o.n uint",
        "1 o.plain Plain",
        "1 o.dims int[3]",
        "2 i.rows[0] constant",
        "2 i.rows[1] constant",
    ];
    assert_eq!(slots.collect::<Vec<_>>(), expected);
}

const BUNDLES: &str = "typedef struct { global int* p; } Good; typedef struct { int* p; } Bare;\n\
    typedef struct Node { global struct Node* next; } Node; typedef struct { global Good* all; } Many;\n\
    typedef union { global int* p; long n; } Either; typedef struct { global int* p[5000]; } Huge;";

#[test]
fn a_bundle_that_cannot_be_flattened_is_an_error_by_value() {
    for (ty, expected, fix) in [
        (
            "Bare",
            "field `b.p` of kernel `k` is a pointer with no address space",
            "`global` or `constant`",
        ),
        (
            "Node",
            "field `b.next` of kernel `k` points to `Node`, the struct that it is part of",
            "store an index",
        ),
        (
            "Many",
            "field `b.all` of kernel `k` points to `Good`, but a struct with pointers cannot be stored in a buffer",
            "fixed array",
        ),
        (
            "Either",
            "parameter `b` of kernel `k` is a union with pointers, and the host cannot know which member counts",
            "a struct",
        ),
        (
            "Huge",
            "field `b.p[4096]` of kernel `k` takes the kernel past 4096 arguments",
            "one buffer",
        ),
    ] {
        let (message, help) = error(&format!("{BUNDLES} kernel void k({ty} b) {{}}"));
        assert_eq!(message, expected);
        assert!(help.contains(fix), "{help}");
    }
}

/// Drivers build these as written, for use with shared virtual memory.
#[test]
fn behind_a_pointer_it_concerns_that_kernel_alone() {
    for (param, expected) in [
        (
            "global Good* b",
            "parameter `b` of kernel `k` is a buffer of `Good`, but a struct with pointers cannot be stored in a buffer",
        ),
        (
            "global Node* b",
            "field `b.next` of kernel `k` points to `Node`, the struct that it is part of",
        ),
        ("constant Bare* b", "field `b.p` of kernel `k` is a pointer with no address space"),
    ] {
        let unit = good(&format!("{BUNDLES} kernel void k({param}) {{}}"));
        assert_eq!(unit.interface.kernels[0].unbindable.as_ref().unwrap().message, expected);
    }
}
