//! A last pass over the directives of every branch, taken or not.

use super::macros::is_function_like;
use super::{Definition, Preprocessor, span};
use crate::Location;
use crate::symbol::sym;
use crate::token::Token;

impl Preprocessor<'_> {
    /// Lists the definitions, includes and `#pragma once`s of every branch, reading the files
    /// that only untaken branches include: the driver may take those.
    pub(super) fn survey_all_branches(&mut self) {
        let mut file = 0;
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
