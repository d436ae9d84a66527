//! The calls that give running totals.

use crate::algo::scan::Kind::{Exclusive, Inclusive};
use crate::algo::scan::{scan, scan_in_place};
use crate::algo::{Number, Operator};
use crate::{Element, Result, Slice};

calls! {
    safe with:

    /// Sets `output[i]` to the sum of `input[..=i]`. Integers wrap.
    ///
    /// On one device and path, the same floats give the same bits on every run.
    fn inclusive_sum<T: Number>(input: &Slice<T>, output: &mut Slice<T>) -> Result<()> {
        scan(with, input, output, &Operator::signed_sum(), Inclusive)
    }

    /// Sets `output[i]` to the sum of `input[..i]`, and is otherwise as [`inclusive_sum`].
    fn exclusive_sum<T: Number>(input: &Slice<T>, output: &mut Slice<T>) -> Result<()> {
        scan(with, input, output, &Operator::sum(), Exclusive)
    }

    /// Replaces `values` with their [`inclusive_sum`].
    fn inclusive_sum_in_place<T: Number>(values: &mut Slice<T>) -> Result<()> {
        scan_in_place(with, values, &Operator::signed_sum(), Inclusive)
    }

    /// Replaces `values` with their [`exclusive_sum`].
    fn exclusive_sum_in_place<T: Number>(values: &mut Slice<T>) -> Result<()> {
        scan_in_place(with, values, &Operator::sum(), Exclusive)
    }
}

calls! {
    unsafe with:

    /// Sets `output[i]` to `input[..=i]` combined with `operator`, which need not be commutative.
    ///
    /// ```
    /// use clinch::algo::{self, Operator};
    /// # let device = clinch::Device::best()?;
    /// let sparse = clinch::Buffer::from_slice(&device, &[7, 0, 0, 2, 0])?;
    /// let mut filled = clinch::Buffer::zeroed(&device, 5)?;
    /// // SAFETY: the operator only chooses between its operands.
    /// unsafe { algo::inclusive_scan(&sparse, &mut filled, &Operator::new("b ? b : a", 0)) }?;
    /// assert_eq!(filled.to_vec()?, [7, 7, 7, 2, 2]);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn inclusive_scan<T: Element>(
        input: &Slice<T>,
        output: &mut Slice<T>,
        operator: &Operator<T>,
    ) -> Result<()> {
        scan(with, input, output, operator, Inclusive)
    }

    /// As [`inclusive_scan`], but of `input[..i]`, so the output starts with the identity.
    fn exclusive_scan<T: Element>(
        input: &Slice<T>,
        output: &mut Slice<T>,
        operator: &Operator<T>,
    ) -> Result<()> {
        scan(with, input, output, operator, Exclusive)
    }

    /// Replaces `values` with their [`inclusive_scan`].
    fn inclusive_scan_in_place<T: Element>(
        values: &mut Slice<T>,
        operator: &Operator<T>,
    ) -> Result<()> {
        scan_in_place(with, values, operator, Inclusive)
    }

    /// Replaces `values` with their [`exclusive_scan`].
    fn exclusive_scan_in_place<T: Element>(
        values: &mut Slice<T>,
        operator: &Operator<T>,
    ) -> Result<()> {
        scan_in_place(with, values, operator, Exclusive)
    }
}
