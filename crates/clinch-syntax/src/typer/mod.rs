//! The syntax tree to the typed tree.
//!
//! File-scope declarations come first, in order. Bodies follow, each seeing only what is declared
//! before it. An error never ends the reading: what cannot be typed makes one body unread.

mod access;
mod attributes;
mod call;
mod constant;
mod conversion;
mod declaration;
mod declarator;
mod dependence;
mod enumeration;
mod expression;
mod function;
mod initializer;
mod operator;
mod overload;
mod record;
mod report;
mod scope;
mod statement;
mod types;
mod unknown;

pub(crate) use constant::Value;
pub(crate) use scope::Scope;

use std::cell::OnceCell;
use std::ops::Range;

use crate::diagnostic::Faults;
use crate::limits;
use crate::options::Options;
use crate::preprocess::Preprocessed;
use crate::source::Source;
use crate::symbol::{Names, SymbolMap};
use crate::syntax::{self, Parsed, Parser, Stop};
use crate::token::Token;
use crate::tree::{DefinitionScope, FuncId, Tree, TyId};
use dependence::Dependence;

/// What the earlier stages made of a source.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub options: &'a Options,
    pub sources: &'a [Source],
    pub preprocessed: &'a Preprocessed,
    pub names: &'a Names,
}

pub(crate) struct Typer<'a> {
    input: Input<'a>,
    tokens: &'a [Token],
    tree: &'a mut Tree,
    scope: &'a mut Scope,
    /// `None` for text that is no part of the source, which declares and reports nothing.
    faults: Option<&'a mut Faults>,
    dependence: Dependence,
    /// How many device-dependent names were used. It is compared before and after a construct.
    dependent_uses: usize,
    /// File-scope declarations from this position on are out of sight.
    horizon: usize,
    /// What kind of scope a new type would belong to.
    within: DefinitionScope,
    /// Where the file-scope declaration in progress starts.
    start: usize,
    /// The function whose body is being read.
    function: Option<FuncId>,
    /// The declaration or the full expression in progress, if it is in a body or an initializer,
    /// with `dependent_uses` at its start.
    code: Option<(Range<usize>, usize)>,
    /// Why the body or the initializer in progress cannot be read.
    unread: Option<Box<Stop>>,
    /// Errors are not certain here, because an unknown macro may discard the text.
    is_speculative: bool,
    /// The body has used what may be a macro, which may have declared any name.
    follows_unknown_macro: bool,
    /// How many more times a similar name may be searched for, which takes a pass over all names.
    searches_left: usize,
    /// A constant is being worked out, whose expression does not stay in the tree.
    is_constant: bool,
    depth: usize,
    /// The functions whose bodies are still to be read.
    pending: Vec<FuncId>,
    built_ins: overload::Cache,
    /// The names in the text that only some devices see; and in any text that was skipped.
    hidden_names: [OnceCell<SymbolMap<bool>>; 2],
}

impl<'a> Typer<'a> {
    /// Fills `tree` from the preprocessor's tokens.
    pub fn read_file(
        input: Input<'a>,
        tree: &'a mut Tree,
        scope: &'a mut Scope,
        faults: &'a mut Faults,
    ) {
        let tokens = input.preprocessed.tokens.as_slice();
        let mut typer = Self::for_text(input, tree, scope, &[], usize::MAX);
        (typer.tokens, typer.faults) = (tokens, Some(faults));
        typer.dependence = Dependence::new(tokens, &input.preprocessed.gaps);
        typer.report_stray_tokens();
        let mut position = 0;
        while position < tokens.len() && !typer.has_given_up() {
            typer.start = position;
            let mut parser =
                Parser::new(tokens, input.names, &mut typer.scope.vocabulary, usize::MAX);
            parser.position = position;
            let declaration = parser.file_declaration();
            position = parser.position;
            for error in parser.errors {
                typer.report(error);
            }
            if let Some(declaration) = declaration {
                typer.declaration(&declaration);
            }
        }
        typer.list_pragmas();
        typer.read_bodies();
    }

    /// For text such as a contract, as if it stood at the position `at` of the file.
    pub fn for_text(
        input: Input<'a>,
        tree: &'a mut Tree,
        scope: &'a mut Scope,
        tokens: &'a [Token],
        at: usize,
    ) -> Self {
        Self {
            input,
            tokens,
            tree,
            scope,
            faults: None,
            dependence: Dependence::new(tokens, &[]),
            dependent_uses: 0,
            horizon: at,
            within: DefinitionScope::File,
            start: 0,
            function: None,
            code: None,
            unread: None,
            is_speculative: false,
            follows_unknown_macro: false,
            searches_left: 4 * limits::FAULTS,
            is_constant: false,
            depth: 0,
            pending: Vec::new(),
            built_ins: Default::default(),
            hidden_names: Default::default(),
        }
    }

    fn parser(&mut self) -> Parser<'_> {
        Parser::new(self.tokens, self.input.names, &mut self.scope.vocabulary, self.horizon)
    }

    /// Parses the whole text as one expression.
    pub fn parse_expression(&mut self) -> Parsed<Box<syntax::Expr>> {
        self.parser().whole(Parser::assignment)
    }

    /// The value of the whole text, if it is a constant expression.
    pub fn evaluate(mut self) -> Option<Value> {
        let expression = self.parse_expression().ok()?;
        self.constant(&expression).filter(|_| self.unread.is_none())
    }

    /// The type that the whole text names.
    pub fn named_type(mut self) -> Option<TyId> {
        let name = self.parser().whole(Parser::type_name).ok()?;
        Some(self.type_name(&name)).filter(|_| self.unread.is_none())
    }

    fn text(&self, symbol: crate::symbol::Symbol) -> &'a str {
        self.input.names.text(symbol)
    }

    /// The text of some tokens, with a space between each two.
    fn spell(&self, tokens: Range<usize>) -> String {
        let words: Vec<&str> =
            self.tokens[tokens].iter().map(|token| self.text(token.text)).collect();
        words.join(" ")
    }

    /// Notes that what is being read uses something that may be device-dependent.
    #[inline(always)]
    fn depend(&mut self, is_dependent: bool) {
        self.dependent_uses += is_dependent as usize;
    }
}
