//! Finds the clauses of contracts in comments and in text given from outside.

use crate::Location;
use crate::source::Source;

pub(crate) const MARKER: &str = "@clinch";

/// One condition of a contract, as written.
pub(crate) struct Clause {
    pub text: String,
    /// `None` for one that was given from outside.
    pub location: Option<Location>,
}

impl Clause {
    /// The place of the first whole `word` in the clause, else of the clause.
    pub fn locate(&self, word: &str) -> Option<Location> {
        let location = self.location?;
        let found = words(&self.text).find(|(_, other)| *other == word);
        Some(found.map_or(location, |(offset, _)| within(location, offset, word.len())))
    }
}

fn within(outer: Location, offset: usize, len: usize) -> Location {
    let start = outer.start + offset as u32;
    Location { start, end: start + len as u32, ..outer }
}

/// The names and numbers in `text`, each with its offset.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    text.split_inclusive(is_break).filter_map(move |piece| {
        let start = offset;
        offset += piece.len();
        Some((start, piece.trim_end_matches(is_break))).filter(|(_, word)| !word.is_empty())
    })
}

/// The clauses on the lines of a comment that start with `@clinch`, and on those that continue them.
pub(crate) fn in_comment(source: &Source, comment: Location) -> Vec<Clause> {
    let whole = source.slice(comment);
    let is_block = whole.starts_with("/*");
    let text = match is_block {
        true => whole.strip_suffix("*/").unwrap_or(whole).trim_end_matches('*'),
        false => &source.text[comment.start as usize..],
    };
    let is_comment = |line: &&str| is_block || line.trim_start().starts_with("//");
    let mut lines = text.split_inclusive('\n').take_while(is_comment).peekable();
    let mut clauses = Vec::new();
    let mut line_end = 0;
    while line_end < whole.len()
        && let Some(line) = lines.next()
    {
        line_end += line.len();
        let Some(rest) = after_marker(without_marks(line)) else {
            continue;
        };
        let start = line_end - rest.len();
        let mut contract = without_remark(rest);
        while let Some(line) = lines.next_if(|line| continues(&contract, without_marks(line))) {
            line_end += line.len();
            let rest = without_marks(line);
            contract += &" ".repeat(line.len() - rest.len());
            contract += &without_remark(rest);
        }
        clauses.extend(split(contract.trim_end(), Some(within(comment, start, contract.len()))));
    }
    clauses
}

/// Drops the `lines` of a comment that [`in_comment`] reads as contracts.
pub(crate) fn keep_prose(lines: &mut Vec<&str>) {
    let mut open: Option<String> = None;
    lines.retain(|line| {
        let line = without_marks(line);
        let continued = open.take().is_some_and(|contract| continues(&contract, line));
        open = after_marker(line).or(continued.then_some(line)).map(without_remark);
        open.is_none()
    });
}

/// A marker in a comment that other text precedes on its line, and that a condition follows.
pub(crate) fn misplaced_marker(source: &Source, comment: Location) -> Option<Location> {
    let mut line_end = 0;
    source.slice(comment).split_inclusive('\n').find_map(|line| {
        line_end += line.len();
        let line = without_marks(line);
        let marked = &line[line.find(MARKER).filter(|&at| at > 0)?..];
        let is_quoted = line[..line.len() - marked.len()].ends_with('`');
        (!is_quoted && after_marker(marked).is_some_and(looks_like_condition))
            .then(|| within(comment, line_end - marked.len(), MARKER.len()))
    })
}

fn without_marks(line: &str) -> &str {
    line.trim_start_matches(|c: char| c.is_whitespace() || "/*!".contains(c))
}

fn after_marker(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(MARKER)?;
    let is_other_word = rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    (!is_other_word).then(|| rest.strip_prefix(':').unwrap_or(rest))
}

/// `line` with spaces in place of a `//` comment, so that offsets stay true.
fn without_remark(line: &str) -> String {
    let kept = line.split("//").next().unwrap_or(line);
    kept.to_owned() + &" ".repeat(line.len() - kept.len())
}

fn looks_like_condition(text: &str) -> bool {
    ["len(", "aligned(", ">=", "<=", "==", "!=", " < ", " > "]
        .iter()
        .any(|sign| text.contains(sign))
}

/// Whether the `next` line of a comment belongs to `contract`, and is not prose.
fn continues(contract: &str, next: &str) -> bool {
    let starts_with_operator = ["&&", "||", "+ "].iter().any(|sign| next.starts_with(sign));
    let is_wanted = match contract.trim_end().chars().next_back() {
        Some(',') | None => looks_like_condition(next),
        Some(last) => "&|+-*/%<>=(?:".contains(last),
    };
    !next.is_empty() && !next.starts_with(MARKER) && (starts_with_operator || is_wanted)
}

/// The clauses of a contract given from outside, which may be copied from a comment.
pub(crate) fn in_text(text: &str) -> Vec<Clause> {
    let text = text.trim_start().strip_prefix(MARKER).unwrap_or(text);
    split(&text.split_inclusive('\n').map(without_remark).collect::<String>(), None)
}

/// Splits at the commas that no bracket encloses. Text with no clause gives one that is empty.
fn split(text: &str, location: Option<Location>) -> Vec<Clause> {
    let mut depth = 0_usize;
    let pieces = text.split(|c| {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    });
    let mut clauses = Vec::new();
    let mut offset = 0;
    for piece in pieces {
        let start = offset + piece.len() - piece.trim_start().len();
        offset += piece.len() + 1;
        let piece = piece.trim();
        if !piece.is_empty() || clauses.is_empty() {
            clauses.push(Clause {
                text: piece.replace(['\n', '\r'], " "),
                location: location.map(|line| within(line, start, piece.len())),
            });
        }
    }
    clauses
}
