//! Statements.

use std::ops::Range;

use super::vocabulary::{Meaning, Word};
use super::{Asm, Attribute, Branch, Expr, Label, Loop, Parsed, Parser, Stmt, StmtKind};
use crate::symbol::{Symbol, sym};

impl Parser<'_> {
    pub fn statement(&mut self) -> Parsed<Box<Stmt>> {
        let start = self.position;
        let kind = self.nested(Self::statement_kind)?;
        Ok(Box::new(Stmt { kind, tokens: start..self.position }))
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        match self.peek() {
            sym::LBRACE => self.scoped(Self::block),
            sym::IF => self.branches(),
            sym::FOR | sym::WHILE | sym::DO => self.scoped(|parser| parser.repetition(Vec::new())),
            sym::SWITCH => self.switch(),
            sym::SEMI | sym::BREAK | sym::CONTINUE | sym::GOTO | sym::RETURN => self.jump(),
            _ if self.starts_label() => self.labeled(),
            _ => match self.meaning_at(0) {
                Meaning::Word(Word::Attribute) => self.attributed(),
                Meaning::Word(Word::Asm) => self.asm(),
                Meaning::Undeclared if matches!(self.peek(), sym::ASM) => self.asm(),
                _ => self.simple_statement(),
            },
        }
    }

    fn starts_declaration(&self) -> bool {
        self.starts_type(0) || matches!(self.word(), Some(Word::StaticAssert))
    }

    /// A declaration or an expression, with its `;`.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        if self.starts_declaration() {
            return Ok(StmtKind::Declaration(self.declaration()?));
        }
        let expression = self.expression()?;
        self.expect(sym::SEMI)?;
        Ok(StmtKind::Expr(expression))
    }

    fn block(&mut self) -> Parsed<StmtKind> {
        self.position += 1;
        let mut items = Vec::new();
        while !self.eat(sym::RBRACE) {
            items.push(*self.statement()?);
        }
        Ok(StmtKind::Block(items))
    }

    fn condition(&mut self) -> Parsed<Box<Expr>> {
        self.expect(sym::LPAREN)?;
        let condition = self.expression()?;
        self.expect(sym::RPAREN)?;
        Ok(condition)
    }

    /// Reads the statement that an `if` or a loop governs.
    fn governed(&mut self) -> Parsed<Box<Stmt>> {
        let start = self.position;
        let body = self.statement()?;
        if matches!(body.kind, StmtKind::Declaration(_)) {
            self.position = start;
            return Err(self.expected("a statement"));
        }
        Ok(body)
    }

    fn branches(&mut self) -> Parsed<StmtKind> {
        let mut branches = Vec::new();
        loop {
            let at = self.position;
            self.position += 1;
            branches.push(Branch { at, condition: self.condition()?, then: self.governed()? });
            if !self.eat(sym::ELSE) {
                return Ok(StmtKind::If(branches, None));
            }
            if !matches!(self.peek(), sym::IF) {
                return Ok(StmtKind::If(branches, Some(self.governed()?)));
            }
        }
    }

    fn switch(&mut self) -> Parsed<StmtKind> {
        self.position += 1;
        Ok(StmtKind::Switch(self.condition()?, self.governed()?))
    }

    fn repetition(&mut self, attributes: Vec<Attribute>) -> Parsed<StmtKind> {
        let keyword = self.peek();
        self.position += 1;
        let (mut start, mut condition, mut step) = (None, None, None);
        if keyword == sym::WHILE {
            condition = Some(self.condition()?);
        } else if keyword == sym::FOR {
            self.expect(sym::LPAREN)?;
            let first = self.position;
            if !self.eat(sym::SEMI) {
                let kind = self.simple_statement()?;
                start = Some(Box::new(Stmt { kind, tokens: first..self.position }));
            }
            condition = self.expression_before(sym::SEMI)?;
            step = self.expression_before(sym::RPAREN)?;
        }
        let body = self.governed()?;
        if keyword == sym::DO {
            self.expect(sym::WHILE)?;
            condition = Some(self.condition()?);
            self.expect(sym::SEMI)?;
        }
        Ok(StmtKind::Loop(Box::new(Loop { keyword, attributes, start, condition, step, body })))
    }

    /// Reads an expression, if there is one, and `end`.
    fn expression_before(&mut self, end: Symbol) -> Parsed<Option<Box<Expr>>> {
        let expression = if self.peek() == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let keyword = self.peek();
        self.position += 1;
        let kind = match keyword {
            sym::SEMI => return Ok(StmtKind::Empty),
            sym::RETURN => return Ok(StmtKind::Return(self.expression_before(sym::SEMI)?)),
            sym::BREAK => StmtKind::Break,
            sym::CONTINUE => StmtKind::Continue,
            _ => StmtKind::Goto(self.required_name("a label")?.symbol),
        };
        self.expect(sym::SEMI)?;
        Ok(kind)
    }

    fn starts_label(&self) -> bool {
        matches!(self.peek(), sym::CASE)
            || matches!(self.peek_at(1), sym::COLON) && self.is_identifier_at(0)
    }

    fn labeled(&mut self) -> Parsed<StmtKind> {
        let mut labels = Vec::new();
        while self.starts_label() {
            let (at, first) = (self.position, self.peek());
            self.position += 1;
            let label = match first {
                sym::CASE => Label::Case(self.assignment()?),
                sym::DEFAULT => Label::Default,
                name => Label::Named(name),
            };
            self.expect(sym::COLON)?;
            labels.push((label, at));
        }
        let is_declaration = self.starts_declaration()
            && !matches!(self.peek(), sym::IF | sym::DO | sym::GOTO | sym::RETURN | sym::ASM)
            && self.word() != Some(Word::Attribute);
        let body = match is_declaration || self.peek() == sym::RBRACE {
            true => Box::new(Stmt { kind: StmtKind::Empty, tokens: self.position..self.position }),
            false => self.governed()?,
        };
        Ok(StmtKind::Labeled(labels, body))
    }

    /// Attributes start a loop, an empty statement or a declaration.
    fn attributed(&mut self) -> Parsed<StmtKind> {
        let start = self.position;
        while self.word() == Some(Word::Attribute) {
            self.position += 1;
            self.skip_parentheses()?;
        }
        let next = self.peek();
        if next == sym::SEMI {
            return self.jump();
        }
        self.position = start;
        if !matches!(next, sym::FOR | sym::WHILE | sym::DO) {
            return self.simple_statement();
        }
        let mut attributes = Vec::new();
        self.attributes(&mut attributes)?;
        self.scoped(|parser| parser.repetition(attributes))
    }

    fn asm(&mut self) -> Parsed<StmtKind> {
        self.position += 1;
        let mut asm = Box::<Asm>::default();
        while let Some(word @ (Word::Volatile | Word::Inline)) = self.word() {
            asm.is_volatile |= word == Word::Volatile;
            self.position += 1;
        }
        self.expect(sym::LPAREN)?;
        asm.template = self.required_strings()?;
        asm.outputs = self.asm_section(Self::asm_operand)?;
        asm.inputs = self.asm_section(Self::asm_operand)?;
        asm.clobbers = self.asm_section(Self::required_strings)?;
        self.expect(sym::RPAREN)?;
        self.expect(sym::SEMI)?;
        Ok(StmtKind::Asm(asm))
    }

    fn asm_section<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        let mut has_more = self.eat(sym::COLON) && !matches!(self.peek(), sym::COLON | sym::RPAREN);
        while has_more {
            items.push(item(self)?);
            has_more = self.eat(sym::COMMA);
        }
        Ok(items)
    }

    fn asm_operand(&mut self) -> Parsed<(Range<usize>, Box<Expr>)> {
        let start = self.position;
        if self.eat(sym::LBRACKET) {
            self.required_name("a name")?;
            self.expect(sym::RBRACKET)?;
        }
        Ok((start..self.required_strings()?.end, self.condition()?))
    }

    fn required_strings(&mut self) -> Parsed<Range<usize>> {
        Some(self.strings())
            .filter(|strings| !strings.is_empty())
            .ok_or_else(|| self.expected("a string"))
    }
}
