//! Typed, checked OpenCL kernel launches.

mod element;
mod macros;
pub mod types;

pub use element::Element;
pub use macros::{Element, kernels};
pub use {bytemuck, half};
