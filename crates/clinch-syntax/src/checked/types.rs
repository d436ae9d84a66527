//! The sizes of types in a checked kernel, where an event is only a number.

use crate::print::types::EVENT;
pub(super) use crate::print::types::{Types, keyword};
use crate::tree::{Tree, TyId, TyKind};

pub(super) fn is_event(tree: &Tree, ty: TyId) -> bool {
    matches!(&tree[tree.without_arrays(ty)].kind, TyKind::Opaque(name) if name == EVENT)
}

/// `sizeof`, which is 1 for `void` as in GNU C.
pub(super) fn size_of(tree: &Tree, ty: TyId) -> Option<u64> {
    match &tree[ty].kind {
        TyKind::Void => Some(1),
        TyKind::Opaque(name) if name == EVENT => Some(4),
        &TyKind::Array(element, length) if is_event(tree, element) => {
            size_of(tree, element)?.checked_mul(length?)
        }
        _ => tree.layout(ty).map(|layout| layout.size),
    }
}
