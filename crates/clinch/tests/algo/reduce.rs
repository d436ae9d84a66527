use std::cmp::Ordering;
use std::num::Wrapping;

use bytemuck::{Pod, Zeroable};
use clinch::algo::{self, Expr, Operator, Scalar};
use clinch::types::{Double4, Float3, Long16, Short4};
use clinch::{Element, Memory, Result};

use crate::cases::*;

fn wrapping_sum<T: Copy>(values: impl IntoIterator<Item = T>) -> T
where
    Wrapping<T>: std::iter::Sum,
{
    values.into_iter().map(Wrapping).sum::<Wrapping<T>>().0
}

#[test]
fn integer_sums_wrap() {
    for_all_views(|case| {
        let values = case.values::<u32>();
        let (placed, mut slot) = (case.place(&values), case.output(1));
        assert_eq!(case.with.sum(&placed.view())?, wrapping_sum(values.clone()));
        case.with.sum_into(&placed.view(), &mut slot.view_mut())?;
        assert_eq!(slot.to_vec(), [wrapping_sum(values)]);
        Ok(())
    });
}

#[test]
fn signed_dot_products_wrap() {
    for_all(|case| {
        let (a, b) = (case.values::<i16>(), random::<i16>(case.len, !case.seed));
        let wanted = wrapping_sum(a.iter().zip(&b).map(|(a, b)| a.wrapping_mul(*b)));
        let (a, b, mut slot) = (upload(&a), upload(&b), case.output(1));
        assert_eq!(case.with.dot(&a, &b)?, wanted);
        case.with.dot_into(&a, &b, &mut slot.view_mut())?;
        assert_eq!(slot.to_vec(), [wanted]);
        Ok(())
    });
}

#[test]
fn a_float_sum_is_close_and_has_the_same_bits_every_time() {
    for_all(|case| {
        let values: Vec<f32> =
            random::<u16>(case.len, case.seed).into_iter().map(|x| f32::from(x) / 7.0).collect();
        let (exact, buffer) = (values.iter().copied().map(f64::from).sum::<f64>(), upload(&values));
        let first = case.with.sum(&buffer)?;
        assert!((f64::from(first) - exact).abs() <= 1e-6 * exact, "{first} is not {exact}");
        assert_same(&[case.with.sum(&buffer)?], &[first]);
        Ok(())
    });
}

#[test]
fn a_float_sum_keeps_nan_and_the_sign_of_zero() -> Result<()> {
    for with in each_path() {
        assert_same(&[with.sum(&upload(&[-0.0f32; 300]))?], &[-0.0]);
        assert_same(&[with.sum(&upload(&[-0.0f32, 0.0]))?], &[0.0]);
        assert_same(&[with.sum(&upload::<f32>(&[]))?], &[0.0]);
        assert!(with.sum(&upload(&[1.0, f32::NAN, 2.0]))?.is_nan());
    }
    Ok(())
}

/// The first position of the extreme by `total_cmp`, among the values that are not NaN.
fn position_of<T: Sample + PartialOrd>(values: &[T], end: Ordering) -> Option<usize> {
    let numbers = (0..values.len()).filter(|&i| values[i].partial_cmp(&values[i]).is_some());
    numbers.reduce(|best, i| if values[i].order(&values[best]) == end { i } else { best })
}

pub fn extremes<T: Scalar + Sample + PartialOrd>(case: &Case) -> Result<()> {
    let values = case.values::<T>();
    let buffer = upload(&values);
    for (end, got) in
        [(Ordering::Less, case.with.min(&buffer)?), (Ordering::Greater, case.with.max(&buffer)?)]
    {
        match position_of(&values, end) {
            Some(i) => assert_same(got.as_slice(), &[values[i]]),
            None if values.is_empty() => assert_eq!(got, None),
            None => assert_eq!(got.map(|nan| nan.partial_cmp(&nan)), Some(None)),
        }
    }
    Ok(())
}

pub fn first_extreme<T: Scalar + Sample + PartialOrd>(case: &Case, end: Ordering) -> Result<()> {
    let values = case.values::<T>();
    let (buffer, mut slot) = (upload(&values), case.output(1));
    let wanted = position_of(&values, end).or((case.len > 0).then_some(0));
    if end.is_lt() {
        assert_eq!(case.with.argmin(&buffer)?, wanted);
        case.with.argmin_into(&buffer, &mut slot.view_mut())?;
    } else {
        assert_eq!(case.with.argmax(&buffer)?, wanted);
        case.with.argmax_into(&buffer, &mut slot.view_mut())?;
    }
    assert_eq!(slot.to_vec(), [wanted.map_or(u64::MAX, |i| i as u64)]);
    Ok(())
}

#[test]
fn float_extremes_pass_over_nan_and_order_zeros() {
    for_all(extremes::<f32>);
}

#[test]
fn argmin_gives_the_first_of_equals() {
    for_all(|case| first_extreme::<i8>(case, Ordering::Less));
}

#[test]
fn argmax_passes_over_nan() {
    for_all(|case| first_extreme::<f32>(case, Ordering::Greater));
}

