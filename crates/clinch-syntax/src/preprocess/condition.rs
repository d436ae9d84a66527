//! `#if` and its kin.

use super::Preprocessor;
use super::device::is_device_name;
use super::directive::Line;
use super::macros::Kind;
use crate::constant::{Cursor, Operands, Parsed, expression};
use crate::declare::Value;
use crate::diagnostic::fault;
use crate::symbol::sym;
use crate::token::{Token, TokenKind};
use crate::{Location, Scalar, Severity};

/// An `#if` whose `#endif` is still to come.
#[derive(Clone, Copy)]
pub(super) struct Open {
    location: Location,
    has_taken_branch: bool,
    has_else: bool,
    /// Whether one of its conditions so far depends on the device.
    is_dependent: bool,
}

/// The outcome of a condition.
#[derive(Clone, Copy, Default)]
pub(super) struct Answer {
    pub holds: bool,
    pub is_dependent: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_condition(&mut self, line: Line) {
        self.conditions.push(Open {
            location: self.expansion.site,
            has_taken_branch: false,
            has_else: false,
            is_dependent: false,
        });
        self.start_branch(line);
    }

    pub(super) fn continue_condition(&mut self, line: Line) {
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
    fn start_branch(&mut self, line: Line) {
        let last = self.conditions.len() - 1;
        let open = self.conditions[last];
        let answer = match open.has_taken_branch {
            true => Answer { holds: false, is_dependent: open.is_dependent },
            false => self.test(line),
        };
        self.conditions[last].has_taken_branch |= answer.holds;
        if answer.is_dependent && !open.is_dependent {
            self.conditions[last].is_dependent = true;
            self.dependent_conditions += 1;
        }
        if answer.holds {
            return;
        }
        let source = &self.sources[line.file];
        let (end, position) = match line.directive.branch_end {
            Some(end) => (end, source.directives[end].start),
            None => (source.directives.len(), source.tokens.len()),
        };
        if answer.is_dependent {
            self.note_skipped_branch(line, end, position);
        } else if let [first, .., last] = &source.tokens[line.directive.end..position] {
            self.out.skipped.push(super::span(first, last));
        }
        self.go_to(position, end);
    }

    fn test(&mut self, line: Line) -> Answer {
        let directive = line.directive.name;
        let mut answer = match directive {
            sym::ELSE => Answer { holds: true, is_dependent: false },
            sym::IF | sym::ELIF => self.evaluate(line),
            _ => {
                let Some(name) = self.macro_name(line) else {
                    return Answer::default();
                };
                let mut answer = self.is_defined(name.text);
                answer.holds ^= matches!(directive, sym::IFNDEF | sym::ELIFNDEF);
                answer
            }
        };
        answer.is_dependent = answer.is_dependent && !self.is_include_guard(line);
        answer
    }

    fn evaluate(&mut self, line: Line) -> Answer {
        let site = self.expansion.site;
        self.expansion.is_condition = true;
        self.expansion.has_vanished = false;
        let operands = self.operands(line).to_vec();
        let tokens = self.expand_list(&operands);
        self.expansion.is_condition = false;
        self.spend(16 * tokens.len());
        if self.is_halted {
            return Answer::default();
        }
        let mut condition = Condition(Cursor::new(&tokens, self.names));
        let stop = match expression(&mut condition, true) {
            Ok(value) if condition.0.token().is_none() => {
                return Answer {
                    holds: value.is_true(),
                    is_dependent: value.device_dependent || self.expansion.has_vanished,
                };
            }
            Ok(_) => condition.0.expected("an operator"),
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
        Answer { holds: false, is_dependent }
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
        let answer = match (kind, &operands[..]) {
            _ if !is_closed => None,
            (Kind::Defined, [name]) if name.is_identifier() => Some(self.is_defined(name.text)),
            (Kind::HasInclude, _) => self.has_include(operator.spelled, &operands),
            (Kind::HasFeature, [name, ..]) => Some(Answer {
                holds: is_common_attribute(self.names.text(name.text)),
                is_dependent: true,
            }),
            _ => None,
        };
        let answer = answer.unwrap_or_else(|| {
            let message = format!("`{}` needs one name", self.names.text(operator.text));
            self.report_in_macro(&operator, message);
            Answer::default()
        });
        operator.kind = TokenKind::Number;
        operator.text = if answer.holds { sym::ONE } else { sym::ZERO };
        if answer.is_dependent {
            operator.flags |= Token::DEVICE_DEPENDENT;
        }
        self.out.tokens.push(operator);
        true
    }
}

/// The attributes that change a layout, and that every compiler has.
fn is_common_attribute(name: &str) -> bool {
    matches!(name.trim_matches('_'), "aligned" | "packed" | "ext_vector_type")
}

/// An expanded `#if` line, where every remaining name is zero.
struct Condition<'a>(Cursor<'a>);

impl<'a> Operands<'a> for Condition<'a> {
    const IS_CONDITION: bool = true;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }

    fn named_operand(&mut self, _is_live: bool) -> Parsed<Option<Value>> {
        let cursor = &mut self.0;
        if cursor.peek() == sym::LPAREN {
            return Ok(None);
        }
        if cursor.peek_at(1) == sym::LPAREN {
            let help = match cursor.peek() {
                sym::SIZEOF => "the preprocessor knows no types: use `_Static_assert`",
                _ => "define it first, or include the header that does",
            };
            let message = format!("`{}` is not a function-like macro", cursor.text());
            return Err(cursor.refuse(message, help));
        }
        let value = Value {
            device_dependent: is_device_name(cursor.text()),
            // `true` is a keyword in OpenCL C, and clang lets it be 1 here.
            ..Value::integer((cursor.peek() == sym::TRUE).into(), Scalar::Long)
        };
        cursor.advance();
        Ok(Some(value))
    }
}
