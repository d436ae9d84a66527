//! Branches: what each side knows, and what is known where they meet.

use super::value::Value;
use super::{Reach, Walk};
use crate::BinaryOp::{Add, And, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or};
use crate::analysis::lengths::{self, Side};
use crate::analysis::trace::{Path, is_test};
use crate::contract::{Formula, FormulaKind, IdKind};
use crate::tree::{Conversion, ExprId, ExprKind, Tree, UnaryOp, VarId};

/// Accesses under more guards than this are not checked before a launch.
const MAX_GUARDS: usize = 12;

/// What decides a branch.
pub(super) struct Condition {
    pub value: Option<Formula>,
    /// Whether it is a test of bounds, which some work-item of any real launch passes.
    pub is_bounds_test: bool,
}

impl Condition {
    pub const UNKNOWN: Self = Self { value: None, is_bounds_test: false };

    fn is_exact(&self) -> bool {
        self.value.as_ref().is_some_and(|value| !value.has_data())
    }
}

/// How one side of a branch ended.
struct Outcome {
    value: Value,
    changes: Vec<(VarId, Value)>,
    path: Path,
    is_dead: bool,
    /// Whether work-items may have jumped out of it.
    is_left: bool,
}

impl Walk<'_, '_> {
    pub fn condition(&mut self, test: ExprId) -> Condition {
        let loads = self.loads;
        let value = match self.value(test) {
            // The group goes the way of its first work-item, whatever this one finds.
            Value::Integer(value) if !self.voted.contains(&test) => Some(value),
            _ => None,
        };
        let is_bounds_test = match &value {
            Some(value) if !value.has_data() => tests_ids_alone(value),
            _ => self.loads == loads && compares(self.tree, test),
        };
        Condition { value, is_bounds_test }
    }

    /// Walks code that runs only if `condition` holds.
    pub fn maybe(&mut self, condition: &Condition, mut code: impl FnMut(&mut Self)) {
        self.fork(condition, |walk, holds| {
            if holds {
                code(walk);
            }
            Value::Unknown
        });
    }

    /// Walks both sides of a branch, and goes on with the work-items that come out of them.
    pub fn fork(
        &mut self,
        condition: &Condition,
        mut side: impl FnMut(&mut Self, bool) -> Value,
    ) -> Value {
        let (reach, path, guards, landings) =
            (self.reach, self.path, self.guards.len(), self.jumps.landings);
        let mut sides = [Side::default(), Side::default()];
        let [yes, no] = [true, false].map(|holds| {
            let (mark, first, jumps) = (self.trail.len(), self.found.len(), self.jumps.out());
            self.assume(condition, holds);
            // An access here may yet be certain, if the other side makes it too.
            self.reach.is_unsure &= reach.is_unsure || condition.is_exact();
            let entry_guards = self.guards.len();
            let value = side(self, holds);
            sides[usize::from(!holds)] = Side { found: self.found.split_off(first), entry_guards };
            let (changes, is_left) = (self.undo(mark), self.jumps.out() != jumps);
            let outcome =
                Outcome { value, changes, path: self.path, is_dead: self.reach.is_dead, is_left };
            (self.reach, self.path) = (reach, path);
            self.guards.truncate(guards);
            outcome
        });
        lengths::join(sides, guards, condition.is_exact(), &mut self.found);

        match (yes.is_left, no.is_left) {
            (false, false) => {}
            (true, true) => self.reach = Reach { is_unsure: true, is_optional: true, ..reach },
            (_, holds) => {
                self.assume(condition, holds);
                self.reach.is_partial |= !(if holds { no.is_dead } else { yes.is_dead });
            }
        }
        self.reach.is_dead = yes.is_dead && no.is_dead;
        if yes.is_dead || no.is_dead {
            let live = if yes.is_dead { no } else { yes };
            live.changes.into_iter().for_each(|(id, value)| self.write(id, value));
            self.path = live.path;
            return live.value;
        }
        let has_landing = self.jumps.landings != landings;
        self.path = if has_landing { self.frame.start } else { path };
        let test = condition.value.as_ref().filter(|test| test.is_uniform() && !has_landing);
        self.merge(test, path, [yes, no])
    }

    fn merge(&mut self, test: Option<&Formula>, start: Path, sides: [Outcome; 2]) -> Value {
        let guards = sides.each_ref().map(|side| {
            self.trace.as_ref().map_or_else(Vec::new, |trace| trace.paths.since(start, side.path))
        });
        let mut changed: Vec<_> =
            sides.iter().flat_map(|side| &side.changes).map(|change| change.0).collect();
        changed.sort_unstable();
        changed.dedup();
        for id in changed {
            let choices = [0, 1].map(|side| {
                let changes = &sides[side].changes;
                let change = changes.binary_search_by_key(&id, |change| change.0);
                (
                    guards[side].clone(),
                    change.map_or(&self.state(id).value, |at| &changes[at].1).clone(),
                )
            });
            if choices.iter().any(|(_, value)| *value != self.state(id).value) {
                let value = self.one_of(test, &choices);
                self.write(id, value);
            }
        }
        let ([yes, no], [yes_guards, no_guards]) = (sides, guards);
        self.one_of(test, &[(yes_guards, yes.value), (no_guards, no.value)])
    }

