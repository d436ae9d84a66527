//! Text to tokens.
//!
//! Procedural macros are built without optimisation, so the loops here and in the preprocessor
//! index slices by hand: an iterator adapter costs several calls for each byte.

use std::borrow::Cow;

use crate::symbol::{Names, Symbol, sym};
use crate::token::{Token, TokenKind};
use crate::{Location, limits};

/// The tokens and comments of one text.
#[derive(Debug, Default)]
pub(crate) struct Lexed {
    pub tokens: Vec<Token>,
    /// Each comment with its marks, in order.
    pub comments: Vec<Location>,
    /// The `/*` of a comment that never ends.
    pub open_comment: Option<Location>,
    /// The index of each token that starts a directive.
    pub directives: Vec<usize>,
    /// What it counts towards [`limits::TOKENS`].
    pub weight: usize,
}

/// What a directive and a spelling that was not seen before weigh besides their tokens.
const DIRECTIVE_WEIGHT: usize = 4;
const NEW_SPELLING_WEIGHT: usize = 9;

/// Splits any text into tokens, whose locations name `file`. Without a unit's own [`Names`] at
/// hand, pass `&mut Names::default()`: the symbols in `sym` are the same in all.
pub(crate) fn lex(text: &str, file: u32, names: &mut Names) -> Lexed {
    lex_up_to(limits::TOKENS, text, file, names)
}

/// As [`lex`], but it stops once the result weighs more than `most`.
pub(crate) fn lex_up_to(most: usize, text: &str, file: u32, names: &mut Names) -> Lexed {
    let (text, splices) = remove_splices(text);
    let mut places = Places { file, splices: &splices, removed: 0 };
    let text: &str = &text;
    let bytes = text.as_bytes();
    let mut newest = names.newest();
    let mut lexed = Lexed::default();
    let mut flags = Token::STARTS_LINE;
    let (mut start, mut count) = (0, 0);
    while start < bytes.len() && lexed.weight <= most {
        let mut end = start + 1;
        let (kind, symbol) = match bytes[start] {
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => {
                flags |= Token::SPACE_BEFORE;
                start = end;
                continue;
            }
            b'\n' => {
                flags = Token::STARTS_LINE | Token::SPACE_BEFORE;
                start = end;
                continue;
            }
            b'/' if matches!(byte_at(bytes, end), b'/' | b'*') => {
                end = comment_end(bytes, start).unwrap_or_else(|| {
                    lexed.open_comment = Some(places.locate(start, start + 2));
                    bytes.len()
                });
                lexed.weight += 1;
                if lexed.open_comment.is_none() {
                    lexed.comments.push(places.locate(start, end));
                }
                flags |= Token::SPACE_BEFORE;
                start = end;
                continue;
            }
            b'(' => (TokenKind::Punctuator, sym::LPAREN),
            b')' => (TokenKind::Punctuator, sym::RPAREN),
            b'[' => (TokenKind::Punctuator, sym::LBRACKET),
            b']' => (TokenKind::Punctuator, sym::RBRACKET),
            b'{' => (TokenKind::Punctuator, sym::LBRACE),
            b'}' => (TokenKind::Punctuator, sym::RBRACE),
            b',' => (TokenKind::Punctuator, sym::COMMA),
            b';' => (TokenKind::Punctuator, sym::SEMI),
            first => match punctuator(first, bytes, start) {
                Some((symbol, length)) => {
                    end = start + length;
                    (TokenKind::Punctuator, symbol)
                }
                None => {
                    let kind;
                    (kind, end) = word(text, start);
                    if first >= 0x80 && text[start..end].trim().is_empty() {
                        flags |= Token::SPACE_BEFORE;
                        start = end;
                        continue;
                    }
                    (kind, names.intern_range(text, start, end))
                }
            },
        };
        if flags & Token::STARTS_LINE != 0 && matches!(symbol, sym::HASH) {
            lexed.directives.push(count);
            lexed.weight += DIRECTIVE_WEIGHT;
        } else if symbol.0 > newest.0 {
            newest = symbol;
            lexed.weight += NEW_SPELLING_WEIGHT;
        }
        lexed.weight += 1;
        let location = places.locate(start, end);
        lexed.tokens.push(Token { kind, flags, text: symbol, spelled: location, site: location });
        count += 1;
        flags = 0;
        start = end;
    }
    lexed
}

