//! Errors inside a body: only what every device refuses.

use clinch_syntax::{DeviceMacros, Options, Severity};

use crate::{error, good, messages, read, read_files, rendered, signatures};

const PRELUDE: &str = "typedef struct { float4 position; const int id; union { int a, b; }; } Atom;
    constant int TABLE[2] = {1, 2};
    float scaled(global const float* values, int index) { return 2 * values[index]; }
";

fn kernel(body: &str) -> String {
    format!(
        "{PRELUDE}kernel void k(global float* out, global const float* in, local float* tile, \
         global Atom* atoms, int count) {{\n{body}\n}}"
    )
}

#[test]
fn each_mistake_has_its_message_and_a_suggestion() {
    for (body, message, help) in [
        ("out[0] = conut;", "`conut` is not defined", "did you mean `count`?"),
        ("{ int inner; } out[inner] = 0;", "`inner` is not defined", "declare it before this"),
        ("flaot x = 1;", "unknown type `flaot`", "did you mean `float`?"),
        ("out[0] = (flaot)count;", "unknown type `flaot`", "did you mean `float`?"),
        ("out[0] = atoms->positon.x;", "`Atom` has no field `positon`", "did you mean `position`?"),
        ("out[0] = atoms[0].mass;", "`Atom` has no field `mass`", "`position`, `id`, `a`, `b`"),
        ("Atom atom = { .di = 1 };", "`Atom` has no field `di`", "its fields are"),
        ("out[0] = atoms->position.xy.z;", "`float2` has no component `z`", "`x`, `y`"),
        ("out[0] = atoms.id;", "a pointer has no fields", "`->id`"),
        ("out[0] = atoms[0]->id;", "`->` needs a pointer", "`.id`"),
        (
            "out[0] = scaled(in);",
            "`scaled` takes 2 arguments, not 1",
            "scaled(global const float* values, int index)",
        ),
        ("out[get_global_id()] = 0;", "`get_global_id` takes 1 argument, not 0", "0, 1 or 2"),
        ("out[0] = clamp(in[0], 1.0f);", "`clamp` takes 3 arguments, not 2", "missing"),
        (
            "in[count] = 1;",
            "`in[count]` cannot be written, because it is `const`",
            "declaration of `in`",
        ),
        (
            "atoms->id++;",
            "`atoms->id` cannot be written, because it is `const`",
            "declaration of `id`",
        ),
        ("TABLE[0] += 1;", "because it is in `constant` memory", "change `constant` to `global`"),
        (
            "scaled(tile, 0);",
            "points to `local` memory, but a pointer to `global`",
            "change `global` to `local`",
        ),
        (
            "local float* p = (local float*)out;",
            "points to `global` memory",
            "change `local` to `global`",
        ),
        ("private short* p = out;", "a pointer to `private` memory is needed", "write `global`"),
        ("const int* p = TABLE;", "points to `constant` memory", "write `constant`"),
    ] {
        let found = error(&kernel(body));
        assert!(found.0.contains(message) && found.1.contains(help), "{body}: {found:?}");
    }
}

#[test]
fn every_error_of_a_body_is_listed_with_a_caret() {
    let unit = read(&kernel("int i = frist;\nout[i] = atoms->masss;\nin[i] = 0;"));
    let lines: Vec<_> = messages(&unit).iter().map(|message| message[..6].to_owned()).collect();
    assert_eq!(lines, ["k.cl:5", "k.cl:6", "k.cl:7"]);
    assert!(rendered(&unit).contains("int i = frist;\n  |         ^^^^^"), "{}", rendered(&unit));
}

#[test]
fn what_some_device_or_some_define_makes_right_is_no_error() {
    for body in [
        "out[0] = vendor_function(count, some_tag);",
        "out[0] = SCALE * in[0]; REAL x = 1; real y = 2;",
        "out[0] = __AMDGCN_WAVEFRONT_SIZE + CLK_NEW_FLAG + FP_ILOGB0;",
        "#if MODE == 1\nint width = 4;\n#endif\nout[0] = width;",
        "#ifdef __AMD__\nglobal float* in = out;\n#endif\n{ in[0] = 1; }",
        "#ifndef __AMD__\nout[0] = nowhere + atoms->mass; in[0] = 1; scaled();\n#endif",
        "out[0] = ^{ return 1; }();",
        "global float* loose = in; *loose = 1; global int* none = NULL; none = 0;",
        "DECLARE(total); out[0] = total;",
        "int min = 1; out[0] = min;",
    ] {
        good(&kernel(body));
    }
}

