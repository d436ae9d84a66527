//! Declaration specifiers: everything before the first declarator.

use super::Declared;
use super::attributes::Attributes;
use super::parser::Parser;
use super::scope::Word;
use crate::constant::Parsed;
use crate::symbol::sym;
use crate::{ImageAccess, Scalar, Type};

pub(super) struct Specifiers {
    pub declared: Declared,
    pub attributes: Attributes,
    pub is_kernel: bool,
    pub is_static: bool,
    pub is_restrict: bool,
    /// Whether the type is written with `struct`, `union` or `enum`, not by a typedef's name.
    pub is_direct: bool,
}

impl From<Declared> for Specifiers {
    fn from(declared: Declared) -> Self {
        Self {
            declared,
            attributes: Attributes::default(),
            is_kernel: false,
            is_static: false,
            is_restrict: false,
            is_direct: false,
        }
    }
}

/// The words that make up a type, which may come in any order.
#[derive(Default)]
struct TypeWords {
    named: Option<Type>,
    scalar: Option<Scalar>,
    longs: usize,
    is_short: bool,
    is_signed: Option<bool>,
    is_complex: bool,
    is_int128: bool,
    is_pipe: bool,
    access: Option<ImageAccess>,
}

impl TypeWords {
    fn has_modifier(&self) -> bool {
        self.longs > 0 || self.is_short || self.is_int128 || self.is_signed.is_some()
    }

    fn has_type(&self) -> bool {
        self.named.is_some() || self.scalar.is_some() || self.has_modifier()
    }

    /// Whether `word` would start a second type, as it does after a missing `;`.
    fn excludes(&self, word: Word) -> bool {
        match word {
            Word::Scalar(Scalar::Long | Scalar::Short) | Word::Signed | Word::Unsigned => {
                self.named.is_some()
            }
            Word::Scalar(_) => self.named.is_some() || self.scalar.is_some(),
            Word::Void | Word::Struct | Word::Union | Word::Enum | Word::Typeof => self.has_type(),
            _ => false,
        }
    }

    /// `None` if the words do not go together.
    fn into_type(self) -> Option<Type> {
        use Scalar::*;
        let opaque = |name: &str| Some(Type::Opaque(name.to_owned()));
        let pick = |signed, unsigned| match self.is_signed {
            Some(false) => Some(Type::Scalar(unsigned)),
            _ => Some(Type::Scalar(signed)),
        };
        match (&self.named, self.scalar.unwrap_or(Int), self.longs, self.is_short) {
            _ if self.is_pipe => opaque("pipe"),
            _ if self.is_complex => opaque("_Complex"),
            _ if self.is_int128 => opaque("__int128"),
            (&Some(Type::Image(kind, access)), ..) => {
                Some(Type::Image(kind, self.access.unwrap_or(access)))
            }
            (Some(_), ..) => self.named,
            (_, Char, 0, false) => pick(Char, Uchar),
            (_, Int, 0, true) => pick(Short, Ushort),
            (_, Int, 0, false) => pick(Int, Uint),
            (_, Int, 1, false) => pick(Long, Ulong),
            (_, Int, 2, false) => opaque("long long"),
            (_, Double, 1, false) => opaque("long double"),
            (_, scalar, ..) => (!self.has_modifier()).then_some(Type::Scalar(scalar)),
        }
    }
}

