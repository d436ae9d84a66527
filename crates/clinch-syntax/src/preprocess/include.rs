//! Finding, reading and entering files.

use std::collections::HashMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::condition::Outcome;
use super::directive::DirectiveLine;
use super::{Include, Inclusion, Preprocessor, span};
use crate::decode::decode;
use crate::diagnostic::{excerpt, fault};
use crate::lexer::{Lexed, lex, lex_up_to};
use crate::source::{Origin, Source};
use crate::symbol::sym;
use crate::token::{Token, TokenKind};
use crate::{Diagnostic, Location, limits};

const STEPS_PER_INCLUDE: usize = 250;
const STEPS_PER_READ: usize = 400;

/// The headers that clinch supplies itself: their names, and their texts.
const OWN_HEADERS: [(&str, &str); 2] = [
    ("clinch/group.h", include_str!("../../include/clinch/group.h")),
    ("clinch/random.h", include_str!("../../include/clinch/random.h")),
];

#[derive(Default)]
pub(super) struct Includes {
    /// What each path that was tried gave.
    tried: HashMap<PathBuf, Result<usize, Unread>>,
    /// The sources by their paths with `..` resolved.
    by_plain_path: HashMap<PathBuf, usize>,
    /// For each directive, as file and index, its entries in `Preprocessed::includes`.
    entries: HashMap<(usize, usize), Vec<usize>>,
    own_headers: [Option<usize>; OWN_HEADERS.len()],
    /// The files whose `#pragma once` has run.
    once: Vec<usize>,
    bytes: usize,
    tokens: usize,
}

#[derive(Clone)]
enum Unread {
    Missing,
    Failed(String),
}

/// The operand of an `#include`.
struct Header {
    name: String,
    is_quoted: bool,
}

