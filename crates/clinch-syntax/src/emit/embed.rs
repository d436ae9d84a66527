//! Copies the main file, with each `#include` replaced by its file and the edits applied.

use std::collections::HashMap;

use super::directives::{Directive, Outline};
use super::edits::TextEdits;
use super::writer::{Writer, quoted};
use crate::Unit;
use crate::preprocess::Include;
use crate::source::Origin;
use crate::symbol::sym;

/// Past this size, includes that the front end never ran are left out. Headers that include one
/// another under conditions, without guards, would otherwise grow the text exponentially.
const UNTAKEN_LIMIT: usize = 16 << 20;

/// How deep includes that the front end never ran may nest.
const UNTAKEN_DEPTH: usize = 200;

/// The macro that is defined wherever the user's text defines `name`.
pub(super) fn definition_marker(name: &str) -> String {
    format!("clinch_defined_{name}")
}

/// Writes the user's text. Each definition of a macro in `watched`, which is sorted, is marked.
pub(super) fn write(
    unit: &Unit,
    outline: &Outline,
    edits: &TextEdits,
    watched: &[&str],
    is_exact: bool,
    out: &mut Writer,
) {
    if unit.sources.is_empty() {
        return;
    }
    let mut includes = HashMap::new();
    for include in &unit.preprocessed.includes {
        let place = (include.directive.file, include.directive.start);
        includes.entry(place).or_insert(include);
    }
    let inclusions = unit.preprocessed.inclusions.iter().enumerate();
    let mut embedder = Embedder {
        unit,
        outline,
        edits,
        watched,
        is_exact,
        includes,
        inclusions: inclusions
            .map(|(index, ran)| ((ran.parent, ran.directive.start), index))
            .collect(),
        open: Vec::new(),
        already_read: Vec::new(),
        out,
    };
    for (file, source) in unit.sources.iter().enumerate() {
        if source.origin == Origin::Defines {
            embedder.file(file as u32, Pass::Untaken);
        }
    }
    embedder.file(0, Pass::Taken(None));
}

/// Which reading of a file a copy stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Pass {
    /// One of `Preprocessed::inclusions`, or the main file.
    Taken(Option<usize>),
    /// One that only a device may make.
    Untaken,
}

struct Embedder<'a, 'w> {
    unit: &'a Unit,
    outline: &'a Outline<'a>,
    edits: &'a TextEdits,
    watched: &'a [&'a str],
    /// Whether the device runs the same includes as the front end did.
    is_exact: bool,
    /// By the file and offset of the directive.
    includes: HashMap<(u32, u32), &'a Include>,
    /// By the parent inclusion and the offset of the directive.
    inclusions: HashMap<(Option<usize>, u32), usize>,
    /// The files being copied, outermost first.
    open: Vec<u32>,
    /// The read-once files that every device has read if it gets here.
    already_read: Vec<u32>,
    out: &'a mut Writer<'w>,
}

/// An `#if` that is not closed yet.
struct Group {
    already_read: usize,
    jumps: usize,
}

impl Embedder<'_, '_> {
    fn file(&mut self, file: u32, pass: Pass) {
        let outline = &self.outline.files[file as usize];
        if outline.has_guard {
            self.already_read.push(file);
        }
        if outline.has_pragma_once {
            self.out.directive(&format!("#ifndef clinch_once_{file}"));
        }
        self.open.push(file);

        let length = self.unit.sources[file as usize].text.len() as u32;
        let mut edits = self.edits.of(file, pass).into_iter().peekable();
        let mut groups = Vec::new();
        let mut at = 0;
        // Directives stay even where an edit removes the text around them.
        let mut removed_to = 0;
        for directive in outline.directives.iter().map(Some).chain([None]) {
            let stop = directive.map_or(length, |directive| directive.start);
            while let Some(edit) = edits.next_if(|edit| edit.bytes.start <= stop) {
                self.out.copy(file, at.max(removed_to)..edit.bytes.start);
                self.out.insert(file, edit.bytes.start, &edit.text);
                at = at.max(edit.bytes.start);
                removed_to = removed_to.max(edit.bytes.end);
            }
            self.out.copy(file, at.max(removed_to)..stop);
            if let Some(directive) = directive {
                self.directive(file, pass, directive, &mut groups);
                at = directive.end;
            }
        }

        self.open.pop();
        if outline.has_pragma_once {
            self.out.directive("#endif");
        }
    }

