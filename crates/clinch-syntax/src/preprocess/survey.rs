//! A last pass over the directives of every branch, taken or not.

use std::collections::HashSet;

use super::macros::is_function_like;
use super::{Definition, Include, Preprocessor, span};
use crate::Location;
use crate::symbol::{Symbol, sym};
use crate::token::Token;

/// How many macros, and definitions of each, are followed to the files that they may name.
const COMPUTED_NAMES: usize = 64;

impl Preprocessor<'_> {
    /// Lists the definitions, includes and `#pragma once`s of every branch, reading the files
    /// that only untaken branches include: the driver may take those.
    pub(super) fn survey_all_branches(&mut self) {
        let (mut file, mut tried) = (0, HashSet::new());
        while file < self.sources.len() && !self.is_halted {
            for index in 0..self.sources[file].directives.len() {
                let line = self.line(file, index);
                match (line.directive.name, self.operands(line)) {
                    _ if self.is_halted => break,
                    (sym::DEFINE, operands @ [_, ..]) => {
                        let definition = definition(operands);
                        self.out.definitions.push(definition);
                    }
                    (sym::INCLUDE | sym::INCLUDE_NEXT, _) if !self.is_listed(line) => {
                        self.expansion.site = self.sources[file].extent(line.directive);
                        self.untaken_include(line);
                    }
                    (sym::PRAGMA, [word, ..]) if self.names.text(word.text) == "once" => {
                        let location = span(&self.sources[file].tokens[line.directive.start], word);
                        self.out.pragma_once.push(location);
                    }
                    _ => {}
                }
            }
            file += 1;
            if file == self.sources.len() {
                self.read_computed_includes(&mut tried);
            }
        }
    }

    /// Reads each file that an `#include NAME` would name under any definition of that macro.
    fn read_computed_includes(&mut self, tried: &mut HashSet<(u32, Symbol)>) {
        let operand = |include: &Include| {
            let place = include.directive;
            match self.sources[place.file as usize].tokens_in(place) {
                [_, _, name] if name.is_identifier() => Some((place.file, name.text)),
                _ => None,
            }
        };
        let mut pending: Vec<_> = self.out.includes.iter().filter_map(operand).collect();
        while let Some((file, name)) = pending.pop()
            && tried.len() < COMPUTED_NAMES
        {
            if !tried.insert((file, name)) {
                continue;
            }
            let definitions =
                self.out.definitions.iter().filter(|definition| definition.name == name);
            let bodies: Vec<Location> =
                definitions.map(|definition| definition.body).take(COMPUTED_NAMES).collect();
            for body in bodies {
                match self.sources[body.file as usize].tokens_in(body).to_vec().as_slice() {
                    [other] if other.is_identifier() => pending.push((file, other.text)),
                    header => self.read_ahead(file as usize, header),
                }
            }
        }
    }
}

/// `operands` are those of a `#define`, and start with its name.
fn definition(operands: &[Token]) -> Definition {
    let is_function_like = is_function_like(operands);
    let close = || operands.iter().position(|token| token.text == sym::RPAREN);
    let head = if is_function_like { close().unwrap_or(0) } else { 0 };
    let last = &operands[operands.len() - 1];
    Definition {
        name: operands[0].text,
        body: match operands.get(head + 1) {
            Some(first) => span(first, last),
            None => Location { start: last.spelled.end, ..last.spelled },
        },
        is_function_like,
    }
}
