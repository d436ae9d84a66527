//! Constant expressions. Each node is folded when it is added, so nothing here recurses.

use super::Typer;
use super::types::Class;
use crate::number::{BinaryOp, Number, Scalar, arithmetic};
use crate::syntax::{self, Stop};
use crate::tree::{AddressSpace, Conversion, ExprId, ExprKind, TyId};

/// The value of a constant expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Value {
    pub number: Number,
    /// The type that C gives it.
    pub scalar: Scalar,
    /// Whether a device may compute another value.
    pub device_dependent: bool,
}

impl Typer<'_> {
    /// The value of an expression that has to be constant, if it can be worked out. Only a certain
    /// error is reported.
    pub(super) fn constant(&mut self, written: &syntax::Expr) -> Option<Value> {
        let (first, depth) = (self.tree.expressions.len(), self.depth);
        let was_constant = std::mem::replace(&mut self.is_constant, true);
        let typed = self.value(written);
        (self.is_constant, self.depth) = (was_constant, depth);
        let value = match typed {
            Ok(id) => match (self.tree.constant(id), self.class_of(id)) {
                (Some(number), Class::Scalar(scalar)) => {
                    Some(Value { number, scalar, device_dependent: self.tree[id].device_dependent })
                }
                _ if self.divides_by_zero(first) && !self.tree[id].device_dependent => {
                    self.report(*Stop::certain(written.tokens.start, "division by zero", ""));
                    None
                }
                _ => None,
            },
            Err(stop) => {
                if stop.is_certain {
                    self.report(*stop);
                }
                None
            }
        };
        // Whatever else a constant declares, such as a struct's members, holds no expression.
        if self.faults.is_none() {
            self.tree.expressions.truncate(first);
        }
        value
    }

    pub(super) fn integer(&mut self, written: &syntax::Expr) -> Option<i128> {
        self.constant(written)?.number.as_integer()
    }

    /// Types what may be a constant or mere words, such as an attribute's argument.
    pub(super) fn quiet_constant(&mut self, written: &syntax::Expr) -> Option<ExprId> {
        let (unread, depth) = (self.unread.take(), self.depth);
        let was_speculative = std::mem::replace(&mut self.is_speculative, true);
        let was_constant = std::mem::replace(&mut self.is_constant, true);
        let typed = self
            .in_code(&written.tokens, |typer| typer.value(written))
            .ok()
            .filter(|_| self.unread.is_none());
        (self.is_speculative, self.is_constant, self.unread, self.depth) =
            (was_speculative, was_constant, unread, depth);
        typed.filter(|&id| self.tree.constant(id).is_some())
    }

    /// Whether one of the nodes from `first` on divides by zero, and none may skip that.
    fn divides_by_zero(&self, first: usize) -> bool {
        let kinds = || self.tree.expressions[first..].iter().map(|node| &node.kind);
        let divides = |kind: &ExprKind| {
            matches!(*kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor)
                if self.tree.constant(divisor) == Some(Number::Integer(0)))
        };
        let skips = |kind: &ExprKind| {
            matches!(
                kind,
                ExprKind::Conditional { .. } | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
            )
        };
        kinds().any(divides) && !kinds().any(skips)
    }

    /// The bits of a new node's value, if it is constant.
    pub(super) fn fold(&mut self, kind: &ExprKind, ty: TyId) -> Option<u64> {
        let Class::Scalar(scalar) = self.class(ty) else {
            return None;
        };
        let number = match *kind {
            ExprKind::Literal(number, _) | ExprKind::Constant(_, Some(number)) => number,
            ExprKind::Query(_, Some(answer)) => Number::Integer(answer.into()),
            ExprKind::Unary(op, operand) => {
                arithmetic::unary(op, self.tree.constant(operand)?, scalar)?
            }
            ExprKind::Binary(op, left, right) => match self.tree.constant(left)? {
                decided if op.is_logical() && decided.is_true() == (op == BinaryOp::Or) => {
                    Number::Integer(decided.is_true().into())
                }
                left => arithmetic::binary(op, left, self.tree.constant(right)?, scalar)?,
            },
            ExprKind::Conditional { condition, yes, no } => {
                let holds = self.tree.constant(condition)?.is_true();
                let chosen = if holds { yes.unwrap_or(condition) } else { no };
                arithmetic::convert(self.tree.constant(chosen)?, scalar)?
            }
            ExprKind::Implicit(Conversion::Load, source) => self.loaded_constant(source, scalar)?,
            ExprKind::Implicit(_, operand) | ExprKind::Cast(_, operand) => {
                match self.tree[operand].kind {
                    // This takes in a `long long`, which has no value of its own.
                    ExprKind::Literal(number, _) => arithmetic::convert(number, scalar)?,
                    _ => arithmetic::convert(self.tree.constant(operand)?, scalar)?,
                }
            }
            _ => return None,
        };
        Some(match number {
            Number::Integer(number) => number as u64,
            Number::Float(number) => number.to_bits(),
        })
    }

    fn loaded_constant(&mut self, source: ExprId, scalar: Scalar) -> Option<Number> {
        let ExprKind::Variable(id) = self.tree.expressions.as_slice()[source.0 as usize].kind
        else {
            return None;
        };
        let ty = self.ty(self.type_of(source));
        if ty.is_volatile || !ty.is_const && !matches!(ty.space, Some(AddressSpace::Constant)) {
            return None;
        }
        let mut init = self.tree[id].init?;
        if let ExprKind::List(items) = &self.tree[init].kind {
            init = items.first()?.value;
        }
        let number = arithmetic::convert(self.tree.constant(init)?, scalar)?;
        if self.tree[init].device_dependent {
            self.depend(true);
            self.tree.expressions[source.0 as usize].device_dependent = true;
        }
        Some(number)
    }
}
