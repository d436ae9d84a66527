//! The parser's state, and the steps that every construct shares.

use super::Name;
use super::vocabulary::{Meaning, Vocabulary, Word};
use crate::diagnostic::excerpt;
use crate::limits;
use crate::symbol::{Names, Symbol, sym};
use crate::token::{Token, TokenKind};

/// Why reading stopped.
#[derive(Clone, Debug)]
pub(crate) struct Stop {
    /// The position of the token at fault.
    pub at: usize,
    pub message: String,
    pub help: String,
    /// Whether every compiler refuses it, rather than it being beyond this front end.
    pub is_certain: bool,
}

pub(crate) type Parsed<T> = Result<T, Box<Stop>>;

impl Stop {
    /// An error that every compiler reports. `help` may be empty.
    pub fn certain(at: usize, message: impl Into<String>, help: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, message: message.into(), help: help.into(), is_certain: true })
    }

    /// Something that a compiler may accept.
    pub fn unsure(at: usize, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { at, message: message.into(), help: String::new(), is_certain: false })
    }
}

pub(crate) struct Parser<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) names: &'a Names,
    pub(super) vocabulary: &'a mut Vocabulary,
    pub position: usize,
    /// Typedefs from this position of the file on are out of sight.
    horizon: usize,
    /// Where the file-scope declaration in progress starts; `None` inside anything else.
    pub(super) start: Option<usize>,
    pub(super) depth: usize,
    /// The errors that it could read on from.
    pub errors: Vec<Stop>,
}

impl<'a> Parser<'a> {
    pub fn new(
        tokens: &'a [Token],
        names: &'a Names,
        vocabulary: &'a mut Vocabulary,
        horizon: usize,
    ) -> Self {
        Self {
            tokens,
            names,
            vocabulary,
            position: 0,
            horizon,
            start: None,
            depth: 0,
            errors: Vec::new(),
        }
    }

    /// Runs `parse`, which must read every token that is left and meet no error.
    pub fn whole<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = self.scoped(parse);
        if !self.errors.is_empty() {
            return Err(Box::new(Stop { is_certain: false, ..self.errors.swap_remove(0) }));
        }
        match parsed {
            Ok(_) if self.position < self.tokens.len() => Err(self.expected("an operator")),
            parsed => parsed,
        }
    }

    /// The next token's text; `sym::EMPTY` at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> Symbol {
        self.peek_at(0)
    }

    #[inline(always)]
    pub(super) fn peek_at(&self, ahead: usize) -> Symbol {
        let index = self.position + ahead;
        if index < self.tokens.len() { self.tokens[index].text } else { sym::EMPTY }
    }

    #[inline(always)]
    pub(super) fn kind_at(&self, ahead: usize) -> TokenKind {
        let index = self.position + ahead;
        if index < self.tokens.len() { self.tokens[index].kind } else { TokenKind::Punctuator }
    }

    #[inline(always)]
    pub(super) fn is_identifier_at(&self, ahead: usize) -> bool {
        matches!(self.kind_at(ahead), TokenKind::Identifier)
    }

    pub(super) fn meaning_at(&self, ahead: usize) -> Meaning {
        let (symbol, meanings) =
            (self.peek_at(ahead).0 as usize, self.vocabulary.meanings.as_slice());
        match if symbol < meanings.len() { meanings[symbol] } else { Meaning::Undeclared } {
            Meaning::Type { since, .. } if since as usize > self.horizon => Meaning::Undeclared,
            meaning => meaning,
        }
    }

    /// The keyword that the next token is.
    pub(super) fn word(&self) -> Option<Word> {
        match self.meaning_at(0) {
            Meaning::Word(word) => Some(word),
            _ => None,
        }
    }

    /// Whether known specifiers start with a token.
    pub(super) fn is_specifier_at(&self, ahead: usize) -> bool {
        match self.meaning_at(ahead) {
            Meaning::Word(word) => word.is_specifier(),
            meaning => matches!(meaning, Meaning::Type { .. }),
        }
    }

    /// Whether a type starts with a token, where an expression could too.
    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        match self.meaning_at(ahead) {
            Meaning::Word(word) => word.is_specifier(),
            Meaning::Type { .. } => true,
            Meaning::Object => false,
            // Two names in a row are no expression.
            Meaning::Undeclared => {
                self.is_identifier_at(ahead)
                    && !self.vocabulary.meanings.as_slice().is_empty()
                    && (self.is_identifier_at(ahead + 1)
                        || matches!(
                            (self.peek_at(ahead), self.peek_at(ahead + 1)),
                            (sym::TYPEOF, sym::LPAREN)
                        ))
            }
        }
    }

    /// The next token's spelling.
    pub(super) fn text(&self) -> &'a str {
        self.names.text(self.peek())
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.peek().0 == symbol.0;
        self.position += found as usize;
        found
    }

    pub(super) fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", self.names.text(symbol))))
    }

    pub(super) fn expected(&self, what: &str) -> Box<Stop> {
        let message = match self.position < self.tokens.len() {
            true => format!("expected {what}, found `{}`", excerpt(self.text())),
            false => format!("expected {what} after this"),
        };
        Stop::unsure(self.position, message)
    }

    /// Reads an identifier that is no keyword, if one is next.
    pub(super) fn name(&mut self) -> Parsed<Option<Name>> {
        if !self.is_identifier_at(0) || self.word().is_some() {
            return Ok(None);
        }
        if self.text().len() > limits::NAME_BYTES {
            let message = format!("this name is longer than {} bytes", limits::NAME_BYTES);
            return Err(Stop::certain(self.position, message, ""));
        }
        let name = Name { symbol: self.peek(), at: self.position };
        self.position += 1;
        Ok(Some(name))
    }

    pub(super) fn required_name(&mut self, what: &str) -> Parsed<Name> {
        self.name()?.ok_or_else(|| self.expected(what))
    }

    /// Counts one level of nesting, which the caller takes off `depth` again unless it fails.
    #[inline(always)]
    pub(super) fn descend(&mut self) -> Parsed<()> {
        if self.depth >= limits::NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        Ok(())
    }

    fn too_deep(&self) -> Box<Stop> {
        let message = format!("this is nested more than {} levels deep", limits::NESTING);
        Stop::certain(self.position, message, "split it into named parts")
    }

    /// Runs `parse` one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    /// Runs `parse` in a scope of its own.
    pub(super) fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let scope = self.vocabulary.enter();
        let parsed = parse(self);
        self.vocabulary.leave(scope);
        parsed
    }

    /// Reads the `;` that ends a declaration. A missing one is shown where it belongs.
    pub(super) fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(sym::SEMI) {
            return Ok(());
        }
        let next = self.tokens.get(self.position);
        if next.is_some_and(|t| !t.starts_line() && t.text != sym::RBRACE)
            && !self.is_specifier_at(0)
        {
            return Err(self.expected("`;`"));
        }
        let at = self.position - 1;
        let last = excerpt(self.names.text(self.tokens[at].text));
        self.errors.push(*Stop::certain(at, format!("expected `;` after `{last}`"), ""));
        Ok(())
    }
}
