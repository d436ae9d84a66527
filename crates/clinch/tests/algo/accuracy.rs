//! The rounding error of long float sums.

use clinch::Result;
use clinch::algo::Operator;

use crate::cases::*;

const TOLERANCE: f64 = 1e-6;

/// Equal values round the same way at every step, so their errors do not cancel.
pub fn positive_inputs() -> impl Iterator<Item = Vec<f32>> {
    let len = if is_simulated() { 4200 } else { 1 << 24 };
    let varied = random::<u32>(len, 1).iter().map(|&bits| bits as f32 / 3e9).collect();
    [vec![0.1; len], vec![1.000_000_8; len - 7], varied].into_iter()
}

#[track_caller]
pub fn assert_close(got: f32, exact: f64) {
    let error = (f64::from(got) - exact).abs();
    assert!(error <= TOLERANCE * exact, "{got} is not {exact}: off by {:e}", error / exact);
}

#[test]
fn long_sums_and_dot_products_keep_six_digits() -> Result<()> {
    for values in positive_inputs() {
        let (mut sum, mut squares) = (0.0, 0.0);
        for &value in &values {
            sum += f64::from(value);
            squares += f64::from(value) * f64::from(value);
        }
        let values = upload(&values);
        for with in each_path() {
            assert_close(with.sum(&values)?, sum);
            assert_close(with.dot(&values, &values)?, squares);
            // SAFETY: the operator only adds.
            let own = unsafe { with.map_reduce(&values, "a", &Operator::new("b + a", 0.0f32)) };
            assert_close(own?, sum);
        }
    }
    Ok(())
}

#[test]
fn every_element_of_a_long_scan_keeps_six_digits() -> Result<()> {
    for values in positive_inputs() {
        for with in each_path() {
            let mut sums = upload(&values);
            with.inclusive_sum_in_place(&mut sums)?;
            let mut exact = 0.0;
            for (&got, &value) in sums.to_vec()?.iter().zip(&values) {
                exact += f64::from(value);
                assert_close(got, exact);
            }
        }
    }
    Ok(())
}
