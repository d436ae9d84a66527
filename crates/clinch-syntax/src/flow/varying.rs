//! What may differ between the work-items of a group, even where its operands do not.

use std::collections::HashSet;

use super::calls::{self, Reachable, role_of};
use super::loops::can_spin;
use super::variables::address_taken;
use crate::Unit;
use crate::builtins::{Group, Role, WorkItem};
use crate::tree::{
    AddressSpace, Body, Callee, Conversion, ExprId, ExprKind, FuncId, Node, StmtKind, TyKind, VarId,
};

pub(super) struct Sources<'u> {
    pub unit: &'u Unit,
    address_taken: HashSet<VarId>,
    /// The functions whose result varies only with their arguments.
    steady_functions: HashSet<FuncId>,
}

impl<'u> Sources<'u> {
    pub fn of(unit: &'u Unit, reached: &Reachable) -> Self {
        let tree = &unit.tree;
        let address_taken = address_taken(tree, reached.nodes(tree));
        let mut sources = Self { unit, address_taken, steady_functions: HashSet::new() };
        for &function in &reached.functions {
            let varies = |node| match node {
                Node::Expr(expr) => sources.varies(expr),
                Node::Stmt(stmt) => {
                    matches!(tree[stmt].kind, StmtKind::Asm(_) | StmtKind::Goto(_))
                        || can_spin(tree, stmt)
                }
            };
            let has_body = matches!(tree[function].body, Body::Block(_));
            if has_body && !calls::nodes(tree, function).any(varies) {
                sources.steady_functions.insert(function);
            }
        }
        sources
    }

    pub fn varies(&self, expr: ExprId) -> bool {
        let tree = &self.unit.tree;
        let is_fixed = |ty| {
            let ty: &crate::tree::Ty = &tree[ty];
            ty.space == Some(AddressSpace::Constant) || ty.is_const && !ty.is_volatile
        };
        match tree[expr].kind {
            ExprKind::UnknownName(_) | ExprKind::Call(Callee::Unknown(_), _) => true,
            ExprKind::Call(Callee::Function(id), _) => !self.steady_functions.contains(&id),
            ExprKind::Call(Callee::Builtin(name), _) => self.builtin_varies(expr, name),
            ExprKind::Variable(id) => match tree[tree[id].ty].space {
                Some(AddressSpace::Private) => self.address_taken.contains(&id),
                _ => !is_fixed(tree[id].ty),
            },
            ExprKind::Cast(Conversion::IntegerToPointer | Conversion::Other, _)
            | ExprKind::Implicit(Conversion::IntegerToPointer, _) => true,
            // Others may write through such a pointer, so all that is read through it varies.
            ExprKind::Implicit(Conversion::Load, lvalue) => match tree.kind_of(expr) {
                &TyKind::Pointer(target) => {
                    let is_stored = matches!(tree[lvalue].kind, ExprKind::Deref(_));
                    is_stored
                        || !is_fixed(target)
                        || tree[target].space == Some(AddressSpace::Local)
                }
                TyKind::Opaque(name) => name.starts_with("read_write"),
                _ => false,
            },
            _ => false,
        }
    }

    fn builtin_varies(&self, call: ExprId, name: crate::symbol::Symbol) -> bool {
        use WorkItem::*;
        match role_of(self.unit, call) {
            Some(Role::WorkItem(query)) => matches!(
                query,
                GlobalId
                    | LocalId
                    | GlobalLinearId
                    | LocalLinearId
                    | SubGroupId
                    | SubGroupLocalId
                    | SubGroupSize
            ),
            Some(Role::Collective(Group::Work)) => self.unit.names.text(name).contains("_scan_"),
            Some(Role::Collective(Group::Sub) | Role::NonUniform | Role::Atomic { .. })
            | Some(Role::Printf | Role::Pipe | Role::Enqueue)
            | None => true,
            Some(_) => false,
        }
    }
}
