//! The calls that reduce an array to one value.

use std::cmp::Ordering::{Greater, Less};

use crate::algo::inputs::Table;
use crate::algo::reduce::Reduction;
use crate::algo::{Expr, Inputs, Number, Operator, Scalar};
use crate::{Element, Result, Slice};

calls! {
    safe with:

    /// The sum of `values`, or zero if there are none. Integers wrap.
    ///
    /// On one device and path, the same floats give the same bits on every run.
    fn sum<T: Number>(values: &Slice<T>) -> Result<T> {
        Reduction::sum().to_host_or_empty(with, Table::new(&values)?)
    }

    /// Stores the [`sum`] in the one element of `result`, with no wait.
    fn sum_into<T: Number>(values: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
        Reduction::sum().to_device(with, Table::new(&values)?, result)
    }

    /// The least of `values`, or `None` if there are none.
    ///
    /// A NaN is passed over unless there is nothing else, and `-0.0` is less than `0.0`.
    fn min<T: Number>(values: &Slice<T>) -> Result<Option<T>> {
        Reduction::<T>::extreme(Less).to_host(with, Table::new(&values)?)
    }

    /// Stores the [`min`] in the one element of `result`, with no wait. For no values that is the
    /// type's highest, or infinity.
    fn min_into<T: Number>(values: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
        Reduction::extreme(Less).to_device(with, Table::new(&values)?, result)
    }

    /// The greatest of `values`, or `None` if there are none.
    ///
    /// A NaN is passed over unless there is nothing else, and `0.0` is greater than `-0.0`.
    fn max<T: Number>(values: &Slice<T>) -> Result<Option<T>> {
        Reduction::<T>::extreme(Greater).to_host(with, Table::new(&values)?)
    }

    /// Stores the [`max`] in the one element of `result`, with no wait. For no values that is the
    /// type's lowest, or minus infinity.
    fn max_into<T: Number>(values: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
        Reduction::extreme(Greater).to_device(with, Table::new(&values)?, result)
    }

    /// The first position of the [`min`], or `None` if there are no values.
    fn argmin<T: Scalar>(values: &Slice<T>) -> Result<Option<usize>> {
        let position = Reduction::position::<T>(Less).to_host(with, Table::new(&values)?)?;
        Ok(position.map(|position| position as usize))
    }

    /// Stores the [`argmin`] in the one element of `result`, with no wait. For no values that is
    /// `u64::MAX`.
    fn argmin_into<T: Scalar>(values: &Slice<T>, result: &mut Slice<u64>) -> Result<()> {
        Reduction::position::<T>(Less).to_device(with, Table::new(&values)?, result)
    }

    /// The first position of the [`max`], or `None` if there are no values.
    fn argmax<T: Scalar>(values: &Slice<T>) -> Result<Option<usize>> {
        let position = Reduction::position::<T>(Greater).to_host(with, Table::new(&values)?)?;
        Ok(position.map(|position| position as usize))
    }

    /// Stores the [`argmax`] in the one element of `result`, with no wait. For no values that is
    /// `u64::MAX`.
    fn argmax_into<T: Scalar>(values: &Slice<T>, result: &mut Slice<u64>) -> Result<()> {
        Reduction::position::<T>(Greater).to_device(with, Table::new(&values)?, result)
    }

    /// The [`sum`] of `a[i] * b[i]`. For vectors, each lane has its own.
    fn dot<T: Number>(a: &Slice<T>, b: &Slice<T>) -> Result<T> {
        Reduction::dot().to_host_or_empty(with, Table::new(&(a, b))?)
    }

    /// Stores the [`dot`] product in the one element of `result`, with no wait.
    fn dot_into<T: Number>(a: &Slice<T>, b: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
        Reduction::dot().to_device(with, Table::new(&(a, b))?, result)
    }
}

calls! {
    unsafe with:

    /// Evaluates `map` for each element of `inputs`, and combines the results with `operator`,
    /// which must be commutative. No elements give its identity.
    ///
    /// ```
    /// use clinch::algo::{self, Operator};
    /// # let device = clinch::Device::best()?;
    /// let x = clinch::Buffer::from_slice(&device, &[1.0f32, 5.0, 2.0])?;
    /// // SAFETY: the expression only does arithmetic.
    /// let furthest = unsafe { algo::map_reduce((&x, 4.0f32), "fabs(a - b)", &Operator::<f32>::max()) }?;
    /// assert_eq!(furthest, 3.0);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn map_reduce<T: Element>(
        inputs: impl Inputs,
        map: impl Into<Expr>,
        operator: &Operator<T>,
    ) -> Result<T> {
        Reduction::new(map.into(), operator.clone()).to_host_or_empty(with, Table::new(&inputs)?)
    }

    /// Stores what [`map_reduce`] gives in the one element of `result`, with no wait.
    fn map_reduce_into<T: Element>(
        inputs: impl Inputs,
        map: impl Into<Expr>,
        operator: &Operator<T>,
        result: &mut Slice<T>,
    ) -> Result<()> {
        Reduction::new(map.into(), operator.clone()).to_device(with, Table::new(&inputs)?, result)
    }
}
