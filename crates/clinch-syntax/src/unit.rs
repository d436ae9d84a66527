//! One source file with its includes, read from end to end.

use std::path::{Path, PathBuf};

use crate::declare::{Declarations, declare};
use crate::diagnostic::Faults;
use crate::preprocess::{Preprocessed, preprocess};
use crate::source::Source;
use crate::symbol::Names;
use crate::syntax::{self, Parsed};
use crate::token::Token;
use crate::tree::{FuncId, Tree, TyId};
use crate::typer::{Input, Scope, Typer, Value};
use crate::{Diagnostic, Files, Interface, Options, Severity};

/// Everything known about one source file and its includes. It is `Send + Sync`.
#[derive(Debug)]
pub struct Unit {
    /// The kernels, types and constants. Incomplete if there are errors.
    pub interface: Interface,
    /// Every fault found, in source order.
    pub diagnostics: Vec<Diagnostic>,
    pub(crate) options: Options,
    /// Indexed by `Location::file`. The main file is first.
    pub(crate) sources: Vec<Source>,
    pub(crate) names: Names,
    pub(crate) preprocessed: Preprocessed,
    pub(crate) declarations: Declarations,
    pub(crate) tree: Tree,
    pub(crate) scope: Scope,
}

/// Reads the file at `path`. Faults, an unreadable file among them, end up in
/// [`Unit::diagnostics`].
pub fn parse(path: &Path, options: &Options, files: &dyn Files) -> Unit {
    let mut unit = Unit {
        interface: Interface::default(),
        diagnostics: Vec::new(),
        options: options.clone(),
        sources: Vec::new(),
        names: Names::default(),
        preprocessed: Preprocessed::default(),
        declarations: Declarations::default(),
        tree: Tree::default(),
        scope: Scope::default(),
    };
    let mut faults = Faults::default();
    if preprocess(&mut unit, path, files, &mut faults) {
        declare(&mut unit, &mut faults);
        unit.read_tree();
        let Unit { tree, declarations, .. } = &mut unit;
        for function in declarations.functions.iter().filter(|f| f.kernel.is_some()) {
            let found = tree.functions.iter().position(|own| own.name == function.name);
            tree.kernels.extend(found.map(|index| FuncId(index as u32)));
        }
    }
    unit.diagnostics = faults.into_sorted();
    unit.check_bundle_pointers();
    // With no thread to walk a deep tree on, the kernels merely have no facts.
    let _ = crate::tree::with_stack(unit.tree.depth, || unit.find_facts());
    unit
}

impl Unit {
    /// Types the tokens. Unless the language version settles it, pointers are generic only if the
    /// source needs that and the device has it.
    fn read_tree(&mut self) -> Faults {
        let Self { options, sources, preprocessed, names, tree, scope, .. } = self;
        let mut read = |has_generic| {
            let mut faults = Faults::default();
            *tree = Tree::default();
            *scope = Scope::new(options, has_generic, names, tree);
            Typer::read_file(
                Input { options, sources, preprocessed, names },
                tree,
                scope,
                &mut faults,
            );
            (faults, tree.needs_generic && !has_generic)
        };
        let standard = options.standard.unwrap_or(120);
        match (read(standard == 200 || standard > 200 && options.device.is_none()), &options.device)
        {
            ((_, true), Some(device)) if device.has_generic() == Some(true) => read(true).0,
            ((faults, _), _) => faults,
        }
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

    /// Every file that was read, as it was passed to [`Files::read`]: the main file first, and
    /// the includes of untaken branches too.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.preprocessed.paths.clone()
    }
}

/// Text that is no part of the source, such as a contract, read as if it stood at the position `at`.
/// It sees no parameter and no local name.
#[allow(dead_code)]
impl Unit {
    fn typer<'a>(&'a mut self, tokens: &'a [Token], at: usize) -> Typer<'a> {
        let Self { options, sources, preprocessed, names, tree, scope, .. } = self;
        Typer::for_text(Input { options, sources, preprocessed, names }, tree, scope, tokens, at)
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
