//! C names as Rust identifiers. Users' code depends on these rules, so they never change.

use std::collections::HashSet;

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;

/// The keywords of every edition that can be written as raw identifiers.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// The words that cannot be identifiers at all.
const ILLEGAL: &[&str] = &["", "_", "Self", "crate", "self", "super"];

/// The names that are taken in one Rust namespace.
#[derive(Default)]
pub struct Namespace<'a> {
    taken: HashSet<String>,
    outer: Option<&'a Namespace<'a>>,
}

impl<'a> Namespace<'a> {
    /// A namespace in which `names`, separated by spaces, are taken.
    pub fn reserving(names: &str) -> Self {
        Self { taken: names.split(' ').map(str::to_owned).collect(), outer: None }
    }

    /// A namespace whose names must also differ from this one's.
    pub fn inner(&'a self) -> Self {
        Self { taken: HashSet::new(), outer: Some(self) }
    }

    pub fn reserve(&mut self, ident: &Ident) {
        self.taken.insert(ident.unraw().to_string());
    }

    /// Takes `name`, with `_` for each character that Rust forbids, and `_` appended until it is
    /// legal and free.
    pub fn claim(&mut self, name: &str) -> Ident {
        let mut name = legal_characters(name);
        while !self.is_free(&name) {
            name.push('_');
        }
        let ident = if KEYWORDS.contains(&name.as_str()) {
            Ident::new_raw(&name, Span::call_site())
        } else {
            Ident::new(&name, Span::call_site())
        };
        self.taken.insert(name);
        ident
    }

    /// Takes all of `names`. Those that can stay as they are go first, so that a changed name
    /// never displaces one that the user wrote.
    pub fn claim_all<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>) -> Vec<Ident> {
        let kept: Vec<Result<Ident, S>> = names
            .into_iter()
            .map(|name| {
                let text = name.as_ref();
                if self.is_free(text) && legal_characters(text) == text {
                    Ok(self.claim(text))
                } else {
                    Err(name)
                }
            })
            .collect();
        kept.into_iter()
            .map(|ident| ident.unwrap_or_else(|name| self.claim(name.as_ref())))
            .collect()
    }

    fn is_free(&self, name: &str) -> bool {
        !ILLEGAL.contains(&name)
            && !self.taken.contains(name)
            && self.outer.is_none_or(|outer| outer.is_free(name))
    }
}

fn legal_characters(name: &str) -> String {
    let legal = |c| {
        if unicode_ident::is_xid_continue(c) { c } else { '_' }
    };
    let mut name: String = name.chars().map(legal).collect();
    if name.starts_with(|c| c != '_' && !unicode_ident::is_xid_start(c)) {
        name.insert(0, '_');
    }
    name
}
