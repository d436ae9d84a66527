//! Several texts that are compiled apart and then linked, as one stream of tokens.
//!
//! Each is preprocessed with its own macros. What a linker would keep apart then gets a name of its
//! own, and a definition that an earlier text has too, as from a shared header, is blanked out.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::symbol::{Names, Symbol, sym};
use crate::token::{Token, TokenKind};

/// A declaration at file scope.
struct Declaration {
    tokens: Range<usize>,
    /// The functions, variables, typedefs, tags and enum constants that it declares.
    names: Vec<Symbol>,
    is_static: bool,
    /// Whether it defines a type or an inline function, of which each text has its own.
    is_private: bool,
}

/// `parts` are the positions of each text's tokens. Positions stay as they are.
pub(crate) fn link(tokens: &mut [Token], parts: &[Range<usize>], names: &mut Names) {
    let declared =
        Vec::from_iter(parts.iter().map(|part| declarations(tokens, part.clone(), names)));
    let mut users: HashMap<Symbol, HashSet<usize>> = HashMap::new();
    for (index, own) in declared.iter().enumerate() {
        for &name in own.iter().flat_map(|declaration| &declaration.names) {
            users.entry(name).or_default().insert(index);
        }
    }
    let (mut earlier_texts, mut earlier_names) = (HashSet::new(), HashSet::<Symbol>::new());
    for (index, (part, own)) in parts.iter().zip(&declared).enumerate() {
        let mut fresh =
            |name| (name, names.intern(&format!("{}__{}", names.text(name), index + 1)));
        let statics = own.iter().filter(|each| each.is_static).flat_map(|each| &each.names);
        let shared = statics.copied().filter(|name| users[name].len() > 1);
        let mut renamed: HashMap<Symbol, Symbol> = shared.map(&mut fresh).collect();
        let (mut texts, mut defined) = (Vec::new(), Vec::<Symbol>::new());
        for declaration in own.iter().filter(|each| each.is_private && !each.is_static) {
            let text = |token: &Token| renamed.get(&token.text).copied().unwrap_or(token.text);
            let text = Vec::from_iter(tokens[declaration.tokens.clone()].iter().map(text));
            if earlier_texts.contains(&text) {
                for token in &mut tokens[declaration.tokens.clone()] {
                    (token.kind, token.text) = (TokenKind::Punctuator, sym::SEMI);
                }
                continue;
            }
            let clashes = declaration.names.iter().filter(|name| earlier_names.contains(*name));
            renamed.extend(clashes.copied().map(&mut fresh));
            defined.extend(&declaration.names);
            texts.push(text);
        }
        for token in &mut tokens[part.clone()] {
            token.text = renamed.get(&token.text).copied().unwrap_or(token.text);
        }
        earlier_texts.extend(texts);
        earlier_names.extend(defined);
    }
}

fn declarations(tokens: &[Token], part: Range<usize>, names: &Names) -> Vec<Declaration> {
    let (mut found, mut start) = (Vec::new(), part.start);
    while start < part.end {
        let declaration = declaration(&tokens[..part.end], start, names);
        start = declaration.tokens.end;
        found.push(declaration);
    }
    found
}

/// The text has compiled, so its brackets match.
fn declaration(tokens: &[Token], start: usize, names: &Names) -> Declaration {
    let text = |at: usize| tokens.get(at).map_or("", |token| names.text(token.text));
    let mut found = Declaration {
        tokens: start..tokens.len(),
        names: Vec::new(),
        is_static: false,
        is_private: false,
    };
    let (mut depth, mut is_function, mut is_enum, mut is_in_value) = (0, false, false, false);
    for (at, token) in (start..).zip(&tokens[start..]) {
        match (text(at), depth) {
            ("(" | "[" | "{", _) => {
                found.is_private |= text(at) == "{" && depth == 0 && !is_function && !is_in_value;
                depth += 1;
            }
            (")" | "]" | "}", _) => depth -= 1,
            ("static", 0) => found.is_static = true,
            ("typedef" | "inline" | "__inline" | "__inline__", 0) => found.is_private = true,
            ("enum", 0) => is_enum = true,
            ("=" | ",", 0) => is_in_value = text(at) == "=",
            ("struct" | "union" | "__attribute__" | "__attribute", _) => {}
            _ if !token.is_identifier() || is_in_value => {}
            // In `kernel __attribute__((…)) void f()`, the first word is no name.
            (_, 0) if text(at + 1) == "__attribute__" && text(at.wrapping_sub(1)) != "}" => {}
            (_, 0) if ["(", "[", "{", "=", ",", ";", "__attribute__"].contains(&text(at + 1)) => {
                is_function |= text(at + 1) == "(";
                found.names.push(token.text);
            }
            (_, 1) if is_enum && !is_function && ["{", ","].contains(&text(at - 1)) => {
                found.names.push(token.text);
            }
            _ => {}
        }
        if depth == 0 && (text(at) == ";" || (text(at) == "}" && is_function)) {
            found.tokens.end = at + 1;
            break;
        }
    }
    found
}
