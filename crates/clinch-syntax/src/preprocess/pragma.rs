//! The pragmas that change what declarations or code mean. All others are the driver's business.

use std::collections::HashMap;

use super::macros::Binding;
use super::{Packing, Preprocessor};
use crate::lexer::lex;
use crate::number::literal::integer_literal;
use crate::symbol::{Symbol, sym};
use crate::token::{Token, TokenKind};

#[derive(Default)]
pub(super) struct Pragmas {
    /// What `pack(push)` saved, with its label.
    packing: Vec<(Option<Symbol>, Option<u64>)>,
    macros: HashMap<Symbol, Vec<Binding>>,
}

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, file: usize, operands: &[Token]) {
        let [name, rest @ ..] = operands else {
            return;
        };
        match self.names.text(name.text) {
            "once" => self.set_once(file),
            "pack" => {
                let operands = self.expand_list(rest);
                self.pack(&operands);
            }
            "push_macro" => self.save_or_restore_macro(rest, true),
            "pop_macro" => self.save_or_restore_macro(rest, false),
            "unroll" | "nounroll" | "clang" => {
                let operands = [&[*name], &self.expand_list(rest)[..]].concat();
                self.keep_pragma(&operands);
            }
            "OPENCL" | "STDC" | "float_control" => self.keep_pragma(operands),
            _ => {}
        }
    }

    fn keep_pragma(&mut self, operands: &[Token]) {
        let words: Vec<&str> = operands.iter().map(|token| self.names.text(token.text)).collect();
        if !matches!(words[..], ["clang", kind, ..] if !matches!(kind, "loop" | "fp")) {
            self.out.pragmas.push((self.out.tokens.len(), words.join(" ")));
        }
    }

    /// Runs `_Pragma("…")`. Returns false if no parenthesis follows.
    pub(super) fn pragma_operator(&mut self, operator: Token) -> bool {
        if !self.eat_open_parenthesis() {
            return false;
        }
        let first_token = self.expansion.argument_tokens.len();
        let first = self.expansion.arguments.len();
        let is_read = self.read_arguments(&operator, 1, false);
        let argument = self.expansion.argument_tokens.split_off(first_token);
        self.expansion.arguments.truncate(first);
        if is_read {
            match self.expand_list(&argument)[..] {
                [string] if string.kind == TokenKind::String => {
                    let position = self.out.tokens.len();
                    self.out.pragma_operators.push((position, string.text));
                    let text = self.unquoted(&string).replace("\\\"", "\"");
                    self.spend(64 + 4 * text.len());
                    let operands = lex(&text, 0, self.names).tokens;
                    self.pragma(self.expansion.site.file as usize, &operands);
                }
                _ => self.report_in_macro(&operator, "`_Pragma` needs one string".to_owned()),
            }
        }
        true
    }

    /// A string literal without its quotes.
    pub(super) fn unquoted(&self, string: &Token) -> String {
        let text = self.names.text(string.text);
        text[1..text.len() - 1].to_owned()
    }

    /// Like compilers, this ignores a pragma that is not well formed.
    fn pack(&mut self, operands: &[Token]) -> Option<()> {
        let [open, inner @ .., close] = operands else {
            return None;
        };
        if (open.text, close.text) != (sym::LPAREN, sym::RPAREN) {
            return None;
        }
        let (mut action, mut label, mut wanted) = (None, None, None);
        for token in inner.iter().filter(|token| token.text != sym::COMMA) {
            let text = self.names.text(token.text);
            if token.kind == TokenKind::Number {
                wanted =
                    Some(integer_literal(text).filter(|n| matches!(n, 0 | 1 | 2 | 4 | 8 | 16))?);
            } else if action.is_none() {
                action = Some(text);
            } else {
                label = Some(token.text);
            }
        }
        let mut max_align = self.out.packing.last().and_then(|last| last.max_align);
        let saved = &mut self.pragmas.packing;
        match action {
            None => max_align = None,
            Some("push") => saved.push((label, max_align)),
            Some("pop") => {
                let found = saved.iter().rposition(|entry| label.is_none() || entry.0 == label);
                self.steps += saved.len() - found.unwrap_or(0);
                if let Some(index) = found {
                    max_align = saved[index].1;
                    saved.truncate(index);
                }
            }
            Some(_) => return None,
        }
        self.out.packing.push(Packing {
            from: self.out.tokens.len(),
            max_align: wanted.or(max_align).filter(|&align| align != 0),
        });
        Some(())
    }

    fn save_or_restore_macro(&mut self, operands: &[Token], saves: bool) {
        let Some(string) = operands.get(1).filter(|token| token.kind == TokenKind::String) else {
            return;
        };
        let name = self.names.intern(&self.unquoted(string));
        let saved = self.pragmas.macros.entry(name).or_default();
        if saves {
            saved.push(self.out.macros.binding(name));
        } else if let Some(mut binding) = saved.pop()
            && self.names.text(name).starts_with(|c: char| c.is_alphabetic() || c == '_')
        {
            binding.is_dependent |= self.dependent_conditions > 0;
            self.out.macros.bind(name, binding, self.out.tokens.len());
        }
    }
}
