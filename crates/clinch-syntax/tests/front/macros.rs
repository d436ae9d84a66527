use clinch_syntax::{Number, Options};

use crate::{clean, constant, error, good, read_files, signatures};

/// What `text` expands to after `definitions`, read back from a failed assertion's message.
#[track_caller]
fn expansion(definitions: &str, text: &str) -> String {
    let (message, _) = error(&format!(
        "#define SPELL_(...) #__VA_ARGS__\n#define SPELL(...) SPELL_(__VA_ARGS__)\n\
         {definitions}\n_Static_assert(0, SPELL({text}));"
    ));
    let quoted = message.strip_prefix("this static assertion fails: ").unwrap();
    quoted[1..quoted.len() - 1].to_owned()
}

#[test]
fn expansions() {
    for (definitions, text, expected) in [
        ("#define a a b\n#define b a", "a b", "a a a b"),
        ("#define f(x) x + f(x)", "f(f(1))", "1 + f(1) + f(1 + f(1))"),
        ("#define f(x) [x]\n#define g f", "g(1) g", "[1] f"),
        ("#define f(a) a*g\n#define g(a) f(a)", "f(2)(9)", "2*9*g"),
        ("#define id(x) x\n#define r id(r)", "id(r)", "r"),
        ("#define f(x) <x>", "f((a, b)) f() f( 1 )", "<(a, b)> <> <1>"),
        ("#define f() 1", "f() f ( ) f", "1 1 f"),
        ("#define f (x)", "f(1)", "(x)(1)"),
        ("#define j(a, b) a##b\n#define n 4", "j(x, n) j(, n) j(n,) j(,) |", "xn 4 4 |"),
        ("#define j(a, b, c) a ## b ## c", "j(1,,3) j(,,3) j(a b,c,d e)", "13 3 a bcd e"),
        ("#define j(a, b) a##b\n#define xy 7", "j(x, y) j(<, <=) j(1e, +)", "7 <<= 1e+"),
        ("#define o a ## b", "o", "ab"),
        ("#define s(x) #x\n#define n 4", "s( n  + 1 )", r#"\"n + 1\""#),
        ("#define v(a, ...) a:__VA_ARGS__", "v(1, 2, 3) v(1)", "1:2, 3 1:"),
        ("#define v(rest...) {rest}", "v(1, 2) v()", "{1, 2} {}"),
        ("#define v(a, ...) g(a, ##__VA_ARGS__)", "v(1) v(1,2) v(1,)", "g(1) g(1,2) g(1,)"),
        ("#define v(...) g(0, ##__VA_ARGS__)", "v() v(1)", "g(0,) g(0,1)"),
        (
            "#define v(a, ...) g(a __VA_OPT__(, (0),) __VA_ARGS__)",
            "v(1) v(1, 2)",
            "g(1) g(1 , (0), 2)",
        ),
        (
            "#define n(a, b, c, d, ...) d\n#define count(...) n(__VA_ARGS__, 3, 2, 1)",
            "count(x) count(x, y)",
            "1 2",
        ),
        ("#define e\n#define later(m) m e\n#define m() 1\n#define id(x) x", "id(later(m)())", "1"),
        ("#define lo\\\nng 1\\\n2", "long", "12"),
        ("#define a 1 /* two\nlines */ + 2 // no", "a", "1 + 2"),
        (
            "#define a 1\n#pragma push_macro(\"a\")\n#undef a\n#define a 2\n#pragma pop_macro(\"a\")",
            "a",
            "1",
        ),
        ("", "__LINE__ __COUNTER__ __COUNTER__", "4 0 1"),
        ("#define f(x) x", "f(1\n#if 0\n2\n#else\n3\n#endif\n)", "1 3"),
        ("%:define j(a, b) a %:%: b", "j(x, y)", "xy"),
    ] {
        assert_eq!(expansion(definitions, text), expected, "{definitions}");
    }
}

#[test]
fn conditions() {
    for (condition, holds) in [
        ("UNDEFINED", false),
        ("defined ONE && defined(ONE) && !defined TWO", true),
        ("HAS_ONE", true),
        ("-1 < 0u", false),
        ("0xffffffff > -1", true),
        ("2147483647 + 1 > 0", true),
        ("(1 == 1) << 40", true),
        ("0 && 1 / 0", false),
        ("1 ? 2 : 1 % 0", true),
        ("'a' == 97 && '\\n' == 10 && '\\377' < 0", true),
        ("L'a' == 97 && L'\\xff' > 0 && L'é' == 0xe9", true),
        ("(1, 0)", false),
        ("010 + 0x10 + 0b10 == 26", true),
        ("-7 / 2 == -3 && -7 % 2 == -1", true),
        ("true", true),
        ("__OPENCL_VERSION__ >= CL_VERSION_1_2", true),
        ("__STDC__ && __STDC_VERSION__ >= 199901L", true),
        ("__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__", true),
        ("__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__", false),
        ("__has_include(\"k.cl\") && !__has_include(<none.h>)", true),
        ("__has_builtin(__builtin_unheard_of)", false),
    ] {
        let unit = good(&format!(
            "#define ONE 1\n#define HAS_ONE defined(ONE)\n#if {condition}\nkernel void k() {{}}\n#endif"
        ));
        assert_eq!(unit.interface.kernels.len(), usize::from(holds), "{condition}");
    }
}

#[test]
fn one_branch_is_taken_and_the_rest_may_hold_anything() {
    let unit = good(
        "#if 0\ndon't @ \"\n#nonsense\n#if (\n#else\n#error no\n#endif\n\
         #elif 1\n#define N 2\n#elif 1 / 0\n#define N 3\n#else\n#define N 4\n#endif",
    );
    assert_eq!(constant(&unit, "N"), Some(Number::Integer(2)));
}

#[test]
fn kernels_from_macros() {
    let unit = good(
        "#define PARAMS(T, ...) global T* out, __VA_ARGS__\n\
         #define FILL(T) kernel void fill_##T(PARAMS(T, T value, uint n)) { _Pragma(\"unroll\") }\n\
         FILL(int) FILL(float4)",
    );
    let expected = [
        "fill_int(global int* out, int value, uint n)",
        "fill_float4(global float4* out, float4 value, uint n)",
    ];
    assert_eq!(signatures(&unit), expected);
}

#[test]
fn defines_come_before_the_file_and_later_ones_win() {
    let defines = [("T", "int"), ("T", "double"), ("PTR(t)", "global t*")];
    let options = Options {
        defines: defines.map(|(name, value)| (name.into(), value.into())).into(),
        ..Options::default()
    };
    let unit = clean(read_files(&[("k.cl", "kernel void k(PTR(T) p) {}")], &options));
    assert_eq!(signatures(&unit), ["k(global double* p)"]);
}

#[test]
fn a_define_cannot_spill_into_the_program() {
    for (name, value) in
        [("1A", ""), ("A B", ""), ("", ""), ("A", "1\nx"), ("A", "\\"), ("A", "/*")]
    {
        let options = Options { defines: vec![(name.into(), value.into())], ..Options::default() };
        let unit = read_files(&[("k.cl", "")], &options);
        assert!(unit.diagnostics[0].message.starts_with(&format!("cannot define `{name}`")));
    }
}
