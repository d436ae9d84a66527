//! OpenCL C names as identifiers of C and C++. Users' code depends on these rules.

use std::collections::HashSet;

/// The keywords of C and C++ that OpenCL C allows as names, then the macros and types that their
/// standard headers and compilers define.
const RESERVED: &str = "\
    alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await \
    co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete \
    dynamic_cast explicit export friend mutable namespace new noexcept not not_eq nullptr operator \
    or or_eq private protected public reinterpret_cast requires static_assert static_cast template \
    this thread_local throw try typeid typename typeof typeof_unqual using virtual wchar_t xor xor_eq \
    BUFSIZ EOF I NULL complex errno i386 imaginary linux noreturn offsetof size_t stderr stdin stdout \
    unix va_arg va_copy va_end va_list va_start";

/// How the names of the OpenCL headers and of the shared part start.
const FOREIGN: [&str; 4] = ["cl_", "CL_", "clinch_", "CLINCH_"];

/// The names that are taken in one scope.
#[derive(Default)]
pub struct Names<'a> {
    taken: HashSet<String>,
    outer: Option<&'a Names<'a>>,
}

impl<'a> Names<'a> {
    /// A scope whose names must also differ from this one's.
    pub fn inner(&'a self) -> Self {
        Self { taken: HashSet::new(), outer: Some(self) }
    }

    /// Takes each of `names`, with `_` for a character that C forbids, and `_` appended until it is
    /// free. Those that can stay as they are go first, so a changed name never displaces one.
    pub fn claim_all(&mut self, names: impl IntoIterator<Item = String>) -> Vec<String> {
        let mut names: Vec<_> = names.into_iter().map(|name| (name, false)).collect();
        for (name, is_kept) in &mut names {
            *is_kept = *name == identifier(name) && self.claim(name);
        }
        let change = |(name, is_kept): (String, bool)| {
            let mut name = identifier(&name);
            while !is_kept && !self.claim(&name) {
                name.push('_');
            }
            name
        };
        names.into_iter().map(change).collect()
    }

    fn claim(&mut self, name: &str) -> bool {
        !is_reserved(name)
            && self.outer.is_none_or(|outer| !outer.taken.contains(name))
            && self.taken.insert(name.to_owned())
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
        || FOREIGN.iter().any(|start| name.starts_with(start)) && !name.ends_with('_')
}

fn identifier(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// What every name in a header starts with, before a `_`.
#[derive(Clone, Debug)]
pub struct Prefix(pub(super) String);

impl Prefix {
    /// The prefix for a file of this name, without its ending.
    pub fn for_file(stem: &str) -> Self {
        stem.parse().or_else(|_| identifier(stem).parse()).unwrap_or_else(|_| {
            Self(format!("kernels_{}", identifier(stem).trim_start_matches('_')))
        })
    }
}

impl std::str::FromStr for Prefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if !text.starts_with(|c: char| c.is_ascii_alphabetic()) || text != identifier(text) {
            return Err("expected a letter, and then letters, digits and `_`");
        }
        if FOREIGN.iter().any(|start| format!("{text}_").starts_with(start)) {
            return Err("names that start with `cl_` or `clinch_` are taken");
        }
        Ok(Self(text.to_owned()))
    }
}
