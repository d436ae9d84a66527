//! C expressions on the command line.

use std::io;
use std::path::Path;

pub use clinch_syntax::Number;
use clinch_syntax::{Files, Options};

/// The macro that the front end is given an expression as.
const RESULT: &str = "clinch_formula";

struct EmptyFile;

impl Files for EmptyFile {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

/// The value of `text`, with these macros.
pub fn evaluate(text: &str, defines: &[(String, String)]) -> Option<Number> {
    let defines = [defines, &[(RESULT.to_owned(), format!("({text})"))]].concat();
    let options = Options { defines, ..Options::default() };
    let unit = clinch_syntax::parse(Path::new("formula"), &options, &EmptyFile);
    let result = unit.interface.constants.iter().find(|constant| constant.name == RESULT);
    result.map(|constant| constant.value)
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
