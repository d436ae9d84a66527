//! Written contracts.

use clinch_syntax::{Options, Severity};

use crate::{Launch, Subject, kernel, parse, parse_with};

fn source(comment: &str) -> String {
    format!(
        "#define TILE 16
         #define ALL (~0u)
         #define CEIL_DIV(a, b) (((a) + (b) - 1) / (b))
         #ifdef __AMD__
         #define WAVE 64
         #else
         #define WAVE 32
         #endif
         enum Mode {{ FAST = 2 }};
         typedef struct {{ int first; uint count; int dims[2]; }} Config;
         typedef struct {{ global const uint* ids; uint total; }} Lists;
         {comment}
         kernel void k(global float* x, local float* scratch, global void* raw, int n, float scale,
                       Config config, Lists lists, enum Mode mode) {{}}
         #undef TILE
         #define TILE 1"
    )
}

fn with_contract(contract: &str) -> Subject {
    kernel(&source(&format!("/// @clinch {contract}")))
}

const SLOTS: &[(&str, i128)] = &[
    ("x", 100),
    ("x@", 8),
    ("scratch", 4),
    ("raw", 1),
    ("n", 128),
    ("config", -2),
    ("config+4", 7),
    ("config+12", 9),
    ("lists.ids", 5),
    ("lists.total", 6),
    ("mode", 2),
];

fn refusal(contract: &str) -> Option<String> {
    let kernel = with_contract(contract);
    assert_eq!(kernel.facts.checks.len(), 1, "{contract}");
    let mut launch = Launch::new(&kernel, 64, 8, SLOTS);
    (launch.global[1], launch.local[1], launch.offset[1]) = (6, 2, 11);
    launch.refusal()
}

#[test]
fn every_term_and_operator_has_its_value() {
    let values = [
        ("len(x)", 100),
        ("len(scratch)", 4),
        ("len(lists.ids)", 5),
        ("len(lists->ids)", 5),
        ("n", 128),
        ("lists.total", 6),
        ("config.first", -2),
        ("config.count", 7),
        ("config.dims[1]", 9),
        ("mode", 2),
        ("FAST", 2),
        ("TILE", 16),
        ("ALL", 0xffff_ffff_i64),
        ("CEIL_DIV(n, 100)", 2),
        ("global_size", 384),
        ("global_size(1)", 6),
        ("global_size(2)", 1),
        ("local_size", 16),
        ("local_size(0)", 8),
        ("num_groups", 24),
        ("num_groups(1)", 3),
        ("global_offset(1)", 11),
        ("aligned(x, 8)", 1),
        ("aligned(x, 16)", 0),
        ("min(n, 3)", 3),
        ("max(n, 3)", 128),
        ("sizeof(float4)", 16),
        ("(ulong)n * 2", 256),
        ("1 + n * 2 - 7", 250),
        ("-n / 3", -42),
        ("-n % 3", -2),
        ("n << 30 >> 1", 1 << 36),
        ("n & 129 | 3 ^ 1", 130),
        ("~n", -129),
        ("!n", 0),
        ("n && 0", 0),
        ("n || 0", 1),
        ("n > 128 ? 1 : 0x10", 16),
        ("n >= 128", 1),
        ("n < 128", 0),
        ("n <= 128", 1),
        ("config.first < config.count", 1),
    ];
    for (term, value) in values {
        assert_eq!(refusal(&format!("({term}) == {value}")), None, "{term}");
        assert!(refusal(&format!("({term}) != {value}")).is_some(), "{term}");
    }
}

#[test]
fn a_contract_that_cannot_decide_allows_the_launch() {
    for contract in [
        "n / (n - 128) < 0",
        "n % 0 < 0",
        "n << 126 < 0",
        "(n << 100) * (n << 100) < 0",
        "n << -1 < 0",
    ] {
        assert_eq!(refusal(contract), None, "{contract}");
    }
    assert!(refusal("n / 0 && n < 0").is_some());
}

