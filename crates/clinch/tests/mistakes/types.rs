//! Wrong types, counts and mutability, through `Program`.

use clinch::bytemuck::{Pod, Zeroable};
use clinch::types::{Float3, Float4};
use clinch::{Buffer, ErrorKind, Local};

use crate::support::{buffer, device, kernel, message};

const SCALE: &str = "typedef float real;
    kernel void k(global const real* input, global float* output, float factor) {
        output[get_global_id(0)] = input[get_global_id(0)] * factor;
    }";

#[test]
fn a_number_of_another_type() {
    let (k, input, mut output) = (kernel(SCALE), buffer(&[3.0f32]), buffer(&[0.0f32]));
    assert_eq!(
        message(k.launch(1, (&input, &mut output, 2i32))),
        "cannot launch `k`: `factor` is `float`, but was given a value of another type: `int` is not `float`. Pass `f32`"
    );
    assert_eq!(
        message(k.launch(1, (&input, &mut output, 2.0f64))),
        "cannot launch `k`: `factor` is `float`, but was given a value of another type: `double` (8 bytes) is not `float` (4 bytes). Pass `f32`"
    );
    k.launch(1, (&input, &mut output, 2.0f32)).unwrap();
    assert_eq!(output.to_vec().unwrap(), [6.0]);
    let after_a_good_launch = k.launch(1, (&input, &mut output, 2u32));
    assert_eq!(after_a_good_launch.unwrap_err().kind(), ErrorKind::Argument);
}

#[test]
fn a_buffer_of_another_type() {
    let (k, input, mut output) = (kernel(SCALE), buffer(&[3.0f32]), buffer(&[0.0f32]));
    assert_eq!(
        message(k.launch(1, (&input, &mut buffer(&[0i32]), 2.0f32))),
        "cannot launch `k`: `output` is `global float*`, but was given a buffer of another type: `int` is not `float`. Use elements of `f32`"
    );
    assert_eq!(
        message(k.launch(1, (&buffer(&[3.0f64]), &mut output, 2.0f32))),
        "cannot launch `k`: `input` is `global const float*`, but was given a buffer of another type: `double` (8 bytes) is not `float` (4 bytes). Use elements of `f32`"
    );
    k.launch(1, (&input, &mut output, 3.0f32)).unwrap();
    assert_eq!(output.to_vec().unwrap(), [9.0]);
}

#[test]
fn input_and_output_swapped() {
    let (k, input, mut output) = (kernel(SCALE), buffer(&[3.0f32]), buffer(&[0.0f32]));
    assert_eq!(
        message(k.launch(1, (&mut output, &input, 2.0f32))),
        "cannot launch `k`: `output` is `global float*`, which the kernel may write, but was given by `&`; pass it by `&mut`, or declare it `const`"
    );
    k.launch(1, (&input, &mut output, 4.0f32)).unwrap();
    assert_eq!(output.to_vec().unwrap(), [12.0]);
}

#[test]
fn too_few_or_too_many_arguments() {
    let (k, input, mut output) = (kernel(SCALE), buffer(&[3.0f32]), buffer(&[0.0f32]));
    assert_eq!(
        message(k.launch(1, (&input, &mut output))),
        "cannot launch `k`: it takes 3 arguments (`input`, `output`, `factor`), but was given 2; nothing is left for `factor`"
    );
    assert_eq!(
        message(k.launch(1, (&input, &mut output, 2.0f32, 1u32))),
        "cannot launch `k`: it takes 3 arguments (`input`, `output`, `factor`), but was given 4; remove 1"
    );
    assert_eq!(output.to_vec().unwrap(), [0.0]);
    k.launch(1, (&input, &mut output, 5.0f32)).unwrap();
    assert_eq!(output.to_vec().unwrap(), [15.0]);
}

#[test]
fn a_value_and_a_buffer_in_each_others_place() {
    let k = kernel("kernel void k(global ulong* out, ulong n, local int* scratch) { out[0] = n; }");
    let (mut out, scratch) = (buffer(&[0u64]), Local::<i32>::new(1));
    assert_eq!(
        message(k.launch(1, (7u64, 7u64, scratch))),
        "cannot launch `k`: `out` is `global ulong*`, but was given a value; pass `&mut buffer`"
    );
    assert_eq!(
        message(k.launch(1, (&mut out, &buffer(&[7u64]), scratch))),
        "cannot launch `k`: `n` is `ulong`, but was given a buffer; pass a value of that type"
    );
    assert_eq!(
        message(k.launch(1, (&mut out, 7u64, &mut buffer(&[0i32])))),
        "cannot launch `k`: `scratch` is `local int*`, but was given a buffer; pass `Local::new(len)` or `Local::per_item()`"
    );
    k.launch(1, (&mut out, u64::MAX, scratch)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [u64::MAX]);
}

#[test]
fn triples_for_float3() {
    let k = kernel("kernel void k(global float3* points) { points[get_global_id(0)].z += 1; }");
    assert_eq!(
        message(k.launch(2, &mut buffer(&[[0.0f32; 3]; 4]))),
        "cannot launch `k`: `points` is `global float3*`, but was given a buffer of another type: `float[3]` (12 bytes) is not `float3` (16 bytes). Use elements of `clinch::types::Float3`"
    );
    let mut points = buffer(&[Float3::from([1.0, 2.0, 3.0]); 2]);
    k.launch(2, &mut points).unwrap();
    assert_eq!(points.get(1).unwrap().to_array(), [1.0, 2.0, 4.0]);
}

macro_rules! host_struct {
    ($name:ident { $($field:ident: $ty:ty),* }) => {
        #[derive(Clone, Copy, Pod, Zeroable, clinch::Element)]
        #[repr(C)]
        struct $name { $($field: $ty),* }
    };
}

#[test]
fn a_struct_without_its_padding() {
    host_struct!(Tight { id: i32, position: [f32; 4] });
    host_struct!(Padded { id: i32, padding: [u8; 12], position: Float4 });
    let k = kernel(
        "typedef struct { int id; float4 position; } Body;
         kernel void k(global Body* bodies) { bodies[get_global_id(0)].position.w = 5; }",
    );
    assert_eq!(
        message(k.launch(2, &mut Buffer::<Tight>::zeroed(&device(), 4).unwrap())),
        "cannot launch `k`: `bodies` is `global Body*`, but was given a buffer of another type: the host's `Tight` is 20 bytes, and the kernel's `Body` is 32. Use elements of the type that `kernels!` generates, or one of the same layout"
    );
    let mut bodies = Buffer::<Padded>::zeroed(&device(), 2).unwrap();
    k.launch(2, &mut bodies).unwrap();
    assert_eq!(bodies.get(1).unwrap().position.to_array(), [0.0, 0.0, 0.0, 5.0]);
}

#[test]
fn fields_in_another_order() {
    host_struct!(Swapped { y: f32, x: f32 });
    host_struct!(Point { x: f32, y: f32 });
    let k = kernel(
        "typedef struct { float x, y; } Point;
         kernel void k(Point point, global float* out) { out[0] = point.x - point.y; }",
    );
    let mut out = buffer(&[0.0f32]);
    assert_eq!(
        message(k.launch(1, (Swapped { x: 5.0, y: 2.0 }, &mut out))),
        "cannot launch `k`: `point` is `Point`, but was given a value of another type: `x` is at byte 4 of the host's `Swapped`, and at byte 0 of the kernel's `Point`. Pass the type that `kernels!` generates, or one of the same layout"
    );
    // A name with `int` in it is no mistake.
    k.launch(1, (Point { x: 5.0, y: 2.0 }, &mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [3.0]);
}
