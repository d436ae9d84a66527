//! Types, with their qualifiers and address spaces. Typedefs are resolved.

use super::{RecordDefId, TyId};
use crate::symbol::Symbol;
use crate::{Layout, Location, Scalar};

/// A qualified type. An array's qualifiers and address space are repeated on its elements.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub kind: TyKind,
    /// Where an object of this type is; `None` for a value. A pointer's target always has one.
    pub space: Option<AddressSpace>,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    /// The alignment that an attribute of a typedef or a variable gave it, higher or lower.
    pub align: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    Void,
    /// `size_t`, its kin and enums are the scalars that hold them.
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// `atomic_int` and its kin, or `atomic_flag`, by name and by the scalar that holds it.
    Atomic(Symbol, Scalar),
    Pointer(TyId),
    /// The length is `None` for a flexible member, or where only the device can work it out.
    Array(TyId, Option<u64>),
    Record(RecordDefId),
    /// An image with its access qualifier, a sampler, an event, a pipe and so on, as it is spelled:
    /// `read_only image2d_t`.
    Opaque(String),
    /// What a name or a function that clinch does not know gives.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

/// A struct or a union, of any scope.
#[derive(Debug)]
pub struct RecordDef {
    /// Its tag, else its first typedef.
    pub name: Option<Symbol>,
    pub is_union: bool,
    pub members: Vec<Member>,
    /// For [`Tree::address_bits`](super::Tree); `None` if it is incomplete or cannot be known.
    pub layout: Option<Layout>,
    pub location: Location,
}

#[derive(Debug)]
pub struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<Symbol>,
    pub ty: TyId,
    pub offset: u64,
    /// What it was placed by, after `packed`, `aligned` and `#pragma pack`.
    pub align: u64,
}
