//! Declarations and type names. The file-scope parser reads the types; this adds the body's own.

use std::ops::Range;

use super::parser::{Parsed, Parser, Stuck, after_group};
use super::{StatementKind, TypeName};
use crate::declare::Declared;
use crate::symbol::sym;
use crate::{Space, Type};

/// The words that may stand beside a type's name without changing which type it is.
fn is_qualifier(word: &str) -> bool {
    matches!(
        word.trim_matches('_'),
        "const"
            | "volatile"
            | "restrict"
            | "static"
            | "typedef"
            | "register"
            | "private"
            | "global"
            | "local"
            | "constant"
            | "generic"
    )
}

pub(super) fn is_attribute(word: &str) -> bool {
    matches!(word, "__attribute__" | "__attribute")
}

fn is_typeof(word: &str) -> bool {
    matches!(word, "typeof" | "__typeof" | "__typeof__")
}

fn opaque(name: &str) -> Declared {
    Declared::plain(Type::Opaque(name.to_owned()))
}

impl Parser<'_> {
    pub(super) fn starts_type(&self, position: usize) -> bool {
        let Some(token) = self.tokens.get(position).filter(|t| t.is_identifier()) else {
            return false;
        };
        match self.lookup(token.text) {
            Some(id) => self.variables[id.0].declared.is_typedef,
            None => {
                self.unit.starts_type(token, self.file_scope) || is_typeof(self.spelling(position))
            }
        }
    }

    /// Reads a type as in a cast.
    pub(super) fn type_name(&mut self) -> Parsed<Box<TypeName>> {
        let specifiers = self.specifiers()?;
        Ok(Box::new(self.declarator(&specifiers)?))
    }

    /// Reads a declaration with its `;`.
    pub(super) fn declaration(&mut self) -> Parsed<StatementKind> {
        let specifiers = self.specifiers()?;
        let mut declared = Vec::new();
        while !self.eat(sym::SEMI) {
            if !declared.is_empty() {
                self.expect(sym::COMMA)?;
            }
            let variable = self.declarator(&specifiers)?;
            if variable.declared.name.is_none() {
                return self.stuck();
            }
            let id = self.declare(variable);
            let initialiser = match self.eat(sym::ASSIGN) {
                true => Some(self.initialiser()?),
                false => None,
            };
            declared.push((id, initialiser));
        }
        Ok(StatementKind::Declaration(declared))
    }

    fn specifiers(&mut self) -> Parsed<TypeName> {
        if let Some(declared) = self.own_type() {
            return Ok(TypeName { declared, is_exact: false });
        }
        let start = self.position;
        let rest = self.tokens.get(start..).unwrap_or(&[]);
        let read = self.unit.specifiers(rest, self.file_scope);
        let (declared, length) = read.ok_or(Stuck(start))?;
        self.position += length;
        self.declare_enumerators(start..self.position);
        let names_tag = matches!(declared.ty, Type::Record(_) | Type::Enum(_));
        let is_exact = self.is_exact(&declared, start..self.position, None)
            && !(names_tag && self.defines_types);
        Ok(TypeName { declared, is_exact })
    }

    /// Reads specifiers whose type is a `typeof` or one of the body's own typedefs.
    fn own_type(&mut self) -> Option<Declared> {
        let skip_qualifiers = |mut position| {
            while self.lookup(self.at(position)).is_none() && is_qualifier(self.spelling(position))
            {
                position += 1;
            }
            position
        };
        let name = skip_qualifiers(self.position);
        let mut declared = opaque(self.spelling(name));
        let end = skip_qualifiers(match self.lookup(self.at(name)) {
            Some(id) if self.variables[id.0].declared.is_typedef => {
                declared.space = self.variables[id.0].declared.space;
                name + 1
            }
            None if is_typeof(self.spelling(name)) => after_group(self.tokens, name + 1)?,
            _ => return None,
        });
        for position in self.position..end {
            match self.spelling(position) {
                "typedef" => declared.is_typedef = true,
                "local" | "__local" => declared.space = Some(Space::Local),
                _ => {}
            }
        }
        self.position = end;
        Some(declared)
    }

    /// The constants of an enum that is defined on the spot hide outer names.
    fn declare_enumerators(&mut self, specifiers: Range<usize>) {
        let mut in_enum = false;
        for position in specifiers {
            match self.at(position) {
                sym::ENUM => in_enum = true,
                sym::RBRACE => in_enum = false,
                symbol @ (sym::LBRACE | sym::COMMA) => {
                    self.defines_types |= symbol == sym::LBRACE;
                    let next = self.tokens.get(position + 1);
                    if let Some(name) = next.filter(|next| in_enum && next.is_identifier()) {
                        let mut declared = opaque("enum");
                        declared.name = Some((name.text, position + 1));
                        self.declare(TypeName { declared, is_exact: false });
                    }
                }
                _ => {}
            }
        }
    }

    fn declarator(&mut self, specifiers: &TypeName) -> Parsed<TypeName> {
        let start = self.position;
        let rest = self.tokens.get(start..).unwrap_or(&[]);
        let read = (self.unit).declarator(&specifiers.declared, rest, self.file_scope);
        let (mut declared, length) = read.ok_or(Stuck(start))?;
        self.position += length;
        if let Some((_, position)) = &mut declared.name {
            *position += start;
        }
        let name = declared.name.map(|(_, position)| position);
        let is_exact = specifiers.is_exact && self.is_exact(&declared, start..self.position, name);
        Ok(TypeName { declared, is_exact })
    }

    /// Whether the file-scope parser had all that it needed to read `range`, which declares the
    /// name at position `name`.
    fn is_exact(&self, declared: &Declared, mut range: Range<usize>, name: Option<usize>) -> bool {
        let is_plain = |position| {
            let word = self.spelling(position);
            !is_attribute(word)
                && !matches!(word, "static" | "extern" | "__block")
                && (Some(position) == name || self.lookup(self.at(position)).is_none())
        };
        !declared.device_dependent && declared.align.is_none() && range.all(is_plain)
    }
}
