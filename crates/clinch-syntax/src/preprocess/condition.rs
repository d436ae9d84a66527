//! `#if` and its kin.

use super::Preprocessor;
use super::device::is_device_name;
use super::directive::DirectiveLine;
use super::macros::Kind;
use crate::diagnostic::{Location, Severity, fault};
use crate::symbol::sym;
use crate::syntax::{Parser, Vocabulary};
use crate::token::{Token, TokenKind};

/// An `#if` whose `#endif` is still to come.
#[derive(Clone, Copy)]
pub(super) struct Open {
    location: Location,
    has_taken_branch: bool,
    has_else: bool,
    /// Whether one of its conditions so far depends on the device.
    is_dependent: bool,
}

/// What a condition comes to.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub holds: bool,
    pub is_dependent: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_condition(&mut self, line: DirectiveLine) {
        self.conditions.push(Open {
            location: self.expansion.site,
            has_taken_branch: false,
            has_else: false,
            is_dependent: false,
        });
        self.start_branch(line);
    }

    pub(super) fn continue_condition(&mut self, line: DirectiveLine) {
        let (site, name) = (self.expansion.site, line.directive.name);
        if self.conditions.len() == self.frame().outer_conditions {
            let message = format!("this `#{}` has no `#if`", self.names.text(name));
            return self.record(fault(site, message, ""));
        }
        if name == sym::ENDIF {
            self.close_condition();
            return;
        }
        if let Some(open) = self.conditions.last_mut()
            && std::mem::replace(&mut open.has_else, name == sym::ELSE)
        {
            let message = format!("this `#{}` comes after `#else`", self.names.text(name));
            self.record(fault(site, message, ""));
        }
        self.start_branch(line);
    }

    fn close_condition(&mut self) -> Option<Open> {
        let open = self.conditions.pop()?;
        self.dependent_conditions -= usize::from(open.is_dependent);
        Some(open)
    }

    pub(super) fn close_unterminated_condition(&mut self) {
        if let Some(open) = self.close_condition() {
            self.record(fault(open.location, "this `#if` has no `#endif`", ""));
        }
    }

    /// Enters or skips the branch that starts at `line`.
    fn start_branch(&mut self, line: DirectiveLine) {
        let last = self.conditions.len() - 1;
        let open = self.conditions[last];
        let outcome = match open.has_taken_branch {
            true => Outcome { holds: false, is_dependent: open.is_dependent },
            false => self.test(line),
        };
        self.conditions[last].has_taken_branch |= outcome.holds;
        if outcome.is_dependent && !open.is_dependent {
            self.conditions[last].is_dependent = true;
            self.dependent_conditions += 1;
        }
        if outcome.holds {
            return;
        }
        let source = &self.sources[line.file];
        let (end, position) = match line.directive.branch_end {
            Some(end) => (end, source.directives[end].start),
            None => (source.directives.len(), source.tokens.len()),
        };
        if outcome.is_dependent {
            self.note_skipped_branch(line, end, position);
        } else if let [first, .., last] = &source.tokens[line.directive.end..position] {
            self.out.skipped.push(super::span(first, last));
        }
        self.go_to(position, end);
    }

    fn test(&mut self, line: DirectiveLine) -> Outcome {
        let directive = line.directive.name;
        self.is_in_guard = self.is_include_guard(line);
        let mut outcome = match directive {
            sym::ELSE => Outcome { holds: true, is_dependent: false },
            sym::IF | sym::ELIF => self.evaluate(line),
            _ => {
                let Some(name) = self.macro_name(line) else {
                    return Outcome::default();
                };
                let mut outcome = self.is_defined(name.text);
                outcome.holds ^= matches!(directive, sym::IFNDEF | sym::ELIFNDEF);
                outcome
            }
        };
        outcome.is_dependent = outcome.is_dependent && !self.is_in_guard;
        outcome
    }

    fn evaluate(&mut self, line: DirectiveLine) -> Outcome {
        let site = self.expansion.site;
        self.expansion.is_condition = true;
        self.expansion.has_vanished = false;
        let operands = self.operands(line).to_vec();
        let tokens = self.expand_list(&operands);
        self.expansion.is_condition = false;
        self.spend(16 * tokens.len());
        if self.is_halted {
            return Outcome::default();
        }
        let parsed = Parser::new(&tokens, self.names, &mut Vocabulary::default(), 0)
            .whole(Parser::expression);
        let stop = match parsed.and_then(|condition| self.value(&condition, &tokens, true)) {
            Ok(value) => {
                let is_dependent = value.is_dependent || self.expansion.has_vanished;
                return Outcome { holds: value.number != 0, is_dependent };
            }
            Err(stop) => stop,
        };
        let token = tokens.get(stop.at).or(tokens.last());
        let location = token.map_or(site, |token| Token { site, ..*token }.place());
        let mut diagnostic = fault(location, format!("in `#if`: {}", stop.message), stop.help);
        let is_dependent = tokens.iter().any(|token| {
            token.is_device_dependent() || is_device_name(self.names.text(token.text))
        });
        if is_dependent {
            diagnostic.severity = Severity::Warning;
        }
        self.report(diagnostic);
        Outcome { holds: false, is_dependent }
    }

    /// Replaces `defined` or a `__has_…` test, and its operand, by 0 or 1.
    pub(super) fn condition_operator(&mut self, mut operator: Token, kind: Kind) -> bool {
        let mut operands = Vec::new();
        let mut is_closed = true;
        if self.eat_open_parenthesis() {
            is_closed = false;
            while let Some(token) = self.next_unexpanded() {
                if token.text == sym::RPAREN {
                    is_closed = true;
                    if operator.spelled.file == token.spelled.file {
                        operator.spelled.end = operator.spelled.end.max(token.spelled.end);
                    }
                    break;
                }
                operands.push(token);
            }
        } else if kind == Kind::Defined {
            operands.extend(self.next_unexpanded());
        }
        self.spend(40 + 2 * operands.len());
        let outcome = match (kind, &operands[..]) {
            _ if !is_closed => None,
            (Kind::Defined, [name]) if name.is_identifier() => Some(self.is_defined(name.text)),
            (Kind::HasInclude, _) => self.has_include(operator.spelled, &operands),
            (Kind::HasFeature, [name, ..]) => Some(self.has_feature(&operator, name)),
            _ => None,
        };
        let outcome = outcome.unwrap_or_else(|| {
            let message = format!("`{}` needs one name", self.names.text(operator.text));
            self.report_in_macro(&operator, message);
            Outcome::default()
        });
        operator.kind = TokenKind::Number;
        operator.text = if outcome.holds { sym::ONE } else { sym::ZERO };
        if outcome.is_dependent {
            operator.flags |= Token::DEVICE_DEPENDENT;
        }
        self.out.tokens.push(operator);
        true
    }

    fn has_feature(&mut self, test: &Token, name: &Token) -> Outcome {
        let name = self.names.text(name.text);
        let question = format!("{}({name})", self.names.text(test.text));
        let outcome = match self.device_answer(&question) {
            Some(answer) => Outcome { holds: answer.is_some(), is_dependent: false },
            None => Outcome { holds: is_common_attribute(name), is_dependent: true },
        };
        self.out.questions.insert(self.names.intern(&question));
        outcome
    }
}

/// The attributes that change a layout, and that every compiler has.
fn is_common_attribute(name: &str) -> bool {
    matches!(name.trim_matches('_'), "aligned" | "packed" | "ext_vector_type")
}
