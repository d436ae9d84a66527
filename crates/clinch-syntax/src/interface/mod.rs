//! What a source file offers to the host: kernels, types and constants.

mod describe;
mod facts;
mod kernel;
mod types;

pub use facts::*;
pub use kernel::*;
pub use types::*;

use crate::{Location, Number, Scalar};

/// The one description that the macro, the run-time API and the command line share.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The kernels that have a body, in source order.
    pub kernels: Vec<Kernel>,
    /// Every struct and union, indexed by [`RecordId`].
    pub records: Vec<Record>,
    /// Every enum, indexed by [`EnumId`].
    pub enums: Vec<Enum>,
    /// File-scope typedefs, in source order.
    pub typedefs: Vec<Typedef>,
    /// Object-like macros whose value is a number, in source order.
    pub constants: Vec<Constant>,
    /// The first `double` type, as spelled, that no device-dependent `#if` guards.
    pub needs_double: Option<(String, Location)>,
    /// The comments above the kernels that are declared but not defined.
    pub(crate) prototype_comments: Vec<Location>,
}

/// A macro whose value is a number.
#[derive(Clone, Debug)]
pub struct Constant {
    /// The macro's name.
    pub name: String,
    /// The type that C gives its value.
    pub scalar: Scalar,
    /// The value.
    pub value: Number,
    /// The comment above it, without comment marks.
    pub doc: String,
}
