//! The directives of each file, in every branch, and which files guard themselves.

use std::collections::HashMap;

use crate::Unit;
use crate::source::Source;
use crate::symbol::{Symbol, sym};
use crate::token::Token;

/// One directive, from its `#` to the end of its last token.
pub(super) struct Directive<'a> {
    pub start: u32,
    pub end: u32,
    /// `define`, `if` and so on.
    pub keyword: Symbol,
    pub operands: &'a [Token],
}

impl Directive<'_> {
    pub fn opens_group(&self) -> bool {
        matches!(self.keyword, sym::IF | sym::IFDEF | sym::IFNDEF)
    }

    pub fn switches_branch(&self) -> bool {
        matches!(self.keyword, sym::ELSE | sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF)
    }

    /// The macro that it defines or undefines.
    pub fn subject(&self) -> Option<Symbol> {
        let changes_macro = matches!(self.keyword, sym::DEFINE | sym::UNDEF);
        Some(self.operands.first().filter(|_| changes_macro)?.text)
    }

    /// The macro whose absence is its whole condition.
    fn requires_undefined(&self) -> Option<Symbol> {
        let words: Vec<Symbol> = self.operands.iter().map(|token| token.text).collect();
        match (self.keyword, words.as_slice()) {
            (sym::IFNDEF, &[name])
            | (sym::IF, &[sym::BANG, sym::DEFINED, name])
            | (sym::IF, &[sym::BANG, sym::DEFINED, sym::LPAREN, name, sym::RPAREN]) => Some(name),
            _ => None,
        }
    }
}

/// What one file looks like to the preprocessor.
pub(super) struct FileOutline<'a> {
    pub directives: Vec<Directive<'a>>,
    /// Whether an `#ifndef` spans it, whose macro it alone defines and nothing undefines.
    pub has_guard: bool,
    /// Whether it says `#pragma once`.
    pub has_pragma_once: bool,
}

impl FileOutline<'_> {
    /// Whether including it again does nothing.
    pub fn is_read_once(&self) -> bool {
        self.has_guard || self.has_pragma_once
    }
}

/// The outline of each source.
pub(super) struct Outline<'a> {
    pub files: Vec<FileOutline<'a>>,
}

impl<'a> Outline<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        let directives: Vec<_> = unit.sources.iter().map(directives_in).collect();
        let mut changes = HashMap::new();
        for name in directives.iter().flatten().filter_map(Directive::subject) {
            *changes.entry(name).or_insert(0) += 1;
        }
        let files = directives.into_iter().zip(&unit.sources).enumerate();
        let files = files.map(|(file, (directives, source))| {
            let mut pragmas = unit.preprocessed.pragma_once.iter();
            FileOutline {
                has_guard: guard(source, &directives).is_some_and(|name| changes[&name] == 1),
                has_pragma_once: pragmas.any(|pragma| pragma.file as usize == file),
                directives,
            }
        });
        Self { files: files.collect() }
    }
}

fn directives_in(source: &Source) -> Vec<Directive<'_>> {
    let directives = source.directives.iter().map(|&directive| {
        let extent = source.extent(directive);
        Directive {
            start: extent.start,
            end: extent.end,
            keyword: directive.name,
            operands: source.operands(directive),
        }
    });
    directives.collect()
}

/// The macro of an include guard that spans the whole file.
fn guard(source: &Source, directives: &[Directive]) -> Option<Symbol> {
    let [open, define, .., close] = directives else {
        return None;
    };
    let name = open.requires_undefined()?;
    if source.directives[0].branch_end? + 1 != directives.len() {
        return None;
    }
    let spans_file = open.start == source.tokens.first()?.spelled.start
        && close.end == source.tokens.last()?.spelled.end;
    (spans_file && define.keyword == sym::DEFINE && define.subject() == Some(name)).then_some(name)
}
