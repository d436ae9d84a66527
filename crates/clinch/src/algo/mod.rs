//! Parallel building blocks: reductions, scans, sorts, maps, selection, histograms and random
//! numbers.
//!
//! ```
//! use clinch::{Buffer, Device, algo};
//!
//! let device = Device::best()?;
//! let mut keys = Buffer::from_slice(&device, &[3u32, 1, 2])?;
//! algo::sort(&mut keys)?;
//! let mut offsets = Buffer::zeroed(&device, 3)?;
//! algo::exclusive_sum(&keys, &mut offsets)?;
//! assert_eq!(offsets.to_vec()?, [0, 1, 3]);
//! assert_eq!(algo::sum(&keys)?, 6);
//! # Ok::<(), clinch::Error>(())
//! ```
//!
//! Each function takes buffers, [`Memory`](crate::Memory) or views, of any length. One that returns
//! a value waits for it; the others only enqueue, except [`gather`] and [`segmented_sum`].
//! The first call for an element
//! type builds a program, which the device keeps, along with the scratch memory of its largest
//! call: see [`release_scratch`].
//!
//! The functions use the default queue and the best [`Path`] for the device. [`Algorithms`] has
//! the same calls with a choice of both. Those that take OpenCL C from you, as an [`Expr`] or an
//! [`Operator`], are `unsafe`.

mod calls;
mod elementwise;
mod expr;
mod histogram;
mod inputs;
mod job;
mod number;
mod random;
mod reduce;
mod scan;
mod scratch;
mod segments;
mod sort;
mod source;
mod tuning;

pub use calls::*;
pub use expr::{Expr, Operator};
pub use inputs::Inputs;
pub use job::release_scratch;
pub use number::{Float, Index, Key, Number, Scalar};
pub use random::Random;

use crate::Queue;

/// A family of kernels, shaped for one kind of device.
///
/// All give the same results, except that they add floats in different orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Path {
    /// OpenCL 1.2 shaped for GPUs, in which no work-group waits for another. It runs anywhere.
    Portable,
    /// One work-item for each long run of elements. It is fast on CPUs, but its loops can be
    /// longer than Mesa's llvmpipe allows.
    Cpu,
    /// Single passes with look-back, in inline PTX. Only NVIDIA's driver runs it.
    Nvidia,
}

/// The functions of [this module](self), on a queue or a path of your choice.
///
/// ```
/// use clinch::algo::{Algorithms, Path};
/// use clinch::{Buffer, Device, Queue};
///
/// let device = Device::best()?;
/// let queue = Queue::new(&device)?;
/// let values = Buffer::from_slice(&device, &[1, 2, 3])?;
/// assert_eq!(Algorithms::new().on(&queue).path(Path::Portable).sum(&values)?, 6);
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Algorithms {
    queue: Option<Queue>,
    path: Option<Path>,
}

impl Algorithms {
    /// Uses the default queue and the best path of the device that holds the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses `queue`, which must belong to the device that holds the data.
    pub fn on(mut self, queue: &Queue) -> Self {
        self.queue = Some(queue.clone());
        self
    }

    /// Uses `path`. A call fails if the device cannot run it.
    pub fn path(mut self, path: Path) -> Self {
        self.path = Some(path);
        self
    }
}