    fn directive(&mut self, file: u32, pass: Pass, directive: &Directive, groups: &mut Vec<Group>) {
        if let Some(&include) = self.includes.get(&(file, directive.start)) {
            return self.include(include, pass);
        }
        let mut pragmas = self.unit.preprocessed.pragma_once.iter();
        if pragmas.any(|pragma| (pragma.file, pragma.start) == (file, directive.start)) {
            self.already_read.push(file);
            return self.out.directive(&format!("#define clinch_once_{file}"));
        }
        self.copy_directive(file, directive);

        if directive.opens_group() {
            groups.push(Group { already_read: self.already_read.len(), jumps: self.out.jumps() });
        } else if directive.switches_branch() || directive.keyword == sym::ENDIF {
            self.leave_branch(file, groups);
            if directive.keyword == sym::ENDIF {
                groups.pop();
            }
        } else if let (sym::DEFINE, Some(name)) = (directive.keyword, directive.subject()) {
            let name = self.unit.names.text(name);
            if self.watched.binary_search(&name).is_ok() {
                self.out.directive(&format!("#define {}", definition_marker(name)));
            }
        }
    }

    /// The driver has no files to look for, so `__has_include` gets the front end's answer.
    fn copy_directive(&mut self, file: u32, directive: &Directive) {
        let mut at = directive.start;
        for &(test, holds) in &self.unit.preprocessed.include_tests {
            if test.file == file && at <= test.start && test.end <= directive.end {
                self.out.copy(file, at..test.start);
                self.out.substitute(test, if holds { "1" } else { "0" });
                at = test.end;
            }
        }
        self.out.copy(file, at..directive.end);
    }

    fn leave_branch(&mut self, file: u32, groups: &[Group]) {
        let Some(group) = groups.last() else { return };
        // A compiler that skipped the branch skipped its `#line` directives too.
        if self.out.jumps() != group.jumps {
            self.out.lose_place();
        }
        // A guard is skipped only if its file, and what that includes, was read before.
        let is_guard = groups.len() == 1 && self.outline.files[file as usize].has_guard;
        if !is_guard {
            self.already_read.truncate(group.already_read);
        }
    }

    fn include(&mut self, include: &Include, pass: Pass) {
        let ran = match pass {
            Pass::Taken(parent) => self.inclusions.get(&(parent, include.directive.start)),
            Pass::Untaken => None,
        };
        let (target, pass) = match ran {
            Some(&index) => {
                (Some(self.unit.preprocessed.inclusions[index].target), Pass::Taken(Some(index)))
            }
            None if self.is_exact && include.target.is_some() => return self.out.lose_place(),
            None => (include.target, Pass::Untaken),
        };
        let Some(name) = &include.name else {
            return self.refuse(include, "cannot tell which file this includes");
        };
        let Some(target) = target else {
            return self.refuse(include, &format!("cannot find the include file {name}"));
        };
        if self.already_read.contains(&target) {
            return self.out.lose_place();
        }
        if pass == Pass::Untaken {
            // One turn of a cycle is kept: an unusual guard may be what ends it.
            let turns = self.open.iter().filter(|&&open| open == target).count();
            if turns > 1 || self.open.len() > UNTAKEN_DEPTH || self.out.len() > UNTAKEN_LIMIT {
                let message = format!("includes nest too deeply at {name}; give it a guard");
                return self.refuse(include, &message);
            }
        }
        self.file(target, pass);
    }

    /// Leaves an error for a device that reaches this include.
    fn refuse(&mut self, include: &Include, message: &str) {
        let place = include.directive;
        let error = format!("#error {}", quoted(message));
        self.out.insert(place.file, place.start, &error);
    }
}
