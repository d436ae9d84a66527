use std::ops::RangeInclusive;

use clinch::Result;
use clinch::algo::{self, Scalar};

use crate::cases::*;

#[test]
fn map_reads_arrays_values_and_the_position_and_works_in_place() {
    for_all(|case| {
        let (a, b, c) = (case.values::<u32>(), random::<i8>(case.len, 9), case.seed as u32);
        let element = |i: usize| a[i].wrapping_mul(c).wrapping_add(b[i] as u32) ^ i as u32;
        let wanted: Vec<u32> = (0..case.len).map(element).collect();
        let (mut a, b, mut output) = (upload(&a), upload(&b), case.output::<u32>(case.len));
        // SAFETY: the expression only does unsigned arithmetic.
        unsafe {
            case.with.map((&a, &b, c), &mut output.view_mut(), "(a * c + b) ^ i")?;
            let (old, mut new) = a.aliased();
            case.with.map((old, &b, c), &mut new, "(a * c + b) ^ i")?;
        }
        assert_same(&output.to_vec(), &wanted);
        assert_same(&a.to_vec()?, &wanted);
        Ok(())
    });
}

#[test]
fn an_expression_may_loop_for_every_element() -> Result<()> {
    let rounds = "uint rounds(uint n) { uint t = 1; while (n--) t = t * t + n; return t; }";
    let wanted = (0..50u32).rev().fold(1u32, |t, n| t.wrapping_mul(t).wrapping_add(n));
    let (input, mut output) = (upload(&[50u32; 3000]), upload(&[0u32; 3000]));
    // SAFETY: the code only does unsigned arithmetic.
    unsafe { algo::map(&input, &mut output, algo::Expr::new("rounds(a)").with(rounds)) }?;
    assert_same(&output.to_vec()?, &[wanted; 3000]);
    Ok(())
}

#[test]
fn select_keeps_the_order_and_leaves_the_rest_of_the_output() {
    for_all(|case| {
        let values = case.values::<f32>();
        let positions: Vec<u32> =
            (0..case.len as u32).filter(|&i| values[i as usize] < 0.5).collect();
        let (input, mut output) = (upload(&values), case.output::<f32>(case.len));
        let (mut wanted, mut indices) = (output.to_vec(), case.output(positions.len()));
        for (slot, &i) in wanted.iter_mut().zip(&positions) {
            *slot = values[i as usize];
        }
        // SAFETY: the predicate only compares.
        let counts = unsafe {
            [
                case.with.select((&input, 0.5f32), &mut output.view_mut(), "a < b")?,
                case.with.select_indices((&input, 0.5f32), &mut indices.view_mut(), "a < b")?,
            ]
        };
        assert_eq!(counts, [positions.len(); 2]);
        assert_same(&output.to_vec(), &wanted);
        assert_same(&indices.to_vec(), &positions);
        Ok(())
    });
}

#[test]
fn gather_copies_elements_of_any_size() {
    for_all_views(|case| {
        let source = random::<[u32; 3]>(1000, case.seed);
        let indices: Vec<u32> = case.values::<u32>().into_iter().map(|i| i % 1000).collect();
        let mut output = case.output(case.len);
        case.with.gather(
            &case.place(&source).view(),
            &case.place(&indices).view(),
            &mut output.view_mut(),
        )?;
        let wanted: Vec<_> = indices.iter().map(|&i| source[i as usize]).collect();
        assert_same(&output.to_vec(), &wanted);
        Ok(())
    });
}

/// Checks against exact arithmetic.
pub fn counts_exactly<T>(
    case: &Case,
    values: &[T],
    range: RangeInclusive<T>,
    bins: usize,
) -> Result<()>
where
    T: Scalar + Into<i128>,
{
    let (first, last) = ((*range.start()).into(), (*range.end()).into());
    let mut wanted = vec![0; bins];
    for value in
        values.iter().map(|&value| value.into()).filter(|value| (first..=last).contains(value))
    {
        wanted[((value - first) * bins as i128 / (last - first + 1)) as usize] += 1;
    }
    let mut counts = case.output(bins);
    case.with.histogram(&upload(values), range, &mut counts.view_mut())?;
    assert_same(&counts.to_vec(), &wanted);
    Ok(())
}

#[test]
fn an_integer_is_counted_in_exactly_its_bin() {
    for_all(|case| {
        let mut rng = fastrand::Rng::with_seed(case.seed);
        let bins = [1, 7, 256, 5000][rng.usize(..4)];
        counts_exactly(case, &case.values::<i64>(), i64::MIN..=i64::MAX, bins)?;

        // Values on both sides of each bin's edge, where an inexact scale would show.
        let (first, width) = (rng.i64(-1 << 62..0), rng.i64(1..1 << 62) >> rng.u32(..62) | 1);
        let edge = |bin: usize| first + (bin as i128 * i128::from(width) / bins as i128) as i64;
        let values: Vec<i64> =
            (0..case.len).map(|_| edge(rng.usize(..=bins)) + rng.i64(-1..=1)).collect();
        counts_exactly(case, &values, first..=first + width - 1, bins)
    });
}

#[test]
fn a_float_histogram_has_the_end_only_if_the_range_does() -> Result<()> {
    let values =
        upload(&[-0.0, 0.0, 0.99, 1.0, 3.999_999_8, 4.0, -0.01, 5.0, f32::NAN, f32::INFINITY]);
    let mut counts = upload(&[9; 4]);
    algo::histogram(&values, 0.0..4.0, &mut counts)?;
    assert_eq!(counts.to_vec()?, [3, 1, 0, 1]);
    algo::histogram(&values, 0.0..=4.0, &mut counts)?;
    assert_eq!(counts.to_vec()?, [3, 1, 0, 2]);
    Ok(())
}

#[test]
fn an_open_range_is_the_whole_integer_type() -> Result<()> {
    let (values, mut counts) = (upload(&[-128i8, -1, 0, 127, 127]), upload(&[9; 2]));
    algo::histogram(&values, .., &mut counts)?;
    assert_eq!(counts.to_vec()?, [2, 3]);
    algo::histogram(&values, -1..127, &mut counts)?;
    assert_eq!(counts.to_vec()?, [2, 0]);
    Ok(())
}

/// PoCL 3.1 loses these stores in a group of one work-item.
#[test]
fn an_expression_may_use_a_private_array() -> clinch::Result<()> {
    let helper = "int triangle(int n) {
        int sums[4] = {0};
        for (int k = 0; k < n; k++) sums[k] += k;
        return sums[0] + sums[1] + sums[2] + sums[3];
    }";
    let six = clinch::algo::Expr::new("triangle(b) + a").with(helper);
    let zeros = upload(&[0; 101]);
    for with in each_path() {
        let mut output = upload(&[0; 101]);
        // SAFETY: `b` is the length of the array.
        unsafe {
            with.map((&zeros, 4), &mut output, &six)?;
            let sum = clinch::algo::Operator::<i32>::sum();
            assert_eq!(with.map_reduce((&zeros, 4), &six, &sum)?, 606);
        }
        assert_eq!(output.to_vec()?, [6; 101]);
    }
    Ok(())
}
