//! A program's build options, split into what the front end needs and what a twin is built with.

use clinch_syntax::Options;

/// Options that concern linking, or the warnings about the program's own text.
const NOT_FOR_TWINS: [&str; 6] = [
    "-Werror",
    "-create-library",
    "-enable-link-options",
    "-cl-no-signed-zeroes",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
];

#[derive(Default)]
pub(super) struct BuildOptions {
    pub front_end: Options,
    /// The rest, for the driver.
    compiler: Vec<String>,
}

impl BuildOptions {
    pub fn parse(line: &str) -> Self {
        let Self { mut front_end, mut compiler } = Self::default();
        let mut words = split(line).into_iter();
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_at_checked(2).unwrap_or_default();
            let mut operand = || match attached {
                "" => words.next().unwrap_or_default(),
                _ => attached.to_owned(),
            };
            match flag {
                "-D" | "-U" => {
                    let operand = operand();
                    let (name, value) = operand.split_once('=').unwrap_or((&operand, "1"));
                    front_end.defines.retain(|(other, _)| other != name);
                    front_end.defines.extend((flag == "-D").then(|| (name.into(), value.into())));
                }
                "-I" => front_end.include_dirs.push(operand().into()),
                _ if NOT_FOR_TWINS.contains(&&*word) => {}
                _ => compiler.push(word),
            }
        }
        for option in &compiler {
            match option.as_str() {
                "-cl-std=CL2.0" => front_end.standard = Some(200),
                "-cl-std=CL3.0" => front_end.standard = Some(300),
                "-cl-single-precision-constant" => front_end.single_precision_constants = true,
                _ => {}
            }
        }
        // Drivers look there too.
        front_end.include_dirs.push(".".into());
        front_end.is_foreign = true;
        Self { front_end, compiler }
    }

    /// Makes the parts of a linked program one: it has the newest language of any, and only the
    /// liberties that all allow. Gives the options to build its twins with.
    pub fn unite(parts: &mut [Self], link_options: &str) -> String {
        let standard = parts.iter().filter_map(|part| part.front_end.standard).max();
        parts.iter_mut().for_each(|part| part.front_end.standard = standard);
        let newest = standard.map(|number| format!("-cl-std=CL{}.0", number / 100));
        let mut options = parts.first().map(|part| part.compiler.clone()).unwrap_or_default();
        options.retain(|option| parts.iter().all(|part| part.compiler.contains(option)));
        options.extend(newest.filter(|newest| !options.contains(newest)));
        options.extend(Self::parse(link_options).compiler);
        // Some drivers print a count of the warnings.
        options.join(" ") + " -w"
    }
}

/// Double quotes keep spaces in a word, and a backslash keeps a quote or a space. Single quotes are
/// a character's.
fn split(line: &str) -> Vec<String> {
    let (mut words, mut is_quoted) = (vec![String::new()], false);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        let kept = match letter {
            '\\' => letters.next_if(|&next| next == '"' || next == ' ').unwrap_or('\\'),
            '"' => {
                is_quoted = !is_quoted;
                continue;
            }
            _ if letter.is_whitespace() && !is_quoted => {
                words.push(String::new());
                continue;
            }
            _ => letter,
        };
        words.last_mut().into_iter().for_each(|word| word.push(kept));
    }
    words.retain(|word| !word.is_empty());
    words
}
