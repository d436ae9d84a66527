//! The comments that belong to a declaration, and their text.

use crate::clauses::keep_prose;
use crate::source::Source;
use crate::symbol::sym;
use crate::token::Token;
use crate::{Location, limits};

/// How far above a kernel its contracts are looked for, in tokens and directives.
const REACH: usize = 256;

/// Finds comments. One comment may serve many declarations, so the text handed out is rationed.
pub(super) struct Docs<'a> {
    sources: &'a [Source],
    bytes_left: usize,
}

impl<'a> Docs<'a> {
    pub fn new(sources: &'a [Source]) -> Self {
        Self { sources, bytes_left: limits::SOURCE_BYTES }
    }

    fn afford(&mut self, bytes: usize) -> bool {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        self.bytes_left > 0
    }

    /// The text of the comments right above the token at `position`.
    pub fn above(&mut self, tokens: &[Token], position: usize) -> String {
        let token = &tokens[position];
        let starts_site = position == 0 || tokens[position - 1].site != token.site;
        self.above_place(if starts_site { token.site } else { token.spelled })
    }

    /// The text of the comments right above the raw token at `place`.
    pub fn above_place(&mut self, place: Location) -> String {
        let source = &self.sources[place.file as usize];
        let comments = comments_before(source, raw_index(source, place));
        let mut first = comments.len();
        let mut next = place.start;
        while first > 0 && is_adjacent(source, comments[first - 1], next) {
            first -= 1;
            next = comments[first].start;
        }
        self.text(&comments[first..])
    }

    /// The text of a comment that follows this token on its line.
    pub fn beside(&mut self, token: &Token) -> String {
        self.beside_place(token.spelled)
    }

    pub fn beside_place(&mut self, place: Location) -> String {
        let source = &self.sources[place.file as usize];
        let next = source.comments.partition_point(|comment| comment.start < place.end);
        let is_beside = |comment: &&Location| {
            let between = &source.text.as_bytes()[place.end as usize..comment.start as usize];
            between.iter().all(|byte| matches!(byte, b' ' | b'\t'))
        };
        let comment = source.comments.get(next).filter(is_beside);
        self.text(comment.map_or(&[], std::slice::from_ref))
    }

    /// The comments of the kernel whose specifiers are `tokens[start..end]`: those right above
    /// it or among its specifiers, and any other contract since the last declaration.
    pub fn of_kernel(&mut self, tokens: &[Token], start: usize, end: usize) -> Vec<Location> {
        let site = tokens[start].site;
        let source = &self.sources[site.file as usize];
        let previous = tokens[..start].last().map(|token| token.site);
        let floor =
            previous.filter(|p| p.file == site.file && p.end <= site.start).map_or(0, |p| p.end);
        let mut found = self.leading_comments(source, raw_index(source, site), floor);
        found.reverse();
        let last = tokens[end - 1].site;
        if last.file == site.file {
            let first = source.comments.partition_point(|comment| comment.start < site.end);
            found.extend(source.comments[first..].iter().take_while(|c| c.start < last.start));
        }
        found
    }

    /// Walks back from the raw token `index` to the byte `floor`, over directives and macros that
    /// came to nothing, but not into other branches. Returns the comments, nearest first.
    fn leading_comments(&mut self, source: &Source, mut index: usize, floor: u32) -> Vec<Location> {
        let mut found = Vec::new();
        let (mut is_near, mut closed_branches) = (true, 0_usize);
        for _ in 0..REACH {
            let mut next = source.tokens.get(index).map_or(0, |token| token.spelled.start);
            for &comment in
                comments_before(source, index).iter().rev().filter(|_| closed_branches == 0)
            {
                is_near &= is_adjacent(source, comment, next);
                next = comment.start;
                if !self.afford(16 + (comment.end - comment.start) as usize) {
                    return found;
                }
                if is_near || source.slice(comment).contains("@clinch") {
                    found.push(comment);
                }
            }
            let Some(before) = source.tokens[..index].last().filter(|t| t.spelled.end > floor)
            else {
                break;
            };
            is_near &= is_adjacent(source, before.spelled, next);
            let Ok(directive) = source.directives.binary_search_by_key(&index, |d| d.end) else {
                if matches!(before.text, sym::SEMI | sym::RBRACE) {
                    break;
                }
                index -= 1;
                continue;
            };
            let directive = source.directives[directive];
            match directive.name {
                sym::ENDIF => closed_branches += 1,
                sym::ELSE | sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF => {
                    closed_branches = closed_branches.max(1)
                }
                sym::IF | sym::IFDEF | sym::IFNDEF => {
                    closed_branches = closed_branches.saturating_sub(1)
                }
                _ => is_near = false,
            }
            index = directive.start;
        }
        found
    }

    /// Comments without their marks, rules of dashes or stars, and contracts.
    pub fn text(&mut self, comments: &[Location]) -> String {
        let mut lines: Vec<&str> = Vec::new();
        for &comment in comments {
            let text = self.sources[comment.file as usize].slice(comment);
            if !self.afford(16 + text.len()) {
                break;
            }
            let mark = if text.starts_with("//") { '/' } else { '*' };
            let inner = if mark == '*' {
                let opened = text.strip_prefix("/*").unwrap_or(text);
                opened.strip_suffix("*/").unwrap_or(opened).trim_end_matches('*')
            } else {
                text
            };
            let inner = inner.trim_start_matches(mark);
            let inner = inner.strip_prefix('!').unwrap_or(inner);
            let inner =
                inner.strip_prefix('<').filter(|rest| rest.starts_with(' ')).unwrap_or(inner);
            lines.extend(
                inner
                    .split('\n')
                    .enumerate()
                    .filter_map(|(index, line)| plain_line(line, index == 0)),
            );
        }
        keep_prose(&mut lines);
        lines.join("\n").trim_matches('\n').to_owned()
    }
}

fn plain_line(line: &str, is_first: bool) -> Option<&str> {
    let line = match line.trim_start() {
        _ if is_first => line,
        starred if starred == "*" || starred.starts_with("* ") || starred.starts_with("**") => {
            starred.trim_start_matches('*')
        }
        plain => plain,
    };
    let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
    let is_rule = line.len() > 3 && line.bytes().all(|byte| b"*-=/#~_ ".contains(&byte));
    (!is_rule).then_some(line)
}

fn raw_index(source: &Source, place: Location) -> usize {
    source.tokens.partition_point(|token| token.spelled.start < place.start)
}

/// The comments between the raw token `index` and the one before, except on that one's line.
fn comments_before(source: &Source, index: usize) -> &[Location] {
    let up_to = |offset: u32| source.comments.partition_point(|comment| comment.start < offset);
    let Some(token) = source.tokens.get(index) else {
        return &[];
    };
    let end = up_to(token.spelled.start);
    let Some(before) = source.tokens[..index].last().map(|before| before.spelled) else {
        return &source.comments[..end];
    };
    let between = &source.text[before.end as usize..token.spelled.start as usize];
    match between.find('\n') {
        Some(line_end) => &source.comments[up_to(before.end + line_end as u32)..end],
        None => &[],
    }
}

/// Whether no blank line lies between `above` and the byte `next`.
fn is_adjacent(source: &Source, above: Location, next: u32) -> bool {
    let between = source.text.get(above.end as usize..next as usize).unwrap_or("");
    between.matches('\n').nth(1).is_none()
}
