//! The least and the greatest value that an integer can have.

use crate::number::arithmetic;
use crate::{BinaryOp, Scalar};

/// Beyond this an end counts as infinite, which leaves room to add two ends.
const LARGE: i128 = 1 << 120;

/// An interval with both ends. `i128::MIN` and `i128::MAX` stand for no end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub const ANY: Self = Self { low: i128::MIN, high: i128::MAX };
    pub const TRUTH: Self = Self { low: 0, high: 1 };

    pub fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -LARGE { i128::MIN } else { low.min(LARGE) },
            high: if high > LARGE { i128::MAX } else { high.max(-LARGE) },
        }
    }

    pub fn only(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn of(scalar: Scalar) -> Self {
        let (low, high) = arithmetic::range(scalar);
        Self { low, high }
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub fn max(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.max(other.high) }
    }

    /// The range after a conversion to `scalar`.
    pub fn wrapped(self, scalar: Scalar) -> Self {
        if self.is_within(Self::of(scalar)) { self } else { Self::of(scalar) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.low.saturating_add(other.low), self.high.saturating_add(other.high))
    }

    pub fn times(self, other: Self) -> Self {
        let (a, b) = (self.low.saturating_mul(other.low), self.low.saturating_mul(other.high));
        let (c, d) = (self.high.saturating_mul(other.low), self.high.saturating_mul(other.high));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }

    fn negative(self) -> Self {
        Self::new(self.high.saturating_neg(), self.low.saturating_neg())
    }

    fn magnitude(self) -> i128 {
        self.low.saturating_abs().max(self.high.saturating_abs())
    }

    /// The range of `self op other` in exact integers, where that is defined.
    pub fn apply(self, op: BinaryOp, other: Self) -> Self {
        let is_count = other.is_within(Self { low: 0, high: 63 });
        match op {
            BinaryOp::Add => self.plus(other),
            BinaryOp::Sub => self.plus(other.negative()),
            BinaryOp::Mul => self.times(other),
            BinaryOp::Shl if is_count => self.times(Self::new(1 << other.low, 1 << other.high)),
            _ if op.is_comparison() || op.is_logical() => Self::TRUTH,
            _ if self.magnitude() > LARGE => Self::ANY,
            BinaryOp::Shr if is_count => Self::new(
                (self.low >> other.low).min(self.low >> other.high),
                (self.high >> other.low).max(self.high >> other.high),
            ),
            BinaryOp::Div if other.low >= 0 => {
                let (least, most) = (other.low.max(1), other.high.max(1));
                let low = (self.low / least).min(self.low / most);
                Self::new(low, (self.high / least).max(self.high / most))
            }
            BinaryOp::Div => Self::new(-self.magnitude(), self.magnitude()),
            BinaryOp::Rem => {
                let most = (other.magnitude() - 1).max(0);
                Self::new(self.low.clamp(-most, 0), self.high.clamp(0, most))
            }
            BinaryOp::BitAnd if self.low >= 0 || other.low >= 0 => {
                let limit = |side: Self| if side.low >= 0 { side.high } else { i128::MAX };
                Self::new(0, limit(self).min(limit(other)))
            }
            BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor if other.magnitude() <= LARGE => {
                let both = self.hull(other);
                let ones = i128::MAX >> (both.high.max(!both.low).leading_zeros() - 1);
                Self::new(if both.low >= 0 { 0 } else { !ones }, ones)
            }
            _ => Self::ANY,
        }
    }
}
