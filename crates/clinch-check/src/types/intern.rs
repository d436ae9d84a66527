//! Storing each type that is described at run time once, for good.
//!
//! So it can stand wherever a Rust type's constant description does, and a launch may take an
//! address that it has seen before for the same type.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use clinch_syntax::Scalar;

use super::{Field, Shape, Type};

/// A shape, with the types in it named by their addresses.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Parts {
    /// The name says it all.
    None,
    Array(usize, usize),
    Enum(usize, Vec<(String, i128)>),
    Record {
        is_union: bool,
        fields: Vec<(String, usize, usize)>,
    },
}

fn address(ty: &'static Type) -> usize {
    std::ptr::from_ref(ty).addr()
}

fn keep(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn intern(name: &str, size: usize, parts: Parts, shape: impl FnOnce() -> Shape) -> &'static Type {
    static TYPES: Mutex<BTreeMap<(String, usize, Parts), &Type>> = Mutex::new(BTreeMap::new());
    let mut types = TYPES.lock().unwrap_or_else(PoisonError::into_inner);
    types
        .entry((name.to_owned(), size, parts))
        .or_insert_with(|| Box::leak(Box::new(Type::new(keep(name), size, shape()))))
}

pub(super) fn opaque(name: &str) -> &'static Type {
    intern(name, 1, Parts::None, || Shape::Opaque)
}

pub(super) fn vector(name: &str, size: usize, lane: Scalar, lanes: u8) -> &'static Type {
    intern(name, size, Parts::None, || Shape::Vector(lane, lanes))
}

pub(super) fn array(element: &'static Type, len: usize) -> &'static Type {
    let parts = Parts::Array(address(element), len);
    intern("array", element.size.saturating_mul(len), parts, || Shape::Array(element, len))
}

pub(super) fn enumeration(name: &str, repr: Scalar, constants: &[(String, i128)]) -> &'static Type {
    let repr = Type::scalar(repr);
    intern(name, repr.size, Parts::Enum(address(repr), constants.to_vec()), || {
        let kept = constants.iter().map(|(name, value)| (keep(name), *value));
        Shape::Enum(repr, Vec::from_iter(kept).leak())
    })
}

pub(super) fn record<'n>(
    name: &str,
    size: usize,
    is_union: bool,
    fields: impl IntoIterator<Item = (&'n str, usize, &'static Type)>,
) -> &'static Type {
    let fields = Vec::from_iter(fields);
    let keys = fields.iter().map(|&(name, offset, ty)| (name.to_owned(), offset, address(ty)));
    intern(name, size, Parts::Record { is_union, fields: keys.collect() }, || {
        let kept = fields.iter().map(|&(name, offset, ty)| Field::new(keep(name), offset, ty));
        let kept = Vec::from_iter(kept).leak();
        if is_union { Shape::Union(kept) } else { Shape::Struct(kept) }
    })
}
