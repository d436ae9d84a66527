use std::f64::consts::PI;

use clinch_syntax::Number::{Float, Integer};
use clinch_syntax::Scalar;

use crate::good;

#[test]
fn values_and_types() {
    let prelude = "typedef struct { char c; float4 v[2]; } S; struct N { int a; union { char b; struct { int c, d; }; }; }; enum { THREE = 3, WIDE = 1L << 32 }; enum : uchar { BYTE }; constant int T[] = {0, (1, 2), {3}, 4, 5,}, SPARSE[] = {[7] = 1}, FLAT[][2] = {1, 2, 3};";
    for (body, value, scalar) in [
        ("(THREE * LATER)", Integer(12), Scalar::Int),
        ("ULONG_MAX", Integer(u64::MAX.into()), Scalar::Ulong),
        ("WIDE", Integer(1 << 32), Scalar::Ulong),
        ("sizeof(BYTE)", Integer(1), Scalar::Ulong),
        ("INT_MIN", Integer(i32::MIN.into()), Scalar::Int),
        ("(1 << 33)", Integer(2), Scalar::Int),
        ("(uchar)3.9f", Integer(3), Scalar::Uchar),
        ("sizeof(S)", Integer(48), Scalar::Ulong),
        ("sizeof(((S*)0)->v)", Integer(32), Scalar::Ulong),
        ("sizeof T / sizeof(T[0])", Integer(5), Scalar::Ulong),
        ("__builtin_offsetof(S, v[1])", Integer(32), Scalar::Ulong),
        ("__builtin_offsetof(struct N, d)", Integer(8), Scalar::Ulong),
        ("sizeof SPARSE + sizeof FLAT", Integer(48), Scalar::Ulong),
        ("vec_step(int3)", Integer(4), Scalar::Int),
        ("(size_t)4", Integer(4), Scalar::Ulong),
        ("0.1f", Float(0.1f32.into()), Scalar::Float),
        ("-.5e-3", Float(-0.0005), Scalar::Double),
        ("(1 / 3.0f)", Float((1.0f32 / 3.0).into()), Scalar::Float),
        ("0.1h", Float(0.0999755859375), Scalar::Half),
        ("0x1.8p1", Float(3.0), Scalar::Double),
        ("0x1p-1074", Float(f64::from_bits(1)), Scalar::Double),
        ("(2 * M_PI)", Float(2.0 * PI), Scalar::Double),
        ("M_PI_F", Float((PI as f32).into()), Scalar::Float),
        ("FLT_MAX", Float(f32::MAX.into()), Scalar::Float),
        ("DBL_MAX", Float(f64::MAX), Scalar::Double),
        ("-INFINITY", Float(f64::NEG_INFINITY), Scalar::Float),
    ] {
        let unit = good(&format!("#define X {body}\n#define LATER 4\n{prelude}"));
        let constant = &unit.interface.constants[0];
        assert_eq!(
            (&*constant.name, constant.value, constant.scalar),
            ("X", value, scalar),
            "{body}"
        );
    }
}

#[test]
fn other_macros_are_left_out_without_complaint() {
    for body in [
        "",
        "float",
        "\"text\"",
        "(1 / 0)",
        "1 +",
        "1 2",
        "X",
        "sqrt(2.0f)",
        "(float2)(1, 2)",
        "09",
        "99999999999999999999",
        "sizeof(size_t)",
        "sizeof(global int*)",
        "(int)1e30",
        "__LINE__",
        "F(1, 2)",
        "F(",
        "CLK_LOCAL_MEM_FENCE",
        "1\n#undef X",
        "__OPENCL_VERSION__",
    ] {
        let unit = good(&format!("#define F(x) 1\n#define X {body}"));
        assert!(unit.interface.constants.is_empty(), "{body}: {:?}", unit.interface.constants);
    }
}