/// The text without its backslash-newline pairs, and for each its offset there and its length.
fn remove_splices(text: &str) -> (Cow<'_, str>, Vec<(usize, usize)>) {
    let bytes = text.as_bytes();
    let mut joined = String::new();
    let mut splices = Vec::new();
    let mut copied = 0;
    for (start, _) in text.match_indices('\\') {
        let mut end = start + 1;
        while matches!(byte_at(bytes, end), b' ' | b'\t' | b'\r') {
            end += 1;
        }
        if byte_at(bytes, end) == b'\n' {
            joined.push_str(&text[copied..start]);
            copied = end + 1;
            splices.push((joined.len(), copied - start));
        }
    }
    if splices.is_empty() {
        return (Cow::Borrowed(text), splices);
    }
    (Cow::Owned(joined + &text[copied..]), splices)
}

/// Maps rising offsets in the joined text back to the original.
struct Places<'a> {
    file: u32,
    splices: &'a [(usize, usize)],
    removed: usize,
}

impl Places<'_> {
    #[inline(always)]
    fn locate(&mut self, start: usize, end: usize) -> Location {
        let mut original_start = start + self.removed;
        while let [(offset, length), rest @ ..] = self.splices
            && *offset < end
        {
            if *offset <= start {
                original_start += *length;
            }
            self.removed += *length;
            self.splices = rest;
        }
        Location { file: self.file, start: original_start as u32, end: (end + self.removed) as u32 }
    }
}

#[inline(always)]
fn byte_at(bytes: &[u8], index: usize) -> u8 {
    if index < bytes.len() { bytes[index] } else { 0 }
}

fn comment_end(bytes: &[u8], start: usize) -> Option<usize> {
    let length = bytes.len();
    let mut i = start + 2;
    if bytes[start + 1] == b'/' {
        while i < length && bytes[i] != b'\n' {
            i += 1;
        }
        return Some(i);
    }
    while i + 1 < length {
        if bytes[i] == b'*' && bytes[i + 1] == b'/' {
            return Some(i + 2);
        }
        i += 1;
    }
    None
}

