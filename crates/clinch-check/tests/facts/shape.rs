//! Splitting, local memory, wide casts and image accessors.

use clinch_syntax::{Facts, PixelClass};

use crate::kernel;

fn facts(before: &str, body: &str) -> Facts {
    let parameters = "global float* p, int n, read_only image2d_t image";
    kernel(&format!("{before}\nkernel void k({parameters}) {{\n{body}\n}}")).facts.clone()
}

#[test]
fn a_kernel_that_cannot_tell_is_splittable() {
    for (before, body) in [
        ("", "p[get_global_id(0)] = get_work_dim();"),
        ("", "p[0] = M_PI * FLT_MAX + DBL_EPSILON + INFINITY + NAN + MAXFLOAT + (p == NULL);"),
        (
            "",
            "p[0] = native_sqrt(convert_float_rte(n)) + dot(vload4(0, p), (float4)(sizeof(int)));",
        ),
        (
            "",
            "int work_group_size = 1, barrier = 2; if (n) atomic_inc((global int*)p); else return;",
        ),
        ("int f(int x) { return abs(x); } int unused(void) { return get_local_id(0); }", "f(n);"),
        ("#define CALL(f, x) f##t(x)", "p[0] = CALL(sqr, 2.0f);"),
        ("", "__attribute__((opencl_unroll_hint(2))) for (;;) break;"),
        ("", "#ifdef __AMD__\n p[0] = fma(1, 2, 3);\n#else\n p[0] = 5;\n#endif"),
        (
            "#ifdef cl_khr_fp64\n#define REAL double\n#else\n#define REAL float\n#endif",
            "REAL x = (REAL)(n);",
        ),
        (
            "#ifdef __AMD__\nint f(void) { return 1; }\n#else\nint f(void) { return 2; }\n#endif",
            "f();",
        ),
    ] {
        assert!(facts(before, body).splittable, "{before}\n{body}");
    }
}

#[test]
fn any_way_to_tell_forbids_splitting() {
    for (before, body) in [
        ("", "get_global_size(0);"),
        ("", "get_global_offset(0);"),
        ("", "get_global_linear_id();"),
        ("", "(get_local_id)(0);"),
        ("", "barrier(CLK_GLOBAL_MEM_FENCE);"),
        ("", "sub_group_any(n);"),
        ("", "work_group_reduce_add(n);"),
        (
            "#ifndef cl_khr_subgroups\nint sub_group_any(int x) { return x; }\n#endif",
            "sub_group_any(n);",
        ),
        ("", "local int shared;"),
        ("typedef local int Shared;", "Shared x;"),
        ("", "asm(\"\");"),
        ("", "vendor_lane();"),
        ("int elsewhere(void);", "elsewhere();"),
        (
            "int g(void); int f(void) { return g(); } int g(void) { return get_group_id(0); }",
            "f();",
        ),
        (
            "int g(void); int f(void) { return g() + get_group_id(0); } int g(void) { return f(); } kernel void a() { f(); }",
            "g();",
        ),
        ("#define PASTE(a, b) a##b", "PASTE(get_local, _id)(0);"),
        ("__attribute__((reqd_work_group_size(8, 1, 1)))", ""),
        ("__attribute__((work_group_size_hint(8, 1, 1)))", ""),
        ("#ifdef __AMD__\n__attribute__((reqd_work_group_size(8, 1, 1)))\n#endif", ""),
        ("", "#if 0\n get_local_id(0);\n#endif"),
        ("", "#ifdef __AMD__\n amd_lane();\n#endif"),
        ("int f(void) { return get_num_groups(0); }", "#ifdef __AMD__\n f();\n#endif"),
        (
            "#ifdef __AMD__\n#define ID get_local_id\n#else\n#define ID get_global_id\n#endif",
            "ID(0);",
        ),
        ("#ifdef __AMD__\n#define SYNC barrier(1)\n#else\n#define SYNC\n#endif", "SYNC;"),
        ("#ifdef __AMD__\n#define F amd_lane\n#else\n#define F abs\n#endif", "F(n);"),
        (
            "#ifdef __AMD__\nint f(void) { return get_local_id(0); }\n#else\nint f(void) { return 2; }\n#endif",
            "f();",
        ),
        (
            "#ifdef __AMD__\n#include \"grouped.h\"\n#else\nint pick(void) { return 2; }\n#endif",
            "pick();",
        ),
    ] {
        assert!(!facts(before, body).splittable, "{before}\n{body}");
    }
    assert!(!kernel("kernel void k(local int* s) {}").facts.splittable);
}

