//! Names that hide nothing, and stay as close to the source's as they can.

use std::collections::HashMap;

use crate::builtins;

/// The names in use, each with the last number that was put after it.
#[derive(Clone, Default)]
pub(crate) struct Namer(HashMap<String, u32>);

impl Namer {
    pub fn reserve(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_insert(1);
    }

    /// `wanted`, or that with a number after it.
    pub fn fresh(&mut self, wanted: &str) -> String {
        // The checks use the built-in functions and types, and names that start with `clinch`.
        let is_builtin = builtins::lookup(wanted).is_some()
            || builtins::lookup(&format!("as_{wanted}")).is_some()
            || builtins::constant(wanted).is_some();
        let stem = match is_builtin || wanted.starts_with("clinch") {
            true => format!("own_{wanted}"),
            false => wanted.to_owned(),
        };
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.reserve(&name);
        name
    }
}
