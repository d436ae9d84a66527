//! What is checked for each pointer, and what rests on the promise made at `load`.

use std::fmt;

use super::Check;
use crate::{Kernel, SlotKind};

/// What is checked about the length of one buffer or local slot.
///
/// It displays as a phrase such as ``checked: `len(x) >= n` (contract)`` or `not checked`.
#[derive(Clone, Debug)]
pub struct Coverage<'a> {
    /// The slot's index.
    pub slot: usize,
    /// The slot's name.
    pub name: &'a str,
    /// The checks that bound its length.
    pub checks: Vec<&'a Check>,
    /// Whether a contract speaks for it, or inferred checks cover its every use.
    pub complete: bool,
}

impl Kernel {
    /// One entry for each buffer or local slot, in slot order.
    pub fn coverage(&self) -> Vec<Coverage<'_>> {
        let slots = self.slots.iter().enumerate();
        slots
            .filter(|(_, slot)| matches!(slot.kind, SlotKind::Buffer(_) | SlotKind::Local(_)))
            .map(|(index, slot)| {
                let checks = self.facts.checks.iter();
                let checks: Vec<_> = checks.filter(|c| c.bounds.contains(&index)).collect();
                Coverage {
                    slot: index,
                    name: &slot.name,
                    complete: self.facts.covered.contains(&index)
                        || checks.iter().any(|check| !check.inferred),
                    checks,
                }
            })
            .collect()
    }
}

impl fmt::Display for Coverage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.checks.is_empty(), self.complete) {
            (true, true) => "never accessed",
            (true, false) => "not checked",
            (false, true) => "checked: ",
            (false, false) => "partly checked: ",
        })?;
        for (index, check) in self.checks.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            let origin = if check.inferred { "inferred" } else { "contract" };
            write!(f, "{separator}`{}` ({origin})", check.text)?;
        }
        Ok(())
    }
}
