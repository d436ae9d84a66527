//! The output text, and where each of its lines came from.

use std::ops::Range;

use super::Appended;
use super::log::UNIT_NAMES;
use crate::source::{Directive, Source};
use crate::symbol::sym;
use crate::{Location, Unit};

/// The file name that `#line` gives the appendix. Its lines keep their physical numbers.
pub(super) const APPENDIX: &str = "<clinch>";

/// Text that is resumed further right than this loses its columns, so that a generated source
/// on one long line does not grow with the square of its length.
const WIDEST_INDENT: usize = 400;

/// Output lines that follow a source's lines one for one, up to the next run.
#[derive(Debug)]
pub(super) struct Run {
    pub first_line: u32,
    pub file: u32,
    pub source_line: u32,
    /// Whether it is a line of the appendix, which stands for the declaration at `source_line`.
    pub appended: bool,
    /// For an assertion, what its failure means.
    pub fault: Option<String>,
}

/// A source's name, as users read it and as a driver repeats it from `#line`.
#[derive(Debug)]
pub(super) struct FileName {
    pub shown: String,
    pub told: String,
}

/// From lines of the output back to the sources.
#[derive(Debug)]
pub(super) struct LineMap {
    pub files: Vec<FileName>,
    runs: Vec<Run>,
}

impl LineMap {
    /// The run that holds a line of the output.
    pub fn run_at(&self, line: u32) -> Option<&Run> {
        let after = self.runs.partition_point(|run| run.first_line <= line);
        self.runs.get(after.checked_sub(1)?)
    }
}

/// Writes source text so that each token keeps its line and column, whatever is put between.
pub(super) struct Writer<'a> {
    unit: &'a Unit,
    text: String,
    map: LineMap,
    /// The `#line` directives of each source.
    renumberings: Vec<Vec<Directive>>,
    /// The number of the line being written.
    line: u32,
    /// The file and offset that can be copied next without a `#line`.
    resume: Option<(u32, u32)>,
}

impl<'a> Writer<'a> {
    pub fn new(unit: &'a Unit) -> Self {
        let files = unit.sources.iter().map(|source| {
            let shown = source.path.display().to_string();
            let mut told = shown.replace(char::is_control, " ");
            // A log must not confuse the user's `input.cl` with the driver's name for the whole.
            if UNIT_NAMES.contains(&told.as_str()) {
                told.insert_str(0, "./");
            }
            FileName { shown, told }
        });
        let renumberings = unit.sources.iter().map(|source| {
            let directives = source.directives.iter().copied();
            directives.filter(|d| d.name == sym::LINE).collect()
        });
        Self {
            unit,
            renumberings: renumberings.collect(),
            text: String::new(),
            map: LineMap { files: files.collect(), runs: Vec::new() },
            line: 1,
            resume: None,
        }
    }

    /// The bytes written so far.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// The number of `#line` directives written so far.
    pub fn jumps(&self) -> usize {
        self.map.runs.len()
    }

    /// Copies part of a source.
    pub fn copy(&mut self, file: u32, range: Range<u32>) {
        let source = &self.unit.sources[file as usize];
        let part = source.text.get(range.start as usize..range.end as usize);
        let Some(part) = part.filter(|part| !part.is_empty()) else {
            return;
        };
        if self.resume != Some((file, range.start)) {
            self.jump(file, range.start);
        }
        match part.is_ascii() {
            true => self.push(part),
            false => self.push(&with_plain_spaces(source, part, range.start)),
        }
        self.resume = Some((file, range.end));
    }

    /// Writes generated text as if it stood at this place in a source.
    pub fn insert(&mut self, file: u32, offset: u32, text: &str) {
        for line in text.lines().filter(|line| !line.is_empty()) {
            self.jump(file, offset);
            self.push(line);
        }
        self.resume = None;
    }

    /// Writes `text` for a part of the directive that is being copied.
    pub fn substitute(&mut self, part: Location, text: &str) {
        let lines = self.unit.sources[part.file as usize].slice(part).matches('\n');
        self.push(&format!("{text}{}", "\\\n".repeat(lines.count())));
        self.resume = Some((part.file, part.end));
    }

    /// Writes whole lines that no driver should have anything to say about.
    pub fn directive(&mut self, text: &str) {
        self.end_line();
        self.push(text);
        self.push("\n");
        self.resume = None;
    }

    /// Makes the next copy state its line again.
    pub fn lose_place(&mut self) {
        self.resume = None;
    }

    pub fn start_appendix(&mut self) {
        self.end_line();
        self.directive(&format!("#line {} \"{APPENDIX}\"", self.line + 1));
    }

    pub fn append(&mut self, line: &Appended) {
        if let Some(subject) = line.subject {
            self.map.runs.push(Run {
                first_line: self.line,
                file: subject.file,
                source_line: self.unit.sources[subject.file as usize].line_of(subject.start),
                appended: true,
                fault: line.fault.clone(),
            });
        }
        self.directive(&line.text);
    }

    pub fn finish(mut self) -> (String, LineMap) {
        self.end_line();
        // Drivers take the text as a C string.
        if self.text.contains('\0') {
            self.text = self.text.replace('\0', " ");
        }
        (self.text, self.map)
    }

    fn jump(&mut self, file: u32, offset: u32) {
        let source = &self.unit.sources[file as usize];
        let source_line = source.line_of(offset);
        let (number, name) = self.presumed(file, source_line);
        self.directive(&format!("#line {number} {name}"));
        self.map.runs.push(Run {
            first_line: self.line,
            file,
            source_line,
            appended: false,
            fault: None,
        });
        let column = (offset - source.line_start(source_line)) as usize;
        if column <= WIDEST_INDENT {
            self.push(&" ".repeat(column));
        }
    }

    /// The line number and quoted file name of a place, after the user's own `#line` directives.
    fn presumed(&self, file: u32, line: u32) -> (u32, String) {
        let (line, name) = self.unit.renumbered(file, line, &self.renumberings[file as usize]);
        (line, name.map_or_else(|| quoted(&self.map.files[file as usize].told), str::to_owned))
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.push("\n");
        }
        let last_line = self.text.strip_suffix('\n').unwrap_or("");
        if last_line.trim_end_matches([' ', '\t']).ends_with('\\') {
            self.push("\n");
        }
    }

    fn push(&mut self, text: &str) {
        self.line += text.matches('\n').count() as u32;
        self.text.push_str(text);
    }
}

/// `part`, which is at `start` in `source`, with no Unicode space between its tokens. Code from a
/// web page has no-break spaces, which some drivers refuse. Byte columns stay as they are.
fn with_plain_spaces(source: &Source, part: &str, start: u32) -> String {
    let mut text = String::with_capacity(part.len());
    for (offset, letter) in part.char_indices() {
        match !letter.is_ascii() && source.is_between_tokens(start + offset as u32) {
            true => text.push_str(&" ".repeat(letter.len_utf8())),
            false => text.push(letter),
        }
    }
    text
}

/// A C string literal.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
