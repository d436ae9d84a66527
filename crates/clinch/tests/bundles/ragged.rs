//! Ragged arrays.

use clinch::{ErrorKind, Ragged};

use crate::{assert_mentions, device};

clinch::kernels!(mod rows = "examples/kernels/ragged.cl");

#[test]
fn random_rows_go_through_a_bundle() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut row = |_| (0..random.usize(0..9)).map(|_| random.i32(-99..99)).collect();
    let mut host: Vec<Vec<i32>> = (0..64).map(&mut row).collect();
    let mut ragged = Ragged::from_rows(&device(), &host).unwrap();
    // SAFETY: the offsets are those of the data.
    let kernels = unsafe { rows::load(&device()) }.unwrap();
    let (data, offsets) = ragged.views_mut();
    kernels.accumulate(64, &mut rows::Rows { data, offsets }).unwrap();
    for row in &mut host {
        (1..row.len()).for_each(|i| row[i] += row[i - 1]);
    }
    assert_eq!(ragged.to_vecs().unwrap(), host);
}

#[test]
fn a_row_is_a_view() {
    let mut ragged = Ragged::from_rows(&device(), [vec![1, 2], vec![], vec![3, 4, 5]]).unwrap();
    ragged.row_mut(2).unwrap().fill(9).unwrap();
    assert_eq!(ragged.data().to_vec().unwrap(), [1, 2, 9, 9, 9]);
    assert!(ragged.row(1).unwrap().is_empty());
    for missing in [3, usize::MAX] {
        let error = ragged.row(missing).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Range);
        assert_mentions(&error, &["3 rows"]);
    }
}

#[test]
fn rows_may_be_missing_or_all_empty() {
    for count in [0, 3] {
        let host = vec![Vec::<f32>::new(); count];
        let ragged = Ragged::from_rows(&device(), &host).unwrap();
        assert_eq!((ragged.len(), ragged.is_empty()), (count, count == 0));
        assert_eq!(ragged.offsets().to_vec().unwrap(), vec![0; count + 1]);
        assert_eq!(ragged.to_vecs().unwrap(), host);
    }
}
