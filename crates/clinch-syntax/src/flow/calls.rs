//! The functions that a kernel can reach.

use std::collections::HashSet;

use crate::Unit;
use crate::builtins::{self, Role};
use crate::tree::{Body, Callee, ExprId, ExprKind, FuncId, Node, Tree};

/// A kernel and all that it calls.
#[derive(Debug, Default)]
pub struct Reachable {
    /// Each function after those that it calls, and so the kernel last.
    pub functions: Vec<FuncId>,
    /// A call that leads back to a function in progress.
    pub recursion: Option<ExprId>,
}

impl Reachable {
    /// Every statement and expression of the functions that have a body.
    pub fn nodes<'t>(&'t self, tree: &'t Tree) -> impl Iterator<Item = Node> + 't {
        self.functions.iter().flat_map(|&function| nodes(tree, function))
    }
}

pub(super) fn nodes(tree: &Tree, function: FuncId) -> impl Iterator<Item = Node> {
    let block = match tree[function].body {
        Body::Block(block) => Some(Node::Stmt(block)),
        Body::Missing | Body::Unread(_) => None,
    };
    block.into_iter().flat_map(|block| tree.descendants(block))
}

/// The function that a node calls, if it is one of the source's.
pub(super) fn callee(tree: &Tree, node: Node) -> Option<(ExprId, FuncId)> {
    let Node::Expr(call) = node else { return None };
    match tree[call].kind {
        ExprKind::Call(Callee::Function(function), _) => Some((call, function)),
        _ => None,
    }
}

/// What an expression does, if it calls a built-in.
pub fn role_of(unit: &Unit, expr: ExprId) -> Option<Role> {
    match unit.tree[expr].kind {
        ExprKind::Call(Callee::Builtin(name), _) => {
            builtins::lookup(unit.names.text(name)).map(|builtin| builtin.role)
        }
        _ => None,
    }
}

/// Follows a kernel's calls.
pub fn reachable(tree: &Tree, kernel: FuncId) -> Reachable {
    let calls = |function| nodes(tree, function).filter_map(|node| callee(tree, node));
    let mut found = Reachable::default();
    let (mut entered, mut finished) = (HashSet::from([kernel]), HashSet::new());
    let mut path = vec![(kernel, calls(kernel))];
    while let Some((function, remaining)) = path.last_mut() {
        match remaining.next() {
            Some((_, callee)) if entered.insert(callee) => path.push((callee, calls(callee))),
            Some((call, callee)) if !finished.contains(&callee) => found.recursion = Some(call),
            Some(_) => {}
            None => {
                finished.insert(*function);
                found.functions.push(*function);
                path.pop();
            }
        }
    }
    found
}
