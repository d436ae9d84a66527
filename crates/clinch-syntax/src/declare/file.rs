//! File-scope declarations.

use std::ops::Range;

use super::declarator::{Declarator, Params, Role};
use super::parser::Parser;
use super::scope::{ADDRESS_SIZED, Entity, Word};
use super::specifiers::Specifiers;
use super::{Declared, Function, Presence};
use crate::constant::{Parsed, convert};
use crate::diagnostic::excerpt;
use crate::symbol::{Symbol, sym};
use crate::token::TokenKind;
use crate::{Space, Type, Typedef};

impl Parser<'_> {
    pub fn file(&mut self) {
        self.inspect_tokens();
        while self.cursor.token().is_some() && !self.has_given_up() {
            self.start = self.cursor.position;
            if let Err(stop) = self.declaration() {
                let resume = stop.at.max(self.cursor.position);
                // A stray character has its own message already.
                if self.cursor.tokens.get(stop.at).is_none_or(|t| t.kind != TokenKind::Other) {
                    self.report(*stop);
                }
                self.recover(resume);
            }
        }
    }

    fn declaration(&mut self) -> Parsed<()> {
        if self.cursor.eat(sym::SEMI) {
            return Ok(());
        }
        match self.word() {
            Some(Word::StaticAssert) => return self.static_assertion(),
            Some(Word::Asm) => {
                self.skip_to([sym::SEMI; 2]);
                return self.semicolon();
            }
            None if self.cursor.peek() == sym::RBRACE => {
                return Err(self.cursor.refuse("this `}` closes nothing", ""));
            }
            _ => {}
        }
        let specifiers = self.specifiers()?;
        if specifiers.is_direct && self.word().is_some()
            || self.cursor.peek() == sym::SEMI
            || self.cursor.token().is_none()
        {
            return self.semicolon();
        }
        loop {
            let start = self.cursor.position;
            let mut declarator = self.declarator(&specifiers, Role::Object)?;
            let name = declarator.declared.name.ok_or_else(|| self.cursor.expected("a name"))?;
            if specifiers.declared.is_typedef {
                self.typedef(name, &specifiers, *declarator)?;
            } else if let Some(params) = declarator.function.take() {
                if self.function_declaration(name, &specifiers, *declarator, params, start)? {
                    return Ok(());
                }
            } else {
                self.variable(name, declarator.declared)?;
            }
            if !self.cursor.eat(sym::COMMA) {
                return self.semicolon();
            }
        }
    }

    pub fn static_assertion(&mut self) -> Parsed<()> {
        let at = self.cursor.position;
        self.cursor.advance();
        self.cursor.expect(sym::LPAREN)?;
        let value = self.value(true);
        let mut message = "this static assertion fails".to_owned();
        if self.cursor.eat(sym::COMMA) {
            message = format!("{message}: {}", excerpt(self.cursor.text()));
            self.skip_to([sym::EMPTY; 2]);
        }
        self.cursor.expect(sym::RPAREN)?;
        if value.is_some_and(|value| !value.is_true() && !value.device_dependent) {
            self.report_at(at, message, "");
        }
        self.semicolon()
    }

    fn typedef(
        &mut self,
        (name, at): (Symbol, usize),
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Parsed<()> {
        let (align, is_bare) = (declarator.attributes.align, declarator.is_bare);
        let mut declared = declarator.into_object();
        let tokens = self.start..self.cursor.position;
        declared.align = align.or(declared.align);
        declared.device_dependent |= self.has_gap(tokens.clone());
        let text = self.text(name);
        match self.scope().lookup(name, usize::MAX) {
            // Whatever the file says, compilers treat these as their own.
            _ if ADDRESS_SIZED.contains(&text) => return Ok(()),
            Some((Entity::Type(earlier), _)) if earlier.ty == declared.ty => return Ok(()),
            Some((Entity::Type(earlier), Some(_))) if !earlier.device_dependent => {
                let help = "if its header is included twice, start that with `#pragma once`";
                self.report_at(at, format!("`{text}` is already the name of another type"), help);
                return Ok(());
            }
            _ => {}
        }
        let presence = Presence { device_dependent: declared.device_dependent, tokens };
        let location = self.place(at);
        let is_qualified = declared.is_const || declared.is_volatile || declared.space.is_some();
        let (interface, declarations) = self.open()?;
        match declared.ty {
            _ if !specifiers.is_direct || !is_bare => {}
            Type::Record(id) => {
                let state = &mut declarations.scope.records[id.0];
                match is_qualified {
                    true => state.qualified_typedef = state.qualified_typedef.or(Some(name)),
                    false => state.typedef = state.typedef.or(Some((name, declared.align))),
                }
            }
            Type::Enum(id) => {
                let item = &mut interface.enums[id.0];
                let has_typedef = item.spelling.as_ref() == Some(&item.name);
                if item.name.is_empty() || !has_typedef && !is_qualified {
                    (item.name, item.spelling) = (text.to_owned(), Some(text.to_owned()));
                }
            }
            _ => {}
        }
        interface.typedefs.push(Typedef {
            name: text.to_owned(),
            ty: declared.ty.clone(),
            location,
        });
        declarations.typedefs.push(presence);
        declarations.scope.declare(name, Entity::Type(declared), Some(at));
        Ok(())
    }

    fn variable(&mut self, (name, at): (Symbol, usize), mut declared: Declared) -> Parsed<()> {
        let (mut value, start) = (None, self.cursor.position + 1);
        if self.cursor.eat(sym::ASSIGN) {
            let is_fixed = declared.is_const || declared.space == Some(Space::Constant);
            match declared.ty {
                // Compilers accept such a variable as an array's length.
                Type::Scalar(scalar) if is_fixed && !declared.is_volatile => {
                    value = self.value(false).map(|value| convert(value, scalar));
                }
                _ if self.cursor.peek() == sym::LBRACE => self.skip_braces()?,
                _ => self.skip_to([sym::COMMA, sym::SEMI]),
            }
        }
        if let Type::Array(element, 0) = declared.ty {
            let reads = self.cursor.dependent_reads;
            declared.ty = match self.count_elements(&element, start) {
                Some(length) => Type::Array(element, length),
                None => Type::Opaque("an array of unknown length".to_owned()),
            };
            declared.device_dependent |=
                self.cursor.dependent_reads > reads || self.has_gap(at..self.cursor.position);
        }
        if let Some(value) = &mut value {
            value.device_dependent |= declared.device_dependent;
        }
        self.open()?.1.scope.declare(name, Entity::Object(declared, value), Some(at));
        Ok(())
    }

    /// Counts the elements of the initialiser that was read from `start` on, unless designators or
    /// omitted braces make that hard.
    fn count_elements(&mut self, element: &Type, start: usize) -> Option<u64> {
        let end = std::mem::replace(&mut self.cursor.position, start);
        let mut count = (start < end && self.cursor.eat(sym::LBRACE)).then_some(0);
        while count.is_some() && self.cursor.position + 1 < end {
            let first = &self.cursor.tokens[self.cursor.position];
            let is_one_element = match (first.text, element) {
                (sym::LBRACKET, _) => false,
                (sym::LBRACE, _) | (_, Type::Pointer(_)) => true,
                (_, Type::Vector(..)) => self.starts_type(self.cursor.peek_at(1)),
                (_, Type::Scalar(_) | Type::Enum(_)) => first.kind != TokenKind::String,
                _ => false,
            };
            count = count.filter(|_| is_one_element).map(|count| count + 1);
            self.skip_to([sym::COMMA; 2]);
            self.cursor.advance();
        }
        self.cursor.position = end;
        count
    }

    /// Reads the body, if one follows, and returns whether one did.
    fn function_declaration(
        &mut self,
        (name, name_at): (Symbol, usize),
        specifiers: &Specifiers,
        mut declarator: Declarator,
        params: Params,
        declarator_start: usize,
    ) -> Parsed<bool> {
        let signature = self.start..self.cursor.position;
        let is_kernel = specifiers.is_kernel || self.scope().is_kernel.get(name);
        let mut comments = Vec::new();
        if is_kernel {
            self.check_kernel_head(name_at, specifiers, &declarator, &params);
            comments = self.docs.of_kernel(self.cursor.tokens, self.start, declarator_start);
        }
        let has_body = self.cursor.peek() == sym::LBRACE;
        if has_body && let Err(stop) = self.skip_braces() {
            // The signature may have faults of its own to report.
            self.report(*stop);
            self.recover(self.cursor.position);
        }
        let body: Option<Range<usize>> = has_body.then_some(signature.end..self.cursor.position);
        let mut attributes =
            specifiers.attributes.list.iter().take(64).cloned().collect::<Vec<_>>();
        attributes.append(&mut declarator.attributes.list);
        let function = Function {
            name,
            name_at,
            is_kernel,
            kernel: None,
            attributes,
            device_dependent: declarator.declared.device_dependent
                || self.has_gap(signature.clone()),
            signature,
            param_list: params.tokens,
            params: params.list,
            body,
            comments,
        };
        let declarations = self.open()?.1;
        *declarations.scope.is_kernel.entry(name) = is_kernel;
        declarations.functions.push(function);
        Ok(has_body)
    }

    fn check_kernel_head(
        &mut self,
        at: usize,
        specifiers: &Specifiers,
        declarator: &Declarator,
        params: &Params,
    ) {
        let name = self.text(self.cursor.tokens[at].text);
        if !matches!(declarator.declared.ty, Type::Void | Type::Opaque(_)) {
            let help = "write `void`, and store the result through a `global` pointer";
            self.report_at(at, format!("kernel `{name}` cannot return a value"), help);
        }
        if specifiers.is_static {
            self.report_at(at, format!("kernel `{name}` cannot be `static`"), "drop `static`");
        }
        if name == "main" {
            self.report_at(at, "a kernel cannot be named `main`".to_owned(), "rename it");
        }
        if params.is_variadic {
            let message = format!("kernel `{name}` cannot take a variable number of arguments");
            self.report_at(params.tokens.end - 2, message, "pass a buffer and its length");
        }
    }
}
