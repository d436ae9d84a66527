//! What a kernel's body and contracts say about a launch.

use crate::{Check, Location};

/// The default claims nothing.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    /// Written contracts, then inferred lengths.
    pub checks: Vec<Check>,
    /// Whether the kernel cannot tell one launch from a body and a tail.
    pub splittable: bool,
    /// Whether the kernel's own body may declare `local` variables, in any `#if` branch.
    pub declares_local: bool,
    /// The bytes of `local` variables that it certainly declares.
    pub static_local_bytes: u64,
    /// Buffer slots that are cast to a type with a wider alignment.
    pub wide_casts: Vec<WideCast>,
    /// Image slots that are certainly read or written as one class of pixel.
    pub image_uses: Vec<ImageUse>,
}

/// A cast of a buffer to a more strictly aligned type.
#[derive(Clone, Debug)]
pub struct WideCast {
    /// The slot's index.
    pub slot: usize,
    /// The type that it is cast to.
    pub target: String,
    /// That type's alignment in bytes.
    pub align: u64,
    /// Where the cast is.
    pub location: Location,
}

/// A call such as `read_imagef` on an image parameter.
#[derive(Clone, Debug)]
pub struct ImageUse {
    /// The slot's index.
    pub slot: usize,
    /// The built-in's name.
    pub accessor: String,
    /// The pixels that it is defined for.
    pub class: PixelClass,
    /// Where the call is.
    pub location: Location,
}

/// The three families of image accessors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelClass {
    /// `read_imagef`, `read_imageh` and their writers.
    Float,
    /// `read_imagei` and `write_imagei`.
    Signed,
    /// `read_imageui` and `write_imageui`.
    Unsigned,
}
