//! The pass that logs each use of a variable in one function.

use std::rc::Rc;

use super::{Change, Effects, Extent, VariableUse, subscripted};
use crate::BinaryOp;
use crate::tree::{
    Callee, Conversion, ExprId, ExprKind, FuncId, Node, StmtId, StmtKind, Tree, TyKind, VarId,
};

/// The calls through which a pointer to a struct is followed, and the depth at which they may be.
const MAX_DEPTH: usize = 100;
/// An expression with more uses of variables is not searched for pairs that conflict.
const MAX_COMPARED: usize = 512;

/// Adds the effects of the function with this body.
pub(super) fn function(effects: &mut Effects<'_>, body: StmtId, depth: usize) {
    let (log, writes, jumps) = Default::default();
    let mut scan = Scan { tree: effects.tree, effects, log, writes, jumps, depth };
    let items = match &scan.tree[body].kind {
        StmtKind::Block(items) => &items[..],
        _ => std::slice::from_ref(&body),
    };
    // No jump can skip or repeat the statements before the first with a label or a `goto`.
    let mut handled = 0;
    for &item in items {
        scan.statement(item);
        if scan.jumps.gotos + scan.jumps.labels == 0 {
            handled = scan.log.len();
        }
    }
    if scan.jumps.gotos > 0 {
        let changed = scan.changes(&[(handled, scan.log.len(), false, true)], true);
        scan.effects.extents.insert(body, Rc::new(Extent { changed, ..Extent::default() }));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Read,
    Lend,
    Declare,
    Move,
    Write,
    Escape,
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    gotos: usize,
    labels: usize,
    cases: usize,
    breaks: usize,
    continues: usize,
}

struct Scan<'e, 'a> {
    tree: &'a Tree,
    effects: &'e mut Effects<'a>,
    log: Vec<(VarId, Use)>,
    /// The positions of the changes in `log`.
    writes: Vec<usize>,
    jumps: Jumps,
    depth: usize,
}

impl Scan<'_, '_> {
    fn variable(&mut self, id: VarId) -> &mut VariableUse {
        &mut self.effects.variables[id.0 as usize]
    }

    /// The changes in these ranges of the log, each with whether it is a condition and a body.
    fn changes(&self, parts: &[(usize, usize, bool, bool)], with_declared: bool) -> Vec<Change> {
        let mut changes = Vec::new();
        for &(start, end, in_condition, in_body) in parts {
            for &(variable, used) in &self.log[start..end] {
                if matches!(used, Use::Move | Use::Write | Use::Escape)
                    || (with_declared && used == Use::Declare)
                {
                    let is_moved = used == Use::Move;
                    changes.push(Change { variable, is_moved, in_condition, in_body });
                }
            }
        }
        changes.sort_by_key(|change| change.variable);
        changes.dedup_by(|later, kept| {
            let is_same = later.variable == kept.variable;
            if is_same {
                kept.is_moved &= later.is_moved;
                kept.in_condition |= later.in_condition;
                kept.in_body |= later.in_body;
            }
            is_same
        });
        changes
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Expr(expr) => self.expression(expr, Use::Read),
            Node::Stmt(stmt) => self.statement(stmt),
        }
    }

    fn statement(&mut self, stmt: StmtId) {
        let (tree, before) = (self.tree, self.jumps);
        self.depth += 1;
        match &tree[stmt].kind {
            StmtKind::Loop(repeated) => {
                repeated.start.into_iter().for_each(|start| self.statement(start));
                let mut part = |node: Option<Node>, in_condition, in_body| {
                    let start = self.log.len();
                    node.into_iter().for_each(|node| self.node(node));
                    (start, self.log.len(), in_condition, in_body)
                };
                let parts = [
                    part(repeated.condition.map(Node::Expr), true, false),
                    part(Some(Node::Stmt(repeated.body)), false, true),
                    part(repeated.step.map(Node::Expr), false, false),
                ];
                self.close(stmt, &parts, before);
                self.jumps.continues = before.continues;
            }
            StmtKind::Switch { value, body } => {
                self.expression(*value, Use::Read);
                let start = self.log.len();
                self.statement(*body);
                self.jumps.cases = before.cases;
                self.close(stmt, &[(start, self.log.len(), false, true)], before);
            }
            StmtKind::Asm(asm) => {
                asm.outputs.iter().for_each(|output| self.expression(output.1, Use::Escape));
                asm.inputs.iter().for_each(|input| self.expression(input.1, Use::Read));
            }
            other => {
                match other {
                    StmtKind::Declare(ids) => {
                        self.log.extend(ids.iter().map(|&id| (id, Use::Declare)));
                    }
                    StmtKind::Goto(_) => self.jumps.gotos += 1,
                    StmtKind::Label(..) => self.jumps.labels += 1,
                    StmtKind::Case { .. } | StmtKind::Default(_) => self.jumps.cases += 1,
                    StmtKind::Break => self.jumps.breaks += 1,
                    StmtKind::Continue => self.jumps.continues += 1,
                    _ => {}
                }
                tree.for_each_child(Node::Stmt(stmt), |child| self.node(child));
            }
        }
        self.depth -= 1;
    }

    fn close(&mut self, stmt: StmtId, parts: &[(usize, usize, bool, bool)], before: Jumps) {
        let extent = Extent {
            changed: self.changes(parts, false),
            has_label: (self.jumps.labels, self.jumps.cases) != (before.labels, before.cases),
            has_break: self.jumps.breaks != before.breaks,
            has_continue: self.jumps.continues != before.continues,
        };
        self.jumps.breaks = before.breaks;
        self.effects.extents.insert(stmt, Rc::new(extent));
    }

    /// `used` says what happens to the object, if `expr` is an lvalue.
    fn expression(&mut self, expr: ExprId, used: Use) {
        let tree = self.tree;
        if tree[expr].folded.is_some() {
            return;
        }
        self.depth += 1;
        let of_part = if used == Use::Move { Use::Write } else { used };
        match tree[expr].kind {
            ExprKind::Variable(id) => self.note(id, used),
            ExprKind::Member { record: whole, .. } | ExprKind::Swizzle { vector: whole, .. } => {
                self.expression(whole, of_part);
            }
            ExprKind::Lane { vector, index } => {
                self.unordered(&[(vector, of_part), (index, Use::Read)]);
            }
            ExprKind::Index { pointer, index } => {
                let base = subscripted(tree, pointer)
                    .map_or((pointer, Use::Read), |(array, _)| (array, of_part));
                self.unordered(&[base, (index, Use::Read)]);
            }
            ExprKind::Deref(pointer) => match loaded(tree, pointer) {
                Some(id) if matches!(used, Use::Read | Use::Lend) => self.log.push((id, Use::Read)),
                _ => self.expression(pointer, Use::Read),
            },
            ExprKind::Address(object) if used == Use::Lend => {
                self.effects.loans.insert(expr);
                self.expression(object, Use::Lend);
            }
            ExprKind::Implicit(Conversion::Load, _) if used == Use::Lend => {
                self.log.extend(loaded(tree, expr).map(|id| (id, Use::Read)));
            }
            ExprKind::Address(object)
            | ExprKind::Implicit(Conversion::Decay, object)
            | ExprKind::Cast(Conversion::Decay, object) => self.expression(object, Use::Escape),
            ExprKind::Step { target, .. } => self.expression(target, Use::Move),
            ExprKind::Assign { target, value } => {
                let is_moved = matches!(
                    (&tree[target].kind, &tree[value].kind),
                    (ExprKind::Variable(id), ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub, from, _))
                        if loaded(tree, *from) == Some(*id)
                );
                self.assignment(target, if is_moved { Use::Move } else { Use::Write }, value);
            }
            ExprKind::CompoundAssign { target, value, .. } => {
                self.assignment(target, Use::Move, value);
            }
            ExprKind::Call(Callee::Function(function), ref arguments) => {
                let lent = |(at, &argument)| self.as_loan(function, at, argument);
                let operands: Vec<_> = arguments.iter().enumerate().map(lent).collect();
                self.unordered(&operands);
            }
            ExprKind::Binary(op, a, b) if !op.is_logical() || is_vector(tree, expr) => {
                self.unordered(&[(a, Use::Read), (b, Use::Read)]);
            }
            ExprKind::Call(..) | ExprKind::Vector(_) | ExprKind::List(_) => self.operands(expr),
            ExprKind::Conditional { condition, .. } if is_vector(tree, condition) => {
                self.operands(expr);
            }
            _ => tree.for_each_child(Node::Expr(expr), |child| self.node(child)),
        }
        self.depth -= 1;
    }

    fn note(&mut self, id: VarId, used: Use) {
        if !matches!(used, Use::Read | Use::Lend) {
            self.writes.push(self.log.len());
        }
        self.log.push((id, used));
        let variable = self.variable(id);
        variable.is_leaked = true;
        variable.is_escaped |= used == Use::Escape;
        variable.is_lent |= used == Use::Lend;
    }

    /// An argument as an operand: lent, if it points to a struct that the callee only reads.
    fn as_loan(&mut self, function: FuncId, at: usize, argument: ExprId) -> (ExprId, Use) {
        let tree = self.tree;
        let pointer = match tree[argument].kind {
            ExprKind::Implicit(Conversion::Pointer, pointer) => pointer,
            _ => argument,
        };
        let record = |expr| match *tree.kind_of(expr) {
            TyKind::Pointer(to) if matches!(tree[to].kind, TyKind::Record(_)) => {
                Some(&tree[to].kind)
            }
            _ => None,
        };
        let is_loan = record(argument).is_some()
            && record(argument) == record(pointer)
            && (matches!(tree[pointer].kind, ExprKind::Address(_))
                || loaded(tree, pointer).is_some())
            && self.depth < MAX_DEPTH
            && self.effects.scan(function, self.depth)
            && tree[function]
                .params
                .get(at)
                .is_some_and(|&param| !self.effects.of(param).is_leaked);
        if is_loan { (pointer, Use::Lend) } else { (argument, Use::Read) }
    }

    /// The store follows the reads of both sides, but not their other changes.
    fn assignment(&mut self, target: ExprId, used: Use, value: ExprId) {
        let (start, writes) = (self.log.len(), self.writes.len());
        self.expression(target, used);
        let (middle, later_writes) = (self.log.len(), self.writes.len());
        self.expression(value, Use::Read);
        let stored = crate::flow::root_variable(self.tree, target);
        let is_store = self.writes.get(writes) == Some(&start) && stored == Some(self.log[start].0);
        // In `a[i] = …` the store is to `a`, and is logged first.
        let first = writes + usize::from(is_store && later_writes > writes);
        self.find_conflicts(first, &[start, middle, self.log.len()]);
    }

    fn operands(&mut self, expr: ExprId) {
        let mut operands = Vec::new();
        self.tree.for_each_child(Node::Expr(expr), |child| {
            if let Node::Expr(operand) = child {
                operands.push((operand, Use::Read));
            }
        });
        self.unordered(&operands);
    }

    /// Operands that may be evaluated in any order.
    fn unordered(&mut self, operands: &[(ExprId, Use)]) {
        let mut writes = self.writes.len();
        let mut borders = vec![self.log.len()];
        for &(operand, used) in operands {
            self.expression(operand, used);
            borders.push(self.log.len());
            // What happens to a subscripted array follows its index.
            let is_store = used != Use::Read && self.writes.get(writes) == Some(&borders[0]);
            writes += usize::from(is_store && borders.len() == 2);
        }
        self.find_conflicts(writes, &borders);
    }

    /// Marks the variables of the writes from `first` on that the log also has past another border.
    fn find_conflicts(&mut self, first: usize, borders: &[usize]) {
        let (start, end) = (borders[0], borders[borders.len() - 1]);
        let is_too_long = end - start > MAX_COMPARED;
        for index in first..self.writes.len() {
            let at = self.writes[index];
            let (id, side) = (self.log[at].0, borders.partition_point(|&border| border <= at));
            let mut others = (start..borders[side - 1]).chain(borders[side]..end);
            if is_too_long || others.any(|other| self.log[other].0 == id) {
                self.variable(id).is_unordered = true;
            }
        }
        if is_too_long {
            self.writes.truncate(first);
        }
    }
}

fn is_vector(tree: &Tree, expr: ExprId) -> bool {
    matches!(tree.kind_of(expr), TyKind::Vector(..))
}

/// The variable whose value `expr` is.
fn loaded(tree: &Tree, expr: ExprId) -> Option<VarId> {
    let ExprKind::Implicit(Conversion::Load, object) = tree[expr].kind else { return None };
    if let ExprKind::Variable(id) = tree[object].kind { Some(id) } else { None }
}
