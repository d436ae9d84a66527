//! Likely faults that show with no device. A correct kernel should get none, so each needs the
//! work-item's id in plain sight.

use std::collections::HashSet;

use super::calls::{reachable, role_of};
use super::uniform::votes;
use super::variables::{address_taken, assigned_target, root_variable};
use crate::builtins::{Role, WorkItem};
use crate::tree::{
    AddressSpace, BinaryOp, Body, Conversion, ExprId, ExprKind, FuncId, Node, StmtId, StmtKind,
    Storage, Tree, VarId,
};
use crate::{Diagnostic, Severity, Unit};

/// How a value differs between the work-items of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spread {
    Same,
    /// It starts the same for all, and is changed later.
    Counter,
    /// As the id does, or as its lowest bits do.
    ById,
    Unknown,
}

/// How many variables a value is followed through.
const DEPTH: usize = 8;

impl Unit {
    /// Barriers that only some work-items reach, and sums that all of them add to at once.
    pub fn likely_faults(&self) -> Vec<Diagnostic> {
        let find = || {
            let kernels = self.tree.kernels.iter();
            let mut found: Vec<_> =
                kernels.flat_map(|&kernel| Kernel::new(self, kernel).warnings()).collect();
            let mut seen = HashSet::new();
            found.retain(|warning| seen.insert(warning.location));
            found
        };
        self.tree.with_stack(find).unwrap_or_default()
    }
}

struct Kernel<'u> {
    unit: &'u Unit,
    tree: &'u Tree,
    id: FuncId,
    changed: HashSet<VarId>,
    uses_ids: bool,
}

impl<'u> Kernel<'u> {
    fn new(unit: &'u Unit, id: FuncId) -> Self {
        let (tree, reached) = (&unit.tree, reachable(&unit.tree, id));
        let mut changed = address_taken(tree, reached.nodes(tree));
        let targets = reached.nodes(tree).filter_map(|node| assigned_target(tree, node));
        changed.extend(targets.filter_map(|target| root_variable(tree, target)));
        let uses_ids =
            reached.nodes(tree).any(|node| matches!(node, Node::Expr(expr) if is_id(unit, expr)));
        Self { unit, tree, id, changed, uses_ids }
    }

    fn warnings(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        let Body::Block(body) = self.tree[self.id].body else { return found };
        if !self.uses_ids {
            return found;
        }
        let mut barriers = Vec::from_iter(votes(self.unit, self.id).barriers);
        barriers.sort_unstable();
        for (condition, barrier) in barriers {
            if self.splits(condition) && !self.tree[condition].device_dependent {
                let place = self.unit.describe(self.tree[barrier].location);
                found.push(self.warning(
                    condition,
                    format!("this depends on the work-item, and decides whether the barrier at {place} is reached"),
                    "every work-item of a group must reach it: put the condition around the work instead",
                ));
            }
        }
        self.sums(body, &mut found);
        found
    }

    fn warning(&self, expr: ExprId, message: String, help: &str) -> Diagnostic {
        let (location, help) = (Some(self.tree[expr].location), Some(help.to_owned()));
        Diagnostic { severity: Severity::Warning, message, location, help }
    }

    fn spread(&self, expr: ExprId, depth: usize) -> Spread {
        use Spread::{ById, Counter, Same, Unknown};
        let (tree, of) = (self.tree, |operand| self.spread(operand, depth));
        match tree[expr].kind {
            _ if tree.constant(expr).is_some() => Same,
            ExprKind::Implicit(_, inner) | ExprKind::Cast(_, inner) | ExprKind::Address(inner) => {
                of(inner)
            }
            ExprKind::Variable(id) => match tree[id].init {
                _ if depth == 0 => Unknown,
                Some(init)
                    if self.changed.contains(&id) && self.spread(init, depth - 1) == Same =>
                {
                    Counter
                }
                _ if self.changed.contains(&id) => Unknown,
                Some(init) => self.spread(init, depth - 1),
                None if tree[self.id].params.contains(&id) || tree[id].storage == Storage::File => {
                    Same
                }
                None => Unknown,
            },
            ExprKind::Member { record, .. } => of(record),
            ExprKind::Call(..) if is_id(self.unit, expr) => ById,
            ExprKind::Call(..) => match role_of(self.unit, expr) {
                Some(Role::WorkItem(
                    WorkItem::GroupId
                    | WorkItem::GlobalSize
                    | WorkItem::LocalSize
                    | WorkItem::NumGroups,
                )) => Same,
                _ => Unknown,
            },
            ExprKind::Binary(op, left, right) => match (op, of(left), of(right)) {
                (_, Same, Same) => Same,
                (_, Same | Counter, Same | Counter) => Counter,
                (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ById, Same)
                | (BinaryOp::Add | BinaryOp::Mul, Same, ById)
                | (BinaryOp::Rem, ById, Same | Counter) => ById,
                (BinaryOp::BitAnd, ById, Same)
                    if tree
                        .constant(right)
                        .and_then(|n| n.as_integer())
                        .is_some_and(|mask| mask & 1 == 1) =>
                {
                    ById
                }
                _ => Unknown,
            },
            _ => Unknown,
        }
    }

