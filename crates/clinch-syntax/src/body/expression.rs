//! Expressions.

use super::parser::{MAX_DEPTH, Parsed, Parser};
use super::{Expression, ExpressionKind as Kind, Unary};
use crate::contract::Op;
use crate::symbol::{Symbol, sym};
use crate::token::TokenKind;

fn binary_op(symbol: Symbol) -> Option<Op> {
    Some(match symbol {
        sym::STAR => Op::Mul,
        sym::SLASH => Op::Div,
        sym::PERCENT => Op::Rem,
        sym::PLUS => Op::Add,
        sym::MINUS => Op::Sub,
        sym::SHL => Op::Shl,
        sym::SHR => Op::Shr,
        sym::LT => Op::Lt,
        sym::GT => Op::Gt,
        sym::LE => Op::Le,
        sym::GE => Op::Ge,
        sym::EQ => Op::Eq,
        sym::NE => Op::Ne,
        sym::AMP => Op::BitAnd,
        sym::CARET => Op::BitXor,
        sym::PIPE => Op::BitOr,
        sym::AND => Op::And,
        sym::OR => Op::Or,
        _ => return None,
    })
}

fn compound_op(symbol: Symbol) -> Option<Op> {
    Some(match symbol {
        sym::STAR_ASSIGN => Op::Mul,
        sym::SLASH_ASSIGN => Op::Div,
        sym::PERCENT_ASSIGN => Op::Rem,
        sym::PLUS_ASSIGN => Op::Add,
        sym::MINUS_ASSIGN => Op::Sub,
        sym::SHL_ASSIGN => Op::Shl,
        sym::SHR_ASSIGN => Op::Shr,
        sym::AMP_ASSIGN => Op::BitAnd,
        sym::CARET_ASSIGN => Op::BitXor,
        sym::PIPE_ASSIGN => Op::BitOr,
        _ => return None,
    })
}

fn prefix_op(symbol: Symbol) -> Option<Unary> {
    Some(match symbol {
        sym::PLUS => Unary::Plus,
        sym::MINUS => Unary::Minus,
        sym::BANG => Unary::Not,
        sym::TILDE => Unary::Complement,
        sym::STAR => Unary::Dereference,
        sym::AMP => Unary::Address,
        sym::INCREMENT | sym::DECREMENT => Unary::Step,
        _ => return None,
    })
}

/// The operators that look like calls and evaluate nothing.
fn is_unevaluated(word: &str) -> bool {
    matches!(
        word,
        "vec_step"
            | "_Alignof"
            | "__alignof"
            | "__alignof__"
            | "offsetof"
            | "__builtin_offsetof"
            | "__builtin_types_compatible_p"
            | "__builtin_constant_p"
    )
}

fn tallest(expressions: &[Expression]) -> usize {
    let mut height = 0;
    for expression in expressions {
        height = height.max(expression.height);
    }
    height
}

