//! The files of a unit, decoded and split into tokens.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::Location;
use crate::lexer::Lexed;
use crate::symbol::{Symbol, sym};
use crate::token::Token;

/// Where a source's text came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// The main file, which has index 0, or an include.
    File,
    /// The macros that a compiler predefines, as `#define` lines.
    BuiltIn,
    /// `Options::defines`, as `#define` lines.
    Defines,
}

/// One text. `Location::file` is its index in `Unit::sources`. A file that is included twice is
/// here once.
#[derive(Debug)]
pub(crate) struct Source {
    pub origin: Origin,
    /// As it was passed to `Files::read`.
    pub path: PathBuf,
    /// UTF-8 with no byte-order mark. Every line, the last too, ends in `\n` alone.
    pub text: String,
    /// The raw tokens of every branch, directives among them.
    pub tokens: Vec<Token>,
    /// Each comment with its marks, in order.
    pub comments: Vec<Location>,
    /// The `/*` of a comment that never ends.
    pub open_comment: Option<Location>,
    /// The directives of every branch, in order.
    pub directives: Vec<Directive>,
    line_starts: OnceLock<Vec<u32>>,
}

/// One directive, as indices into its source's tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directive {
    /// The word after the `#`; `sym::EMPTY` if there is none.
    pub name: Symbol,
    /// The `#`.
    pub start: usize,
    /// One past its last token.
    pub end: usize,
    /// If it starts a branch, the index of the directive that ends the branch.
    pub branch_end: Option<usize>,
}

impl Source {
    pub fn new(origin: Origin, path: PathBuf, text: String, lexed: Lexed) -> Self {
        Self {
            origin,
            path,
            text,
            directives: directives(&lexed.tokens, &lexed.directives),
            tokens: lexed.tokens,
            comments: lexed.comments,
            open_comment: lexed.open_comment,
            line_starts: OnceLock::new(),
        }
    }

    /// The tokens after a directive's name.
    pub fn operands(&self, directive: Directive) -> &[Token] {
        &self.tokens[(directive.start + 2).min(directive.end)..directive.end]
    }

    /// From a directive's `#` to the end of its last token.
    pub fn extent(&self, directive: Directive) -> Location {
        Location {
            end: self.tokens[directive.end - 1].spelled.end,
            ..self.tokens[directive.start].spelled
        }
    }

    /// The raw tokens that start within a location in this source.
    pub fn tokens_in(&self, location: Location) -> &[Token] {
        let before = |offset| self.tokens.partition_point(|t| t.spelled.start < offset);
        &self.tokens[before(location.start)..before(location.end.max(location.start))]
    }

    /// Whether this byte is in no token and no comment.
    pub fn is_between_tokens(&self, offset: u32) -> bool {
        let token = self.tokens.partition_point(|token| token.spelled.end <= offset);
        let comment = self.comments.partition_point(|comment| comment.end <= offset);
        self.tokens.get(token).is_none_or(|token| token.spelled.start > offset)
            && self.comments.get(comment).is_none_or(|comment| comment.start > offset)
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut starts = vec![0];
            let mut i = 1;
            while i < bytes.len() {
                if bytes[i - 1] == b'\n' {
                    starts.push(i as u32);
                }
                i += 1;
            }
            starts
        })
    }

    /// The line that holds this byte, from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    /// The first byte of a line, counted from 1; the text's length past the last line.
    pub fn line_start(&self, line: u32) -> u32 {
        let start = self.line_starts().get(line.saturating_sub(1) as usize);
        start.copied().unwrap_or(self.text.len() as u32)
    }

    /// The text at a location in this source.
    pub fn slice(&self, location: Location) -> &str {
        let range = location.start as usize..location.end as usize;
        self.text.get(range).unwrap_or("")
    }
}

fn directives(tokens: &[Token], starts: &[usize]) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::with_capacity(starts.len());
    let mut open_branches: Vec<usize> = Vec::new();
    for (index, &start) in starts.iter().enumerate() {
        let mut end = start + 1;
        while end < tokens.len() && tokens[end].flags & Token::STARTS_LINE == 0 {
            end += 1;
        }
        let name = if end > start + 1 { tokens[start + 1].text } else { sym::EMPTY };
        match name {
            sym::IF | sym::IFDEF | sym::IFNDEF => open_branches.push(index),
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF => {
                if let Some(open) = open_branches.pop() {
                    directives[open].branch_end = Some(index);
                    if name != sym::ENDIF {
                        open_branches.push(index);
                    }
                }
            }
            _ => {}
        }
        directives.push(Directive { name, start, end, branch_end: None });
    }
    directives
}
