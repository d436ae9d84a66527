//! OpenCL C's conversions and operators on scalar constants.

use std::cmp::Ordering;

use crate::declare::Value;
use crate::symbol::{Symbol, sym};
use crate::{Number, Scalar};

/// Whether an integer type holds `number`.
pub(crate) fn fits(number: i128, scalar: Scalar) -> bool {
    wrap(number, scalar) == number
}

fn wrap(number: i128, scalar: Scalar) -> i128 {
    let unused = 128 - 8 * scalar.size() as u32;
    if scalar.is_signed() {
        (number << unused) >> unused
    } else {
        ((number as u128) << unused >> unused) as i128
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

/// A cast.
pub(crate) fn convert(value: Value, scalar: Scalar) -> Value {
    let number = match (value.number, scalar.is_float()) {
        _ if matches!(scalar, Scalar::Bool) => Number::Integer(value.is_true().into()),
        (Number::Integer(number), false) => Number::Integer(wrap(number, scalar)),
        (Number::Float(number), false) => Number::Integer(wrap(number as i128, scalar)),
        (Number::Integer(number), true) if matches!(scalar, Scalar::Float) => {
            Number::Float(f64::from(number as f32))
        }
        (Number::Integer(number), true) => Number::Float(round(number as f64, scalar)),
        (Number::Float(number), true) => Number::Float(round(number, scalar)),
    };
    // Each device has its own answer for a float that the integer type cannot hold.
    let overflows = matches!(
        (value.number, number),
        (Number::Float(from), Number::Integer(to))
            if scalar != Scalar::Bool && from.trunc() != to as f64
    );
    Value { number, scalar, device_dependent: value.device_dependent || overflows }
}

/// The usual arithmetic conversions.
pub(super) fn common_type(left: Scalar, right: Scalar) -> Scalar {
    const RISING: [Scalar; 7] = [
        Scalar::Int,
        Scalar::Uint,
        Scalar::Long,
        Scalar::Ulong,
        Scalar::Half,
        Scalar::Float,
        Scalar::Double,
    ];
    let mut rank = RISING.len() - 1;
    while rank > 0 && RISING[rank] as u8 != left as u8 && RISING[rank] as u8 != right as u8 {
        rank -= 1;
    }
    RISING[rank]
}

fn truth(holds: bool, device_dependent: bool) -> Value {
    Value { device_dependent, ..Value::integer(holds as i128, Scalar::Int) }
}

/// `None` for `~` on a float.
pub(super) fn unary(operator: Symbol, value: Value) -> Option<Value> {
    let mut value = convert(value, common_type(value.scalar, value.scalar));
    value.number = match (operator, value.number) {
        (sym::BANG, _) => return Some(truth(!value.is_true(), value.device_dependent)),
        (sym::MINUS, Number::Integer(number)) => Number::Integer(wrap(-number, value.scalar)),
        (sym::MINUS, Number::Float(number)) => Number::Float(-number),
        (sym::TILDE, Number::Integer(number)) => Number::Integer(wrap(!number, value.scalar)),
        (sym::TILDE, Number::Float(_)) => return None,
        (_, number) => number,
    };
    Some(value)
}

pub(super) fn binary(operator: Symbol, left: Value, right: Value) -> Result<Value, &'static str> {
    let device_dependent = left.device_dependent || right.device_dependent;
    let scalar = match operator {
        sym::AND | sym::OR => return Ok(logical(operator == sym::OR, left, right)),
        sym::SHL | sym::SHR if !right.scalar.is_float() => common_type(left.scalar, left.scalar),
        _ => common_type(left.scalar, right.scalar),
    };
    let operands = (convert(left, scalar).number, convert(right, scalar).number);
    let order = match operands {
        (Number::Integer(a), Number::Integer(b)) => Some(a.cmp(&b)),
        (Number::Float(a), Number::Float(b)) => a.partial_cmp(&b),
        _ => None,
    };
    if let Some(holds) = compare(operator, order) {
        return Ok(truth(holds, device_dependent));
    }
    let number = match operands {
        (Number::Integer(a), Number::Integer(b)) => {
            Number::Integer(wrap(on_integers(operator, a, b, scalar)?, scalar))
        }
        (Number::Float(a), Number::Float(b)) => {
            Number::Float(round(on_floats(operator, a, b)?, scalar))
        }
        _ => return Err(NEEDS_INTEGERS),
    };
    Ok(Value { number, scalar, device_dependent })
}

const NEEDS_INTEGERS: &str = "this operator needs integers";

/// An operand that decides the result on every device makes the other one irrelevant.
fn logical(deciding: bool, left: Value, right: Value) -> Value {
    let decides = |value: Value| value.is_true() == deciding;
    let is_settled = [left, right].iter().any(|&value| decides(value) && !value.device_dependent);
    truth(
        (decides(left) || decides(right)) == deciding,
        !is_settled && (left.device_dependent || right.device_dependent),
    )
}

fn compare(operator: Symbol, order: Option<Ordering>) -> Option<bool> {
    Some(match operator {
        sym::EQ => order.is_some_and(Ordering::is_eq),
        sym::NE => !order.is_some_and(Ordering::is_eq),
        sym::LT => order.is_some_and(Ordering::is_lt),
        sym::GT => order.is_some_and(Ordering::is_gt),
        sym::LE => order.is_some_and(Ordering::is_le),
        sym::GE => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

fn on_integers(operator: Symbol, a: i128, b: i128, scalar: Scalar) -> Result<i128, &'static str> {
    // OpenCL C takes a shift count modulo the width.
    let count = b as u32 & (8 * scalar.size() as u32 - 1);
    Ok(match operator {
        sym::SLASH | sym::PERCENT if b == 0 => return Err("division by zero"),
        sym::PLUS => a + b,
        sym::MINUS => a - b,
        sym::STAR => a.wrapping_mul(b),
        sym::SLASH => a / b,
        sym::PERCENT => a % b,
        sym::SHL => a << count,
        sym::SHR => a >> count,
        sym::AMP => a & b,
        sym::PIPE => a | b,
        _ => a ^ b,
    })
}

fn on_floats(operator: Symbol, a: f64, b: f64) -> Result<f64, &'static str> {
    match operator {
        sym::PLUS => Ok(a + b),
        sym::MINUS => Ok(a - b),
        sym::STAR => Ok(a * b),
        sym::SLASH => Ok(a / b),
        _ => Err(NEEDS_INTEGERS),
    }
}
