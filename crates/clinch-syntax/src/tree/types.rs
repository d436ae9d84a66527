//! Types, with their qualifiers and address spaces. Typedefs are resolved.

use std::ops::Range;

use super::{AddressSpace, EnumDefId, RecordDefId, TyId};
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
    /// What a scalar was declared as. It matters only to the host.
    pub alias: Option<Alias>,
}

impl Ty {
    /// A type with no qualifiers and no address space.
    pub const fn plain(kind: TyKind) -> Self {
        Self {
            kind,
            space: None,
            is_const: false,
            is_volatile: false,
            is_restrict: false,
            align: None,
            alias: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alias {
    Enum(EnumDefId),
    /// `size_t` or one of its kin, by name.
    AddressSized(Symbol),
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
    /// The length is `None` where it is left out, as in a flexible member.
    Array(TyId, Option<u64>),
    Record(RecordDefId),
    /// An image with its access qualifier, a sampler, an event, a pipe and so on, as it is spelled:
    /// `read_only image2d_t`. One that clinch cannot spell has a [description](super::is_description)
    /// instead, and no body that was read uses it.
    Opaque(String),
    /// What a name or a function that clinch does not know gives.
    Unknown,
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
    /// Its own `packed` and `aligned` attributes.
    pub packing: Packing,
    /// What `#pragma pack` allowed.
    pub max_align: Option<u64>,
    /// Why it has no layout, if no member's type is the reason.
    pub problem: Option<String>,
    pub definition: Definition,
    pub location: Location,
}

/// The `packed` and `aligned` attributes of a record or a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packing {
    pub is_packed: bool,
    pub align: Option<u64>,
}

/// Where a struct, union or enum is defined.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub tag: Option<Symbol>,
    pub scope: DefinitionScope,
    /// From the keyword to the end; empty if it is only declared.
    pub tokens: Range<usize>,
    /// The position of the token that its comment is above.
    pub doc_at: usize,
    /// Whether a device may lack it or define it differently, also through a type that it uses.
    pub device_dependent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefinitionScope {
    #[default]
    File,
    /// A parameter list, out of reach of other code.
    Parameters,
    Block,
}

/// An enum whose values are known, of any scope.
#[derive(Debug)]
pub struct EnumDef {
    pub repr: Scalar,
    pub constants: Vec<(Symbol, i128)>,
    pub definition: Definition,
    pub location: Location,
}

/// A typedef at file scope.
#[derive(Debug)]
pub struct TypedefDef {
    pub name: Symbol,
    pub ty: TyId,
    /// Whether it names a type that is written with `struct`, `union` or `enum`.
    pub is_direct: bool,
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
    pub packing: Packing,
    /// The declaration that it is part of.
    pub tokens: Range<usize>,
    pub location: Location,
}
