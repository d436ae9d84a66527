//! Macro definitions, and the table of which are in force.

use std::ops::Range;

use crate::diagnostic::fault;
use crate::symbol::{Names, Symbol, SymbolMap, sym};
use crate::token::Token;
use crate::{Diagnostic, Location};

/// What a name means to the preprocessor.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Binding {
    /// One more than an index into `Macros::list`; zero if it is no macro.
    pub id: u32,
    /// Whether a device may have another definition, or none.
    pub is_dependent: bool,
    /// Whether the source or its options defined or undefined it, rather than the compiler.
    pub is_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    /// A name of the language that a compiler implements as a macro. Only `#if` expands it.
    Language,
    Function {
        params: usize,
        is_variadic: bool,
    },
    Line,
    File,
    Counter,
    Pragma,
    Defined,
    HasInclude,
    /// `__has_builtin` and its kin.
    HasFeature,
}

#[derive(Debug)]
pub(super) struct Macro {
    pub name: Symbol,
    pub kind: Kind,
    /// The `#` of its definition.
    pub location: Location,
    /// Its replacement, in `Macros::pieces`.
    pub pieces: Range<usize>,
    /// It is being expanded, so its name stands for itself.
    pub is_busy: bool,
}

/// Part of a macro's replacement.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub kind: PieceKind,
    /// Its first token, in the source that defines the macro.
    pub start: usize,
    pub has_space_before: bool,
    /// Whether `##` comes before it.
    pub is_pasted: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PieceKind {
    /// The tokens from `start` to this one.
    Text {
        end: usize,
    },
    Argument(usize),
    Stringified(usize),
    /// `__VA_OPT__`, which governs this many of the pieces that follow.
    Optional(usize),
}

#[derive(Debug)]
struct Change {
    position: usize,
    name: Symbol,
    /// The binding on the other side of the change from the table's present state.
    other: Binding,
}

#[derive(Debug, Default)]
pub(super) struct Macros {
    pub list: Vec<Macro>,
    pub pieces: Vec<Piece>,
    bindings: SymbolMap<Binding>,
    history: Vec<Change>,
    /// How much of `history` the bindings reflect.
    applied: usize,
    /// One more than each parameter's index, while a definition is read.
    params: SymbolMap<usize>,
}

impl Macros {
    pub fn binding(&self, name: Symbol) -> Binding {
        self.bindings.get(name)
    }

    /// Changes what `name` means from the token at `position` on.
    pub fn bind(&mut self, name: Symbol, binding: Binding, position: usize) {
        let other = std::mem::replace(self.bindings.entry(name), binding);
        self.history.push(Change { position, name, other });
        self.applied += 1;
    }

    /// Undefines every name from the token at `position` on, for a text that is linked to the last.
    pub fn forget_all(&mut self, position: usize) {
        for index in 0..self.history.len() {
            let name = self.history[index].name;
            if self.binding(name).id != 0 || self.binding(name).is_own {
                self.bind(name, Binding::default(), position);
            }
        }
    }

    /// Puts the bindings as they stood at the token at `position`.
    pub fn seek(&mut self, position: usize) {
        let target = self.history.partition_point(|c| c.position <= position);
        while self.applied != target {
            let index = self.applied - usize::from(self.applied > target);
            self.applied = index + usize::from(self.applied < target);
            let change = &mut self.history[index];
            std::mem::swap(self.bindings.entry(change.name), &mut change.other);
        }
    }

    /// The first token in `start..end` that is a macro, or may be one on a device; else `end`.
    pub fn skip_plain(&self, tokens: &[Token], start: usize, end: usize) -> usize {
        let bindings = self.bindings.as_slice();
        let known = bindings.len();
        let mut i = start;
        while i < end {
            let symbol = tokens[i].text.0 as usize;
            if symbol < known && (bindings[symbol].id != 0 || bindings[symbol].is_dependent) {
                break;
            }
            i += 1;
        }
        i
    }

    /// Adds a macro whose replacement is the pieces from `first_piece` on, and returns its id.
    pub fn add(&mut self, name: Symbol, kind: Kind, location: Location, first_piece: usize) -> u32 {
        self.list.push(Macro {
            name,
            kind,
            location,
            pieces: first_piece..self.pieces.len(),
            is_busy: false,
        });
        self.list.len() as u32
    }

    /// Reads the `#define` at `tokens[start..]`, which has a name, and returns the macro's id.
    pub fn read(
        &mut self,
        tokens: &[Token],
        start: usize,
        names: &Names,
    ) -> Result<u32, Diagnostic> {
        let name = start + 2;
        let first_piece = self.pieces.len();
        let mut params = Vec::new();
        let head = match is_function_like(&tokens[name..]) {
            true => self.read_params(tokens, name + 2, &mut params, names),
            false => Ok((Kind::Object, name + 1)),
        };
        let kind = head.and_then(|(kind, body)| self.read_body(tokens, body, kind).map(|()| kind));
        for param in params {
            *self.params.entry(param) = 0;
        }
        Ok(self.add(tokens[name].text, kind?, tokens[start].spelled, first_piece))
    }

