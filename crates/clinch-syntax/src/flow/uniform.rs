//! Finds where a group must vote, so that all of it reaches each barrier.
//!
//! A value varies if the work-items of a group may see different ones. A varying condition around a
//! barrier is voted on. A varying jump past a barrier is put off to the end of its segment, the
//! largest statement around it that has no barrier, and is voted on there. So control is uniform
//! wherever a statement with a barrier starts.

use std::collections::{HashMap, HashSet};

use super::calls::{self, callee, reachable, role_of};
use super::joins::Joins;
use super::jumps::{Destination, Outline};
use super::loops::can_spin;
use super::variables::root_variable;
use super::varying::Sources;
use crate::Unit;
use crate::builtins::{Group, Role};
use crate::tree::{
    Body, Callee, ExprId, ExprKind, FuncId, Loop, LoopForm, Node, StmtId, StmtKind, Tree, TyKind,
    VarId,
};

/// Where one kernel's groups vote.
#[derive(Debug, Default)]
pub struct Votes {
    /// The conditions that are voted on. A work-item may go the other way than its own says.
    pub conditions: HashSet<ExprId>,
    /// For each of them, a barrier that it decides on.
    pub barriers: HashMap<ExprId, ExprId>,
    /// Those of them that end a loop which can spin, with the value that ends it.
    pub exits: HashMap<ExprId, bool>,
    /// The segments whose jumps are voted on at their end.
    pub segments: HashMap<StmtId, Segment>,
    /// The loops that hold a barrier.
    pub loops: HashSet<StmtId>,
    /// The functions that hold or call one.
    pub functions: HashSet<FuncId>,
    pub joins: Joins,
    /// False if a work-item can be sent along a path that the source does not have.
    pub keeps_proofs: bool,
}

/// A statement with no barrier, out of which only part of a group may jump.
#[derive(Debug)]
pub struct Segment {
    /// Its jumps, and whether the group must agree on each.
    pub jumps: Vec<(StmtId, Destination, bool)>,
    /// Where to go to end the loop around it, if that can spin.
    pub exit: Option<Destination>,
    /// A barrier that its jumps pass by.
    pub barrier: ExprId,
}

/// Analyses a kernel and what it calls. Call it within [`Tree::with_stack`].
pub fn votes(unit: &Unit, kernel: FuncId) -> Votes {
    let (tree, reached) = (&unit.tree, reachable(&unit.tree, kernel));
    let mut votes = Votes { keeps_proofs: true, ..Votes::default() };
    for &function in &reached.functions {
        let is_barrier =
            |node| matches!(node, Node::Expr(e) if is_barrier(unit, &votes.functions, e));
        if calls::nodes(tree, function).any(is_barrier) {
            votes.functions.insert(function);
        }
    }
    if votes.functions.is_empty() {
        return votes;
    }
    let sources = Sources::of(unit, &reached);
    let (with_barriers, mut parameters) = (votes.functions.clone(), HashSet::new());
    for &function in reached.functions.iter().rev().filter(|id| with_barriers.contains(id)) {
        let Body::Block(body) = tree[function].body else { continue };
        let varying = tree[function].params.iter().filter(|id| parameters.contains(*id));
        let outline = &Outline::new(tree, body, &|expr| is_barrier(unit, &with_barriers, expr));
        votes.joins.add(tree, outline, body);
        let mut walk = Walk {
            tree,
            sources: &sources,
            outline,
            varying: varying.copied().collect(),
            votes: &mut votes,
            parameters: &mut parameters,
            carried: HashMap::new(),
            parted: Vec::new(),
            needs_vote: false,
            has_varying_goto: false,
            open_loop: None,
        };
        walk.function(body);
    }
    votes
}

fn is_barrier(unit: &Unit, with_barriers: &HashSet<FuncId>, expr: ExprId) -> bool {
    use Role::{AsyncCopy, Barrier, Collective, WaitEvents};
    callee(&unit.tree, Node::Expr(expr)).is_some_and(|(_, id)| with_barriers.contains(&id))
        || matches!(
            role_of(unit, expr),
            Some(Barrier(Group::Work) | Collective(Group::Work) | AsyncCopy { .. } | WaitEvents)
        )
}

