//! Building a macro's replacement from its arguments, with `#`, `##` and `__VA_OPT__`.

use super::macros::{Kind, Piece, PieceKind};
use super::{Preprocessor, mark_dependent};
use crate::diagnostic::excerpt;
use crate::lexer::lex;
use crate::symbol::sym;
use crate::token::{Token, TokenKind};

/// What making a new token costs besides its bytes.
const STEPS_PER_NEW_TOKEN: usize = 48;

/// One use of a macro.
struct Invocation {
    name: Token,
    /// The source that defines the macro.
    file: usize,
    /// Where its arguments start in `Expansion::arguments`.
    first_argument: usize,
    /// The index of its `...` parameter.
    variadic: Option<usize>,
}

impl Preprocessor<'_> {
    /// Pushes the replacement of the macro `id` as a context.
    pub(super) fn substitute(&mut self, name: Token, id: u32, first_argument: usize) {
        let definition = &self.out.macros.list.as_slice()[id as usize - 1];
        let invocation = Invocation {
            name,
            file: definition.location.file as usize,
            first_argument,
            variadic: match definition.kind {
                Kind::Function { params, is_variadic: true } => Some(params - 1),
                _ => None,
            },
        };
        let (first, end) = (definition.pieces.start, definition.pieces.end);
        let (start, output) = (self.expansion.work.len(), self.out.tokens.len());
        self.append_pieces(&invocation, first, end);
        self.out.tokens.truncate(output);
        self.set_space(start, name.flags & Token::SPACE_BEFORE != 0);
        if name.flags & Token::DEVICE_DEPENDENT != 0 {
            mark_dependent(&mut self.expansion.work[start..]);
            self.expansion.has_vanished |= start == self.expansion.work.len();
        }
        self.push_context(start, id);
    }

    fn append_pieces(&mut self, invocation: &Invocation, mut index: usize, end: usize) {
        // Whether the left operand of a `##` here would be empty.
        let mut lacks_left = true;
        while index < end && !self.is_halted {
            let pieces = self.out.macros.pieces.as_slice();
            let piece = pieces[index];
            index += 1;
            let is_raw = piece.is_pasted || index < end && pieces[index].is_pasted;
            let start = self.expansion.work.len();
            let mut pastes = piece.is_pasted && !lacks_left;
            match piece.kind {
                PieceKind::Text { end } => {
                    let tokens = &self.sources.as_slice()[invocation.file].tokens;
                    self.expansion.work.extend_from_slice(&tokens[piece.start..end]);
                }
                PieceKind::Argument(param) => {
                    self.append_argument(invocation.first_argument + param, is_raw);
                    if pastes && self.is_comma_before_variadic(invocation, param, start) {
                        pastes = false;
                        if self.expansion.arguments[invocation.first_argument + param].is_omitted {
                            self.expansion.work.pop();
                            lacks_left = true;
                        }
                    }
                    self.set_space(start, piece.has_space_before);
                }
                PieceKind::Stringified(param) => self.append_string(invocation, piece, param),
                PieceKind::Optional(count) => {
                    if self.has_variadic_tokens(invocation) {
                        self.append_pieces(invocation, index, index + count);
                        self.set_space(start, piece.has_space_before);
                    }
                    index += count;
                }
            }
            let length = self.expansion.work.len();
            if pastes && length > start {
                self.paste(&invocation.name, start);
            }
            lacks_left = length <= start && (lacks_left || !piece.is_pasted);
            // `push_context` charges for the tokens, but a long body may run away before that.
            self.steps += 3;
            if self.steps + length > self.step_limit {
                self.spend(length);
            }
        }
    }

    /// GNU C drops the comma of `, ## __VA_ARGS__` when such arguments are omitted, not just empty.
    fn is_comma_before_variadic(&self, invocation: &Invocation, param: usize, at: usize) -> bool {
        invocation.variadic == Some(param) && self.expansion.work[at - 1].text == sym::COMMA
    }

    fn has_variadic_tokens(&mut self, invocation: &Invocation) -> bool {
        let start = self.expansion.work.len();
        if let Some(param) = invocation.variadic {
            self.append_argument(invocation.first_argument + param, false);
        }
        let count = self.expansion.work.len() - start;
        self.expansion.work.truncate(start);
        self.spend(count);
        count > 0
    }

    fn append_argument(&mut self, index: usize, is_raw: bool) {
        let expansion = &mut self.expansion;
        let argument = expansion.arguments.as_slice()[index];
        let (first, end) = match argument.expanded {
            Some(range) if !is_raw => range,
            _ => {
                let (start, tokens) = (expansion.work.len(), expansion.argument_tokens.as_slice());
                expansion.work.extend_from_slice(&tokens[argument.start..argument.end]);
                let macros = &self.out.macros;
                if is_raw || macros.skip_plain(tokens, argument.start, argument.end) == argument.end
                {
                    return;
                }
                let first = self.out.tokens.len();
                self.expand_isolated(start);
                let range = (first, self.out.tokens.len());
                self.expansion.arguments[index].expanded = Some(range);
                range
            }
        };
        self.expansion.work.extend_from_slice(&self.out.tokens[first..end]);
    }

    fn set_space(&mut self, index: usize, has_space: bool) {
        let work = self.expansion.work.as_mut_slice();
        if index < work.len() {
            work[index].flags &= !Token::SPACE_BEFORE;
            if has_space {
                work[index].flags |= Token::SPACE_BEFORE;
            }
        }
    }

    fn append_string(&mut self, invocation: &Invocation, piece: Piece, param: usize) {
        let argument = self.expansion.arguments[invocation.first_argument + param];
        let mut string = self.sources[invocation.file].tokens[piece.start];
        let mut text = String::from('"');
        for index in argument.start..argument.end {
            let token = self.expansion.argument_tokens[index];
            if token.has_space_before() && index > argument.start {
                text.push(' ');
            }
            let (length, spelling) = (text.len(), self.names.text(token.text));
            match token.kind {
                TokenKind::String | TokenKind::Char => {
                    text.push_str(&spelling.replace('\\', "\\\\").replace('"', "\\\""));
                }
                _ => text.push_str(spelling),
            }
            string.flags |= token.flags & Token::DEVICE_DEPENDENT;
            self.spend(4 + 2 * (text.len() - length));
            if self.is_halted {
                return;
            }
        }
        text.push('"');
        string.kind = TokenKind::String;
        string.text = self.names.intern(&text);
        self.expansion.work.push(string);
        self.spend(STEPS_PER_NEW_TOKEN);
    }

    /// Joins `work[at]` to the token before it.
    fn paste(&mut self, name: &Token, at: usize) {
        let (left, right) = (self.expansion.work[at - 1], self.expansion.work[at]);
        let text = [self.names.text(left.text), self.names.text(right.text)].concat();
        self.spend(STEPS_PER_NEW_TOKEN + text.len());
        match lex(&text, 0, self.names).tokens[..] {
            [joined] if joined.spelled.end as usize == text.len() => {
                self.expansion.work[at - 1] = Token {
                    kind: joined.kind,
                    text: joined.text,
                    flags: left.flags & !Token::PAINTED | right.flags & Token::DEVICE_DEPENDENT,
                    ..left
                };
                self.expansion.work.remove(at);
            }
            _ => {
                let (text, owner) = (excerpt(&text), self.names.text(name.text));
                let message = format!("`##` in `{owner}` forms `{text}`, which is not one token");
                self.report_in_macro(name, message);
            }
        }
    }
}
