//! Structs, unions and enums.

use super::vocabulary::Word;
use super::{Base, Declaration, Enum, InitDeclarator, Parsed, Parser, Record, Tagged};
use crate::limits;
use crate::symbol::sym;

impl Parser<'_> {
    /// Reads from the keyword up to the `{`, if there is one.
    fn head(&mut self) -> Parsed<Tagged> {
        let (start, mut attributes) = (self.position, Vec::new());
        self.position += 1;
        self.attributes(&mut attributes)?;
        let tag = self.name()?;
        if tag.is_none() && !matches!(self.peek(), sym::LBRACE | sym::COLON) {
            return Err(self.expected("a name or `{`"));
        }
        Ok(Tagged { tag, attributes, tokens: start..self.position })
    }

    /// Reads the attributes after a `}`.
    fn tail(&mut self, head: &mut Tagged) -> Parsed<()> {
        self.attributes(&mut head.attributes)?;
        head.tokens.end = self.position;
        Ok(())
    }

    pub(super) fn record(&mut self, is_union: bool) -> Parsed<Base> {
        let mut record =
            Box::new(Record { head: self.head()?, is_union, members: None, is_damaged: false });
        if self.peek() == sym::LBRACE {
            record.members = Some(self.members(&mut record.is_damaged)?);
            self.tail(&mut record.head)?;
        }
        Ok(Base::Record(record))
    }

    fn members(&mut self, is_damaged: &mut bool) -> Parsed<Vec<Declaration>> {
        let (open, depth) = (self.position, self.depth);
        self.position += 1;
        let mut members = Vec::new();
        while !self.eat(sym::RBRACE) {
            let start = self.position;
            let member = match (self.peek(), self.word()) {
                (sym::EMPTY, _) | (_, Some(Word::Kernel)) => return Err(self.unclosed(open)),
                _ if self.errors.len() > limits::FAULTS => return Err(self.unclosed(open)),
                (sym::SEMI, _) => {
                    self.position += 1;
                    continue;
                }
                (_, Some(Word::StaticAssert)) => self.static_assertion(),
                _ => self.member_declaration(),
            };
            match member {
                Ok(member) => members.push(*member),
                Err(stop) if stop.is_certain => return Err(stop),
                Err(stop) => {
                    self.errors.push(*stop);
                    (*is_damaged, self.depth) = (true, depth);
                    self.skip_member(start);
                }
            }
        }
        Ok(members)
    }

    fn skip_member(&mut self, start: usize) {
        self.position = self.position.max(start + 1);
        self.skip_to([sym::SEMI; 2]);
        while matches!(self.peek(), sym::RPAREN | sym::RBRACKET) {
            self.position += 1;
            self.skip_to([sym::SEMI; 2]);
        }
    }

    fn member_declaration(&mut self) -> Parsed<Box<Declaration>> {
        let start = self.position;
        let specifiers = self.specifiers()?;
        let mut declarators = Vec::new();
        while declarators.is_empty() || self.eat(sym::COMMA) {
            declarators.push(self.member_declarator()?);
        }
        // Compilers only warn if the last member lacks its `;`.
        if self.peek() != sym::RBRACE {
            self.semicolon()?;
        }
        Ok(Box::new(Declaration::Names { specifiers, declarators, tokens: start..self.position }))
    }

    fn member_declarator(&mut self) -> Parsed<InitDeclarator> {
        let declarator = self.declarator()?;
        let is_bit_field = self.eat(sym::COLON);
        if is_bit_field {
            self.skip_to([sym::COMMA, sym::SEMI]);
        }
        if declarator.name.is_none() && !declarator.steps.is_empty() {
            return Err(self.expected("a member's name"));
        }
        Ok(InitDeclarator { declarator, init: None, is_bit_field, body: None })
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Base> {
        let mut item = Box::new(Enum { head: self.head()?, repr: None, constants: None });
        if self.peek() == sym::COLON && self.is_specifier_at(1) {
            self.position += 1;
            item.repr = Some(self.specifiers()?);
        }
        if !self.eat(sym::LBRACE) {
            return Ok(Base::Enum(item));
        }
        let mut constants = Vec::new();
        while !self.eat(sym::RBRACE) {
            let name = self.required_name("a constant's name")?;
            self.attributes(&mut Vec::new())?;
            constants.push((name, self.eat(sym::ASSIGN).then(|| self.part(Self::assignment))));
            self.vocabulary.declare_object(name.symbol);
            if !self.eat(sym::COMMA) && self.peek() != sym::RBRACE {
                return Err(self.expected("`,` or `}`"));
            }
        }
        item.constants = Some(constants);
        self.tail(&mut item.head)?;
        Ok(Base::Enum(item))
    }
}
