use clinch_syntax::{Options, Scalar};

use crate::{clean, good, read_files, signatures};

#[test]
fn parameter_types() {
    let prelude = "typedef float real; typedef real row[4]; typedef global const real* in;\n\
        typedef global int gint; typedef write_only image2d_t out; typedef unsigned int uint;\n\
        typedef float v3 __attribute__((ext_vector_type(3)));\n\
        typedef short v8 __attribute__((vector_size(16))); constant int N = 3; enum { M = N + 2 };\n\
        typedef enum Late Late; enum Late { LATE }; untyped(int x) { return x; }";
    for (written, resolved) in [
        ("unsigned x", "uint x"),
        ("long unsigned int x", "ulong x"),
        ("const signed char x", "char x"),
        ("short int const x", "short x"),
        ("const x", "int x"),
        ("private uchar16 x", "uchar16 x"),
        ("real real", "float real"),
        ("v3 a, v8 b", "float3 a, short8 b"),
        ("float __global const * restrict const x", "global const float* x"),
        ("__constant half* x", "constant half* x"),
        ("local volatile int* x", "local int* x"),
        ("global void* x", "global void* x"),
        ("in x, gint* y", "global const float* x, global int* y"),
        ("global float x[]", "global float* x"),
        ("int n, global float x[restrict n]", "int n, global float* x"),
        ("global float (*x)[N][M]", "global float[3][5]* x"),
        ("global const row x[2]", "global const float[4]* x"),
        ("global row x", "global float* x"),
        ("global int* (x) __attribute__((unused))", "global int* x"),
        ("__typeof__(real) x, typeof(1L) y", "float x, long y"),
        ("global atomic_uint* x", "global uint* x"),
        ("int generic, int pipe, int fn, int größe", "int generic, int pipe, int fn, int größe"),
        ("image2d_t a, out b", "read_only image2d_t a, write_only image2d_t b"),
        (
            "__read_write image1d_array_t a, sampler_t s",
            "read_write image1d_array_t a, sampler_t s",
        ),
        ("Late x", "Late x"),
        ("void", ""),
    ] {
        let unit = good(&format!("{prelude}\nkernel void k({written}) {{}}"));
        assert_eq!(signatures(&unit), [format!("k({resolved})")]);
        assert_eq!(unit.interface.kernels[0].unbindable, None);
    }
}

#[test]
fn only_kernels_with_a_body_are_listed() {
    let unit = good(
        "kernel void only_declared(int);\n\
         kernel __attribute__((reqd_work_group_size(2 * 4, (2), 1))) void later(int);\n\
         static inline float helper(float (*table)[4], size_t n, ...), other();\n\
         constant sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_CLAMP;\n\
         constant float2 table[] = {(float2)(1, 2), {3, 4}}, one = 1;\n\
         constant char name[] = \"};{\";;\n\
         void later(int n) { kernel void inner(void); char c = '}'; }\n\
         void __kernel second(void) __attribute__((vec_type_hint(float4))) {}",
    );
    assert_eq!(signatures(&unit), ["later(int n)", "second()"]);
    let groups = unit.interface.kernels.iter().map(|kernel| kernel.required_group);
    assert_eq!(groups.collect::<Vec<_>>(), [Some([8, 2, 1]), None]);
}

#[test]
fn opencl_2_syntax() {
    let options = Options { standard: Some(200), ..Options::default() };
    let text = "global int counter = 0; int (^const twice)(int) = ^(int x) { return 2 * x; };\n\
        void f(generic int* p, int* generic* q, memory_order order, read_only pipe float4 in) {}\n\
        #if __OPENCL_C_VERSION__ >= 200\nkernel void k(global atomic_int* n) { queue_t q; }\n#endif";
    let unit = clean(read_files(&[("k.cl", text)], &options));
    assert_eq!(signatures(&unit), ["k(global int* n)"]);
}

#[test]
fn records_go_by_typedef_then_tag_then_field() {
    let unit = good(
        "struct tag { int a; }; typedef struct tag First; typedef struct tag Second;\n\
         typedef First Indirect; union only_tag { int a; };\n\
         typedef struct { struct { enum { A } kind; } inner; union { struct { int a; } deep; }; } Outer;\n\
         kernel void k(Indirect a, union only_tag b, global Outer* c) {}",
    );
    let interface = &unit.interface;
    let reached = interface.reached_by(&interface.kernels);
    let names: Vec<_> = reached.iter().map(|ty| interface.type_name(ty)).collect();
    assert_eq!(
        names,
        ["First", "only_tag", "Outer", "Outer.inner", "Outer.inner.kind", "Outer.deep"]
    );
    let spellings: Vec<_> =
        interface.records.iter().filter_map(|r| r.spelling.as_deref()).collect();
    assert_eq!(spellings, ["First", "union only_tag", "Outer"]);
}

#[test]
fn a_struct_may_be_defined_after_the_kernel_that_points_to_it() {
    let unit = good("typedef struct S S; kernel void k(global S* p) {} struct S { long a; };");
    assert_eq!(unit.interface.kernels[0].slots.len(), 1);
}

#[test]
fn enums_take_the_type_that_clang_gives() {
    for (definition, repr) in [
        ("{ A, B = 5, C }", Scalar::Uint),
        ("{ A = -1, }", Scalar::Int),
        ("{ A = 1UL << 40 }", Scalar::Ulong),
        ("{ A = -1, B = 0xffffffff }", Scalar::Long),
        ("__attribute__((packed)) { A = 255 }", Scalar::Uchar),
        ("{ A = -129 } __attribute__((packed))", Scalar::Short),
        ("E : ushort { A }", Scalar::Ushort),
    ] {
        assert_eq!(
            good(&format!("enum {definition};")).interface.enums[0].repr,
            repr,
            "{definition}"
        );
    }
}

#[test]
fn a_fingerprint_holds_the_signature_and_layouts() {
    let unit = good(
        "typedef enum { A, B = 5, C } Kind;\n\
         typedef struct { Kind kind; union { float3 pos; char raw[2][3]; }; } P;\n\
         kernel void k(constant P* p) {}",
    );
    assert_eq!(
        unit.interface.fingerprint(&unit.interface.kernels[0]),
        "k(constant P* p)\n\
         struct P: 32 bytes, aligned to 16 { Kind kind at 0, { float3 pos at 16, char[2][3] raw at 16 } }\n\
         enum Kind: uint { A = 0, B = 5, C = 6 }"
    );
}

#[test]
fn an_array_typedef_is_aligned_without_being_padded() {
    let unit = good(
        "typedef float triple[3] __attribute__((aligned(16)));\n\
         typedef struct { char a; triple b; char c } S; kernel void k(global S* p) {}",
    );
    assert_eq!(
        unit.interface.fingerprint(&unit.interface.kernels[0]),
        "k(global S* p)\n\
         struct S: 32 bytes, aligned to 16 { char a at 0, float[3] b at 16, char c at 28 }"
    );
}

#[test]
fn a_unit_can_be_shared_between_threads() {
    let unit = good("kernel void k() {}");
    let name = std::thread::scope(|scope| scope.spawn(|| &unit.interface.kernels[0].name).join());
    assert_eq!(name.unwrap(), "k");
}
