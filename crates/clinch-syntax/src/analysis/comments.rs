//! Finds the clauses of contracts in comments and in text given from outside.

use crate::Location;
use crate::source::Source;

pub(super) const MARKER: &str = "@clinch";

/// One condition of a contract, as written.
pub(super) struct Clause {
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
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    text.split_inclusive(is_break).filter_map(move |piece| {
        let start = offset;
        offset += piece.len();
        Some((start, piece.trim_end_matches(is_break))).filter(|(_, word)| !word.is_empty())
    })
}

/// The clauses on the lines of a comment that start with `@clinch`.
pub(super) fn in_comment(source: &Source, comment: Location) -> Vec<Clause> {
    let whole = source.slice(comment);
    let text = match whole.starts_with("/*") {
        true => whole.strip_suffix("*/").unwrap_or(whole).trim_end_matches('*'),
        false => whole,
    };
    let mut clauses = Vec::new();
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        let line = line.trim_start_matches(|c: char| c.is_whitespace() || "/*!".contains(c));
        if let Some(rest) = line.strip_prefix(MARKER)
            && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        {
            let rest = rest.strip_prefix(':').unwrap_or(rest);
            let location = within(comment, line_end - rest.len(), rest.len());
            clauses.extend(split(rest, Some(location)));
        }
    }
    clauses
}

/// The clauses of a contract given from outside, which may be copied from a comment.
pub(super) fn in_text(text: &str) -> Vec<Clause> {
    split(text.trim_start().strip_prefix(MARKER).unwrap_or(text), None)
}

/// Splits at the commas that no bracket encloses. Text with no clause gives one that is empty.
fn split(text: &str, location: Option<Location>) -> Vec<Clause> {
    let text = text.split("//").next().unwrap_or(text);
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
