//! Constant expressions, in `#if` and in declarations.

mod arithmetic;
mod literal;

pub(crate) use arithmetic::{convert, fits};

use crate::declare::Value;
use crate::diagnostic::excerpt;
use crate::symbol::{Names, Symbol, sym};
use crate::token::{Token, TokenKind};
use crate::{Number, Scalar, limits};

/// Why parsing stopped.
#[derive(Debug)]
pub(crate) struct Stop {
    /// The index of the token at fault.
    pub at: usize,
    pub message: String,
    pub help: String,
    /// Whether every compiler refuses it, rather than it being beyond this front end.
    pub is_certain: bool,
}

pub(crate) type Parsed<T> = Result<T, Box<Stop>>;

/// A place in a list of tokens.
pub(crate) struct Cursor<'a> {
    pub tokens: &'a [Token],
    pub names: &'a Names,
    pub position: usize,
    /// How many device-dependent things were read. It is compared before and after a construct.
    pub dependent_reads: usize,
    pub depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token], names: &'a Names) -> Self {
        Self { tokens, names, position: 0, dependent_reads: 0, depth: 0 }
    }

    pub fn token(&self) -> Option<&'a Token> {
        self.tokens.get(self.position)
    }

    /// The next token's text; `sym::EMPTY` at the end.
    pub fn peek(&self) -> Symbol {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> Symbol {
        if self.position + ahead < self.tokens.len() {
            self.tokens[self.position + ahead].text
        } else {
            sym::EMPTY
        }
    }

    pub fn is_identifier_at(&self, ahead: usize) -> bool {
        let index = self.position + ahead;
        index < self.tokens.len() && self.tokens[index].is_identifier()
    }

    /// The next token's spelling.
    pub fn text(&self) -> &'a str {
        self.names.text(self.peek())
    }

    pub fn advance(&mut self) {
        if self.position < self.tokens.len() {
            if self.tokens[self.position].flags & Token::DEVICE_DEPENDENT != 0 {
                self.dependent_reads += 1;
            }
            self.position += 1;
        }
    }

    pub fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.peek().0 == symbol.0;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.expected(&format!("`{}`", self.names.text(symbol))))
    }

    pub fn expected(&self, what: &str) -> Box<Stop> {
        let message = match self.token() {
            Some(_) => format!("expected {what}, found `{}`", excerpt(self.text())),
            None => format!("expected {what} after this"),
        };
        let mut stop = self.refuse(message, "");
        stop.is_certain = false;
        stop
    }

    /// A certain fault at the next token.
    pub fn refuse(&self, message: impl Into<String>, help: impl Into<String>) -> Box<Stop> {
        Box::new(Stop {
            at: self.position,
            message: message.into(),
            help: help.into(),
            is_certain: true,
        })
    }

    /// Counts one level of recursion, which the caller takes off `depth` again.
    pub fn descend(&mut self) -> Parsed<()> {
        if self.depth >= limits::NESTING {
            let message = format!("this is nested more than {} levels deep", limits::NESTING);
            return Err(self.refuse(message, "split it into named parts"));
        }
        self.depth += 1;
        Ok(())
    }
}

/// What an expression's names mean.
pub(crate) trait Operands<'a>: Sized {
    /// Whether every integer is 64 bits wide, as in `#if`.
    const IS_CONDITION: bool;

    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Reads an operand that starts with an identifier, or a cast. `None` leaves a `(` unread.
    fn named_operand(&mut self, is_live: bool) -> Parsed<Option<Value>>;
}

/// Reads a conditional expression. In a branch that is not live, arithmetic cannot fail.
pub(crate) fn expression<'a, O: Operands<'a>>(operands: &mut O, is_live: bool) -> Parsed<Value> {
    let condition = binary(operands, 1, is_live)?;
    if !operands.cursor().eat(sym::QUESTION) {
        return Ok(condition);
    }
    operands.cursor().descend()?;
    let value = choice(operands, condition, is_live);
    operands.cursor().depth -= 1;
    value
}

fn choice<'a, O: Operands<'a>>(operands: &mut O, condition: Value, is_live: bool) -> Parsed<Value> {
    let holds = condition.is_true();
    let first = expression(operands, is_live && holds)?;
    operands.cursor().expect(sym::COLON)?;
    let second = expression(operands, is_live && !holds)?;
    let scalar = arithmetic::common_type(first.scalar, second.scalar);
    let mut value = convert(if holds { first } else { second }, scalar);
    value.device_dependent |= condition.device_dependent;
    Ok(value)
}

