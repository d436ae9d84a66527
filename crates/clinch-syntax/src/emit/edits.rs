//! Changes to tokens, turned into changes to text.
//!
//! A token that came out of a macro has no text of its own to change. The invocation is then
//! replaced by its expansion, with the change made there.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::directives::Outline;
use super::embed::Pass;
use super::signature::Signature;
use super::spell::{self, Respeller};
use crate::symbol::sym;
use crate::token::Token;
use crate::{Location, Unit};

/// Replaces bytes of a file, or none, by text that gets lines of its own.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct TextEdit {
    pub bytes: Range<u32>,
    pub text: String,
}

/// The edits of each file: for one pass over it, or with `None` for all.
#[derive(Default)]
pub(super) struct TextEdits(HashMap<(u32, Option<Pass>), Vec<TextEdit>>);

impl TextEdits {
    /// The edits for one copy of a file, in order.
    pub fn of(&self, file: u32, pass: Pass) -> Vec<&TextEdit> {
        let lists = [None, Some(pass)].map(|scope| self.0.get(&(file, scope)));
        let mut edits: Vec<_> = lists.into_iter().flatten().flatten().collect();
        edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
        // Signatures in two branches may share one body.
        edits.dedup();
        edits
    }

    fn add(&mut self, place: Location, scope: Option<Pass>, text: String) {
        let bytes = place.start..place.end;
        let edits = self.0.entry((place.file, scope)).or_default();
        edits.push(TextEdit { bytes, text });
    }
}

/// What becomes of one token.
#[derive(Default)]
struct Change {
    /// Goes between the token and any `_Pragma` that precedes it.
    before: String,
    replacement: Option<String>,
    after: String,
}

/// Collects changes to the tokens of signatures.
pub(super) struct Edits<'a> {
    unit: &'a Unit,
    /// For each file, whether it may mean something else each time that it is included.
    is_template: Vec<bool>,
    /// By position.
    changes: BTreeMap<usize, Change>,
    text: TextEdits,
}

impl<'a> Edits<'a> {
    pub fn new(unit: &'a Unit, outline: &Outline) -> Self {
        let mut is_template = vec![false; unit.sources.len()];
        let mut is_included = is_template.clone();
        is_included.iter_mut().take(1).for_each(|main| *main = true);
        for inclusion in &unit.preprocessed.inclusions {
            let file = inclusion.target as usize;
            is_template[file] |= std::mem::replace(&mut is_included[file], true);
        }
        let kernels = unit.tree.functions.iter().filter(|function| function.is_kernel);
        for declaration in kernels.flat_map(|kernel| &kernel.declarations) {
            let name = &unit.preprocessed.tokens[declaration.name_at];
            is_template[name.site.file as usize] |= name.is_expanded();
        }
        for (is_template, file) in is_template.iter_mut().zip(&outline.files) {
            *is_template &= !file.is_read_once();
        }
        Self { unit, is_template, changes: BTreeMap::new(), text: TextEdits::default() }
    }

    /// Puts `text` in place of some of a signature's tokens.
    pub fn replace(&mut self, signature: &Signature, tokens: Range<usize>, mut text: String) {
        for at in tokens {
            let text = std::mem::take(&mut text);
            if signature.is_raw {
                self.text.add(signature.tokens[at].site, None, text);
            } else {
                self.changes.entry(at).or_default().replacement = Some(text);
            }
        }
    }

    /// Puts `text` after one of a signature's tokens.
    pub fn insert_after(&mut self, signature: &Signature, at: usize, text: &str) {
        if signature.is_raw {
            let place = end_of(signature.tokens[at].site);
            self.text.add(place, None, text.to_owned());
        } else {
            self.changes.entry(at).or_default().after.push_str(text);
        }
    }

    /// Puts statements at the start of a body, but after any pragma that has to come first.
    pub fn start_body(&mut self, signature: &Signature, text: &str) {
        let open = signature.body.start;
        let (brace, first) = (signature.tokens[open].site, signature.tokens[open + 1].site);
        let mut operators = self.unit.preprocessed.pragma_operators.iter();
        let has_operator = !signature.is_raw
            && operators.any(|&(at, string)| {
                at == open + 1 && must_start_block(self.unit.names.text(string))
            });
        let source = &self.unit.sources[brace.file as usize];
        let between = source.tokens_in(Location { start: brace.end, end: u32::MAX, ..brace });
        let mut between = between.iter().take_while(|token| !first.contains(token.spelled));

        let place = if brace == first {
            None
        } else if has_operator && !between.any(Token::starts_directive) {
            Some(Location { end: first.start, ..first })
        } else {
            self.after_leading_pragmas(brace)
        };
        match place {
            Some(place) => {
                let scope = self.scope(open).filter(|_| !signature.is_raw);
                self.text.add(place, scope, text.to_owned());
            }
            None if has_operator && brace == first => {
                self.changes.entry(open + 1).or_default().before += text
            }
            None => self.insert_after(signature, open, text),
        }
    }

