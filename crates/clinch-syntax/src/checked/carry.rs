//! Lets another program's kernel copy an unset value, which is a fault only once it is used.
//!
//! Libraries move whole tiles about, and then leave out the elements past their data. Such a copy
//! passes a mark on to its target's flags, in place of a report.

use std::collections::HashSet;

use super::writer::Writer;
use crate::flow::root_variable;
use crate::tree::{
    AddressSpace, Conversion, ExprId, ExprKind, Node, StmtKind, Storage, Tree, TyKind, VarId,
};

/// The lvalue that `value` only loads, if it may be unset.
fn source_of(tree: &Tree, value: ExprId) -> Option<ExprId> {
    let ExprKind::Implicit(Conversion::Load, source) = tree[value].kind else { return None };
    let ty = &tree[tree[source].ty];
    let is_data = matches!(ty.kind, TyKind::Scalar(_) | TyKind::Vector(..) | TyKind::Record(_));
    let is_given = root_variable(tree, source).is_some_and(|id| tree[id].storage != Storage::Block);
    let is_constant = ty.space == Some(AddressSpace::Constant) || tree.constant(value).is_some();
    (is_data && !is_given && !is_constant).then_some(source)
}

/// The variables that such a copy may leave unset, though they have an initializer.
pub(super) fn copy_targets(tree: &Tree, nodes: &[Node]) -> HashSet<VarId> {
    let mut targets = HashSet::new();
    for &node in nodes {
        match node {
            Node::Expr(expr) => {
                if let ExprKind::Assign { target, value } = tree[expr].kind {
                    targets.extend(source_of(tree, value).and(root_variable(tree, target)));
                }
            }
            Node::Stmt(stmt) => {
                if let StmtKind::Declare(variables) = &tree[stmt].kind {
                    let source = |id: &VarId| source_of(tree, tree[*id].init?);
                    targets.extend(variables.iter().filter(|id| source(id).is_some()));
                }
            }
        }
    }
    targets
}

impl Writer<'_> {
    /// If `value` is a plain copy, gives the variable in which its read will leave the mark, or 0.
    pub fn carry_from(&mut self, value: ExprId, steps: &mut Vec<String>) -> Option<String> {
        let source = source_of(self.tree, value).filter(|_| self.options.is_foreign)?;
        let mark = self.temporary(|_, name| format!("uint {name}"));
        steps.push(format!("{mark} = 0"));
        self.marks.insert(source, mark.clone());
        Some(mark)
    }

    /// An assignment whose value is not used.
    pub fn copy_or_assign(&mut self, target: ExprId, value: ExprId) -> Vec<String> {
        let (tree, mut steps) = (self.tree, Vec::new());
        let has_flags = match root_variable(tree, target) {
            _ if matches!(tree[target].kind, ExprKind::Lane { .. }) => false,
            Some(id) if self.may_be_unset(id) => true,
            _ => self.finds_unset() && tree[tree[target].ty].space == Some(AddressSpace::Local),
        };
        if has_flags && let Some(mark) = self.carry_from(value, &mut steps) {
            self.marks.insert(target, mark);
        }
        steps.extend(self.assign(target, value).into_steps());
        steps
    }
}
