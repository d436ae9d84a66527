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
}

impl Job {
    pub const ALL: [Self; 6] =
        [Self::Sum, Self::SumInto, Self::SumF64, Self::Scan, Self::Sort, Self::SortByKey];

    pub fn name(self) -> &'static str {
        ["sum", "sum_into", "sum_f64", "scan", "sort", "sort_by_key"][self as usize]
    }
}

pub trait Contestant {
    fn name(&self) -> &str;

    /// Takes the input for the following jobs. `file` holds the same words.
    fn load(&mut self, words: &[u32], file: &std::path::Path) -> Result;

    /// Restores the input, and gives the seconds that the job then takes.
    fn time(&mut self, job: Job) -> Result<f64>;

    /// The sum, or the [`digest`] of the output, of the job that ran last. A sort by key gives the
    /// exclusive or of its two.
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
