//! NumPy's descriptions of types, to and from [`Type`].

use clinch::dynamic::{Scalar, Type};

use super::literal::Literal;
use crate::data::{Flat, Parts};
use crate::output::excerpt;

const NATIVE: char = if cfg!(target_endian = "little") { '<' } else { '>' };

const SCALARS: [(Scalar, &str, &str); 12] = [
    (Scalar::Bool, "b1", "bool"),
    (Scalar::Char, "i1", "int8"),
    (Scalar::Uchar, "u1", "uint8"),
    (Scalar::Short, "i2", "int16"),
    (Scalar::Ushort, "u2", "uint16"),
    (Scalar::Int, "i4", "int32"),
    (Scalar::Uint, "u4", "uint32"),
    (Scalar::Long, "i8", "int64"),
    (Scalar::Ulong, "u8", "uint64"),
    (Scalar::Half, "f2", "float16"),
    (Scalar::Float, "f4", "float32"),
    (Scalar::Double, "f8", "float64"),
];

/// A scalar's type code, and its name in NumPy.
fn spellings(scalar: Scalar) -> (&'static str, &'static str) {
    let found = SCALARS.iter().find(|(known, ..)| *known == scalar);
    found.map_or(("", ""), |&(_, code, name)| (code, name))
}

pub fn name(scalar: Scalar) -> &'static str {
    spellings(scalar).1
}

/// A form in NumPy's words: `float32`, `float32 of shape (3,)`.
pub fn describe(form: &'static Type) -> String {
    let (sides, inner) = form.sides();
    let inner = match inner.parts() {
        Parts::Number(number) => name(number.scalar),
        _ => "a structured type",
    };
    if sides.is_empty() { inner.to_owned() } else { format!("{inner} of shape {}", tuple(&sides)) }
}

/// A whole file's dtype in NumPy's words. An item is an array only when it is a complex number.
pub fn describe_item(item: &'static Type) -> String {
    match item.parts() {
        Parts::Array(..) => format!("complex{}", 8 * item.size),
        _ => describe(item),
    }
}

/// `()`, `(3,)`, `(2, 3)`.
pub fn tuple(sides: &[usize]) -> String {
    let texts: Vec<String> = sides.iter().map(usize::to_string).collect();
    format!("({}{})", texts.join(", "), if sides.len() == 1 { "," } else { "" })
}

pub fn shape(literal: &Literal) -> Option<Vec<usize>> {
    /// NumPy's own limit.
    const MOST_SIDES: usize = 64;
    let side = |literal: &Literal| match literal {
        Literal::Count(side) => Some(*side),
        _ => None,
    };
    match literal {
        Literal::List(sides) if sides.len() <= MOST_SIDES => sides.iter().map(side).collect(),
        other => Some(vec![side(other)?]),
    }
}

/// Reads a header's `descr`. A complex number is two floats, and raw bytes are padding.
///
/// So are the numbers in the host's byte order, unless `with_native`.
pub fn read(descr: &Literal, with_native: bool) -> Result<&'static Type, String> {
    let malformed = || "its dtype is malformed".to_owned();
    let entries = match descr {
        Literal::Text(code) => {
            let unusable =
                || format!("it has the dtype `{}`, which no kernel can take", excerpt(code));
            return plain(code, with_native).ok_or_else(unusable);
        }
        Literal::List(entries) => entries,
        _ => return Err(malformed()),
    };
    let (mut fields, mut offset) = (Vec::new(), 0usize);
    for entry in entries {
        let Literal::List(parts) = entry else {
            return Err(malformed());
        };
        let (name, descr, sides) = match parts.as_slice() {
            [name, descr] => (name, descr, Some(Vec::new())),
            [name, descr, sides] => (name, descr, shape(sides)),
            _ => return Err(malformed()),
        };
        let name = match name {
            Literal::List(title_and_name) => title_and_name.last(),
            name => Some(name),
        };
        let (Some(Literal::Text(name)), Some(sides)) = (name, sides) else {
            return Err(malformed());
        };
        let inner = read(descr, with_native)
            .map_err(|reason| format!("{reason}, in its field `{name}`"))?;
        let form = sides.into_iter().rfold(inner, Type::array);
        let size = form.size;
        if form.numbers() > 0 {
            fields.push((name.as_str(), offset, form));
        }
        offset = offset.saturating_add(size);
    }
    Ok(Type::structure("", offset, fields))
}

fn plain(code: &str, with_native: bool) -> Option<&'static Type> {
    let swapped = code.starts_with(['<', '>']) && !code.starts_with(NATIVE);
    let code = code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code);
    let padding = |bytes| Type::structure("", bytes, []);
    let number = |scalar: Scalar| match swapped || with_native {
        true => Type::scalar(scalar),
        false => padding(scalar.size() as usize),
    };
    Some(match (code, code.strip_prefix('V')) {
        (_, Some(bytes)) => padding(bytes.parse().ok()?),
        ("c8", _) => Type::array(number(Scalar::Float), 2),
        ("c16", _) => Type::array(number(Scalar::Double), 2),
        _ => number(SCALARS.iter().find(|(_, known, _)| *known == code)?.0),
    })
}

/// The `descr` of packed items. An item is an array only when it is a complex number.
pub fn write(item: &'static Type) -> String {
    match item.parts() {
        Parts::Number(number) if number.size() == 1 => format!("'|{}'", spellings(number.scalar).0),
        Parts::Number(number) => format!("'{NATIVE}{}'", spellings(number.scalar).0),
        Parts::Array(..) => format!("'{NATIVE}c{}'", item.size),
        Parts::Record(fields) => {
            let fields = fields.iter().map(|field| {
                let name = field.name.replace('\\', "\\\\").replace('\'', "\\'");
                match field.ty.sides() {
                    (sides, inner) if sides.is_empty() => format!("('{name}', {})", write(inner)),
                    (sides, inner) => format!("('{name}', {}, {})", write(inner), tuple(&sides)),
                }
            });
            format!("[{}]", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