#[test]
fn a_refusal_shows_the_values_and_the_fix() {
    let cases = [
        (
            "len(x) >= n",
            "`x` has 100 elements but needs 128 (contract: `len(x) >= n`, with n = 128). Pass a buffer of at least 128 elements",
        ),
        (
            "TILE * 2 < len(scratch)",
            "`scratch` has 4 elements but needs 33 (contract: `TILE * 2 < len(scratch)`, with TILE = 16). Pass local memory of at least 33 elements",
        ),
        (
            "n > 0 && len(raw) == 4",
            "`raw` has 1 byte but needs exactly 4 (contract: `n > 0 && len(raw) == 4`). Pass a buffer of exactly 4 bytes",
        ),
        (
            "aligned(x, 16)",
            "`x` starts 8 bytes into its buffer but must be aligned to 16 (contract: `aligned(x, 16)`). Start the view at a multiple of 16 bytes",
        ),
        (
            "local_size(0) == TILE",
            "the contract `local_size(0) == TILE` does not hold, with local_size(0) = 8, TILE = 16. Change the arguments or the launch so that it does",
        ),
    ];
    for (contract, expected) in cases {
        assert_eq!(refusal(contract).unwrap(), expected);
    }
}

#[test]
fn contracts_stand_in_any_kind_of_comment() {
    for comment in [
        "/// Text.\n/// @clinch len(x) >= n, aligned(x, 4)",
        "// @clinch len(x) >= n, // why\n//@clinch aligned(x, 4),",
        "/** Text, é.\n * @clinch len(x) >= n\n * @clinch aligned(x, 4) */",
        "/* @clinch len(x) >= n, aligned(x, 4) **/\n\n// Not a contract: @clinch n > 0",
    ] {
        let source = source(comment);
        let found: Vec<_> = (kernel(&source).facts.checks.iter())
            .map(|check| {
                let location = check.location.unwrap();
                assert_eq!(source[location.start as usize..location.end as usize], check.text);
                check.text.clone()
            })
            .collect();
        assert_eq!(found, ["len(x) >= n", "aligned(x, 4)"], "{comment}");
    }
}

#[test]
fn a_contract_goes_on_in_the_next_line() {
    let both = &["len(x) >= n", "n > 0"][..];
    for (comment, expected) in [
        ("/// @clinch len(x) >= n, // why\n///         n > 0\n/// Holds if 1 > 0.", both),
        ("/* @clinch\n *   len(x) >= n,\n *   n > 0\n */", both),
        ("// @clinch len(x) >=\r\n//   n,\r\n// @clinch n > 0,\r\n// and so on", both),
        ("// @clinch len(x) >= n\n//   && n > 0", &["len(x) >= n && n > 0"]),
    ] {
        let checks = kernel(&source(comment)).facts.checks.clone();
        assert_eq!(checks.iter().map(|check| &check.text).collect::<Vec<_>>(), expected);
    }
    let source = source("// @clinch n > 0 &&\n//   len(oops) > 0");
    let location = parse(&source).diagnostics[0].location.unwrap();
    assert_eq!(&source[location.start as usize..location.end as usize], "oops");
}

#[test]
fn the_kernels_own_names_come_first() {
    let kernel = kernel(
        "#define len 3
         /// @clinch len(p) >= num_groups + len, num_groups(0) == 2
         kernel void k(global int* p, int num_groups) {}",
    );
    assert_eq!(Launch::new(&kernel, 8, 4, &[("p", 13), ("num_groups", 10)]).refusal(), None);
    assert!(Launch::new(&kernel, 8, 4, &[("p", 12), ("num_groups", 10)]).refusal().is_some());
    let needs: Vec<_> = kernel.facts.checks.iter().map(|check| check.needs_local_size()).collect();
    assert_eq!(needs, [false, true]);
}

#[test]
fn a_refused_parameter_does_not_hide_a_fault_in_another_kernels_contract() {
    let contract = "\n/// @clinch len(y) > 0\nkernel void b(global int* x) {}";
    let count = |first: &str| parse(&format!("{first}{contract}")).diagnostics.len();
    assert_eq!(count("kernel void a(size_t n, float* p) {}"), 3);
    // What could not be read might have declared `y`.
    assert_eq!(count("#include \"missing.h\""), 1);
}

