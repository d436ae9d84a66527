//! What a device's compiler may see differently.

use std::collections::HashSet;

use super::condition::Outcome;
use super::directive::DirectiveLine;
use super::{Gap, Preprocessor, span};
use crate::builtins;
use crate::symbol::{Symbol, sym};
use crate::syntax::is_reserved;

/// Names that OpenCL or a vendor keeps for macros that describe the device.
const DEVICE_PREFIXES: &[&str] =
    &["cl_", "cles_", "CL_", "CLK_", "FP_FAST_FMA", "POCL_", "__opencl_c_", "__OPENCL_"];

/// How vendors' and the standard's own names start, besides those of their macros.
const COMPILER_PREFIXES: &[&str] =
    &["clk_", "intel_", "atomic_", "memory_", "HALF_", "FP_", "MAX_WORK_DIM", "amd_", "arm_"];

/// Unreserved names that some compilers predefine.
const HOST_SYSTEMS: &[&str] = &["linux", "unix", "i386", "WIN32", "WIN64", "WINNT"];

/// Names that every OpenCL C compiler defines alike, or that none defines.
const UNIVERSAL: &[&str] = &[
    "CL_VERSION_1_0",
    "CL_VERSION_1_1",
    "CL_VERSION_1_2",
    "__kernel_exec",
    "__cplusplus",
    "__OPENCL_CPP_VERSION__",
    "__CUDACC__",
    "__CUDACC_RTC__",
    "__HIPCC__",
    "__HIPCC_RTC__",
    "__METAL__",
    "__METAL_VERSION__",
    "__METAL_MACOS__",
    "__METAL_IOS__",
];

/// Names that every compiler defines, each with its own value.
const ALWAYS_DEFINED: &[&str] = &["__OPENCL_VERSION__", "__OPENCL_C_VERSION__"];

/// Whether compilers differ in whether or how they predefine this name.
pub(super) fn is_device_name(name: &str) -> bool {
    let is_kept = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
    (is_kept || has_device_prefix(name) || HOST_SYSTEMS.contains(&name))
        && !UNIVERSAL.contains(&name)
        && !is_named_like_a_guard(name)
}

