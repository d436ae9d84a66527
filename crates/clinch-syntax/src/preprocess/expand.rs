//! Macro expansion.
//!
//! A replacement is pushed as a context and rescanned from there. Its macro is busy until the
//! context is used up, and a busy macro's name is painted so that it never expands; that ends
//! recursion. Contexts, arguments and expanded arguments all live on stacks, the last of them on
//! top of the output, so an invocation allocates nothing.

use super::macros::Kind;
use super::{Gap, Preprocessor};
use crate::diagnostic::fault;
use crate::symbol::sym;
use crate::token::{Token, TokenKind};
use crate::{Location, limits};

/// What an invocation costs besides the tokens that it moves.
const STEPS_PER_INVOCATION: usize = 16;

#[derive(Default)]
pub(super) struct Expansion {
    /// The tokens of every context.
    pub work: Vec<Token>,
    contexts: Vec<Context>,
    /// Contexts below this count are out of reach, and so is the file unless it is zero.
    barrier: usize,
    /// The tokens of the arguments of every invocation in progress.
    pub argument_tokens: Vec<Token>,
    pub arguments: Vec<Argument>,
    depth: usize,
    /// The outermost invocation so far, or the directive.
    pub site: Location,
    /// A device-dependent macro came to nothing.
    pub has_vanished: bool,
    /// The operands of `#if` are being expanded.
    pub is_condition: bool,
    /// A macro's arguments are being read from the file.
    pub is_in_arguments: bool,
    counter: u32,
}

/// Tokens in `Expansion::work` that wait to be rescanned.
#[derive(Clone, Copy)]
struct Context {
    start: usize,
    position: usize,
    end: usize,
    /// The id of the macro that they replace, or zero.
    id: u32,
}

/// A range of `Expansion::argument_tokens`.
#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub start: usize,
    pub end: usize,
    /// Where in the output its expansion is, once that was needed.
    pub expanded: Option<(usize, usize)>,
    /// Whether it stands for a `...` that the call does not reach, as opposed to an empty one.
    pub is_omitted: bool,
}

