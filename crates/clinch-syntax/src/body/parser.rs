//! The parser's state: its place in the tokens, and the names in scope.

use std::collections::HashMap;

use super::{Body, Expression, TypeName, VariableId};
use crate::Unit;
use crate::declare::Function;
use crate::symbol::{Symbol, sym};
use crate::token::Token;

/// How deep statements and operands may nest. Every walk of the tree recurses, and has to fit a
/// thread's default stack in a debug build.
pub(super) const MAX_DEPTH: usize = 256;

/// The position of a token that the parser does not understand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stuck(pub usize);

pub(super) type Parsed<T> = Result<T, Stuck>;

pub(super) struct Parser<'a> {
    pub unit: &'a Unit,
    /// They end where the parser has to stop.
    pub tokens: &'a [Token],
    pub position: usize,
    /// The position whose file-scope names are visible.
    pub file_scope: usize,
    pub variables: Vec<TypeName>,
    /// Whether the body has defined a struct, union or enum, which may hide one at file scope.
    pub defines_types: bool,
    /// The height of the tallest expression so far.
    pub tallest: usize,
    depth: usize,
    deepest: usize,
    in_scope: HashMap<Symbol, VariableId>,
    /// Each declaration in scope, with the one that it hides.
    hidden: Vec<(Symbol, Option<VariableId>)>,
}

/// Parses a function's body.
pub(crate) fn parse_body(unit: &Unit, function: &Function) -> Result<Body, Stuck> {
    parse_below(unit, function, 0)
}

/// Parses the body of a function that `caller` calls, unless a walk of both would go too deep.
pub(crate) fn parse_callee(unit: &Unit, function: &Function, caller: &Body) -> Option<Body> {
    parse_below(unit, function, caller.height).ok().filter(|body| body.height <= MAX_DEPTH)
}

fn parse_below(unit: &Unit, function: &Function, depth: usize) -> Result<Body, Stuck> {
    let range = function.body.clone().ok_or(Stuck(function.name_at))?;
    let tokens = unit.preprocessed.tokens.get(..range.end);
    let mut parser = Parser::new(unit, tokens.ok_or(Stuck(range.start))?, function);
    (parser.position, parser.depth) = (range.start, depth);
    let block = parser.statement()?;
    parser.finish()?;
    Ok(Body { variables: parser.variables, block, height: parser.deepest + parser.tallest })
}

/// Parses all of `tokens` as one expression in the function `scope`, whose parameters are its
/// variables.
pub(crate) fn parse_expression(
    unit: &Unit,
    scope: &Function,
    tokens: &[Token],
) -> Result<Expression, Stuck> {
    let mut parser = Parser::new(unit, tokens, scope);
    let expression = parser.assignment()?;
    parser.finish()?;
    Ok(expression)
}

/// The position after the bracket that closes the one at `open`.
pub(crate) fn after_group(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for (position, token) in tokens.iter().enumerate().skip(open) {
        match token.text {
            sym::LPAREN | sym::LBRACKET | sym::LBRACE => depth += 1,
            sym::RPAREN | sym::RBRACKET | sym::RBRACE if depth == 1 => return Some(position + 1),
            sym::RPAREN | sym::RBRACKET | sym::RBRACE => depth = depth.checked_sub(1)?,
            _ if depth == 0 => return None,
            _ => {}
        }
    }
    None
}

impl<'a> Parser<'a> {
    fn new(unit: &'a Unit, tokens: &'a [Token], function: &Function) -> Self {
        let mut parser = Self {
            unit,
            tokens,
            position: 0,
            file_scope: function.name_at,
            variables: Vec::new(),
            defines_types: false,
            tallest: 0,
            depth: 0,
            deepest: 0,
            in_scope: HashMap::new(),
            hidden: Vec::new(),
        };
        for parameter in &function.params {
            parser.declare(TypeName { declared: parameter.declared.clone(), is_exact: true });
        }
        parser
    }

    fn finish(&self) -> Parsed<()> {
        if self.position < self.tokens.len() {
            return self.stuck();
        }
        Ok(())
    }

    pub fn stuck<T>(&self) -> Parsed<T> {
        Err(Stuck(self.position))
    }

    /// The token at `position`; empty past the end.
    pub fn at(&self, position: usize) -> Symbol {
        if position < self.tokens.len() { self.tokens[position].text } else { sym::EMPTY }
    }

    pub fn peek(&self) -> Symbol {
        self.at(self.position)
    }

    pub fn spelling(&self, position: usize) -> &'a str {
        self.unit.names.text(self.at(position))
    }

    pub fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.peek() == symbol;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { self.stuck() }
    }

    pub fn identifier(&mut self) -> Parsed<Symbol> {
        match self.tokens.get(self.position) {
            Some(token) if token.is_identifier() => {
                self.position += 1;
                Ok(token.text)
            }
            _ => self.stuck(),
        }
    }

    pub fn skip_group(&mut self) -> Parsed<()> {
        self.position = after_group(self.tokens, self.position).ok_or(Stuck(self.position))?;
        Ok(())
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            return self.stuck();
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Runs `parse` in a scope of its own.
    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.hidden.len();
        let parsed = parse(self);
        for (name, hidden) in self.hidden.drain(outer..).rev() {
            match hidden {
                Some(id) => self.in_scope.insert(name, id),
                None => self.in_scope.remove(&name),
            };
        }
        parsed
    }

    pub fn declare(&mut self, variable: TypeName) -> VariableId {
        let id = VariableId(self.variables.len());
        if let Some((name, _)) = variable.declared.name {
            self.hidden.push((name, self.in_scope.insert(name, id)));
        }
        self.variables.push(variable);
        id
    }

    pub fn lookup(&self, name: Symbol) -> Option<VariableId> {
        self.in_scope.get(&name).copied()
    }
}
