//! Kernels and their parameters.

use crate::{Diagnostic, Facts, ImageAccess, ImageKind, Location, Pointer, Type};

/// A kernel with a body.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name.
    pub name: String,
    /// The comment above it, without comment marks or `@clinch` lines.
    pub doc: String,
    /// The comments above its prototypes and its definition, with their marks.
    pub(crate) comments: Vec<Location>,
    /// Where its name is.
    pub location: Location,
    /// Its parameters as written.
    pub params: Vec<Param>,
    /// What the driver is given: the parameters with bundles flattened, depth first.
    pub slots: Vec<Slot>,
    /// `reqd_work_group_size`.
    pub required_group: Option<[u64; 3]>,
    /// Whether a device may lack it or declare it differently, because of a device-dependent `#if`.
    pub device_dependent: bool,
    /// Why it cannot be called from the host although it is valid OpenCL C.
    pub unbindable: Option<Diagnostic>,
    /// What its text and its contracts say about a launch.
    pub facts: Facts,
}

/// A parameter as written.
#[derive(Clone, Debug)]
pub struct Param {
    /// Its name.
    pub name: String,
    /// Its type. An array has decayed to a pointer.
    pub ty: Type,
    /// Where it is declared.
    pub location: Location,
}

/// One argument of the kernel that the driver sees.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The parameter's name, or a path into a bundle: `lists.ids`, `lists.inner.rows[2]`.
    pub name: String,
    /// The index of the parameter that it is, or is part of.
    pub param: usize,
    /// What it takes.
    pub kind: SlotKind,
}

/// What a slot takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// Plain data by value. In a bundle this may be an array or a `bool`.
    Value(Type),
    /// A `global` or `constant` pointer.
    Buffer(Pointer),
    /// A `local` pointer.
    Local(Pointer),
    /// An image.
    Image(ImageKind, ImageAccess),
    /// A sampler.
    Sampler,
}
