//! What the shapes of an index and its guards say about the work-items that make an access.

use super::{Formula, Id, Op};

/// A formula as a part that varies, if there is one, plus a constant.
pub(super) fn split(formula: &Formula) -> (Option<&Formula>, i128) {
    match formula.bare() {
        Formula::Constant(value) => (None, *value),
        Formula::Binary(op, operands) => match (op, &**operands) {
            (Op::Add, [base, Formula::Constant(n)] | [Formula::Constant(n), base]) => {
                (Some(base), *n)
            }
            (Op::Sub, [base, Formula::Constant(n)]) => (Some(base), n.saturating_neg()),
            _ => (Some(formula), 0),
        },
        _ => (Some(formula), 0),
    }
}

/// `formula + extra`, with the constants gathered.
pub(super) fn plus(formula: &Formula, extra: i128) -> Formula {
    let (base, own) = match formula {
        Formula::Within { wraps: true, .. } => (Some(formula), 0),
        _ => split(formula),
    };
    let sum = own.saturating_add(extra);
    let Some(base) = base.cloned() else { return Formula::Constant(sum) };
    match sum {
        0 => base,
        ..0 => Formula::binary(Op::Sub, base, Formula::Constant(sum.saturating_neg())),
        _ => Formula::binary(Op::Add, base, Formula::Constant(sum)),
    }
}

/// Whether a higher id never gives a lower value, as long as no factor is negative.
pub(super) fn rises(formula: &Formula) -> bool {
    match formula.bare() {
        Formula::Id(_) => true,
        Formula::Binary(Op::Add | Op::Mul | Op::Min | Op::Max, operands) => {
            operands.iter().all(rises)
        }
        Formula::Binary(Op::Sub | Op::Div | Op::Shl | Op::Shr, operands) => {
            rises(&operands[0]) && operands[1].is_uniform()
        }
        other => other.is_uniform(),
    }
}

/// Reads a guard as `side op bound`, where the bound is the same for all work-items.
fn compared(guard: &Formula) -> Option<(&Formula, Op, &Formula)> {
    let Formula::Binary(op, operands) = guard.bare() else {
        return None;
    };
    let mirrored = op.mirrored()?;
    match &**operands {
        [side, bound] if bound.is_uniform() => Some((side, *op, bound)),
        [bound, side] if bound.is_uniform() => Some((side, mirrored, bound)),
        _ => None,
    }
}

/// Reads a guard as `id op bound`.
pub(super) fn compared_id(guard: &Formula) -> Option<(Id, Op, Formula)> {
    let (side, op, bound) = compared(guard)?;
    let (id, bound) = isolate(side, op, bound.clone())?;
    Some((id, op, bound))
}

/// Moves all but the id from one side of the comparison `op` over to the `bound`.
fn isolate(side: &Formula, op: Op, bound: Formula) -> Option<(Id, Formula)> {
    let (operator, operands) = match side.bare() {
        Formula::Id(id) => return Some((*id, bound)),
        Formula::Binary(operator, operands) => (operator, &**operands),
        _ => return None,
    };
    let divided = |factor: i128| {
        let rounding = if matches!(op, Op::Lt | Op::Ge) { factor - 1 } else { 0 };
        Formula::binary(Op::Div, plus(&bound, rounding), Formula::Constant(factor))
    };
    let (rest, bound) = match (operator, operands) {
        (Op::Add, [moved, rest] | [rest, moved]) if moved.is_uniform() => {
            (rest, Formula::binary(Op::Sub, bound, moved.clone()))
        }
        (Op::Sub, [rest, moved]) if moved.is_uniform() => {
            (rest, Formula::binary(Op::Add, bound, moved.clone()))
        }
        (
            Op::Mul,
            [Formula::Constant(factor @ 1..), rest] | [rest, Formula::Constant(factor @ 1..)],
        ) => (rest, divided(*factor)),
        (Op::Shl, [rest, Formula::Constant(bits @ 0..32)]) => (rest, divided(1 << bits)),
        _ => return None,
    };
    isolate(rest, op, bound)
}

/// The value that a guard such as `y * width + x < n` keeps `index` below, where the two differ
/// only by a constant.
pub(super) fn ceiling(guard: &Formula, index: &Formula) -> Option<Formula> {
    let (side, op @ (Op::Lt | Op::Le), bound) = compared(guard)? else {
        return None;
    };
    let ((base, extra), (own_base, own_extra)) = (split(side), split(index));
    let extra = own_extra.checked_sub(extra)?.checked_add((op == Op::Le).into())?;
    (base?.bare() == own_base?.bare()).then(|| plus(bound, extra))
}
