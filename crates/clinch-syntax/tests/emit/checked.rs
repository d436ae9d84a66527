//! Kernels that cannot be made safe, and the text of those that can.

use std::collections::HashSet;

use clinch_syntax::checked::{CheckedOptions, CheckedSource, Checks, Hidden};

use crate::parse;

fn rewrite(source: &str, is_foreign: bool) -> Result<CheckedSource, String> {
    let options = CheckedOptions { checks: Checks::SAFETY, is_foreign, ..Default::default() };
    let unit = parse(&[("k.cl", source)]);
    assert!(!unit.has_errors(), "{:?}", unit.diagnostics);
    unit.checked_source(0, &options, &HashSet::new()).map_err(|reason| reason.message)
}

#[test]
fn what_cannot_be_made_safe_has_its_reason() {
    for (source, reason) in [
        ("kernel void k(int n) { asm(\"exit;\"); }", "it has `asm`"),
        (
            "kernel void k(global int* p) { vendor_store(p); }",
            "what `vendor_store` does with memory",
        ),
        ("kernel void k(int n) { __builtin_trap(); }", "what `__builtin_trap` does"),
        (
            "int f(int n) { return n ? f(n - 1) : 0; } kernel void k(int n) { f(n); }",
            "it is recursive",
        ),
        ("int f(int n); kernel void k(int n) { f(n); }", "`f` has no body"),
        (
            "kernel void k(constant char* p) { printf(p); }",
            "the format of its `printf` is not known",
        ),
    ] {
        let refusal = rewrite(source, false).unwrap_err();
        assert!(refusal.contains(reason), "{source}: {refusal}");
    }
}

#[test]
fn another_program_may_have_asm_with_no_pointer() {
    let with = |operand| {
        format!(
            "kernel void k(global int* p, int n) {{ asm(\"x %0, %1;\" : \"=r\"(p[n]) : \"r\"({operand})); }}"
        )
    };
    let text = rewrite(&with("n"), true).unwrap().text;
    assert!(
        text.contains("if (clinch_has_int(clinch, 1, n, clinch_size_of_p / 4)) __asm__("),
        "{text}"
    );
    assert_eq!(rewrite(&with("p"), true).unwrap_err(), "it has `asm`");
}

#[test]
fn a_kernel_takes_only_what_its_checks_use() {
    let source = "kernel void k(global int* p, global int* unused) { p[7] = vendor_clock(); }";
    assert_eq!(rewrite(source, false).unwrap().hidden, [Hidden::Size(0), Hidden::Record]);
    let source = "kernel void k(uint n) { uint own[2] = {n, n}; own[1] += own[0]; }";
    let bare = rewrite(source, false).unwrap();
    assert_eq!(
        bare.text,
        "kernel void k(uint n) {\n    uint own[2] = {n, n};\n    own[1] += own[0];\n}\n"
    );
}

#[test]
fn promises_to_the_compiler_are_dropped_and_text_stays_text() {
    let source = r#"__attribute__((noreturn, const)) void f(int n) { __builtin_assume(n > 0); }
        kernel void k(int n) { f(n); printf("\"); ??/ \n é"); }"#;
    let text = rewrite(source, false).unwrap().text;
    assert!(!text.contains("noreturn") && !text.contains("assume"), "{text}");
    assert!(text.contains(r#"printf("\"); \?\?/ \012 \303\251");"#), "{text}");
}

#[test]
fn long_chains_need_no_deep_stack() {
    let source =
        format!("kernel void k(global float* p) {{ p[0] = p[1]{}; }}", " + p[2]".repeat(5000));
    assert_eq!(rewrite(&source, false).unwrap().legend.sites.len(), 5002);
}

#[test]
fn only_a_struct_that_may_be_unset_is_zeroed() {
    let zeroings = |body: &str| {
        let source = format!(
            "typedef struct {{ int a, b; }} Pair; Pair pair(int n) {{ Pair p = {{n, n}}; return p; }}
             kernel void k(global int* out) {{ {body} }}"
        );
        rewrite(&source, false).unwrap().text.matches(" = {}").count()
    };
    assert_eq!(zeroings("out[0] = pair(1).a;"), zeroings("out[0] = 1;"));
    assert_eq!(zeroings("Pair p; p.a = 1; out[0] = p.b;"), zeroings("out[0] = 1;") + 1);
}
