//! What the preprocessor hands to later stages.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::PathBuf;

use super::macros::Macros;
use crate::Location;
use crate::symbol::Symbol;
use crate::token::Token;

/// A unit after preprocessing.
#[derive(Debug, Default)]
pub(crate) struct Preprocessed {
    /// The tokens that the compiler sees. A "position" is an index into this list.
    pub tokens: Vec<Token>,
    /// Where a device may see tokens that are not in the list, ordered by position.
    pub gaps: Vec<Gap>,
    /// The names, and tests such as `__has_builtin(name)`, that the device's compiler has a say in.
    pub questions: BTreeSet<Symbol>,
    /// The names that look like the user's own, and that conditions found undefined.
    pub assumptions: BTreeSet<Symbol>,
    /// The branches that were skipped whatever the device.
    pub skipped: Vec<Location>,
    /// The pragmas that affect the code, without `#pragma`, each with the position that follows it.
    pub pragmas: Vec<(usize, String)>,
    /// Every `#define` in any branch of any source, each once.
    pub definitions: Vec<Definition>,
    /// Every `#include` in any branch of any source. A computed one that ran several times is
    /// here once for each file that it named.
    pub includes: Vec<Include>,
    /// Each time that an `#include` ran and its file was read, in order.
    pub inclusions: Vec<Inclusion>,
    /// Every `#pragma once` in any branch, from `#` to `once`.
    pub pragma_once: Vec<Location>,
    /// The string of each `_Pragma(…)`, with the position of the token that follows it.
    pub pragma_operators: Vec<(usize, Symbol)>,
    /// Each `__has_include(…)` that was evaluated, with its answer.
    pub include_tests: Vec<(Location, bool)>,
    /// Each change that a `#pragma pack` made, ordered by position.
    pub packing: Vec<Packing>,
    /// Every path that `Files::read` answered. Two may be one source.
    pub paths: Vec<PathBuf>,
    /// Whether an include that ran was not found, so that any name may have been declared.
    pub lacks_include: bool,
    pub(super) macros: Macros,
}

/// The greatest alignment of a struct's members from one position on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    pub from: usize,
    pub max_align: Option<u64>,
}

/// Text that gave no tokens here, and may give some on a device: a branch that a device-dependent
/// `#if` skipped, or the invocation of a device-dependent macro that came to nothing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// The position of the token that follows it.
    pub before: usize,
    /// The branch without its own directives, or the invocation.
    pub location: Location,
    /// Whether it ends in `;` or `}`, and so is no part of a declaration that follows.
    pub is_complete: bool,
}

/// A `#define`, whether or not it took effect.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Definition {
    pub name: Symbol,
    /// The replacement text, which may be empty.
    pub body: Location,
    pub is_function_like: bool,
}

/// An `#include`.
#[derive(Clone, Debug)]
pub(crate) struct Include {
    /// From the `#` to the end of the directive's last token. Line splices may lie within.
    pub directive: Location,
    /// The name between the quotes; `None` if it is computed, untaken and expands to no name.
    pub name: Option<String>,
    /// The source that it resolved to, or `None` if it was not found.
    pub target: Option<u32>,
    /// Whether the preprocessor ever ran it.
    pub taken: bool,
}

/// One reading of an included file.
#[derive(Clone, Debug)]
pub(crate) struct Inclusion {
    /// The index of the inclusion that holds the directive; `None` in the main file.
    pub parent: Option<usize>,
    /// As in [`Include`].
    pub directive: Location,
    /// The source that was read.
    pub target: u32,
    /// The positions of the tokens that it gave.
    pub tokens: Range<usize>,
}

impl Preprocessed {
    /// Each macro that was ever defined, with the `#` of its definition.
    pub fn macros_defined(&self) -> impl Iterator<Item = (Symbol, Location)> {
        self.macros.list.iter().map(|defined| (defined.name, defined.location))
    }
}
