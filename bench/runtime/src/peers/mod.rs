//! The C API, `ocl` and `opencl3`, each used as its own manual shows.

mod c_api;
mod with_ocl;
mod with_opencl3;

pub use c_api::{CApi, Uploader, reference_count};
use clinch::Device;
use harness::Result;
pub use with_ocl::Ocl;
pub use with_opencl3::Opencl3;

/// A launch of a kernel whose parameters are buffers and then `uint`s.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub kernel: &'a str,
    /// Indices of the peer's buffers.
    pub buffers: &'a [usize],
    pub scalars: &'a [u32],
    pub global: &'a [usize],
    pub local: Option<&'a [usize]>,
}

/// Sets every argument of one [`Call`], and enqueues it.
pub type Launcher<'a> = Box<dyn Fn() -> Result + 'a>;

/// One in-order queue with a program and some buffers of words.
pub trait Peer {
    fn name(&self) -> &'static str;

    fn launcher<'a>(&'a self, call: Call<'a>) -> Result<Launcher<'a>>;

    /// Replaces the start of a buffer, blocking.
    fn write(&self, buffer: usize, host: &[u32]) -> Result;

    /// Reads the start of a buffer, blocking.
    fn read(&self, buffer: usize, host: &mut [u32]) -> Result;

    fn finish(&self) -> Result;

    /// The first `len` words of a buffer, in a new vector.
    fn to_vec(&self, buffer: usize, len: usize) -> Result<Vec<u32>> {
        let mut host = vec![0; len];
        self.read(buffer, &mut host)?;
        Ok(host)
    }
}

/// The three peers, the C API first, each with `source` built and copies of `buffers`.
pub fn all(device: &Device, source: &str, buffers: &[&[u32]]) -> Result<Vec<Box<dyn Peer>>> {
    Ok(vec![
        Box::new(CApi::new(device, source, buffers)?),
        Box::new(Ocl::new(device, source, buffers)?),
        Box::new(Opencl3::new(device, source, buffers)?),
    ])
}
