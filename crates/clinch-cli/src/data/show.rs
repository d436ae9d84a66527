//! Packed elements as text: whole for programs, shortened for people.

use std::io::{self, Write};

use clinch::dynamic::Type;

use super::{Flat, Parts, number};

const LINE: usize = 100;

/// Writes a JSON list of every number.
pub fn write_flat(out: &mut impl Write, packed: &[u8], element: &'static Type) -> io::Result<()> {
    let mut text = String::from("[");
    let mut separator = "";
    for mut rest in packed.chunks_exact(element.packed_size().max(1)) {
        element.each_number(&mut |each| {
            let bytes;
            (bytes, rest) = rest.split_at(each.size());
            text += std::mem::replace(&mut separator, ",");
            number::write(&mut text, bytes, each.scalar, "\"");
        });
        if text.len() >= 1 << 16 {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    write!(out, "{text}]")
}

/// Indented lines, each starting with the index of its first element.
pub fn for_people(packed: &[u8], element: &'static Type) -> String {
    let len = packed.len() / element.packed_size().max(1);
    let is_scalar = matches!(element.parts(), Parts::Number(_));
    let shown = shown(packed, element, len, if is_scalar { 64 } else { 16 });
    let widest = shown.iter().flatten().map(|(_, text)| text.len()).max();
    let (width, index_width) = (widest.unwrap_or(0), len.saturating_sub(1).to_string().len());
    let (width, per_line) = match is_scalar {
        true => (width, 1 << ((LINE - 10) / (width + 2)).clamp(1, 16).ilog2()),
        false => (0, 1),
    };
    let mut lines = String::new();
    for (part, elements) in shown.iter().enumerate() {
        if part > 0 {
            lines += &format!("  … {} more\n", len - 2 * elements.len());
        }
        for row in elements.chunks(per_line) {
            lines += &format!("  [{:>index_width$}]", row[0].0);
            lines.extend(row.iter().map(|(_, text)| format!("  {text:>width$}")));
            lines += "\n";
        }
    }
    lines
}

/// All the elements with their indices; past `most`, some from the start and as many from the end.
fn shown(
    packed: &[u8],
    element: &'static Type,
    len: usize,
    most: usize,
) -> Vec<Vec<(usize, String)>> {
    let part = |start: usize, count: usize| {
        let text = |index: usize| (index, one(&packed[index * element.packed_size()..], element));
        (start..start + count).map(text).collect()
    };
    if len <= most {
        vec![part(0, len)]
    } else {
        vec![part(0, most / 4), part(len - most / 4, most / 4)]
    }
}

/// The element at the start of `packed`.
fn one(mut packed: &[u8], form: &'static Type) -> String {
    match form.parts() {
        Parts::Number(each) => {
            let bytes = &packed[..each.size()];
            let value = number::integer(bytes, each.scalar);
            let mut text = String::new();
            match each.names.iter().find(|(_, known)| Some(*known) == value) {
                Some((name, _)) => text += name,
                None => number::write(&mut text, bytes, each.scalar, ""),
            }
            text
        }
        Parts::Array(element, len) => {
            let most = if element.numbers() == 1 { 16 } else { 4 };
            let parts = shown(packed, element, len, most).into_iter().map(|part| {
                let texts: Vec<String> = part.into_iter().map(|(_, text)| text).collect();
                texts.join(", ")
            });
            format!("[{}]", parts.collect::<Vec<_>>().join(", …, "))
        }
        Parts::Record(fields) => {
            let fields = fields.iter().map(|field| {
                let bytes;
                (bytes, packed) = packed.split_at(field.ty.packed_size());
                format!("{}: {}", field.name, one(bytes, field.ty))
            });
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
    }
}
