//! One source file with its includes, read from end to end.

use std::path::{Path, PathBuf};

use crate::preprocess::{Preprocessed, Texts, without_parent_steps};
use crate::source::Source;
use crate::symbol::Names;
use crate::syntax::{self, Parsed};
use crate::token::Token;
use crate::tree::{Tree, TyId};
use crate::typer::{Input, Scope, Typer, Value};
use crate::{Diagnostic, Interface, Options, Severity};

/// Everything known about one source file and its includes. It is `Send + Sync`.
#[derive(Debug)]
pub struct Unit {
    /// The kernels, types and constants. Incomplete if there are errors.
    pub interface: Interface,
    /// Every error and warning, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) options: Options,
    /// Indexed by `Location::file`. The main file is first.
    pub(crate) sources: Vec<Source>,
    pub(crate) names: Names,
    pub(crate) preprocessed: Preprocessed,
    pub(crate) tree: Tree,
    pub(crate) scope: Scope,
}

impl Unit {
    pub(crate) fn new(options: Options) -> Self {
        Self {
            interface: Interface::default(),
            diagnostics: Vec::new(),
            options,
            sources: Vec::new(),
            names: Names::default(),
            preprocessed: Preprocessed::default(),
            tree: Tree::default(),
            scope: Scope::default(),
        }
    }

    pub(crate) fn texts(&mut self) -> Texts<'_> {
        Texts {
            options: &self.options,
            sources: &mut self.sources,
            names: &mut self.names,
            out: &mut self.preprocessed,
        }
    }

    /// The index of the source that was read from `path`.
    pub(crate) fn file_at(&self, path: &Path) -> Option<usize> {
        let paths = || self.sources.iter().map(|source| &source.path);
        let plain = without_parent_steps(path);
        let exact = paths().position(|own| own == path);
        exact.or_else(|| paths().position(|own| without_parent_steps(own) == plain))
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|d| d.severity == Severity::Error)
    }

    /// Why each function whose body could not be read was left to the driver.
    pub fn unread_bodies(&self) -> impl Iterator<Item = &Diagnostic> {
        self.tree.functions.iter().filter_map(|function| match &function.body {
            crate::tree::Body::Unread(reason) => Some(&**reason),
            _ => None,
        })
    }

    /// Every file that was read, as it was passed to [`Files::read`](crate::Files::read): the main file first, and
    /// the includes of untaken branches too.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.preprocessed.paths.clone()
    }

    /// A `#define` of `name` in its files that took effect.
    pub fn own_definition(&self, name: &str) -> Option<crate::Location> {
        self.preprocessed.macros_defined().find_map(|(own, location)| {
            let is_in_file =
                self.sources[location.file as usize].origin == crate::source::Origin::File;
            (is_in_file && self.names.text(own) == name).then_some(location)
        })
    }
}

/// Text that is no part of the source, such as a contract, read as if it stood at the position `at`.
/// It sees no parameter and no local name.
impl Unit {
    fn typer<'a>(&'a mut self, tokens: &'a [Token], at: usize) -> Typer<'a> {
        let Self { options, sources, preprocessed, names, tree, scope, .. } = self;
        Typer::for_text(Input { options, sources, preprocessed, names }, tree, scope, tokens, at)
    }

    /// Splits `text` into tokens and expands its macros. The result's locations mean nothing, and
    /// only tokens from a macro's body count as expanded.
    pub(crate) fn expand_text(&mut self, text: &str, at: usize) -> Result<Vec<Token>, String> {
        self.texts().expand(text, at)
    }

    /// Parses all of `tokens` as one expression, whose ranges index them.
    pub(crate) fn parse_expression(
        &mut self,
        tokens: &[Token],
        at: usize,
    ) -> Parsed<Box<syntax::Expr>> {
        self.typer(tokens, at).parse_expression()
    }

    /// Evaluates all of `tokens` as one constant expression.
    pub(crate) fn evaluate(&mut self, tokens: &[Token], at: usize) -> Option<Value> {
        self.typer(tokens, at).evaluate()
    }

    /// The type that all of `tokens` name.
    pub(crate) fn named_type(&mut self, tokens: &[Token], at: usize) -> Option<TyId> {
        self.typer(tokens, at).named_type()
    }
}