/// The operator at `start`, and its length.
#[inline(always)]
fn punctuator(first: u8, bytes: &[u8], start: usize) -> Option<(Symbol, usize)> {
    if matches!(first, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_') {
        return None;
    }
    let (second, third) = (byte_at(bytes, start + 1), byte_at(bytes, start + 2));
    Some(match (first, second, third) {
        (b'.', b'0'..=b'9', _) => return None,
        (b'%', b':', b'%') if byte_at(bytes, start + 3) == b':' => (sym::HASH_HASH, 4),
        (b'.', b'.', b'.') => (sym::ELLIPSIS, 3),
        (b'<', b'<', b'=') => (sym::SHL_ASSIGN, 3),
        (b'>', b'>', b'=') => (sym::SHR_ASSIGN, 3),
        (b'-', b'>', _) => (sym::ARROW, 2),
        (b'#', b'#', _) => (sym::HASH_HASH, 2),
        (b'<', b'<', _) => (sym::SHL, 2),
        (b'>', b'>', _) => (sym::SHR, 2),
        (b'<', b'=', _) => (sym::LE, 2),
        (b'>', b'=', _) => (sym::GE, 2),
        (b'=', b'=', _) => (sym::EQ, 2),
        (b'!', b'=', _) => (sym::NE, 2),
        (b'&', b'&', _) => (sym::AND, 2),
        (b'|', b'|', _) => (sym::OR, 2),
        (b'+', b'+', _) => (sym::INCREMENT, 2),
        (b'-', b'-', _) => (sym::DECREMENT, 2),
        (b'+', b'=', _) => (sym::PLUS_ASSIGN, 2),
        (b'-', b'=', _) => (sym::MINUS_ASSIGN, 2),
        (b'*', b'=', _) => (sym::STAR_ASSIGN, 2),
        (b'/', b'=', _) => (sym::SLASH_ASSIGN, 2),
        (b'%', b'=', _) => (sym::PERCENT_ASSIGN, 2),
        (b'&', b'=', _) => (sym::AMP_ASSIGN, 2),
        (b'|', b'=', _) => (sym::PIPE_ASSIGN, 2),
        (b'^', b'=', _) => (sym::CARET_ASSIGN, 2),
        (b'<', b':', _) => (sym::LBRACKET, 2),
        (b':', b'>', _) => (sym::RBRACKET, 2),
        (b'<', b'%', _) => (sym::LBRACE, 2),
        (b'%', b'>', _) => (sym::RBRACE, 2),
        (b'%', b':', _) => (sym::HASH, 2),
        (b':', ..) => (sym::COLON, 1),
        (b'?', ..) => (sym::QUESTION, 1),
        (b'.', ..) => (sym::DOT, 1),
        (b'#', ..) => (sym::HASH, 1),
        (b'+', ..) => (sym::PLUS, 1),
        (b'-', ..) => (sym::MINUS, 1),
        (b'*', ..) => (sym::STAR, 1),
        (b'/', ..) => (sym::SLASH, 1),
        (b'%', ..) => (sym::PERCENT, 1),
        (b'&', ..) => (sym::AMP, 1),
        (b'|', ..) => (sym::PIPE, 1),
        (b'^', ..) => (sym::CARET, 1),
        (b'~', ..) => (sym::TILDE, 1),
        (b'!', ..) => (sym::BANG, 1),
        (b'<', ..) => (sym::LT, 1),
        (b'>', ..) => (sym::GT, 1),
        (b'=', ..) => (sym::ASSIGN, 1),
        _ => return None,
    })
}

/// The kind and the end of the token at `start`, which is no punctuator.
#[inline(always)]
fn word(text: &str, start: usize) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    let kind = match bytes[start] {
        b'"' | b'\'' => return quoted(bytes, start),
        b'L' | b'u' | b'U' if byte_at(bytes, start + 1) == b'\'' => {
            return quoted(bytes, start + 1);
        }
        b'0'..=b'9' | b'.' => TokenKind::Number,
        _ => TokenKind::Identifier,
    };
    let is_number = matches!(kind, TokenKind::Number);
    let length = bytes.len();
    let mut end = start;
    while end < length {
        match bytes[end] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => end += 1,
            b'.' if is_number => end += 1,
            b'+' | b'-' if is_number && matches!(bytes[end - 1], b'e' | b'E' | b'p' | b'P') => {
                end += 1;
            }
            0x80.. => match text[end..].chars().next() {
                Some(letter) if is_identifier_part(letter) => end += letter.len_utf8(),
                Some(stray) if end == start => return (TokenKind::Other, end + stray.len_utf8()),
                _ => break,
            },
            _ if end == start => return (TokenKind::Other, end + 1),
            _ => break,
        }
    }
    (kind, end)
}

fn is_identifier_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36f}' | '·')
}

/// A literal that its line does not close takes the rest of the line, as it does in clang.
fn quoted(bytes: &[u8], start: usize) -> (TokenKind, usize) {
    let quote = bytes[start];
    let mut i = start + 1;
    while i < bytes.len() && bytes[i] != b'\n' {
        if bytes[i] == quote {
            let kind = match quote {
                b'"' => TokenKind::String,
                _ => TokenKind::Char,
            };
            return (kind, i + 1);
        }
        let escapes = bytes[i] == b'\\' && matches!(byte_at(bytes, i + 1), b'\\' | b'"' | b'\'');
        i += if escapes { 2 } else { 1 };
    }
    (TokenKind::Other, i)
}
