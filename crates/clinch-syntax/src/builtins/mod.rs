//! The functions and constants of OpenCL C 1.2 to 3.0, and of the common extensions.
//!
//! A function that is not here is unknown, and nothing is assumed about it.

mod constants;
mod families;
mod table;

pub use constants::constant;

use crate::Scalar;
use crate::syntax::AddressSpace;

/// A built-in function with all its overloads.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    pub role: Role,
    /// The types that `S` stands for in the signatures.
    pub elements: &'static [Scalar],
    /// The lanes of `T`, where the name fixes them. Otherwise the arguments do.
    pub lanes: Option<u8>,
    /// With spaces between them, in the notation that `table.rs` explains.
    pub signatures: &'static str,
}

/// What a built-in does besides computing a value. Numbers are positions among its arguments.
///
/// In the typed tree, each pointer argument of a built-in points to the type that is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its result depends on its arguments alone, and it takes no pointer.
    Pure,
    /// `convert_*`.
    Convert {
        saturates: bool,
    },
    /// `as_*`.
    Reinterpret,
    WorkItem(WorkItem),
    /// `vloadN`, `vstoreN` and their `half` forms.
    VectorAccess(VectorAccess),
    /// It accesses the object that argument 0 points to. A compare-exchange of OpenCL C 2.0 also
    /// reads and writes through `expected`.
    Atomic {
        reads: bool,
        writes: bool,
        expected: Option<usize>,
    },
    /// It writes one object through this argument, and is otherwise pure.
    OutPointer(usize),
    /// `(destination, source, count, event)`, or with a stride after the count, which applies to the
    /// `global` side. The whole work-group must reach it.
    AsyncCopy {
        is_strided: bool,
    },
    /// `wait_group_events(count, events)`. The whole work-group must reach it.
    WaitEvents,
    /// `prefetch(pointer, count)`, which has no effect.
    Prefetch,
    /// `(image, coordinates)` or `(image, sampler, coordinates)`, then a level or a sample.
    ImageRead,
    /// `(image, coordinates, color)`, or with a level before the color.
    ImageWrite,
    ImageQuery,
    Printf,
    Barrier(Group),
    /// It combines values of a group, all of which must reach it.
    Collective(Group),
    /// Its result depends on the other work-items of the sub-group, which need not all reach it.
    NonUniform,
    Fence,
    /// `to_global` and its kin: the same address, or null if it is in another space.
    ToSpace(AddressSpace),
    /// `get_fence`, which takes a pointer and does not use it.
    PointerQuery,
    Pipe,
    /// `enqueue_kernel` and the functions of its events and ranges.
    Enqueue,
    /// `__builtin_assume` and `__builtin_unreachable`, which let a compiler delete other code.
    Assumption,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Work,
    Sub,
}

/// The functions from `GlobalId` to `GlobalOffset` take a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WorkItem {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    EnqueuedLocalSize,
    NumGroups,
    GlobalOffset,
    WorkDim,
    GlobalLinearId,
    LocalLinearId,
    SubGroupSize,
    MaxSubGroupSize,
    NumSubGroups,
    EnqueuedNumSubGroups,
    SubGroupId,
    SubGroupLocalId,
}

/// It accesses `lanes` elements from `pointer + offset * stride` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorAccess {
    /// A store's value is argument 0.
    pub is_store: bool,
    pub offset: usize,
    pub pointer: usize,
    pub lanes: u8,
    pub stride: u8,
    /// The alignment that the address needs, in elements.
    pub align: u8,
}

/// The built-in function of this name.
pub fn lookup(name: &str) -> Option<Builtin> {
    table::lookup(name).or_else(|| families::lookup(name))
}

impl Builtin {
    /// Each signature's result and parameters.
    pub fn overloads(&self) -> impl Iterator<Item = (&'static str, Vec<&'static str>)> + use<> {
        self.signatures.split(' ').filter_map(|signature| {
            let (result, params) = signature.strip_suffix(')')?.split_once('(')?;
            Some((result, params.split(',').filter(|param| !param.is_empty()).collect()))
        })
    }
}
