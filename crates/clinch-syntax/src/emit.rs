//! The text that a driver compiles.

use crate::Unit;

/// Which form of the program to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// Each kernel takes one parameter per [`Slot`](crate::Slot).
    Plain,
    /// As `Plain`, followed by one `ulong` byte offset per buffer slot, in slot order.
    Views,
}

/// One self-contained source text: defines and includes embedded, bundles rewritten, and
/// layout assertions appended.
#[derive(Debug)]
pub struct DriverSource {
    /// The text, which needs no `-D` or `-I`.
    pub text: String,
    /// For each of the interface's kernels, the name to ask the driver for, or why this variant
    /// has none.
    pub entries: Vec<Result<String, String>>,
}

impl DriverSource {
    /// A driver's build log, pointing at the user's own files and lines.
    pub fn translate_log(&self, _log: &str) -> String {
        todo!()
    }

    /// One sentence for each layout assertion that failed in `log`, naming the type.
    pub fn layout_faults(&self, _log: &str) -> Vec<String> {
        todo!()
    }
}

impl Unit {
    /// Writes the text for the driver. The unit must have no errors.
    pub fn driver_source(&self, _variant: Variant) -> DriverSource {
        todo!()
    }
}
