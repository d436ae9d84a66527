//! Statements, and the jumps between them.

use std::rc::Rc;

use super::branch::Condition;
use super::value::Value;
use super::{Reach, Walk};
use crate::BinaryOp;
use crate::analysis::effects::Extent;
use crate::analysis::trace::Path;
use crate::contract::Formula;
use crate::tree::{ExprId, StmtId, StmtKind, Storage};

/// The innermost `switch`, as it is at its top.
#[derive(Clone)]
pub(super) struct Switch {
    value: Option<Formula>,
    extent: Rc<Extent>,
    mark: usize,
    path: Path,
    is_dead: bool,
    /// The branches and loops around it.
    depth: usize,
}

impl Walk<'_, '_> {
    pub fn statement(&mut self, stmt: StmtId) {
        let tree = self.tree;
        self.depth += 1;
        self.note_certainty(stmt);
        match tree[stmt].kind {
            StmtKind::Empty | StmtKind::Pragma(_) => {}
            StmtKind::Expr(expr) => drop(self.full(|walk| walk.value(expr))),
            StmtKind::Declare(ref ids) => {
                for &id in ids.iter().filter(|&&id| tree[id].storage == Storage::Block) {
                    self.declare(id, None);
                }
            }
            StmtKind::Block(ref items) => {
                items.iter().for_each(|&item| self.statement(item));
                items.iter().for_each(|&item| self.end_declared(item));
            }
            StmtKind::If { condition, then, otherwise } => {
                self.if_statement(condition, then, otherwise)
            }
            StmtKind::Loop(ref repeated) => self.repeat(stmt, repeated),
            StmtKind::Switch { value, body } => self.switch(stmt, value, body),
            StmtKind::Case { value, body } => self.case(Some(value), body),
            StmtKind::Default(body) => self.case(None, body),
            StmtKind::Label(_, body) => {
                self.land();
                self.statement(body);
            }
            StmtKind::Goto(_) => {
                self.stop();
                self.reach = Reach::DEAD;
            }
            StmtKind::Break => {
                self.jumps.breaks += 1;
                self.reach = Reach::DEAD;
            }
            StmtKind::Continue => {
                self.jumps.continues += 1;
                self.reach = Reach::DEAD;
            }
            StmtKind::Return(value) => {
                let value = value.map(|value| self.full(|walk| walk.value(value)));
                self.leave_with(value.unwrap_or_default());
                self.stop();
                self.reach = Reach::DEAD;
            }
            StmtKind::Asm(ref asm) => {
                self.stop();
                for &(_, output) in &asm.outputs {
                    self.place(output).variable.into_iter().for_each(|id| self.escape(id));
                }
                asm.inputs.iter().for_each(|input| drop(self.value(input.1)));
            }
        }
        self.depth -= 1;
    }

    /// Nothing is certain from the first statement on of which some device may see other text.
    fn note_certainty(&mut self, stmt: StmtId) {
        let (tree, tokens) = (self.tree, &self.tree[stmt].tokens);
        let head_end = match tree[stmt].kind {
            StmtKind::Block(_) | StmtKind::Label(..) => tokens.start,
            StmtKind::If { then: body, .. } | StmtKind::Switch { body, .. } => {
                tree[body].tokens.start
            }
            StmtKind::Loop(ref repeated) => tree[repeated.body].tokens.start,
            _ => tokens.end,
        };
        if head_end > self.frame.certain_until {
            self.stop();
            self.reach.is_optional = true;
        }
    }

    /// Notes that work-items may go no further, or go on in a way that the walk does not follow.
    pub fn stop(&mut self) {
        self.jumps.exits += 1;
        self.reach.is_unsure = true;
    }

    pub fn end_declared(&mut self, stmt: StmtId) {
        match self.tree[stmt].kind {
            StmtKind::Declare(ref ids) => ids.iter().for_each(|&id| self.end_lifetime(id)),
            StmtKind::Label(_, body) | StmtKind::Case { body, .. } | StmtKind::Default(body) => {
                self.end_declared(body);
            }
            _ => {}
        }
    }

    fn if_statement(&mut self, test: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let condition = self.full(|walk| walk.condition(test));
        self.fork(&condition, |walk, holds| {
            (if holds { Some(then) } else { otherwise })
                .into_iter()
                .for_each(|side| walk.statement(side));
            Value::Unknown
        });
    }

    /// A `goto` may come here from anywhere in the function.
    pub fn land(&mut self) {
        if let Some(function) = self.frame.jumps.clone() {
            self.forget(&function);
            self.path = self.frame.start;
            self.jumps.landings += 1;
            self.reach = Reach { is_dead: false, ..Reach::DEAD };
        }
    }

    /// Forgets the values of the variables that some code changes.
    pub fn forget(&mut self, extent: &Extent) {
        for change in &extent.changed {
            if self.shared.effects.of(change.variable).is_escaped {
                self.escape(change.variable);
            }
            self.write(change.variable, Value::Unknown);
        }
    }

    fn switch(&mut self, stmt: StmtId, value: ExprId, body: StmtId) {
        let value = self.full(|walk| walk.condition(value)).value;
        let extent = self.shared.effects.extent(stmt).unwrap_or_default();
        let (before, reach, path, guards) = (self.jumps, self.reach, self.path, self.guards.len());
        let (mark, found) = (self.trail.len(), self.found.len());
        let depth = self.depth + 1;
        let switch =
            Switch { value, extent: extent.clone(), mark, path, is_dead: reach.is_dead, depth };
        let outer = self.frame.switch.replace(switch);
        self.reach = Reach::DEAD;
        self.statement(body);
        self.frame.switch = outer;
        self.undo(mark);
        self.found.truncate(found);
        self.guards.truncate(guards);
        self.forget(&extent);
        (self.reach, self.path, self.jumps.breaks) = (reach, path, before.breaks);
        if self.jumps.out() != before.out() {
            self.assume(&Condition::UNKNOWN, true);
        }
        if extent.has_label {
            self.land();
        }
    }

    fn case(&mut self, label: Option<ExprId>, body: StmtId) {
        if let Some(switch) = self.frame.switch.clone() {
            let only_way = label.filter(|_| self.reach.is_dead).zip(switch.value.as_ref());
            self.jumps.landings += 1;
            // What the statements above it declared has no value if they are skipped.
            let changed: Vec<_> = self.trail[switch.mark..].iter().map(|change| change.0).collect();
            if self.depth == switch.depth + 1 {
                self.undo(switch.mark);
            } else {
                changed.into_iter().for_each(|id| self.write(id, Value::Unknown));
            }
            self.forget(&switch.extent);
            (self.reach, self.path) =
                (Reach { is_dead: switch.is_dead, ..Reach::DEAD }, switch.path);
            if switch.extent.has_label {
                self.land();
            } else if let Some((label, value)) = only_way
                && let Value::Integer(label) = self.value(label)
                && label.range().is_within(value.range())
            {
                let value = Some(value.binary(BinaryOp::Eq, label));
                self.assume(&Condition { value, is_bounds_test: false }, true);
            }
        }
        self.statement(body);
    }
}
