//! Declarations, at file scope and in blocks.

use super::vocabulary::{Meaning, Word};
use super::{
    Base, Declaration, Declarator, InitDeclarator, Parsed, Parser, Specifiers, Step, Stop,
};
use crate::symbol::sym;
use crate::token::TokenKind;

impl Parser<'_> {
    /// Reads one declaration of a file. After an error, which it lists, it moves on to the next.
    pub fn file_declaration(&mut self) -> Option<Box<Declaration>> {
        let start = self.position;
        self.start = Some(start);
        let declaration = match (self.peek(), self.word()) {
            (sym::SEMI, _) | (_, Some(Word::Extension)) => {
                self.position += 1;
                return None;
            }
            (sym::RBRACE, _) => Err(Stop::certain(start, "this `}` closes nothing", "")),
            (_, Some(Word::Asm)) => {
                self.skip_to([sym::SEMI; 2]);
                self.semicolon().map(|()| None)
            }
            _ => self.declaration().map(Some),
        };
        declaration.unwrap_or_else(|stop| {
            self.recover(start, stop.at.max(self.position));
            // A stray character has its own message.
            if self.tokens.get(stop.at).is_none_or(|token| token.kind != TokenKind::Other) {
                self.errors.push(*stop);
            }
            None
        })
    }

    pub(super) fn declaration(&mut self) -> Parsed<Box<Declaration>> {
        if self.word() == Some(Word::StaticAssert) {
            return self.static_assertion();
        }
        let start = self.position;
        let specifiers = self.specifiers()?;
        let is_direct = matches!(specifiers.base, Base::Record(_) | Base::Enum(_));
        let mut has_more =
            !(is_direct && self.word().is_some() || matches!(self.peek(), sym::SEMI | sym::EMPTY));
        let mut declarators = Vec::new();
        let mut has_body = false;
        while has_more {
            let item = self.init_declarator(&specifiers, self.start == Some(start))?;
            has_body = item.body.is_some();
            has_more = !has_body && self.eat(sym::COMMA);
            declarators.push(item);
        }
        if !has_body {
            self.semicolon()?;
        }
        Ok(Box::new(Declaration::Names { specifiers, declarators, tokens: start..self.position }))
    }

    fn init_declarator(
        &mut self,
        specifiers: &Specifiers,
        is_file_scope: bool,
    ) -> Parsed<InitDeclarator> {
        let mut declarator = self.declarator()?;
        self.declare(specifiers, &declarator)?;
        let (mut init, mut body) = (None, None);
        if let Some(Step::Function(params)) = declarator.steps.first_mut() {
            while is_file_scope && !params.names.is_empty() && self.peek() != sym::LBRACE {
                params.declarations.push(*self.scoped(Self::declaration)?);
            }
            let open = self.position;
            if is_file_scope && !specifiers.is_typedef && self.peek() == sym::LBRACE {
                // The signature may have errors of its own to report.
                if let Err(stop) = self.skip_braces() {
                    self.errors.push(*stop);
                    self.recover(specifiers.tokens.start, self.position);
                }
                body = Some(open..self.position);
            }
        } else if !specifiers.is_typedef && self.eat(sym::ASSIGN) {
            let start = self.position;
            if is_file_scope && self.peek() == sym::LBRACE {
                self.skip_braces()?;
                self.position = start;
            }
            init = Some(if is_file_scope {
                self.part(Self::initializer)
            } else {
                self.initializer()?
            });
        }
        Ok(InitDeclarator { declarator, init, is_bit_field: false, body })
    }

    fn declare(&mut self, specifiers: &Specifiers, declarator: &Declarator) -> Parsed<()> {
        let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
        if !specifiers.is_typedef {
            self.vocabulary.declare_object(name.symbol);
            return Ok(());
        }
        let mut attributes = specifiers.attributes.iter().take(64).chain(&declarator.attributes);
        let is_vector = declarator.steps.is_empty()
            && (self.is_vector_base(&specifiers.base)
                || attributes.any(|attribute| self.names.text(attribute.name).contains("vector")));
        let since = match self.vocabulary.meanings.get(name.symbol) {
            _ if self.start.is_none() => 1,
            Meaning::Type { since, .. } => since,
            _ => name.at as u32,
        };
        self.vocabulary.declare(name.symbol, Meaning::Type { is_vector, since });
        Ok(())
    }

    pub(super) fn static_assertion(&mut self) -> Parsed<Box<Declaration>> {
        let at = self.position;
        self.position += 1;
        self.expect(sym::LPAREN)?;
        let condition = self.part(Self::assignment);
        let message_at = self.eat(sym::COMMA).then_some(self.position);
        self.skip_to([sym::EMPTY; 2]);
        self.expect(sym::RPAREN)?;
        self.semicolon()?;
        Ok(Box::new(Declaration::StaticAssert { at, condition, message_at }))
    }
}
