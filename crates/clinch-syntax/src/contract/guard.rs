//! What the shapes of an index and its guards say about the work-items that make an access.
//!
//! These look through conversions, so they only steer the search for a work-item and word a check.

use super::FormulaKind::{self, Binary, Constant};
use super::{Formula, Id};
use crate::BinaryOp::{self, Add, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Shl, Shr, Sub};

impl Formula {
    /// The formula as a part that varies, if there is one, plus a constant. Conversions around it
    /// are left out.
    pub fn split(&self) -> (Option<&Self>, i128) {
        match self.bare().kind() {
            Constant(value) => (None, *value),
            Binary(op @ (Add | Sub), a, b) => match (a.as_constant(), op, b.as_constant()) {
                (_, Add, Some(n)) => (Some(a), n),
                (_, Sub, Some(n)) => (Some(a), n.saturating_neg()),
                (Some(n), Add, _) => (Some(b), n),
                _ => (Some(self), 0),
            },
            _ => (Some(self), 0),
        }
    }

    /// `self + extra`, with the constants gathered if no conversion lies between them.
    pub(crate) fn plus(&self, extra: i128) -> Self {
        let (base, own) = if self.bare() == self { self.split() } else { (Some(self), 0) };
        match (base, own.saturating_add(extra)) {
            (None, sum) => sum.into(),
            (Some(base), sum @ ..0) => base.binary(Sub, sum.saturating_neg()),
            (Some(base), sum) => base.binary(Add, sum),
        }
    }

    /// Reads a comparison as `side op bound`, where the bound passes `is_bound`.
    pub fn compared(&self, is_bound: impl Fn(&Self) -> bool) -> Option<(&Self, BinaryOp, &Self)> {
        let Binary(op, a, b) = self.bare().kind() else { return None };
        let mirrored = match op {
            Lt => Gt,
            Gt => Lt,
            Le => Ge,
            Ge => Le,
            Eq | Ne => *op,
            _ => return None,
        };
        if is_bound(b) { Some((a, *op, b)) } else { is_bound(a).then_some((b, mirrored, a)) }
    }
}

/// Whether a higher id or turn never gives a lower value, as long as no factor is negative. With
/// `may_fall`, it is enough that each moves the value one way.
pub(super) fn rises(formula: &Formula, may_fall: bool) -> bool {
    match formula.bare().kind() {
        FormulaKind::Id(_) | FormulaKind::Turn(_) => true,
        FormulaKind::Named(_, value) => rises(value, may_fall),
        Binary(Add | Mul, a, b) | FormulaKind::Min(a, b) | FormulaKind::Max(a, b) => {
            rises(a, may_fall) && rises(b, may_fall)
        }
        Binary(Sub, a, b) if may_fall => rises(a, true) && rises(b, true),
        Binary(Sub | Div | Shl | Shr, a, b) => rises(a, may_fall) && b.is_uniform(),
        _ => formula.is_uniform(),
    }
}

/// Reads a guard as `id op bound`.
pub(super) fn compared_id(guard: &Formula) -> Option<(Id, BinaryOp, Formula)> {
    let (side, op, bound) = guard.compared(Formula::is_uniform)?;
    let (id, bound) = isolate(side, op, bound.clone())?;
    Some((id, op, bound))
}

/// Moves all but the id from one side of the comparison `op` over to the `bound`.
fn isolate(side: &Formula, op: BinaryOp, bound: Formula) -> Option<(Id, Formula)> {
    let (operator, a, b) = match side.bare().kind() {
        FormulaKind::Id(id) => return Some((*id, bound)),
        Binary(operator, a, b) => (*operator, a, b),
        _ => return None,
    };
    let (rest, moved) =
        if a.is_uniform() && matches!(operator, Add | Mul) { (b, a) } else { (a, b) };
    let divided = |factor: i128| {
        let rounding = if matches!(op, Lt | Ge) { factor - 1 } else { 0 };
        bound.plus(rounding).binary(Div, factor)
    };
    let bound = match (operator, moved.as_constant()) {
        _ if !moved.is_uniform() => return None,
        (Add, _) => bound.binary(Sub, moved.clone()),
        (Sub, _) => bound.binary(Add, moved.clone()),
        (Mul, Some(factor @ 1..)) => divided(factor),
        (Shl, Some(bits @ 0..32)) => divided(1 << bits),
        _ => return None,
    };
    isolate(rest, op, bound)
}

/// The value that a guard such as `y * width + x < n` keeps `index` below, where the two differ
/// only by a constant.
pub(super) fn ceiling(guard: &Formula, index: &Formula) -> Option<Formula> {
    let (side, op @ (Lt | Le), bound) = guard.compared(Formula::is_uniform)? else {
        return None;
    };
    let ((base, extra), (own_base, own_extra)) = (side.split(), index.split());
    let extra = own_extra.checked_sub(extra)?.checked_add((op == Le).into())?;
    (base?.bare() == own_base?.bare()).then(|| bound.plus(extra))
}
