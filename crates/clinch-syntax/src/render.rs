//! Diagnostics as people read them.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::Directive;
use crate::symbol::sym;
use crate::{Diagnostic, Location, Severity, Unit};

/// A longer line is generated text, and is named but not shown.
const LONGEST_SHOWN_LINE: usize = 10_000;

impl Unit {
    /// A diagnostic as people read it: file, line, source text and a caret.
    pub fn render(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let renderer = match color {
            true => Renderer::styled(),
            false => Renderer::plain(),
        };
        renderer.render(&[self.group(diagnostic, level)])
    }

    /// The same with no `error: ` or `warning: `, for a tool that puts its own in front.
    pub fn render_without_severity(&self, diagnostic: &Diagnostic) -> String {
        Renderer::plain().render(&[self.group(diagnostic, Level::ERROR.no_name())])
    }

    fn group<'a>(&'a self, diagnostic: &'a Diagnostic, level: Level<'a>) -> Group<'a> {
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(location) = diagnostic.location {
            group = self.with_source_line(group, location);
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        group
    }

    /// The file and the line of a location.
    pub fn place(&self, location: Location) -> Option<(&Path, u32)> {
        let source = self.sources.get(location.file as usize)?;
        Some((&source.path, source.line_of(location.start)))
    }

    /// The file and line that the source's `#line` directives give a location, if they name a file.
    pub fn presumed_place(&self, location: Location) -> Option<(&str, u32)> {
        let source = self.sources.get(location.file as usize)?;
        let directives = source.directives.iter().filter(|each| each.name == sym::LINE);
        let line = source.line_of(location.start);
        let (line, name) = self.renumbered(location.file, line, directives);
        Some((name?.trim_matches('"'), line))
    }

    /// A line's number after its file's `#line` directives, and the quoted name that they give.
    pub(crate) fn renumbered<'a>(
        &self,
        file: u32,
        line: u32,
        directives: impl IntoIterator<Item = &'a Directive>,
    ) -> (u32, Option<&str>) {
        let (source, mut presumed) = (&self.sources[file as usize], (line, None));
        for &directive in directives {
            let end = source.extent(directive).end;
            let mut words = source.operands(directive).iter().map(|t| self.names.text(t.text));
            if let Some(lines_since) = line.checked_sub(source.line_of(end) + 1)
                && let Some(Ok(first)) = words.next().map(str::parse::<u32>)
            {
                let name = words.next().filter(|name| name.starts_with('"'));
                presumed = (first.saturating_add(lines_since), name.or(presumed.1));
            }
        }
        presumed
    }

    /// A location as `file:line`.
    pub fn describe(&self, location: Location) -> String {
        match self.place(location) {
            Some((path, line)) => format!("{}:{line}", path.display()),
            None => "an unknown place".to_owned(),
        }
    }

    /// Adds the first line of `location`.
    fn with_source_line<'a>(&'a self, group: Group<'a>, location: Location) -> Group<'a> {
        let Some(source) = self.sources.get(location.file as usize) else {
            return group;
        };
        let path = source.path.to_string_lossy();
        let line = source.line_of(location.start);
        let (first, next) = (source.line_start(line), source.line_start(line + 1));
        let text = source.text[first as usize..next as usize].trim_end_matches('\n');
        let column = |offset: u32| (offset.saturating_sub(first) as usize).min(text.len());
        let span = column(location.start)..column(location.end);
        if text.len() > LONGEST_SHOWN_LINE || text.get(span.clone()).is_none() {
            let origin = Origin::path(path).line(line as usize);
            return group.element(origin.char_column(span.start + 1));
        }
        let snippet = Snippet::source(text).path(path).line_start(line as usize);
        group.element(snippet.annotation(AnnotationKind::Primary.span(span)))
    }
}
