//! Constant expressions in declarations: enum constants, casts, `sizeof` and its kin.

use super::parser::Parser;
use super::scope::{Entity, Word};
use super::{Declared, Value};
use crate::constant::{Cursor, Operands, Parsed, convert, expression, unary};
use crate::symbol::sym;
use crate::{Scalar, Type};

impl<'a> Operands<'a> for Parser<'a> {
    const IS_CONDITION: bool = false;

    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn named_operand(&mut self, is_live: bool) -> Parsed<Option<Value>> {
        let reads = self.cursor.dependent_reads;
        let mut value = match (self.cursor.peek(), self.word()) {
            (sym::LPAREN, _) if self.starts_cast() => self.cast(is_live)?,
            (sym::LPAREN, _) => return Ok(None),
            (_, Some(word @ (Word::Sizeof | Word::Alignof | Word::VecStep))) => {
                self.measure(word)?
            }
            (_, Some(Word::Offsetof)) => self.offset_of()?,
            _ => self.named_constant()?,
        };
        value.device_dependent |= self.cursor.dependent_reads > reads;
        Ok(Some(value))
    }
}

impl Parser<'_> {
    /// Reads an expression up to a `,`, `;` or closing bracket, and returns its value if that can
    /// be worked out. Only a certain fault is reported.
    pub fn value(&mut self, reports: bool) -> Option<Value> {
        let start = self.cursor.position;
        match expression(self, true) {
            Ok(value) if self.ends_expression() => return Some(value),
            Err(stop) if stop.is_certain && reports => self.report(*stop),
            _ => {}
        }
        self.cursor.position = start;
        self.skip_to([sym::COMMA, sym::SEMI]);
        None
    }

    pub fn integer(&mut self) -> Option<i128> {
        self.value(true)?.as_integer()
    }

    fn ends_expression(&self) -> bool {
        use sym::{COMMA, EMPTY, RBRACE, RBRACKET, RPAREN, SEMI};
        // An identifier here starts the next declaration, after a missing `;` or `,`.
        matches!(self.cursor.peek(), COMMA | SEMI | RPAREN | RBRACKET | RBRACE | EMPTY)
            || self.cursor.is_identifier_at(0)
    }

    fn named_constant(&mut self) -> Parsed<Value> {
        let value = match (self.cursor.peek(), self.entity(self.cursor.peek())) {
            (truth @ (sym::TRUE | sym::FALSE), _) => {
                Value::integer((truth == sym::TRUE).into(), Scalar::Bool)
            }
            (_, Some(&Entity::Object(_, Some(value)))) => value,
            (_, None) if self.word().is_none() => return Err(self.unknown_value()),
            _ => return Err(self.cursor.expected("a constant")),
        };
        self.depend(value.device_dependent);
        self.cursor.advance();
        Ok(value)
    }

    fn starts_cast(&self) -> bool {
        self.cursor.peek() == sym::LPAREN && self.starts_type(self.cursor.peek_at(1))
    }

    fn cast(&mut self, is_live: bool) -> Parsed<Value> {
        let scalar = match self.type_in_parentheses()?.ty {
            Type::Scalar(scalar) => scalar,
            Type::Enum(id) => self.interface().enums[id.0].repr,
            // A small count is the same in any width.
            Type::Opaque(name) if name == "size_t" => {
                let mut value = convert(unary(self, is_live)?, Scalar::Ulong);
                value.device_dependent |= value.number != convert(value, Scalar::Uint).number;
                return Ok(value);
            }
            _ => return Err(self.cursor.expected("a cast to a number")),
        };
        Ok(convert(unary(self, is_live)?, scalar))
    }

    /// Reads `(type)` or `(expression)`, and returns the type.
    pub fn type_in_parentheses(&mut self) -> Parsed<Declared> {
        self.cursor.expect(sym::LPAREN)?;
        let start = self.cursor.position;
        let declared = if self.starts_type(self.cursor.peek()) {
            self.type_name()?
        } else {
            match self.nested(Self::expression_type) {
                Ok(declared) if self.cursor.peek() == sym::RPAREN => declared,
                _ => {
                    self.cursor.position = start;
                    self.skip_to([sym::EMPTY; 2]);
                    Declared::plain(Type::Opaque("the type of an expression".to_owned()))
                }
            }
        };
        self.cursor.expect(sym::RPAREN)?;
        Ok(declared)
    }

    /// The type of a variable, literal or cast, or of a member or element of one.
    fn expression_type(&mut self) -> Parsed<Declared> {
        let mut declared = if self.cursor.eat(sym::STAR) {
            let pointer = self.nested(Self::expression_type)?;
            return element(pointer).ok_or_else(|| self.cursor.expected("a pointer"));
        } else if self.starts_cast() {
            let declared = self.type_in_parentheses()?;
            unary(self, false)?;
            return Ok(declared);
        } else if self.cursor.peek() == sym::LPAREN {
            self.type_in_parentheses()?
        } else if let Some(Entity::Object(declared, _)) = self.entity(self.cursor.peek()) {
            let declared = declared.clone();
            self.depend(declared.device_dependent);
            self.cursor.advance();
            declared
        } else {
            return Ok(Declared::plain(Type::Scalar(unary(self, false)?.scalar)));
        };
        loop {
            let part = match self.cursor.peek() {
                sym::LBRACKET => {
                    self.skip_group(sym::LBRACKET, sym::RBRACKET).map(|_| element(declared))?
                }
                sym::ARROW => {
                    element(declared).and_then(|record| self.member(&record.ty)).map(|m| m.0)
                }
                sym::DOT => self.member(&declared.ty).map(|member| member.0),
                _ => return Ok(declared),
            };
            declared = part.ok_or_else(|| self.cursor.expected("a member or an element"))?;
        }
    }

    /// Reads a separator and a member's name, and returns its type and offset.
    fn member(&mut self, record: &Type) -> Option<(Declared, u64)> {
        self.cursor.advance();
        let Type::Record(id) = record else { return None };
        let (ty, offset) = self.interface().field(*id, self.cursor.text())?;
        self.cursor.advance();
        Some((Declared::plain(ty), offset))
    }

    fn measure(&mut self, word: Word) -> Parsed<Value> {
        self.cursor.advance();
        // A member's alignment is not always its type's.
        let is_type = self.starts_cast();
        let declared = match is_type {
            true => self.type_in_parentheses()?,
            false => self.nested(Self::expression_type)?,
        };
        let layout = self.layout_of(&declared).ok().filter(|_| !self.holds_pointer(&declared.ty));
        let (number, scalar) = match (word, &declared.ty, layout) {
            (Word::Sizeof, _, Some(layout)) => (layout.size, Scalar::Ulong),
            (Word::Alignof, _, Some(layout)) if is_type => (layout.align, Scalar::Ulong),
            (Word::VecStep, Type::Scalar(_), _) => (1, Scalar::Int),
            (Word::VecStep, Type::Vector(_, lanes), _) => {
                (lanes.next_power_of_two().into(), Scalar::Int)
            }
            _ => return Err(self.cursor.expected("a type of known size before this")),
        };
        Ok(Value::integer(number.into(), scalar))
    }

    fn offset_of(&mut self) -> Parsed<Value> {
        self.cursor.advance();
        self.cursor.expect(sym::LPAREN)?;
        let mut declared = self.type_name()?;
        let is_known = self.layout_of(&declared).is_ok() && !self.holds_pointer(&declared.ty);
        let mut total = 0_i128;
        while !self.cursor.eat(sym::RPAREN) {
            let part = match self.cursor.peek() {
                sym::COMMA | sym::DOT => self.member(&declared.ty).map(|(m, at)| (m, at.into())),
                sym::LBRACKET => self.indexed(declared)?,
                _ => None,
            };
            let offset;
            (declared, offset) =
                part.filter(|_| is_known).ok_or_else(|| self.cursor.expected("a member"))?;
            total = total.wrapping_add(offset);
        }
        Ok(convert(Value::integer(total, Scalar::Ulong), Scalar::Ulong))
    }

    /// Reads `[index]`, and returns the element's type and offset.
    fn indexed(&mut self, array: Declared) -> Parsed<Option<(Declared, i128)>> {
        self.cursor.advance();
        let index = expression(self, true)?.as_integer();
        self.cursor.expect(sym::RBRACKET)?;
        Ok(element(array).and_then(|element| {
            let size = i128::from(self.layout_of(&element).ok()?.size);
            Some((element, index? * size))
        }))
    }
}

fn element(declared: Declared) -> Option<Declared> {
    match declared.ty {
        Type::Array(element, _) => Some(Declared::plain(*element)),
        Type::Pointer(pointer) => Some(Declared::plain(pointer.pointee)),
        _ => None,
    }
}
