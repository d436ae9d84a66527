//! Bundles that cannot work, and what their errors say.

use clinch::{Arg, Error, ErrorKind, Program};

use crate::{assert_mentions, buffer, device};

/// The error from building `source`, or else from asking for its kernel `k`.
fn refusal(source: &str) -> Error {
    // SAFETY: nothing is launched.
    let program = unsafe { Program::build(&device(), source) };
    program.and_then(|program| program.kernel("k")).unwrap_err()
}

#[test]
fn a_pointer_field_needs_an_address_space() {
    let error = refusal("typedef struct {\n float* values; } S;\nkernel void k(S s) {}");
    assert_mentions(&error, &["values", "global", ":2:"]);
}

#[test]
fn a_struct_cannot_point_to_itself() {
    let error =
        refusal("struct node {\n global struct node* next; };\nkernel void k(struct node n) {}");
    assert_mentions(&error, &["next", "index"]);
}

#[test]
fn a_buffer_cannot_hold_bundles() {
    let bundle = "typedef struct { global int* p; } S;\n";
    let indexed = refusal(&format!(
        "{bundle}kernel void k(global const S* s) {{\n s[get_global_id(0)].p[0] = 1; }}"
    ));
    assert_mentions(&indexed, &["by value", "Ragged", ":3:"]);
    let nested = refusal(&format!(
        "{bundle}typedef struct {{ global S* all; }} T;\nkernel void k(T t) {{}}"
    ));
    assert_mentions(&nested, &["all"]);
}

#[test]
fn a_pointer_to_a_bundle_cannot_be_handed_on() {
    let error = refusal(
        "typedef struct { global int* p; } S;
         void set(global const S* s) { s->p[0] = 1; }
         kernel void k(global const S* s) {
             set(s);
         }",
    );
    assert_eq!(error.kind(), ErrorKind::Build);
    assert_mentions(&error, &["by value", "`S s`", ":4:"]);
}

#[test]
fn too_many_bytes_of_parameters_are_refused_with_a_fix() {
    let bundle = |fields: &str| format!("typedef struct {{ {fields} }} S; kernel void k(S s) {{}}");
    let limit = device().info().max_parameter_size();
    let error = refusal(&bundle(&format!("global int* row; char table[{limit}];")));
    assert_mentions(&error, &["`k`", "parameters take", "buffer", "Ragged"]);
    let error = refusal(&bundle("global int* rows[100000];"));
    assert_mentions(&error, &["`k`", "s.rows", "offsets"]);
}

#[test]
fn a_hundred_pointers_fit_on_every_device() {
    let source = "typedef struct { global const int* rows[100]; } S;
        kernel void k(S s, global int* sum) { for (int i = 0; i < 100; i++) *sum += s.rows[i][0]; }";
    // SAFETY: each buffer has one element.
    let program = unsafe { Program::build(&device(), source) }.unwrap();
    let rows: Vec<_> = (1..=100).map(|value| buffer(&[value])).collect();
    let mut sum = buffer(&[0]);
    let mut args: Vec<Arg> = rows.iter().map(Arg::from).collect();
    args.push(Arg::from(&mut sum));
    program.kernel("k").unwrap().launch_with(1, &mut args).unwrap();
    drop(args);
    assert_eq!(sum.to_vec().unwrap(), [5050]);
}
