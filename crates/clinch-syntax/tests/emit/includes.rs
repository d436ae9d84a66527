//! Embedded includes stay finite and small.

use crate::plain;

/// Headers of which each includes all later ones, in a branch that is not taken.
fn lattice(count: usize, wrap: impl Fn(usize, String) -> String) -> Vec<(String, String)> {
    let main = "#ifdef NEVER\n#include \"0.h\"\n#endif\n";
    let headers = (0..count).map(|index| {
        let includes = (index + 1..count).map(|later| format!("#include \"{later}.h\"\n"));
        let text = format!("{}int in_{index};\n", includes.collect::<String>());
        (format!("{index}.h"), wrap(index, text))
    });
    [("main.cl".into(), main.into())].into_iter().chain(headers).collect()
}

#[test]
fn a_guarded_header_is_embedded_once() {
    let guarded = lattice(40, |i, text| format!("#ifndef H{i}\n#define H{i}\n{text}#endif\n"));
    let once = lattice(40, |_, text| format!("#pragma once\n{text}"));
    for files in [guarded, once] {
        assert_eq!(plain(&files).text.matches("int in_39;").count(), 1);
    }
}

#[test]
fn a_guard_that_is_lifted_does_not_count() {
    let main = "#include \"a.h\"\n#undef A\n#include \"a.h\"\n";
    let source =
        plain(&[("main.cl", main), ("a.h", "#ifndef A\n#define A\nint f(void);\n#endif\n")]);
    assert_eq!(source.text.matches("int f(void);").count(), 2);
}

#[test]
fn unguarded_headers_cannot_multiply_without_end() {
    let padding = format!("// {}\n", "x".repeat(4000));
    let text = plain(&lattice(60, |_, text| format!("{padding}{text}#include \"0.h\"\n"))).text;
    assert!(text.len() < 20 << 20);
    assert!(text.contains("#error \"includes nest too deeply"));
}

#[test]
fn has_include_keeps_the_answer_that_the_bindings_got() {
    let main = "#if __has_include(\"a.h\") && !__has_include(<b.h>)\n#endif\n";
    assert!(plain(&[("main.cl", main), ("a.h", "")]).text.contains("#if 1 && !0\n"));
}