#[test]
fn a_name_in_capitals_may_be_defined_at_load_so_a_near_miss_is_a_warning() {
    let unit = read(&kernel("#define WIDTH 4\nout[WIDHT] = 0;"));
    assert_eq!(unit.diagnostics[0].help.as_deref(), Some("did you mean `WIDTH`?"));
    assert!(!unit.has_errors());
}

#[test]
fn a_pointer_with_no_address_space_is_for_the_device_to_judge() {
    let text = kernel("float* p = out; *p = 1;");
    let unit = read(&text);
    assert!(
        unit.diagnostics.iter().map(|d| d.severity).eq([Severity::Warning]) && unit.can_differ()
    );
    for (feature, unread) in [("=(1)", 0), ("", 1)] {
        let mut device = DeviceMacros::default();
        device.learn(format!(
            "__OPENCL_C_VERSION__=(300)\n__opencl_c_generic_address_space{feature}\n"
        ));
        let seen = unit.for_device(device);
        assert_eq!((seen.unread_bodies().count(), seen.has_errors()), (unread, false));
    }
    let with =
        |standard| read_files(&[("k.cl", &text)], &Options { standard, ..Options::default() });
    assert!(with(Some(120)).has_errors() && with(Some(200)).diagnostics.is_empty());
}

#[test]
fn an_included_function_is_read_only_if_it_is_called() {
    let header = "int called(void) { return first; }\nint spare(void) { return second; }";
    let main = "#include \"a.h\"\nkernel void k() { called(); }";
    let unit = read_files(&[("k.cl", main), ("a.h", header)], &Options::default());
    assert_eq!(messages(&unit), ["a.h:1: `first` is not defined"]);
}

#[test]
fn old_style_definitions_are_read() {
    let unit = good(
        "float half_of(x, n) float x; { return x / n; }\n\
         kernel void k(out, n) int n; global float* out; { out[0] = half_of(1.0f, n); }",
    );
    assert_eq!(
        (signatures(&unit), unit.unread_bodies().count()),
        (vec!["k(global float* out, int n)".to_owned()], 0)
    );
}

#[test]
fn generated_chains_are_read_and_endless_ones_left_to_the_driver() {
    for (before, link, after) in [
        ("out[0] = ", "in[count] + ", "1;"),
        ("", "if (count == 1) out[0] = 1; else ", ";"),
        ("switch (count) ", "case 1: ", "break;"),
        ("", "count++, ", "count;"),
    ] {
        for (links, unread) in [(3000, 0), (21_000, 1)] {
            let unit = good(&kernel(&[before, &link.repeat(links), after].concat()));
            assert_eq!(unit.unread_bodies().count(), unread, "{link}");
        }
    }
}

#[test]
fn nesting_up_to_the_limit_fits_a_small_stack() {
    for (open, close) in [
        ("(", ")"),
        ("abs(", ")"),
        ("1 + (", ")"),
        ("TABLE[", "]"),
        ("({ ", "; })"),
        ("(int){", "}"),
    ] {
        let unread = |depth| {
            let body = ["count = ", &open.repeat(depth), "1", &close.repeat(depth), ";"].concat();
            good(&kernel(&body)).unread_bodies().count()
        };
        let outcomes = [60, 84, 125, 250, 1000].map(unread);
        assert_eq!((outcomes[0], outcomes[4]), (0, 1), "{open}");
    }
    for open in ["{", "for (;;) {", "if (count) {"] {
        for depth in [125, 250, 1000] {
            good(&kernel(&[open.repeat(depth), "}".repeat(depth)].concat()));
        }
    }
}