impl Preprocessor<'_> {
    /// Returns whether the main file could be read.
    pub(super) fn open_main(&mut self, path: &Path) -> bool {
        let reason = match self.load(path) {
            Ok(file) => {
                self.open_file(file);
                self.open_predefined();
                return true;
            }
            Err(Unread::Missing) => "there is no such file".to_owned(),
            Err(Unread::Failed(reason)) => reason,
        };
        let message = format!("cannot read `{}`: {reason}", path.display());
        self.halt(Diagnostic { location: None, ..fault(Location::default(), message, "") });
        let empty = Source::new(Origin::File, path.into(), "\n".into(), Lexed::default());
        self.sources.push(empty);
        false
    }

    fn load(&mut self, path: &Path) -> Result<usize, Unread> {
        if let Some(known) = self.includes.tried.get(path) {
            return known.clone();
        }
        self.steps += STEPS_PER_READ;
        let result = self.read(path);
        if result.is_ok() {
            self.out.paths.push(path.into());
        }
        self.includes.tried.insert(path.into(), result.clone());
        result
    }

    fn read(&mut self, path: &Path) -> Result<usize, Unread> {
        let too_much = |what: String| Err(Unread::Failed(format!("the source would have {what}")));
        let too_many_bytes = || too_much(format!("more than {} MiB", limits::SOURCE_BYTES >> 20));
        let too_many_tokens = || too_much(format!("more than {} tokens", limits::TOKENS));
        if self.out.paths.len() >= limits::FILES {
            return too_much(format!("more than {} files", limits::FILES));
        } else if self.includes.bytes > limits::SOURCE_BYTES {
            return too_many_bytes();
        } else if self.includes.tokens > limits::TOKENS {
            return too_many_tokens();
        }
        let bytes = self.files.ok_or(Unread::Missing)?.read(path);
        let bytes = bytes.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Unread::Missing,
            _ => Unread::Failed(error.to_string()),
        })?;
        self.includes.bytes += bytes.len();
        if self.includes.bytes > limits::SOURCE_BYTES {
            return too_many_bytes();
        }
        let text = decode(bytes).ok_or_else(|| Unread::Failed("it is not a text file".into()))?;
        // The texts are compared because `..` after a symbolic link leads elsewhere.
        let plain_path = without_parent_steps(path);
        if let Some(&known) = self.includes.by_plain_path.get(&plain_path)
            && self.sources[known].text == text
        {
            return Ok(known);
        }
        let file = self.sources.len();
        let most = limits::TOKENS - self.includes.tokens;
        let lexed = lex_up_to(most, &text, file as u32, self.names);
        self.includes.tokens += lexed.weight;
        if self.includes.tokens > limits::TOKENS {
            return too_many_tokens();
        }
        self.sources.push(Source::new(Origin::File, path.into(), text, lexed));
        self.includes.by_plain_path.insert(plain_path, file);
        Ok(file)
    }

    /// It is on no disk, so it is not among the paths that a build depends on.
    fn own_header(&mut self, index: usize) -> usize {
        *self.includes.own_headers[index].get_or_insert_with(|| {
            let ((name, text), file) = (OWN_HEADERS[index], self.sources.len());
            let lexed = lex(text, file as u32, self.names);
            let source = Source::new(Origin::File, name.into(), text.into(), lexed);
            self.sources.push(source);
            file
        })
    }

    /// The folders to look in, in order.
    fn folders(&self, from: usize, is_quoted: bool) -> Vec<PathBuf> {
        let beside = |file: usize| self.sources[file].path.parent().unwrap_or(Path::new(""));
        let given = self.options.include_dirs.iter().map(PathBuf::as_path);
        let first = is_quoted.then(|| beside(from));
        let mut folders: Vec<PathBuf> = Vec::new();
        for folder in first.into_iter().chain(given).chain([beside(from), beside(0)]) {
            if !folders.iter().any(|known| known == folder) {
                folders.push(folder.into());
            }
        }
        folders
    }

    /// `#include_next` passes over every folder up to the one that holds its own file.
    fn find(&mut self, from: usize, header: &Header, is_next: bool) -> Result<usize, Unread> {
        self.spend(STEPS_PER_INCLUDE + header.name.len());
        let name = header.name.replace('\\', "/");
        if let Some(index) = OWN_HEADERS.iter().position(|own| own.0 == name) {
            return Ok(self.own_header(index));
        }
        let mut folders = self.folders(from, header.is_quoted && !is_next);
        if is_next {
            let own = &self.sources[from].path;
            let passed = folders.iter().position(|folder| folder.join(&name) == *own);
            folders.drain(..passed.map_or(0, |index| index + 1));
        }
        let mut failure = Unread::Missing;
        for folder in folders {
            let joined = folder.join(&name);
            let steps = joined.components().filter(|step| *step != Component::CurDir);
            match (self.load(&steps.collect::<PathBuf>()), &failure) {
                (Ok(file), _) => return Ok(file),
                (Err(unread), Unread::Missing) => failure = unread,
                (Err(_), Unread::Failed(_)) => {}
            }
        }
        Err(failure)
    }

    fn header(&self, tokens: &[Token]) -> Option<Header> {
        let (first, rest) = tokens.split_first()?;
        let is_quoted = first.kind == TokenKind::String;
        let name = match first.text {
            _ if is_quoted => self.unquoted(first),
            sym::LT => self.spell(&rest[..rest.iter().position(|token| token.text == sym::GT)?]),
            _ => return None,
        };
        (!name.is_empty()).then_some(Header { name, is_quoted })
    }

    pub(super) fn include(&mut self, line: DirectiveLine) {
        let site = self.expansion.site;
        let mut operands = self.operands(line).to_vec();
        let location = match &operands[..] {
            [first, .., last] | [first @ last] => span(first, last),
            [] => site,
        };
        if self.expansion.is_in_arguments {
            return self.report(fault(site, "`#include` cannot be in a macro's arguments", ""));
        }
        if self.is_computed(line) {
            operands = self.expand_list(&operands);
        }
        let Some(header) = self.header(&operands) else {
            self.note_include(line, None, None, true);
            self.out.lacks_include = true;
            let message = "`#include` needs a file name in quotes or angle brackets";
            return self.report(fault(location, message, ""));
        };
        let found = self.find(line.file, &header, line.directive.name == sym::INCLUDE_NEXT);
        self.note_include(line, Some(&header), found.as_ref().ok().copied(), true);
        match found {
            Ok(file) if self.is_once(file) => {}
            Ok(_) if self.frames.len() > limits::INCLUDE_DEPTH => {
                let message =
                    format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH);
                let help = "if a header includes itself, start it with `#pragma once`";
                self.halt(fault(location, message, help));
            }
            Ok(file) => self.enter(file, site),
            Err(unread) => {
                self.out.lacks_include = true;
                let mut diagnostic = self.include_fault(line.file, &header, unread, location);
                if operands.iter().any(Token::is_device_dependent) {
                    diagnostic.severity = crate::Severity::Warning;
                }
                self.report(diagnostic);
            }
        }
    }

    fn enter(&mut self, file: usize, directive: Location) {
        let (parent, start) = (self.frame().inclusion, self.out.tokens.len());
        self.open_file(file);
        self.frame().inclusion = Some(self.out.inclusions.len());
        self.out.inclusions.push(Inclusion {
            parent,
            directive,
            target: file as u32,
            tokens: start..start,
        });
    }

    fn include_fault(&self, from: usize, header: &Header, why: Unread, at: Location) -> Diagnostic {
        let name = excerpt(&header.name);
        if let Unread::Failed(reason) = why {
            return fault(at, format!("cannot read `{name}`: {reason}"), "");
        }
        let folders = self.folders(from, header.is_quoted).into_iter();
        let folders: Vec<String> = folders
            .map(|folder| match folder.as_os_str().is_empty() {
                true => "`.`".to_owned(),
                false => format!("`{}`", folder.display()),
            })
            .collect();
        let help = format!(
            "it is not in {}; add its folder with `include(\"…\")`, or `-I` on the command line",
            folders.join(" or ")
        );
        fault(at, format!("cannot find `{name}`"), help)
    }

    fn is_computed(&self, line: DirectiveLine) -> bool {
        self.operands(line).first().is_some_and(Token::is_identifier)
    }

    /// Reads the file of an `#include` that is not run, if there is one. Nothing here is a fault.
    pub(super) fn untaken_include(&mut self, line: DirectiveLine) -> Option<usize> {
        let mut operands = self.operands(line).to_vec();
        if self.is_computed(line) {
            operands = self.try_expanding(&operands, 10_000).unwrap_or_default();
        }
        let header = self.header(&operands);
        let is_next = line.directive.name == sym::INCLUDE_NEXT;
        let target =
            (header.as_ref()).and_then(|header| self.find(line.file, header, is_next).ok());
        self.note_include(line, header.as_ref(), target, false);
        target
    }

    /// Reads the file that these tokens would name in an `#include` of the file `from`, if any.
    pub(super) fn read_ahead(&mut self, from: usize, operands: &[Token]) {
        if let Some(header) = self.header(operands) {
            let _ = self.find(from, &header, false);
        }
    }

    fn note_include(
        &mut self,
        line: DirectiveLine,
        header: Option<&Header>,
        file: Option<usize>,
        taken: bool,
    ) {
        let include = Include {
            directive: self.sources[line.file].extent(line.directive),
            name: header.map(|header| header.name.clone()),
            target: file.map(|file| file as u32),
            taken,
        };
        let all = &mut self.out.includes;
        let entries = self.includes.entries.entry((line.file, line.index)).or_default();
        self.steps += entries.len();
        // What a directive really named replaces a guess that was made while it was skipped.
        match entries.iter().find(|&&i| !all[i].taken || all[i].name == include.name) {
            Some(&index) if taken => all[index] = include,
            None if taken || entries.is_empty() => {
                entries.push(all.len());
                all.push(include);
            }
            _ => {}
        }
    }

    pub(super) fn has_include(
        &mut self,
        location: Location,
        operands: &[Token],
    ) -> Option<Outcome> {
        let header = match self.header(operands) {
            Some(header) => header,
            None => {
                let expanded = self.expand_list(operands);
                self.header(&expanded)?
            }
        };
        let holds = self.find(self.expansion.site.file as usize, &header, false).is_ok();
        self.out.include_tests.push((location, holds));
        Some(Outcome { holds, is_dependent: false })
    }

    pub(super) fn set_once(&mut self, file: usize) {
        if let Err(index) = self.includes.once.binary_search(&file) {
            self.includes.once.insert(index, file);
        }
    }

    pub(super) fn is_once(&self, file: usize) -> bool {
        self.includes.once.binary_search(&file).is_ok()
    }

    /// Whether `Preprocessed::includes` has this directive.
    pub(super) fn is_listed(&self, line: DirectiveLine) -> bool {
        self.includes.entries.contains_key(&(line.file, line.index))
    }
}

pub(crate) fn without_parent_steps(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => {
                plain.pop();
            }
            _ => plain.push(step),
        }
    }
    plain
}
