//! Types and constants inside function bodies and contracts.
//!
//! Each query reads from the start of `tokens`, knowing the file-scope typedefs, tags and enum
//! constants that are declared before position `at`, and no local names. It reports no fault:
//! `None` means "not understood". A `usize` in a result counts the tokens that were read.

use super::declarator::Role;
use super::parser::{Parser, Tables};
use super::specifiers::Specifiers;
use super::{Declared, Value};
use crate::Unit;
use crate::constant::{Parsed, expression};
use crate::token::Token;

impl Unit {
    fn query<T>(
        &self,
        tokens: &[Token],
        at: usize,
        read: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Option<(T, usize)> {
        let text = (&self.sources[..], &self.preprocessed, &self.names);
        let tables = Tables::Closed(&self.interface, &self.declarations);
        let mut parser = Parser::new(text, tokens, tables, at);
        let result = read(&mut parser).ok()?;
        Some((result, parser.cursor.position))
    }

    /// Whether a declaration or a type name can start with this token.
    pub(crate) fn starts_type(&self, token: &Token, at: usize) -> bool {
        self.declarations.scope.starts_type(token.text, at)
    }

    /// Reads declaration specifiers, such as `local const Atom`. A struct, union or enum that is
    /// defined on the spot is `Type::Opaque`.
    pub(crate) fn specifiers(&self, tokens: &[Token], at: usize) -> Option<(Declared, usize)> {
        self.query(tokens, at, |parser| {
            let Specifiers { mut declared, attributes, .. } = *parser.specifiers()?;
            declared.ty = attributes.apply(declared.ty);
            Ok(declared)
        })
    }

    /// Reads one declarator, with or without a name, and its attributes; not its initialiser.
    pub(crate) fn declarator(
        &self,
        specifiers: &Declared,
        tokens: &[Token],
        at: usize,
    ) -> Option<(Declared, usize)> {
        let specifiers = Specifiers::from(specifiers.clone());
        self.query(tokens, at, |parser| {
            Ok(parser.declarator(&specifiers, Role::Other)?.into_object())
        })
    }

    /// Evaluates all of `tokens` as one constant expression.
    pub(crate) fn constant(&self, tokens: &[Token], at: usize) -> Option<Value> {
        let (value, length) = self.query(tokens, at, |parser| expression(parser, true))?;
        (length == tokens.len()).then_some(value)
    }
}
