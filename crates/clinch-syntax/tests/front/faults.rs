use crate::{error, messages, read, rendered, signatures};

#[test]
fn each_fault_is_one_error() {
    for (text, expected) in [
        ("/* open", "this comment never ends"),
        ("#if 1", "this `#if` has no `#endif`"),
        ("#if 0", "this `#if` has no `#endif`"),
        ("#endif", "this `#endif` has no `#if`"),
        ("#if 1\n#else\n#else\n#endif", "this `#else` comes after `#else`"),
        ("#if 1 +\n#endif", "in `#if`: expected a value after this"),
        ("#if 1.5\n#endif", "in `#if`: expected an integer, found `1.5`"),
        ("#if 1 / 0\n#endif", "in `#if`: division by zero"),
        ("#if F(1)\n#endif", "in `#if`: `F` is not a function-like macro"),
        ("#ifdef\n#endif", "`#ifdef` needs a macro name"),
        ("#error set  N", "#error set N"),
        ("#inculde <a.h>", "`#inculde` is not a preprocessor directive"),
        ("#include", "`#include` needs a file name in quotes or angle brackets"),
        ("#define F(a, a)", "the macro has two parameters named `a`"),
        ("#define F(a", "expected `)` after the macro's parameters"),
        ("#define F(a) #b", "`#` must be followed by a macro parameter"),
        ("#define F ## a", "`##` needs a token on each side"),
        ("#define F(a, b)\nF(1)", "the macro `F` takes 2 arguments, not 1"),
        ("#define F(a)\nF(1", "the arguments of the macro `F` lack their `)`"),
        (
            "#define F(a) int a ## * x;\nF(const)",
            "`##` in `F` forms `const*`, which is not one token",
        ),
        ("void f() { int a = 1 − 2; }", "stray `−`"),
        ("void f() {\n'a;\n}", "this `'` is not closed on its line"),
        ("void f() { g(1; }", "this `(` is never closed"),
        ("void f() { g 1); }", "this `)` closes nothing"),
        ("void f() {", "this `{` is never closed"),
        ("void f() {} }", "this `}` closes nothing"),
        ("struct S { int a; }\nkernel void k() {}", "expected `;` after `}`"),
        ("struct S { int a\nint b; };", "expected `;` after `a`"),
        ("struct S { int a, a; };", "there are two members named `a`"),
        ("struct S { struct S s; };", "`s` has a type that is not complete here"),
        ("struct S { int a; }; struct S { int a; };", "`S` is already the tag of another type"),
        ("struct S { int a[N]; };", "`N` is not defined"),
        ("struct S { int a[1 - 2]; };", "an array cannot have -1 elements"),
        ("struct S { int a __attribute__((aligned(3))); };", "3 is not a possible alignment"),
        ("typedef int T; typedef float T;", "`T` is already the name of another type"),
        ("unsigned float f();", "these words do not make a type"),
        (
            "_Static_assert(sizeof(int3) == 12, \"tight\");",
            "this static assertion fails: \"tight\"",
        ),
        ("kernel void k(int a int b) {}", "expected `,` or `)`, found `int`"),
        ("kernel void k(int a,) {}", "expected a type, found `)`"),
        ("kernel int k() {}", "kernel `k` cannot return a value"),
        ("static kernel void k() {}", "kernel `k` cannot be `static`"),
        ("kernel void k() {} kernel void k() {}", "kernel `k` is defined twice"),
        (
            "kernel __attribute__((reqd_work_group_size(64))) void k() {}",
            "`reqd_work_group_size` takes three sizes, each at least 1",
        ),
    ] {
        assert_eq!(error(text).0, expected);
    }
}

#[test]
fn an_unknown_type_comes_with_a_suggestion() {
    for (declaration, help) in [
        ("kernel void k(flaot x) {}", "did you mean `float`?"),
        ("kernel void k(global cl_float4* x) {}", "did you mean `float4`?"),
        ("kernel void k(uint32_t x) {}", "did you mean `uint`?"),
        ("kernel void k(global atom* x) {}", "did you mean `Atom`?"),
        ("kernel void k(global node* x) {}", "did you mean `struct node`?"),
        ("kernal void k() {}", "did you mean `kernel`?"),
        (
            "kernel void k(REAL x) {}",
            "declare it, or if it is a macro: give it a value with `define(\"REAL\" = …)`, or `-D REAL=…` on the command line",
        ),
    ] {
        assert_eq!(
            error(&format!("typedef struct node {{ int a; }} Atom;\n{declaration}")).1,
            help
        );
    }
}

#[test]
fn all_faults_are_reported_in_order_and_good_kernels_survive() {
    let unit = read(
        "kernel void a(size_t n, float* p) {}\n\
         #bogus\n\
         kernel void b(int 3) { }\n\
         typedef struct { int 4; flaot y; } S;\n\
         kernel void c() { if (1) {\n}\n\
         kernel void d(int n) {}",
    );
    let expected = [
        "k.cl:1: parameter `n` of kernel `a` is a `size_t`, which a kernel cannot take",
        "k.cl:1: parameter `p` of kernel `a` is a pointer with no address space",
        "k.cl:2: `#bogus` is not a preprocessor directive",
        "k.cl:3: expected `,` or `)`, found `3`",
        "k.cl:4: expected `;`, found `4`",
        "k.cl:4: unknown type `flaot`",
        "k.cl:5: this `{` is never closed",
    ];
    assert_eq!(messages(&unit), expected);
    assert_eq!(signatures(&unit).last().unwrap(), "d(int n)");
}

#[test]
fn a_fault_in_a_macro_points_at_the_argument_or_the_invocation() {
    let unit = read("#define K(p) kernel void k(bool b, p) {}\nK(\n  size_t n)");
    let places: Vec<_> = messages(&unit).iter().map(|m| m[..6].to_owned()).collect();
    assert_eq!(places, ["k.cl:2", "k.cl:3"]);
}

#[test]
fn a_very_long_line_is_named_but_not_shown() {
    let shown = rendered(&read(&format!("{}@", " ".repeat(50_000))));
    assert!(shown.contains("k.cl:1:50001") && shown.len() < 100, "{shown}");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let unit = read(&"#no\n".repeat(500));
    assert_eq!(unit.diagnostics.len(), 101);
    assert_eq!(unit.diagnostics[100].message, "stopped after 100 errors");
}
