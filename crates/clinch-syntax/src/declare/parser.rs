//! The parser's state, and the steps that every construct shares.

use std::cell::OnceCell;
use std::ops::Range;

use super::comments::Docs;
use super::scope::{Entity, Scope, Word};
use super::{Declarations, Declared};
use crate::constant::{Cursor, Parsed, Stop};
use crate::diagnostic::{Faults, excerpt, fault};
use crate::preprocess::Preprocessed;
use crate::source::Source;
use crate::symbol::{Names, Symbol, SymbolMap, sym};
use crate::token::Token;
use crate::{Interface, Location, Severity, limits};

pub(super) enum Tables<'a> {
    /// The file is being read.
    Open(&'a mut Interface, &'a mut Declarations, &'a mut Faults),
    /// A query, which declares and reports nothing.
    Closed(&'a Interface, &'a Declarations),
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub sources: &'a [Source],
    pub preprocessed: &'a Preprocessed,
    pub tables: Tables<'a>,
    /// Declarations from this position on are out of sight.
    pub horizon: usize,
    /// Where the file-scope declaration in progress starts.
    pub start: usize,
    pub is_in_params: bool,
    pub docs: Docs<'a>,
    /// The names in text that only some devices see.
    pub gap_names: OnceCell<SymbolMap<bool>>,
}

