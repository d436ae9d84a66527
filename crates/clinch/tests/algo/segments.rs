//! `sum_by_key` and `segmented_sum`, against loops on the host.

use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};

use clinch::algo::{self, Number};
use clinch::bytemuck::bytes_of;
use clinch::dynamic::{Array, type_of};
use clinch::types::{Long16, Short4};
use clinch::{Buffer, ErrorKind, Result};

use crate::accuracy::{assert_close, positive_inputs};
use crate::cases::*;

/// Rising positions from 0 to `len`. The gaps are tiny, empty or long, as `seed` has it.
fn random_starts(len: usize, seed: u64) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut starts = vec![0];
    while let Some(&last) = starts.last().filter(|&&last| (last as usize) < len) {
        let gap = match seed % 5 {
            0 => 1,
            1 => rng.u32(..4),
            2 => u32::from(rng.u8(..4) == 0) * rng.u32(..40),
            3 => 1 << rng.u32(..15),
            _ => len as u32,
        };
        starts.push((last + gap).min(len as u32));
    }
    starts
}

fn host_sums<T: Number>(values: &[T], starts: &[u32], add: fn(T, T) -> T) -> Vec<T> {
    let part = |pair: &[u32]| values[pair[0] as usize..pair[1] as usize].iter().copied();
    starts.windows(2).map(|pair| part(pair).reduce(add).unwrap_or(T::zeroed())).collect()
}

/// A key for each position. Neighbouring segments differ, and keys come back.
fn keys_of(starts: &[u32]) -> Vec<i32> {
    let run = |(i, pair): (usize, &[u32])| (pair[0]..pair[1]).map(move |_| i as i32 % 3 - 1);
    starts.windows(2).enumerate().flat_map(run).collect()
}

pub fn by_key<T: Number + Debug>(case: &Case, values: &[T], add: fn(T, T) -> T) -> Result<()> {
    let mut starts = random_starts(case.len, case.seed ^ 1);
    starts.dedup();
    let (keys, runs) = (keys_of(&starts), starts.len() - 1);
    let (mut unique, mut sums) = (case.output(runs + 2), case.output(runs + 2));
    let (mut wanted_keys, mut wanted) = (unique.to_vec(), sums.to_vec());
    let (placed_keys, placed) = (case.place(&keys), case.place(values));
    let count = case.with.sum_by_key(
        &placed_keys.view(),
        &placed.view(),
        &mut unique.view_mut(),
        &mut sums.view_mut(),
    )?;
    assert_eq!(count, runs);
    wanted_keys.splice(..runs, starts[..runs].iter().map(|&start| keys[start as usize]));
    wanted.splice(..runs, host_sums(values, &starts, add));
    assert_same(&unique.to_vec(), &wanted_keys);
    assert_same(&sums.to_vec(), &wanted);
    Ok(())
}

pub fn by_starts<T: Number + Debug>(case: &Case, values: &[T], add: fn(T, T) -> T) -> Result<()> {
    // Some values lie before the first segment, and some after the last.
    let margin = (case.len / 3 * (case.seed % 2) as usize) as u32;
    let inner = random_starts(case.len - 2 * margin as usize, case.seed);
    let starts: Vec<u32> = inner.iter().map(|start| start + margin).collect();
    let mut sums = case.output(starts.len() - 1);
    let (placed, placed_starts) = (case.place(values), case.place(&starts));
    case.with.segmented_sum(&placed.view(), &placed_starts.view(), &mut sums.view_mut())?;
    assert_same(&sums.to_vec(), &host_sums(values, &starts, add));
    Ok(())
}

#[test]
fn runs_of_keys_are_summed() {
    for_all_views(|case| by_key(case, &random(case.len, case.seed), u32::wrapping_add));
}

#[test]
fn segments_between_starts_are_summed() {
    for_all_views(|case| by_starts(case, &random(case.len, case.seed), u32::wrapping_add));
}

#[test]
#[ignore = "slow to build"]
fn vectors_are_summed_lane_by_lane() {
    let shorts = |a: Short4, b: Short4| std::array::from_fn(|i| a[i].wrapping_add(b[i])).into();
    let longs = |a: Long16, b: Long16| std::array::from_fn(|i| a[i].wrapping_add(b[i])).into();
    for_all(|case| by_starts(case, &random(case.len, 1), shorts));
    for_all(|case| by_key(case, &random(case.len, 1), longs));
}

#[test]
fn long_float_segments_keep_six_digits_and_the_same_bits() -> Result<()> {
    for values in positive_inputs() {
        let len = values.len() as u32;
        let starts = [0, 15, 46, 1000, len / 3, len];
        let exact = Vec::from_iter(values.iter().map(|&value| f64::from(value)));
        let exact = host_sums(&exact, &starts, |a, b| a + b);
        let (values, keys, starts) = (upload(&values), upload(&keys_of(&starts)), upload(&starts));
        for with in each_path() {
            let both = || -> Result<Vec<f32>> {
                let (mut first, mut second) = (upload(&[0.0; 5]), upload(&[0.0; 5]));
                with.segmented_sum(&values, &starts, &mut first)?;
                with.sum_by_key(&keys, &values, &mut upload(&[0; 5]), &mut second)?;
                Ok([first.to_vec()?, second.to_vec()?].concat())
            };
            let sums = both()?;
            sums.iter().zip(exact.iter().cycle()).for_each(|(&got, &sum)| assert_close(got, sum));
            assert_same(&both()?, &sums);
        }
    }
    Ok(())
}

