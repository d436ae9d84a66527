//! One number, from text and to text, with nothing lost either way.

use std::fmt::Write;
use std::ops::RangeInclusive;

use clinch::bytemuck::pod_read_unaligned;
use clinch::dynamic::Scalar;
use clinch::half::f16;

use super::flat::Number;
use crate::output::quoted;

/// Appends the number that `word` spells to `packed`. A fault is worded to follow the word.
pub fn parse(word: &str, number: &Number, packed: &mut Vec<u8>) -> Result<(), String> {
    match number.scalar.is_float() {
        true => push_float(word, number.scalar, packed),
        false => push_integer(word, number, packed),
    }
}

fn not_a_number(word: &str) -> String {
    if word.contains(char::is_whitespace) || word.contains(';') {
        "is not one number; put commas between numbers".to_owned()
    } else {
        "is not a number; write one as in 42, -1.5, 2e-3 or 0xff".to_owned()
    }
}

fn push_integer(word: &str, number: &Number, packed: &mut Vec<u8>) -> Result<(), String> {
    let (name, range) = (number.scalar.name(), range(number.scalar));
    let named = number.names.iter().find(|(name, _)| *name == word);
    let value = match (named, word, number.scalar) {
        (Some(&(_, value)), ..) => value,
        (_, "false", Scalar::Bool) => 0,
        (_, "true", Scalar::Bool) => 1,
        _ => match hexadecimal(word).map(Some).or_else(|| decimal(word)) {
            Some(Some(value)) => value,
            _ if word.parse::<f64>().is_ok() => {
                return Err(format!("is not a whole number, as `{name}` needs"));
            }
            _ if number.names.is_empty() => return Err(not_a_number(word)),
            _ => {
                let names = quoted(number.names.iter().map(|(name, _)| name));
                return Err(format!("is neither a number nor one of {names}"));
            }
        },
    };
    if !range.contains(&value) {
        let (least, most) = range.into_inner();
        return Err(format!("is outside the range of `{name}`, {least} to {most}"));
    }
    match number.size() {
        1 => packed.push(value as u8),
        2 => packed.extend((value as u16).to_ne_bytes()),
        4 => packed.extend((value as u32).to_ne_bytes()),
        _ => packed.extend((value as u64).to_ne_bytes()),
    }
    Ok(())
}

fn range(scalar: Scalar) -> RangeInclusive<i128> {
    let values = 1i128 << (8 * scalar.size());
    match scalar {
        Scalar::Bool => 0..=1,
        _ if scalar.is_signed() => -values / 2..=values / 2 - 1,
        _ => 0..=values - 1,
    }
}

fn split_sign(word: &str) -> (i128, &str) {
    match word.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, word.strip_prefix('+').unwrap_or(word)),
    }
}

/// The value of some digits. One that is too large for any type saturates.
fn digits(text: &str, radix: u32) -> Option<i128> {
    let push = |value: i128, digit: char| {
        let digit = digit.to_digit(radix)?.into();
        Some(value.saturating_mul(radix.into()).saturating_add(digit))
    };
    text.chars().try_fold(0, push).filter(|_| !text.is_empty())
}

fn hexadecimal(word: &str) -> Option<i128> {
    let (sign, rest) = split_sign(word);
    let rest = rest.strip_prefix("0x").or_else(|| rest.strip_prefix("0X"))?;
    Some(sign * digits(rest, 16)?)
}

/// Reads `12`, `12.0` or `1.2e1` exactly. The inner `None` is a number that is not whole.
fn decimal(word: &str) -> Option<Option<i128>> {
    let (sign, rest) = split_sign(word);
    let (mantissa, exponent) = rest.split_once(['e', 'E']).unwrap_or((rest, "0"));
    let (exponent_sign, exponent) = split_sign(exponent);
    let exponent = exponent_sign * digits(exponent, 10)?.min(i64::MAX.into());
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{whole}{fraction}");
    if digits(&all, 10)? == 0 {
        return Some(Some(0));
    }
    let significant = all.trim_end_matches('0');
    let zeros = exponent + whole.len() as i128 - significant.len() as i128;
    let value = digits(significant, 10)?;
    Some((zeros >= 0).then(|| sign * value.saturating_mul(10i128.pow(zeros.min(38) as u32))))
}