#[test]
fn extremes_go_to_a_slot_even_for_no_values() -> Result<()> {
    let (values, mut slot) = (upload(&[2.0f32, -1.0, 7.0]), upload(&[0.0f32]));
    algo::min_into(&values, &mut slot)?;
    assert_eq!(slot.get(0)?, -1.0);
    algo::max_into(&values, &mut slot)?;
    assert_eq!(slot.get(0)?, 7.0);
    algo::min_into(&values.slice(..0)?, &mut slot)?;
    assert_eq!(slot.get(0)?, f32::INFINITY);
    algo::max_into(&values.slice(..0)?, &mut slot)?;
    assert_eq!(slot.get(0)?, f32::NEG_INFINITY);
    Ok(())
}

#[test]
fn vectors_are_reduced_lane_by_lane() -> Result<()> {
    let shorts = random::<Short4>(5000, 1);
    let lanes = [0, 1, 2, 3].map(|lane| wrapping_sum(shorts.iter().map(|v| v[lane])));
    assert_eq!(algo::sum(&upload(&shorts))?.to_array(), lanes);

    let floats = [Float3::new(1.0, f32::NAN, 0.0), Float3::new(-2.0, 5.0, -0.0)];
    assert_same(&algo::min(&upload(&floats))?.unwrap().to_array(), &[-2.0, 5.0, -0.0]);

    if has_doubles() {
        let doubles: Vec<_> = (0..5000).map(|i| Double4::new(i.into(), 1.0, -0.5, 0.0)).collect();
        assert_eq!(algo::sum(&upload(&doubles))?.to_array(), [12_497_500.0, 5000.0, -2500.0, 0.0]);
    }
    Ok(())
}

#[test]
#[ignore = "slow to build"]
fn the_widest_vector_fits_on_every_path() -> Result<()> {
    let values = random::<Long16>(40_000, 2);
    let wanted: [i64; 16] =
        std::array::from_fn(|lane| wrapping_sum(values.iter().map(|v| v[lane])));
    for with in each_path() {
        let mut buffer = upload(&values);
        assert_eq!(with.sum(&buffer)?.to_array(), wanted);
        with.inclusive_sum_in_place(&mut buffer)?;
        assert_eq!(buffer.get(values.len() - 1)?.to_array(), wanted);
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Tally {
    count: u32,
    least: u32,
    mix: u32,
}

// SAFETY: it is three `u32` and no padding.
unsafe impl Zeroable for Tally {}
// SAFETY: as above.
unsafe impl Pod for Tally {}

#[test]
fn map_reduce_takes_structs_values_and_the_position() {
    if skips(is_simulated(), "Oclgrind cannot run an inlined function that returns a struct") {
        return;
    }
    // The macros and the function have names that the kernels use too.
    let definitions = "
        #define TILE 1
        #define n 3
        typedef struct { uint count, least, mix; } Tally;
        Tally total(uint a, uint mix) { Tally t = {TILE, a, mix * n}; return t; }
        Tally merge(Tally a, Tally b) {
            Tally t = {a.count + b.count, min(a.least, b.least), a.mix + b.mix};
            return t;
        }";
    let map = Expr::new("total(a, (b ^ c) * (uint)i) // a comment").with(definitions);
    let none = Tally { count: 0, least: u32::MAX, mix: 0 };
    let operator = Operator::new(Expr::new("merge(a, b)").with(definitions), none);
    for_all(|case| {
        let (a, c, b) = (case.values::<u32>(), random::<u8>(case.len, 5), case.seed as u32);
        let mixes = (0..).zip(&c).map(|(i, &c)| (b ^ u32::from(c)).wrapping_mul(3 * i));
        let wanted = Tally {
            count: a.len() as u32,
            least: a.iter().copied().fold(u32::MAX, u32::min),
            mix: wrapping_sum(mixes),
        };
        let (a, c, mut slot) = (upload(&a), upload(&c), case.output(1));
        // SAFETY: the code only does unsigned arithmetic.
        unsafe {
            assert_eq!(case.with.map_reduce((&a, b, &c), &map, &operator)?, wanted);
            case.with.map_reduce_into((&a, b, &c), &map, &operator, &mut slot.view_mut())?;
        }
        assert_eq!(slot.to_vec(), [wanted]);
        Ok(())
    });
}

#[test]
fn memory_is_refreshed_on_both_sides() -> Result<()> {
    let mut counts = Memory::<u32>::zeroed(device(), 4)?;
    let mut offsets = Memory::<u32>::zeroed(device(), 4)?;
    counts.host_mut()?.copy_from_slice(&[4, 1, 3, 2]);
    assert_eq!(algo::sum(&counts)?, 10);
    algo::sort(&mut counts)?;
    algo::exclusive_sum(&counts, &mut offsets)?;
    assert_eq!(counts.host()?[..], [1, 2, 3, 4]);
    assert_eq!(offsets.host()?[..], [0, 1, 3, 6]);
    Ok(())
}
