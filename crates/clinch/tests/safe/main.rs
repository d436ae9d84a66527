//! Checked loads, from a program with no `unsafe` in it.

#![forbid(unsafe_code)]

mod programs;

use std::sync::LazyLock;

use clinch::pixel::R;
use clinch::types::Int2;
use clinch::{
    Addressing, Buffer, Coordinates, Device, DeviceOptions, ErrorKind, Filter, Image2d, Launch,
    Local, Memory, Sampler,
};

clinch::kernels!(mod all = "tests/safe/kernels/all.cl");

/// With guard mode off, faults come at the next wait.
static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let device = Device::best().expect("these tests need an OpenCL device");
    device.with_options(&DeviceOptions::new().check(false))
});
static KERNELS: LazyLock<all::Kernels> = LazyLock::new(|| all::load_checked(&DEVICE).unwrap());

fn buffer<T: bytemuck::Pod>(values: &[T]) -> Buffer<T> {
    Buffer::from_slice(&DEVICE, values).unwrap()
}

/// The array, the index and the length of the fault that `result` must be.
#[track_caller]
fn fault<T>(result: clinch::Result<T>) -> (String, i128, u64) {
    let error = result.err().expect("there was no fault");
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    let details = error.details().clone();
    (details.parameter.unwrap(), details.index.unwrap(), details.length.unwrap())
}

#[test]
fn a_fault_is_named_once_and_leaves_the_device_usable() {
    let (table, mut out) = (buffer(&[1.0, 2.0, 3.0]), buffer(&[9.0; 4]));
    KERNELS.gather(4, &table, &buffer(&[2, 907, 0, 1]), &mut out).unwrap();
    let error = out.to_vec().unwrap_err();
    let text = error.to_string();
    let first = "`gather` read `table[907]`, but `table` has 3 elements (work-item 1)\n";
    assert!(text.starts_with(first) && text.contains("tests/safe/kernels/all.cl:4:"), "{text}");
    let details = error.details();
    assert_eq!((details.kernel.as_deref(), details.line), (Some("gather"), Some(4)));
    assert_eq!((&details.work_item[..], details.check.as_deref()), (&[1][..], Some("bounds")));

    assert_eq!(out.to_vec().unwrap(), [3.0, 0.0, 1.0, 2.0], "a failed read gives zero");
    KERNELS.gather(4, &table, &buffer(&[0, 0, 1, 1]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [1.0, 1.0, 2.0, 2.0]);
}

#[test]
fn a_fault_that_is_certain_is_refused_at_the_launch() {
    let error = KERNELS.gather(4, &buffer(&[1.0]), &buffer(&[0; 4]), &mut buffer(&[0.0; 3]));
    let error = error.unwrap_err();
    assert_eq!(
        (error.kind(), error.details().parameter.as_deref()),
        (ErrorKind::Contract, Some("out"))
    );
}

#[test]
fn each_launch_is_held_to_its_own_view() {
    let (table, ids, mut out) = (buffer(&[0.0, 1.0, 2.0, 3.0, 4.0]), buffer(&[1]), buffer(&[0.0]));
    for (view, expected) in [
        (0..5, Some(1.0)),
        (0..1, None),
        (2..4, Some(3.0)),
        (3..4, None),
        (3..5, Some(4.0)),
        (0..2, Some(1.0)),
    ] {
        KERNELS.gather(1, &table.slice(view).unwrap(), &ids, &mut out).unwrap();
        match expected {
            Some(value) => assert_eq!(out.get(0).unwrap(), value),
            None => assert_eq!(fault(out.get(0)), ("table".into(), 1, 1)),
        }
    }
}

#[test]
fn a_bundles_stray_write_spares_the_rest_of_a_memory() {
    let (ids, mut values) = (buffer(&[0, -1, 2]), Memory::from_slice(&DEVICE, &[1.0; 4]).unwrap());
    let mut lists = all::Lists { ids: ids.view(), values: values.slice_mut(1..3).unwrap(), n: 2 };
    KERNELS.scale(3, &mut lists, 5.0).unwrap();
    assert_eq!(fault(values.host().map(drop)), ("lists.values".into(), -1, 2));
    assert_eq!(values.host().unwrap(), [1.0, 5.0, 1.0, 1.0]);
}

#[test]
fn coordinates_are_checked_unless_the_sampler_confines_them() {
    let image = Image2d::from_slice(&DEVICE, [2, 1], &[R(1.0f32), R(2.0)]).unwrap();
    let (at, mut out) = (buffer(&[Int2::new(5, 0)]), buffer(&[0.0]));
    for addressing in [Addressing::ClampToEdge, Addressing::None, Addressing::ClampToEdge] {
        let sampler = Sampler::new(&DEVICE, Coordinates::Pixels, addressing, Filter::Nearest);
        KERNELS.pick(1, &image, &sampler.unwrap(), &at, &mut out).unwrap();
        match addressing {
            Addressing::None => assert_eq!(fault(out.get(0)), ("image".into(), 5, 2)),
            _ => assert_eq!(out.get(0).unwrap(), 2.0),
        }
    }
}

#[test]
fn a_sampler_that_repeats_does_not_confine_integer_coordinates() {
    let image = Image2d::from_slice(&DEVICE, [2, 1], &[R(1.0f32), R(2.0)]).unwrap();
    let (at, mut out) = (buffer(&[Int2::new(5, 0)]), buffer(&[0.0]));
    for addressing in [Addressing::Repeat, Addressing::MirroredRepeat] {
        let sampler = Sampler::new(&DEVICE, Coordinates::Normalized, addressing, Filter::Nearest);
        KERNELS.pick(1, &image, &sampler.unwrap(), &at, &mut out).unwrap();
        assert_eq!(fault(out.get(0)), ("image".into(), 5, 2));
    }
}

#[test]
fn local_memory_is_held_to_the_length_of_this_launch() {
    let (ids, mut out) = (buffer(&[7, 6, 5, 4, 3, 2, 1, 0]), buffer(&[0; 8]));
    let mut run = |group| {
        KERNELS.shuffle_group(Launch::new(8).local(group), &ids, &mut out, Local::per_item())?;
        out.to_vec()
    };
    assert_eq!(run(8).unwrap(), [70, 60, 50, 40, 30, 20, 10, 0]);
    let (array, index, length) = fault(run(4));
    assert!(array == "scratch" && (4..8).contains(&index) && length == 4);
}
