//! Whether a file's array holds elements of a kernel's type. No number is ever converted.

use clinch_syntax::Scalar;

use super::{Array, Header, describe, describe_item, dtype, tuple};
use crate::data::{Fault, Field, Form, Kind};
use crate::output::{counted, quoted};

impl Array {
    /// The file's numbers, packed in the file's own order.
    pub fn into_packed(self) -> Vec<u8> {
        self.header.item.pack(self.data)
    }

    /// The file's numbers as packed elements, and the header that saves them in the same shape.
    pub fn fit(self, element: &Form) -> Result<(Vec<u8>, Header), Fault> {
        let Header { shape, item } = &self.header;
        let name = &self.name;
        if !matches!(item.kind, Kind::Record(_)) {
            let Some(needed) = element.uniform() else {
                return Err(format!(
                    "{name} holds {}; save it with the dtype {}",
                    describe_item(item),
                    dtype::write(element.sides().1)
                ));
            };
            if item.uniform() != Some(needed) {
                // Converting complex numbers to real ones would drop half of each.
                let (given, needed) = match (&item.kind, needed) {
                    (Kind::Array(..), Scalar::Float) => (describe_item(item), "complex64"),
                    (Kind::Array(..), Scalar::Double) => (describe_item(item), "complex128"),
                    _ => (describe_item(item), dtype::name(needed)),
                };
                return Err(format!(
                    "{name} holds {given}, not {needed}; convert it with `.astype('{needed}')`"
                ));
            }
            self.check_shape(element)?;
            let header = self.header.clone();
            return Ok((self.into_packed(), header));
        }
        // The file's items are structs, or vectors as PyOpenCL describes them.
        let mut wanted = element;
        while let Kind::Array(inner, _) = &wanted.kind
            && !matches!(inner.kind, Kind::Number(_))
        {
            wanted = inner;
        }
        let arranged = arrange(item, wanted, "").map_err(|reason| format!("{name} {reason}"))?;
        self.check_shape_in(element, &arranged, shape)?;
        Ok((arranged.pack(self.data), Header::of(wanted, shape)))
    }

    fn check_shape(&self, element: &Form) -> Result<(), Fault> {
        let (sides, inner) = self.header.item.sides();
        self.check_shape_in(element, inner, &[self.header.shape.as_slice(), &sides].concat())
    }

    /// An array of `unit`s must be flat, or end in dimensions that make up one element. Longer rows
    /// will do for a vector with no padding. Otherwise the rows would run across elements.
    fn check_shape_in(&self, element: &Form, unit: &Form, shape: &[usize]) -> Result<(), Fault> {
        let per_element = element.numbers / unit.numbers;
        let mut tails = vec![1usize];
        for &side in shape.iter().rev().filter(|&&side| side != 1) {
            tails.push(side.saturating_mul(tails[tails.len() - 1]));
        }
        if tails.contains(&per_element) && is_transposed(element, unit, &tails) {
            return Err(format!(
                "{} has the shape {}; give each element the shape {}",
                self.name,
                tuple(&self.header.shape),
                tuple(&element.sides().0)
            ));
        }
        let is_plain = element.size == element.packed_size && element.sides().1.numbers == 1;
        let row = tails.get(1).copied().unwrap_or(1);
        let is_flat = shape.len() <= 1 || shape[1..].iter().all(|&side| side == 1);
        if tails.contains(&per_element) || (is_flat || is_plain) && row.is_multiple_of(per_element)
        {
            return Ok(());
        }
        let noun = if unit.numbers == 1 { "number" } else { "item" };
        Err(format!(
            "{} has the shape {}, and an element takes {}; give it the shape (N, {per_element})",
            self.name,
            tuple(&self.header.shape),
            counted(per_element, noun)
        ))
    }
}

/// Whether rows of so many `unit`s run across those of an array within `element`.
fn is_transposed(element: &Form, unit: &Form, tails: &[usize]) -> bool {
    let Kind::Array(row, _) = &element.kind else {
        return false;
    };
    let len = (row.numbers / unit.numbers).max(1);
    tails.iter().any(|&tail| !tail.is_multiple_of(len) && !len.is_multiple_of(tail))
        || is_transposed(row, unit, tails)
}

/// The form that reads `wanted`'s numbers, in its order, from a file's `given`.
fn arrange(given: &Form, wanted: &Form, path: &str) -> Result<Form, String> {
    let differs = || {
        let (given, wanted) = (describe(given), describe(wanted));
        match path {
            "" => format!("holds {given}, not {wanted}"),
            _ => format!("holds {given} in its field `{path}`, not {wanted}"),
        }
    };
    let arranged = match (&given.kind, &wanted.kind) {
        (Kind::Number(a), Kind::Number(b)) if a.scalar == b.scalar => given.clone(),
        // A fourth lane may stand for the padding of a vector of three.
        (Kind::Array(a, given_len), Kind::Array(b, len))
            if given_len == len || given_len.checked_mul(b.size) == Some(wanted.size) =>
        {
            let has_fields = matches!(a.sides().1.kind, Kind::Record(_));
            let element =
                arrange(a, b, path).map_err(|inner| if has_fields { inner } else { differs() })?;
            Form::array(element, *len)
        }
        (Kind::Record(given), Kind::Record(wanted)) => {
            let wanted = wanted.iter().filter(|field| field.form.numbers > 0);
            let wanted: Vec<_> = wanted.map(|field| (field.name.clone(), &field.form)).collect();
            by_name(given, &wanted, path)?
        }
        (Kind::Record(given), Kind::Array(lane, lanes @ ..=16)) if lane.numbers == 1 => {
            let has_letters = *lanes <= 4 && given.iter().any(|field| field.name == "x");
            let name = |index: usize| match has_letters {
                true => "xyzw"[index..=index].to_owned(),
                false => format!("s{index}"),
            };
            let wanted: Vec<_> = (0..*lanes).map(|index| (name(index), &**lane)).collect();
            by_name(given, &wanted, path)?
        }
        _ => return Err(differs()),
    };
    Ok(Form { size: given.size, ..arranged })
}

fn by_name(given: &[Field], wanted: &[(String, &Form)], path: &str) -> Result<Form, String> {
    let within = |name: &str| match path {
        "" => name.to_owned(),
        _ => format!("{path}.{name}"),
    };
    let mut fields = Vec::new();
    for (name, form) in wanted {
        let Some(field) = given.iter().find(|field| field.name == *name) else {
            let names = quoted(given.iter().map(|field| within(&field.name)));
            return Err(format!("has no field `{}`; it has {names}", within(name)));
        };
        fields.push(Field {
            name: name.clone(),
            offset: field.offset,
            form: arrange(&field.form, form, &within(name))?,
        });
    }
    let is_padding = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        name.starts_with('_') || ["pad", "padding"].contains(&stem)
    };
    let is_extra = |field: &&Field| {
        !is_padding(&field.name) && wanted.iter().all(|(name, _)| *name != field.name)
    };
    match given.iter().find(is_extra) {
        Some(extra) => Err(format!(
            "has a field `{}` that the kernel's type lacks; remove it, or start its name with `_` if it is padding",
            within(&extra.name)
        )),
        None => Ok(Form::record(fields, 0)),
    }
}
