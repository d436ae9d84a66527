//! The printer, and through it the typer, against clang.

use std::io::Write;
use std::process::{Command, Stdio};

use clinch_syntax::{Options, Unit};

use crate::{clean, read_files};

const SAMPLE: &str = include_str!("../../../../fuzz/seeds/bodies.cl");

const GENERIC: &str = "global atomic_int counter;
    int first(int* p, int own[]) { return p[0] + *own + (to_global(p) != NULL); }
    kernel void k(global int* out, local int* tile, global atomic_uint* total) {
        static global int calls = 1;
        int own = 0, *any = out[0] ? out : (int*)&own;
        uint expected = 0;
        *out = first(tile, &own) + first(any, &own) + *(global int*)any + calls;
        atomic_compare_exchange_strong(total, &expected, 1);
        __attribute__((opencl_unroll_hint(2)))
        while (atomic_fetch_add_explicit(&counter, 1, memory_order_relaxed) < 2)
            *out += work_group_reduce_add(own) + get_local_linear_id();
    }";

fn read(text: &str, standard: u32) -> Unit {
    clean(read_files(
        &[("k.cl", text)],
        &Options { standard: Some(standard), ..Options::default() },
    ))
}

fn print(unit: &Unit) -> String {
    unit.print().unwrap_or_else(|reason| panic!("{}", unit.render(&reason, false)))
}

/// The LLVM IR, or clang's errors.
fn compile(text: &str, standard: u32) -> Result<String, String> {
    let mut clang = Command::new("clang")
        .args(["-x", "cl", "--target=spir64", "-O0", "-w", "-S", "-emit-llvm", "-o", "-", "-"])
        .arg(format!("-cl-std=CL{}.{}", standard / 100, standard / 10 % 10))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("clang is installed");
    clang.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = clang.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Each line without the names of structs, and without metadata, which repeats the source's words.
fn instructions(ir: &str) -> Vec<String> {
    let line = |line: &str| {
        let words = line.split(' ').take_while(|word| !word.starts_with('!'));
        let named = |word: &str| word.contains("%struct.") || word.contains("%union.");
        words.filter(|word| !named(word)).collect::<Vec<_>>().join(" ")
    };
    ir.lines().map(line).filter(|line| !line.is_empty()).collect()
}

#[test]
fn printing_and_reading_again_gives_the_same_tree() {
    for (text, standard) in [(SAMPLE, 120), (GENERIC, 200)] {
        let unit = read(text, standard);
        let (first, second) = (unit.outline(), read(&print(&unit), standard).outline());
        assert!(first.len() > 100);
        assert_eq!(first.iter().zip(&second).find(|(a, b)| a != b), None);
        assert_eq!(first.len(), second.len());
    }
}

#[test]
fn the_outline_tells_trees_apart() {
    let outline =
        |value| read(&format!("int f(int a, int b) {{ return {value}; }}"), 120).outline();
    assert_eq!(outline("a - (b * a)"), outline("a - b * a"));
    for other in ["(a - b) * a", "a - b * b", "a - b * (short)a", "a + b * a"] {
        assert_ne!(outline("a - b * a"), outline(other));
    }
}

#[test]
fn clang_compiles_the_printed_text_to_the_same_code() {
    for (text, standard) in [(SAMPLE, 120), (GENERIC, 200)] {
        let [written, printed] = [text, &print(&read(text, standard))].map(|text| {
            instructions(&compile(text, standard).unwrap_or_else(|log| panic!("{log}")))
        });
        assert_eq!(written.iter().zip(&printed).find(|(a, b)| a != b), None);
        assert_eq!(written.len(), printed.len());
    }
}

#[test]
fn clang_agrees_on_the_types() {
    for (text, standard) in [(SAMPLE, 120), (GENERIC, 200)] {
        let unit = read(text, standard);
        // Thirteen seeds in a row pick every expression between them.
        for seed in 0..13 {
            let asserted = unit.print_with_type_assertions(seed).unwrap();
            assert!(asserted.contains("__builtin_types_compatible_p"));
            compile(&asserted, standard).unwrap_or_else(|log| panic!("{log}"));
        }
    }
}

#[test]
fn what_was_not_read_is_not_printed() {
    for text in ["void f() { ^{}(); }", "constant int A = ^;", "void f(int (*p)[CLK_R]);"] {
        assert!(read(text, 120).print().is_err(), "{text}");
    }
}
