//! Histograms.

use std::ops::{Bound, RangeBounds};

use super::inputs::Table;
use super::job::{args, require_u32};
use super::number::{is_float, unsigned};
use super::source::{File, Source};
use super::tuning::LOCAL_BINS;
use super::{Algorithms, Scalar};
use crate::error::error;
use crate::types::Ulong4;
use crate::{Arg, Result, Slice};

/// The values that are counted.
#[derive(Clone, Copy)]
struct Interval<T> {
    first: T,
    last: T,
    includes_last: bool,
}

impl<T: Scalar> Interval<T> {
    fn new(range: impl RangeBounds<T>) -> Result<Self> {
        let first = match range.start_bound() {
            Bound::Included(&first) => first,
            Bound::Unbounded => T::LOWEST,
            Bound::Excluded(_) => {
                return Err(error!(
                    Range,
                    "the range excludes its start; write it as `start..end`"
                ));
            }
        };
        let (last, includes_last) = match range.end_bound() {
            Bound::Included(&last) => (last, true),
            Bound::Excluded(&last) => (last, false),
            Bound::Unbounded => (T::HIGHEST, true),
        };
        Ok(Self { first, last, includes_last })
    }

    /// The bins per unit, as `kernels/histogram.cl` takes them.
    fn scale(self, bins: u32) -> Result<Arg<'static>> {
        let scale = if is_float::<T>() { self.float_scale(bins) } else { self.fixed_scale(bins) };
        scale.ok_or_else(|| {
            let Self { first, last, includes_last } = self;
            error!(
                Range,
                "the range {first:?}..{}{last:?} cannot be divided into bins; it must rise, and \
                 `{}` must hold its width and the bins per unit",
                if includes_last { "=" } else { "" },
                std::any::type_name::<T>()
            )
        })
    }

    fn float_scale(self, bins: u32) -> Option<Arg<'static>> {
        let width = T::lane_as_f64(self.last) - T::lane_as_f64(self.first);
        let scale = T::lane_from_f64(f64::from(bins) / width);
        let is_finite =
            [T::lane_from_f64(width), scale].into_iter().all(|x| T::lane_as_f64(x).is_finite());
        (width > 0.0 && is_finite).then(|| Arg::from(scale))
    }

    fn fixed_scale(self, bins: u32) -> Option<Arg<'static>> {
        let width = T::lane_as_i128(self.last) - T::lane_as_i128(self.first)
            + i128::from(self.includes_last);
        let (width, bins) =
            (u128::try_from(width).ok().filter(|&width| width > 0)?, u128::from(bins));
        // Long division, 64 bits at a time.
        let first_rest = (bins % width) << 64;
        let second_rest = (first_rest % width) << 64;
        let digits = [bins / width, first_rest / width, second_rest.div_ceil(width), 0];
        Some(Arg::from(Ulong4::from(digits.map(|digit| digit as u64))))
    }
}

pub(super) fn histogram<T: Scalar>(
    with: &Algorithms,
    values: &Slice<T>,
    range: impl RangeBounds<T>,
    counts: &mut Slice<u32>,
) -> Result<()> {
    Table::new(&values)?.require_apart("`counts`", counts)?;
    require_u32(values.len())?;
    let (interval, bins) = (Interval::new(range)?, require_u32(counts.len())?);
    if bins == 0 {
        return Err(error!(Range, "`counts` is empty; give it one element for each bin"));
    }
    let scale = interval.scale(bins)?;
    if values.is_empty() {
        return with.fill(counts, 0);
    }
    with.run(values.device(), |job, _| {
        let kernels = job.kernels(|tuning| {
            let mut source = Source::new(tuning.histogram(), &[File::Histogram]);
            source
                .define("T", T::TYPE.name)
                .define("UNSIGNED", unsigned(size_of::<T>()))
                .define("IS_FLOAT", u8::from(is_float::<T>()))
                .define("LOCAL_BINS", LOCAL_BINS);
            Ok(source)
        })?;
        job.queue.fill(counts, 0)?;
        let (len, chunks) = (values.len() as u64, kernels.tiling.chunks(values.len()));
        let Interval { first, last, includes_last } = interval;
        let args = args![
            values,
            len,
            chunks.len,
            first,
            last,
            u32::from(includes_last),
            scale,
            counts,
            bins
        ];
        job.launch(&kernels, "count_chunks", chunks.launch, &args)
    })
}
