//! Checked programs that are built at run time.

use clinch::dynamic::Fix;
use clinch::{Buffer, BuildOptions, DeviceOptions, ErrorKind, Program};

use crate::{DEVICE, buffer, fault};

const POKE: &str = "kernel void poke(global int* x, global const int* at) { x[at[0]] = 7; }";

#[test]
fn a_kernel_that_cannot_be_made_safe_leaves_the_others() {
    let source = format!("{POKE}\nkernel void say(int n) {{\n printf(\"%f\", n); }}");
    let program = Program::build_checked(&DEVICE, &source).unwrap();
    let error = program.kernel("say").unwrap_err();
    assert_eq!((error.kind(), error.details().line), (ErrorKind::Unsupported, Some(3)), "{error}");
    assert!(error.to_string().starts_with("cannot use `say`: it cannot be made safe: "), "{error}");
    assert!(matches!(error.fix(), Some(Fix::RunUnchecked)));

    let mut x = buffer(&[0, 0]);
    program.kernel("poke").unwrap().launch(1, (&mut x, &buffer(&[1]))).unwrap();
    assert_eq!(x.to_vec().unwrap(), [0, 7]);
}

#[test]
fn no_option_turns_the_checks_off() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("poke.cl");
    std::fs::write(&path, POKE).unwrap();
    let options = BuildOptions::new().checks("none").fast_math().compiler_option("-Werror");
    let poke = Program::open_checked(&DEVICE, &path, &options).unwrap().kernel("poke").unwrap();
    poke.launch(1, (&mut buffer(&[0, 0]), &buffer(&[2]))).unwrap();
    assert_eq!(fault(DEVICE.finish()), ("x".into(), 2, 2));

    for (options, named) in [
        (BuildOptions::new().compiler_option("-fpack-struct"), "`-fpack-struct`"),
        (BuildOptions::new().checks("bounds,race"), "no check `race`"),
    ] {
        let error = Program::build_checked_with(&DEVICE, POKE, &options).unwrap_err();
        assert!(error.kind() == ErrorKind::Build && error.to_string().contains(named), "{error}");
    }
}

#[test]
fn in_guard_mode_the_launch_itself_fails() {
    let device = DEVICE.with_options(&DeviceOptions::new().check(true));
    let poke = Program::build_checked(&device, POKE).unwrap().kernel("poke").unwrap();
    let [mut x, at] = [0, -4].map(|value| Buffer::from_slice(&device, &[value]).unwrap());
    assert_eq!(fault(poke.launch(1, (&mut x, &at))), ("x".into(), -4, 1));
    assert_eq!(x.to_vec().unwrap(), [0]);
}
