//! Sizes and numbers on the command line that depend on the candidate.

use clinch::tune::Choice;

use crate::expression::{Number, evaluate, split, words};
use crate::output::excerpt;
use crate::usage::Named;

pub struct Fault {
    pub message: String,
    /// Whether no candidate could make sense of it.
    pub is_malformed: bool,
}

/// Works out C expressions, with the macros of one candidate.
pub struct Formulas {
    defines: Vec<(String, String)>,
}

impl Formulas {
    pub fn new(given: Vec<(String, String)>, choice: &Choice) -> Self {
        let others = given.into_iter().filter(|(name, _)| choice.get(name).is_none());
        let tried = choice.defines().map(|(name, value)| (name.to_owned(), value.to_owned()));
        Self { defines: others.chain(tried).collect() }
    }

    pub fn set_local(&mut self, sides: &[usize]) {
        let items = sides.iter().copied().fold(1, usize::saturating_mul);
        self.defines.push(("local".to_owned(), items.to_string()));
    }

    fn is_macro(&self, word: &str) -> bool {
        self.defines.iter().any(|(name, _)| name == word)
    }

    fn number(&self, what: &str, text: &str) -> Result<Number, Fault> {
        evaluate(text, &self.defines).ok_or_else(|| {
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
