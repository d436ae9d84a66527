//! Every form of kernel takes views at an offset.

use clinch::{Buffer, Launch, Program};

use crate::{device, open};

clinch::kernels!(mod views = "tests/build/kernels/views.cl");

#[test]
fn every_form_runs_with_and_without_offsets() {
    let device = device();
    // SAFETY: each kernel indexes both buffers by 0 and 1.
    let kernels = unsafe { views::load(&device) }.unwrap();
    let program: &Program = kernels.as_ref();
    let input = Buffer::from_slice(&device, &[10, 20, 30, 40]).unwrap();
    for name in [
        "qualified",
        "typedefs",
        "step",
        "staged",
        "staged_by_macro",
        "twin",
        "shared_body",
        "caller",
        "through_float",
        "device_group",
        "pragma_first",
        "renumbered",
    ] {
        let kernel = program.kernel(name).unwrap();
        for (from, to, expected) in [(0, 0, [11, 21, 0]), (2, 1, [0, 31, 41])] {
            let mut output = Buffer::<i32>::zeroed(&device, 3).unwrap();
            let args = (&input.slice(from..).unwrap(), &mut output.slice_mut(to..).unwrap());
            kernel.launch(Launch::new(2).local(2), args).unwrap();
            assert_eq!(output.to_vec().unwrap(), expected, "{name} from {from}");
        }
    }
}

#[test]
fn a_kernel_without_parameters_leaves_its_file_usable() {
    let source = "kernel void idle(void) {}\nkernel void set(global int* out) { *out = 1; }";
    let program = open(&[("main.cl", source)]).unwrap();
    program.kernel("idle").unwrap().launch_with(1, &mut []).unwrap();
    let mut out = Buffer::<i32>::zeroed(&device(), 2).unwrap();
    program.kernel("set").unwrap().launch(1, (&mut out.slice_mut(1..).unwrap(),)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [0, 1]);
}
