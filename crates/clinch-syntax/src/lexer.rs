//! Text to tokens.

use crate::Location;
use crate::symbol::Names;
use crate::token::Token;

/// The tokens and comments of one text.
#[derive(Debug, Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    /// Each comment with its marks, in order.
    pub comments: Vec<Location>,
    /// The `/*` of a comment that never ends.
    pub open_comment: Option<Location>,
}

/// Splits any text into tokens, whose locations name `file`. Without a unit's own [`Names`] at
/// hand, pass `&mut Names::default()`: the symbols in `sym` are the same in all.
pub(crate) fn lex(_text: &str, _file: u32, _names: &mut Names) -> Lexed {
    todo!()
}
