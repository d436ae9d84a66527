//! Errors, and how sure of them the typer can be.

use std::ops::Range;

use super::Typer;
use crate::diagnostic::{Location, Severity, fault};
use crate::limits;
use crate::syntax::Stop;
use crate::token::{Token, TokenKind};

impl Typer<'_> {
    /// Where to show the token at `position`, or the last one.
    pub(super) fn place(&self, position: usize) -> Location {
        match position < self.tokens.len() {
            true if self.tokens[position].flags & Token::EXPANDED == 0 => {
                self.tokens[position].site
            }
            true => self.tokens[position].place(),
            false => self.tokens.last().map(Token::place).unwrap_or_default(),
        }
    }

    /// Where to show some tokens.
    pub(super) fn span(&self, tokens: &Range<usize>) -> Location {
        let first = self.place(tokens.start);
        if tokens.end <= tokens.start + 1 {
            return first;
        }
        let last = self.place(tokens.end - 1);
        Location {
            file: first.file,
            start: if first.file == last.file && last.start < first.start {
                last.start
            } else {
                first.start
            },
            end: if first.file == last.file && last.end > first.end { last.end } else { first.end },
        }
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.faults.as_ref().is_some_and(|faults| faults.is_full())
    }

    /// Records an error. In a declaration that a device may see differently it is a warning. In
    /// code it is kept only if it is certain, since the driver will find the others.
    pub(super) fn report(&mut self, stop: Stop) {
        if self.code.is_some() || self.faults.is_none() {
            if stop.is_certain && self.is_sure_of_code() {
                self.push(&stop, Severity::Error);
            }
            return self.give_up(Box::new(stop));
        }
        let is_dependent = |at: usize| self.tokens.get(at).is_some_and(Token::is_device_dependent);
        let may_be_unseen =
            is_dependent(stop.at) || is_dependent(self.start) && is_dependent(stop.at.max(1) - 1);
        self.push(&stop, if may_be_unseen { Severity::Warning } else { Severity::Error });
    }

    /// Records what most devices refuse in code.
    pub(super) fn warn(&mut self, stop: &Stop) {
        if self.is_sure_of_code() {
            self.push(stop, Severity::Warning);
        }
    }

    pub(super) fn report_at(&mut self, at: usize, message: String, help: &str) {
        self.report(*Stop::certain(at, message, help));
    }

    pub(super) fn push(&mut self, stop: &Stop, severity: Severity) {
        let mut diagnostic = fault(self.place(stop.at), &stop.message, &stop.help);
        diagnostic.severity = severity;
        if let Some(faults) = &mut self.faults {
            faults.push(stop.at, diagnostic);
        }
    }

    /// Leaves the body or the initializer in progress unread.
    pub(super) fn give_up(&mut self, stop: Box<Stop>) {
        if self.code.is_some() || self.faults.is_none() {
            self.unread.get_or_insert(stop);
        }
    }

    /// Whether errors in code are reported at all. With a device at hand its compiler is the judge.
    pub(super) fn judges_code(&self) -> bool {
        !self.is_speculative && self.input.options.device.is_none()
    }

    /// Whether every device sees the code in progress, and what its names stand for, as it is here.
    fn is_sure_of_code(&self) -> bool {
        let Some((tokens, uses)) = &self.code else {
            return false;
        };
        self.judges_code()
            && !self.input.preprocessed.lacks_include
            && *uses == self.dependent_uses
            && self.dependence.count(tokens) == 0
            && self.gaps(&(self.start..tokens.end)).is_empty()
    }

    /// Runs `read` on a declaration or a full expression of a body, or on an initializer.
    pub(super) fn in_code<T>(
        &mut self,
        tokens: &Range<usize>,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.code.replace((tokens.start..tokens.end, self.dependent_uses));
        let result = read(self);
        self.code = outer;
        result
    }

    pub(super) fn report_stray_tokens(&mut self) {
        let (mut at, mut count) = (0, 0);
        while at < self.tokens.len() && count < limits::FAULTS {
            if matches!(self.tokens[at].kind, TokenKind::Other) {
                let text = self.text(self.tokens[at].text);
                let (message, help) = match text.chars().next() {
                    Some(quote @ ('"' | '\'')) => {
                        (format!("this `{quote}` is not closed on its line"), "")
                    }
                    _ if text.is_ascii() => (format!("stray `{}`", text.escape_debug()), ""),
                    _ => (format!("stray `{text}`"), "retype it: it is not an ASCII character"),
                };
                self.report_at(at, message, help);
                count += 1;
            }
            at += 1;
        }
    }
}