/// Whether a compiler may declare this name, as a macro or otherwise.
pub(crate) fn is_compiler_name(name: &str) -> bool {
    is_device_name(name) || COMPILER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether the language gives this name a meaning, which a compiler may implement as a macro.
pub(super) fn is_language_name(name: &str) -> bool {
    is_reserved(name) || builtins::constant(name).is_some() || builtins::lookup(name).is_some()
}

/// Whether it is worth asking a compiler about this name, rather than taking it to be undefined.
pub(crate) fn may_be_predefined(name: &str) -> bool {
    is_compiler_name(name) || is_language_name(name)
}

fn has_device_prefix(name: &str) -> bool {
    DEVICE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_named_like_a_guard(name: &str) -> bool {
    let last_word = name.trim_end_matches('_').rsplit('_').next();
    matches!(last_word, Some("H" | "HPP" | "CLH" | "INCLUDED"))
}

impl<'a> Preprocessor<'a> {
    /// What the device said about a name or a test; `None` if it was not asked.
    pub(super) fn device_answer(&self, question: &str) -> Option<Option<&'a str>> {
        self.options.device.as_ref()?.answer(question)
    }

    pub(super) fn is_defined(&mut self, name: Symbol) -> Outcome {
        let binding = self.out.macros.binding(name);
        let holds = binding.id != 0;
        if binding.is_own {
            return Outcome { holds, is_dependent: binding.is_dependent };
        }
        self.note_test(name, holds);
        let text = self.names.text(name);
        let is_dependent = match holds {
            _ if self.device_answer(text).is_some() => binding.is_dependent,
            false => binding.is_dependent || is_device_name(text),
            true => !ALWAYS_DEFINED.contains(&text) && (binding.is_dependent || needs_double(text)),
        };
        Outcome { holds, is_dependent }
    }

    /// Notes that a condition tests a name which only the compiler can have defined.
    fn note_test(&mut self, name: Symbol, is_predefined: bool) {
        let text = self.names.text(name);
        if self.out.questions.contains(&name)
            || self.out.assumptions.contains(&name)
            || matches!(name, sym::TRUE | sym::FALSE)
        {
            return;
        }
        if is_predefined || !self.is_in_guard && may_be_predefined(text) {
            self.out.questions.insert(name);
        } else {
            self.out.assumptions.insert(name);
        }
    }

    /// Notes the use of a macro that a device may define otherwise.
    pub(super) fn note_use(&mut self, name: Symbol) {
        if self.trial.is_none() && self.out.macros.binding(name).id != 0 {
            self.out.questions.insert(name);
        }
    }

    /// Whether `line` is `#ifndef NAME` or `#if !defined NAME`, followed by `#define NAME`.
    fn guarded_name(&self, line: DirectiveLine) -> Option<Symbol> {
        let texts: Vec<Symbol> = self.operands(line).iter().take(6).map(|t| t.text).collect();
        let name = match (line.directive.name, &texts[..]) {
            (sym::IFNDEF, &[name])
            | (sym::IF, &[sym::BANG, sym::DEFINED, name])
            | (sym::IF, &[sym::BANG, sym::DEFINED, sym::LPAREN, name, sym::RPAREN]) => name,
            _ => return None,
        };
        let source = &self.sources[line.file];
        let next = *source.directives.get(line.index + 1)?;
        let defines_it = match source.operands(next) {
            [defined] => defined.text == name,
            [defined, value] => defined.text == name && value.text == sym::ONE,
            _ => false,
        };
        (next.name == sym::DEFINE && defines_it).then_some(name)
    }

    /// A guard is the user's own name, even if it looks reserved.
    pub(super) fn is_include_guard(&self, line: DirectiveLine) -> bool {
        self.guarded_name(line).is_some_and(|name| {
            let is_file_guard = self.defines_file_guard(self.line(line.file, line.index + 1));
            is_file_guard
                || !self.out.macros.binding(name).is_dependent
                    && !has_device_prefix(self.names.text(name))
        })
    }

    /// Whether `line` defines the guard around a whole file. Whichever `#include` of the file a
    /// device runs first, it sees the text once.
    pub(super) fn defines_file_guard(&self, line: DirectiveLine) -> bool {
        let source = &self.sources[line.file];
        let first = self.line(line.file, 0);
        let last = first.directive.branch_end.map(|end| source.directives[end]);
        line.index == 1
            && first.directive.start == 0
            && last.is_some_and(|last| last.name == sym::ENDIF && last.end == source.tokens.len())
            && (self.guarded_name(first)).is_some_and(|n| !self.names.text(n).starts_with("cl_khr"))
    }

    /// Notes what a device could get from the branch between `line` and the directive `end`,
    /// which is the token `end_token`.
    pub(super) fn note_skipped_branch(
        &mut self,
        line: DirectiveLine,
        end: usize,
        end_token: usize,
    ) {
        let has_include = self.mark_macros(line.file, line.index + 1..end);
        let source = &self.sources[line.file];
        let mut text_end = end_token;
        for directive in source.directives[line.index..end].iter().rev() {
            if directive.end == text_end {
                text_end = directive.start;
            }
        }
        let last = (text_end > line.directive.end).then(|| source.tokens[text_end - 1].text);
        if last.is_some() || has_include {
            self.out.gaps.push(Gap {
                before: self.out.tokens.len(),
                location: span(&source.tokens[line.directive.end], &source.tokens[end_token - 1]),
                is_complete: matches!(last, None | Some(sym::SEMI | sym::RBRACE)),
            });
        }
    }

    /// Marks each macro that these directives, or files that they include, define or undefine.
    /// Returns whether they include anything.
    fn mark_macros(&mut self, file: usize, directives: std::ops::Range<usize>) -> bool {
        let mut pending = vec![(file, directives)];
        let mut visited = HashSet::new();
        let mut has_include = false;
        while let Some((file, directives)) = pending.pop() {
            self.spend(12 * directives.len());
            for index in directives {
                let line = self.line(file, index);
                match line.directive.name {
                    _ if self.is_halted => return false,
                    sym::DEFINE | sym::UNDEF => self.mark_macro(line),
                    sym::INCLUDE | sym::INCLUDE_NEXT => {
                        has_include = true;
                        if let Some(target) = self.untaken_include(line)
                            && !self.was_included_for_good(target)
                            && visited.insert(target)
                        {
                            pending.push((target, 0..self.sources[target].directives.len()));
                        }
                    }
                    _ => {}
                }
            }
        }
        has_include
    }

    /// Whether including this file again would give nothing.
    fn was_included_for_good(&self, file: usize) -> bool {
        let has_guard =
            self.sources[file].directives.len() > 1 && self.defines_file_guard(self.line(file, 1));
        let guard = has_guard.then(|| self.guarded_name(self.line(file, 0))).flatten();
        self.is_once(file) || guard.is_some_and(|name| self.out.macros.binding(name).id != 0)
    }

    fn mark_macro(&mut self, line: DirectiveLine) {
        if let Some(&name) = self.operands(line).first()
            && name.is_identifier()
            && !self.defines_file_guard(line)
        {
            let mut binding = self.out.macros.binding(name.text);
            if !std::mem::replace(&mut binding.is_dependent, true) {
                self.bind(&name, binding);
            }
        }
    }
}

/// Whether a predefined macro exists only on devices with `double`.
pub(super) fn needs_double(name: &str) -> bool {
    name.starts_with("DBL_")
        || name == "HUGE_VAL"
        || name.starts_with("M_") && !name.ends_with("_F")
}
