//! Conditions that must hold before a launch.

use crate::{Kernel, Location, Scalar};

/// A quantity of one launch. `None` for a dimension means the product over all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The elements behind the buffer or local slot with this index (bytes, for `void*`).
    Len(usize),
    /// The distance in bytes from the start of its allocation to the buffer in this slot.
    ByteOffset(usize),
    /// An integer in the value slot `slot`, `offset` bytes from its start.
    Value {
        /// The slot's index.
        slot: usize,
        /// Zero, unless the integer is a struct's field.
        offset: usize,
        /// The integer's type.
        scalar: Scalar,
    },
    /// Work-items; 1 past the launch's dimensions.
    GlobalSize(Option<u8>),
    /// Work-items in a group; 1 past the launch's dimensions.
    LocalSize(Option<u8>),
    /// Work-groups; 1 past the launch's dimensions.
    NumGroups(Option<u8>),
    /// The first global id; 0 past the launch's dimensions.
    GlobalOffset(u8),
}

/// The values of one launch.
pub trait LaunchValues {
    /// The term's value, or `None` if it is not known.
    fn get(&self, term: Term) -> Option<i128>;
}

/// A condition that was written as a contract or inferred from the kernel's text.
#[derive(Clone, Debug)]
pub struct Check {
    /// The condition in contract syntax, such as `len(src) >= global_size(0)`.
    pub text: String,
    /// Whether it was inferred.
    pub inferred: bool,
    /// The contract or the access that proves it; `None` for a contract given from outside.
    pub location: Option<Location>,
    /// The slots whose length it bounds.
    pub bounds: Vec<usize>,
}

impl Check {
    /// Whether the launch may go ahead. It runs before every launch, and does not allocate.
    pub fn allows(&self, _values: &impl LaunchValues) -> bool {
        todo!()
    }

    /// Why the launch is refused: the parameter, what was given, what is needed, and the mend.
    /// The caller adds the kernel's name and the source line.
    pub fn explain(&self, _kernel: &Kernel, _values: &impl LaunchValues) -> String {
        todo!()
    }

    /// Whether it mentions the local size or the number of groups.
    pub fn needs_local_size(&self) -> bool {
        todo!()
    }
}
