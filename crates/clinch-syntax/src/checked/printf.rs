//! Matches a `printf` format with its arguments, since a driver reads whatever the format says.

use super::refusal;
use crate::tree::{Conversion, ExprId, ExprKind, Tree, TyKind};
use crate::{Diagnostic, Unit};

/// The bytes of the string literal that this pointer is.
pub(super) fn literal(tree: &Tree, expr: ExprId) -> Option<&[u8]> {
    match &tree[expr].kind {
        ExprKind::String(bytes) => Some(bytes),
        &ExprKind::Implicit(Conversion::Decay | Conversion::Pointer, inner)
        | &ExprKind::Cast(Conversion::Decay | Conversion::Pointer, inner) => literal(tree, inner),
        _ => None,
    }
}

/// Whether it is a literal, or a choice between them.
pub(super) fn is_text(tree: &Tree, expr: ExprId) -> bool {
    match tree[expr].kind {
        ExprKind::Conditional { yes: Some(yes), no, .. } => is_text(tree, yes) && is_text(tree, no),
        _ => literal(tree, expr).is_some(),
    }
}

/// Another program's may print nonsense, as it does unchecked, so long as it follows no pointer.
pub(super) fn check(
    unit: &Unit,
    call: ExprId,
    arguments: &[ExprId],
    is_foreign: bool,
) -> Result<(), Diagnostic> {
    let (tree, location) = (&unit.tree, unit.tree[call].location);
    let Some(format) = arguments.first().and_then(|&format| literal(tree, format)) else {
        let help = "write the format as a string literal";
        return Err(refusal("the format of its `printf` is not known", location, help));
    };
    let mut values = arguments[1..].iter();
    let mut rest = format.split(|&byte| byte == 0).next().unwrap_or_default();
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        rest = &rest[start + 1..];
        if let [b'%', after @ ..] = rest {
            rest = after;
            continue;
        }
        let length = rest.iter().take_while(|byte| b"-+ #0123456789.vhl".contains(byte)).count();
        let written;
        (written, rest) = rest.split_at(rest.len().min(length + 1));
        let shown = String::from_utf8_lossy(written).escape_debug().to_string();
        let value = values.next();
        if is_foreign && shown.ends_with(|letter| "aAcdeEfFgGiopuxX".contains(letter)) {
            continue;
        }
        let Some(&value) = value else {
            let problem = format!("its `printf` has no argument for `%{shown}`");
            return Err(refusal(problem, location, "add one"));
        };
        if !fits(tree, &shown, value) {
            let problem = format!("`%{shown}` in its `printf` does not match this argument");
            let help = "cast the argument: `%d` takes an `int`, `%ld` a `long` or a `size_t`, `%f` a \
                        `float`, `%v4hlf` a `float4` and `%s` a literal";
            return Err(refusal(problem, tree[value].location, help));
        }
    }
    Ok(())
}

/// `conversion` is what follows the `%`.
fn fits(tree: &Tree, conversion: &str, value: ExprId) -> bool {
    let rest = conversion.trim_start_matches(|c: char| "-+ #0123456789.".contains(c));
    let digits = rest.strip_prefix('v').unwrap_or_default();
    let after_lanes = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let lanes = digits[..digits.len() - after_lanes.len()].parse::<u8>().ok();
    let rest = if lanes.is_some() { after_lanes } else { rest };
    let Some((modifier, letter)) = rest.split_at_checked(rest.len().saturating_sub(1)) else {
        return false;
    };
    let (scalar, count) = match *tree.kind_of(value) {
        TyKind::Pointer(_) => return rest == "p" || rest == "s" && is_text(tree, value),
        TyKind::Scalar(scalar) => (scalar, None),
        TyKind::Vector(scalar, count) => (scalar, Some(count)),
        _ => return false,
    };
    let letters = if scalar.is_float() { "aAeEfFgG" } else { "cdiouxX" };
    let has_size = match (modifier, count) {
        ("hh", Some(_)) => scalar.size() == 1,
        ("h", Some(_)) => scalar.size() == 2,
        ("hl", Some(_)) => scalar.size() == 4,
        ("l", Some(_)) => scalar.size() == 8,
        ("" | "l", None) if scalar.is_float() => true,
        ("l", None) => scalar.size() == 8,
        ("" | "h" | "hh", None) => scalar.size() <= 4,
        _ => false,
    };
    !letter.is_empty() && letters.contains(letter) && lanes == count && has_size
}
