//! Bundles through `Program`.

use std::sync::LazyLock;

use clinch::types::{Bool, Int4};
use clinch::{Arg, ErrorKind, Kernel, Program};

use crate::lists::Lists;
use crate::{assert_mentions, buffer, device};

static SCALE: LazyLock<Kernel> = LazyLock::new(|| {
    let source = "
        typedef struct { global const uint* ids; global float* values; uint n; } Lists;
        kernel void scale(Lists lists, float factor) {
            if (get_global_id(0) < lists.n) lists.values[lists.ids[get_global_id(0)]] *= factor;
        }";
    // SAFETY: every id in these tests is an index into the values beside it.
    let program = unsafe { Program::build(&device(), source) }.unwrap();
    program.kernel("scale").unwrap()
});

#[test]
fn fields_go_by_position_as_a_tuple_or_a_generated_struct() {
    let (ids, mut values) = (buffer(&[1_u32]), buffer(&[1.0_f32, 2.0]));
    SCALE.launch(1, ((&ids, &mut values, 1_u32), 2.0_f32)).unwrap();
    SCALE.launch(1, (&ids, &mut values, 1_u32, 3.0_f32)).unwrap();
    let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: 1 };
    SCALE.launch(1, (&mut lists, 5.0_f32)).unwrap();
    assert_eq!(values.to_vec().unwrap(), [1.0, 60.0]);
}

#[test]
fn fields_go_by_name_in_any_order() {
    let (ids, mut values) = (buffer(&[1_u32]), buffer(&[1.0_f32, 2.0, 3.0]));
    let mut tail = values.slice_mut(1..).unwrap();
    let mut args = [
        Arg::from(4.0_f32).named("factor"),
        Arg::from(1_u32).named("lists.n"),
        Arg::from(&mut tail).named("lists.values"),
        Arg::from(&ids).named("lists.ids"),
    ];
    SCALE.launch_with(1, &mut args).unwrap();
    drop(args);
    assert_eq!(values.to_vec().unwrap(), [1.0, 2.0, 12.0]);
}

#[test]
fn a_wrong_field_is_named() {
    let (ids, mut values) = (buffer(&[1_u32]), buffer(&[1.0_f32, 2.0]));
    let signed = buffer(&[1_i32]);
    for (result, field) in [
        (SCALE.launch(1, ((&signed, &mut values, 1_u32), 2.0_f32)), "lists.ids"),
        (SCALE.launch(1, ((&ids, &values, 1_u32), 2.0_f32)), "lists.values"),
        (SCALE.launch(1, ((&ids, &mut values, 1_u64), 2.0_f32)), "lists.n"),
    ] {
        let error = result.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Argument);
        assert_mentions(&error, &["scale", field]);
    }
    assert_eq!(values.to_vec().unwrap(), [1.0, 2.0]);
}

#[test]
fn arrays_of_every_width_arrive_beside_bytes() {
    let source = "
        typedef struct {
            uchar a; uchar odd[3]; uchar b; short shorts[3]; uchar c; long longs[3];
            uchar d; int4 vectors[3]; bool flags[5]; global long* out;
        } Mixed;
        kernel void copy(Mixed m) {
            int i = get_global_id(0);
            long4 arrays = (long4)(m.odd[i], m.shorts[i], m.longs[i], m.vectors[i].w);
            vstore4(arrays + m.flags[i + 2] * (m.a + m.b + m.c + m.d), i, m.out);
        }";
    // SAFETY: three work-items write four elements each.
    let program = unsafe { Program::build(&device(), source) }.unwrap();
    let mut out = buffer(&[0_i64; 13]);
    for start in [0, 1] {
        let small = (10_u8, [1_u8, 2, 3], 20_u8, [4_i16, 5, 6], 30_u8);
        let vectors = [10, 11, 12].map(|w| Int4::from([0, 0, 0, w]));
        let flags = [true, true, false, false, true].map(Bool::from);
        let mut out = out.slice_mut(start..start + 12).unwrap();
        let large = ([7_i64, 8, 9], 40_u8, vectors, flags, &mut out);
        program.kernel("copy").unwrap().launch(3, (small, large)).unwrap();
        assert_eq!(out.to_vec().unwrap(), [1, 4, 7, 10, 2, 5, 8, 11, 103, 106, 109, 112]);
    }
}