    /// The place after the `#pragma` lines that have to follow `brace`, and any `#if` around them.
    fn after_leading_pragmas(&self, brace: Location) -> Option<Location> {
        let source = &self.unit.sources[brace.file as usize];
        let mut next = source.tokens.partition_point(|token| token.spelled.start < brace.end);
        let first = source.directives.partition_point(|directive| directive.start < next);
        let (mut place, mut depth, mut is_pending) = (None, 0, false);
        for &directive in &source.directives[first..] {
            if directive.start != next {
                break;
            }
            next = directive.end;
            let extent = source.extent(directive);
            match directive.name {
                sym::IF | sym::IFDEF | sym::IFNDEF => depth += 1,
                sym::ELSE | sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ENDIF if depth == 0 => {
                    break;
                }
                sym::ENDIF => depth -= 1,
                sym::PRAGMA => is_pending |= must_start_block(source.slice(extent)),
                _ => {}
            }
            if depth == 0 && std::mem::take(&mut is_pending) {
                place = Some(end_of(extent));
            }
        }
        place
    }

    /// Defines a macro on exactly the devices that see this signature.
    pub fn define_near(&mut self, signature: &Signature, name: &str) {
        let site = signature.tokens[signature.name].site;
        let raw = &self.unit.sources[site.file as usize].tokens;
        let up_to_site = &raw[..raw.partition_point(|token| token.spelled.start <= site.start)];
        let first = up_to_site.iter().rfind(|token| token.starts_line());
        let start = first.map_or(site.start, |token| token.spelled.start);
        let place = Location { start, end: start, ..site };
        let scope = self.scope(signature.name).filter(|_| !signature.is_raw);
        self.text.add(place, scope, format!("#define {name}"));
    }

    pub fn resolve(mut self) -> TextEdits {
        let mut respeller = None;
        let mut changes = std::mem::take(&mut self.changes);
        while let Some((&at, _)) = changes.first_key_value() {
            let site = self.unit.preprocessed.tokens[at].site;
            let scope = self.scope(at);
            let run = self.run_around(at);
            let later = changes.split_off(&run.end);
            let here = std::mem::replace(&mut changes, later);
            let Change { before, replacement, after } = &here[&at];
            if at + 1 == run.end && before.is_empty() && replacement.is_none() {
                self.text.add(end_of(site), scope, after.clone());
            } else {
                let respeller = respeller.get_or_insert_with(|| Respeller::new(self.unit));
                let text = self.expansion(run, &here, respeller);
                self.text.add(site, scope, text);
            }
        }
        self.text
    }

    /// The text of the tokens at `run`, with the changes made.
    fn expansion(
        &self,
        run: Range<usize>,
        changes: &BTreeMap<usize, Change>,
        respeller: &Respeller,
    ) -> String {
        let tokens = &self.unit.preprocessed.tokens;
        let pragmas = self.unit.preprocessed.pragma_operators.iter();
        let mut pragmas = pragmas.filter(|(at, _)| run.start < *at).peekable();
        let mut parts = Vec::new();
        let mut from = run.start;
        for at in run.clone() {
            while let Some(&(_, string)) = pragmas.next_if(|(position, _)| *position == at) {
                parts.push(respeller.text(&tokens[from..at]));
                parts.push(format!("_Pragma({})", self.unit.names.text(string)));
                from = at;
            }
            let Some(change) = changes.get(&at) else {
                continue;
            };
            if !change.before.is_empty() {
                parts.extend([respeller.text(&tokens[from..at]), change.before.clone()]);
                from = at;
            }
            let kept = at + usize::from(change.replacement.is_none());
            parts.push(respeller.text(&tokens[from..kept]));
            parts.extend(change.replacement.clone());
            parts.push(change.after.clone());
            from = at + 1;
        }
        parts.push(respeller.text(&tokens[from..run.end]));
        parts.retain(|part| !part.is_empty());

        // A macro that names itself has been expanded once already.
        let painted = tokens[run].iter().filter(|t| t.flags & Token::PAINTED != 0);
        spell::without_macros(parts.join(" "), painted.map(|t| self.unit.names.text(t.text)))
    }

    /// The positions of the tokens that the same text gave as the one at `at`.
    fn run_around(&self, at: usize) -> Range<usize> {
        let tokens = &self.unit.preprocessed.tokens;
        let inclusions = &self.unit.preprocessed.inclusions;
        let within =
            self.inclusion(at).map_or(0..tokens.len(), |index| inclusions[index].tokens.clone());
        let same_site = |other: &usize| tokens[*other].site == tokens[at].site;
        let before = (within.start..at).rev().take_while(same_site).count();
        at - before..at + (at..within.end).take_while(same_site).count()
    }

    /// The innermost inclusion that gave the token at `at`.
    fn inclusion(&self, at: usize) -> Option<usize> {
        let mut inclusions = self.unit.preprocessed.inclusions.iter();
        inclusions.rposition(|inclusion| inclusion.tokens.contains(&at))
    }

    /// The copies of its file that a change to the token at `at` applies to.
    fn scope(&self, at: usize) -> Option<Pass> {
        let file = self.unit.preprocessed.tokens.get(at)?.site.file;
        self.is_template[file as usize].then(|| Pass::Taken(self.inclusion(at)))
    }
}

/// Whether a pragma sets the rules for floating point, which it can do only ahead of a block's
/// first statement.
fn must_start_block(pragma: &str) -> bool {
    let mut words = pragma.split(|c| !spell::is_word_character(c));
    words.any(|word| matches!(word, "FP_CONTRACT" | "STDC" | "fp" | "float_control"))
}

fn end_of(place: Location) -> Location {
    Location { start: place.end, ..place }
}
