//! Plain data whose type is learnt at run time.
//!
//! Data is either *laid out*, as a device or a file holds it, or *packed*: its numbers in the
//! order of a flat list, in the host's byte order, with no padding.

mod form;
mod number;
mod show;

pub use form::{Field, Form, Kind};
pub use show::{for_people, write_flat};

/// A fault in a value, worded to follow the parameter's name and type.
pub type Fault = String;

/// Reads a flat list of whole elements, and gives them packed.
pub fn parse(words: &[&str], element: &Form) -> Result<Vec<u8>, Fault> {
    let mut packed = Vec::new();
    let mut rest = words.iter().enumerate();
    let mut fault = None;
    for _ in 0..words.len() / element.numbers.max(1) {
        element.each_number(&mut |number| {
            if let Some((index, word)) = rest.next()
                && let Err(reason) = number::parse(word, number, &mut packed)
            {
                fault.get_or_insert(match words.len() {
                    1 => reason,
                    _ => format!("at index {index} {reason}"),
                });
            }
        });
    }
    fault.map_or(Ok(packed), Err)
}
