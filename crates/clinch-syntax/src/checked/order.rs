//! Refuses the jumps and assignments that proofs and votes would see in the wrong place.

use super::refusal;
use super::survey::holds_pointer;
use crate::Diagnostic;
use crate::flow::assigned_target;
use crate::tree::{
    Body, Callee, Designator, ExprId, ExprKind, FuncId, Initializer, Node, StmtKind, Tree, TyKind,
};

pub(super) fn check(tree: &Tree, function: FuncId, has_barrier: bool) -> Result<(), Diagnostic> {
    let Body::Block(body) = tree[function].body else { return Ok(()) };
    // Each with whether it is in an expression, and in the head of a loop or a `switch`.
    let mut pending = vec![(Node::Stmt(body), false, false)];
    while let Some((node, is_in_expression, is_in_head)) = pending.pop() {
        let mut own_body = None;
        match node {
            Node::Expr(expr) => check_list(tree, expr)?,
            Node::Stmt(stmt) => {
                let is_refused = match tree[stmt].kind {
                    StmtKind::Return(_) | StmtKind::Goto(_) => is_in_expression && has_barrier,
                    StmtKind::Break | StmtKind::Continue => is_in_head,
                    _ => false,
                };
                if is_refused {
                    let problem = "it jumps out of a statement expression";
                    let help = "write the jump as a statement of its own";
                    return Err(refusal(problem, tree[stmt].location, help));
                }
                own_body = match tree[stmt].kind {
                    StmtKind::Loop(ref repeated) => Some(repeated.body),
                    StmtKind::Switch { body, .. } => Some(body),
                    _ => None,
                };
            }
        }
        let is_in_expression = is_in_expression || matches!(node, Node::Expr(_));
        tree.for_each_child(node, |child| {
            let is_head =
                own_body.is_some_and(|body| !matches!(child, Node::Stmt(id) if id == body));
            pending.push((child, is_in_expression, is_in_head || is_head));
        });
    }
    Ok(())
}

/// A compiler drops a value that a later one overrides, and with it what that assigns.
fn check_list(tree: &Tree, list: ExprId) -> Result<(), Diagnostic> {
    let ExprKind::List(items) = &tree[list].kind else { return Ok(()) };
    if items.len() < 2 || items.iter().all(|item| item.designators.is_empty()) {
        return Ok(());
    }
    let member = |item: &Initializer| match item.designators.first() {
        Some(&Designator::Member(name)) => Some(name),
        _ => None,
    };
    let names: Option<std::collections::HashSet<_>> = items.iter().map(member).collect();
    let is_struct = matches!(*tree.kind_of(list), TyKind::Record(id) if !tree[id].is_union);
    if is_struct && names.is_some_and(|names| names.len() == items.len()) {
        return Ok(());
    }
    let assigns = |node| {
        assigned_target(tree, node).is_some()
            || matches!(node, Node::Expr(expr) if matches!(&tree[expr].kind,
                ExprKind::Call(Callee::Function(_), arguments)
                    if arguments.iter().any(|&argument| holds_pointer(tree, tree[argument].ty))))
    };
    if tree.descendants(Node::Expr(list)).any(assigns) {
        let problem = "an initializer with designators assigns to something else";
        return Err(refusal(problem, tree[list].location, "do that in a statement before it"));
    }
    Ok(())
}
