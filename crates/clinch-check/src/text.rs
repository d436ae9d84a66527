//! Pieces of error messages.

use std::fmt;

use bytesize::{ByteSize, KIB};

/// A byte count, with a rounded binary unit beside it when it is large.
pub struct Bytes(pub u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", counted(self.0, "byte"))?;
        match u64::try_from(self.0) {
            Ok(bytes @ KIB..) => write!(f, " ({})", ByteSize(bytes)),
            _ => Ok(()),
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
