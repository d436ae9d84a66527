//! Run OpenCL kernels through typed, checked bindings, at the speed of the C API.
//!
//! [`kernels!`] reads a `.cl` file when your crate is compiled. Each kernel becomes a method, and
//! each struct a Rust struct with the device's layout. What types cannot say, such as a buffer
//! being shorter than the launch, is checked before the kernel runs.
//!
//! ```c
//! // examples/kernels/shift.cl
//! kernel void subtract(global const int* src, const int value, global float* result) {
//!     int i = get_global_id(0);
//!     result[i] = src[i] - value;
//! }
//! ```
//!
//! ```
//! use clinch::{Buffer, Device};
//!
//! clinch::kernels!(mod shift = "examples/kernels/shift.cl");
//!
//! fn main() -> clinch::Result<()> {
//!     let device = Device::best()?;
//!     let shift = shift::load_checked(&device)?;
//!
//!     let src = Buffer::from_slice(&device, &[1, 2, 3, 4])?;
//!     let mut result = Buffer::<f32>::zeroed(&device, 4)?;
//!     shift.subtract(4, &src, 100, &mut result)?;
//!     assert_eq!(result.to_vec()?, [-99.0, -98.0, -97.0, -96.0]);
//!     Ok(())
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | choose a device | [`Device`] |
//! | hold data | [`Buffer`], [`Memory`], their common [`Slice`], [`Image2d`] |
//! | shape a launch | [`Launch`], [`Local`] |
//! | run source known only at run time | [`Program`] |
//! | bind another language or write a tool | [`dynamic`] |
//! | overlap and time work | [`Queue`], [`Mark`] |
//! | find the fastest macros and group size | [`tune`] |
//! | call other OpenCL libraries | [`raw`] |
//!
//! # The safety promise
//!
//! Through `load_checked` and [`Program::build_checked`], whatever the kernel's text and its
//! arguments, a launch touches no memory but theirs and its own variables, is aligned, and writes
//! nothing through `const`. What a launch cannot prove is checked on the device, and a fault there
//! is an [`ErrorKind::Fault`] from the next wait. The driver's compiler is trusted.
//!
//! `load` and [`Program::build`] run a kernel as it is written, and are `unsafe`: you make that
//! promise yourself, for every launch that passes clinch's checks.

extern crate self as clinch;

pub mod algo;
mod build;
pub mod cache;
mod device;
mod driver;
pub mod dynamic;
mod element;
mod error;
mod image;
mod launch;
mod macros;
mod memory;
mod program;
mod queue;
mod ragged;
pub mod raw;
mod sync;
#[cfg(test)]
mod tests;
mod trace;
pub mod tune;
pub mod types;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use build::BuildOptions;
use clinch_check::text;
pub use device::{Device, DeviceInfo, DeviceKind, DeviceOptions};
pub use element::Element;
pub use error::{Error, ErrorDetails, ErrorKind, ErrorWith, Result};
pub use image::{
    Addressing, Coordinates, Filter, Image1d, Image1dArray, Image2d, Image2dArray, Image3d, Pixel,
    Sampler, pixel,
};
pub use launch::{Arg, Arguments, Extent, Launch, Local};
pub use macros::{Element, kernels};
pub use memory::{Buffer, BufferOptions, Memory, MemoryUsage, Slice, Transfer, View, ViewMut};
pub use program::{Kernel, Program};
pub use queue::{Mark, Queue};
pub use ragged::Ragged;
pub use {bytemuck, half};
