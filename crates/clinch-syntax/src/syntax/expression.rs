//! Expressions and initializers.

use super::vocabulary::{Meaning, Word};
use super::{
    Base, Designator, Expr, ExprKind, Initializer, Link, Measure, Operand, Parsed, Parser, TypeName,
};
use crate::number::{BinaryOp, UnaryOp};
use crate::symbol::{Symbol, sym};
use crate::token::TokenKind;

type Node = Parsed<Box<Expr>>;

impl Parser<'_> {
    /// Reads an expression with any commas in it.
    pub fn expression(&mut self) -> Node {
        let first = self.assignment()?;
        if !matches!(self.peek(), sym::COMMA) {
            return Ok(first);
        }
        self.commas(first)
    }

    #[expect(clippy::boxed_local, reason = "it keeps the frames of the recursion small")]
    fn commas(&mut self, first: Box<Expr>) -> Node {
        let (start, mut operands) = (first.tokens.start, vec![*first]);
        while self.eat(sym::COMMA) {
            operands.push(*self.assignment()?);
        }
        self.node(start, ExprKind::Comma(operands))
    }

    /// Reads an expression up to a comma.
    pub fn assignment(&mut self) -> Node {
        let left = self.binary(1)?;
        match self.peek() {
            sym::QUESTION => self.conditional(left),
            sym::ASSIGN => self.assigned(left, None),
            symbol => match compound_assignment(symbol) {
                None => Ok(left),
                op => self.assigned(left, op),
            },
        }
    }

    /// Reads part of a declaration up to a `,`, `;` or closing bracket, or skips it if that fails.
    pub(super) fn part(&mut self, parse: fn(&mut Self) -> Node) -> Box<Expr> {
        use sym::{COMMA, EMPTY, RBRACE, RBRACKET, RPAREN, SEMI};
        let (start, depth) = (self.position, self.depth);
        let stop = match parse(self) {
            Ok(part)
                if matches!(self.peek(), COMMA | SEMI | RPAREN | RBRACKET | RBRACE | EMPTY) =>
            {
                return part;
            }
            // An identifier here starts the next declaration, after a missing `;` or `,`.
            Ok(part) if self.is_identifier_at(0) && self.tokens[self.position].starts_line() => {
                return part;
            }
            Ok(_) => self.expected("an operator"),
            Err(stop) => stop,
        };
        (self.position, self.depth) = (start, depth);
        self.skip_to([COMMA, SEMI]);
        Box::new(Expr { kind: ExprKind::Unread(stop), tokens: start..self.position })
    }

    #[inline(always)]
    fn node(&self, start: usize, kind: ExprKind) -> Node {
        Ok(Box::new(Expr { kind, tokens: start..self.position }))
    }

    fn assigned(&mut self, target: Box<Expr>, op: Option<BinaryOp>) -> Node {
        self.position += 1;
        let value = self.nested(Self::assignment)?;
        self.node(target.tokens.start, ExprKind::Assign(op, target, value))
    }

    fn conditional(&mut self, condition: Box<Expr>) -> Node {
        self.position += 1;
        self.descend()?;
        let yes = if matches!(self.peek(), sym::COLON) { None } else { Some(self.expression()?) };
        self.expect(sym::COLON)?;
        let mut no = self.binary(1)?;
        if matches!(self.peek(), sym::QUESTION) {
            no = self.conditional(no)?;
        }
        self.depth -= 1;
        self.node(condition.tokens.start, ExprKind::Conditional { condition, yes, no })
    }

    /// Reads operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8) -> Node {
        let first = self.unary()?;
        match binary_operator(self.peek()) {
            Some(op) if op.precedence() >= weakest => self.chain(first, weakest),
            _ => Ok(first),
        }
    }

    fn chain(&mut self, first: Box<Expr>, weakest: u8) -> Node {
        let mut links = Vec::new();
        self.descend()?;
        while let Some(op) = binary_operator(self.peek())
            && op.precedence() >= weakest
        {
            let at = self.position;
            self.position += 1;
            links.push(Link { op, at, operand: self.binary(op.precedence() + 1)? });
        }
        self.depth -= 1;
        self.node(first.tokens.start, ExprKind::Chain(first, links))
    }

    fn unary(&mut self) -> Node {
        let (start, depth) = (self.position, self.depth);
        self.descend()?;
        let operand = match self.kind_at(0) {
            TokenKind::Punctuator if matches!(self.peek(), sym::LPAREN) => self.parenthesis(),
            TokenKind::Punctuator => self.prefixed(),
            _ => match self.meaning_at(0) {
                Meaning::Word(word) => self.keyword_operand(word),
                _ => self.atom(start),
            },
        };
        self.depth = depth;
        operand
    }

    fn atom(&mut self, start: usize) -> Node {
        let kind = match self.kind_at(0) {
            TokenKind::Number => ExprKind::Number(self.peek()),
            TokenKind::Char => ExprKind::Char(self.peek()),
            TokenKind::Identifier => ExprKind::Name(self.peek()),
            TokenKind::String => {
                self.position = self.strings().end - 1;
                ExprKind::String
            }
            _ => return Err(self.expected("a value")),
        };
        self.position += 1;
        self.postfix(Box::new(Expr { kind, tokens: start..self.position }))
    }

    /// Reads string literals in a row.
    pub(super) fn strings(&mut self) -> std::ops::Range<usize> {
        let start = self.position;
        while matches!(self.kind_at(0), TokenKind::String) {
            self.position += 1;
        }
        start..self.position
    }

    fn prefixed(&mut self) -> Node {
        let start = self.position;
        let make: fn(Box<Expr>) -> ExprKind = match self.peek() {
            sym::PLUS => |operand| ExprKind::Unary(UnaryOp::Plus, operand),
            sym::MINUS => |operand| ExprKind::Unary(UnaryOp::Minus, operand),
            sym::BANG => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            sym::TILDE => |operand| ExprKind::Unary(UnaryOp::Complement, operand),
            sym::STAR => ExprKind::Deref,
            sym::AMP => ExprKind::Address,
            sym::INCREMENT => {
                |target| ExprKind::Step { target, is_increment: true, is_prefix: true }
            }
            sym::DECREMENT => {
                |target| ExprKind::Step { target, is_increment: false, is_prefix: true }
            }
            _ => return Err(self.expected("a value")),
        };
        self.position += 1;
        let operand = self.unary()?;
        self.node(start, make(operand))
    }

    /// Whether a type in parentheses is next.
    fn starts_cast(&self) -> bool {
        let is_unknown_type = || {
            matches!(self.meaning_at(1), Meaning::Undeclared)
                && self.is_identifier_at(1)
                && !self.vocabulary.meanings.as_slice().is_empty()
                && match self.peek_at(2) {
                    sym::STAR => matches!(self.peek_at(3), sym::RPAREN),
                    sym::RPAREN => {
                        matches!(self.kind_at(3), TokenKind::Identifier | TokenKind::Number)
                    }
                    _ => false,
                }
        };
        matches!(self.peek(), sym::LPAREN) && (self.starts_type(1) || is_unknown_type())
    }

    fn parenthesis(&mut self) -> Node {
        if self.starts_cast() {
            return self.cast();
        }
        let inner = self.parenthesized()?;
        self.postfix(inner)
    }

    fn parenthesized(&mut self) -> Node {
        let start = self.position;
        self.position += 1;
        let kind = match self.peek() {
            sym::LBRACE => ExprKind::Statements(self.statement()?),
            _ => ExprKind::Parens(self.expression()?),
        };
        self.expect(sym::RPAREN)?;
        self.node(start, kind)
    }

    fn cast(&mut self) -> Node {
        let start = self.position;
        let ty = self.type_in_parentheses()?;
        self.cast_to(start, ty)
    }

    fn cast_to(&mut self, start: usize, ty: Box<TypeName>) -> Node {
        // A member or an index after a literal applies to the whole literal.
        let operand = match self.peek() {
            sym::LBRACE => self.initializer()?,
            sym::LPAREN if self.is_vector(&ty) && !self.starts_cast() => self.parenthesized()?,
            _ => {
                let operand = self.unary()?;
                return self.node(start, ExprKind::Cast(ty, operand));
            }
        };
        let literal = self.node(start, ExprKind::Cast(ty, operand))?;
        self.postfix(literal)
    }

    fn is_vector(&self, ty: &TypeName) -> bool {
        ty.declarator.steps.is_empty() && self.is_vector_base(&ty.specifiers.base)
    }

    pub(super) fn is_vector_base(&self, base: &Base) -> bool {
        matches!(base, Base::Named(name)
            if matches!(self.vocabulary.meanings.get(name.symbol), Meaning::Type { is_vector: true, .. }))
    }

    fn type_in_parentheses(&mut self) -> Parsed<Box<TypeName>> {
        self.position += 1;
        let ty = self.type_name()?;
        self.expect(sym::RPAREN)?;
        Ok(ty)
    }

    fn postfix(&mut self, mut base: Box<Expr>) -> Node {
        use sym::{ARROW, DECREMENT, DOT, INCREMENT, LBRACKET, LPAREN};
        while let symbol @ (LBRACKET | LPAREN | DOT | ARROW | INCREMENT | DECREMENT) = self.peek() {
            let start = base.tokens.start;
            self.descend()?;
            self.position += 1;
            let kind = match symbol {
                LBRACKET => {
                    let index = self.expression()?;
                    self.expect(sym::RBRACKET)?;
                    ExprKind::Index(base, index)
                }
                LPAREN => ExprKind::Call(base, self.arguments()?),
                DOT | ARROW => {
                    let name = self.required_name("a member's name")?;
                    ExprKind::Member { base, name, is_arrow: symbol == ARROW }
                }
                _ => ExprKind::Step {
                    target: base,
                    is_increment: symbol == INCREMENT,
                    is_prefix: false,
                },
            };
            base = Box::new(Expr { kind, tokens: start..self.position });
        }
        Ok(base)
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(sym::RPAREN) {
            if !arguments.is_empty() && !self.eat(sym::COMMA) {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(*self.assignment()?);
        }
        Ok(arguments)
    }

    fn keyword_operand(&mut self, word: Word) -> Node {
        let start = self.position;
        let measure = match word {
            Word::Sizeof => Measure::Size,
            Word::Alignof => Measure::Align,
            Word::VecStep => Measure::VecStep,
            Word::Offsetof | Word::TypesCompatible => return self.type_query(word),
            Word::Extension => {
                self.position += 1;
                return self.unary();
            }
            _ => return Err(self.expected("a value")),
        };
        self.position += 1;
        let operand = match self.starts_cast() {
            true => match self.type_in_parentheses()? {
                ty if matches!(self.peek(), sym::LBRACE) => {
                    Operand::Expr(self.cast_to(start + 1, ty)?)
                }
                ty => Operand::Type(ty),
            },
            false => Operand::Expr(self.unary()?),
        };
        self.node(start, ExprKind::Measure(measure, operand))
    }

    fn type_query(&mut self, word: Word) -> Node {
        let start = self.position;
        self.position += 1;
        self.expect(sym::LPAREN)?;
        let ty = self.type_name()?;
        self.expect(sym::COMMA)?;
        let kind = if word == Word::Offsetof {
            let first = Designator::Member(self.required_name("a member's name")?);
            ExprKind::OffsetOf(ty, self.designators(vec![first])?)
        } else {
            ExprKind::TypesCompatible(ty, self.type_name()?)
        };
        self.expect(sym::RPAREN)?;
        self.node(start, kind)
    }

    /// Reads an expression or a list in braces.
    pub(super) fn initializer(&mut self) -> Node {
        let start = self.position;
        if !self.eat(sym::LBRACE) {
            return self.assignment();
        }
        self.descend()?;
        let mut items = Vec::new();
        while !self.eat(sym::RBRACE) {
            let designators = self.designators(Vec::new())?;
            if !designators.is_empty() {
                self.expect(sym::ASSIGN)?;
            }
            items.push(Initializer { designators, value: self.initializer()? });
            if !self.eat(sym::COMMA) && !matches!(self.peek(), sym::RBRACE) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        self.depth -= 1;
        self.node(start, ExprKind::List(items))
    }

    fn designators(&mut self, mut designators: Vec<Designator>) -> Parsed<Vec<Designator>> {
        loop {
            if self.eat(sym::DOT) {
                designators.push(Designator::Member(self.required_name("a member's name")?));
            } else if self.eat(sym::LBRACKET) {
                let first = self.assignment()?;
                let last = if self.eat(sym::ELLIPSIS) { Some(self.assignment()?) } else { None };
                self.expect(sym::RBRACKET)?;
                designators.push(Designator::Index(first, last));
            } else {
                return Ok(designators);
            }
        }
    }
}

fn binary_operator(symbol: Symbol) -> Option<BinaryOp> {
    Some(match symbol {
        sym::STAR => BinaryOp::Mul,
        sym::SLASH => BinaryOp::Div,
        sym::PERCENT => BinaryOp::Rem,
        sym::PLUS => BinaryOp::Add,
        sym::MINUS => BinaryOp::Sub,
        sym::SHL => BinaryOp::Shl,
        sym::SHR => BinaryOp::Shr,
        sym::LT => BinaryOp::Lt,
        sym::GT => BinaryOp::Gt,
        sym::LE => BinaryOp::Le,
        sym::GE => BinaryOp::Ge,
        sym::EQ => BinaryOp::Eq,
        sym::NE => BinaryOp::Ne,
        sym::AMP => BinaryOp::BitAnd,
        sym::CARET => BinaryOp::BitXor,
        sym::PIPE => BinaryOp::BitOr,
        sym::AND => BinaryOp::And,
        sym::OR => BinaryOp::Or,
        _ => return None,
    })
}

fn compound_assignment(symbol: Symbol) -> Option<BinaryOp> {
    Some(match symbol {
        sym::STAR_ASSIGN => BinaryOp::Mul,
        sym::SLASH_ASSIGN => BinaryOp::Div,
        sym::PERCENT_ASSIGN => BinaryOp::Rem,
        sym::PLUS_ASSIGN => BinaryOp::Add,
        sym::MINUS_ASSIGN => BinaryOp::Sub,
        sym::SHL_ASSIGN => BinaryOp::Shl,
        sym::SHR_ASSIGN => BinaryOp::Shr,
        sym::AMP_ASSIGN => BinaryOp::BitAnd,
        sym::CARET_ASSIGN => BinaryOp::BitXor,
        sym::PIPE_ASSIGN => BinaryOp::BitOr,
        _ => return None,
    })
}
