//! OpenCL C's conversions and operators on scalars.

use std::cmp::Ordering;

use super::{BinaryOp, Number, Scalar, UnaryOp};

/// The least and the greatest value of an integer type.
pub const fn range(scalar: Scalar) -> (i128, i128) {
    let bits = 8 * scalar.size() as u32;
    match scalar {
        Scalar::Bool => (0, 1),
        _ if scalar.is_signed() => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        _ => (0, (1 << bits) - 1),
    }
}

/// Whether an integer type holds `number`.
pub const fn fits(number: i128, scalar: Scalar) -> bool {
    wrap(number, scalar) == number
}

/// An integer converted to an integer type.
#[inline]
pub const fn wrap(number: i128, scalar: Scalar) -> i128 {
    match scalar {
        Scalar::Bool => (number != 0) as i128,
        Scalar::Char => number as i8 as i128,
        Scalar::Uchar => number as u8 as i128,
        Scalar::Short => number as i16 as i128,
        Scalar::Ushort => number as u16 as i128,
        Scalar::Int => number as i32 as i128,
        Scalar::Uint => number as u32 as i128,
        Scalar::Long => number as i64 as i128,
        _ => number as u64 as i128,
    }
}

/// The nearest value that a floating-point type holds.
pub(super) fn round(number: f64, scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Float => f64::from(number as f32),
        Scalar::Half if number.abs() >= 65520.0 => f64::INFINITY.copysign(number),
        Scalar::Half if number.is_finite() => {
            let exponent = ((number.to_bits() >> 52) & 0x7ff) as i32 - 1023;
            let step = 2f64.powi(exponent.max(-14) - 10);
            (number / step).round_ties_even() * step
        }
        _ => number,
    }
}

/// The integer promotions.
pub const fn promoted(scalar: Scalar) -> Scalar {
    if scalar.size() < 4 && !scalar.is_float() { Scalar::Int } else { scalar }
}

/// The usual arithmetic conversions.
pub const fn common_type(left: Scalar, right: Scalar) -> Scalar {
    // The variants are in rising order of rank.
    promoted(if left as u8 > right as u8 { left } else { right })
}

/// A cast. `None` for a float that the integer type cannot hold, where devices differ.
pub fn convert(number: Number, to: Scalar) -> Option<Number> {
    Some(match (number, to) {
        (_, Scalar::Bool) => Number::Integer(number.is_true().into()),
        (Number::Integer(number), Scalar::Float) => Number::Float(f64::from(number as f32)),
        (Number::Integer(number), _) if to.is_float() => Number::Float(round(number as f64, to)),
        (Number::Integer(number), _) => Number::Integer(wrap(number, to)),
        (Number::Float(number), _) if to.is_float() => Number::Float(round(number, to)),
        (Number::Float(number), _) if number.is_nan() || !fits(number as i128, to) => return None,
        (Number::Float(number), _) => Number::Integer(number as i128),
    })
}

/// An operator on a value that is already promoted to `scalar`. `None` for `~` on a float.
pub fn unary(op: UnaryOp, number: Number, scalar: Scalar) -> Option<Number> {
    Some(match (op, number) {
        (UnaryOp::Plus, _) => number,
        (UnaryOp::Not, _) => Number::Integer((!number.is_true()).into()),
        (UnaryOp::Minus, Number::Integer(number)) => Number::Integer(wrap(-number, scalar)),
        (UnaryOp::Minus, Number::Float(number)) => Number::Float(-number),
        (UnaryOp::Complement, Number::Integer(number)) => Number::Integer(wrap(!number, scalar)),
        (UnaryOp::Complement, Number::Float(_)) => return None,
    })
}

/// An operator on values that are already converted to `scalar`; a shift's count and the operands
/// of `&&` and `||` need not be. `None` for an integer divided by zero, or a float where the
/// operator needs integers.
pub fn binary(op: BinaryOp, left: Number, right: Number, scalar: Scalar) -> Option<Number> {
    let truth = |holds: bool| Some(Number::Integer(holds.into()));
    match (op, left, right) {
        (BinaryOp::And, ..) => truth(left.is_true() && right.is_true()),
        (BinaryOp::Or, ..) => truth(left.is_true() || right.is_true()),
        (_, Number::Integer(a), Number::Integer(b)) => {
            on_integers(op, a, b, scalar).map(Number::Integer)
        }
        (_, Number::Float(a), Number::Float(b)) => {
            let exact = match op {
                BinaryOp::Add => a + b,
                BinaryOp::Sub => a - b,
                BinaryOp::Mul => a * b,
                BinaryOp::Div => a / b,
                _ if op.is_comparison() => return truth(compare(op, a.partial_cmp(&b))),
                _ => return None,
            };
            Some(Number::Float(round(exact, scalar)))
        }
        _ => None,
    }
}

/// As [`binary`], for integers. A signed result wraps.
#[inline]
pub fn on_integers(op: BinaryOp, a: i128, b: i128, scalar: Scalar) -> Option<i128> {
    // OpenCL C takes a shift count modulo the width.
    let count = b as u32 & (8 * scalar.size() as u32 - 1);
    let exact = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::Shl => a << count,
        BinaryOp::Shr => a >> count,
        BinaryOp::BitAnd => a & b,
        BinaryOp::BitOr => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::And => (a != 0 && b != 0).into(),
        BinaryOp::Or => (a != 0 || b != 0).into(),
        _ => compare(op, Some(a.cmp(&b))).into(),
    };
    Some(wrap(exact, scalar))
}

fn compare(op: BinaryOp, order: Option<Ordering>) -> bool {
    match op {
        BinaryOp::Eq => order.is_some_and(Ordering::is_eq),
        BinaryOp::Lt => order.is_some_and(Ordering::is_lt),
        BinaryOp::Gt => order.is_some_and(Ordering::is_gt),
        BinaryOp::Le => order.is_some_and(Ordering::is_le),
        BinaryOp::Ge => order.is_some_and(Ordering::is_ge),
        _ => !order.is_some_and(Ordering::is_eq),
    }
}
