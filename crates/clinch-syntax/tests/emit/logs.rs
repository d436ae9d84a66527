//! Logs in the formats of drivers that may not be installed.

use clinch_syntax::DriverSource;

use crate::plain;

const MAIN: &str = "#include \"types.h\"\n\nkernel void k(global Body* b) { b->mass = OOPS; }\n";
const TYPES: &str = "typedef struct {\n    float mass;\n} Body;\n";

fn source(main_name: &str) -> DriverSource {
    plain(&[(main_name, MAIN), ("types.h", TYPES)])
}

/// The line of the whole text that holds `needle`, as a driver that ignores `#line` counts.
fn line_of(source: &DriverSource, needle: &str) -> usize {
    1 + source.text.lines().position(|line| line.contains(needle)).unwrap()
}

#[test]
fn lines_of_the_whole_text_become_the_users() {
    let source = source("main.cl");
    let line = line_of(&source, "OOPS");
    for name in [
        "<kernel>",
        "input.cl",
        "<program source>",
        "1",
        "/tmp/comgr-1f/input/CompileSource",
        r"C:\Users\A B\Temp\OCL12T3.cl",
    ] {
        let log = format!("{name}:{line}:43: error: undeclared 'OOPS'\n  b->mass = OOPS;\n");
        let expected = "main.cl:3:43: error: undeclared 'OOPS'\n  b->mass = OOPS;\n";
        assert_eq!(source.translate_log(&log), expected);
    }
}

#[test]
fn every_place_in_a_line_is_translated() {
    let source = source("main.cl");
    let (used, declared) = (line_of(&source, "OOPS"), line_of(&source, "float mass"));
    let file = "/home/a b/.cache/pocl/tempfile_x1.cl";
    let log = format!("error: {file}:{used}:1 <Spelling={file}:{declared}:5>: bad\n");
    assert_eq!(source.translate_log(&log), "main.cl:3:1 <Spelling=types.h:2:5>: error: bad\n");
}

#[test]
fn a_file_may_share_the_drivers_name_for_the_whole() {
    let source = source("input.cl");
    let ignoring = format!("input.cl:{}:43: error: bad\n", line_of(&source, "OOPS"));
    for log in [ignoring.as_str(), "./input.cl:3:43: error: bad\n"] {
        assert_eq!(source.translate_log(log), "input.cl:3:43: error: bad\n");
    }
}

#[test]
fn a_remark_on_every_kernel_is_dropped() {
    let log = "(): Warning: Function k is a kernel, so overriding noinline attribute. The function may be inlined when called.\n\n";
    assert_eq!(source("main.cl").translate_log(log), "");
}

#[test]
fn other_text_is_left_alone() {
    let log =
        "ptxas error: at 12:30:05 in /usr/include/opencl-c.h:8:1\n<kernel>:99999999999:1 é:\n";
    assert_eq!(source("main.cl").translate_log(log), log);
}

#[test]
fn a_failed_assertion_counts_only_when_the_users_text_is_sound() {
    let source = source("main.cl");
    let failed = format!(
        "<kernel>:{}:1: error: static_assert failed\n",
        line_of(&source, "types_compatible")
    );
    let expected = "`Body.mass` (types.h:2) is not `float` on this device, as the host expects";
    assert_eq!(source.layout_faults(&failed.repeat(2)), [expected]);

    let own = "main.cl:3:43: error: bad\n";
    let both = format!("{own}{failed}");
    assert_eq!(source.layout_faults(&both), [""; 0]);
    assert_eq!(source.translate_log(&both), own);
}
