use std::fmt::Debug;

use clinch::Result;
use clinch::algo::{self, Number, Operator};
use clinch::types::{Double4, Uint2};

use crate::cases::*;

/// The identity, then the combination of each longer prefix.
pub fn prefixes<T: Copy>(values: &[T], identity: T, combine: impl Fn(T, T) -> T) -> Vec<T> {
    let mut all = Vec::with_capacity(values.len() + 1);
    all.push(identity);
    for (i, &value) in values.iter().enumerate() {
        all.push(combine(all[i], value));
    }
    all
}

pub fn sums<T: Number + Debug>(case: &Case, values: &[T], add: impl Fn(T, T) -> T) -> Result<()> {
    let wanted = prefixes(values, T::zeroed(), add);
    let (mut input, mut output) = (case.place(values), case.output(case.len));
    case.with.inclusive_sum(&input.view(), &mut output.view_mut())?;
    assert_same(&output.to_vec(), &wanted[1..]);
    case.with.exclusive_sum(&input.view(), &mut output.view_mut())?;
    assert_same(&output.to_vec(), &wanted[..case.len]);

    case.with.inclusive_sum_in_place(&mut input.view_mut())?;
    assert_same(&input.to_vec(), &wanted[1..]);
    input = case.place(values);
    case.with.exclusive_sum_in_place(&mut input.view_mut())?;
    assert_same(&input.to_vec(), &wanted[..case.len]);
    Ok(())
}

#[test]
fn running_sums_wrap() {
    for_all_views(|case| sums(case, &case.values(), u32::wrapping_add));
}

#[test]
fn running_sums_of_signed_bytes_wrap() {
    for_all(|case| sums(case, &case.values(), i8::wrapping_add));
}

#[test]
fn running_float_sums_are_close_and_have_the_same_bits_every_time() {
    for_all(|case| {
        let values: Vec<f64> = random::<u16>(case.len, case.seed)
            .into_iter()
            .map(|x| f64::from(f32::from(x) / 7.0))
            .collect();
        let input = upload(&values.iter().map(|&x| x as f32).collect::<Vec<_>>());
        let (mut first, mut second) = (case.output(case.len), case.output(case.len));
        case.with.inclusive_sum(&input, &mut first.view_mut())?;
        case.with.inclusive_sum(&input, &mut second.view_mut())?;
        assert_same(&second.to_vec(), &first.to_vec());
        for (got, exact) in
            first.to_vec().into_iter().zip(&prefixes(&values, 0.0, |a, b| a + b)[1..])
        {
            assert!((f64::from(got) - exact).abs() <= 1e-6 * exact, "{got} is not {exact}");
        }
        Ok(())
    });
}

#[test]
fn an_operator_need_not_commute() {
    // A pair is the function `x * t + y`, and the operator composes two of them.
    let identity = Uint2::new(1, 0);
    let operator = Operator::new("(uint2)(a.x * b.x, a.y * b.x + b.y)", identity);
    let compose = |a: Uint2, b: Uint2| {
        Uint2::new(a[0].wrapping_mul(b[0]), a[1].wrapping_mul(b[0]).wrapping_add(b[1]))
    };
    for_all(|case| {
        // An even factor would soon erase all that came before.
        let values: Vec<_> = random::<[u32; 2]>(case.len, case.seed)
            .into_iter()
            .map(|[x, y]| Uint2::new(x | 1, y))
            .collect();
        let wanted = prefixes(&values, identity, compose);
        let (mut first, mut second) = (case.place(&values), case.place(&values));
        let mut output = case.output(case.len);
        // SAFETY: the operator only does unsigned arithmetic.
        unsafe {
            case.with.inclusive_scan(&first.view(), &mut output.view_mut(), &operator)?;
            assert_same(&output.to_vec(), &wanted[1..]);
            case.with.exclusive_scan(&first.view(), &mut output.view_mut(), &operator)?;
            assert_same(&output.to_vec(), &wanted[..case.len]);
            case.with.inclusive_scan_in_place(&mut first.view_mut(), &operator)?;
            case.with.exclusive_scan_in_place(&mut second.view_mut(), &operator)?;
        }
        assert_same(&first.to_vec(), &wanted[1..]);
        assert_same(&second.to_vec(), &wanted[..case.len]);
        Ok(())
    });
}

#[test]
fn a_running_maximum_starts_from_minus_infinity() -> Result<()> {
    let mut values = upload(&[f32::NAN, -0.0, 0.0, -0.0, 3.0, 1.0]);
    // SAFETY: the operator is clinch's own.
    unsafe { algo::exclusive_scan_in_place(&mut values, &Operator::max()) }?;
    assert_same(&values.to_vec()?, &[f32::NEG_INFINITY, f32::NEG_INFINITY, -0.0, 0.0, 0.0, 3.0]);
    Ok(())
}

#[test]
#[ignore = "slow to build"]
fn running_sums_of_wide_vectors() {
    if !has_doubles() {
        return;
    }
    for_all_views(|case| {
        let values: Vec<_> = random::<[i16; 4]>(case.len, case.seed)
            .into_iter()
            .map(|lanes| Double4::from(lanes.map(f64::from)))
            .collect();
        sums(case, &values, |a, b| Double4::from([0, 1, 2, 3].map(|lane| a[lane] + b[lane])))
    });
}