fn precedence(operator: Symbol) -> u8 {
    match operator {
        sym::OR => 1,
        sym::AND => 2,
        sym::PIPE => 3,
        sym::CARET => 4,
        sym::AMP => 5,
        sym::EQ | sym::NE => 6,
        sym::LT | sym::GT | sym::LE | sym::GE => 7,
        sym::SHL | sym::SHR => 8,
        sym::PLUS | sym::MINUS => 9,
        sym::STAR | sym::SLASH | sym::PERCENT => 10,
        _ => 0,
    }
}

fn binary<'a, O: Operands<'a>>(operands: &mut O, weakest: u8, is_live: bool) -> Parsed<Value> {
    let mut left = unary(operands, is_live)?;
    loop {
        let cursor = operands.cursor();
        let (at, operator) = (cursor.position, cursor.peek());
        let strength = precedence(operator);
        if strength < weakest {
            return Ok(left);
        }
        cursor.advance();
        cursor.descend()?;
        let is_decided = match operator {
            sym::AND => !left.is_true(),
            sym::OR => left.is_true(),
            _ => false,
        };
        let right = binary(operands, strength + 1, is_live && !is_decided);
        operands.cursor().depth -= 1;
        left = apply::<O>(operands.cursor(), at, (left, right?), is_live)?;
    }
}

fn apply<'a, O: Operands<'a>>(
    cursor: &Cursor,
    at: usize,
    (left, right): (Value, Value),
    is_live: bool,
) -> Parsed<Value> {
    let operator = &cursor.tokens[at];
    let mut value = match arithmetic::binary(operator.text, left, right) {
        Ok(value) => widened::<O>(value),
        Err(_) if !is_live => left,
        Err(message) => {
            let mut stop = cursor.refuse(message, "");
            stop.at = at;
            stop.is_certain = !left.device_dependent && !right.device_dependent;
            return Err(stop);
        }
    };
    value.device_dependent |= operator.is_device_dependent();
    Ok(value)
}

/// Reads one operand with its prefix operators.
pub(crate) fn unary<'a, O: Operands<'a>>(operands: &mut O, is_live: bool) -> Parsed<Value> {
    let cursor = operands.cursor();
    let Some(token) = cursor.token() else {
        return Err(cursor.expected("a value"));
    };
    cursor.descend()?;
    let value = operand(operands, token, is_live);
    operands.cursor().depth -= 1;
    let mut value = widened::<O>(value?);
    value.device_dependent |= token.is_device_dependent();
    Ok(value)
}

fn operand<'a, O: Operands<'a>>(operands: &mut O, token: &Token, is_live: bool) -> Parsed<Value> {
    if (token.is_identifier() || token.text == sym::LPAREN)
        && let Some(value) = operands.named_operand(is_live)?
    {
        return Ok(value);
    }
    match token.text {
        sym::LPAREN => {
            operands.cursor().advance();
            let value = expression(operands, is_live)?;
            operands.cursor().expect(sym::RPAREN)?;
            Ok(value)
        }
        sym::PLUS | sym::MINUS | sym::TILDE | sym::BANG => {
            operands.cursor().advance();
            let value = arithmetic::unary(token.text, unary(operands, is_live)?);
            value.ok_or_else(|| operands.cursor().expected("an integer before this"))
        }
        _ => literal_operand(operands.cursor(), token.kind, O::IS_CONDITION),
    }
}

fn literal_operand(cursor: &mut Cursor, kind: TokenKind, is_condition: bool) -> Parsed<Value> {
    let text = cursor.text();
    let value = match kind {
        TokenKind::Number if is_condition => literal::integer(text, true),
        TokenKind::Number => literal::integer(text, false).or_else(|| literal::float(text)),
        TokenKind::Char => literal::character(text),
        _ => return Err(cursor.expected("a value")),
    };
    let wanted = if is_condition { "an integer" } else { "a number" };
    let value = value.ok_or_else(|| cursor.expected(wanted))?;
    cursor.advance();
    Ok(value)
}

fn widened<'a, O: Operands<'a>>(mut value: Value) -> Value {
    if O::IS_CONDITION && matches!(value.scalar, Scalar::Int) {
        value.scalar = Scalar::Long;
    }
    value
}

impl Value {
    pub fn integer(number: i128, scalar: Scalar) -> Self {
        Self { number: Number::Integer(number), scalar, device_dependent: false }
    }

    pub fn as_integer(self) -> Option<i128> {
        match self.number {
            Number::Integer(number) => Some(number),
            Number::Float(_) => None,
        }
    }

    pub fn is_true(self) -> bool {
        match self.number {
            Number::Integer(number) => number != 0,
            Number::Float(number) => number != 0.0,
        }
    }
}
