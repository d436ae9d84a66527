//! Bundles through generated bindings.

use std::sync::LazyLock;

use clinch::types::Int3;
use clinch::{Buffer, ErrorKind, Memory, Queue, View};

use crate::lists::{self, Lists};
use crate::{assert_mentions, buffer, device};

static KERNELS: LazyLock<lists::Kernels> = LazyLock::new(|| {
    // SAFETY: every id in these tests is an index into the values beside it.
    unsafe { lists::load(&device()) }.unwrap()
});

#[test]
fn a_buffer_inside_a_struct_reaches_the_kernel() {
    let (ids, mut values) = (buffer(&[3, 0, 1]), buffer(&[1.0, 2.0, 3.0, 4.0]));
    let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: 2 };
    KERNELS.scale(3, &mut lists, 10.0).unwrap();
    assert_eq!(values.to_vec().unwrap(), [10.0, 2.0, 3.0, 40.0]);
}

#[test]
fn one_bundle_serves_many_launches_and_is_read_between_them() {
    let (ids, mut values) = (buffer(&[0, 1]), buffer(&[1.0, 2.0]));
    let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: 2 };
    KERNELS.scale(2, &mut lists, 2.0).unwrap();
    assert_eq!(lists.values.to_vec().unwrap(), [2.0, 4.0]);
    KERNELS.scale_global(2, &mut lists, 3.0).unwrap();
    assert_eq!(lists.values.to_vec().unwrap(), [6.0, 12.0]);
    lists.n = 1;
    lists.values.write(&[7.0, 8.0]).unwrap();
    KERNELS.scale_constant(2, 5.0, &mut lists).unwrap();
    assert_eq!(lists.values.to_vec().unwrap(), [35.0, 8.0]);
}

#[test]
fn fields_start_at_any_offset() {
    let (ids, mut values) = (buffer(&[9, 9, 9, 1]), buffer(&[1.0, 2.0, 3.0, 4.0]));
    let mut lists =
        Lists { ids: ids.slice(3..).unwrap(), values: values.slice_mut(1..3).unwrap(), n: 1 };
    KERNELS.scale(1, &mut lists, 2.0).unwrap();
    KERNELS.scale_global(1, &mut lists, 3.0).unwrap();
    KERNELS.scale_constant(1, 5.0, &mut lists).unwrap();
    assert_eq!(values.to_vec().unwrap(), [1.0, 2.0, 90.0, 4.0]);
}

#[test]
fn two_bundles_are_handed_on_to_helpers() {
    let (ids, mut values) = (buffer(&[0, 1, 0]), buffer(&[1.0, 2.0, 0.0, 0.0]));
    let (left, right) = values.split_at_mut(2).unwrap();
    let mut from = Lists { ids: ids.slice(..2).unwrap(), values: left, n: 2 };
    let mut to = Lists { ids: ids.slice(1..).unwrap(), values: right, n: 2 };
    KERNELS.transfer(2, &mut from, &mut to).unwrap();
    assert_eq!(values.to_vec().unwrap(), [1.0, 2.0, 2.0, 1.0]);
}

#[test]
fn every_kind_of_field_arrives() {
    let ids = buffer(&[1]);
    let (mut first, mut second) = (buffer(&[0.0, 100.0]), buffer(&[0.0, 200.0]));
    let table = buffer(&[0, 31]);
    let rows = [41, 42, 43, 44].map(|value| buffer(&[value]));
    // With no offset and with one, since the two run different forms of the kernel.
    for start in [0, 1] {
        let mut out = Buffer::<i64>::zeroed(&device(), 18 + start).unwrap();
        let mut all = lists::Everything {
            small: -5,
            inner: [
                Lists { ids: ids.view(), values: first.view_mut(), n: 1 },
                Lists { ids: ids.view(), values: second.view_mut(), n: 2 },
            ],
            table: table.view(),
            rows: [[rows[0].view(), rows[1].view()], [rows[2].view(), rows[3].view()]],
            vector: Int3::from([1, 2, 3]),
            ray: lists::Ray::new(7, [0.0, 50.0, 0.0].into()),
            slope: lists::Slope::STEEP,
            flag: true.into(),
            toggle: lists::Switch::new(true.into(), -300),
            big: 1 << 40,
            weights: [11, -12, 13],
            unnamed: Default::default(),
            out: out.slice_mut(start..).unwrap(),
        };
        (all.unnamed.x, all.unnamed.y) = (200, 1000);
        KERNELS.report(1, &mut all).unwrap();
        let expected =
            [-5, 101, 202, 31, 41, 42, 43, 44, 3, 57, 1, 1, -300, 1 << 40, 11, -12, 13, 1200];
        assert_eq!(all.out.to_vec().unwrap(), expected);
    }
}

#[test]
fn a_null_field_stays_null_beside_an_offset() {
    let (present, mut out) = (buffer(&[1.0]), buffer(&[9, 9, 9]));
    let scale = half::f16::from_f32(6.0);
    for (optional, seen) in [(View::null(), 0), (present.view(), 1)] {
        let mut maybe = lists::Maybe { optional, out: out.slice_mut(1..).unwrap(), scale };
        KERNELS.probe(1, &mut maybe).unwrap();
        assert_eq!(out.to_vec().unwrap(), [9, seen, 6]);
    }
}

#[test]
fn memory_fields_are_refreshed_both_ways() {
    let mut ids = Memory::<u32>::zeroed(&device(), 1).unwrap();
    let mut values = Memory::<f32>::zeroed(&device(), 3).unwrap();
    values.host_mut().unwrap().copy_from_slice(&[1.0, 2.0, 3.0]);
    for (id, expected) in [(2, [1.0, 2.0, 6.0]), (0, [2.0, 2.0, 6.0])] {
        ids.host_mut().unwrap()[0] = id;
        let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: 1 };
        KERNELS.scale(1, &mut lists, 2.0).unwrap();
        assert_eq!(values.host().unwrap()[..], expected);
    }
}

#[test]
fn queues_wait_for_each_other_through_fields() {
    const N: usize = 4096;
    let queues = [(); 2].map(|()| Queue::new(&device()).unwrap());
    let kernels = [KERNELS.on(&queues[0]), KERNELS.on(&queues[1])];
    let ids = buffer(&(0..N as u32).collect::<Vec<_>>());
    let mut values = buffer(&[1.0; N]);
    let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: N as u32 };
    for turn in 0..20 {
        kernels[turn % 2].scale(N, &mut lists, 2.0).unwrap();
    }
    assert_eq!(values.to_vec().unwrap(), [1_048_576.0; N]);
}

#[test]
fn a_contract_names_the_field() {
    let (ids, mut values) = (buffer(&[0, 1]), buffer(&[1.0, 2.0]));
    let mut lists = Lists { ids: ids.view(), values: values.view_mut(), n: 3 };
    let error = KERNELS.scale(3, &mut lists, 2.0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Contract);
    assert_mentions(&error, &["scale", "lists.ids"]);
    assert_eq!(values.to_vec().unwrap(), [1.0, 2.0]);
}
