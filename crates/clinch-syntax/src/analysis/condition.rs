//! The conditions of branches, and the guards that they give.

use super::integer::Integer;
use super::walk::Walk;
use crate::body::{Expression, ExpressionKind, Unary};
use crate::contract::{Formula, IdKind, Op};

/// What decides a branch.
pub(super) struct Condition {
    pub value: Option<Integer>,
    /// Whether it is a test of bounds, which some work-item of any real launch passes.
    pub is_bounds_test: bool,
}

impl Condition {
    pub const UNKNOWN: Self = Self { value: None, is_bounds_test: false };
    pub const LOOP: Self = Self { value: None, is_bounds_test: true };
}

impl Walk<'_, '_> {
    pub fn condition(&mut self, test: &Expression) -> Condition {
        let loads = self.loads;
        let value = self.value(test).into_integer();
        Condition {
            is_bounds_test: match &value {
                Some(value) => tests_ids_alone(&value.formula),
                None => self.loads == loads && compares(test),
            },
            value,
        }
    }
}

/// Adds that `formula` is true or false, as comparisons that all hold.
pub(super) fn push_guards(guards: &mut Vec<Formula>, formula: Formula, holds: bool) {
    let guard = match formula {
        Formula::Not(inner) => return push_guards(guards, *inner, !holds),
        Formula::Binary(op, operands) if op == (if holds { Op::And } else { Op::Or }) => {
            for operand in *operands {
                push_guards(guards, operand, holds);
            }
            return;
        }
        Formula::Binary(op, operands) if op.negated().is_some() => {
            Formula::Binary(op.negated().filter(|_| !holds).unwrap_or(op), operands)
        }
        other => Formula::binary(if holds { Op::Ne } else { Op::Eq }, other, Formula::Constant(0)),
    };
    // A group's first work-item, by its place in a group of several dimensions.
    if let Formula::Binary(Op::Eq, operands) = &guard
        && let [place, Formula::Constant(0)] | [Formula::Constant(0), place] = &**operands
        && matches!(place.bare(), Formula::Binary(Op::Add, _))
        && is_zero_at_first_item(place)
    {
        return place.visit(&mut |part| {
            if matches!(part, Formula::Id(_)) {
                push_guards(guards, part.clone(), false);
            }
        });
    }
    let is_trivial = matches!(guard, Formula::Constant(value) if value != 0);
    if !is_trivial && !guards.contains(&guard) {
        guards.push(guard);
    }
}

/// Whether `formula` is a sum of multiples of local ids.
fn is_zero_at_first_item(formula: &Formula) -> bool {
    match formula.bare() {
        Formula::Id(id) => id.kind == IdKind::Local,
        Formula::Binary(Op::Add, operands) => operands.iter().all(is_zero_at_first_item),
        Formula::Binary(Op::Mul, operands) => match &**operands {
            [factor, rest] | [rest, factor] if factor.is_uniform() => is_zero_at_first_item(rest),
            _ => false,
        },
        _ => false,
    }
}

/// Whether every test that `&&`, `||` and `!` join here involves an id.
fn tests_ids_alone(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => tests_ids_alone(inner),
        Formula::Binary(Op::And | Op::Or, operands) => operands.iter().all(tests_ids_alone),
        other => !other.is_uniform(),
    }
}

/// Whether every test that `&&`, `||` and `!` join here is `<`, `>`, `<=` or `>=`.
fn compares(test: &Expression) -> bool {
    match &test.kind {
        ExpressionKind::Unary(Unary::Not, inner) => compares(inner),
        ExpressionKind::Binary(Op::And | Op::Or, operands) => operands.iter().all(compares),
        ExpressionKind::Binary(op, _) => matches!(op, Op::Lt | Op::Gt | Op::Le | Op::Ge),
        _ => false,
    }
}
