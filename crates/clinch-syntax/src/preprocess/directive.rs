//! Running one directive.

use super::Preprocessor;
use super::device::{is_device_name, is_language_name};
use super::macros::{Binding, Kind};
use crate::Severity;
use crate::diagnostic::{excerpt, fault};
use crate::source::{Directive, Origin};
use crate::symbol::sym;
use crate::token::{Token, TokenKind};

const STEPS_PER_DIRECTIVE: usize = 24;

/// A directive in a source.
#[derive(Clone, Copy)]
pub(super) struct DirectiveLine {
    pub file: usize,
    /// Its index in the source's directives.
    pub index: usize,
    pub directive: Directive,
}

impl Preprocessor<'_> {
    pub(super) fn line(&self, file: usize, index: usize) -> DirectiveLine {
        DirectiveLine { file, index, directive: self.sources[file].directives[index] }
    }

    pub(super) fn operands(&self, line: DirectiveLine) -> &[Token] {
        self.sources[line.file].operands(line.directive)
    }

    /// Runs the directive that is next in the innermost file.
    pub(super) fn directive(&mut self) {
        let frame = *self.frame();
        let line = self.line(frame.file, frame.directive);
        let directive = line.directive;
        self.go_to(directive.end, line.index + 1);
        self.expansion.site = self.sources[line.file].extent(directive);
        self.spend(STEPS_PER_DIRECTIVE + 4 * (directive.end - directive.start));
        match directive.name {
            sym::EMPTY | sym::LINE => {}
            sym::IF | sym::IFDEF | sym::IFNDEF => self.open_condition(line),
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF => {
                self.continue_condition(line);
            }
            sym::DEFINE => self.define(line),
            sym::UNDEF => {
                if let Some(name) = self.macro_name(line) {
                    let is_dependent = self.dependent_conditions > 0;
                    self.bind(&name, Binding { id: 0, is_dependent, is_own: true });
                }
            }
            sym::INCLUDE | sym::INCLUDE_NEXT => self.include(line),
            sym::PRAGMA => {
                let operands = self.operands(line).to_vec();
                self.pragma(line.file, &operands);
            }
            sym::ERROR | sym::WARNING => self.message(line),
            _ => self.other_directive(line),
        }
    }

    /// The identifier that is a directive's first operand.
    pub(super) fn macro_name(&mut self, line: DirectiveLine) -> Option<Token> {
        let first = self.operands(line).first().copied();
        let name = first.filter(|name| name.is_identifier() && name.text != sym::DEFINED);
        if name.is_none() {
            let location = first.map_or(self.expansion.site, |token| token.spelled);
            let directive = self.names.text(line.directive.name);
            self.report(fault(location, format!("`#{directive}` needs a macro name"), ""));
        }
        name
    }

    pub(super) fn bind(&mut self, name: &Token, binding: Binding) {
        self.out.macros.bind(name.text, binding, self.out.tokens.len());
    }

    fn define(&mut self, line: DirectiveLine) {
        let Some(name) = self.macro_name(line) else {
            return;
        };
        let source = &self.sources[line.file];
        let (text, is_own) = (self.names.text(name.text), source.origin != Origin::BuiltIn);
        let answer = self.device_answer(text).filter(|_| !is_own);
        let is_dependent = match is_own {
            true => self.dependent_conditions > 0 && !self.defines_file_guard(line),
            false => answer.is_none() && is_device_name(text),
        };
        let stays_name = !is_own
            && (crate::builtins::constant(text).is_some()
                || answer.is_some_and(|value| value == Some(text) || is_language_name(text)));
        let tokens = &source.tokens[..line.directive.end];
        match self.out.macros.read(tokens, line.directive.start, self.names) {
            Ok(id) => {
                if stays_name {
                    self.out.macros.list[id as usize - 1].kind = Kind::Language;
                }
                self.bind(&name, Binding { id, is_dependent, is_own });
            }
            Err(diagnostic) if is_own => self.report(diagnostic),
            Err(_) => {}
        }
    }

    fn message(&mut self, line: DirectiveLine) {
        let directive = self.names.text(line.directive.name);
        let text = excerpt(&self.spell(self.operands(line)));
        let mut diagnostic = fault(self.expansion.site, format!("#{directive} {text}"), "");
        if line.directive.name == sym::WARNING {
            diagnostic.severity = Severity::Warning;
        } else if self.dependent_conditions > 0 {
            let help = "the device's compiler decides whether this branch is taken";
            diagnostic.help = Some(help.to_owned());
        }
        self.report(diagnostic);
    }

    fn other_directive(&mut self, line: DirectiveLine) {
        let name = self.sources[line.file].tokens[line.directive.start + 1];
        let text = self.names.text(name.text);
        // A number starts a line marker, which preprocessed text has.
        if name.kind != TokenKind::Number && !matches!(text, "ident" | "sccs") {
            let help = match text {
                "elseif" | "elsif" => "write `#elif`",
                "import" => "write `#include`",
                _ => "",
            };
            let message = format!("`#{}` is not a preprocessor directive", excerpt(text));
            self.report(fault(name.spelled, message, help));
        }
    }
}
