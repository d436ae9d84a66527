//! Plain data whose type is learnt at run time.
//!
//! Data is either *laid out*, as a device or a file holds it, or *packed*: its numbers in the
//! order of a flat list, in the host's byte order, with no padding.

mod flat;
mod number;
mod show;

use clinch::dynamic::Type;
pub use flat::{Flat, Parts, flatten};
pub use show::{for_people, write_flat};

use crate::output::excerpt;

/// A fault in a value, worded to follow the parameter's name and type.
pub type Fault = String;

/// Reads a flat list of whole elements, and gives them packed.
pub fn parse(words: &[&str], element: &'static Type) -> Result<Vec<u8>, Fault> {
    let mut packed = Vec::new();
    let mut rest = words.iter().enumerate();
    let mut fault = None;
    for _ in 0..words.len() / element.numbers().max(1) {
        element.each_number(&mut |number| {
            if let Some((index, word)) = rest.next()
                && let Err(reason) = number::parse(word, number, &mut packed)
            {
                fault.get_or_insert((index, *word, reason));
            }
        });
    }
    match fault {
        None => Ok(packed),
        Some((index, "", _)) => Err(format!("its list has nothing at index {index}")),
        Some((_, word, reason)) if words.len() == 1 => Err(format!("`{}` {reason}", excerpt(word))),
        Some((index, word, reason)) => {
            Err(format!("`{}`, at index {index}, {reason}", excerpt(word)))
        }
    }
}