#[test]
fn a_fault_is_a_located_error() {
    let cases = [
        ("len(scrach) >= n", "scrach", "`scrach` is not known", "did you mean `scratch`?"),
        ("n >= tile", "tile", "`tile` is not known", "did you mean `TILE`?"),
        ("length(x) > 0", "length", "`length` is not known", "did you mean `len`?"),
        (
            "get_local_size(0) > 0",
            "get_local_size",
            "`get_local_size` is not known",
            "did you mean `local_size`?",
        ),
        ("len(ids) > 0", "ids", "`ids` is not known", "did you mean `lists.ids`?"),
        (
            "m > 0",
            "m",
            "`m` is not known",
            "the parameters are `x`, `scratch`, `raw`, `n`, `scale`, `config`, `lists`, `mode`",
        ),
        ("config.cuont > 0", "cuont", "`config` has no field `cuont`", "did you mean `count`?"),
        ("x >= n", "x", "`x` is a pointer", "did you mean `len(x)`?"),
        (
            "len(n) > 0",
            "n",
            "`n` is not a pointer to data",
            "the pointers are `x`, `scratch`, `raw`, `lists.ids`",
        ),
        ("scale > 0", "scale", "`scale` is a `float`, not an integer", ""),
        ("n > 1.5", "n > 1.5", "`1.5` is not an integer", ""),
        (
            "x[0] > 0",
            "x[0] > 0",
            "`x[0]` is in device memory, which a contract cannot read",
            "pass the value as a parameter",
        ),
        ("n = 4", "n = 4", "`n = 4` is an assignment", "compare with `==`"),
        (
            "0 < n < 9",
            "0 < n < 9",
            "`0 < n` is compared again, which in C compares its truth value",
            "write two conditions, separated by a comma",
        ),
        ("global_size(3) > 0", "3", "`3` is not a dimension", "write 0, 1 or 2"),
        (
            "aligned(x)",
            "aligned",
            "`aligned` has the wrong number of arguments",
            "write `aligned(pointer, bytes)`",
        ),
        (
            "len(x) >=",
            "len(x) >=",
            "the condition is not complete",
            "to go on in the next line, end this one with an operator or a comma",
        ),
        (
            "n > 0; n < 9",
            "n > 0; n < 9",
            "`;` is not expected here",
            "separate conditions with commas",
        ),
        ("", "", "there is no condition", "write one such as `len(p) >= n`"),
    ];
    for (contract, marked, message, help) in cases {
        let source = source(&format!("/// @clinch {contract}"));
        let unit = parse(&source);
        let [fault] = &unit.diagnostics[..] else {
            panic!("{contract}: {:#?}", unit.diagnostics);
        };
        let location = fault.location.unwrap();
        assert_eq!(fault.severity, Severity::Error);
        assert_eq!(fault.message, format!("in the contract of `k`: {message}"));
        assert_eq!(fault.help.as_deref().unwrap_or(""), help);
        assert_eq!(&source[location.start as usize..location.end as usize], marked);
        assert!(unit.render(fault, false).contains("k.cl:12"));
    }
}

#[test]
fn a_contract_that_will_not_be_checked_is_a_warning() {
    for (comment, warning) in [
        (
            "/// @clinch len(x) >= WAVE",
            "in the contract of `k`: a value in this condition may differ between devices, so it is not checked",
        ),
        (
            "/// @clinch n > 0\nvoid helper(int n) {}",
            "this contract is not above a kernel, so it is not checked",
        ),
        (
            "#define MAKE(name) /* @clinch n > 0 */ kernel void name(int n) {}\nMAKE(made)",
            "this contract is not above a kernel, so it is not checked",
        ),
        (
            "/** Scales. @clinch len(x) >= n */",
            "this contract does not start its line, so it is not checked",
        ),
    ] {
        let unit = parse(&source(comment));
        let found: Vec<_> = unit.diagnostics.iter().map(|d| (d.severity, &*d.message)).collect();
        assert_eq!(found, [(Severity::Warning, warning)]);
        assert!(unit.interface.kernels[0].facts.checks.is_empty());
    }
    let skipped = source("#if 0\n/// @clinch m > 0\nkernel void other(int m) {}\n#endif");
    let unit = parse(&skipped);
    assert_eq!(unit.diagnostics, []);
}

#[test]
fn contracts_come_from_outside_too() {
    let given = |kernel: &str, contract: &str| {
        let contracts = vec![(kernel.to_owned(), contract.to_owned())];
        parse_with(&source(""), &Options { contracts, ..Options::default() })
    };
    let unit = given("k", "len(x) >= n * TILE, n > 0");
    let checks = &unit.interface.kernels[0].facts.checks;
    let found: Vec<_> = checks.iter().map(|c| (&*c.text, c.location, &*c.bounds)).collect();
    assert_eq!(found, [("len(x) >= n * TILE", None, &[0][..]), ("n > 0", None, &[])]);

    let fault = &given("k", "len(y) > 0").diagnostics[0];
    assert_eq!(fault.message, "in the contract `len(y) > 0` given for `k`: `y` is not known");
    let fault = &given("K", "n > 0").diagnostics[0];
    assert_eq!(fault.message, "a contract is given for `K`, which is not a kernel");
    assert_eq!(fault.help.as_deref(), Some("did you mean `k`?"));
}
