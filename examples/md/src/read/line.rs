//! A line of a file, and the numbers on it.

use std::fmt;

use anyhow::{Context, Result, ensure};

use crate::system::System;

/// It displays as `line 7`, to begin a message with.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Counted from 1.
    pub number: usize,
    pub text: &'a str,
}

pub fn split(text: &str) -> impl Iterator<Item = Line<'_>> + Clone {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split_terminator(end)).map(|(number, text)| Line { number, text })
}

impl<'a> Line<'a> {
    /// Whether it is more than blanks or a comment.
    pub fn has_data(&self) -> bool {
        self.words().next().is_some()
    }

    pub fn fields(&self) -> Vec<&'a str> {
        self.words().collect()
    }

    pub fn is_one_field(&self) -> bool {
        self.words().nth(1).is_none()
    }

    fn words(&self) -> impl Iterator<Item = &'a str> {
        self.text.split_whitespace().take_while(|word| !word.starts_with('#'))
    }

    /// Enough of it to recognise.
    pub fn excerpt(&self) -> String {
        excerpt(&self.fields().join(" "))
    }

    /// The line as a count of atoms.
    pub fn count(&self) -> Result<usize> {
        let count = match self.fields()[..] {
            [field] => field.parse().ok(),
            _ => None,
        };
        let count = count.with_context(|| {
            format!(
                "{self}: expected the atom count, a whole number, but found `{}`",
                self.excerpt()
            )
        })?;
        ensure!(
            count <= System::MAX_ATOMS,
            "{self}: the atom count {count} is over the limit of {}",
            System::MAX_ATOMS
        );
        Ok(count)
    }

    /// One of its fields as a finite number. Fortran's `1.0D+00` counts.
    pub fn number(&self, field: &str) -> Result<f64> {
        let number = field.parse().or_else(|_| field.replace(['d', 'D'], "e").parse());
        number.ok().filter(|number: &f64| number.is_finite()).with_context(|| {
            let hint = if field.contains(',') {
                "; write decimals with a point, and put spaces between numbers"
            } else {
                ""
            };
            format!("{self}: `{}` is not a finite number{hint}", excerpt(field))
        })
    }

    /// The first three of `fields` as numbers.
    pub fn vector(&self, fields: &[&str]) -> Result<[f64; 3]> {
        Ok([self.number(fields[0])?, self.number(fields[1])?, self.number(fields[2])?])
    }
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.number)
    }
}

fn excerpt(text: &str) -> String {
    let mut printable =
        text.chars().map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    let start: String = printable.by_ref().take(60).collect();
    if printable.next().is_some() { start + "..." } else { start }
}
