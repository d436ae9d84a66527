//! Whether a file's array holds elements of a kernel's type. No number is ever converted.

use clinch::dynamic::{Field, Scalar, Type};

use super::{Array, Header, describe, describe_item, dtype, tuple};
use crate::data::{Fault, Flat, Parts};
use crate::output::{counted, quoted};

impl Array {
    /// The file's numbers, packed in the file's own order.
    pub fn into_packed(self) -> Vec<u8> {
        self.header.item.pack(self.data)
    }

    /// The file's numbers as packed elements, and the header that saves them in the same shape.
    pub fn fit(self, element: &'static Type) -> Result<(Vec<u8>, Header), Fault> {
        let Header { ref shape, item } = self.header;
        let name = &self.name;
        if !matches!(item.parts(), Parts::Record(_)) {
            let Some(needed) = element.uniform() else {
                return Err(format!(
                    "{name} holds {}; save it with the dtype {}",
                    describe_item(item),
                    dtype::write(element.sides().1)
                ));
            };
            if item.uniform() != Some(needed) {
                // Converting complex numbers to real ones would drop half of each.
                let (given, needed) = match (item.parts(), needed) {
                    (Parts::Array(..), Scalar::Float) => (describe_item(item), "complex64"),
                    (Parts::Array(..), Scalar::Double) => (describe_item(item), "complex128"),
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
        while let Parts::Array(inner, _) = wanted.parts()
            && !matches!(inner.parts(), Parts::Number(_))
        {
            wanted = inner;
        }
        let arranged = arrange(item, wanted, "").map_err(|reason| format!("{name} {reason}"))?;
        self.check_shape_in(element, arranged, shape)?;
        Ok((arranged.pack(self.data), Header::of(wanted, shape)))
    }

    fn check_shape(&self, element: &'static Type) -> Result<(), Fault> {
        let (sides, inner) = self.header.item.sides();
        self.check_shape_in(element, inner, &[self.header.shape.as_slice(), &sides].concat())
    }

    /// An array of `unit`s must be flat, or end in dimensions that make up one element. Longer rows
    /// will do for a vector with no padding. Otherwise the rows would run across elements.
    fn check_shape_in(
        &self,
        element: &'static Type,
        unit: &'static Type,
        shape: &[usize],
    ) -> Result<(), Fault> {
        let per_element = element.numbers() / unit.numbers();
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
        let is_plain = element.size == element.packed_size() && element.sides().1.numbers() == 1;
        let row = tails.get(1).copied().unwrap_or(1);
        let is_flat = shape.len() <= 1 || shape[1..].iter().all(|&side| side == 1);
        if tails.contains(&per_element) || (is_flat || is_plain) && row.is_multiple_of(per_element)
        {
            return Ok(());
        }
        let noun = if unit.numbers() == 1 { "number" } else { "item" };
        Err(format!(
            "{} has the shape {}, and an element takes {}; give it the shape (N, {per_element})",
            self.name,
            tuple(&self.header.shape),
            counted(per_element, noun)
        ))
    }
}

/// Whether rows of so many `unit`s run across those of an array within `element`.
fn is_transposed(element: &'static Type, unit: &'static Type, tails: &[usize]) -> bool {
    let Parts::Array(row, _) = element.parts() else {
        return false;
    };
    let len = (row.numbers() / unit.numbers()).max(1);
    tails.iter().any(|&tail| !tail.is_multiple_of(len) && !len.is_multiple_of(tail))
        || is_transposed(row, unit, tails)
}

/// The form that reads `wanted`'s numbers, in its order, from a file's `given`.
fn arrange(
    given: &'static Type,
    wanted: &'static Type,
    path: &str,
) -> Result<&'static Type, String> {
    let differs = || {
        let (given, wanted) = (describe(given), describe(wanted));
        match path {
            "" => format!("holds {given}, not {wanted}"),
            _ => format!("holds {given} in its field `{path}`, not {wanted}"),
        }
    };
    let arranged = match (given.parts(), wanted.parts()) {
        (Parts::Number(a), Parts::Number(b)) if a.scalar == b.scalar => given,
        // A fourth lane may stand for the padding of a vector of three.
        (Parts::Array(a, given_len), Parts::Array(b, len))
            if given_len == len || given_len.checked_mul(b.size) == Some(wanted.size) =>
        {
            let has_fields = matches!(a.sides().1.parts(), Parts::Record(_));
            let element =
                arrange(a, b, path).map_err(|inner| if has_fields { inner } else { differs() })?;
            Type::array(element, len)
        }
        (Parts::Record(given), Parts::Record(wanted)) => {
            let wanted = wanted.iter().filter(|field| field.ty.numbers() > 0);
            let wanted: Vec<_> = wanted.map(|field| (field.name.to_owned(), field.ty)).collect();
            by_name(given, &wanted, path)?
        }
        (Parts::Record(given), Parts::Array(lane, lanes @ ..=16)) if lane.numbers() == 1 => {
            let has_letters = lanes <= 4 && given.iter().any(|field| field.name == "x");
            let name = |index: usize| match has_letters {
                true => "xyzw"[index..=index].to_owned(),
                false => format!("s{index}"),
            };
            let wanted: Vec<_> = (0..lanes).map(|index| (name(index), lane)).collect();
            by_name(given, &wanted, path)?
        }
        _ => return Err(differs()),
    };
    // The wrapper keeps the size that the file gives it.
    Ok(Type::structure("", given.size, [("numbers", 0, arranged)]))
}

fn by_name(
    given: &[Field],
    wanted: &[(String, &'static Type)],
    path: &str,
) -> Result<&'static Type, String> {
    let within = |name: &str| match path {
        "" => name.to_owned(),
        _ => format!("{path}.{name}"),
    };
    let mut fields = Vec::new();
    for (name, form) in wanted {
        let Some(field) = given.iter().find(|field| field.name == *name) else {
            let names = quoted(given.iter().map(|field| within(field.name)));
            return Err(format!("has no field `{}`; it has {names}", within(name)));
        };
        fields.push((name.as_str(), field.offset, arrange(field.ty, form, &within(name))?));
    }
    let is_padding = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        name.starts_with('_') || ["pad", "padding"].contains(&stem)
    };
    let is_extra = |field: &&Field| {
        !is_padding(field.name) && wanted.iter().all(|(name, _)| *name != field.name)
    };
    match given.iter().find(is_extra) {
        Some(extra) => Err(format!(
            "has a field `{}` that the kernel's type lacks; remove it, or start its name with `_` if it is padding",
            within(extra.name)
        )),
        None => Ok(Type::structure("", 0, fields)),
    }
}
