//! OpenCL C's vector types and `bool`, with the size and alignment that they have on a device.
//!
//! ```
//! use clinch::types::Float3;
//!
//! let mut position = Float3::from([1.0, 2.0, 3.0]);
//! position[2] += 1.0;
//! assert_eq!(position.to_array(), [1.0, 2.0, 4.0]);
//! assert_eq!(size_of::<Float3>(), 16); // a `float3` is as large as a `float4`
//! ```
//!
//! These types carry data and do no arithmetic. With the `mint` feature, those of two to four
//! lanes convert to and from `mint`'s vectors and points, and through them `glam`'s, `nalgebra`'s
//! and others'.

mod boolean;
mod primitive;
mod vector;

pub use boolean::Bool;
pub use primitive::Primitive;
pub use vector::*;
