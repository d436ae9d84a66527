//! The ways in which a kernel with a bundle can be written.

use clinch::{Launch, Program};

use crate::{buffer, device};

clinch::kernels!(mod forms = "tests/bundles/kernels/forms.cl");

const KERNELS: [&str; 19] = [
    "signature_from_macro",
    "parameters_from_macro",
    "whole_int",
    "whole_short",
    "self_naming",
    "device_type",
    "caller",
    "called",
    "with_local",
    "twin",
    "template_first",
    "template_second",
    "keeps_lines",
    "pragma_first",
    "pragma_by_macro",
    "pragma_in_macro",
    "fields_as_macros",
    "calls_fields_as_macros",
    "fields_in_macro",
];

#[test]
fn every_form_runs_with_and_without_offsets() {
    // SAFETY: each kernel indexes both buffers by its global id, which is 0 or 1.
    let kernels = unsafe { forms::load(&device()) }.unwrap();
    let program: &Program = kernels.as_ref();
    let input = buffer(&[10, 20, 30]);
    for name in KERNELS {
        for (start, expected) in [(0, [15, 25, 0]), (1, [0, 25, 35])] {
            let mut output = buffer(&[0; 3]);
            let pair = (&input.slice(start..).unwrap(), &mut output.slice_mut(start..).unwrap());
            let kernel = program.kernel(name).unwrap();
            kernel.launch(Launch::new(2).local(2), (pair, 5)).unwrap();
            assert_eq!(output.to_vec().unwrap(), expected, "{name} from {start}");
        }
    }
}