#[test]
fn local_variables() {
    let amd = |text| format!("#ifdef __AMD__\n{text}\n#endif");
    for (body, declares, bytes) in [
        ("local float* q = 0;", false, 0),
        ("local float a[4][8], b; __local int4 c[SIZE]; a[0][0] = b + c[0].x;", true, 132 + 48),
        ("local float unused[1000]; if (0) unused[0] = 0;", true, 0),
        (&amd("local int a[4]; a[0] = 0;"), true, 0),
        (&amd("SHARED(a);"), true, 0),
        (&amd("p[0] = 0;"), false, 0),
        ("#ifndef __AMD__\nlocal int a[4]; a[0] = 0;\n#endif", true, 0),
        ("typedef int own; local own a[4]; a[0] = 0;", true, 16),
    ] {
        let facts = facts("#define SIZE 3\n#define SHARED(x) local int x", body);
        assert_eq!((facts.declares_local, facts.static_local_bytes), (declares, bytes), "{body}");
    }
}

#[test]
fn wide_casts() {
    let aligns = |body| -> Vec<_> {
        let loose = "typedef float4 loose4 __attribute__((aligned(4)));";
        let load = "float4 load(global const float* from) { return *(global const float4*)from; }";
        let casts = facts(&format!("{loose}{load}"), body).wide_casts;
        casts.into_iter().map(|cast| (cast.slot, cast.target, cast.align)).collect()
    };
    for body in [
        "((global float4*)p)[get_global_id(0)] = 0;",
        "((global float4*)(p + get_global_id(1) * n))[get_global_id(0)] = 0;",
        "global float4* q = (global void*)p; *q = 0;",
        "load(p + 4 * get_global_id(0));",
        "*(global float4*)&p[4 * get_global_id(0) + (n << 3)] = 0;",
        "if (get_global_id(0) >= n) return; *(global float2*)p = 0; *(global float4*)p = 0;",
        "global float4* q = (global float4*)p; for (int i = 0; i < n; i++) q[i].x += 1;",
    ] {
        assert_eq!(aligns(body), [(0, "float4".to_owned(), 16)], "{body}");
    }
    for body in [
        "float4 v = vload4(0, p);",
        "((global int*)p)[0] = 0;",
        "global float4* unused = (global float4*)p;",
        "float4 v = vload4(0, (global float*)(global float4*)p);",
        "*(global float4*)(p + n) = 0;",
        "load(p + n);",
        "if (n) load(p);",
        "*(global float4*)(p + 4 * n + 2) = 0;",
        "p += n; *(global float4*)p = 0;",
        "*(global loose4*)p = 0;",
        "if (((size_t)p & 15) < 1) *(global float4*)p = 0;",
        "if (n > 0) *(global float4*)p = 0;",
        "if (!n) return; *(global float4*)p = 0;",
        "#ifndef __AMD__\n*(global float4*)p = 0;\n#endif",
    ] {
        assert_eq!(aligns(body), [], "{body}");
    }
}

#[test]
fn image_accessors() {
    let classes = |body| -> Vec<_> {
        let before = "#define AT (int2)(get_global_id(0), 0)
            float4 texel(read_only image2d_t from) { return read_imagef(from, AT); }";
        let uses = facts(before, body).image_uses;
        uses.into_iter().map(|used| (used.slot, used.class)).collect()
    };
    assert_eq!(
        classes("read_imagef(image, AT); read_imagef(image, AT);"),
        [(2, PixelClass::Float)]
    );
    assert_eq!(
        classes("for (int i = 0; i < n; i++) read_imagei(image, AT);"),
        [(2, PixelClass::Signed)]
    );
    assert_eq!(
        classes(
            "int2 at = AT; if (at.x >= get_image_width(image)) return; read_imageui(image, at);"
        ),
        [(2, PixelClass::Unsigned)]
    );
    assert_eq!(classes("texel(image);"), [(2, PixelClass::Float)]);
    for body in [
        "if (n) texel(image);",
        "get_image_width(image);",
        "if (n) read_imagef(image, AT);",
        "if (p[0] > 0) read_imagef(image, AT);",
        "if (get_global_id(0) < n) read_imagef(image, AT); else read_imagei(image, AT);",
        "switch (n) { case 1: read_imagef(image, AT); }",
    ] {
        assert_eq!(classes(body), [], "{body}");
    }
}