    /// Whether a condition compares the id with what is the same for the group.
    fn splits(&self, condition: ExprId) -> bool {
        match self.tree[condition].kind {
            ExprKind::Unary(_, inner) => self.splits(inner),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.splits(left) || self.splits(right)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => matches!(
                (self.spread(left, DEPTH), self.spread(right, DEPTH)),
                (Spread::ById, Spread::Same | Spread::Counter)
                    | (Spread::Same | Spread::Counter, Spread::ById)
            ),
            _ => self.spread(condition, DEPTH) == Spread::ById,
        }
    }

    /// Whether a condition keeps work-items out only past a limit that the launch gives.
    fn admits_many(&self, condition: ExprId) -> bool {
        let is_limit =
            |side| self.spread(side, DEPTH) == Spread::Same && self.tree.constant(side).is_none();
        match self.tree[condition].kind {
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.admits_many(left) && self.admits_many(right)
            }
            ExprKind::Binary(
                BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge,
                left,
                right,
            ) if self.splits(condition) => is_limit(left) || is_limit(right),
            _ => self.spread(condition, DEPTH) == Spread::Same,
        }
    }

    /// Looks at what many work-items run. False if few may be left after the statement.
    fn sums(&self, stmt: StmtId, found: &mut Vec<Diagnostic>) -> bool {
        let tree = self.tree;
        match &tree[stmt].kind {
            StmtKind::Block(items) => items.iter().all(|&item| self.sums(item, found)),
            &StmtKind::If { condition, then, otherwise } if self.admits_many(condition) => {
                self.sums(then, found) & otherwise.is_none_or(|stmt| self.sums(stmt, found))
            }
            StmtKind::Loop(repeated) if !super::can_spin(tree, stmt) && repeated.condition.is_some_and(|condition| {
                matches!(tree[condition].kind, ExprKind::Binary(_, _, limit) if self.spread(limit, DEPTH) == Spread::Same && (tree.constant(limit).is_none() || self.starts_alike(repeated.start)))
            }) => self.sums(repeated.body, found),
            &StmtKind::Expr(expr) => {
                if let ExprKind::CompoundAssign { op: BinaryOp::Add | BinaryOp::Sub, target, .. } | ExprKind::Step { target, .. } = tree[expr].kind
                    && matches!(tree[tree[target].ty].space, Some(AddressSpace::Global | AddressSpace::Local))
                    && !tree[expr].device_dependent
                    && self.is_one_element(target)
                {
                    let message = "every work-item updates this one element, so updates can be lost".to_owned();
                    found.push(self.warning(expr, message, "use an atomic function such as `atomic_add`, or a reduction"));
                }
                true
            }
            StmtKind::Return(_) => true,
            _ => !tree.descendants(Node::Stmt(stmt)).any(|node| {
                matches!(node, Node::Stmt(jump) if matches!(tree[jump].kind, StmtKind::Return(_) | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue))
            }),
        }
    }

    fn starts_alike(&self, start: Option<StmtId>) -> bool {
        let is_same =
            |node| matches!(node, Node::Expr(init) if self.spread(init, DEPTH) == Spread::Same);
        start.is_some_and(|start| self.tree.children(Node::Stmt(start)).into_iter().all(is_same))
    }

    fn is_one_element(&self, lvalue: ExprId) -> bool {
        let is_start = |pointer: ExprId| match self.tree[pointer].kind {
            ExprKind::Implicit(Conversion::Decay, array) => self.is_one_element(array),
            _ => self.spread(pointer, DEPTH) == Spread::Same,
        };
        match self.tree[lvalue].kind {
            ExprKind::Variable(_) => true,
            ExprKind::Member { record: whole, .. } | ExprKind::Swizzle { vector: whole, .. } => {
                self.is_one_element(whole)
            }
            ExprKind::Deref(pointer) => is_start(pointer),
            ExprKind::Index { pointer, index } => {
                is_start(pointer) && self.spread(index, DEPTH) == Spread::Same
            }
            _ => false,
        }
    }
}

/// Whether it is a work-item's id along the first dimension. Groups often have one row or layer.
fn is_id(unit: &Unit, expr: ExprId) -> bool {
    let ExprKind::Call(_, arguments) = &unit.tree[expr].kind else { return false };
    let is_first = arguments.iter().all(|&d| unit.tree.constant(d).is_some_and(|d| !d.is_true()));
    use WorkItem::{GlobalId, GlobalLinearId, LocalId, LocalLinearId};
    is_first
        && matches!(
            role_of(unit, expr),
            Some(Role::WorkItem(GlobalId | LocalId | GlobalLinearId | LocalLinearId))
        )
}
