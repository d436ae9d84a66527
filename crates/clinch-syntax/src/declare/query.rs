//! Types and constants inside function bodies and contracts.
//!
//! Each query reads from the start of `tokens`, knowing the file-scope typedefs, tags and enum
//! constants that are declared before position `at`, and no local names. It reports no fault:
//! `None` means "not understood". A `usize` in a result counts the tokens that were read.

use super::{Declared, Value};
use crate::Unit;
use crate::token::Token;

impl Unit {
    /// Whether a declaration or a type name can start with this token.
    pub(crate) fn starts_type(&self, _token: &Token, _at: usize) -> bool {
        todo!()
    }

    /// Reads declaration specifiers, such as `local const Atom`. A struct, union or enum that is
    /// defined on the spot is `Type::Opaque`.
    pub(crate) fn specifiers(&self, _tokens: &[Token], _at: usize) -> Option<(Declared, usize)> {
        todo!()
    }

    /// Reads one declarator, with or without a name, and its attributes; not its initialiser.
    pub(crate) fn declarator(
        &self,
        _specifiers: &Declared,
        _tokens: &[Token],
        _at: usize,
    ) -> Option<(Declared, usize)> {
        todo!()
    }

    /// Reads specifiers and a declarator, as in a cast.
    pub(crate) fn type_name(&self, _tokens: &[Token], _at: usize) -> Option<(Declared, usize)> {
        todo!()
    }

    /// Evaluates all of `tokens` as one constant expression.
    pub(crate) fn constant(&self, _tokens: &[Token], _at: usize) -> Option<Value> {
        todo!()
    }
}
