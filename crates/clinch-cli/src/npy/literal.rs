//! The Python literals of a `.npy` header, read in linear time and bounded depth.
//!
//! The `.npy` crates rest on `py_literal`, which takes exponential time on nested structs.

use std::iter::Peekable;
use std::str::Chars;

/// Two levels for each struct within a struct.
const DEEPEST: usize = 140;

#[derive(Debug)]
pub enum Literal {
    Text(String),
    Count(usize),
    Truth(bool),
    /// A list or a tuple.
    List(Vec<Literal>),
    Dict(Vec<(Literal, Literal)>),
}

pub fn parse(text: &str) -> Option<Literal> {
    let mut reader = Reader(text.chars().peekable());
    let literal = reader.literal(0)?;
    reader.peek().is_none().then_some(literal)
}

struct Reader<'a>(Peekable<Chars<'a>>);

impl Reader<'_> {
    fn peek(&mut self) -> Option<char> {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.peek().copied()
    }

    fn take(&mut self, wanted: char) -> Option<char> {
        self.peek();
        self.0.next_if_eq(&wanted)
    }

    fn literal(&mut self, depth: usize) -> Option<Literal> {
        let inner = |reader: &mut Self| reader.literal(depth + 1);
        match self.peek().filter(|_| depth < DEEPEST)? {
            '(' => self.items(')', inner).map(Literal::List),
            '[' => self.items(']', inner).map(Literal::List),
            '{' => {
                let entry = |reader: &mut Self| {
                    let key = inner(reader)?;
                    reader.take(':')?;
                    Some((key, inner(reader)?))
                };
                self.items('}', entry).map(Literal::Dict)
            }
            '\'' | '"' => self.text().map(Literal::Text),
            _ => self.word(),
        }
    }

    fn items<T>(&mut self, end: char, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.0.next();
        let mut items = Vec::new();
        while self.take(end).is_none() {
            items.push(item(self)?);
            if self.take(',').is_none() {
                self.take(end)?;
                break;
            }
        }
        Some(items)
    }

    fn text(&mut self) -> Option<String> {
        let quote = self.0.next()?;
        let mut text = String::new();
        loop {
            text.push(match self.0.next()? {
                end if end == quote => return Some(text),
                '\\' => self.0.next()?,
                other => other,
            });
        }
    }

    fn word(&mut self) -> Option<Literal> {
        let word: String =
            std::iter::from_fn(|| self.0.next_if(char::is_ascii_alphanumeric)).collect();
        match word.as_str() {
            "True" => Some(Literal::Truth(true)),
            "False" => Some(Literal::Truth(false)),
            // Python 2 wrote an `L` after long integers.
            _ => word.trim_end_matches('L').parse().ok().map(Literal::Count),
        }
    }
}
