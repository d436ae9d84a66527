//! Making types. Each is interned, and remembers those made from it.

use std::collections::HashMap;

use super::Typer;
use super::scope::Entity;
use crate::number::Scalar;
use crate::tree::{AddressSpace, ExprId, Tree, Ty, TyId, TyKind};

pub(super) const UNKNOWN: TyId = TyId(0);
pub(super) const VOID: TyId = TyId(1);
const FIRST_SCALAR: u32 = 2;

/// The scalars are interned in the order of their variants, right after [`VOID`].
pub(super) const fn scalar(scalar: Scalar) -> TyId {
    TyId(FIRST_SCALAR + scalar as u32)
}

pub(super) const INT: TyId = scalar(Scalar::Int);

/// Indices into a type's relatives. The first 24 are the ways to qualify it.
const VALUE: usize = 24;
const POINTER: usize = 25;
/// A scalar's vectors follow.
const VECTORS: usize = 26;
const RELATIVES: usize = 31;

#[derive(Debug, Default)]
pub(super) struct Types {
    ids: HashMap<Ty, TyId>,
    /// For each type, the ids of its relatives, or zero. Hashing is slow in a procedural macro.
    relatives: Vec<[u32; RELATIVES]>,
}

/// The kind of an operand, as far as operators tell kinds apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// With its target.
    Pointer(TyId),
    /// An opaque or unknown type, on which any operator may work.
    Foreign,
    Other,
}

impl Types {
    pub fn new(tree: &mut Tree) -> Self {
        let mut types = Self::default();
        let scalars = [Scalar::Bool].into_iter().chain(Scalar::NUMBERS).map(TyKind::Scalar);
        for kind in [TyKind::Unknown, TyKind::Void].into_iter().chain(scalars) {
            types.intern(tree, Ty::plain(kind));
        }
        types
    }

    pub fn intern(&mut self, tree: &mut Tree, ty: Ty) -> TyId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            tree.types.push(ty.clone());
            self.relatives.push([0; RELATIVES]);
            TyId(tree.types.len() as u32 - 1)
        })
    }
}

impl Typer<'_> {
    pub(super) fn intern(&mut self, ty: Ty) -> TyId {
        self.scope.types.intern(self.tree, ty)
    }

    pub(super) fn plain(&mut self, kind: TyKind) -> TyId {
        self.intern(Ty::plain(kind))
    }

    pub(super) fn opaque(&mut self, name: &str) -> TyId {
        self.plain(TyKind::Opaque(name.to_owned()))
    }

    /// A scalar for one lane.
    pub(super) fn vector(&mut self, element: Scalar, lanes: u8) -> TyId {
        let index = match lanes {
            1 => return scalar(element),
            2..=4 => lanes as usize - 2,
            _ => lanes as usize / 8 + 2,
        };
        self.relative(scalar(element), VECTORS + index, |_| {
            Ty::plain(TyKind::Vector(element, lanes))
        })
    }

    pub(super) fn built_in_type(&self, name: &str) -> Option<TyId> {
        match self.entity(self.input.names.find(name)?)? {
            Entity::Type { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// `size_t`, or `ptrdiff_t`.
    pub(super) fn address_sized(&self, is_signed: bool) -> TyId {
        scalar(Scalar::integer(u64::from(self.tree.address_bits / 8), is_signed))
    }

    #[inline(always)]
    fn relative(&mut self, ty: TyId, index: usize, make: impl FnOnce(&mut Self) -> Ty) -> TyId {
        let known = self.scope.types.relatives.as_slice()[ty.0 as usize][index];
        if known != 0 {
            return TyId(known);
        }
        let made = make(self);
        let id = self.intern(made);
        self.scope.types.relatives[ty.0 as usize][index] = id.0;
        id
    }

    /// The type without its qualifiers, its address space and its alignment.
    pub(super) fn value_type(&mut self, ty: TyId) -> TyId {
        self.relative(ty, VALUE, |typer| {
            Ty::plain(match typer.tree[ty].kind.clone() {
                TyKind::Array(element, length) => TyKind::Array(typer.value_type(element), length),
                kind => kind,
            })
        })
    }

    /// The type with more qualifiers, and in `space` if that is given.
    pub(super) fn qualified(
        &mut self,
        ty: TyId,
        space: Option<AddressSpace>,
        is_const: bool,
        is_volatile: bool,
    ) -> TyId {
        let place = if let Some(space) = space { space as usize + 1 } else { 0 };
        self.relative(ty, 4 * place + 2 * is_const as usize + is_volatile as usize, |typer| {
            let mut made = typer.tree[ty].clone();
            if let TyKind::Array(element, _) = &mut made.kind {
                *element = typer.qualified(*element, space, is_const, is_volatile);
            }
            made.space = space.or(made.space);
            made.is_const |= is_const;
            made.is_volatile |= is_volatile;
            made
        })
    }

    /// The type of a part of an object of the type `whole`.
    pub(super) fn part_of(&mut self, whole: TyId, part: TyId) -> TyId {
        let &Ty { space, is_const, is_volatile, .. } = &self.tree[whole];
        self.qualified(part, space, is_const, is_volatile)
    }

    /// The type in `space`, unless it has one.
    pub(super) fn placed(&mut self, ty: TyId, space: AddressSpace) -> TyId {
        match self.tree[ty].space {
            Some(_) => ty,
            None => self.qualified(ty, Some(space), false, false),
        }
    }

    pub(super) fn pointer_to(&mut self, target: TyId) -> TyId {
        self.relative(target, POINTER, |typer| {
            let space =
                if typer.tree.has_generic { AddressSpace::Generic } else { AddressSpace::Private };
            Ty::plain(TyKind::Pointer(typer.placed(target, space)))
        })
    }

    pub(super) fn array_of(&mut self, element: TyId, length: Option<u64>) -> TyId {
        let &Ty { space, is_const, is_volatile, .. } = &self.tree[element];
        self.intern(Ty {
            space,
            is_const,
            is_volatile,
            ..Ty::plain(TyKind::Array(element, length))
        })
    }

    pub(super) fn aligned(&mut self, ty: TyId, align: Option<u64>) -> TyId {
        if align.is_none() { ty } else { self.intern(Ty { align, ..self.tree[ty].clone() }) }
    }

    #[inline(always)]
    pub(super) fn type_of(&self, expr: ExprId) -> TyId {
        self.tree.expressions.as_slice()[expr.0 as usize].ty
    }

    #[inline(always)]
    pub(super) fn ty(&self, ty: TyId) -> &Ty {
        &self.tree.types.as_slice()[ty.0 as usize]
    }

    pub(super) fn class(&self, ty: TyId) -> Class {
        match self.ty(ty).kind {
            TyKind::Scalar(scalar) => Class::Scalar(scalar),
            TyKind::Vector(scalar, lanes) => Class::Vector(scalar, lanes),
            TyKind::Pointer(target) => Class::Pointer(target),
            TyKind::Opaque(_) | TyKind::Unknown => Class::Foreign,
            _ => Class::Other,
        }
    }

    #[inline(always)]
    pub(super) fn class_of(&self, expr: ExprId) -> Class {
        self.class(self.type_of(expr))
    }

    /// A type as part of a message.
    pub(super) fn describe(&self, ty: TyId) -> String {
        self.tree.describe(ty, self.input.names)
    }
}
