//! Random numbers.

use super::calls::naming_errors;
use super::job::args;
use super::source::{File, Source};
use super::{Algorithms, Float, Path};
use crate::{Element, Queue, Result, Slice};

const BLOCK_BYTES: usize = 16;

/// A stream of random numbers that fills arrays on the device. Each call continues it, with no wait.
///
/// The generator is Philox4x32-10, with the seed as its key and a counter that starts at zero. Bits
/// and uniform values are the same on every device, and however they are divided among calls.
/// Normal values can differ between devices in their last digits. It is not for cryptography.
///
/// ```
/// use clinch::{Buffer, Device, algo};
///
/// let device = Device::best()?;
/// let mut words = Buffer::zeroed(&device, 2)?;
/// let mut noise = Buffer::<f32>::zeroed(&device, 1000)?;
/// let mut random = algo::Random::new(0);
/// random.bits(&mut words)?;
/// random.normal(&mut noise)?;
/// assert_eq!(words.to_vec()?, [0x6627_e8d5, 0xe169_c58d]);
/// # Ok::<(), clinch::Error>(())
/// ```
///
/// A kernel gets the same numbers from `<clinch/random.h>`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Random {
    with: Algorithms,
    seed: u64,
    stream: u64,
    /// The first block that is not used up.
    block: u64,
    /// The function that has begun that block, and how many of its values are taken.
    begun: Option<(&'static str, usize)>,
}

impl Random {
    /// The start of stream 0 of `seed`.
    pub fn new(seed: u64) -> Self {
        Self { with: Algorithms::new(), seed, stream: 0, block: 0, begun: None }
    }

    /// The start of another stream of the same seed. Streams do not overlap, so give each rank or
    /// thread its own.
    pub fn stream(self, stream: u64) -> Self {
        Self { stream, block: 0, begun: None, ..self }
    }

    /// Uses `queue`, which must belong to the device that holds the arrays.
    pub fn on(self, queue: &Queue) -> Self {
        Self { with: self.with.on(queue), ..self }
    }

    /// Uses `path`, which changes only the speed.
    pub fn path(self, path: Path) -> Self {
        Self { with: self.with.path(path), ..self }
    }

    /// Fills `output` with the generator's words.
    pub fn bits(&mut self, output: &mut Slice<u32>) -> Result<()> {
        naming_errors("Random::bits", || self.draw("clinch_random_bits", output))
    }

    /// Fills `output` with values from 0 up to, but not including, 1. They have 24 random bits as
    /// `f32`, and 53 as `f64`.
    pub fn uniform<T: Float>(&mut self, output: &mut Slice<T>) -> Result<()> {
        let function = if size_of::<T>() == 4 {
            "clinch_random_uniform"
        } else {
            "clinch_random_uniform_double"
        };
        naming_errors("Random::uniform", || self.draw(function, output))
    }

    /// Fills `output` with normally distributed values of mean 0 and variance 1.
    pub fn normal<T: Float>(&mut self, output: &mut Slice<T>) -> Result<()> {
        let function = if size_of::<T>() == 4 {
            "clinch_random_normal"
        } else {
            "clinch_random_normal_double"
        };
        naming_errors("Random::normal", || self.draw(function, output))
    }

    fn draw<T: Element>(&mut self, function: &'static str, output: &mut Slice<T>) -> Result<()> {
        if output.is_empty() {
            return Ok(());
        }
        // Two kinds of value from one block would be correlated.
        let (first, skipped) = match self.begun {
            Some((begun, taken)) if begun == function => (self.block, taken),
            Some(_) => (self.block + 1, 0),
            None => (self.block, 0),
        };
        let (lanes, len) = (BLOCK_BYTES / size_of::<T>(), output.len());
        let (end, device) = (skipped + len, output.device().cloned());
        self.with.run(device.as_ref(), |job, _| {
            let kernels = job.kernels(|tuning| {
                let mut source = Source::new(tuning.random(), &[File::Random]);
                source
                    .define("T", T::TYPE.name)
                    .define("LANES", lanes)
                    .define("BLOCK", format_args!("{}{lanes}", T::TYPE.name))
                    .define("DRAW", function);
                Ok(source)
            })?;
            let blocks = end.div_ceil(lanes);
            let chunks = kernels.tiling.chunks(blocks);
            let args = args![
                output,
                len as u64,
                blocks as u64,
                chunks.len,
                self.seed,
                self.stream,
                first,
                skipped as u32
            ];
            job.launch(&kernels, "draw_chunks", chunks.launch, &args)
        })?;
        self.block = first + (end / lanes) as u64;
        self.begun = Some((function, end % lanes)).filter(|&(_, taken)| taken > 0);
        Ok(())
    }
}