impl<'a> Parser<'a> {
    pub fn new(
        (sources, preprocessed, names): (&'a [Source], &'a Preprocessed, &'a Names),
        tokens: &'a [Token],
        tables: Tables<'a>,
        horizon: usize,
    ) -> Self {
        Self {
            cursor: Cursor::new(tokens, names),
            sources,
            preprocessed,
            tables,
            horizon,
            start: 0,
            is_in_params: false,
            docs: Docs::new(sources),
            gap_names: OnceCell::new(),
        }
    }

    pub fn interface(&self) -> &Interface {
        match &self.tables {
            Tables::Open(interface, ..) => interface,
            Tables::Closed(interface, _) => interface,
        }
    }

    pub fn declarations(&self) -> &Declarations {
        match &self.tables {
            Tables::Open(_, declarations, _) => declarations,
            Tables::Closed(_, declarations) => declarations,
        }
    }

    pub fn scope(&self) -> &Scope {
        &self.declarations().scope
    }

    pub fn is_query(&self) -> bool {
        matches!(self.tables, Tables::Closed(..))
    }

    /// The tables to add to. A query has none, and stops.
    pub fn open(&mut self) -> Parsed<(&mut Interface, &mut Declarations)> {
        match &mut self.tables {
            Tables::Open(interface, declarations, _) => Ok((interface, declarations)),
            Tables::Closed(..) => Err(self.cursor.expected("no declaration")),
        }
    }

    /// The keyword that the next token is.
    pub fn word(&self) -> Option<Word> {
        self.scope().words.get(self.cursor.peek())
    }

    pub fn entity(&self, name: Symbol) -> Option<&Entity> {
        self.scope().lookup(name, self.horizon).map(|found| &found.0)
    }

    pub fn type_named(&self, name: Symbol) -> Option<&Declared> {
        match self.entity(name)? {
            Entity::Type(declared) => Some(declared),
            Entity::Object(..) => None,
        }
    }

    /// Whether specifiers can start with this token.
    pub fn starts_type(&self, text: Symbol) -> bool {
        self.scope().starts_type(text, self.horizon)
    }

    /// Reads an identifier that is no keyword, if one is next, and returns it with its position.
    pub fn name(&mut self) -> Parsed<Option<(Symbol, usize)>> {
        if !self.cursor.is_identifier_at(0) || self.word().is_some() {
            return Ok(None);
        }
        if self.cursor.text().len() > limits::NAME_BYTES {
            let message = format!("this name is longer than {} bytes", limits::NAME_BYTES);
            return Err(self.cursor.refuse(message, ""));
        }
        let name = (self.cursor.peek(), self.cursor.position);
        self.cursor.advance();
        Ok(Some(name))
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.cursor.names.text(symbol)
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.cursor.descend()?;
        let result = parse(self);
        self.cursor.depth -= 1;
        result
    }

    /// Notes that what is being read uses something that may be device-dependent.
    pub fn depend(&mut self, is_dependent: bool) {
        self.cursor.dependent_reads += usize::from(is_dependent);
    }

    /// Whether a device may see more tokens within this range of the file, or as its start.
    pub fn has_gap(&self, range: Range<usize>) -> bool {
        let gaps = &self.preprocessed.gaps;
        let first = gaps.partition_point(|gap| gap.before < range.start);
        let within = gaps[first..].iter().take_while(|gap| gap.before < range.end);
        within.into_iter().any(|gap| gap.before > range.start || !gap.is_complete)
    }

    /// Moves to the next closing bracket, or one of `stops`, that no bracket from here on encloses.
    pub fn skip_to(&mut self, stops: [Symbol; 2]) {
        let (tokens, mut i) = (self.cursor.tokens, self.cursor.position);
        let (mut depth, mut flags) = (0_usize, 0);
        while i < tokens.len() {
            match tokens[i].text {
                sym::LPAREN | sym::LBRACKET | sym::LBRACE => depth += 1,
                sym::RPAREN | sym::RBRACKET | sym::RBRACE if depth == 0 => break,
                sym::RPAREN | sym::RBRACKET | sym::RBRACE => depth -= 1,
                text if depth == 0 && (text.0 == stops[0].0 || text.0 == stops[1].0) => break,
                _ => {}
            }
            flags |= tokens[i].flags;
            i += 1;
        }
        self.cursor.position = i;
        self.depend(flags & Token::DEVICE_DEPENDENT != 0);
    }

    /// Skips a pair of brackets, and returns what is between them.
    pub fn skip_group(&mut self, open: Symbol, close: Symbol) -> Parsed<Range<usize>> {
        self.cursor.expect(open)?;
        let start = self.cursor.position;
        self.skip_to([sym::EMPTY; 2]);
        let end = self.cursor.position;
        self.cursor.expect(close)?;
        Ok(start..end)
    }

    /// Where to show the token at `position`, or the last one.
    pub fn place(&self, position: usize) -> Location {
        let tokens = self.cursor.tokens;
        let token = tokens.get(position).or(tokens.last());
        token.map(Token::place).unwrap_or_default()
    }

    /// Records a fault. It is only a warning where a device may see other text.
    pub fn report(&mut self, stop: Stop) {
        if self.is_query() {
            return;
        }
        let mut diagnostic = fault(self.place(stop.at), stop.message, stop.help);
        let is_dependent = |position: usize| {
            (self.cursor.tokens.get(position)).is_some_and(Token::is_device_dependent)
        };
        if is_dependent(stop.at) || is_dependent(self.start) && is_dependent(stop.at.max(1) - 1) {
            diagnostic.severity = Severity::Warning;
        }
        if let Tables::Open(.., faults) = &mut self.tables {
            faults.push(stop.at, diagnostic);
        }
    }

    pub fn report_at(&mut self, at: usize, message: String, help: &str) {
        let mut stop = self.cursor.refuse(message, help);
        stop.at = at;
        self.report(*stop);
    }

    pub fn has_given_up(&self) -> bool {
        matches!(&self.tables, Tables::Open(.., faults) if faults.is_full())
    }

    /// Reads the `;` that ends a declaration. A missing one is shown where it belongs.
    pub fn semicolon(&mut self) -> Parsed<()> {
        if self.cursor.eat(sym::SEMI) {
            return Ok(());
        }
        let next = self.cursor.token();
        if next
            .is_some_and(|t| !t.starts_line() && t.text != sym::RBRACE && !self.starts_type(t.text))
        {
            return Err(self.cursor.expected("`;`"));
        }
        let at = self.cursor.position - 1;
        let last = excerpt(self.text(self.cursor.tokens[at].text));
        self.report_at(at, format!("expected `;` after `{last}`"), "");
        Ok(())
    }
}
