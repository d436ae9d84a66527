//! Checks the uses of a parameter that points to a bundle.
//!
//! The rewritten kernel has the struct in private memory, so the pointer itself must not be seen:
//! only reading `pointer->field` means the same as before.

use super::rewrite::Bundle;
use crate::diagnostic::{Diagnostic, fault};
use crate::tree::{Body, Conversion, ExprId, ExprKind, Node, StmtId, Tree, VarId};
use crate::unit::Unit;

const USES_POINTER: &str = "the kernel can only read its fields with `->`";
const CHANGES_FIELD: &str =
    "the kernel cannot change its fields, and the host would not see the change";
const POINTS_TO_FIELD: &str = "the kernel cannot take the address of a field";

impl Unit {
    /// Reports the first misuse of each pointer to a bundle.
    pub(crate) fn check_bundle_pointers(&mut self) {
        let mut errors = Vec::new();
        for (kernel, &id) in self.interface.kernels.iter().zip(&self.tree.kernels) {
            // A body that cannot be read is left to the driver.
            let (None, &Body::Block(body)) = (&kernel.unbindable, &self.tree[id].body) else {
                continue;
            };
            for (param, &pointer) in kernel.params.iter().zip(&self.tree[id].params) {
                if let Some(Bundle { record, behind: Some(_), .. }) =
                    Bundle::of(&self.interface, &param.ty)
                    && let Some((at, problem)) = first_misuse(&self.tree, body, pointer)
                {
                    errors.push(diagnose(
                        &self.tree,
                        at,
                        &param.name,
                        &self.interface.type_name(&record),
                        problem,
                    ));
                }
            }
        }
        self.diagnostics.append(&mut errors);
    }
}

fn first_misuse(tree: &Tree, body: StmtId, pointer: VarId) -> Option<(ExprId, &'static str)> {
    let mut pending = vec![Node::Stmt(body)];
    while let Some(node) = pending.pop() {
        let first = pending.len();
        let field = |part| tree.pointer_to_member(part).is_some_and(|(base, _)| base == pointer);
        match node {
            Node::Expr(id) if field(id) => {
                pending.extend(tree.pointer_to_member(id)?.1.into_iter().map(Node::Expr));
                continue;
            }
            Node::Expr(id) => match tree[id].kind {
                ExprKind::Variable(variable) if variable == pointer => {
                    return Some((id, USES_POINTER));
                }
                ExprKind::Cast(Conversion::Discard, operand)
                    if tree.loaded_variable(operand) == Some(pointer) =>
                {
                    continue;
                }
                ExprKind::Assign { target, .. }
                | ExprKind::CompoundAssign { target, .. }
                | ExprKind::Step { target, .. }
                    if field(target) =>
                {
                    return Some((target, CHANGES_FIELD));
                }
                ExprKind::Address(target) | ExprKind::Implicit(Conversion::Decay, target)
                    if field(target) =>
                {
                    return Some((target, POINTS_TO_FIELD));
                }
                _ => {}
            },
            Node::Stmt(_) => {}
        }
        tree.for_each_child(node, |child| pending.push(child));
        pending[first..].reverse();
    }
    None
}

fn diagnose(tree: &Tree, at: ExprId, name: &str, ty: &str, problem: &str) -> Diagnostic {
    let help = format!(
        "pass it by value, as `{ty} {name}`, and write `{name}.field`; \
         a helper can then take `&{name}` as `const {ty}*`. \
         For many lists, keep one buffer and its offsets, as `Ragged` does"
    );
    fault(tree[at].location, format!("`{name}` points to a struct of buffers, so {problem}"), help)
}
