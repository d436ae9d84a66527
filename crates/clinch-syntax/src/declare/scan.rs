//! Passes over tokens that do not parse them: skipping bodies, and recovery from faults.

use super::parser::Parser;
use super::scope::Word;
use crate::constant::{Parsed, Stop};
use crate::symbol::sym;
use crate::token::TokenKind;

impl Parser<'_> {
    /// Reports tokens that belong nowhere, and finds the first `double`.
    pub fn inspect_tokens(&mut self) {
        let tokens = self.cursor.tokens;
        let is_double = self.scope().is_double.as_slice();
        let (mut strays, mut double) = (Vec::new(), usize::MAX);
        let mut i = 0;
        while i < tokens.len() {
            let symbol = tokens[i].text.0 as usize;
            if matches!(tokens[i].kind, TokenKind::Other) {
                strays.push(i);
            } else if i < double
                && symbol < is_double.len()
                && is_double[symbol]
                && !tokens[i].is_device_dependent()
            {
                double = i;
            }
            i += 1;
        }
        for at in strays.into_iter().take(crate::limits::FAULTS) {
            let text = self.text(tokens[at].text);
            let (message, help) = match text.chars().next() {
                Some(quote @ ('"' | '\'')) => {
                    (format!("this `{quote}` is not closed on its line"), "")
                }
                _ if text.is_ascii() => (format!("stray `{}`", text.escape_debug()), ""),
                _ => (format!("stray `{text}`"), "retype it: it is not an ASCII character"),
            };
            self.report_at(at, message, help);
        }
        let found = tokens.get(double).map(|t| (self.text(t.text).to_owned(), t.place()));
        if let Ok((interface, _)) = self.open() {
            interface.needs_double = found;
        }
    }

    /// Moves past the declaration in progress, which went wrong at or before `reached`.
    pub fn recover(&mut self, reached: usize) {
        let tokens = self.cursor.tokens;
        let (mut depth, mut is_body) = (0_usize, false);
        let mut i = self.start;
        while i < tokens.len() {
            let (text, is_past) = (tokens[i].text, i >= reached);
            if is_past && i > self.start && self.scope().words.get(text) == Some(Word::Kernel) {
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
        self.cursor.position = i;
    }

    /// Skips a body or an initialiser, checking only that its brackets match.
    pub fn skip_braces(&mut self) -> Parsed<()> {
        let tokens = self.cursor.tokens;
        let words = self.scope().words.as_slice();
        let (mut innermost, mut outer) = (self.cursor.position, Vec::new());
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
                        break Err(if matches!(tokens[innermost].text, sym::LBRACE) {
                            i
                        } else {
                            innermost
                        });
                    }
                    match outer.pop() {
                        Some(next) => innermost = next,
                        None => break Ok(()),
                    }
                }
                _ if (text.0 as usize) < words.len()
                    && matches!(words[text.0 as usize], Some(Word::Kernel)) =>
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
        self.cursor.position = i + usize::from(result.is_ok());
        result.map_err(|at| self.unclosed(at))
    }

    /// The fault of the bracket at `at`, which has no partner.
    pub fn unclosed(&self, at: usize) -> Box<Stop> {
        let bracket = self.cursor.tokens[at].text;
        let problem = match bracket {
            sym::LPAREN | sym::LBRACKET | sym::LBRACE => "is never closed",
            _ => "closes nothing",
        };
        let mut stop = self.cursor.refuse(format!("this `{}` {problem}", self.text(bracket)), "");
        stop.at = at;
        stop
    }
}