    /// Goes on with the work-items for which `condition` is as `holds` says.
    pub fn assume(&mut self, condition: &Condition, holds: bool) {
        if let Some(value) = &condition.value {
            if let Some(constant) = value.as_constant() {
                if (constant != 0) != holds {
                    self.reach = Reach::DEAD;
                }
                return;
            }
            let guard = if holds { value.clone() } else { value.negated() };
            if let Some(trace) = &mut self.trace {
                self.path = trace.paths.extend(self.path, &guard);
            } else if !self.reach.is_unsure && !guard.has_data() {
                push_guards(&mut self.guards, &guard);
            }
        }
        self.reach.is_unsure |= !condition.is_exact() || self.guards.len() > MAX_GUARDS;
        self.reach.is_optional |= !condition.is_bounds_test;
    }

    pub fn guards_since(&self, start: Path) -> Vec<Formula> {
        self.trace.as_ref().map_or_else(Vec::new, |trace| trace.paths.since(start, self.path))
    }
}

/// Whether work-items of one group may differ in a guard.
pub(super) fn parts_a_group(guard: &Formula) -> bool {
    guard.any(&|part| matches!(part, FormulaKind::Id(id) if id.kind != IdKind::Group))
}

/// Adds that `guard` is true, as comparisons that all hold.
fn push_guards(guards: &mut Vec<Formula>, guard: &Formula) {
    let zero = |formula: &Formula| formula.as_constant() == Some(0);
    match guard.kind() {
        FormulaKind::Binary(And, a, b) => {
            [a, b].into_iter().for_each(|part| push_guards(guards, part))
        }
        FormulaKind::Binary(Ne, a, b) if is_test(a) && zero(b) => push_guards(guards, a),
        FormulaKind::Binary(Eq, a, b) if is_test(a) && zero(b) => push_guards(guards, &a.negated()),
        // A group's first work-item, by its place in a group of several dimensions.
        FormulaKind::Binary(Eq, a, b) if (zero(b) && is_place(a)) || (zero(a) && is_place(b)) => {
            guard.visit(&mut |part| {
                if matches!(part.kind(), FormulaKind::Id(_)) {
                    push_guards(guards, &part.negated());
                }
            });
        }
        FormulaKind::Constant(value) if *value != 0 => {}
        _ if !is_test(guard) => push_guards(
            guards,
            &Formula::new(FormulaKind::Binary(Ne, guard.clone(), 0_i128.into())),
        ),
        _ if guards.contains(guard) => {}
        _ => guards.push(guard.clone()),
    }
}

fn is_place(formula: &Formula) -> bool {
    matches!(formula.bare().kind(), FormulaKind::Binary(Add, ..)) && is_zero_at_first_item(formula)
}

/// Whether `formula` is a sum of multiples of local ids.
fn is_zero_at_first_item(formula: &Formula) -> bool {
    match formula.bare().kind() {
        FormulaKind::Id(id) => id.kind == IdKind::Local,
        FormulaKind::Binary(Add, a, b) => is_zero_at_first_item(a) && is_zero_at_first_item(b),
        FormulaKind::Binary(Mul, a, b) if a.is_uniform() => is_zero_at_first_item(b),
        FormulaKind::Binary(Mul, a, b) => b.is_uniform() && is_zero_at_first_item(a),
        _ => false,
    }
}

/// Whether every test that `&&` and `||` join here involves an id or a counter.
fn tests_ids_alone(formula: &Formula) -> bool {
    match formula.kind() {
        FormulaKind::Binary(And | Or, a, b) => tests_ids_alone(a) && tests_ids_alone(b),
        _ => !formula.is_uniform(),
    }
}

/// Whether every test that `&&`, `||` and `!` join here is `<`, `>`, `<=` or `>=`.
fn compares(tree: &Tree, test: ExprId) -> bool {
    match tree[test].kind {
        ExprKind::Unary(UnaryOp::Not, inner)
        | ExprKind::Implicit(Conversion::Arithmetic, inner) => compares(tree, inner),
        ExprKind::Binary(And | Or, a, b) => compares(tree, b) && compares(tree, a),
        ExprKind::Binary(op, ..) => matches!(op, Lt | Gt | Le | Ge),
        _ => false,
    }
}
