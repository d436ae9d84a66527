//! Test threads have 2 MiB of stack, so these also show that nothing overflows one.

use crate::{good, messages, read};

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let all = messages(&read(text));
    assert!(all.iter().any(|m| m.starts_with("k.cl:") && m.contains(expected)), "{all:?}");
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.to_owned(), close.repeat(depth)].concat()
}

#[test]
fn deep_nesting_is_refused_and_shallow_is_not() {
    for (before, open, inner, close, after) in [
        ("#define F(x) x\n", "F(", "int a;", ")", ""),
        ("#if ", "(", "1", ")", "\n#endif"),
        ("#if ", "1 ? 1 : ", "1", "", "\n#endif"),
        ("constant int a[", "- ", "1", "", "] = {0};"),
        ("constant int a[", "sizeof(int[", "1", "])", "] = {0};"),
        ("void ", "(", "f", ")", "();"),
        ("void f(", "void g(", "", ")", ");"),
        ("typedef ", "struct { ", "int a;", "} a;", ""),
        ("typedef ", "__typeof__(", "int", ")", " T;"),
        ("", "struct __attribute__((aligned(sizeof(", "int", ")))) { int a; }", ";"),
    ] {
        let text = |depth| [before, &nest(open, inner, close, depth), after].concat();
        good(&text(40));
        assert_refused(&text(1000), "nested more than");
    }
}

#[test]
fn long_chains_of_types_are_refused() {
    let chain = |link: &dyn Fn(usize) -> String| {
        "typedef int T0;".to_owned() + &(1..1000).map(link).collect::<String>()
    };
    assert_refused(&chain(&|i| format!("typedef T{} T{i}[1];", i - 1)), "more than 32 levels");
    let arrays = "[1]".repeat(30);
    let holder = |i: usize| format!("typedef struct {{ T{} a{arrays}; }} T{i};", i - 1);
    let holders: String = (1..10).map(holder).collect();
    assert_refused(&format!("typedef int T0; {holders}"), "nested more than 64");
    assert_refused(
        &chain(&|i| format!("typedef struct {{ T{} a; }} T{i};", i - 1)),
        "nested more than 64",
    );
}

#[test]
fn expansion_is_bounded() {
    let doubling: String = (1..60).map(|i| format!("#define A{i} A{0} A{0}\n", i - 1)).collect();
    let too_long = "expanding this macro takes more than";
    good(&format!("#define A0 1 +\n{doubling}"));
    assert_refused(&format!("#define A0\n{doubling}A59"), too_long);
    assert_refused(
        &format!("#define A0\n{doubling}{}", "A15\n".repeat(100)),
        "preprocessing takes more than",
    );
    for twice in ["x x", "x ## x", "#x #x"] {
        let calls = nest("G(", "a", ")", 100);
        assert_refused(&format!("#define F(x) {twice}\n#define G(x) F(x)\n{calls}"), too_long);
    }
}

#[test]
fn a_file_that_includes_itself_is_refused() {
    assert_refused(
        "#include \"k.cl\"\n#include \"k.cl\"",
        "includes are nested more than 200 deep",
    );
}

#[test]
fn huge_types_have_a_size_or_none() {
    let unit = good(
        "typedef struct { uint a[50331648]; } Big;\n\
         typedef struct { Big a[1UL << 40][1UL << 40]; } Vast;\n\
         kernel void k(global Vast* v) {}",
    );
    assert_eq!(unit.interface.records[0].layout.as_ref().unwrap().size, 201_326_592);
    assert!(unit.interface.kernels[0].unbindable.is_some());
}
