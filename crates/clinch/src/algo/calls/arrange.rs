//! The calls that sort, move, choose and count elements.

use std::ops::{Range, RangeBounds};

use bytemuck::Pod;

use crate::algo::inputs::Table;
use crate::algo::{self, Expr, Index, Inputs, Key, Scalar};
use crate::{Element, Result, Slice};

calls! {
    safe with:

    /// Sorts fewer than 2³² `keys` in rising order. Floats go in the order of [`f32::total_cmp`].
    fn sort<K: Key>(keys: &mut Slice<K>) -> Result<()> {
        algo::sort::sort(with, keys, algo::sort::all_bits::<K>())
    }

    /// As [`sort()`], and moves each of `values` with its key. Equal keys keep their order.
    fn sort_by_key<K: Key, V: Pod>(keys: &mut Slice<K>, values: &mut Slice<V>) -> Result<()> {
        algo::sort::sort_by_key(with, keys, values, algo::sort::all_bits::<K>())
    }

    /// As [`sort()`], but compares only `bits`, where 0 is the least significant. Keys that are equal
    /// in those bits keep their order. Each eight bits take one pass.
    ///
    /// The bits are those of the unsigned integer that sorts as the key does: a signed key has its
    /// sign bit flipped, and a negative float has every bit flipped.
    fn sort_bits<K: Key>(keys: &mut Slice<K>, bits: Range<u32>) -> Result<()> {
        algo::sort::sort(with, keys, bits)
    }

    /// As [`sort_by_key`], but compares only `bits`, as [`sort_bits`] does.
    fn sort_by_key_bits<K: Key, V: Pod>(
        keys: &mut Slice<K>,
        values: &mut Slice<V>,
        bits: Range<u32>,
    ) -> Result<()> {
        algo::sort::sort_by_key(with, keys, values, bits)
    }

    /// Sets `output[i]` to `source[indices[i]]`.
    ///
    /// It waits, so that it can give an error for an index that is out of range. The output is then
    /// unchanged at such places, and complete at all others.
    fn gather<T: Pod, I: Index>(
        source: &Slice<T>,
        indices: &Slice<I>,
        output: &mut Slice<T>,
    ) -> Result<()> {
        algo::elementwise::gather(with, source, indices, output)
    }

    /// Divides `range` into as many equal bins as `counts` has elements, and sets each to the number
    /// of `values` in its bin. Values outside the range and NaNs are not counted.
    ///
    /// An integer's bin is exact. A float's is `(value - start) * (bins / (end - start))`, rounded
    /// as the type does, and at most the last. There must be fewer than 2³² values.
    ///
    /// ```
    /// # let device = clinch::Device::best()?;
    /// let values = clinch::Buffer::from_slice(&device, &[0u8, 100, 200, 255])?;
    /// let mut counts = clinch::Buffer::zeroed(&device, 4)?;
    /// clinch::algo::histogram(&values, 0..=255, &mut counts)?;
    /// assert_eq!(counts.to_vec()?, [1, 1, 0, 2]);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn histogram<T: Scalar>(
        values: &Slice<T>,
        range: impl RangeBounds<T>,
        counts: &mut Slice<u32>,
    ) -> Result<()> {
        algo::histogram::histogram(with, values, range, counts)
    }
}

calls! {
    unsafe with:

    /// Sets each element of `output` to `expr` of the same element of `inputs`.
    ///
    /// To work in place, take an input and the output from [`Slice::aliased`].
    ///
    /// ```
    /// # let device = clinch::Device::best()?;
    /// let x = clinch::Buffer::from_slice(&device, &[1.0f32, 2.0])?;
    /// let mut y = clinch::Buffer::from_slice(&device, &[0.5f32, 0.25])?;
    /// let (old_y, mut new_y) = y.aliased();
    /// // SAFETY: the expression only does arithmetic.
    /// unsafe { clinch::algo::map((10.0f32, &x, &old_y), &mut new_y, "a * b + c") }?;
    /// assert_eq!(y.to_vec()?, [10.5, 20.25]);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn map<T: Element>(
        inputs: impl Inputs,
        output: &mut Slice<T>,
        expr: impl Into<Expr>,
    ) -> Result<()> {
        algo::elementwise::map(with, Table::new(&inputs)?, output, &expr.into())
    }

    /// Copies the elements of the first input for which `predicate` holds to the start of `output`,
    /// in order, and gives their number.
    ///
    /// If they do not fit, the output holds the first of them, and the error has their number. The
    /// output must not overlap an input.
    fn select<T: Element>(
        inputs: impl Inputs,
        output: &mut Slice<T>,
        predicate: impl Into<Expr>,
    ) -> Result<usize> {
        algo::scan::select(with, Table::new(&inputs)?, output, predicate.into())
    }

    /// As [`select`], but stores the positions of the elements, for [`gather`]. There must be fewer
    /// than 2³² elements.
    fn select_indices<>(
        inputs: impl Inputs,
        output: &mut Slice<u32>,
        predicate: impl Into<Expr>,
    ) -> Result<usize> {
        algo::scan::select_indices(with, Table::new(&inputs)?, output, predicate.into())
    }
}
