//! C's operators on integers, as formulas: the exact result, and then the type's width.

use super::Walk;
use super::value::Value;
use crate::BinaryOp::{self, Add, And, BitAnd, BitOr, Div, Ge, Mul, Ne, Or, Rem, Shl, Shr, Sub};
use crate::analysis::trace::Subject;
use crate::contract::{Formula, FormulaKind, Id, IdKind, Range};
use crate::tree::{ExprId, TyId};
use crate::{ObligationKind, Scalar, Term};

/// A value with its type; one with none is an integer that stands for every lane.
pub(super) type Operand<'v> = (&'v Value, Option<TyId>);

impl Walk<'_, '_> {
    /// `a op b` in the type `ty`, as `expr` works it out.
    pub fn arithmetic(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        a: Operand,
        b: Operand,
        ty: TyId,
    ) -> Value {
        self.by_lanes(ty, |walk, scalar, at| {
            let [a, b] = [a, b].map(|operand| match operand {
                (Value::Integer(formula), None) => formula.clone(),
                (value, own) => walk.lane(value, own.unwrap_or(ty), at),
            });
            let (result, is_defined) = walk.operate(op, &a, &b, scalar);
            if let Some(goal) = is_defined.filter(|_| walk.trace.is_some()) {
                walk.oblige(
                    expr,
                    ObligationKind::Arithmetic,
                    goal,
                    Subject::Number(result.clone()),
                );
            }
            result
        })
    }

    /// The result, and for an operation that C leaves undefined in places, when it is defined.
    fn operate(
        &mut self,
        op: BinaryOp,
        a: &Formula,
        b: &Formula,
        scalar: Scalar,
    ) -> (Formula, Option<Formula>) {
        let is_truth = |formula: &Formula| formula.range().is_within(Range::TRUTH);
        match op {
            Add | Sub | Mul => {
                let exact = a.binary(op, b.clone());
                let result =
                    self.flattened(&exact, scalar).unwrap_or_else(|| exact.wrapped(scalar));
                let may_overflow = scalar.is_signed() && self.trace.is_some();
                (result, may_overflow.then(|| exact.lies_in(Range::of(scalar))))
            }
            Div | Rem => {
                // A negative divisor is safe for all but the least dividend; only constants say so.
                let is_safe = match b.as_constant() {
                    Some(divisor) => i128::from(divisor != 0 && divisor != -1).into(),
                    None if b.range().low > 0 => 1_i128.into(),
                    None => b.binary(Ge, 1_i128),
                };
                let is_defined =
                    if b.range().low > 0 { 1_i128.into() } else { b.binary(Ne, 0_i128) };
                let number = self.undefined_number();
                let result = a.binary(op, b.clone()).wrapped(scalar);
                (result.provided(is_defined, scalar, number), Some(is_safe))
            }
            Shl | Shr => {
                let mask = i128::from(8 * scalar.size()) - 1;
                let is_small = b.range().is_within(Range::new(0, mask));
                let count = if is_small { b.clone() } else { b.binary(BitAnd, mask) };
                (a.binary(op, count).wrapped(scalar), None)
            }
            BitAnd | BitOr if is_truth(a) && is_truth(b) => {
                (a.binary(if op == BitAnd { And } else { Or }, b.clone()), None)
            }
            _ => (a.binary(op, b.clone()).wrapped(scalar), None),
        }
    }

    /// Makes one id of `group id * local size + local id`, so that a guard can limit it.
    fn flattened(&mut self, sum: &Formula, scalar: Scalar) -> Option<Formula> {
        let id = Id { kind: IdKind::Flat, dimension: flat_dimension(sum)? };
        let flat = Formula::new(FormulaKind::Id(id));
        // While the sum fits the narrowest type on the way, so does each part that counts.
        let mut fits = Range::of(scalar);
        let mut is_modular = true;
        sum.visit(&mut |part| match part.kind() {
            FormulaKind::Wrap(inner, _) => {
                fits.high = fits.high.min(Range::of(*inner).high);
                is_modular &= inner.size() >= scalar.size();
            }
            FormulaKind::Provided { .. } => {
                (fits.high, is_modular) = (fits.high.min(1 << 23) - 1, false)
            }
            _ => {}
        });
        let number = self.undefined_number();
        let result = match is_modular {
            true => flat.wrapped(scalar),
            false => flat.clone().provided(flat.lies_in(fits), scalar, number),
        };
        if let Some(trace) = &mut self.trace {
            trace.shorthands.insert(result.clone(), sum.clone());
        }
        Some(result)
    }
}

fn flat_dimension(sum: &Formula) -> Option<u8> {
    fn both_orders(formula: &Formula, wanted: BinaryOp) -> Option<[[&FormulaKind; 2]; 2]> {
        let FormulaKind::Binary(op, a, b) = formula.bare().kind() else { return None };
        let (a, b) = (a.bare().kind(), b.bare().kind());
        (*op == wanted).then_some([[a, b], [b, a]])
    }
    let FormulaKind::Binary(Add, a, b) = sum.kind() else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(product, local)| {
        let &FormulaKind::Id(Id { kind: IdKind::Local, dimension }) = local.bare().kind() else {
            return None;
        };
        let is_start = |[group, size]: [&FormulaKind; 2]| {
            *group == FormulaKind::Id(Id { kind: IdKind::Group, dimension })
                && matches!(size, FormulaKind::Term(term, _) if *term == Term::LocalSize(Some(dimension)))
        };
        both_orders(product, Mul)?.into_iter().any(is_start).then_some(dimension)
    })
}
