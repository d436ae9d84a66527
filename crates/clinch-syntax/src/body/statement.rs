//! Statements.

use super::declaration::is_attribute;
use super::parser::{Parsed, Parser, after_group};
use super::{Expression, Statement, StatementKind};
use crate::symbol::{Symbol, sym};

impl Parser<'_> {
    pub(super) fn statement(&mut self) -> Parsed<Statement> {
        let start = self.position;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { kind, tokens: start..self.position })
    }

    fn inner_statement(&mut self) -> Parsed<Box<Statement>> {
        self.scoped(Self::statement).map(Box::new)
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        self.skip_statement_attributes();
        if self.skip_labels()? {
            return self.labelled();
        }
        let parse = match self.peek() {
            sym::LBRACE => Self::block,
            sym::IF => Self::if_statement,
            sym::FOR => Self::for_statement,
            sym::WHILE => Self::while_statement,
            sym::DO => Self::do_statement,
            sym::SWITCH => Self::switch_statement,
            _ => return self.simple_statement(),
        };
        self.position += 1;
        self.scoped(parse)
    }

    fn labelled(&mut self) -> Parsed<StatementKind> {
        if self.peek() == sym::RBRACE {
            return Ok(StatementKind::Empty);
        }
        Ok(StatementKind::Labelled(Box::new(self.statement()?)))
    }

    /// Skips hints such as `opencl_unroll_hint`, but not the attributes of a declaration.
    fn skip_statement_attributes(&mut self) {
        let mut position = self.position;
        while is_attribute(self.spelling(position))
            && let Some(end) = after_group(self.tokens, position + 1)
        {
            position = end;
        }
        if position > self.position && !self.starts_type(position) {
            self.position = position;
        }
    }

    fn skip_labels(&mut self) -> Parsed<bool> {
        let start = self.position;
        loop {
            if self.eat(sym::CASE) {
                self.conditional()?;
                if self.eat(sym::ELLIPSIS) {
                    self.conditional()?;
                }
            } else if self.at(self.position + 1) != sym::COLON || self.identifier().is_err() {
                return Ok(self.position > start);
            }
            self.expect(sym::COLON)?;
        }
    }

    /// A statement that holds no other.
    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let kind = if self.peek() == sym::SEMI {
            StatementKind::Empty
        } else if self.eat(sym::BREAK) {
            StatementKind::Break
        } else if self.eat(sym::CONTINUE) {
            StatementKind::Continue
        } else if self.eat(sym::GOTO) {
            self.identifier()?;
            StatementKind::Goto
        } else if self.eat(sym::RETURN) {
            return self.optional_until(sym::SEMI).map(StatementKind::Return);
        } else if let Some(kind) = self.foreign_statement()? {
            kind
        } else if self.starts_type(self.position) {
            return self.declaration();
        } else {
            StatementKind::Expression(self.expression()?)
        };
        self.expect(sym::SEMI)?;
        Ok(kind)
    }

    /// A keyword followed by parentheses whose content is not for this parser.
    fn foreign_statement(&mut self) -> Parsed<Option<StatementKind>> {
        let kind = match self.spelling(self.position) {
            _ if self.lookup(self.peek()).is_some() => return Ok(None),
            "asm" | "__asm" | "__asm__" => StatementKind::Asm,
            "_Static_assert" | "static_assert" => StatementKind::Empty,
            _ => return Ok(None),
        };
        while self.identifier().is_ok() {}
        self.skip_group()?;
        Ok(Some(kind))
    }

    fn block(&mut self) -> Parsed<StatementKind> {
        let mut statements = Vec::new();
        while !self.eat(sym::RBRACE) {
            statements.push(self.statement()?);
        }
        Ok(StatementKind::Block(statements))
    }

    fn if_statement(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::If {
            condition: self.parenthesised()?,
            then: self.inner_statement()?,
            otherwise: match self.eat(sym::ELSE) {
                true => Some(self.inner_statement()?),
                false => None,
            },
        })
    }

    fn for_statement(&mut self) -> Parsed<StatementKind> {
        self.expect(sym::LPAREN)?;
        Ok(StatementKind::Loop {
            start: Some(Box::new(self.statement()?)),
            condition: self.optional_until(sym::SEMI)?,
            step: self.optional_until(sym::RPAREN)?.map(Box::new),
            body: self.inner_statement()?,
        })
    }

    fn while_statement(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Loop {
            start: None,
            condition: Some(self.parenthesised()?),
            step: None,
            body: self.inner_statement()?,
        })
    }

    fn do_statement(&mut self) -> Parsed<StatementKind> {
        let body = self.inner_statement()?;
        self.expect(sym::WHILE)?;
        let condition = self.parenthesised()?;
        self.expect(sym::SEMI)?;
        Ok(StatementKind::DoWhile { body, condition })
    }

    fn switch_statement(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Switch { value: self.parenthesised()?, body: self.inner_statement()? })
    }

    fn parenthesised(&mut self) -> Parsed<Expression> {
        self.expect(sym::LPAREN)?;
        let expression = self.expression()?;
        self.expect(sym::RPAREN)?;
        Ok(expression)
    }

    fn optional_until(&mut self, end: Symbol) -> Parsed<Option<Expression>> {
        if self.eat(end) {
            return Ok(None);
        }
        let expression = self.expression()?;
        self.expect(end)?;
        Ok(Some(expression))
    }
}