#[test]
fn zeros_keep_their_sign_and_nan_stays_in_its_segment() -> Result<()> {
    let values = upload(&[-0.0, -0.0, f32::NAN, 1.0, 2.0]);
    for with in each_path() {
        let mut sums = upload(&[9.0f32; 4]);
        with.segmented_sum(&values, &upload(&[0u32, 2, 2, 3, 5]), &mut sums)?;
        let sums = sums.to_vec()?;
        assert_same(&[sums[0], sums[1], sums[3]], &[-0.0, 0.0, 3.0]);
        assert!(sums[2].is_nan());
    }
    Ok(())
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Range);
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn bad_starts_are_named_and_change_nothing() -> Result<()> {
    let values = upload(&[1u32; 5000]);
    for with in each_path() {
        let mut sums = upload(&[7u32; 3]);
        let mut sum = |starts: &[i64]| with.segmented_sum(&values, &upload(starts), &mut sums);
        assert_refused(sum(&[0, 4500, 9, 5000]), "`starts[2]` is 9, but the one before it is 4500");
        assert_refused(
            sum(&[0, 1, 2, 5001]),
            "`starts[3]` is 5001, but `values` has 5000 elements",
        );
        assert_refused(sum(&[0, i64::MAX, 2, 3]), "`starts[1]` is 9223372036854775807");
        assert_refused(sum(&[-4, -3, -2, -1]), "`starts[0]` is -4");
        assert_refused(sum(&[0, 1, 2, 3, 4]), "`starts` has 5 elements, but `sums` has 3");
        assert_refused(sum(&[]), "`starts` has 0 elements");
        assert_eq!(sums.to_vec()?, [7; 3]);
        with.segmented_sum(&values, &upload(&[0i64, 1, 1, 5000]), &mut sums)?;
        assert_eq!(sums.to_vec()?, [1, 0, 4999]);
    }
    Ok(())
}

#[test]
fn outputs_that_are_too_short_get_the_first_runs() -> Result<()> {
    let (keys, values) = (upload(&keys_of(&[0, 2, 4000, 4100, 9000])), upload(&[1u32; 9000]));
    for with in each_path() {
        let (mut unique, mut sums) = (upload(&[7; 4]), upload(&[7; 4]));
        assert_refused(
            with.sum_by_key(&keys, &values, &mut unique, &mut sums.slice_mut(..2)?),
            "the keys form 4 runs, but `sums` has room for 2",
        );
        assert_eq!((unique.to_vec()?, sums.to_vec()?), (vec![-1, 0, 7, 7], vec![2, 3998, 7, 7]));
    }
    Ok(())
}

#[test]
fn an_output_may_not_be_an_input() -> Result<()> {
    let mut values = Buffer::<u32>::zeroed(device(), 2)?;
    let (input, mut output) = values.aliased();
    let (keys, starts) = (upload(&[1, 2]), upload(&[0u32, 1, 2]));
    let by_key = algo::sum_by_key(&keys, &input, &mut upload(&[0; 2]), &mut output);
    assert_eq!(by_key.unwrap_err().kind(), ErrorKind::Argument);
    let by_starts = algo::segmented_sum(&input, &starts, &mut output);
    assert_eq!(by_starts.unwrap_err().kind(), ErrorKind::Argument);
    Ok(())
}

#[test]
fn starts_that_another_thread_spoils_are_summed_or_refused() -> Result<()> {
    let device = device();
    let values = Buffer::from_slice(device, &[1u32; 64])?;
    let (good, bad) = ([0u64, 16, 64], [0, 1 << 40, 1 << 41]);
    let starts = Array::from_bytes(device, type_of::<u64>(), bytes_of(&good))?;
    let (mut sums, is_done) = (Buffer::<u32>::zeroed(device, 2)?, AtomicBool::new(false));
    let mut sum = || match algo::segmented_sum(&values, &*starts.view().cast::<u64>()?, &mut sums) {
        Ok(()) => Ok(sums.to_vec()? == [16, 48]),
        Err(error) => Ok(matches!(error.kind(), ErrorKind::Range | ErrorKind::Argument)),
    };
    let outcomes: Result<Vec<bool>> = std::thread::scope(|scope| {
        scope.spawn(|| {
            for each in [bad, good].iter().cycle().take_while(|_| !is_done.load(Ordering::Relaxed))
            {
                starts.write(bytes_of(each)).unwrap();
            }
        });
        let outcomes = (0..300).map(|_| sum()).collect();
        is_done.store(true, Ordering::Relaxed);
        outcomes
    });
    assert!(!outcomes?.contains(&false));
    Ok(())
}
