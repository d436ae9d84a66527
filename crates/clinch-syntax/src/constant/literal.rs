//! The values and types of literals.

use super::arithmetic::{fits, round};
use crate::declare::Value;
use crate::{Number, Scalar};

/// An integer literal, in the first type that holds it. `is_wide` rules out the 32-bit types.
pub(super) fn integer(text: &str, mut is_wide: bool) -> Option<Value> {
    let bytes = text.as_bytes();
    let (radix, mut i) = match bytes {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let first_digit = i;
    let mut number = 0_u64;
    while i < bytes.len()
        && let Some(digit) = char::from(bytes[i]).to_digit(radix)
    {
        number = number.checked_mul(radix.into())?.checked_add(digit.into())?;
        i += 1;
    }
    let (is_unsigned, length) = match &bytes[i..] {
        [b'u' | b'U', rest @ ..] | [rest @ .., b'u' | b'U'] => (true, rest),
        rest => (false, rest),
    };
    if i == first_digit || !matches!(length, b"" | b"l" | b"L" | b"ll" | b"LL") {
        return None;
    }
    is_wide |= !length.is_empty();
    let number = i128::from(number);
    let scalar = if !is_wide && !is_unsigned && fits(number, Scalar::Int) {
        Scalar::Int
    } else if !is_wide && (is_unsigned || radix != 10) && fits(number, Scalar::Uint) {
        Scalar::Uint
    } else if !is_unsigned && fits(number, Scalar::Long) {
        Scalar::Long
    } else {
        Scalar::Ulong
    };
    Some(Value::integer(number, scalar))
}

pub(super) fn float(text: &str) -> Option<Value> {
    let (digits, scalar) = match text.as_bytes().last()? {
        b'f' | b'F' => (&text[..text.len() - 1], Scalar::Float),
        b'h' | b'H' => (&text[..text.len() - 1], Scalar::Half),
        _ => (text, Scalar::Double),
    };
    let number = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hexadecimal) => hexadecimal_float(hexadecimal)?,
        None if !digits.contains(['.', 'e', 'E']) => return None,
        // Rounding by way of `f64` can miss the nearest `f32`.
        None if scalar == Scalar::Float => digits.parse::<f32>().ok()?.into(),
        None => digits.parse().ok()?,
    };
    Some(Value { number: Number::Float(round(number, scalar)), scalar, device_dependent: false })
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0_u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 120 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    // In two steps, because the whole power of two may not be a finite, normal number.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// A character literal, which is an `int`. `char` is signed.
pub(super) fn character(text: &str) -> Option<Value> {
    let mut rest = text.as_bytes().get(1..text.len() - 1)?;
    let (mut number, mut count) = (0_u32, 0);
    while !rest.is_empty() {
        let byte;
        (byte, rest) = first_character(rest)?;
        number = number << 8 | u32::from(byte);
        count += 1;
    }
    let number = match count {
        0 => return None,
        1 => i128::from(number as i8),
        _ => i128::from(number as i32),
    };
    Some(Value::integer(number, Scalar::Int))
}

fn first_character(bytes: &[u8]) -> Option<(u8, &[u8])> {
    let (radix, most, digits) = match bytes {
        [b'\\', b'x', rest @ ..] => (16, usize::MAX, rest),
        [b'\\', b'0'..=b'7', ..] => (8, 3, &bytes[1..]),
        [b'\\', b'u' | b'U', ..] | [0x80..=0xff, ..] | [] => return None,
        [b'\\', escaped, rest @ ..] => {
            let known = b"abtnvfr".iter().position(|letter| letter == escaped);
            let byte = match escaped {
                b'e' => 0x1b,
                _ => known.map_or(*escaped, |index| index as u8 + 7),
            };
            return Some((byte, rest));
        }
        [plain, rest @ ..] => return Some((*plain, rest)),
    };
    let is_digit = |byte: &&u8| char::from(**byte).is_digit(radix);
    let (digits, rest) = digits.split_at(digits.iter().take(most).take_while(is_digit).count());
    let byte = u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?;
    Some((byte, rest))
}