fn push_float(word: &str, scalar: Scalar, packed: &mut Vec<u8>) -> Result<(), String> {
    let decimal = match hexadecimal(word) {
        Some(value) if value.abs() < i128::MAX => &value.to_string(),
        _ => word,
    };
    // Each width is read from the text, because narrowing a `double` would round twice.
    let (Ok(single), Ok(double)) = (decimal.parse::<f32>(), decimal.parse::<f64>()) else {
        return Err(not_a_number(word));
    };
    let (is_infinite, largest) = match scalar {
        Scalar::Half => {
            let half = to_half(double);
            packed.extend(half.to_ne_bytes());
            (half.is_infinite(), "65504")
        }
        Scalar::Float => {
            packed.extend(single.to_ne_bytes());
            (single.is_infinite(), "3.4028235e38")
        }
        _ => {
            packed.extend(double.to_ne_bytes());
            (double.is_infinite(), "1.7976931348623157e308")
        }
    };
    if is_infinite && word.contains(|c: char| c.is_ascii_digit()) {
        return Err(format!("is outside the range of `{}`, ±{largest}", scalar.name()));
    }
    Ok(())
}

/// The nearest `half`. `f16::from_f64` alone may go by way of `f32`, and round twice.
fn to_half(value: f64) -> f16 {
    let exponent = ((value.to_bits() >> 52) & 0x7ff) as i32 - 1023;
    let step = 2f64.powi(exponent.clamp(-14, 15) - 10);
    f16::from_f64((value / step).round_ties_even() * step)
}

/// The number of fewest digits that reads back as `half`.
fn shortest(half: f16) -> f64 {
    let exact = half.to_f64();
    (0..5)
        .filter_map(|decimals| format!("{exact:.decimals$e}").parse().ok())
        .find(|&candidate| to_half(candidate) == half)
        .unwrap_or(exact)
}

/// The integer in `bytes`, or `None` for a floating-point type.
pub fn integer(bytes: &[u8], scalar: Scalar) -> Option<i128> {
    Some(match scalar {
        Scalar::Bool | Scalar::Uchar => bytes[0].into(),
        Scalar::Char => (bytes[0] as i8).into(),
        Scalar::Ushort => pod_read_unaligned::<u16>(bytes).into(),
        Scalar::Short => pod_read_unaligned::<i16>(bytes).into(),
        Scalar::Uint => pod_read_unaligned::<u32>(bytes).into(),
        Scalar::Int => pod_read_unaligned::<i32>(bytes).into(),
        Scalar::Ulong => pod_read_unaligned::<u64>(bytes).into(),
        Scalar::Long => pod_read_unaligned::<i64>(bytes).into(),
        Scalar::Half | Scalar::Float | Scalar::Double => return None,
    })
}

/// Appends the shortest text that reads back as `bytes`, with `quote` around `nan` and `inf`.
pub fn write(text: &mut String, bytes: &[u8], scalar: Scalar, quote: &str) {
    let float = match scalar {
        Scalar::Half => shortest(pod_read_unaligned(bytes)),
        Scalar::Float => pod_read_unaligned::<f32>(bytes).into(),
        Scalar::Double => pod_read_unaligned(bytes),
        _ => 0.0,
    };
    // Writing to a `String` cannot fail.
    let _ = match integer(bytes, scalar) {
        Some(integer) => write!(text, "{integer}"),
        None if float.is_nan() => write!(text, "{quote}nan{quote}"),
        None if float.is_infinite() => write!(text, "{quote}{float}{quote}"),
        None if scalar == Scalar::Float => write!(text, "{:?}", float as f32),
        None => write!(text, "{float:?}"),
    };
}
