//! Interleaved timing and the tables that the benchmarks print.
//!
//! ```
//! use harness::{Race, Table, Target, seconds};
//!
//! let data: Vec<u64> = (0..1000).collect();
//! let [ours, theirs] = Race::new(9)
//!     .entry(|| Ok(assert_eq!(data.iter().sum::<u64>(), 499_500)))
//!     .entry(|| Ok(assert_eq!(data.iter().rev().sum::<u64>(), 499_500)))
//!     .medians()?;
//!
//! let mut table = Table::new("Sum", "the host");
//! table.figure("backwards", seconds(theirs));
//! table.ratio("forwards", seconds(ours), ours / theirs, Target::AtMost(1.05));
//! table.print();
//! # Ok::<(), harness::Error>(())
//! ```

mod race;
mod table;
mod units;

pub use race::{Race, median, time};
pub use table::{Table, Target};
pub use units::{bandwidth, bytes, seconds};

/// Whatever stopped a benchmark.
pub type Error = Box<dyn std::error::Error>;

/// A benchmark's result.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Fails, naming the first difference, unless `actual` is `expected`.
pub fn check<T: PartialEq + std::fmt::Debug>(what: &str, actual: &[T], expected: &[T]) -> Result {
    if actual == expected {
        return Ok(());
    }
    let message = match actual.iter().zip(expected).position(|(a, e)| a != e) {
        Some(i) => format!("{what}: [{i}] is {:?}, not {:?}", actual[i], expected[i]),
        None => format!("{what}: {} elements, not {}", actual.len(), expected.len()),
    };
    Err(message.into())
}
