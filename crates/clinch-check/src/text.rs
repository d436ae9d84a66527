//! Pieces of error messages.

use std::fmt;

/// A byte count, with a rounded binary unit beside it when it is large.
pub struct Bytes(pub u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [("TiB", 40), ("GiB", 30), ("MiB", 20), ("KiB", 10)];
        write!(f, "{}", counted(self.0, "byte"))?;
        match units.into_iter().find(|(_, shift)| self.0 >> shift > 0) {
            Some((unit, shift)) => {
                write!(f, " ({:.1} {unit})", self.0 as f64 / (1u64 << shift) as f64)
            }
            None => Ok(()),
        }
    }
}

/// `1 element`, `2 elements`.
pub fn counted(count: impl fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let plural = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{plural}")
}

/// `` `a`, `b`, `c` ``, or `none`.
pub fn quoted<T: fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// A size as users write it: `64`, `[8, 8]`.
pub fn size(sides: &[usize]) -> String {
    match sides {
        [only] => only.to_string(),
        _ => format!("{sides:?}"),
    }
}
