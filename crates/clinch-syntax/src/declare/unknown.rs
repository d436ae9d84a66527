//! Names that nothing declares: the user's mistake, or something that only the device knows.

use super::parser::Parser;
use super::scope::{LANES, NUMBERS};
use crate::Type;
use crate::constant::{Parsed, Stop};
use crate::diagnostic::excerpt;
use crate::preprocess::is_compiler_name as is_device_name;
use crate::spelling::closest;
use crate::symbol::{Symbol, SymbolMap, sym};

/// How vendors' and the standard's own names start, besides those of their macros.
const COMPILER_PREFIXES: &[&str] =
    &["clk_", "intel_", "atomic_", "memory_", "HALF_", "FP_", "MAX_WORK_DIM", "amd_", "arm_"];

impl Parser<'_> {
    /// The type of the undeclared name that is next; `None` if it seems to be an undefined macro
    /// ahead of the real type.
    pub fn unknown_type(&mut self) -> Parsed<Option<Type>> {
        if self.is_query() {
            return Err(self.cursor.expected("a type"));
        }
        let name = excerpt(self.cursor.text());
        let is_prefix = self.starts_type(self.cursor.peek_at(1));
        let known_mend = opencl_spelling(&name);
        if self.may_be_declared() && (known_mend.is_none() || self.may_be_declared_by_user()) {
            self.depend(true);
        } else {
            let help = match known_mend.or_else(|| self.similar_type(&name)) {
                Some(similar) => format!("did you mean `{similar}`?"),
                None => format!("declare it, or if it is a macro: {}", define_help(&name)),
            };
            self.report_at(self.cursor.position, format!("unknown type `{name}`"), &help);
        }
        if self.cursor.peek_at(1) == sym::LPAREN && self.cursor.position == self.start {
            // What an undefined macro's arguments are is anybody's guess.
            self.cursor.advance();
            self.skip_group(sym::LPAREN, sym::RPAREN)?;
            self.cursor.position -= 1;
            return Ok(None);
        }
        Ok((!is_prefix).then_some(Type::Opaque(name)))
    }

    /// Why the undeclared name that is next has no value.
    pub fn unknown_value(&self) -> Box<Stop> {
        let name = excerpt(self.cursor.text());
        let mut stop = self.cursor.refuse(format!("`{name}` is not defined"), define_help(&name));
        stop.is_certain = !self.is_query()
            && !self.is_in_params
            && self.cursor.peek_at(1) != sym::LPAREN
            && !self.may_be_declared();
        stop
    }

    /// Whether a device's compiler may know the name that is next.
    fn may_be_declared(&self) -> bool {
        let text = self.cursor.text();
        is_device_name(text)
            || COMPILER_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
            || self.may_be_declared_by_user()
    }

    fn may_be_declared_by_user(&self) -> bool {
        self.preprocessed.lacks_include
            || self.cursor.token().is_some_and(|token| token.is_device_dependent())
            || self.gap_names().get(self.cursor.peek())
    }

    /// The names in skipped device-dependent branches, and in the files that no `#include` ran for.
    fn gap_names(&self) -> &SymbolMap<bool> {
        self.gap_names.get_or_init(|| {
            let mut names = SymbolMap::default();
            let mut gaps: Vec<_> = self.preprocessed.gaps.iter().map(|gap| gap.location).collect();
            gaps.sort_unstable_by_key(|gap| (gap.file, gap.start));
            gaps.dedup();
            let mut texts: Vec<_> =
                (gaps.iter()).map(|&gap| self.sources[gap.file as usize].tokens_in(gap)).collect();
            if !gaps.is_empty() {
                let mut is_unread = vec![false; self.sources.len()];
                for taken in [false, true] {
                    let includes = self.preprocessed.includes.iter().filter(|i| i.taken == taken);
                    for file in includes.filter_map(|include| include.target) {
                        is_unread[file as usize] = !taken;
                    }
                }
                let unread = self.sources.iter().zip(is_unread).filter(|(_, unread)| *unread);
                texts.extend(unread.map(|(source, _)| &source.tokens[..]));
            }
            for token in texts.into_iter().flatten() {
                *names.entry(token.text) = true;
            }
            names
        })
    }

    fn similar_type(&self, name: &str) -> Option<String> {
        let typedefs = self.interface().typedefs.iter().take(1000);
        let own = typedefs.map(|typedef| typedef.name.clone());
        let words = ["kernel", "__kernel", "global", "__global", "constant", "const", "void"];
        if self.has_tag(self.cursor.peek()) {
            return Some(format!("struct {name}"));
        }
        closest(name, own.chain(number_types()).chain(words.map(str::to_owned)))
    }

    fn has_tag(&self, name: Symbol) -> bool {
        matches!(self.scope().tags.get(name), Some((super::scope::Tag::Record(_), _)))
    }
}

fn define_help(name: &str) -> String {
    format!("give it a value with `define(\"{name}\" = …)`, or `-D {name}=…` on the command line")
}

fn number_types() -> impl Iterator<Item = String> {
    let vectors = |name| LANES.map(|lanes| format!("{name}{lanes}"));
    let scalars = NUMBERS.map(|scalar| scalar.name());
    (scalars.map(str::to_owned).into_iter()).chain(scalars.into_iter().flat_map(vectors))
}

/// What OpenCL C calls a name from host code or CUDA.
fn opencl_spelling(name: &str) -> Option<String> {
    if let Some(plain) = name.strip_prefix("cl_") {
        return number_types().find(|known| known == plain);
    }
    let spelling = match name {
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
    };
    Some(spelling.to_owned())
}