impl Preprocessor<'_> {
    /// Expands a name that was read from the file, with all that it leads to.
    pub(super) fn outermost_invocation(&mut self, name: Token) {
        let first = self.out.tokens.len();
        self.step_limit = limits::STEPS.min(self.steps + limits::INVOCATION_STEPS);
        self.expansion.has_vanished = false;
        let mut flags = if self.expand_name(name) { Token::EXPANDED } else { 0 };
        self.rescan(0);
        self.step_limit = limits::STEPS;
        let site = self.expansion.site;
        if self.dependent_conditions > 0 || self.expansion.has_vanished {
            flags |= Token::DEVICE_DEPENDENT;
        }
        let tokens = self.out.tokens.as_mut_slice();
        let mut i = first;
        while i < tokens.len() {
            tokens[i].site = site;
            tokens[i].flags |= flags;
            i += 1;
        }
        if self.expansion.has_vanished {
            self.out.gaps.push(Gap {
                before: self.out.tokens.len(),
                location: site,
                is_complete: false,
            });
        }
    }

    /// Expands tokens on their own.
    pub(super) fn expand_list(&mut self, tokens: &[Token]) -> Vec<Token> {
        let (first, start) = (self.out.tokens.len(), self.expansion.work.len());
        self.expansion.work.extend_from_slice(tokens);
        self.expand_isolated(start);
        self.out.tokens.split_off(first)
    }

    /// Expands `work[start..]` onto the output, reading nothing beyond it.
    pub(super) fn expand_isolated(&mut self, start: usize) {
        if self.expansion.depth >= limits::NESTING {
            let message = format!("macro arguments are nested more than {} deep", limits::NESTING);
            self.halt(fault(self.expansion.site, message, "split it into named parts"));
        }
        let floor = self.expansion.contexts.len();
        let barrier = std::mem::replace(&mut self.expansion.barrier, floor + 1);
        self.push_context(start, 0);
        self.expansion.depth += 1;
        self.rescan(floor);
        self.expansion.depth -= 1;
        self.expansion.barrier = barrier;
    }

    /// Makes `work[start..]` the next tokens to be read.
    pub(super) fn push_context(&mut self, start: usize, id: u32) {
        let end = self.expansion.work.len();
        self.expansion.contexts.push(Context { start, position: start, end, id });
        if id != 0 {
            self.out.macros.list.as_mut_slice()[id as usize - 1].is_busy = true;
        }
        self.spend(STEPS_PER_INVOCATION + end - start);
    }

    fn pop_context(&mut self) {
        if let Some(context) = self.expansion.contexts.pop() {
            self.expansion.work.truncate(context.start);
            if context.id != 0 {
                self.out.macros.list.as_mut_slice()[context.id as usize - 1].is_busy = false;
            }
        }
    }

    /// Moves tokens to the output, expanding them, until only `floor` contexts are left.
    fn rescan(&mut self, floor: usize) {
        while self.expansion.contexts.len() > floor {
            let [.., context] = self.expansion.contexts.as_mut_slice() else {
                return;
            };
            if self.is_halted || context.position == context.end {
                self.pop_context();
                continue;
            }
            let work = self.expansion.work.as_slice();
            let stop = self.out.macros.skip_plain(work, context.position, context.end);
            if stop > context.position {
                self.out.tokens.extend_from_slice(&work[context.position..stop]);
            }
            context.position = stop;
            if stop < context.end {
                context.position += 1;
                let name = work[stop];
                self.expand_name(name);
            }
        }
    }

    /// Starts to expand `name` and returns true, or else outputs it.
    fn expand_name(&mut self, mut name: Token) -> bool {
        let binding = self.out.macros.binding(name.text);
        if binding.is_dependent {
            name.flags |= Token::DEVICE_DEPENDENT;
            if !binding.is_own {
                self.note_use(name.text);
            }
        }
        if binding.id != 0 && name.flags & Token::PAINTED == 0 {
            let definition = &self.out.macros.list.as_slice()[binding.id as usize - 1];
            if definition.is_busy {
                name.flags |= Token::PAINTED;
            } else if self.invoke(name, binding.id, definition.kind) {
                return true;
            }
        }
        self.steps += 4;
        self.out.tokens.push(name);
        false
    }

    fn invoke(&mut self, name: Token, id: u32, kind: Kind) -> bool {
        match kind {
            Kind::Language if !self.expansion.is_condition => return false,
            Kind::Object | Kind::Language => {
                self.substitute(name, id, self.expansion.arguments.len())
            }
            Kind::Function { params, is_variadic } => {
                if !self.eat_open_parenthesis() {
                    return false;
                }
                let first_token = self.expansion.argument_tokens.len();
                let first = self.expansion.arguments.len();
                if self.read_arguments(&name, params, is_variadic) {
                    self.substitute(name, id, first);
                }
                self.expansion.argument_tokens.truncate(first_token);
                self.expansion.arguments.truncate(first);
            }
            Kind::Line | Kind::File | Kind::Counter => self.place_macro(name, kind),
            Kind::Pragma => return self.expansion.barrier == 0 && self.pragma_operator(name),
            Kind::Defined | Kind::HasInclude | Kind::HasFeature => {
                return self.expansion.is_condition && self.condition_operator(name, kind);
            }
        }
        true
    }

    fn place_macro(&mut self, mut token: Token, kind: Kind) {
        let site = self.expansion.site;
        let source = &self.sources[site.file as usize];
        token.kind = TokenKind::Number;
        let text = match kind {
            Kind::Line => source.line_of(site.end.saturating_sub(1)).to_string(),
            Kind::Counter => {
                self.expansion.counter += 1;
                (self.expansion.counter - 1).to_string()
            }
            _ => {
                token.kind = TokenKind::String;
                format!("{:?}", source.path)
            }
        };
        token.text = self.names.intern(&text);
        self.out.tokens.push(token);
        self.spend(2 * STEPS_PER_INVOCATION + text.len());
    }

    /// Drops used-up contexts, and returns whether one within reach has a token left.
    fn has_context_token(&mut self) -> bool {
        while let [.., context] = self.expansion.contexts.as_slice() {
            if context.position < context.end {
                return true;
            }
            if self.expansion.contexts.len() == self.expansion.barrier {
                break;
            }
            self.pop_context();
        }
        false
    }

    pub(super) fn eat_open_parenthesis(&mut self) -> bool {
        let next = if self.has_context_token() {
            let context = self.expansion.contexts[self.expansion.contexts.len() - 1];
            self.expansion.work.as_slice()[context.position].text
        } else if self.expansion.barrier == 0 {
            let frame = *self.frame();
            if frame.position == frame.stop {
                return false;
            }
            self.sources[frame.file].tokens[frame.position].text
        } else {
            return false;
        };
        matches!(next, sym::LPAREN) && self.next_unexpanded().is_some()
    }

    /// The next token within reach.
    pub(super) fn next_unexpanded(&mut self) -> Option<Token> {
        if !self.has_context_token() {
            return match self.expansion.barrier {
                0 => self.next_in_file(),
                _ => None,
            };
        }
        let [.., context] = self.expansion.contexts.as_mut_slice() else {
            return None;
        };
        let mut token = self.expansion.work.as_slice()[context.position];
        context.position += 1;
        if matches!(token.kind, TokenKind::Identifier) {
            let id = self.out.macros.binding(token.text).id as usize;
            if id != 0 && self.out.macros.list.as_slice()[id - 1].is_busy {
                token.flags |= Token::PAINTED;
            }
        }
        Some(token)
    }

    /// The file's next token, after any directives. Arguments do not go past the file's end.
    fn next_in_file(&mut self) -> Option<Token> {
        while !self.is_halted {
            let frame = *self.frame();
            let source = &self.sources.as_slice()[frame.file];
            if frame.position < frame.stop {
                let mut token = source.tokens.as_slice()[frame.position];
                self.frame().position += 1;
                self.expansion.site.end = token.spelled.end;
                if self.dependent_conditions > 0 {
                    token.flags |= Token::DEVICE_DEPENDENT;
                }
                return Some(token);
            }
            if frame.directive == source.directives.len() {
                break;
            }
            let (site, gaps) = (self.expansion.site, self.out.gaps.len());
            let has_vanished = self.expansion.has_vanished;
            self.expansion.is_in_arguments = true;
            self.directive();
            self.expansion.is_in_arguments = false;
            self.expansion.site = site;
            self.expansion.has_vanished = has_vanished || self.out.gaps.len() > gaps;
        }
        None
    }

    /// Pushes the arguments that follow an opening parenthesis. Returns whether they fit.
    pub(super) fn read_arguments(
        &mut self,
        name: &Token,
        params: usize,
        is_variadic: bool,
    ) -> bool {
        let first_token = self.expansion.argument_tokens.len();
        let (mut start, mut end) = (first_token, first_token);
        let (mut count, mut depth) = (0, 0_usize);
        loop {
            let Some(token) = self.next_unexpanded() else {
                self.report_arguments(name, None);
                return false;
            };
            match token.text {
                sym::COMMA if is_variadic && count + 1 == params => {}
                sym::RPAREN | sym::COMMA if depth == 0 => {
                    let argument = Argument { start, end, expanded: None, is_omitted: false };
                    self.expansion.arguments.push(argument);
                    (start, count) = (end, count + 1);
                    if matches!(token.text, sym::RPAREN) {
                        break;
                    }
                    continue;
                }
                sym::LPAREN => depth += 1,
                sym::RPAREN => depth -= 1,
                _ => {}
            }
            self.expansion.argument_tokens.push(token);
            end += 1;
        }
        self.spend(2 * (end - first_token + count));
        if is_variadic && count + 1 == params {
            let argument = Argument { start, end, expanded: None, is_omitted: true };
            self.expansion.arguments.push(argument);
        } else if count != params && !(params == 0 && count == 1 && end == first_token) {
            self.report_arguments(name, Some((params, is_variadic, count)));
            return false;
        }
        true
    }

    /// Reports a wrong count of arguments, or else a missing parenthesis.
    fn report_arguments(&mut self, name: &Token, counts: Option<(usize, bool, usize)>) {
        let text = self.names.text(name.text);
        let message = match counts {
            None => format!("the arguments of the macro `{text}` lack their `)`"),
            Some((params, is_variadic, given)) => {
                let least = if is_variadic { "at least " } else { "" };
                let needed = params - usize::from(is_variadic);
                let plural = if needed == 1 { "" } else { "s" };
                format!("the macro `{text}` takes {least}{needed} argument{plural}, not {given}")
            }
        };
        self.report_in_macro(name, message);
    }

    /// Reports a fault in the use of the macro `name`.
    pub(super) fn report_in_macro(&mut self, name: &Token, message: String) {
        let site = self.expansion.site;
        let mut diagnostic = fault(Token { site, ..*name }.place(), message, "");
        if name.is_device_dependent() {
            diagnostic.severity = crate::Severity::Warning;
        }
        self.report(diagnostic);
    }
}
