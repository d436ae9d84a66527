//! Loops. The body is walked once, for any turn: what the loop changes is a symbol there, whose
//! first and next values are noted for the prover and for the checks before a launch.

use super::branch::Condition;
use super::pointer::{Pointer, sum};
use super::value::{Value, integer_type};
use super::{Reach, Walk};
use crate::BinaryOp::{Add, Ge, Gt, Le, Lt, Mul, Sub};
use crate::analysis::effects::{Change, Extent};
use crate::analysis::trace::{Carried, Definition, Path};
use crate::contract::{Formula, FormulaKind, Range};
use crate::tree::{Loop, LoopForm, StmtId};
use crate::{Number, Scalar};

/// The loops within one another whose turns a check can count.
const MAX_COUNTED: usize = 4;

/// A variable that a loop changes.
struct Counter {
    change: Change,
    /// Its value at the start of a turn; for a pointer, the elements that it has moved by.
    symbol: Formula,
    start: Formula,
    /// The pointer at the start of a turn.
    pointer: Option<Pointer>,
    /// Its type, unless it is a pointer.
    scalar: Option<Scalar>,
    step: Option<Formula>,
}

impl Walk<'_, '_> {
    pub fn repeat(&mut self, stmt: StmtId, repeated: &Loop) {
        repeated.start.into_iter().for_each(|start| self.statement(start));
        let extent = self.shared.effects.extent(stmt).unwrap_or_default();
        let never = repeated.condition.filter(|&test| !self.tree[test].device_dependent);
        let never = never.and_then(|test| self.tree.constant(test)) == Some(Number::Integer(0));
        // The usual wrapping of a macro's statements.
        if repeated.form == LoopForm::DoWhile && never && !extent.has_break && !extent.has_continue
        {
            self.statement(repeated.body);
        } else {
            self.turns(stmt, repeated, &extent);
        }
        repeated.start.into_iter().for_each(|start| self.end_declared(start));
    }

    fn turns(&mut self, stmt: StmtId, repeated: &Loop, extent: &Extent) {
        if extent.has_label {
            self.enter_anywhere();
        }
        let (before, reach, entry, guards) = (self.jumps, self.reach, self.path, self.guards.len());
        let (mark, first) = (self.trail.len(), self.found.len());
        let turn = self.symbol(Range::new(0, i128::MAX));
        let mut counters = self.start_turn(extent);

        let is_tested_first = repeated.form != LoopForm::DoWhile;
        let test = |walk: &mut Self| {
            let Some(test) = repeated.condition else { return };
            let condition = walk.full(|walk| walk.condition(test));
            if let (Some(trace), Some(value)) = (&mut walk.trace, &condition.value) {
                trace.loop_conditions.push(value.clone());
            }
            walk.assume(&Condition { is_bounds_test: true, ..condition }, true);
        };
        if is_tested_first {
            test(self);
        }
        let (body, tests) = (self.found.len(), self.guards[guards..].to_vec());
        self.loops += 1;
        self.body(repeated.body, extent);
        repeated.step.into_iter().for_each(|step| drop(self.full(|walk| walk.value(step))));
        if !is_tested_first {
            test(self);
        }
        self.loops -= 1;
        self.end_turn(&mut counters, &turn, entry);

        let runs_out = is_tested_first
            && (self.jumps.exits, self.jumps.breaks) == (before.exits, before.breaks)
            && self.tree[stmt].tokens.end <= self.frame.certain_until;
        self.count_turns(&counters, (first, body), Some(&tests[..]).filter(|_| runs_out));

        self.undo(mark);
        self.forget(extent);
        self.guards.truncate(guards);
        (self.jumps.breaks, self.jumps.continues) = (before.breaks, before.continues);
        let is_unsure = reach.is_unsure || self.jumps.exits != before.exits;
        (self.reach, self.path) = (Reach { is_unsure, ..reach }, entry);
        if !extent.has_label {
            counters.into_iter().for_each(|counter| self.keep_last(counter, repeated, extent));
        }
    }

    /// A jump into the loop skips all that comes before it, in the first turn or any other.
    fn enter_anywhere(&mut self) {
        let changed: Vec<_> = self.trail[self.frame.mark..].iter().map(|change| change.0).collect();
        changed.into_iter().for_each(|id| self.write(id, Value::Unknown));
        self.jumps.landings += 1;
        (self.reach, self.path) = (Reach { is_dead: false, ..Reach::DEAD }, self.frame.start);
        self.land();
    }