/// One function with a barrier, walked in order with the set of variables that vary.
struct Walk<'w> {
    tree: &'w Tree,
    sources: &'w Sources<'w>,
    outline: &'w Outline<'w>,
    votes: &'w mut Votes,
    /// The parameters to which some call passes a varying value.
    parameters: &'w mut HashSet<VarId>,
    varying: HashSet<VarId>,
    /// For each loop or `switch`, the variables that vary at any of its jumps and labels.
    carried: HashMap<StmtId, HashSet<VarId>>,
    /// Where part of the group has jumped to, with no barrier on the way.
    parted: Vec<Destination>,
    /// Whether part of the group may have jumped past a barrier in this segment.
    needs_vote: bool,
    has_varying_goto: bool,
    /// The innermost loop with a barrier that can spin. It must notice a failed read.
    open_loop: Option<StmtId>,
}

impl Walk<'_> {
    fn function(&mut self, body: StmtId) {
        // With labels nothing stops varying, so going round again covers each `goto`.
        loop {
            let before = (self.varying.len(), self.has_varying_goto);
            self.parted.clear();
            self.statement(body, false);
            if !self.outline.has_labels() || before == (self.varying.len(), self.has_varying_goto) {
                return;
            }
        }
    }

    fn is_apart(&self, is_divergent: bool) -> bool {
        is_divergent || self.needs_vote || self.has_varying_goto || !self.parted.is_empty()
    }

    fn governs(&self, stmt: StmtId) -> bool {
        self.outline.governs_barrier(stmt)
    }

    fn statement(&mut self, stmt: StmtId, is_divergent: bool) {
        self.statement_kind(stmt, is_divergent);
        let is_segment = self.outline.parent(stmt).is_some_and(|parent| self.governs(parent));
        if is_segment && std::mem::take(&mut self.needs_vote) {
            self.vote_after(stmt);
        }
    }

    fn statement_kind(&mut self, stmt: StmtId, is_divergent: bool) {
        let tree = self.tree;
        match &tree[stmt].kind {
            StmtKind::Declare(variables) => {
                for &variable in variables {
                    let varies = tree[variable].init.is_some_and(|e| self.value(e, is_divergent));
                    self.assign(variable, varies, true, is_divergent);
                }
            }
            &StmtKind::If { condition, then, otherwise } => {
                let is_divergent = self.decide(condition, stmt, is_divergent);
                let before = (self.varying.clone(), self.parted.clone());
                self.statement(then, is_divergent);
                let varying = std::mem::replace(&mut self.varying, before.0);
                let parted = std::mem::replace(&mut self.parted, before.1);
                otherwise.into_iter().for_each(|stmt| self.statement(stmt, is_divergent));
                self.varying.extend(varying);
                parted.into_iter().for_each(|destination| self.part(destination));
            }
            StmtKind::Loop(repeated) => self.repeat(stmt, repeated, is_divergent),
            &StmtKind::Switch { value, body } => {
                let is_divergent = self.decide(value, stmt, is_divergent);
                self.carry(stmt);
                self.statement(body, is_divergent);
                self.arrive(stmt);
                self.parted.retain(|&destination| destination != Destination::After(stmt));
            }
            &StmtKind::Case { body, .. } | &StmtKind::Default(body) => {
                let mut around = std::iter::successors(Some(stmt), |&id| self.outline.parent(id));
                let switch = around.find(|&id| matches!(tree[id].kind, StmtKind::Switch { .. }));
                switch.into_iter().for_each(|switch| self.arrive(switch));
                self.statement(body, is_divergent);
            }
            StmtKind::Asm(asm) => {
                let outputs = asm.outputs.iter().filter_map(|output| root_variable(tree, output.1));
                self.varying.extend(outputs);
            }
            _ => {
                tree.for_each_child(Node::Stmt(stmt), |child| match child {
                    Node::Expr(expr) => _ = self.value(expr, is_divergent),
                    Node::Stmt(stmt) => self.statement(stmt, is_divergent),
                });
                if let Some(destination) = self.outline.destination(stmt) {
                    self.jump(stmt, destination, is_divergent);
                }
            }
        }
    }

    fn repeat(&mut self, stmt: StmtId, repeated: &Loop, is_divergent: bool) {
        repeated.start.into_iter().for_each(|start| self.statement(start, is_divergent));
        let (has_barrier, outer) = (self.governs(stmt), self.open_loop);
        let can_spin = can_spin(self.tree, stmt);
        let is_open = has_barrier && can_spin;
        self.open_loop = if is_open { Some(stmt) } else { outer };
        self.votes.loops.extend(has_barrier.then_some(stmt));
        // A work-item that has failed may leave such a loop on its own.
        let mut is_divergent = is_divergent || can_spin && !has_barrier;
        loop {
            self.arrive(stmt);
            self.carry(stmt);
            let before = (self.varying.len(), self.is_apart(is_divergent));
            let is_tested_last = repeated.form == LoopForm::DoWhile;
            if let Some(condition) = repeated.condition.filter(|_| !is_tested_last) {
                is_divergent = self.test_round(condition, stmt, is_open, is_divergent);
            }
            self.statement(repeated.body, is_divergent);
            self.arrive(stmt);
            if has_barrier {
                self.parted.retain(|&destination| destination != Destination::NextRound(stmt));
            }
            if let Some(step) = repeated.step {
                self.value(step, is_divergent);
            }
            if let Some(condition) = repeated.condition.filter(|_| is_tested_last) {
                is_divergent = self.test_round(condition, stmt, is_open, is_divergent);
            }
            self.arrive(stmt);
            if before == (self.varying.len(), self.is_apart(is_divergent)) {
                break;
            }
        }
        self.parted.retain(|&destination| self.outline.leaves(stmt, destination));
        self.open_loop = outer;
    }

    /// As `decide`, for a loop's condition.
    fn test_round(&mut self, condition: ExprId, stmt: StmtId, is_open: bool, outer: bool) -> bool {
        let is_divergent = self.decide(condition, stmt, outer);
        self.carry(stmt);
        if is_open && self.votes.conditions.contains(&condition) {
            self.votes.exits.insert(condition, false);
        }
        is_divergent
    }

    fn carry(&mut self, target: StmtId) {
        self.carried.entry(target).or_default().extend(&self.varying);
    }

    fn arrive(&mut self, target: StmtId) {
        self.varying.extend(self.carried.get(&target).into_iter().flatten());
    }

    fn part(&mut self, destination: Destination) {
        if !self.parted.contains(&destination) {
            self.parted.push(destination);
        }
    }

    fn jump(&mut self, stmt: StmtId, destination: Destination, is_divergent: bool) {
        if let Destination::After(target) | Destination::NextRound(target) = destination {
            self.carry(target);
        }
        let is_segment = self.outline.parent(stmt).is_some_and(|parent| self.governs(parent));
        if is_segment {
            // All who are still here take it, and so join those who went ahead.
            self.parted.retain(|&ahead| ahead != destination);
        } else if !self.is_apart(is_divergent) {
        } else if self.outline.skips_barrier(stmt) {
            self.needs_vote = true;
        } else if matches!(destination, Destination::Label(_)) {
            self.has_varying_goto = true;
        } else {
            self.part(destination);
        }
    }

    fn vote_after(&mut self, segment: StmtId) {
        let (outline, open_loop) = (self.outline, self.open_loop);
        let jumps = outline.jumps_out_of(segment);
        let Some(barrier) = outline.barrier_from(segment) else { return };
        let ends_loop = |destination| {
            open_loop.is_some_and(|open| {
                destination == Destination::After(open) || outline.leaves(open, destination)
            })
        };
        // One jump that a branch always takes is decided by the condition alone.
        if let (&[(jump, destination)], &StmtKind::If { condition, then, .. }) =
            (&jumps[..], &self.tree[segment].kind)
        {
            let mut around = std::iter::successors(Some(jump), |&id| self.outline.parent(id));
            let is_block = |id: StmtId| matches!(self.tree[id].kind, StmtKind::Block(_));
            if around.find(|&id| id != jump && !is_block(id)) == Some(segment) {
                self.vote_on(condition, Some(barrier));
                if ends_loop(destination) {
                    self.votes.exits.insert(condition, self.outline.encloses(then, jump));
                }
                return;
            }
        }
        let exit = jumps.iter().map(|jump| jump.1).find(|&destination| ends_loop(destination));
        let jumps = jumps.iter().map(|&(jump, to)| (jump, to, self.outline.skips_barrier(jump)));
        self.votes.segments.insert(segment, Segment { jumps: jumps.collect(), exit, barrier });
        self.votes.keeps_proofs = false;
    }

    /// Evaluates a condition, and says whether what it governs is divergent.
    fn decide(&mut self, condition: ExprId, stmt: StmtId, is_divergent: bool) -> bool {
        let varies = self.value(condition, is_divergent);
        if varies && self.governs(stmt) {
            self.vote_on(condition, self.outline.barrier_from(stmt));
        }
        is_divergent || varies && !self.governs(stmt)
    }

    fn vote_on(&mut self, condition: ExprId, barrier: Option<ExprId>) {
        self.votes.conditions.insert(condition);
        self.votes.barriers.extend(barrier.map(|barrier| (condition, barrier)));
    }

    fn assign(&mut self, variable: VarId, varies: bool, is_whole: bool, is_divergent: bool) {
        if varies || self.is_apart(is_divergent) {
            self.varying.insert(variable);
        } else if is_whole && !self.outline.has_labels() {
            self.varying.remove(&variable);
        }
    }

    /// Evaluates an expression, and says whether its value varies.
    fn value(&mut self, expr: ExprId, is_divergent: bool) -> bool {
        let tree = self.tree;
        match tree[expr].kind {
            ExprKind::Variable(id) => self.varying.contains(&id) || self.sources.varies(expr),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.branch(expr, left, &[right], is_divergent)
            }
            ExprKind::Conditional { condition, yes, no } => self.branch(
                expr,
                condition,
                &Vec::from_iter(yes.into_iter().chain([no])),
                is_divergent,
            ),
            ExprKind::Assign { target, value }
                if matches!(tree[target].kind, ExprKind::Variable(_)) =>
            {
                let varies = self.value(value, is_divergent);
                let variable = root_variable(tree, target);
                variable.into_iter().for_each(|id| self.assign(id, varies, true, is_divergent));
                varies
            }
            ExprKind::Assign { target, .. }
            | ExprKind::CompoundAssign { target, .. }
            | ExprKind::Step { target, .. } => {
                let varies = self.operands(expr, is_divergent);
                let variable = root_variable(tree, target);
                variable.into_iter().for_each(|id| self.assign(id, varies, false, is_divergent));
                varies
            }
            ExprKind::Call(Callee::Function(function), ref arguments) => {
                let mut varies = self.sources.varies(expr) || self.open_loop.is_some();
                for (index, &argument) in arguments.iter().enumerate() {
                    if self.value(argument, is_divergent) {
                        self.parameters.extend(tree[function].params.get(index));
                        varies = true;
                    }
                }
                varies
            }
            // It is dropped, with what it would assign.
            ExprKind::Call(..) if role_of(self.sources.unit, expr) == Some(Role::Assumption) => {
                false
            }
            ExprKind::Index { .. } | ExprKind::Deref(_) => {
                self.operands(expr, is_divergent) || self.open_loop.is_some()
            }
            ExprKind::Call(..)
                if role_of(self.sources.unit, expr) == Some(Role::Collective(Group::Work)) =>
            {
                self.operands(expr, is_divergent);
                self.sources.varies(expr)
            }
            _ => self.operands(expr, is_divergent) || self.sources.varies(expr),
        }
    }

    fn operands(&mut self, expr: ExprId, is_divergent: bool) -> bool {
        let mut varies = false;
        self.tree.for_each_child(Node::Expr(expr), |child| match child {
            Node::Expr(operand) => varies |= self.value(operand, is_divergent),
            Node::Stmt(block) => {
                self.statement(block, is_divergent);
                varies = true;
            }
        });
        varies
    }

    /// An operator whose other operands are evaluated only as `condition` says.
    fn branch(&mut self, expr: ExprId, condition: ExprId, arms: &[ExprId], outer: bool) -> bool {
        let is_scalar = !matches!(self.tree.kind_of(condition), TyKind::Vector(..));
        let mut varies = self.value(condition, outer) || self.sources.varies(expr);
        let governed = arms.iter().find(|&&arm| self.outline.has_barrier(Node::Expr(arm)));
        if varies && is_scalar && governed.is_some() {
            self.vote_on(condition, governed.copied());
        }
        // An arm may not run, so what it assigns is taken to vary.
        for &arm in arms {
            varies |= self.value(arm, true);
        }
        varies
    }
}
