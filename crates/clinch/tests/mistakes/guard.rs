//! Guard mode.

use clinch::{Buffer, BuildOptions, Device, DeviceOptions, ErrorKind, Memory, Program, View};

use crate::support::{assert_refused, build_on, device, message};

const SOURCE: &str = "
    kernel void poke(global float* data, int at) { for (int i = 0; i < 1; i++) data[at + i] += 1.0f; }
    kernel void poke_bytes(global uchar* data, int at, uchar value) { for (int i = 0; i < 1; i++) data[at + i] = value; }
    kernel void cheat(global const int* table, int at) { for (int i = 0; i < 1; i++) ((global int*)table)[at + i] = -1; }
    kernel void copy(global const int* from, global int* to, constant int* n) {
        for (int i = 0; i < n[0]; i++) to[i] = from ? from[i] + n[1] : 77;
    }";

fn guarded() -> (Device, Program) {
    let device = device().with_options(&DeviceOptions::new().check(true));
    let program = build_on(&device, SOURCE, &BuildOptions::new()).unwrap();
    (device, program)
}

fn first_line(result: clinch::Result<()>) -> String {
    message(result).lines().next().unwrap().to_owned()
}

#[test]
fn a_write_past_either_end_is_named() {
    let (device, program) = guarded();
    let (poke, mut data) =
        (program.kernel("poke").unwrap(), Buffer::<f32>::zeroed(&device, 100).unwrap());
    assert_eq!(
        first_line(poke.launch(1, (&mut data, 100))),
        "`poke` wrote `data[100]`, but `data` has 100 elements (work-item 0); the write was dropped. Correct the index or pass a longer buffer, and state the length in a contract: `@clinch len(data) >= …`"
    );
    assert_refused(poke.launch(1, (&mut data, -3)), &["`data[-3]`"]);
    assert_refused(poke.launch(1, (&mut data, 4000)), &["`data[4000]`"]);
    assert_refused(
        poke.launch(1, (&mut Buffer::<f32>::zeroed(&device, 0).unwrap(), 0)),
        &["`data[0]`", "has 0 elements"],
    );
    poke.launch(1, (&mut data, 99)).unwrap();
    assert_eq!(data.slice(98..).unwrap().to_vec().unwrap(), [0.0, 1.0]);
}

#[test]
fn a_views_neighbours_are_guarded_and_stay_unharmed() {
    let (device, program) = guarded();
    let (poke, mut data) =
        (program.kernel("poke_bytes").unwrap(), Memory::<u8>::zeroed(&device, 8).unwrap());
    for (at, value) in [(3, 0u8), (-1, 1), (4, 255)] {
        let error = poke.launch(1, (&mut data.slice_mut(3..6).unwrap(), at, value)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Guard);
        assert!(
            error.to_string().contains(&format!("`data[{at}]`, but `data` has 3 elements")),
            "{error}"
        );
    }
    poke.launch(1, (&mut data.slice_mut(3..6).unwrap(), 2, 9u8)).unwrap();
    assert_eq!(data.host().unwrap(), [0, 0, 0, 0, 0, 9, 0, 0]);
}

#[test]
fn a_write_through_const_is_named() {
    let (device, program) = guarded();
    let table = Buffer::from_slice(&device, &[1, 2, 3]).unwrap();
    assert_eq!(
        first_line(program.kernel("cheat").unwrap().launch(1, (&table, 2))),
        "`cheat` wrote to `table`, which is `const` (work-item 0); the write was dropped. Remove it, or remove `const` and pass the buffer by `&mut`"
    );
    assert_eq!(table.to_vec().unwrap(), [1, 2, 3]);
}

#[test]
fn a_copy_that_overruns_both_arrays_has_the_kind_guard() {
    let (device, program) = guarded();
    let on_device = |values: &[i32]| Buffer::from_slice(&device, values).unwrap();
    let mut to = on_device(&[0; 2]);
    let overrun = program
        .kernel("copy")
        .unwrap()
        .launch(1, (&on_device(&[5, 6]), &mut to, &on_device(&[3, 0])));
    assert_eq!(overrun.as_ref().unwrap_err().kind(), ErrorKind::Guard);
    assert_refused(overrun, &["`from[2]`"]);
    assert_eq!(to.to_vec().unwrap(), [5, 6], "what was written in bounds is kept");
}

#[test]
fn aliases_and_null_work_as_they_do_unguarded() {
    let (device, program) = guarded();
    let (copy, n) =
        (program.kernel("copy").unwrap(), Buffer::from_slice(&device, &[3, 1]).unwrap());
    let mut data = Buffer::from_slice(&device, &[1, 0, 0, 0, 0]).unwrap();
    let (from, mut to) = data.aliased();
    copy.launch(1, (&from.slice(..3).unwrap(), &mut to.slice_mut(1..4).unwrap(), &n)).unwrap();
    assert_eq!(data.to_vec().unwrap(), [1, 2, 3, 4, 0]);
    copy.launch(1, (View::<i32>::null(), &mut data, &n)).unwrap();
    assert_eq!(data.to_vec().unwrap(), [77, 77, 77, 4, 0]);
}