    fn start_turn(&mut self, extent: &Extent) -> Vec<Counter> {
        let starts: Vec<_> =
            extent.changed.iter().map(|c| self.state(c.variable).value.clone()).collect();
        self.forget(extent);
        let mut counters = Vec::new();
        for (&change, start) in extent.changed.iter().zip(starts) {
            let ty = self.tree[change.variable].ty;
            if extent.has_label || !self.is_followed(change.variable) {
                continue;
            }
            let scalar = integer_type(&self.tree[ty].kind);
            let symbol =
                Formula::symbol(self.next_number(), scalar.map_or(Range::ANY, Range::of), true);
            let pointer = self.moved(&start, ty, symbol.clone()).filter(|_| change.is_moved);
            let (start, value) = match start {
                Value::Integer(start) => (start, Value::Integer(symbol.clone())),
                _ if pointer.is_some() => (0_i128.into(), pointer.clone().into()),
                _ => continue,
            };
            self.write(change.variable, value);
            counters.push(Counter { change, symbol, start, pointer, scalar, step: None });
        }
        counters
    }

    fn body(&mut self, body: StmtId, extent: &Extent) {
        let (jumps, reach, path, guards) = (self.jumps, self.reach, self.path, self.guards.len());
        self.statement(body);
        if extent.has_continue {
            for change in extent.changed.iter().filter(|change| change.in_body) {
                self.write(change.variable, Value::Unknown);
            }
            let is_left = (self.jumps.exits, self.jumps.breaks) != (jumps.exits, jumps.breaks);
            (self.reach, self.path) =
                (Reach { is_unsure: reach.is_unsure || is_left, ..reach }, path);
            self.guards.truncate(guards);
            if extent.has_label {
                (self.reach.is_dead, self.path) = (false, self.frame.start);
            }
        }
    }

    fn end_turn(&mut self, counters: &mut [Counter], turn: &Formula, entry: Path) {
        for counter in counters {
            let Counter { symbol, start, .. } = &*counter;
            let next = match (&self.state(counter.change.variable).value, &counter.pointer) {
                _ if self.reach.is_dead => Some(symbol.clone()),
                (Value::Integer(next), _) => Some(next.clone()),
                (Value::Pointer(next), Some(old)) => {
                    moved_by(old, next).map(|by| symbol.binary(Add, by))
                }
                _ => None,
            };
            let Some(next) = next else { continue };
            let width = counter.scalar.map_or(u64::MAX, Scalar::size);
            let step = step_of(&next, symbol, width).filter(|step| step.newest() < turn.newest());
            if let Some(trace) = &mut self.trace {
                let (symbol, start, step, turn) =
                    (symbol.clone(), start.clone(), step.clone(), turn.clone());
                let carried = Carried { symbol, start, next, step, turn, entry, back: self.path };
                trace.definitions.insert(carried.symbol.newest(), Definition::Carried(carried));
            }
            counter.step = step;
        }
    }

    /// After the loop, a counter has the value of the turn that was not taken, or not finished.
    fn keep_last(&mut self, counter: Counter, repeated: &Loop, extent: &Extent) {
        let Change { variable, in_condition, in_body, .. } = counter.change;
        let moves = |step: &Formula| step.range().low > 0 || step.range().high < 0;
        let is_at_start = !in_body
            || (!extent.has_break && repeated.step.is_none() && repeated.form != LoopForm::DoWhile);
        if in_condition || !is_at_start || !counter.step.as_ref().is_some_and(moves) {
            return;
        }
        let last = self.one_integer_of(None, vec![(Vec::new(), counter.symbol)]);
        let value = match counter.pointer {
            Some(mut pointer) => {
                pointer.steps.pop().and_then(|(_, unit)| pointer.advanced(last, unit)).into()
            }
            None => Value::Integer(last),
        };
        self.write(variable, value);
    }

