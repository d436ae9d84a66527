use crate::good;

#[test]
fn kernel_comments() {
    for (above, doc) in [
        ("/// One.\n///\n///     code\n/// @clinch len(p) >= 1\n", "One.\n\n    code"),
        ("// A licence.\n\n// One.\n// Two.\n", "One.\nTwo."),
        ("// A licence.\n\n", ""),
        ("/**\n * One.\n *\n * Two.\n */\n", "One.\n\nTwo."),
        ("/*********\n  One.\n *********/ ", "One."),
        ("// --------\n//! One.\n// --------\n", "One."),
        ("void f() {} // Of f.\n", ""),
        ("// Of N.\n#define N 1\n", ""),
        ("// One.\n__attribute__((work_group_size_hint(1, 1, 1)))\n", "One."),
        ("#define EXPORT\n// One.\nEXPORT ", "One."),
        (
            "// One.\n// @clinch len(p) >= 1, // why\n//   len(p) < 9\n//   && 1\n// Two.\n",
            "One.\nTwo.",
        ),
        ("/* @clinch len(p) >=\n *   4\n * One. */ ", "One."),
        ("#if 0\n// Old.\n#endif\n", ""),
        ("// One.\nkernel void k(global int* p);\n\n", "One."),
    ] {
        let unit = good(&format!("{above}kernel void k(global int* p) {{}}"));
        assert_eq!(unit.interface.kernels[0].doc, doc, "{above}");
    }
}

#[test]
fn a_kernel_from_a_macro_has_the_comment_above_the_invocation() {
    let unit = good("#define K(name) kernel void name() {}\n// First.\nK(a)\nK(b)");
    let docs: Vec<_> = unit.interface.kernels.iter().map(|k| &k.doc).collect();
    assert_eq!(docs, ["First.", ""]);
}

#[test]
fn types_fields_and_constants() {
    let interface = good(
        "/// Above.\n#define A 1\n#define B 2 // Beside.\n#define C 3\n\
         /// A point.\ntypedef struct {\n  // Where.\n  float x, y;\n  int id; ///< Which.\n  int bare;\n} P;\n\
         /** Kinds. */\nenum Kind { ONE };",
    )
    .interface;
    let constants: Vec<_> = interface.constants.iter().map(|c| &c.doc).collect();
    assert_eq!(constants, ["Above.", "Beside.", ""]);
    let fields: Vec<_> = interface.records[0].fields.iter().map(|f| &f.doc).collect();
    assert_eq!(fields, ["Where.", "Where.", "Which.", ""]);
    assert_eq!((&*interface.records[0].doc, &*interface.enums[0].doc), ("A point.", "Kinds."));
}

#[test]
fn a_comment_mark_may_be_split_over_lines() {
    let unit = good("/\\\n/ 5 €\nkernel void k() {}");
    assert!(unit.interface.kernels[0].doc.ends_with("5 €"));
}
