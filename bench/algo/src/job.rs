//! What every contestant does.

use harness::Result;
use rayon::prelude::*;

/// One call on random `u32`, timed by the host's clock until the result is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// The wrapping sum, to the host.
    Sum,
    /// The same, left on the device.
    SumInto,
    /// The sum of the top 24 bits of each as `f64`, which is exact in any order.
    SumF64,
    /// The exclusive sum.
    Scan,
    Sort,
    /// With each key's position as its value.
    SortByKey,
    /// Random `f32`, one for each word.
    Uniform,
    Normal,
    /// The wrapping sums of the segments, each with its number as its key.
    SumByKey,
    SegmentedSum,
}

impl Job {
    pub const OF_WHOLE_ARRAYS: [Self; 8] = [
        Self::Sum,
        Self::SumInto,
        Self::SumF64,
        Self::Scan,
        Self::Sort,
        Self::SortByKey,
        Self::Uniform,
        Self::Normal,
    ];
    pub const OF_SEGMENTS: [Self; 2] = [Self::SumByKey, Self::SegmentedSum];
    pub const NAMES: [&str; 10] = [
        "sum",
        "sum_into",
        "sum_f64",
        "scan",
        "sort",
        "sort_by_key",
        "uniform",
        "normal",
        "sum_by_key",
        "segmented_sum",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn is_random(self) -> bool {
        matches!(self, Self::Uniform | Self::Normal)
    }
}

/// A name, and how often a segment has 2^14 to 2^17 values. The others have 1 to 7. In the mix, each
/// kind has about half the values.
pub const SEGMENT_SHAPES: [(&str, f64); 3] = [("short", 0.0), ("long", 1.0), ("mixed", 5.4e-5)];

pub fn random_starts(len: usize, share_of_long: f64) -> Vec<u32> {
    let mut random = fastrand::Rng::new();
    let next = |&start: &u32| {
        let lens = if random.f64() < share_of_long { 1 << 14..1 << 17 } else { 1..8 };
        (start < len as u32).then(|| (start + random.u32(lens)).min(len as u32))
    };
    std::iter::successors(Some(0), next).collect()
}

/// The number of the segment that each value is in.
pub fn keys_of(starts: &[u32]) -> Vec<u32> {
    let mut keys = Vec::new();
    for (key, &end) in (0..).zip(&starts[1..]) {
        keys.resize(end as usize, key);
    }
    keys
}

/// Three times the mean square, rounded: 1 for uniform values, and 3 for normal ones.
pub fn spread(values: &[f32]) -> u64 {
    let squares: f64 = values.par_iter().map(|&value| f64::from(value).powi(2)).sum();
    (3.0 * squares / values.len() as f64).round() as u64
}

pub trait Contestant {
    fn name(&self) -> &str;

    /// Takes the input for the following jobs. `file` holds the same words.
    fn load(&mut self, words: &[u32], file: &std::path::Path) -> Result;

    /// Takes the starts of the segments, likewise.
    fn divide(&mut self, starts: &[u32], file: &std::path::Path) -> Result;

    /// Whether it does `job` for 2^`size` words.
    fn does(&self, _job: Job, _size: u32) -> bool {
        true
    }

    /// Restores the input, and gives the seconds that the job then takes.
    fn time(&mut self, job: Job) -> Result<f64>;

    /// The sum, or the [`digest`] or [`spread`] of the output, of the job that ran last. A job with
    /// two outputs gives the exclusive or of their digests.
    fn result(&mut self, job: Job) -> Result<u64>;
}

/// The sum of each word times its position, counted from one.
pub fn digest(words: &[u32]) -> u64 {
    let terms =
        words.par_iter().enumerate().map(|(i, &word)| (i as u64 + 1).wrapping_mul(word.into()));
    terms.reduce(|| 0, u64::wrapping_add)
}

pub fn as_doubles(words: &[u32]) -> Vec<f64> {
    words.par_iter().map(|&word| f64::from(word >> 8)).collect()
}