    /// Words the accesses from `first` on without the loop's symbols: for every turn, for those from
    /// `body` on if only `tests` end the loop and it counts; else for the first turn.
    fn count_turns(
        &mut self,
        counters: &[Counter],
        (first, body): (usize, usize),
        tests: Option<&[Formula]>,
    ) {
        let is_own =
            |part: &FormulaKind| counters.iter().any(|counter| counter.symbol.kind() == part);
        let replaced = |formula: &Formula, value: &dyn Fn(&Counter) -> Option<Formula>| {
            formula.substitute(&mut |part| match counters
                .iter()
                .find(|counter| counter.symbol == *part)
            {
                Some(counter) => value(counter),
                None => (!part.has_loop_values()).then(|| part.clone()),
            })
        };
        let at_first =
            |formula: &Formula| replaced(formula, &|counter| Some(counter.start.clone()));
        self.barrier = self.barrier.iter().map(at_first).collect();
        if self.barrier.iter().any(Formula::has_data) {
            self.barrier.clear();
        }

        let turn = Formula::new(FormulaKind::Turn(self.loops.min(MAX_COUNTED) as u8));
        let at_any = |formula: &Formula| replaced(formula, &|counter| self.counted(counter, &turn));
        let tests = tests.filter(|_| self.loops < MAX_COUNTED && self.found.len() > body);
        // A test that holds in the first turn and in a later one then holds in all between.
        let tests: Option<Vec<_>> = tests.and_then(|tests| {
            let steady = |test| {
                Some((
                    test,
                    steady(&at_any(test), &turn, true)?.provided(at_first(test), Scalar::Int, 0),
                ))
            };
            tests.iter().map(steady).collect()
        });
        let tests = tests.filter(|tests| !tests.iter().any(|(_, test)| test.any(&is_own)));

        let mut found = self.found[first..].to_vec();
        for (index, found) in found.iter_mut().enumerate() {
            let (access, is_in_body) = (&mut found.access, first + index >= body);
            access.barrier = access.barrier.iter().map(at_first).collect();
            let counted = tests.as_ref().filter(|_| is_in_body).map(|tests| {
                let mut counted = access.clone();
                (counted.first, counted.last) = (at_any(&access.first), at_any(&access.last));
                for guard in &mut counted.guards {
                    let test = tests.iter().find(|(test, _)| *test == guard);
                    *guard = test.map_or_else(|| at_any(guard), |(_, test)| test.clone());
                }
                counted
            });
            // The turn must be limited, or the loop may never get to it.
            let is_limited =
                tests.iter().flatten().any(|(_, test)| test.any(&|part| part == turn.kind()));
            match counted.filter(|counted| {
                is_limited && !counted.formulas().any(|f| f.any(&is_own) || f.has_data())
            }) {
                Some(counted) => *access = counted,
                None => {
                    (access.first, access.last) = (at_first(&access.first), at_first(&access.last));
                    access.guards = access.guards.iter().map(at_first).collect();
                    access
                        .guards
                        .retain(|guard| guard.as_constant().is_none_or(|value| value == 0));
                }
            }
            access.is_in_loop |= is_in_body;
        }
        found.retain(|found| !found.access.formulas().any(Formula::has_data));
        self.found.truncate(first);
        self.found.append(&mut found);
    }

    /// A counter's value in some turn, as long as it has not wrapped.
    fn counted(&self, counter: &Counter, turn: &Formula) -> Option<Formula> {
        let exact = counter.start.binary(Add, counter.step.as_ref()?.binary(Mul, turn.clone()));
        let Some(scalar) = counter.scalar else { return Some(exact) };
        let name = self.unit.names.text(self.tree[counter.change.variable].name?);
        let named = Formula::new(FormulaKind::Named(name.into(), exact));
        Some(named.clone().provided(named.lies_in(Range::of(scalar)), scalar, 0))
    }
}

/// The elements that `new` lies beyond `old`, whose last step is in elements.
fn moved_by(old: &Pointer, new: &Pointer) -> Option<Formula> {
    let (unit, later) = (old.steps.last()?.1, new.steps.strip_prefix(&old.steps[..])?);
    (old.base == new.base && later.iter().all(|step| step.1 == unit)).then(|| sum(later, unit))
}

/// What `next` adds to `symbol`, modulo a type of `width` bytes.
fn step_of(next: &Formula, symbol: &Formula, width: u64) -> Option<Formula> {
    let of = |part| step_of(part, symbol, width);
    match next.kind() {
        _ if next == symbol => Some(0_i128.into()),
        _ if next.newest() < symbol.newest() => None,
        FormulaKind::Wrap(scalar, value) if scalar.size() >= width => of(value),
        FormulaKind::Binary(op @ (Add | Sub), a, b) => match of(a) {
            Some(step) => Some(step.binary(*op, b.clone())),
            None if *op == Add => Some(of(b)?.binary(Add, a.clone())),
            None => None,
        },
        _ => None,
    }
}

/// A test that changes at most once as `turn` rises: a comparison of values that are linear in it,
/// and are unknown where they wrap.
fn steady(formula: &Formula, turn: &Formula, is_test: bool) -> Option<Formula> {
    let has_turn = |part: &Formula| part.any(&|kind| kind == turn.kind());
    let of = |part| steady(part, turn, false);
    match formula.kind() {
        _ if !has_turn(formula) => Some(formula.clone()),
        FormulaKind::Binary(op @ (Lt | Le | Gt | Ge), a, b) if is_test => {
            Some(of(a)?.binary(*op, of(b)?))
        }
        _ if is_test => None,
        FormulaKind::Turn(_) | FormulaKind::Named(..) => Some(formula.clone()),
        FormulaKind::Provided { value, .. } if matches!(value.kind(), FormulaKind::Named(..)) => {
            Some(formula.clone())
        }
        FormulaKind::Wrap(scalar, value) => {
            let value = of(value)?;
            Some(value.clone().provided(value.lies_in(Range::of(*scalar)), *scalar, 0))
        }
        FormulaKind::Binary(Mul, a, b) if has_turn(a) && has_turn(b) => None,
        FormulaKind::Binary(op @ (Add | Sub | Mul), a, b) => Some(of(a)?.binary(*op, of(b)?)),
        _ => None,
    }
}