impl Parser<'_> {
    /// The expression that began at `start` and ends here.
    fn node(&mut self, start: usize, kind: Kind) -> Parsed<Expression> {
        let height = 1 + match &kind {
            Kind::Literal(_) | Kind::String | Kind::Variable(_) | Kind::Name(..) => 0,
            Kind::Unevaluated { .. } => 0,
            Kind::Unary(_, base) | Kind::Member { base, .. } | Kind::Cast(_, base) => base.height,
            Kind::Binary(_, pair) | Kind::Assign(_, pair) | Kind::Index(pair) => tallest(&**pair),
            Kind::Conditional(operands) => tallest(&**operands),
            Kind::Comma(operands) | Kind::List(operands) => tallest(operands),
            Kind::Call(callee, arguments) => callee.height.max(tallest(arguments)),
            Kind::Statements(_) => self.tallest,
        };
        if height > MAX_DEPTH {
            return self.stuck();
        }
        self.tallest = self.tallest.max(height);
        Ok(Expression { kind, tokens: start..self.position, height })
    }

    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let start = self.position;
        let first = self.assignment()?;
        if self.peek() != sym::COMMA {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(sym::COMMA) {
            operands.push(self.assignment()?);
        }
        self.node(start, Kind::Comma(operands))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expression> {
        let target = self.conditional()?;
        let op = compound_op(self.peek());
        if op.is_none() && self.peek() != sym::ASSIGN {
            return Ok(target);
        }
        self.position += 1;
        let value = self.nested(Self::assignment)?;
        self.node(target.tokens.start, Kind::Assign(op, Box::new([target, value])))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Expression> {
        let condition = self.binary(1)?;
        if self.eat(sym::QUESTION) {
            return self.nested(|parser| parser.results(condition));
        }
        Ok(condition)
    }

    /// What follows a `?`.
    fn results(&mut self, condition: Expression) -> Parsed<Expression> {
        let yes = self.expression()?;
        self.expect(sym::COLON)?;
        let no = self.conditional()?;
        let start = condition.tokens.start;
        self.node(start, Kind::Conditional(Box::new([condition, yes, no])))
    }

    fn binary(&mut self, loosest: u8) -> Parsed<Expression> {
        let mut left = self.nested(Self::unary)?;
        while let Some(op) = binary_op(self.peek())
            && op.precedence() >= loosest
        {
            self.position += 1;
            let right = self.nested(|parser| parser.binary(op.precedence() + 1))?;
            left = self.node(left.tokens.start, Kind::Binary(op, Box::new([left, right])))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let start = self.position;
        let kind = if let Some(op) = prefix_op(self.peek()) {
            self.position += 1;
            Kind::Unary(op, Box::new(self.nested(Self::unary)?))
        } else if self.eat(sym::SIZEOF) {
            if self.at_cast() {
                self.skip_group()?;
            } else {
                self.nested(Self::unary)?;
            }
            self.unevaluated(start)
        } else if self.at_cast() {
            return self.cast();
        } else {
            // Parentheses take several frames a level, so they count twice.
            let primary = self.nested(Self::primary)?;
            return self.postfix(primary);
        };
        self.node(start, kind)
    }

    fn unevaluated(&self, start: usize) -> Kind {
        let is_own = |position| self.lookup(self.at(position)).is_some();
        Kind::Unevaluated { is_closed: !self.defines_types && !(start..self.position).any(is_own) }
    }

    fn at_cast(&self) -> bool {
        self.peek() == sym::LPAREN && self.starts_type(self.position + 1)
    }

    fn cast(&mut self) -> Parsed<Expression> {
        let start = self.position;
        self.position += 1;
        let target = self.type_name()?;
        self.expect(sym::RPAREN)?;
        let operand = match self.peek() {
            sym::LBRACE => self.initialiser()?,
            _ => self.nested(Self::unary)?,
        };
        let cast = self.node(start, Kind::Cast(target, Box::new(operand)))?;
        self.postfix(cast)
    }

    fn postfix(&mut self, mut base: Expression) -> Parsed<Expression> {
        let start = base.tokens.start;
        loop {
            let symbol = self.peek();
            self.position += 1;
            let kind = match symbol {
                sym::LBRACKET => {
                    let index = self.nested(Self::expression)?;
                    self.expect(sym::RBRACKET)?;
                    Kind::Index(Box::new([base, index]))
                }
                sym::LPAREN => Kind::Call(Box::new(base), self.nested(Self::arguments)?),
                sym::DOT | sym::ARROW => Kind::Member {
                    base: Box::new(base),
                    name: self.identifier()?,
                    arrow: symbol == sym::ARROW,
                },
                sym::INCREMENT | sym::DECREMENT => Kind::Unary(Unary::Step, Box::new(base)),
                _ => {
                    self.position -= 1;
                    return Ok(base);
                }
            };
            base = self.node(start, kind)?;
        }
    }

    fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        let mut arguments = Vec::new();
        while !self.eat(sym::RPAREN) {
            if !arguments.is_empty() {
                self.expect(sym::COMMA)?;
            }
            let start = self.position;
            arguments.push(if self.starts_type(start) {
                self.type_name()?;
                self.node(start, self.unevaluated(start))?
            } else {
                self.assignment()?
            });
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let start = self.position;
        let Some(token) = self.tokens.get(start) else {
            return self.stuck();
        };
        if token.text == sym::LPAREN {
            return self.group();
        }
        let kind = match token.kind {
            TokenKind::Number | TokenKind::Char => Kind::Literal(start),
            TokenKind::String => {
                let strings = self.tokens[start + 1..].iter();
                self.position += strings.take_while(|t| t.kind == TokenKind::String).count();
                Kind::String
            }
            TokenKind::Identifier => match self.lookup(token.text) {
                Some(id) => Kind::Variable(id),
                None if self.at(start + 1) == sym::LPAREN
                    && is_unevaluated(self.spelling(start)) =>
                {
                    self.position += 1;
                    self.skip_group()?;
                    return self.node(start, self.unevaluated(start));
                }
                None => Kind::Name(token.text, start),
            },
            TokenKind::Punctuator | TokenKind::Other => return self.stuck(),
        };
        self.position += 1;
        self.node(start, kind)
    }

    /// An expression or a block in parentheses.
    fn group(&mut self) -> Parsed<Expression> {
        let start = self.position;
        self.position += 1;
        let mut inner = if self.peek() == sym::LBRACE {
            let outer = std::mem::take(&mut self.tallest);
            let block = self.statement()?;
            let inner = self.node(start, Kind::Statements(Box::new(block)))?;
            self.tallest = self.tallest.max(outer);
            inner
        } else {
            self.expression()?
        };
        self.expect(sym::RPAREN)?;
        inner.tokens = start..self.position;
        Ok(inner)
    }

    pub(super) fn initialiser(&mut self) -> Parsed<Expression> {
        let start = self.position;
        if !self.eat(sym::LBRACE) {
            return self.assignment();
        }
        let mut items = Vec::new();
        while !self.eat(sym::RBRACE) {
            self.skip_designators()?;
            items.push(self.nested(Self::initialiser)?);
            if self.peek() != sym::RBRACE {
                self.expect(sym::COMMA)?;
            }
        }
        self.node(start, Kind::List(items))
    }

    fn skip_designators(&mut self) -> Parsed<()> {
        let start = self.position;
        loop {
            if self.eat(sym::DOT) {
                self.identifier()?;
            } else if self.peek() == sym::LBRACKET {
                self.skip_group()?;
            } else if self.position > start {
                return self.expect(sym::ASSIGN);
            } else {
                return Ok(());
            }
        }
    }
}
