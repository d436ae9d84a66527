//! Ranges, casts, fills and copies.

use std::ops::Bound;

use clinch::{Buffer, Device, ErrorKind};

use crate::support::{assert_refused, buffer, device};

#[test]
fn ranges_that_do_not_fit_are_errors() {
    let mut data = buffer(&[1, 2, 3, 4]);
    assert_refused(
        data.slice((Bound::Included(3), Bound::Excluded(2))),
        &["3..2 ends before it starts", "4 elements"],
    );
    assert_refused(data.slice(..=usize::MAX), &["0..18446744073709551616", "4 elements"]);
    assert_refused(data.slice(1..3).unwrap().slice(..3), &["0..3", "2 elements"]);
    assert_refused(data.get(4), &["4..5", "4 elements"]);
    assert_refused(data.split_at_mut(5), &["0..5"]);
    assert_refused(data.write(&[0; 3]), &["has 3 elements", "has 4"]);
    assert_refused(data.read(&mut [0; 5]), &["has 5 elements", "has 4"]);
    assert_refused(data.copy_from(&buffer(&[0])), &["the source has 1 element,"]);
    assert!(data.slice(4..).unwrap().is_empty());
    assert_eq!(data.to_vec().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn casts_check_the_size_and_the_start() {
    let mut bytes = buffer(&[1u8; 12]);
    bytes.slice_mut(4..8).unwrap().cast_mut::<u32>().unwrap().fill(0x0202_0202).unwrap();
    assert_eq!(
        bytes.cast::<u32>().unwrap().to_vec().unwrap(),
        [0x0101_0101, 0x0202_0202, 0x0101_0101]
    );
    assert_refused(bytes.cast::<u64>(), &["12 bytes are not a whole number of `u64`"]);
    assert_refused(
        bytes.slice(2..10).unwrap().cast::<u32>(),
        &["starts at byte 2", "multiple of 4"],
    );
    assert_eq!(bytes.cast::<()>().unwrap_err().kind(), ErrorKind::Range);
    assert_refused(Buffer::<()>::zeroed(&device(), 3), &["a type of no bytes"]);
}

#[test]
fn components_are_equal_parts() {
    let mut xyz = Buffer::<i32>::zeroed(&device(), 6).unwrap();
    let [mut x, _, mut z] = xyz.components_mut().unwrap();
    x.fill(1).unwrap();
    z.write(&[5, 6]).unwrap();
    assert_eq!(xyz.to_vec().unwrap(), [1, 1, 0, 0, 5, 6]);
    assert_eq!(xyz.components::<2>().unwrap()[1].to_vec().unwrap(), [0, 5, 6]);
    assert_refused(xyz.components::<4>(), &["6 elements do not divide into 4"]);
}

#[test]
fn fill_takes_elements_of_any_size_at_any_start() {
    fn check<const N: usize>() {
        for value in [std::array::from_fn::<u8, N, _>(|index| (index + 1) as u8), [7; N]] {
            let mut bytes = buffer(&vec![0u8; 13 * N + 2]);
            for start in [N, 1] {
                bytes
                    .slice_mut(start..start + 11 * N)
                    .unwrap()
                    .cast_mut()
                    .unwrap()
                    .fill(value)
                    .unwrap();
                assert_eq!(
                    bytes.slice(start..start + 11 * N).unwrap().to_vec().unwrap(),
                    value.repeat(11)
                );
            }
            assert_eq!((bytes.get(0).unwrap(), bytes.get(12 * N).unwrap()), (0, 0));
        }
    }
    check::<1>();
    check::<2>();
    check::<3>();
    check::<12>();
    check::<16>();
    check::<128>();
    check::<256>();
}

#[test]
fn large_slices_of_odd_length_go_through_the_ring_intact() {
    let [copying, _] = crate::both_paths();
    let mut data = vec![0u8; (40 << 20) + 12_345];
    fastrand::Rng::with_seed(5).fill(&mut data);
    let mut on_device = Buffer::<u8>::zeroed(&copying, data.len() + 8).unwrap();
    on_device.slice_mut(3..data.len() + 2).unwrap().write(&data[1..]).unwrap();
    let mut back = vec![0xff; data.len() + 13];
    on_device.read(&mut back[5..]).unwrap();
    assert!(
        back[8..data.len() + 7] == data[1..]
            && back[..8] == [0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0]
    );
    assert!(on_device.to_vec().unwrap() == back[5..]);
}

#[test]
fn copies_reach_every_other_device() {
    let source = buffer(&[1, 2, 3, 4]);
    for other in Device::all().unwrap().into_iter().chain(crate::both_paths()) {
        let mut target = Buffer::<i32>::zeroed(&other, 4).unwrap();
        target.slice_mut(..3).unwrap().copy_from(&source.slice(1..).unwrap()).unwrap();
        assert_eq!(target.to_vec().unwrap(), [2, 3, 4, 0], "{other}");
    }
}
