//! Finds where control that has passed a barrier joins control that has not.
//!
//! PoCL copies the code after such a join once for each edge into it, and a whole group then takes
//! the edge of its first work-item, whatever their own conditions and checks say. So a checked
//! kernel leaves a branch that holds a barrier only by one edge, right after one more barrier.

use std::collections::{HashMap, HashSet};

use super::jumps::{Destination, Outline};
use crate::tree::{ExprId, ExprKind, Node, StmtId, StmtKind, Tree};

/// Where one kernel needs those barriers.
#[derive(Debug, Default)]
pub struct Joins {
    /// The arms of an `if`, and the bodies of loops and functions, that end with one.
    pub arms: HashMap<StmtId, Exits>,
    /// The runs of statements between labels that do, by their first statement.
    pub runs: HashMap<StmtId, Exits>,
    /// The operands of `?:`, `&&` and `||` that do.
    pub operands: HashSet<ExprId>,
    /// What decides whether a barrier is reached. An optimizer that knows it makes joins of its own.
    pub conditions: HashSet<ExprId>,
    /// The jumps that a work-item may take without its group. Every other one follows a barrier.
    pub lone_jumps: HashMap<StmtId, Destination>,
}

/// Where lone jumps out of a branch lead. They wait until after its last barrier.
pub type Exits = Vec<Destination>;

/// A block's statements, cut before each label.
pub fn runs<'t>(tree: &'t Tree, items: &'t [StmtId]) -> impl Iterator<Item = &'t [StmtId]> {
    items.chunk_by(|_, &next| {
        !matches!(
            tree[next].kind,
            StmtKind::Case { .. } | StmtKind::Default(_) | StmtKind::Label(..)
        )
    })
}

impl Joins {
    /// Adds those of a function that has a barrier.
    pub(super) fn add(&mut self, tree: &Tree, outline: &Outline<'_>, body: StmtId) {
        let is_skipped = |stmt, to| {
            let jumps = outline.jumps_out_of(stmt).into_iter();
            jumps.filter(|jump| jump.1 == to).any(|jump| outline.skips_barrier(jump.0))
        };
        let mut arms = Vec::from_iter(is_skipped(body, Destination::Return).then_some(body));
        for node in tree.descendants(Node::Stmt(body)) {
            let stmt = match node {
                Node::Stmt(stmt) => stmt,
                Node::Expr(expr) => {
                    let operands = match tree[expr].kind {
                        ExprKind::Conditional { yes, no, .. } => [yes, Some(no)],
                        ExprKind::Binary(op, _, right) if op.is_logical() => [None, Some(right)],
                        _ => continue,
                    };
                    let operands = operands.into_iter().flatten();
                    self.operands
                        .extend(operands.filter(|&id| outline.has_barrier(Node::Expr(id))));
                    continue;
                }
            };
            let lone = outline.destination(stmt).filter(|_| !outline.skips_barrier(stmt));
            self.lone_jumps.extend(lone.map(|destination| (stmt, destination)));
            if let StmtKind::If { condition, .. } | StmtKind::Switch { value: condition, .. } =
                tree[stmt].kind
            {
                self.conditions.extend(outline.holds_meeting(stmt).then_some(condition));
            }
            match &tree[stmt].kind {
                _ if !outline.governs_barrier(stmt) => {}
                &StmtKind::If { then, otherwise, .. } => {
                    arms.extend([then].into_iter().chain(otherwise));
                }
                StmtKind::Loop(repeated) => {
                    let body = repeated.body;
                    arms.extend(is_skipped(body, Destination::NextRound(stmt)).then_some(body));
                }
                &StmtKind::Switch { body, .. } => arms.push(body),
                StmtKind::Block(items) if runs(tree, items).nth(1).is_some() => {
                    for run in runs(tree, items) {
                        if run.iter().any(|&item| outline.holds_meeting(item)) {
                            self.runs.insert(run[0], exits(outline, run));
                        }
                    }
                }
                _ => {}
            }
        }
        self.arms.extend(arms.into_iter().map(|arm| (arm, exits(outline, &[arm]))));
    }
}

fn exits(outline: &Outline<'_>, items: &[StmtId]) -> Exits {
    let mut exits = Exits::new();
    for (jump, to) in items.iter().flat_map(|&item| outline.jumps_out_of(item)) {
        let is_new = !outline.skips_barrier(jump) && !exits.contains(&to);
        if is_new && items.iter().all(|&item| outline.leaves(item, to)) {
            exits.push(to);
        }
    }
    exits
}
