//! Sizes and numbers on the command line that depend on the candidate.

use std::io;
use std::path::Path;

use clinch::tune::Choice;
use clinch_syntax::{Files, Number, Options};

use crate::output::excerpt;
use crate::usage::Named;

/// The macro that the front end is given an expression as.
const RESULT: &str = "clinch_formula";

pub struct Fault {
    pub message: String,
    /// Whether no candidate could make sense of it.
    pub is_malformed: bool,
}

/// Works out C expressions, with the macros of one candidate.
pub struct Formulas(Options);

struct EmptyFile;

impl Files for EmptyFile {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

/// The names in `text`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// The parts of `text` between the commas that are outside brackets.
pub fn split(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth == 0
    });
    parts.map(str::trim).collect()
}

impl Formulas {
    pub fn new(given: Options, choice: &Choice) -> Self {
        let others = given.defines.into_iter().filter(|(name, _)| choice.get(name).is_none());
        let tried = choice.defines().map(|(name, value)| (name.to_owned(), value.to_owned()));
        Self(Options { defines: others.chain(tried).collect(), ..Options::default() })
    }

    pub fn set_local(&mut self, sides: &[usize]) {
        let items = sides.iter().copied().fold(1, usize::saturating_mul);
        self.0.defines.push(("local".to_owned(), items.to_string()));
    }

    fn is_macro(&self, word: &str) -> bool {
        self.0.defines.iter().any(|(name, _)| name == word)
    }

    fn number(&self, what: &str, text: &str) -> Result<Number, Fault> {
        let mut options = self.0.clone();
        options.defines.push((RESULT.to_owned(), format!("({text})")));
        let unit = clinch_syntax::parse(Path::new("formula"), &options, &EmptyFile);
        let result = unit.interface.constants.iter().find(|constant| constant.name == RESULT);
        result.map(|constant| constant.value).ok_or_else(|| {
            let (problem, is_malformed) = match words(text).find(|word| !self.is_macro(word)) {
                Some("local") => ("but no size of a group is given or tried".to_owned(), true),
                Some(word) => (format!("but `{word}` is neither tried nor given with -D"), true),
                None => ("which gives no number".to_owned(), words(text).next().is_none()),
            };
            Fault { message: format!("`{what}` has `{}`, {problem}", excerpt(text)), is_malformed }
        })
    }

    pub fn sides(&self, option: &str, text: &str) -> Result<Vec<usize>, Fault> {
        let parts = split(text);
        if parts.len() > 3 {
            let message = format!("`{option}` has {} sizes; give one to three", parts.len());
            return Err(Fault { message, is_malformed: true });
        }
        let side = |part: &str| {
            // As for `clinch run`, a leading zero is not octal.
            let number =
                part.parse().map(Number::Integer).or_else(|_| self.number(option, part))?;
            match number {
                Number::Integer(side @ 1..) => usize::try_from(side).ok(),
                _ => None,
            }
            .ok_or_else(|| Fault {
                message: format!("`{option}` has `{part}`, which is not a whole number from 1 up"),
                is_malformed: words(part).next().is_none(),
            })
        };
        parts.into_iter().map(side).collect()
    }

    /// `given` as `clinch run` takes it.
    pub fn value(&self, given: &Named) -> Result<Named, Fault> {
        let text = given.value.to_str().unwrap_or("@");
        let kind = ["zeros:", "local:"].into_iter().find(|kind| text.starts_with(kind));
        let (kind, rest) = text.split_at(kind.map_or(0, str::len));
        let is_formula =
            |part: &str| words(part).any(|word| word == "local" || self.is_macro(word));
        if rest.starts_with(['@', '[']) || rest.starts_with("sampler:") || !is_formula(rest) {
            return Ok(given.clone());
        }
        let number = |part: &str| {
            Ok(match self.number(&given.name, part)? {
                Number::Integer(integer) => integer.to_string(),
                Number::Float(float) => float.to_string(),
            })
        };
        let numbers: Vec<String> = split(rest).into_iter().map(number).collect::<Result<_, _>>()?;
        Ok(Named { name: given.name.clone(), value: format!("{kind}{}", numbers.join(",")).into() })
    }
}
