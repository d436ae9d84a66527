//! The barrier intervals in which each statement can run.
//!
//! An interval is named by the barrier that opens it, or by the kernel's start. Within a group, two
//! accesses to `local` memory can race only if they have an interval in common. A barrier that is
//! not recognised here joins its two intervals, which errs towards more races.

use std::collections::HashMap;
use std::mem::take;

use super::calls::{callee, role_of};
use crate::builtins::{Group, Role};
use crate::tree::{Body, ExprId, ExprKind, FuncId, Node, StmtId, StmtKind};
use crate::{BinaryOp, Unit};

/// A set of intervals, as bits. With more than 64, some share a bit.
pub type IntervalSet = u64;

#[derive(Default)]
pub struct Intervals {
    sets: HashMap<Point, IntervalSet>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Point {
    During(StmtId),
    LoopHead(StmtId),
    Start(FuncId),
    /// Any of the function's labels.
    Labels(FuncId),
}

impl Intervals {
    /// `functions` has each after those that it calls, and so the kernel last.
    pub fn of(unit: &Unit, functions: &[FuncId]) -> Self {
        let mut found = Self::default();
        let Some(&kernel) = functions.last() else { return found };
        found.sets.insert(Point::Start(kernel), 1);
        loop {
            let mut pass = Pass::new(unit, &mut found, kernel);
            for &function in functions.iter().rev() {
                if let Body::Block(body) = unit.tree[function].body {
                    pass.function = function;
                    let start = pass.join(Point::Start(function), 0);
                    pass.statement(body, start);
                }
            }
            if !pass.has_grown {
                return found;
            }
        }
    }

    /// Those in which any part of the statement can run.
    pub fn during(&self, stmt: StmtId) -> IntervalSet {
        self.sets.get(&Point::During(stmt)).copied().unwrap_or(IntervalSet::MAX)
    }
}

struct Pass<'a> {
    unit: &'a Unit,
    found: &'a mut Intervals,
    function: FuncId,
    barriers: u32,
    has_grown: bool,
    /// Of the statement in hand, so far.
    seen: IntervalSet,
    /// At a `break` or a `continue` of the innermost loop or its `switch`es.
    jumps: IntervalSet,
    /// At the innermost `switch`.
    cases: IntervalSet,
}

impl<'a> Pass<'a> {
    fn new(unit: &'a Unit, found: &'a mut Intervals, function: FuncId) -> Self {
        Self { unit, found, function, barriers: 0, has_grown: false, seen: 0, jumps: 0, cases: 0 }
    }

    fn join(&mut self, point: Point, more: IntervalSet) -> IntervalSet {
        let set = self.found.sets.entry(point).or_default();
        self.has_grown |= more & !*set != 0;
        *set |= more;
        *set
    }

    /// From the intervals before a statement to those after it.
    fn statement(&mut self, stmt: StmtId, before: IntervalSet) -> IntervalSet {
        let (tree, outer) = (&self.unit.tree, take(&mut self.seen));
        let after = match tree[stmt].kind {
            StmtKind::Expr(call) if self.is_local_barrier(call) => {
                self.barriers += 1;
                1 << (self.barriers % IntervalSet::BITS)
            }
            StmtKind::Block(ref items) => {
                items.iter().fold(before, |set, &item| self.statement(item, set))
            }
            StmtKind::If { condition, then, otherwise } => {
                let set = self.evaluate(Node::Expr(condition), before);
                self.statement(then, set) | otherwise.map_or(set, |stmt| self.statement(stmt, set))
            }
            StmtKind::Loop(ref repeated) => {
                let first = repeated.start.map_or(before, |start| self.statement(start, before));
                let head = self.join(Point::LoopHead(stmt), first);
                let outer_jumps = take(&mut self.jumps);
                let expressions = repeated.condition.into_iter().chain(repeated.step);
                let set = expressions.fold(head, |set, expr| self.evaluate(Node::Expr(expr), set));
                let last = self.statement(repeated.body, set) | set | self.jumps;
                // A jump in the loop's own expressions may belong to the loop around it.
                self.jumps = outer_jumps | if self.has_statements(repeated) { last } else { 0 };
                self.join(Point::LoopHead(stmt), last)
            }
            StmtKind::Switch { value, body } => {
                let set = self.evaluate(Node::Expr(value), before);
                let outer_cases = std::mem::replace(&mut self.cases, set);
                let last = self.statement(body, set);
                self.cases = outer_cases;
                set | last | self.jumps
            }
            StmtKind::Case { body, .. } | StmtKind::Default(body) => {
                self.statement(body, before | self.cases)
            }
            StmtKind::Label(_, body) => {
                let jumped = self.join(Point::Labels(self.function), 0);
                self.statement(body, before | jumped)
            }
            _ => self.evaluate(Node::Stmt(stmt), before),
        };
        self.seen = outer | self.join(Point::During(stmt), self.seen | before | after);
        after
    }

    /// As `statement`, for code whose parts may run in any order.
    fn evaluate(&mut self, root: Node, before: IntervalSet) -> IntervalSet {
        let tree = &self.unit.tree;
        let called = Vec::from_iter(tree.descendants(root).filter_map(|node| callee(tree, node)));
        let bodies = called.iter().filter_map(|&(_, function)| match tree[function].body {
            Body::Block(body) => self.found.sets.get(&Point::During(body)),
            Body::Missing | Body::Unread(_) => None,
        });
        let after = bodies.fold(before, |set, more| set | more);
        let is_one_call = called.len() == 1 && !tree.descendants(root).skip(1).any(is_statement);
        for &(_, function) in &called {
            self.join(Point::Start(function), if is_one_call { before } else { after });
        }
        for node in tree.descendants(root) {
            let Node::Stmt(stmt) = node else { continue };
            match tree[stmt].kind {
                StmtKind::Break | StmtKind::Continue => self.jumps |= after,
                StmtKind::Goto(_) => _ = self.join(Point::Labels(self.function), after),
                _ => {}
            }
        }
        self.seen |= after;
        after
    }

    fn has_statements(&self, repeated: &crate::tree::Loop) -> bool {
        let mut expressions = repeated.condition.into_iter().chain(repeated.step);
        expressions.any(|expr| self.unit.tree.descendants(Node::Expr(expr)).any(is_statement))
    }

    fn is_local_barrier(&self, call: ExprId) -> bool {
        let ExprKind::Call(_, arguments) = &self.unit.tree[call].kind else { return false };
        matches!(role_of(self.unit, call), Some(Role::Barrier(Group::Work)))
            && matches!(**arguments, [flags] if self.names_local(flags) == Some(true))
    }

    /// `None` unless the flags are constants joined by `|`.
    fn names_local(&self, flags: ExprId) -> Option<bool> {
        match self.unit.tree[flags].kind {
            ExprKind::Constant(name, _) => {
                Some(self.unit.names.text(name) == "CLK_LOCAL_MEM_FENCE")
            }
            ExprKind::Implicit(_, inner) => self.names_local(inner),
            ExprKind::Binary(BinaryOp::BitOr, left, right) => {
                Some(self.names_local(left)? | self.names_local(right)?)
            }
            _ => None,
        }
    }
}

fn is_statement(node: Node) -> bool {
    matches!(node, Node::Stmt(_))
}
