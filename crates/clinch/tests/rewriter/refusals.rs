//! Kernels that cannot be made safe are refused by name, and the rest of their file works.

use clinch::{Buffer, ErrorKind, Program};
use test_support::skips;

use crate::support::{assert_mentions, device};

#[test]
fn each_has_its_reason() {
    let source = r#"
        kernel void too_few(int n) { printf("%d %d\n", n); }
        kernel void wrong_type(float x) { printf("%d\n", x); }
        kernel void huge(global int* p) { int own[1 << 18]; own[p[0]] = 1; p[0] = own[p[1]]; }
        kernel void lane(global int3* p) { p->hi += 1; }
        kernel void leaves(global int* p) { p[0] = ({ if (p[1]) return; 1; }); barrier(CLK_LOCAL_MEM_FENCE); }
        kernel void head(global int* p, int n) { do { switch (({ if (n) break; 0; })) {} n = 0; } while (0); p[n] = 1; }
        kernel void twice(global int* p, int n) { int a[2] = {[0] = (n = 0), [0] = 1}; p[n] = a[0]; }
        kernel void fine(global int* p) {
            if (p[0] < 0) printf("%5.2f%% %ld %v2hld %s\n", 1.0f, 2L, (int2)3, "four");
            p[0] = 7;
        }"#;
    let program = Program::build_checked(&device(), source).unwrap();
    for (name, reason) in [
        ("too_few", "has no argument for `%d`"),
        ("wrong_type", "`%d` in its `printf` does not match"),
        ("huge", "more than 512 KiB"),
        ("leaves", "jumps out of a statement expression"),
        ("head", "jumps out of a statement expression"),
        ("twice", "an initializer with designators assigns"),
        ("lane", "the fourth lane of a vector of three"),
    ] {
        let error = program.kernel(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert_mentions(&error, &[name, "cannot be made safe", reason]);
    }
    let mut p = Buffer::<i32>::zeroed(&device(), 1).unwrap();
    program.kernel("fine").unwrap().launch(1, (&mut p,)).unwrap();
    assert_eq!(p.to_vec().unwrap(), [7]);
}

#[test]
fn only_a_literal_is_printed_as_text() {
    if skips(device().info().platform() == "rusticl", "its compiler aborts on such a `printf`") {
        return;
    }
    let source = r#"kernel void k(global char* p) { printf("%s", p); }"#;
    let error = Program::build_checked(&device(), source).unwrap().kernel("k").unwrap_err();
    assert_mentions(&error, &["cannot be made safe", "`%s` in its `printf` does not match"]);
}

#[test]
fn structs_that_are_only_values_count_as_private_memory() {
    if skips(device().info().platform() == "rusticl", "it takes minutes to compile a large copy") {
        return;
    }
    let source = "typedef struct { int a[1 << 18]; } Big;
        kernel void literal(global int* p) { p[0] = ((Big){{1, p[1]}}).a[p[0]]; }
        kernel void copy(global Big* p) { p[p->a[0]] = p[p->a[1]]; }";
    let program = Program::build_checked(&device(), source).unwrap();
    for name in ["literal", "copy"] {
        assert_mentions(&program.kernel(name).unwrap_err(), &[name, "more than 512 KiB"]);
    }
}
