//! The values and types of literals.

use super::arithmetic::{fits, round};
use super::{Number, Scalar};

/// The value of an integer literal with any suffix.
pub(crate) fn integer_literal(text: &str) -> Option<u64> {
    u64::try_from(integer(text, true)?.0.as_integer()?).ok()
}

/// An integer literal, in the first type that holds it. `is_wide` rules out the 32-bit types.
pub(crate) fn integer(text: &str, mut is_wide: bool) -> Option<(Number, Scalar)> {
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
    Some((Number::Integer(number), scalar))
}

pub(crate) fn float(text: &str) -> Option<(Number, Scalar)> {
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
    Some((Number::Float(round(number, scalar)), scalar))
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

/// A character literal, which is an `int`. `char` is signed. A wide one is a single character.
pub(crate) fn character(text: &str) -> Option<i128> {
    let (prefix, quoted) = text.split_once('\'')?;
    let mut rest = quoted.strip_suffix('\'')?;
    if !prefix.is_empty() {
        let (Character::Byte(code) | Character::Unicode(code), rest) = first_character(rest)?;
        return rest.is_empty().then_some(code.into());
    }
    let (mut number, mut count) = (0_u32, 0);
    while !rest.is_empty() {
        let (Character::Byte(byte @ ..=0xff), after) = first_character(rest)? else {
            return None;
        };
        (number, count, rest) = (number << 8 | byte, count + 1, after);
    }
    match count {
        0 => None,
        1 => Some((number as i8).into()),
        _ => Some((number as i32).into()),
    }
}

/// Appends the bytes of a string literal.
pub(crate) fn string(text: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    while !rest.is_empty() {
        let character;
        (character, rest) = first_character(rest)?;
        match character {
            Character::Byte(byte) => bytes.push(byte.try_into().ok()?),
            Character::Unicode(code) => {
                bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).bytes());
            }
        }
    }
    Some(())
}

enum Character {
    Byte(u32),
    Unicode(u32),
}

fn first_character(text: &str) -> Option<(Character, &str)> {
    let (radix, most, digits) = match text.as_bytes() {
        [b'\\', b'x', ..] => (16, usize::MAX, &text[2..]),
        [b'\\', b'0'..=b'7', ..] => (8, 3, &text[1..]),
        [b'\\', b'u', ..] => (16, 4, &text[2..]),
        [b'\\', b'U', ..] => (16, 8, &text[2..]),
        [b'\\', escaped @ ..0x80, ..] => {
            let known = b"abtnvfr".iter().position(|letter| letter == escaped);
            let byte = match escaped {
                b'e' => 0x1b,
                _ => known.map_or(*escaped, |index| index as u8 + 7),
            };
            return Some((Character::Byte(byte.into()), &text[2..]));
        }
        [plain @ ..0x80, ..] => return Some((Character::Byte((*plain).into()), &text[1..])),
        _ => {
            let first = text.chars().next()?;
            return Some((Character::Unicode(first.into()), &text[first.len_utf8()..]));
        }
    };
    let is_digit = |byte: &u8| char::from(*byte).is_digit(radix);
    let (digits, rest) = digits.split_at(digits.bytes().take(most).take_while(is_digit).count());
    let code = u32::from_str_radix(digits, radix).ok()?;
    Some((
        if matches!(most, 4 | 8) { Character::Unicode(code) } else { Character::Byte(code) },
        rest,
    ))
}
