//! The C preprocessor.

mod output;

pub(crate) use output::*;

use crate::Unit;
use crate::token::Token;

impl Unit {
    /// Splits `text` into tokens and expands the macros as they stood at position `at`. The
    /// result's locations mean nothing.
    pub(crate) fn expand_text(&mut self, _text: &str, _at: usize) -> Result<Vec<Token>, String> {
        todo!()
    }
}
