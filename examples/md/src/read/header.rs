//! The second line of an extended XYZ frame.

use anyhow::{Context, Result, bail, ensure};

use super::Line;

/// What a frame holds if its header does not say.
const PLAIN_COLUMNS: &str = "species:S:1:pos:R:3";

pub struct Header<'a> {
    line: Line<'a>,
    entries: Vec<(&'a str, &'a str)>,
}

/// The fields of an atom's line.
pub struct Columns<'a> {
    pub properties: &'a str,
    /// How many fields they take together.
    pub width: usize,
    /// Each one's name, first field and number of fields.
    spans: Vec<(&'a str, usize, usize)>,
    are_declared: bool,
}

impl<'a> Header<'a> {
    /// Picks out the `key=value` pairs. Any other words are a comment.
    pub fn parse(line: Line<'a>) -> Self {
        let mut entries = Vec::new();
        let mut rest = line.text;
        while let Some((before, after)) = rest.split_once('=') {
            let key = before.split_whitespace().next_back().unwrap_or_default();
            let (value, remainder) = match starts_with_key(after) {
                true => ("", after),
                false => split_value(after.trim_start()),
            };
            entries.push((key.trim_matches(['"', '#', ',']), value));
            rest = remainder;
        }
        Self { line, entries }
    }

    /// The sides of the box, which must be rectangular and periodic.
    pub fn sides(&self) -> Result<[f64; 3]> {
        let line = self.line;
        let lattice = self.get("Lattice").with_context(|| {
            format!("{line}: there is no box; give its sides here, as in Lattice=\"10 0 0 0 10 0 0 0 10\"")
        })?;
        let numbers = items(lattice).map(|item| line.number(item)).collect::<Result<Vec<_>>>()?;
        let sides = match numbers[..] {
            [x, y, z] => [x, y, z],
            [x, xy, xz, yx, y, yz, zx, zy, z] => {
                // Writers that go through angles leave rounding errors where zeros belong.
                let noise = 1e-12 * x.abs().max(y.abs()).max(z.abs());
                ensure!(
                    [xy, xz, yx, yz, zx, zy].iter().all(|tilt| tilt.abs() <= noise),
                    "{line}: the Lattice is tilted, and only a rectangular box along x, y and z is supported"
                );
                [x, y, z]
            }
            _ => bail!(
                "{line}: the Lattice needs 9 numbers with decimal points, but has {}",
                numbers.len()
            ),
        };
        if let Some(pbc) = self.get("pbc") {
            ensure!(
                items(pbc).all(|item| ["t", "true", "1"]
                    .contains(&item.trim_matches('.').to_lowercase().as_str())),
                "{line}: pbc is `{pbc}`, and only a periodic box is supported; write pbc=\"T T T\" if it is one"
            );
        }
        Ok(sides)
    }

    pub fn columns(&self) -> Result<Columns<'a>> {
        let declared = self.get("Properties");
        let properties = declared.unwrap_or(PLAIN_COLUMNS);
        let mut columns =
            Columns { properties, width: 0, spans: Vec::new(), are_declared: declared.is_some() };
        for property in Vec::from_iter(properties.trim_end_matches(':').split(':')).chunks(3) {
            let width = property.get(2).and_then(|width| width.trim().parse::<u16>().ok());
            let width = usize::from(width.with_context(|| {
                format!(
                    "{}: `{}` in Properties is not name:type:count",
                    self.line,
                    property.join(":")
                )
            })?);
            columns.spans.push((property[0].trim(), columns.width, width));
            columns.width += width;
        }
        Ok(columns)
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.entries
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|&(_, value)| value)
    }
}

impl Columns<'_> {
    /// The first field of the property with this width and the earliest of these names.
    pub fn find(&self, names: &[&str], width: usize) -> Option<usize> {
        names.iter().find_map(|wanted| {
            let mut spans = self.spans.iter();
            spans
                .find(|span| span.0.eq_ignore_ascii_case(wanted) && span.2 == width)
                .map(|span| span.1)
        })
    }

    /// Whether a line may have so many fields. Plain XYZ often has more, which mean nothing here.
    pub fn allow(&self, fields: usize) -> bool {
        fields == self.width || (fields > self.width && !self.are_declared)
    }
}

/// Whether a blank and another `key=` come first, as after an empty value that ASE wrote.
fn starts_with_key(text: &str) -> bool {
    let after_name =
        text.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    text.starts_with(char::is_whitespace) && after_name.starts_with('=')
}

/// Splits off the value at the start of `text`: quoted, in brackets, or one word.
fn split_value(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some(quote @ ('"' | '\'')) => (quote, quote),
        Some('{') => ('{', '}'),
        Some('[') => ('[', ']'),
        _ => return text.split_once(char::is_whitespace).unwrap_or((text, "")),
    };
    let mut depth = 1;
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => _ = chars.next(),
            _ if c == close && depth == 1 => return (&text[1..at], &text[at + 1..]),
            _ if c == close => depth -= 1,
            _ if c == open => depth += 1,
            _ => {}
        }
    }
    (&text[1..], "")
}

/// The items of `1 2 3` or of `[1, 2], [3, 4]`.
fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c.is_whitespace() || ",[]".contains(c)).filter(|item| !item.is_empty())
}
