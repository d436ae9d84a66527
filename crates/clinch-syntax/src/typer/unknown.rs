//! Names that nothing declares: a mistake, or something that only the device or `load` will define.

use super::Typer;
use super::scope::{Entity, Tag};
use crate::diagnostic::{Severity, excerpt};
use crate::number::Scalar;
use crate::preprocess::is_compiler_name;
use crate::spelling::closest;
use crate::symbol::{Symbol, SymbolMap};
use crate::syntax::{Name, Stop};
use crate::tree::DefinitionScope;

impl Typer<'_> {
    pub(super) fn unknown_type(&mut self, name: Name) {
        self.note_unknown(name.symbol);
        let text = excerpt(self.text(name.symbol));
        let opencl_name = opencl_spelling(&text);
        if self.may_be_declared_by_user(name) || is_compiler_name(&text) && opencl_name.is_none() {
            return self.depend(true);
        }
        let similar = match opencl_name {
            None if self.may_search() => self.similar_type(name.symbol),
            name => name.map(str::to_owned),
        };
        // In a body, a type that resembles none is more likely a macro that `load` will be given.
        let is_sure = similar.is_some() && !self.may_be_defined_later(name);
        let help = match similar {
            Some(similar) => format!("did you mean `{similar}`?"),
            None => format!("declare it, or if it is a macro: {}", define_help(&text)),
        };
        self.report_unknown(
            *Stop::certain(name.at, format!("unknown type `{text}`"), help),
            is_sure,
        );
    }

    pub(super) fn unknown_value(&mut self, name: Name) {
        let (text, is_code) = (self.text(name.symbol), self.code.is_some());
        let may_be_declared = self.within == DefinitionScope::Parameters
            || self.is_speculative
            || self.faults.is_none()
            || is_compiler_name(text)
            || self.may_be_declared_by_user(name)
            || is_code && (self.follows_unknown_macro || self.is_in_skipped_text(name.symbol));
        self.note_unknown(name.symbol);
        if may_be_declared {
            return self.depend(true);
        }
        let similar = if self.may_search() { self.similar_value(text) } else { None };
        let is_macro = is_code && self.may_be_defined_later(name);
        let text = excerpt(text);
        let help = match &similar {
            Some(similar) => format!("did you mean `{similar}`?"),
            None if is_code => {
                format!("declare it before this, or if it is a macro: {}", define_help(&text))
            }
            None => define_help(&text),
        };
        let stop = *Stop::certain(name.at, format!("`{text}` is not defined"), help);
        if !is_macro {
            return self.report_unknown(stop, true);
        }
        if similar.is_some() && text.len() > 3 {
            self.push(&stop, Severity::Warning);
        }
        self.depend(true);
    }

    /// In code, an unknown name is an error whatever else depends on the device there.
    fn report_unknown(&mut self, stop: Stop, is_sure: bool) {
        if self.code.is_none() {
            return self.report(stop);
        }
        if is_sure && self.judges_code() {
            self.push(&stop, Severity::Error);
        }
        self.give_up(Box::new(stop));
    }

    /// Notes a name that may be a macro, of the device's or one that `load` will be given.
    pub(super) fn note_unknown(&mut self, name: Symbol) {
        // The words in an attribute are no names.
        if self.faults.is_some() && !(self.is_constant && self.is_speculative) {
            self.tree.unknown_names.insert(name);
        }
    }

    pub(super) fn may_search(&mut self) -> bool {
        self.searches_left = self.searches_left.saturating_sub(1);
        self.searches_left > 0
    }

    fn similar_value(&self, text: &str) -> Option<String> {
        let values = self
            .names_near(|entity| matches!(entity, Entity::Variable(_) | Entity::Constant { .. }));
        let macros =
            self.input.preprocessed.definitions.iter().map(|definition| self.text(definition.name));
        closest(text, values.chain(macros.filter(|&other| other != text))).map(str::to_owned)
    }

    fn may_be_declared_by_user(&self, name: Name) -> bool {
        self.input.preprocessed.lacks_include
            || self.tokens[name.at].is_device_dependent()
            || self.hidden_names(false).get(name.symbol)
    }

    /// Whether the macros that are given at `load` may bring this name in: as one of them, if it is
    /// in capitals, or by choosing another branch.
    pub(super) fn may_be_defined_later(&self, name: Name) -> bool {
        let is_capitals = !self.text(name.symbol).contains(char::is_lowercase);
        self.input.options.device.is_none() && is_capitals || self.is_in_skipped_text(name.symbol)
    }

    pub(super) fn is_in_skipped_text(&self, name: Symbol) -> bool {
        self.hidden_names(self.input.options.device.is_none()).get(name)
    }

    /// The names in the branches that a device may take, or in all that were skipped; and in the
    /// files that no `#include` ran for.
    fn hidden_names(&self, in_any_branch: bool) -> &SymbolMap<bool> {
        self.hidden_names[usize::from(in_any_branch)].get_or_init(|| {
            let (sources, preprocessed) = (self.input.sources, self.input.preprocessed);
            let mut places: Vec<_> = preprocessed.gaps.iter().map(|gap| gap.location).collect();
            if in_any_branch {
                places.extend(&preprocessed.skipped);
            }
            places.sort_unstable_by_key(|place| (place.file, place.start, !place.end));
            places.dedup_by(|inner, outer| outer.contains(*inner));
            let mut texts: Vec<_> =
                places.iter().map(|&place| sources[place.file as usize].tokens_in(place)).collect();
            if !places.is_empty() {
                let mut is_unread = vec![false; sources.len()];
                for taken in [false, true] {
                    let includes =
                        preprocessed.includes.iter().filter(|include| include.taken == taken);
                    for file in includes.filter_map(|include| include.target) {
                        is_unread[file as usize] = !taken;
                    }
                }
                let unread = sources.iter().zip(is_unread).filter(|(_, is_unread)| *is_unread);
                texts.extend(unread.map(|(source, _)| &source.tokens[..]));
            }
            let mut names = SymbolMap::default();
            for token in texts.into_iter().flatten() {
                *names.entry(token.text) = true;
            }
            names
        })
    }

    fn names_near(&self, is_wanted: fn(Entity) -> bool) -> impl Iterator<Item = &str> {
        let names = self.scope.ordinary.names().filter(move |&(_, entity)| is_wanted(entity));
        names.filter(|&(name, _)| self.entity(name).is_some()).map(|(name, _)| self.text(name))
    }

    fn similar_type(&self, name: Symbol) -> Option<String> {
        let text = self.text(name);
        if matches!(
            self.scope.tags.get(name, self.horizon).map(|tag| tag.meaning),
            Some(Tag::Record(_))
        ) {
            return Some(format!("struct {text}"));
        }
        let own = self.tree.typedefs.iter().take(1000).map(|typedef| self.text(typedef.name));
        let words = ["kernel", "__kernel", "global", "__global", "constant", "const", "void"];
        let others = self.names_near(|entity| matches!(entity, Entity::Type { .. })).take(1000);
        let known = own.chain(Scalar::NUMBERS.map(Scalar::name)).chain(others).chain(words);
        closest(text, known).map(str::to_owned)
    }
}

fn define_help(name: &str) -> String {
    format!("give it a value with `define(\"{name}\" = …)`, or `-D {name}=…` on the command line")
}

/// What OpenCL C calls a name from host code or CUDA.
fn opencl_spelling(name: &str) -> Option<&str> {
    if let Some(plain) = name.strip_prefix("cl_") {
        let element = plain.trim_end_matches(|c: char| c.is_ascii_digit());
        return Scalar::NUMBERS.iter().any(|scalar| scalar.name() == element).then_some(plain);
    }
    Some(match name {
        "int8_t" => "char",
        "uint8_t" => "uchar",
        "int16_t" => "short",
        "uint16_t" => "ushort",
        "int32_t" => "int",
        "uint32_t" => "uint",
        "int64_t" => "long",
        "uint64_t" => "ulong",
        "__global__" => "__kernel",
        "__shared__" => "__local",
        _ => return None,
    })
}
