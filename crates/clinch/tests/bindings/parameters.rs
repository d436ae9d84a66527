//! The kinds of parameter, and the arguments that coerce to them.

use clinch::{Buffer, Device, Local, Memory, Result};

use crate::device;
use generated::{Job, Kernels, Scratch, Table, Wide};

clinch::kernels!(mod generated = "tests/bindings/kernels/parameters.cl");

fn kernels() -> Result<(Device, Kernels)> {
    let device = device();
    // SAFETY: the tests give each kernel as many elements as it indexes.
    let kernels = unsafe { generated::load(&device) }?;
    Ok((device, kernels))
}

#[test]
fn void_pointers_take_any_plain_data() -> Result<()> {
    let (device, kernels) = kernels()?;
    let from = Buffer::from_slice(&device, &[1.5f32])?;
    let mut to = Memory::<u32>::zeroed(&device, 1)?;
    kernels.untyped(1, &from, &mut to, Local::<i32>::new(1))?;
    assert_eq!(to.host()?[0], 1.5f32.to_bits());
    Ok(())
}

#[test]
fn pointers_to_arrays_take_views_of_arrays() -> Result<()> {
    let (device, kernels) = kernels()?;
    let rows = Buffer::from_slice(&device, &[[1, 2, 3], [4, 5, 6], [7, 8, 9]])?;
    let bias = Buffer::from_slice(&device, &[100])?;
    let mut sums = Buffer::zeroed(&device, 4)?;
    kernels.sum_rows(2, &rows.slice(1..)?, &bias, &mut sums.slice_mut(2..)?)?;
    assert_eq!(sums.to_vec()?, [0, 0, 115, 124]);
    Ok(())
}

#[test]
fn a_large_struct_goes_by_value() -> Result<()> {
    let (device, kernels) = kernels()?;
    let mut out = Buffer::zeroed(&device, 1)?;
    kernels.pick(1, Wide::new(std::array::from_fn(|i| i as i32)), &mut out)?;
    assert_eq!(out.to_vec()?, [199]);
    Ok(())
}

#[test]
fn a_nested_bundle_is_built_once_and_works_in_both_interfaces() -> Result<()> {
    let (device, kernels) = kernels()?;
    let rows = Buffer::from_slice(&device, &[2, 3])?;
    let bytes = Buffer::from_slice(&device, &[1u8, 2])?;
    let (mut left, mut right) = (Buffer::zeroed(&device, 1)?, Buffer::zeroed(&device, 1)?);
    let mut job = Job {
        table: Table {
            rows: [rows.view(), rows.slice(1..)?],
            outs: [left.view_mut(), right.view_mut()],
            weights: [10, 100],
        },
        bytes: bytes.view(),
        flip: false.into(),
    };
    let outs = |job: &Job| Result::<_>::Ok([job.table.outs[0].get(0)?, job.table.outs[1].get(0)?]);

    kernels.run(1, &mut job)?;
    assert_eq!(outs(&job)?, [21, 302]);
    job.flip = true.into();
    kernels.as_ref().kernel("run")?.launch(1, (&mut job,))?;
    assert_eq!(outs(&job)?, [302, 21]);
    kernels.first(1, &mut job.table)?;
    assert_eq!(outs(&job)?, [2, 21]);
    Ok(())
}

#[test]
fn a_bundle_may_hold_only_local_memory() -> Result<()> {
    let (device, kernels) = kernels()?;
    let mut out = Buffer::zeroed(&device, 1)?;
    kernels.stage(1, &mut Scratch { tile: Local::new(2), n: 9 }, &mut out)?;
    assert_eq!(out.to_vec()?, [9]);
    kernels.nothing(1)
}
