//! Passes over tokens that do not parse them: skipping bodies, and recovery from errors.

use std::ops::Range;

use super::vocabulary::{Meaning, Word};
use super::{Parsed, Parser, Stop};
use crate::symbol::{Symbol, sym};

impl Parser<'_> {
    /// Moves to the next closing bracket, or one of `stops`, that no bracket from here on encloses.
    pub(super) fn skip_to(&mut self, stops: [Symbol; 2]) {
        let mut depth = 0_usize;
        while self.position < self.tokens.len() {
            match self.tokens[self.position].text {
                sym::LPAREN | sym::LBRACKET | sym::LBRACE => depth += 1,
                sym::RPAREN | sym::RBRACKET | sym::RBRACE if depth == 0 => break,
                sym::RPAREN | sym::RBRACKET | sym::RBRACE => depth -= 1,
                text if depth == 0 && (text.0 == stops[0].0 || text.0 == stops[1].0) => break,
                _ => {}
            }
            self.position += 1;
        }
    }

    /// Skips a pair of parentheses, and returns what is between them.
    pub(super) fn skip_parentheses(&mut self) -> Parsed<Range<usize>> {
        self.expect(sym::LPAREN)?;
        let start = self.position;
        self.skip_to([sym::EMPTY; 2]);
        let end = self.position;
        self.expect(sym::RPAREN)?;
        Ok(start..end)
    }

    /// Moves past the file-scope declaration from `start`, which went wrong at or before `reached`.
    pub(super) fn recover(&mut self, start: usize, reached: usize) {
        let tokens = self.tokens;
        let (mut depth, mut is_body) = (0_usize, false);
        let mut i = start;
        while i < tokens.len() {
            let (text, is_past) = (tokens[i].text, i >= reached);
            if is_past && i > start && self.vocabulary.word(text) == Some(Word::Kernel) {
                break;
            }
            i += 1;
            match text {
                sym::LBRACE => {
                    is_body |= depth == 0 && i > 1 && tokens[i - 2].text == sym::RPAREN;
                    depth += 1;
                }
                sym::RBRACE if is_past && (depth == 0 || depth == 1 && is_body) => break,
                sym::RBRACE => depth = depth.saturating_sub(1),
                sym::SEMI if is_past && depth == 0 => break,
                _ => {}
            }
        }
        self.position = i;
    }

    /// Skips a body or an initializer, checking only that its brackets match.
    pub(super) fn skip_braces(&mut self) -> Parsed<()> {
        let tokens = self.tokens;
        let meanings = self.vocabulary.meanings.as_slice();
        let (mut innermost, mut outer) = (self.position, Vec::new());
        let mut i = innermost + 1;
        let result = loop {
            if i == tokens.len() {
                break Err(innermost);
            }
            let text = tokens[i].text;
            match text {
                sym::LPAREN | sym::LBRACKET | sym::LBRACE => {
                    outer.push(innermost);
                    innermost = i;
                }
                sym::RPAREN | sym::RBRACKET | sym::RBRACE => {
                    // Each closing bracket's symbol follows its opening one's.
                    if tokens[innermost].text.0 + 1 != text.0 {
                        let is_stray = matches!(tokens[innermost].text, sym::LBRACE);
                        break Err(if is_stray { i } else { innermost });
                    }
                    match outer.pop() {
                        Some(next) => innermost = next,
                        None => break Ok(()),
                    }
                }
                _ if (text.0 as usize) < meanings.len()
                    && matches!(meanings[text.0 as usize], Meaning::Word(Word::Kernel)) =>
                {
                    // A body may hold a kernel's prototype, but not its definition.
                    let end =
                        tokens[i..].iter().position(|t| matches!(t.text, sym::SEMI | sym::LBRACE));
                    match end {
                        Some(end) if tokens[i + end].text == sym::SEMI => i += end,
                        _ => break Err(innermost),
                    }
                }
                _ => {}
            }
            i += 1;
        };
        self.position = i + usize::from(result.is_ok());
        result.map_err(|at| self.unclosed(at))
    }

    /// The error of the bracket at `at`, which has no partner.
    pub(super) fn unclosed(&self, at: usize) -> Box<Stop> {
        let bracket = self.tokens[at].text;
        let problem = match bracket {
            sym::LPAREN | sym::LBRACKET | sym::LBRACE => "is never closed",
            _ => "closes nothing",
        };
        Stop::certain(at, format!("this `{}` {problem}", self.names.text(bracket)), "")
    }
}
