//! The C preprocessor.
//!
//! It follows one path through the `#if`s, and notes what a device's compiler could see
//! differently (`device.rs`). `expand.rs` describes macro expansion.

mod condition;
mod device;
mod directive;
mod evaluate;
mod expand;
mod include;
mod macros;
mod output;
mod pragma;
mod predefined;
mod substitute;
mod survey;
mod text;

pub(crate) use device::{is_compiler_name, may_be_predefined};
pub(crate) use include::without_parent_steps;
pub(crate) use output::*;
pub(crate) use text::MacroValue;

use std::path::Path;

use crate::diagnostic::{Faults, fault};
use crate::source::Source;
use crate::symbol::Names;
use crate::token::Token;
use crate::{Diagnostic, Files, Location, Options, Severity, limits};

/// What the preprocessor works on.
pub(crate) struct Texts<'a> {
    pub options: &'a Options,
    pub sources: &'a mut Vec<Source>,
    pub names: &'a mut Names,
    pub out: &'a mut Preprocessed,
}

/// Fills the sources and the tokens. Returns whether it got to the end.
pub(crate) fn preprocess(
    texts: Texts,
    path: &Path,
    files: &dyn Files,
    faults: &mut Faults,
) -> bool {
    texts.out.macros.forget_all(texts.out.tokens.len());
    let mut preprocessor = Preprocessor::new(texts, Some(files), faults);
    if preprocessor.open_main(path) {
        preprocessor.run();
    }
    if !preprocessor.is_halted {
        preprocessor.survey_all_branches();
    }
    !preprocessor.is_halted
}

/// A file that is being read.
#[derive(Clone, Copy)]
struct Frame {
    file: usize,
    /// The next token.
    position: usize,
    /// The next directive's index, and its first token or else the end of the file.
    directive: usize,
    stop: usize,
    /// How many `#if`s were open when the file began.
    outer_conditions: usize,
    /// Its index in `Preprocessed::inclusions`.
    inclusion: Option<usize>,
}

