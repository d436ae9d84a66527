//! The value of an `#if`, where every integer has 64 bits and every remaining name is zero.

use super::Preprocessor;
use crate::number::{BinaryOp, Number, Scalar, UnaryOp, arithmetic, literal};
use crate::symbol::sym;
use crate::syntax::{Expr, ExprKind, Link, Parsed, Stop};
use crate::token::Token;

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub number: i128,
    scalar: Scalar,
    /// Whether a device may compute another.
    pub is_dependent: bool,
}

impl Value {
    fn long(number: i128, is_dependent: bool) -> Self {
        Self { number, scalar: Scalar::Long, is_dependent }
    }
}

impl Preprocessor<'_> {
    /// In an operand that is not live, arithmetic cannot fail.
    pub(super) fn value(&mut self, expr: &Expr, tokens: &[Token], is_live: bool) -> Parsed<Value> {
        let at = expr.tokens.start;
        let text = self.names.text(tokens[at].text);
        let not_integer = || {
            Stop::unsure(
                at,
                format!("expected an integer, found `{}`", crate::diagnostic::excerpt(text)),
            )
        };
        let mut value = match &expr.kind {
            ExprKind::Number(_) => match literal::integer(text, true) {
                Some((Number::Integer(number), scalar)) => {
                    Value { number, scalar, is_dependent: false }
                }
                _ => return Err(not_integer()),
            },
            ExprKind::Char(_) => {
                Value::long(literal::character(text).ok_or_else(not_integer)?, false)
            }
            // `true` is a keyword in OpenCL C, and clang lets it be 1 here.
            &ExprKind::Name(name) => {
                Value::long((name == sym::TRUE).into(), self.is_defined(name).is_dependent)
            }
            ExprKind::Parens(inner) => self.value(inner, tokens, is_live)?,
            &ExprKind::Unary(op, ref operand) => {
                let operand = self.value(operand, tokens, is_live)?;
                let number = arithmetic::unary(op, Number::Integer(operand.number), operand.scalar);
                let scalar = if op == UnaryOp::Not { Scalar::Long } else { operand.scalar };
                Value {
                    number: number.and_then(Number::as_integer).unwrap_or(0),
                    scalar,
                    ..operand
                }
            }
            ExprKind::Chain(first, links) => {
                let first = self.value(first, tokens, is_live)?;
                links.iter().try_fold(first, |left, link| self.link(left, link, tokens, is_live))?
            }
            ExprKind::Comma(operands) => {
                operands.iter().try_fold(Value::long(0, false), |_, operand| {
                    self.value(operand, tokens, is_live)
                })?
            }
            ExprKind::Conditional { condition, yes: Some(yes), no } => {
                self.choice([condition, yes, no], tokens, is_live)?
            }
            ExprKind::Call(..) => {
                let help = match tokens[at].text {
                    sym::SIZEOF => "the preprocessor knows no types: use `_Static_assert`",
                    _ => "define it first, or include the header that does",
                };
                return Err(Stop::certain(
                    at,
                    format!("`{text}` is not a function-like macro"),
                    help,
                ));
            }
            _ => return Err(Stop::unsure(at, "the preprocessor cannot work this out")),
        };
        if !matches!(expr.kind, ExprKind::Chain(..) | ExprKind::Conditional { .. }) {
            value.is_dependent |= tokens[at].is_device_dependent();
        }
        Ok(value)
    }

    fn choice(
        &mut self,
        [condition, yes, no]: [&Expr; 3],
        tokens: &[Token],
        is_live: bool,
    ) -> Parsed<Value> {
        let condition = self.value(condition, tokens, is_live)?;
        let holds = condition.number != 0;
        let (yes, no) = (
            self.value(yes, tokens, is_live && holds)?,
            self.value(no, tokens, is_live && !holds)?,
        );
        let (chosen, scalar) =
            (if holds { yes } else { no }, arithmetic::common_type(yes.scalar, no.scalar));
        let is_dependent = chosen.is_dependent || condition.is_dependent;
        Ok(Value { number: arithmetic::wrap(chosen.number, scalar), scalar, is_dependent })
    }

    fn link(
        &mut self,
        left: Value,
        &Link { op, at, ref operand }: &Link,
        tokens: &[Token],
        is_live: bool,
    ) -> Parsed<Value> {
        let decides = |value: Value| op.is_logical() && (value.number != 0) == (op == BinaryOp::Or);
        let right = self.value(operand, tokens, is_live && !decides(left))?;
        let within = if op.is_shift() {
            left.scalar
        } else {
            arithmetic::common_type(left.scalar, right.scalar)
        };
        let [a, b] = [left, right].map(|value| arithmetic::wrap(value.number, within));
        let number = match arithmetic::on_integers(op, a, b, within) {
            None if is_live => return Err(Stop::certain(at, "division by zero", "")),
            number => number.unwrap_or(0),
        };
        // An operand that decides the result on every device makes the other one irrelevant.
        let is_decided =
            [left, right].into_iter().any(|value| decides(value) && !value.is_dependent);
        Ok(Value {
            number,
            scalar: if op.is_comparison() || op.is_logical() { Scalar::Long } else { within },
            is_dependent: !is_decided && (left.is_dependent || right.is_dependent)
                || tokens[at].is_device_dependent(),
        })
    }
}