    /// Returns the macro's kind and the start of its body.
    fn read_params(
        &mut self,
        tokens: &[Token],
        mut i: usize,
        params: &mut Vec<Symbol>,
        names: &Names,
    ) -> Result<(Kind, usize), Diagnostic> {
        let text = |i: usize| tokens.get(i).map_or(sym::EMPTY, |token| token.text);
        let refuse = |i: usize, message: &str| {
            let location = tokens[i.min(tokens.len() - 1)].spelled;
            Err(fault(location, message, ""))
        };
        let mut is_variadic = false;
        while !(params.is_empty() && text(i) == sym::RPAREN) {
            let param = match tokens.get(i) {
                Some(token) if token.text == sym::ELLIPSIS => sym::VA_ARGS,
                Some(token) if token.is_identifier() => token.text,
                _ => return refuse(i, "expected the name of a macro parameter"),
            };
            if self.params.get(param) != 0 {
                let name = names.text(param);
                return refuse(i, &format!("the macro has two parameters named `{name}`"));
            }
            params.push(param);
            *self.params.entry(param) = params.len();
            i += usize::from(text(i) != sym::ELLIPSIS);
            is_variadic = text(i) == sym::ELLIPSIS;
            i += usize::from(is_variadic);
            match text(i) {
                sym::RPAREN => break,
                sym::COMMA if !is_variadic => i += 1,
                _ => return refuse(i, "expected `)` after the macro's parameters"),
            }
        }
        let params = params.len();
        Ok((Kind::Function { params, is_variadic }, i + 1))
    }

    fn read_body(&mut self, tokens: &[Token], body: usize, kind: Kind) -> Result<(), Diagnostic> {
        let is_function = kind != Kind::Object;
        let is_variadic = matches!(kind, Kind::Function { is_variadic: true, .. });
        // The piece of an open `__VA_OPT__`, and how many parentheses are open within it.
        let mut optional: Option<(usize, usize)> = None;
        let mut is_pasted = false;
        let mut extends_text = false;
        let mut i = body;
        while i < tokens.len() {
            let (start, token) = (i, &tokens[i]);
            i += 1;
            let param = self.params.get(token.text);
            let next = if i < tokens.len() { tokens[i].text } else { sym::EMPTY };
            let kind = match (token.text, &mut optional) {
                _ if param != 0 => PieceKind::Argument(param - 1),
                (sym::HASH_HASH, _) if start == body || i == tokens.len() => {
                    return Err(fault(token.spelled, "`##` needs a token on each side", ""));
                }
                (sym::HASH_HASH, _) => {
                    (is_pasted, extends_text) = (true, false);
                    continue;
                }
                (sym::HASH, _) if is_function && next != sym::VA_OPT => {
                    let param = self.params.get(next).checked_sub(1);
                    let message = "`#` must be followed by a macro parameter";
                    i += 1;
                    PieceKind::Stringified(param.ok_or_else(|| fault(token.spelled, message, ""))?)
                }
                (sym::VA_OPT, None) if is_variadic && next == sym::LPAREN => {
                    optional = Some((self.pieces.len(), 0));
                    i += 1;
                    PieceKind::Optional(0)
                }
                (sym::RPAREN, Some((piece, 0))) => {
                    let count = self.pieces.len() - *piece - 1;
                    self.pieces[*piece].kind = PieceKind::Optional(count);
                    (optional, extends_text) = (None, false);
                    continue;
                }
                (sym::LPAREN | sym::RPAREN, Some((_, open))) => {
                    *open = if token.text == sym::LPAREN { *open + 1 } else { *open - 1 };
                    PieceKind::Text { end: i }
                }
                _ => PieceKind::Text { end: i },
            };
            let is_text = matches!(kind, PieceKind::Text { .. });
            match self.pieces.last_mut() {
                Some(last) if is_text && extends_text => last.kind = kind,
                _ => self.pieces.push(Piece {
                    kind,
                    start,
                    has_space_before: token.has_space_before(),
                    is_pasted,
                }),
            }
            (is_pasted, extends_text) = (false, is_text);
        }
        match optional {
            Some((piece, _)) => {
                let location = tokens[self.pieces[piece].start].spelled;
                Err(fault(location, "`__VA_OPT__` lacks its `)`", ""))
            }
            None => Ok(()),
        }
    }
}

/// Whether the operands of a `#define` start with a name and a parameter list.
pub(super) fn is_function_like(operands: &[Token]) -> bool {
    matches!(operands, [_, open, ..] if open.text == sym::LPAREN && !open.has_space_before())
}