struct Preprocessor<'a> {
    options: &'a Options,
    files: Option<&'a dyn Files>,
    sources: &'a mut Vec<Source>,
    names: &'a mut Names,
    out: &'a mut Preprocessed,
    faults: &'a mut Faults,
    frames: Vec<Frame>,
    conditions: Vec<condition::Open>,
    /// How many of `conditions` depend on the device.
    dependent_conditions: usize,
    /// The condition in progress is an include guard.
    is_in_guard: bool,
    expansion: expand::Expansion,
    includes: include::Includes,
    pragmas: pragma::Pragmas,
    steps: usize,
    step_limit: usize,
    /// Set while an expansion is only being tried: it receives the first fault.
    trial: Option<Option<Diagnostic>>,
    /// A limit was passed. Every loop ends.
    is_halted: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(texts: Texts<'a>, files: Option<&'a dyn Files>, faults: &'a mut Faults) -> Self {
        Self {
            options: texts.options,
            files,
            sources: texts.sources,
            names: texts.names,
            out: texts.out,
            faults,
            frames: Vec::new(),
            conditions: Vec::new(),
            dependent_conditions: 0,
            is_in_guard: false,
            expansion: Default::default(),
            includes: Default::default(),
            pragmas: Default::default(),
            steps: 0,
            step_limit: limits::STEPS,
            trial: None,
            is_halted: false,
        }
    }

    fn run(&mut self) {
        while !self.is_halted
            && let Some(&frame) = self.frames.last()
        {
            let source = &self.sources[frame.file];
            if frame.position < frame.stop {
                self.text_run(frame);
            } else if frame.directive < source.directives.len() {
                self.directive();
            } else {
                self.close_file(frame);
            }
        }
    }

    /// Copies tokens up to the next directive or macro, and expands that macro.
    fn text_run(&mut self, frame: Frame) {
        let tokens = self.sources[frame.file].tokens.as_slice();
        let end = self.out.macros.skip_plain(tokens, frame.position, frame.stop);
        let first = self.out.tokens.len();
        self.out.tokens.extend_from_slice(&tokens[frame.position..end]);
        self.expansion.site = tokens[end.min(frame.stop - 1)].spelled;
        let name = (end < frame.stop).then(|| tokens[end]);
        self.frame().position = frame.stop.min(end + 1);
        if self.dependent_conditions > 0 {
            mark_dependent(&mut self.out.tokens[first..]);
        }
        self.spend(end - frame.position);
        if let Some(name) = name {
            self.outermost_invocation(name);
        }
        if self.out.tokens.len() > limits::TOKENS {
            let message =
                format!("the program has more than {} tokens after preprocessing", limits::TOKENS);
            self.halt(fault(self.expansion.site, message, "split it into several files"));
        }
    }

    fn open_file(&mut self, file: usize) {
        self.frames.push(Frame {
            file,
            position: 0,
            directive: 0,
            stop: 0,
            outer_conditions: self.conditions.len(),
            inclusion: None,
        });
        self.go_to(0, 0);
    }

    fn close_file(&mut self, frame: Frame) {
        if let Some(location) = self.sources[frame.file].open_comment {
            self.report(fault(location, "this comment never ends", "close it with `*/`"));
        }
        while self.conditions.len() > frame.outer_conditions {
            self.close_unterminated_condition();
        }
        if let Some(index) = frame.inclusion {
            self.out.inclusions[index].tokens.end = self.out.tokens.len();
        }
        self.frames.pop();
    }

    /// The innermost file. Only code that is reading a file calls this.
    fn frame(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames.as_mut_slice()[last]
    }

    /// Moves to a token of the innermost file, given the first directive from there on.
    fn go_to(&mut self, position: usize, directive: usize) {
        let file = self.frame().file;
        let source = &self.sources[file];
        let next = source.directives.get(directive);
        let stop = next.map_or(source.tokens.len(), |next| next.start);
        let frame = self.frame();
        (frame.position, frame.directive, frame.stop) = (position, directive, stop);
    }

    /// Counts work towards the limits.
    fn spend(&mut self, steps: usize) {
        self.steps += steps;
        if self.steps > self.step_limit {
            let message = if self.step_limit < limits::STEPS {
                let most = limits::INVOCATION_STEPS;
                format!("expanding this macro takes more than {most} steps")
            } else {
                format!("preprocessing takes more than {} steps", limits::STEPS)
            };
            let help = "look for macros or includes that multiply one another";
            self.halt(fault(self.expansion.site, message, help));
        }
    }

    /// Records a fault. Where the device decides whether the text is compiled, it is a warning.
    fn report(&mut self, mut diagnostic: Diagnostic) {
        if self.dependent_conditions > 0 {
            diagnostic.severity = Severity::Warning;
        }
        self.record(diagnostic);
    }

    fn halt(&mut self, diagnostic: Diagnostic) {
        self.record(diagnostic);
        self.is_halted = true;
    }

    fn record(&mut self, diagnostic: Diagnostic) {
        // A fault that repeats is dropped, but not for free.
        self.steps += 400;
        match &mut self.trial {
            _ if self.is_halted => {}
            Some(first) => {
                first.get_or_insert(diagnostic);
            }
            None => {
                self.faults.push(self.out.tokens.len(), diagnostic);
                self.is_halted = self.faults.is_full();
            }
        }
    }

    /// The tokens' text, with one space wherever they had any.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.has_space_before() && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.names.text(token.text));
        }
        text
    }
}

fn mark_dependent(tokens: &mut [Token]) {
    let mut i = 0;
    while i < tokens.len() {
        tokens[i].flags |= Token::DEVICE_DEPENDENT;
        i += 1;
    }
}

/// From the first token to the last, which are raw and in one file.
fn span(first: &Token, last: &Token) -> Location {
    Location { end: last.spelled.end, ..first.spelled }
}
