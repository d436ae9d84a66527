//! Typed, checked OpenCL kernel launches.

mod element;
pub mod types;

pub use element::Element;
pub use {bytemuck, half};
