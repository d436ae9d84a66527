//! Which variable an expression changes, and which ones a pointer can reach.

use std::collections::HashSet;

use crate::tree::{Conversion, ExprId, ExprKind, Node, Tree, VarId};

/// The array that this expression turns into a pointer.
pub fn decayed_array(tree: &Tree, pointer: ExprId) -> Option<ExprId> {
    match tree[pointer].kind {
        ExprKind::Implicit(Conversion::Decay, array) => Some(array),
        _ => None,
    }
}

/// The variable that an lvalue is, or is a part of.
pub fn root_variable(tree: &Tree, mut lvalue: ExprId) -> Option<VarId> {
    loop {
        lvalue = match tree[lvalue].kind {
            ExprKind::Variable(variable) => return Some(variable),
            ExprKind::Member { record: whole, .. }
            | ExprKind::Swizzle { vector: whole, .. }
            | ExprKind::Lane { vector: whole, .. } => whole,
            ExprKind::Index { pointer, .. } => decayed_array(tree, pointer)?,
            _ => return None,
        };
    }
}

/// The lvalue that a node assigns to or steps.
pub fn assigned_target(tree: &Tree, node: Node) -> Option<ExprId> {
    let Node::Expr(expr) = node else { return None };
    match tree[expr].kind {
        ExprKind::Assign { target, .. }
        | ExprKind::CompoundAssign { target, .. }
        | ExprKind::Step { target, .. } => Some(target),
        _ => None,
    }
}

/// The variables that a pointer may point into, among `nodes`, which must list parents first.
/// Subscripting an array by its name does not count.
pub fn address_taken(tree: &Tree, nodes: impl Iterator<Item = Node>) -> HashSet<VarId> {
    let (mut taken, mut subscripted) = (HashSet::new(), HashSet::new());
    for node in nodes {
        let Node::Expr(expr) = node else { continue };
        match tree[expr].kind {
            ExprKind::Index { pointer, .. } if decayed_array(tree, pointer).is_some() => {
                subscripted.insert(pointer);
            }
            ExprKind::Address(lvalue)
            | ExprKind::Implicit(Conversion::Decay, lvalue)
            | ExprKind::Cast(Conversion::Decay, lvalue)
                if !subscripted.remove(&expr) =>
            {
                taken.extend(root_variable(tree, lvalue));
            }
            _ => {}
        }
    }
    taken
}
