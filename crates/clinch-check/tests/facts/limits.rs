//! Deep, long and broken input neither overflows the stack nor panics.

use proptest::prelude::*;

use crate::{kernel, parse};

fn nest(open: &str, core: &str, close: &str, levels: usize) -> String {
    format!("{}{core}{}", open.repeat(levels), close.repeat(levels))
}

fn deep_expressions(levels: usize) -> Vec<String> {
    [
        ("(", ")"),
        ("- ", ""),
        ("(int)", ""),
        ("", " + n"),
        ("", " && n"),
        ("n = ", ""),
        ("n ? 1 : ", ""),
        ("abs(", ")"),
        ("p[", "]"),
        ("", ".x"),
        ("sizeof ", ""),
        ("({ ", "; })"),
        ("(n + n * ", " + n + n + n + n)"),
    ]
    .map(|(open, close)| nest(open, "n", close, levels))
    .into()
}

#[test]
fn any_depth_fits_half_a_threads_stack() {
    let run = || {
        for levels in [20, 60, 80, 120, 250, 3000] {
            let statements =
                [("{", "}"), ("if (n) ", ""), ("if (n); else ", ""), ("for (;n;) ", "")];
            let statements = statements.map(|(open, close)| nest(open, "n;", close, levels));
            let tall = nest("if (n) ", &format!("{};", nest("", "n", " || n", 250)), "", levels);
            for body in deep_expressions(levels).into_iter().chain(statements).chain([tall]) {
                let source = format!("kernel void k(global int* p, int n) {{ p[9] = 0; {body}; }}");
                let checks = kernel(&source).checks();
                assert!(levels > 20 || body.contains(".x") || !checks.is_empty(), "{body}");
                assert!(levels > 20 || parse(&source).proofs(0).arrays[0].is_accessed, "{body}");
            }
            for contract in deep_expressions(levels) {
                let unit = parse(&format!(
                    "/// @clinch {contract}\nkernel void k(global int* p, int n) {{}}"
                ));
                assert!(
                    unit.has_errors() || unit.interface.kernels[0].facts.checks.len() == 1,
                    "{contract}"
                );
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn formulas_that_double_are_given_up() {
    let doubling = "i = i + i;".repeat(200);
    let source = format!(
        "kernel void k(global int* p) {{ int i = get_global_id(0); {doubling} p[i] = 0; }}"
    );
    assert!(kernel(&source).facts.checks.is_empty());
}

#[test]
fn helpers_that_recurse_or_multiply_are_given_up() {
    let run = || {
        let deep = nest("(", "f(p)", ")", 20);
        for call in ["f(p)", "f(p) + f(p) + f(p)", &deep] {
            let source = format!(
                "int f(global int* p) {{ p[2] = 0; return {call}; }} kernel void k(global int* p) {{ f(p); }}"
            );
            assert_eq!(kernel(&source).checks(), "len(p) >= 3");
            assert!(!parse(&source).proofs(0).arrays[0].is_proved);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_of_calls_is_followed() {
    let chain: String =
        (0..5000).map(|i| format!("void f{}(void) {{ f{i}(); }}\n", i + 1)).collect();
    for (leaf, is_splittable) in [("get_global_id", true), ("get_local_id", false)] {
        let source =
            format!("void f0(void) {{ {leaf}(0); }}\n{chain} kernel void k() {{ f5000(); }}");
        assert_eq!(kernel(&source).facts.splittable, is_splittable);
    }
}

const WORDS: &str = "p n s i x 0 1 99999999999999999999 'a' \"s\" ( ) ( ) [ ] { } ; ; , . -> * & + - / % << \
    < >= == = += ++ ! ? : && if else for while do switch case default goto return int local typedef \
    struct enum sizeof typeof asm __attribute__ len aligned min get_global_id(0) p[i] vload4 é";

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1000)
    })]

    #[test]
    fn no_text_panics(
        words in prop::collection::vec(prop::sample::select(WORDS.split(' ').collect::<Vec<_>>()), 0..9)
    ) {
        let text = words.join(" ");
        let head = "typedef struct { int x; } S; kernel void k(global int* p, int n, S s)";
        let unit = parse(&format!("{head} {{ int i = 0; {text}; }}"));
        if !unit.has_errors() {
            unit.proofs(0);
        }
        let unit = parse(&format!("{} {{}}", head.replace("kernel", &format!("\n// @clinch {text}\nkernel"))));
        prop_assert!(unit.has_errors() || !unit.interface.kernels[0].facts.checks.is_empty());
    }
}
