//! The calls that sum parts of an array.

use crate::algo::{self, Index, Number, Scalar};
use crate::{Result, Slice};

calls! {
    safe with:

    /// Sums the `values` of each run of equal neighbouring `keys`, and gives the number of runs.
    /// Each run's key and sum go to the start of `unique_keys` and `sums`, in order.
    ///
    /// To get one sum for each distinct key, [`sort_by_key`](algo::sort_by_key) first. Keys are
    /// equal if their bits are, and there must be fewer than 2³². The sums are as accurate and as
    /// repeatable as [`sum`](algo::sum)'s. If the runs do not fit, the outputs hold the first of
    /// them, and the error has their number.
    ///
    /// ```
    /// # use clinch::Buffer;
    /// # let device = clinch::Device::best()?;
    /// let keys = Buffer::from_slice(&device, &[4, 4, 9, 4])?;
    /// let values = Buffer::from_slice(&device, &[1.0f32, 2.0, 4.0, 8.0])?;
    /// let (mut unique, mut sums) = (Buffer::zeroed(&device, 4)?, Buffer::zeroed(&device, 4)?);
    /// let runs = clinch::algo::sum_by_key(&keys, &values, &mut unique, &mut sums)?;
    /// assert_eq!(unique.to_vec()?[..runs], [4, 9, 4]);
    /// assert_eq!(sums.to_vec()?[..runs], [3.0, 4.0, 8.0]);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn sum_by_key<K: Scalar, T: Number>(
        keys: &Slice<K>,
        values: &Slice<T>,
        unique_keys: &mut Slice<K>,
        sums: &mut Slice<T>,
    ) -> Result<usize> {
        algo::segments::sum_by_key(with, keys, values, unique_keys, sums)
    }

    /// Sets `sums[i]` to the [`sum`](algo::sum) of `values[starts[i]..starts[i + 1]]`, which is
    /// zero for an empty segment. `starts` has one element more than `sums`.
    ///
    /// It waits, so that it can give an error for starts that decrease or pass the end of `values`.
    /// The sums are then unchanged.
    ///
    /// ```
    /// # use clinch::Buffer;
    /// # let device = clinch::Device::best()?;
    /// let values = Buffer::from_slice(&device, &[1, 2, 4, 8])?;
    /// let starts = Buffer::from_slice(&device, &[0u32, 3, 3, 4])?;
    /// let mut sums = Buffer::zeroed(&device, 3)?;
    /// clinch::algo::segmented_sum(&values, &starts, &mut sums)?;
    /// assert_eq!(sums.to_vec()?, [7, 0, 8]);
    /// # Ok::<(), clinch::Error>(())
    /// ```
    fn segmented_sum<T: Number, I: Index>(
        values: &Slice<T>,
        starts: &Slice<I>,
        sums: &mut Slice<T>,
    ) -> Result<()> {
        algo::segments::segmented_sum(with, values, starts, sums)
    }
}
