//! Loops that a failed read, which gives zero, could keep going for ever.

use std::collections::HashSet;

use super::variables::{assigned_target, root_variable};
use crate::tree::{
    BinaryOp, Callee, Conversion, ExprId, ExprKind, Loop, Node, StmtId, StmtKind, Tree, TyKind,
    VarId,
};

/// Whether a statement is a loop that accesses memory and is not plainly counted.
pub fn can_spin(tree: &Tree, stmt: StmtId) -> bool {
    let StmtKind::Loop(repeated) = &tree[stmt].kind else { return false };
    !is_counted(tree, repeated)
        && tree.descendants(Node::Stmt(stmt)).any(|node| accesses_memory(tree, node))
}

fn accesses_memory(tree: &Tree, node: Node) -> bool {
    let Node::Expr(expr) = node else { return false };
    let is_memory =
        |&id: &ExprId| matches!(tree.kind_of(id), TyKind::Pointer(_) | TyKind::Opaque(_));
    match &tree[expr].kind {
        ExprKind::Index { .. } | ExprKind::Deref(_) | ExprKind::Call(Callee::Function(_), _) => {
            true
        }
        ExprKind::Call(_, arguments) => arguments.iter().any(is_memory),
        _ => false,
    }
}

/// Whether it is a `for` that moves a counter towards a limit, where the step is not read from
/// memory and nothing else in the loop changes either.
fn is_counted(tree: &Tree, repeated: &Loop) -> bool {
    let Some(condition) = repeated.condition else { return false };
    if tree.constant(condition).is_some_and(|value| !value.is_true()) {
        return true;
    }
    let Some(step) = repeated.step else { return false };
    let changed_in = |root| -> HashSet<VarId> {
        let targets = tree.descendants(root).filter_map(|node| assigned_target(tree, node));
        targets.filter_map(|target| root_variable(tree, target)).collect()
    };
    let (stepped, changed) = (changed_in(Node::Expr(step)), changed_in(Node::Stmt(repeated.body)));
    let is_steady = |expr| {
        let mut nodes = tree.descendants(Node::Expr(expr));
        nodes.all(|node| variable_at(tree, node).is_none_or(|used| !changed.contains(&used)))
    };
    let is_counter = |side| loaded_variable(tree, side).is_some_and(|id| stepped.contains(&id));
    let mut limits = vec![condition];
    while let Some(limit) = limits.pop() {
        match tree[limit].kind {
            ExprKind::Binary(BinaryOp::And, left, right) => limits.extend([left, right]),
            ExprKind::Binary(op, left, right)
                if op.is_comparison()
                    && !matches!(op, BinaryOp::Eq | BinaryOp::Ne)
                    && (is_counter(left) || is_counter(right))
                    && is_steady(limit) =>
            {
                let mut parts = tree.descendants(Node::Expr(step));
                return is_steady(step) && !parts.any(|node| accesses_memory(tree, node));
            }
            _ => {}
        }
    }
    false
}

fn variable_at(tree: &Tree, node: Node) -> Option<VarId> {
    let Node::Expr(expr) = node else { return None };
    match tree[expr].kind {
        ExprKind::Variable(variable) => Some(variable),
        _ => None,
    }
}

fn loaded_variable(tree: &Tree, expr: ExprId) -> Option<VarId> {
    match tree[expr].kind {
        ExprKind::Implicit(Conversion::Load, lvalue) => variable_at(tree, Node::Expr(lvalue)),
        ExprKind::Implicit(Conversion::Arithmetic, inner) => loaded_variable(tree, inner),
        _ => None,
    }
}
