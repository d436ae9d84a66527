//! Source known only at run time.

use clinch::types::Int8;
use clinch::{Arg, BuildOptions, ErrorKind, View, ViewMut};

use crate::support::{assert_refused, buffer, build, build_on, device, is_simulated, kernel};

const AFFINE: &str = "kernel void k(global int* x, int factor, int shift) { x[get_global_id(0)] = x[get_global_id(0)] * factor + shift; }";

#[test]
fn named_arguments_stand_anywhere_and_the_list_can_be_used_again() {
    let (k, mut x) = (kernel(AFFINE), buffer(&[1]));
    let mut args = [Arg::from(3).named("shift"), Arg::from(&mut x), Arg::from(10)];
    k.launch_with(1, &mut args).unwrap();
    args[0] = Arg::from(4).named("shift");
    k.launch_with(1, &mut args).unwrap();
    drop(args);
    assert_eq!(x.to_vec().unwrap(), [134]);
}

#[test]
fn wrong_names_are_refused() {
    let (k, mut x) = (kernel(AFFINE), buffer(&[1]));
    let named = |name| Arg::from(1).named(name);
    assert_refused(
        k.launch(1, (&mut x, 1, named("offset"))),
        &["no parameter `offset`; it has `x`, `factor`, `shift`"],
    );
    assert_refused(
        k.launch(1, (&mut x, named("shift"), named("shift"))),
        &["`shift` is given twice"],
    );
    assert_refused(k.launch(1, (&mut x, named("shift"))), &["nothing is given for `factor`"]);
    assert_refused(k.launch(1, (&mut x, 1, 1, named("shift"))), &["takes 3 arguments", "given 4"]);
    assert_refused(
        k.launch(1, (&mut x, 1, Arg::from(1.0f32).named("factor"))),
        &["`factor` is `int`"],
    );
    assert_refused(build(AFFINE).unwrap().kernel("affine"), &["no kernel `affine`; it has `k`"]);
}

#[test]
fn any_number_of_arguments() {
    let parameters: String = (0..100).map(|index| format!(", int a{index}")).collect();
    let sum: String = (0..100).map(|index| format!(" + a{index} * {index}")).collect();
    let (k, mut out) = (
        kernel(&format!("kernel void k(global int* out{parameters}) {{ out[0] = 0{sum}; }}")),
        buffer(&[0]),
    );
    let mut args: Vec<Arg<'_>> =
        [Arg::from(&mut out)].into_iter().chain((0..100).map(Arg::from)).collect();
    k.launch_with(1, &mut args).unwrap();
    drop(args);
    assert_eq!(out.to_vec().unwrap(), [(0..100).map(|index| index * index).sum::<i32>()]);
    kernel("kernel void k(void) {}").launch(1, ()).unwrap();
}

#[test]
fn untyped_bytes_are_checked_for_their_size() {
    let k = kernel("kernel void k(global int* x, int8 lanes) { x[get_global_id(0)] = lanes.s7; }");
    let (mut bytes, lanes) = (buffer(&[0u8; 8]), Int8::from([0, 0, 0, 0, 0, 0, 0, -1]));
    assert_refused(
        k.launch(2, (Arg::from(&mut bytes).untyped(), Arg::from_bytes(&[0; 4]))),
        &["of 32 bytes, but was given 4"],
    );
    assert_eq!(
        k.launch(3, (Arg::from(&mut bytes).untyped(), lanes)).unwrap_err().kind(),
        ErrorKind::Contract
    );
    assert_refused(
        k.launch(1, (Arg::from(bytes.slice_mut(1..).unwrap()).untyped(), lanes)),
        &["multiple of 4 bytes"],
    );
    k.launch(2, (Arg::from(&mut bytes).untyped(), Arg::from_bytes(bytemuck::bytes_of(&lanes))))
        .unwrap();
    assert_eq!(bytes.to_vec().unwrap(), [255; 8]);
}

#[test]
fn null_is_an_explicit_argument() {
    let k = kernel(
        "kernel void k(global const int* in, global int* extra, global int* out) { out[0] = (in ? in[0] : -1) + (extra ? 100 : 0); }",
    );
    let mut out = buffer(&[0, 0]);
    k.launch(1, (View::<i32>::null(), ViewMut::<i32>::null(), &mut out)).unwrap();
    k.launch(1, (View::<i32>::null(), &mut buffer(&[0]), out.slice_mut(1..).unwrap())).unwrap();
    assert_eq!(out.to_vec().unwrap(), [-1, 99]);
}

#[test]
fn floating_point_is_strict_unless_fast_math_is_asked_for() {
    let source = "kernel void k(global int* out) {\n#ifdef __FAST_RELAXED_MATH__\nout[0] = 1;\n#else\nout[0] = 2;\n#endif\n}";
    // Oclgrind drops the option.
    let fast = if is_simulated() { 2 } else { 1 };
    for (options, expected) in [(BuildOptions::new(), 2), (BuildOptions::new().fast_math(), fast)] {
        let mut out = buffer(&[0]);
        build_on(&device(), source, &options)
            .unwrap()
            .kernel("k")
            .unwrap()
            .launch(1, &mut out)
            .unwrap();
        assert_eq!(out.to_vec().unwrap(), [expected]);
    }
}

#[test]
fn options_that_clinch_must_see_are_refused_as_raw_text() {
    let with = |options| build_on(&device(), AFFINE, &options);
    assert_refused(
        with(BuildOptions::new().compiler_option("-cl-mad-enable -DN=3")),
        &["`-DN=3`", "BuildOptions::define"],
    );
    assert_refused(with(BuildOptions::new().compiler_option("-w\0")), &["NUL"]);
    assert_refused(with(BuildOptions::new().standard("2.0")), &["`2.0` is not a language version"]);
}

#[test]
fn the_log_and_the_binary_can_be_had() {
    // NVIDIA gives no log for code that is in its own cache.
    let new = format!("kernel void k(global uint* x) {{ x[0] = {}u; }}", fastrand::u32(..));
    let program = build(&format!("#warning look here\n{new}")).unwrap();
    let log = program.build_log();
    let logs_warnings = device().info().platform() != "rusticl";
    assert!(!logs_warnings || log.contains("look here") && log.contains("<source>:1"), "{log}");
    assert!(program.binary().unwrap().len() > 100);
}
