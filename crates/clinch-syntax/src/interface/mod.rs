//! What a source file offers to the host: kernels, types and constants.

mod facts;
mod kernel;
mod types;

pub use facts::*;
pub use kernel::*;
pub use types::*;

use crate::Location;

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

/// A constant's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// Any integer type.
    Integer(i128),
    /// Any floating-point type.
    Float(f64),
}

impl Interface {
    /// A type's name with typedefs resolved: `float4`, `Particle`, `float[4]`.
    pub fn type_name(&self, _ty: &Type) -> String {
        todo!()
    }

    /// A type's size in bytes, or `None` if it has none on the host.
    pub fn size_of(&self, _ty: &Type) -> Option<u64> {
        todo!()
    }

    /// A type's alignment in bytes, or `None` if it has none on the host.
    pub fn align_of(&self, _ty: &Type) -> Option<u64> {
        todo!()
    }

    /// The records and enums that these kernels' parameters reach, each once.
    pub fn reached_by<'a>(&self, _kernels: impl IntoIterator<Item = &'a Kernel>) -> Vec<Type> {
        todo!()
    }

    /// What bindings rely on, as readable lines: the kernel's signature, then the layout of each
    /// type that it reaches. Two parses agree on a kernel exactly when these are equal.
    pub fn fingerprint(&self, _kernel: &Kernel) -> String {
        todo!()
    }
}