impl Parser<'_> {
    pub fn specifiers(&mut self) -> Parsed<Box<Specifiers>> {
        self.nested(Self::specifier_list)
    }

    fn specifier_list(&mut self) -> Parsed<Box<Specifiers>> {
        let (start, reads) = (self.cursor.position, self.cursor.dependent_reads);
        let mut specifiers = Box::new(Specifiers::from(Declared::plain(Type::Void)));
        let mut words = TypeWords::default();
        loop {
            let is_read = match self.word() {
                Some(word) if words.excludes(word) => false,
                Some(Word::Kernel | Word::Typedef) if specifiers.is_direct && self.ends_line() => {
                    false
                }
                Some(word) => self.keyword(word, &mut specifiers, &mut words)?,
                None if !self.cursor.is_identifier_at(0) => false,
                None => self.named_specifier(start, &mut specifiers.declared, &mut words)?,
            };
            if !is_read {
                break;
            }
        }
        if self.cursor.position == start && !self.starts_untyped_function() {
            return Err(self.cursor.expected("a type"));
        }
        specifiers.declared.ty = words.into_type().unwrap_or_else(|| {
            self.report_at(start, "these words do not make a type".to_owned(), "");
            Type::Opaque("an invalid type".to_owned())
        });
        specifiers.declared.device_dependent = self.cursor.dependent_reads > reads;
        Ok(specifiers)
    }

    /// Whether a declaration starts here as `name(type …`, which old compilers take to return `int`.
    fn starts_untyped_function(&self) -> bool {
        let cursor = &self.cursor;
        !self.is_query()
            && cursor.position == self.start
            && cursor.is_identifier_at(0)
            && cursor.peek_at(1) == sym::LPAREN
            && self.starts_type(cursor.peek_at(2))
            && !matches!(cursor.peek_at(3), sym::COMMA | sym::RPAREN)
    }

    /// Whether the last token was a `}` at the end of its line.
    fn ends_line(&self) -> bool {
        let tokens = &self.cursor.tokens[self.cursor.position - 1..];
        tokens[0].text == sym::RBRACE && tokens[1].starts_line()
    }

    /// Reads one keyword, if it is a specifier.
    fn keyword(
        &mut self,
        word: Word,
        found: &mut Specifiers,
        words: &mut TypeWords,
    ) -> Parsed<bool> {
        match word {
            Word::Attribute | Word::Alignas => self.attributes(&mut found.attributes)?,
            Word::Struct | Word::Union | Word::Enum => {
                found.is_direct = true;
                words.named = Some(self.tagged_type(word)?);
            }
            Word::Typeof | Word::Atomic if self.cursor.peek_at(1) == sym::LPAREN => {
                self.cursor.advance();
                let inner = self.type_in_parentheses()?;
                words.named = Some(inherit(&mut found.declared, &inner));
            }
            _ if !word.is_specifier() => return Ok(false),
            _ => {
                simple_keyword(word, found, words);
                self.cursor.advance();
            }
        }
        Ok(true)
    }

    fn tagged_type(&mut self, word: Word) -> Parsed<Type> {
        self.cursor.advance();
        let ty = match word {
            Word::Enum => self.enumeration()?,
            _ => self.record(word == Word::Union)?,
        };
        self.depend(self.declarations().is_dependent(&ty));
        Ok(ty)
    }

    /// Reads an identifier that is no keyword, if it is a specifier.
    fn named_specifier(
        &mut self,
        start: usize,
        declared: &mut Declared,
        words: &mut TypeWords,
    ) -> Parsed<bool> {
        let name = self.cursor.peek();
        let is_followed = self.cursor.is_identifier_at(1) || self.cursor.peek_at(1) == sym::STAR;
        if let Some(named) = self.type_named(name) {
            if words.has_type() {
                return Ok(false);
            }
            let ty = inherit(declared, named);
            let ty = self.completed_enum(&ty).unwrap_or(ty);
            let is_dependent = named.device_dependent || self.declarations().is_dependent(&ty);
            words.named = Some(ty);
            self.depend(is_dependent);
            if let Some(Type::Scalar(scalar)) = words.named
                && self.cursor.text().strip_prefix("atomic_") == Some(scalar.name())
                && let Ok((_, declarations)) = self.open()
                && !declarations.atomics.contains(&scalar)
            {
                declarations.atomics.push(scalar);
            }
        } else if is_followed && matches!(self.cursor.text(), "generic" | "pipe") {
            // OpenCL C 2.0 made these keywords. Before it they are names.
            words.is_pipe |= self.cursor.text() == "pipe";
        } else if words.has_type() {
            return Ok(false);
        } else if self.cursor.text() == "typeof" && self.cursor.peek_at(1) == sym::LPAREN {
            self.cursor.advance();
            words.named = Some(inherit(declared, &self.type_in_parentheses()?));
            return Ok(true);
        } else if !is_followed && self.cursor.position > start || self.starts_untyped_function() {
            // As in `const n`, the type is `int` and this is the name.
            return Ok(false);
        } else {
            words.named = self.unknown_type()?;
        }
        self.cursor.advance();
        Ok(true)
    }
}

/// Gives `declared` the qualifiers of a typedef or the like, and returns its type.
fn inherit(declared: &mut Declared, from: &Declared) -> Type {
    declared.space = declared.space.or(from.space);
    declared.is_const |= from.is_const;
    declared.is_volatile |= from.is_volatile;
    declared.align = from.align;
    from.ty.clone()
}

fn simple_keyword(word: Word, found: &mut Specifiers, words: &mut TypeWords) {
    match word {
        Word::Typedef => found.declared.is_typedef = true,
        Word::Static => found.is_static = true,
        Word::Kernel => found.is_kernel = true,
        Word::Const => found.declared.is_const = true,
        Word::Volatile => found.declared.is_volatile = true,
        Word::Restrict => found.is_restrict = true,
        Word::Space(space) => found.declared.space = Some(space),
        Word::Access(access) => words.access = Some(access),
        Word::Void => words.named = Some(Type::Void),
        Word::Scalar(Scalar::Long) => words.longs += 1,
        Word::Scalar(Scalar::Short) => words.is_short = true,
        Word::Scalar(scalar) => words.scalar = Some(scalar),
        Word::Signed | Word::Unsigned => words.is_signed = Some(word == Word::Signed),
        Word::Complex => words.is_complex = true,
        Word::Int128 => words.is_int128 = true,
        _ => {}
    }
}
