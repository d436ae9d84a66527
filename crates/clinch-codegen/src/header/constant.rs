//! Numeric macros and enums.

use clinch_syntax::{Number, Scalar};

use super::scope::{Item, Scope, scalar_type};
use super::text::comment;

/// An enum is its integer and a macro for each constant, because a device may write any value.
pub fn definitions(scope: &Scope) -> String {
    let define = |item, value: String| {
        scope.name(item).map_or_else(String::new, |name| format!("#define {name} {value}\n"))
    };
    let mut text = String::new();
    for (index, constant) in scope.interface.constants.iter().enumerate() {
        text += &comment(&constant.doc, "");
        text += &define(Item::Constant(index), value(constant.value, constant.scalar));
    }
    for (index, item) in scope.interface.enums.iter().enumerate() {
        text += &format!("\n{}", comment(&item.doc, ""));
        if let Some(name) = scope.name(Item::Enum(index)) {
            text += &format!("typedef {} {name};\n", scalar_type(item.repr));
        }
        for (at, &(_, value)) in item.variants.iter().enumerate() {
            let scalar = if i32::try_from(value).is_ok() { Scalar::Int } else { item.repr };
            text += &define(Item::Variant(index, at), integer(value, scalar));
        }
    }
    text
}

fn integer(value: i128, scalar: Scalar) -> String {
    let suffix = match scalar {
        Scalar::Uint => "u",
        Scalar::Long => "ll",
        Scalar::Ulong => "ull",
        _ => "",
    };
    match value {
        0.. => format!("{value}{suffix}"),
        // The least value's magnitude does not fit its type.
        _ if value == i32::MIN.into() || value == i64::MIN.into() => {
            format!("({}{suffix} - 1)", value + 1)
        }
        _ => format!("({value}{suffix})"),
    }
}

fn value(number: Number, scalar: Scalar) -> String {
    let (value, is_double) = match number {
        Number::Integer(value) => return integer(value, scalar),
        Number::Float(value) if scalar == Scalar::Double => (value, true),
        Number::Float(value) => (f64::from(value as f32), false),
    };
    let magnitude = match value.abs() {
        nan if nan.is_nan() => "NAN".to_owned(),
        f64::INFINITY => if is_double { "HUGE_VAL" } else { "HUGE_VALF" }.to_owned(),
        finite if is_double => format!("{finite:?}"),
        finite => format!("{:?}f", finite as f32),
    };
    if value.is_sign_negative() { format!("(-{magnitude})") } else { magnitude }
}

/// Whether a constant is spelt with a macro of `<math.h>`.
pub fn needs_math(scope: &Scope) -> bool {
    let mut values = scope.interface.constants.iter().map(|constant| constant.value);
    values.any(|value| matches!(value, Number::Float(value) if !(value as f32).is_finite()))
}
