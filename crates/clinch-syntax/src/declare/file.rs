//! File-scope declarations, and recovery from faults among them.

use std::ops::Range;

use super::declarator::{Declarator, Params, Role};
use super::parser::Parser;
use super::scope::{ADDRESS_SIZED, Entity, Word};
use super::specifiers::Specifiers;
use super::{Declared, Function, Presence};
use crate::constant::{Parsed, Stop, convert};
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
                if self
                    .cursor
                    .tokens
                    .get(stop.at)
                    .is_none_or(|t| t.kind != TokenKind::Other)
                {
                    self.report(*stop);
                }
                self.recover(resume);
            }
        }
    }

    /// Reports tokens that belong nowhere, and finds the first `double`.
    fn inspect_tokens(&mut self) {
        let tokens = self.cursor.tokens;
        let is_double = self.scope().is_double.as_slice();
        let (mut strays, mut double) = (Vec::new(), usize::MAX);
        let mut i = 0;
        while i < tokens.len() {
            let symbol = tokens[i].text.0 as usize;
            if matches!(tokens[i].kind, TokenKind::Other) {
                strays.push(i);
            } else if i < double
                && symbol < is_double.len()
                && is_double[symbol]
                && !tokens[i].is_device_dependent()
            {
                double = i;
            }
            i += 1;
        }
        for at in strays.into_iter().take(crate::limits::FAULTS) {
            let text = self.text(tokens[at].text);
            let (message, help) = match text.chars().next() {
                Some(quote @ ('"' | '\'')) => {
                    (format!("this `{quote}` is not closed on its line"), "")
                }
                _ if text.is_ascii() => (format!("stray `{}`", text.escape_debug()), ""),
                _ => (
                    format!("stray `{text}`"),
                    "retype it: it is not an ASCII character",
                ),
            };
            self.report_at(at, message, help);
        }
        let found = tokens
            .get(double)
            .map(|t| (self.text(t.text).to_owned(), t.place()));
        if let Ok((interface, _)) = self.open() {
            interface.needs_double = found;
        }
    }

    /// Moves past the declaration in progress, which went wrong at or before `reached`.
    fn recover(&mut self, reached: usize) {
        let tokens = self.cursor.tokens;
        let (mut depth, mut is_body) = (0_usize, false);
        let mut i = self.start;
        while i < tokens.len() {
            let (text, is_past) = (tokens[i].text, i >= reached);
            if is_past && i > self.start && self.scope().words.get(text) == Some(Word::Kernel) {
                break;
            }
            i += 1;
            match text {
                sym::LBRACE => {
                    is_body |= depth == 0 && i > 1 && tokens[i - 2].text == sym::RPAREN;
                    depth += 1;
                }
                sym::RBRACE if is_past && (depth == 0 || depth == 1 && is_body) => break,
                sym::RBRACE => depth = depth.saturating_sub(1),
                sym::SEMI if is_past && depth == 0 => break,
                _ => {}
            }
        }
        self.cursor.position = i;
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
            let mut declarator = self.declarator(&specifiers, Role::Other)?;
            let name = declarator
                .declared
                .name
                .ok_or_else(|| self.cursor.expected("a name"))?;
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
                self.report_at(
                    at,
                    format!("`{text}` is already the name of another type"),
                    help,
                );
                return Ok(());
            }
            _ => {}
        }
        let presence = Presence {
            device_dependent: declared.device_dependent,
            tokens,
        };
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
        declarations
            .scope
            .declare(name, Entity::Type(declared), Some(at));
        Ok(())
    }

    fn variable(&mut self, (name, at): (Symbol, usize), declared: Declared) -> Parsed<()> {
        let mut value = None;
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
        if let Some(value) = &mut value {
            value.device_dependent |= declared.device_dependent;
        }
        self.open()?
            .1
            .scope
            .declare(name, Entity::Object(declared, value), Some(at));
        Ok(())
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
            comments = self
                .docs
                .of_kernel(self.cursor.tokens, self.start, declarator_start);
        }
        let has_body = self.cursor.peek() == sym::LBRACE;
        if has_body && let Err(stop) = self.skip_braces() {
            // The signature may have faults of its own to report.
            self.report(*stop);
            self.recover(self.cursor.position);
        }
        let body: Option<Range<usize>> = has_body.then_some(signature.end..self.cursor.position);
        let mut attributes = specifiers
            .attributes
            .list
            .iter()
            .take(64)
            .cloned()
            .collect::<Vec<_>>();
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
            self.report_at(
                at,
                format!("kernel `{name}` cannot be `static`"),
                "drop `static`",
            );
        }
        if name == "main" {
            self.report_at(
                at,
                "a kernel cannot be named `main`".to_owned(),
                "rename it",
            );
        }
        if params.is_variadic {
            let message = format!("kernel `{name}` cannot take a variable number of arguments");
            self.report_at(
                params.tokens.end - 2,
                message,
                "pass a buffer and its length",
            );
        }
    }

    /// Skips a body or an initialiser, checking only that its brackets match.
    fn skip_braces(&mut self) -> Parsed<()> {
        let tokens = self.cursor.tokens;
        let words = self.scope().words.as_slice();
        let (mut innermost, mut outer) = (self.cursor.position, Vec::new());
        let mut i = innermost + 1;
        let result = loop {
            if i == tokens.len() {
                break Err(innermost);
            }
            let text = tokens[i].text;
            match text {
                sym::LPAREN | sym::LBRACKET | sym::LBRACE => {
                    outer.push(innermost);
                    innermost = i;
                }
                sym::RPAREN | sym::RBRACKET | sym::RBRACE => {
                    // Each closing bracket's symbol follows its opening one's.
                    if tokens[innermost].text.0 + 1 != text.0 {
                        break Err(if matches!(tokens[innermost].text, sym::LBRACE) {
                            i
                        } else {
                            innermost
                        });
                    }
                    match outer.pop() {
                        Some(next) => innermost = next,
                        None => break Ok(()),
                    }
                }
                _ if (text.0 as usize) < words.len()
                    && matches!(words[text.0 as usize], Some(Word::Kernel)) =>
                {
                    // A body may hold a kernel's prototype, but not its definition.
                    let end = tokens[i..]
                        .iter()
                        .position(|t| matches!(t.text, sym::SEMI | sym::LBRACE));
                    match end {
                        Some(end) if tokens[i + end].text == sym::SEMI => i += end,
                        _ => break Err(innermost),
                    }
                }
                _ => {}
            }
            i += 1;
        };
        self.cursor.position = i + usize::from(result.is_ok());
        result.map_err(|at| self.unclosed(at))
    }

    /// The fault of the bracket at `at`, which has no partner.
    pub fn unclosed(&self, at: usize) -> Box<Stop> {
        let bracket = self.cursor.tokens[at].text;
        let problem = match bracket {
            sym::LPAREN | sym::LBRACKET | sym::LBRACE => "is never closed",
            _ => "closes nothing",
        };
        let mut stop = self
            .cursor
            .refuse(format!("this `{}` {problem}", self.text(bracket)), "");
        stop.at = at;
        stop
    }
}
