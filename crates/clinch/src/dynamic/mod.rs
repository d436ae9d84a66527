//! Types that are known only at run time, for tools and for bindings to other languages.
//!
//! A [`Kernel`](crate::Kernel) lists its [`Parameter`]s, each with a [`Type`]. An [`Array`] or an
//! [`Image`] holds data of such a type, and becomes an [`Arg`] that a launch checks as it checks a
//! Rust value. An [`Error`](crate::Error) gives its [`Fix`] as data, to be worded in the host's terms.
//!
//! ```
//! use clinch::dynamic::{self, Array};
//! use clinch::{Device, Program};
//!
//! let device = Device::best()?;
//! let source = "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }";
//! let scale = Program::build_checked(&device, source)?.kernel("scale")?;
//! let [x, factor] = scale.parameters() else { unreachable!() };
//!
//! let array = Array::from_bytes(&device, x.ty(), &3.0f32.to_ne_bytes())?;
//! let two = 2.0f32.to_ne_bytes();
//! scale.launch_with(1, &mut [array.arg(), dynamic::value(factor.ty(), &two)])?;
//! assert_eq!(array.to_bytes()?, 6.0f32.to_ne_bytes());
//! # Ok::<(), clinch::Error>(())
//! ```

mod array;
mod image;
mod wait;

pub use array::Array;
pub use clinch_check::{Field, Fix, Parameter, ParameterKind, Shape, Type};
pub use clinch_syntax::{ImageKind, PixelClass, Scalar};
pub use image::{Format, Image};
pub use wait::{enqueue, wait_unless};

pub use crate::program::Constant;
use crate::{Arg, Element};

/// The description of a Rust type.
pub const fn type_of<T: Element>() -> &'static Type {
    T::TYPE
}

/// A value of the type `ty`, laid out as the device has it.
#[inline]
pub fn value<'a>(ty: &'static Type, bytes: &'a [u8]) -> Arg<'a> {
    Arg::from_bytes(bytes).typed(ty)
}

/// Local memory of `len` elements for each group, or with `None` one for each work-item.
#[inline]
pub fn local(element: &'static Type, len: Option<usize>) -> Arg<'static> {
    Arg::local_elements(len, element.size).typed(element)
}
