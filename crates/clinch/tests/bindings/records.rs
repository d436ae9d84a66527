//! Generated structs, unions and enums.

use std::mem::offset_of;

use clinch::bytemuck::{self, bytes_of};
use clinch::types::{Bool, Float4};
use clinch::{Buffer, Device, Result};

use crate::device;
use generated::*;

clinch::kernels!(mod generated = "tests/bindings/kernels/records.cl");

fn kernels() -> Result<(Device, Kernels)> {
    let device = device();
    // SAFETY: the tests give each kernel as many elements as it indexes.
    let kernels = unsafe { load(&device) }?;
    Ok((device, kernels))
}

#[test]
fn a_struct_has_the_devices_layout() -> Result<()> {
    assert_eq!(
        (size_of::<Point>(), align_of::<Point>(), offset_of!(Point, position)),
        (32, 16, 16)
    );
    let (device, kernels) = kernels()?;
    let point = |n| Point::new(n, Float4::splat(n as f32));
    let mut points = Buffer::from_slice(&device, &[point(1), point(2), point(3)])?;
    kernels.r#move(3, &mut points, point(10))?;
    assert_eq!(points.to_vec()?, [point(11), point(12), point(13)]);
    Ok(())
}

#[test]
fn padding_is_zeroed_and_ignored() {
    let clean = Point { id: 1, ..Default::default() };
    assert_eq!(bytes_of(&Point::new(1, Float4::default())), bytes_of(&clean));
    assert!(bytes_of(&clean)[4..].iter().all(|&byte| byte == 0));
    let mut dirty = clean;
    bytemuck::bytes_of_mut(&mut dirty)[4..16].fill(0xff);
    assert_eq!(dirty, clean);
    assert_eq!(format!("{dirty:?}"), "Point { id: 1, position: Float4(0.0, 0.0, 0.0, 0.0) }");
    dirty.position[3] = 1.0;
    assert_ne!(dirty, clean);
}

#[test]
fn nested_members_and_enums_round_trip() -> Result<()> {
    let (device, kernels) = kernels()?;
    let shape = Shape {
        tag: -3,
        grid: [[1, 2, 3], [4, 5, 6]],
        visible: Bool::FALSE,
        state: State::RUNNING,
        range: Shape_range::new(2, u64::MAX - 2),
        ..Default::default()
    };
    let mut out = Buffer::from_slice(&device, &[shape, Shape::default()])?;
    kernels.reshape(1, sign::MINUS, &mut out)?;

    let mut expected = Shape { visible: true.into(), state: State(6), ..shape };
    expected.corners[1].id = -6;
    expected.range.high = u64::MAX;
    assert_eq!(out.to_vec()?, [shape, expected]);
    Ok(())
}

#[test]
fn an_enum_is_open() {
    assert_eq!(format!("{:?}", [State::IDLE, State::ALIAS, State(6)]), "[IDLE, RUNNING, State(6)]");
    assert!(matches!(State::from(5), State::RUNNING));
    assert_eq!((i32::from(sign::MINUS), SLOTS), (-1, 3i32));
}

#[test]
fn unions_and_packed_structs_go_through_accessors() -> Result<()> {
    let (device, kernels) = kernels()?;
    fn pair<T: bytemuck::Pod>(device: &Device, first: T) -> Result<Buffer<T>> {
        Buffer::from_slice(device, &[first, T::zeroed()])
    }
    let mut first = Tagged::new(1, 0, 2, 1 << 40);
    first.set_high(9);
    let mut words = pair(&device, Word::from_real(1.5))?;
    let mut headers = pair(&device, Header::new(1, 0x0102_0304, [5, 6].into()))?;
    let mut tagged = pair(&device, first)?;
    let mut wide = pair(&device, Wide::new(1, 20))?;
    let mut loose = pair(&device, Loose::new(1, -(1 << 50)))?;
    kernels.overlap(1, &mut words, &mut headers, &mut tagged, &mut wide, &mut loose)?;

    assert_eq!(words.get(1)?.bits(), 3f32.to_bits());
    assert_eq!(headers.get(1)?, Header::new(0, 0x0102_0305, [6, 5].into()));
    assert_eq!((tagged.get(1)?.whole(), tagged.get(1)?.second), (9, (1 << 40) + 2));
    assert_eq!(wide.get(1)?.b, 21);
    assert_eq!(loose.get(1)?.b(), 1 - (1 << 50));
    assert_eq!((size_of::<Header>(), align_of::<Header>()), (9, 1));
    assert_eq!((size_of::<Wide>(), size_of::<Loose>()), (64, 10));
    Ok(())
}

#[test]
fn a_typedef_may_be_aligned_past_its_size() -> Result<()> {
    let (device, kernels) = kernels()?;
    let mut odd = Buffer::filled(&device, 2, Odd::new(1, Lifted::new(20), 3))?;
    kernels.lift(1, &mut odd)?;
    assert_eq!((size_of::<Lifted>(), odd.get(1)?.lifted.n), (4, 23));
    Ok(())
}

#[test]
fn a_union_is_compared_by_its_bits_but_not_its_padding() {
    let nan = Word::from_bits(u32::MAX);
    assert_eq!(nan, bytemuck::cast([0xff, 0xff, 0xff, 0xff, 0, 0, 7, 7u8]));
    assert_ne!(nan, bytemuck::cast([0xff, 0xff, 0xff, 0xff, 0, 7, 0, 0u8]));
    let gappy = Gappy::from_direction([1.0, 2.0, 3.0].into());
    assert_eq!(gappy, bytemuck::cast([1f32, 2.0, 3.0, 99.0]));
    assert_ne!(gappy, bytemuck::cast([1f32, 2.0, 4.0, 0.0]));
}

#[test]
fn a_huge_struct_never_touches_the_stack() -> Result<()> {
    let mut huge = Huge::boxed();
    huge.rows[7] = 41;
    assert_eq!(size_of::<Huge>(), 201_000_004);
    let mut union = HugeUnion::boxed();
    union.set_first(1);
    assert!(union != HugeUnion::boxed());

    let (device, kernels) = kernels()?;
    let is_too_large = device.info().max_allocation() < size_of::<Huge>() as u64;
    if test_support::skips(is_too_large, "the device has no buffer of 201 MB") {
        return Ok(());
    }
    let mut buffer = Buffer::<Huge>::zeroed(&device, 1)?;
    kernels.mark(1, &mut buffer)?;
    assert_eq!(buffer.to_vec()?[0].last, 1);
    buffer.write(std::slice::from_ref(&*huge))?;
    kernels.mark(1, &mut buffer)?;
    buffer.read(std::slice::from_mut(&mut *huge))?;
    assert_eq!(huge.last, 42);
    Ok(())
}

#[test]
fn a_struct_that_no_kernel_takes_is_generated_too() {
    assert_eq!(Unreached::new(1.0, []).unused, 1.0);
}
