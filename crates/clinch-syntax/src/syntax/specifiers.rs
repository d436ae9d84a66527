//! Declaration specifiers: everything before the first declarator.

use super::vocabulary::{AddressSpace, Meaning, Word};
use super::{Base, Name, Parsed, Parser, Specifiers};
use crate::number::Scalar;
use crate::symbol::sym;

/// The words that make up a type, which may come in any order.
#[derive(Default)]
struct TypeWords {
    named: Option<Base>,
    scalar: Option<Scalar>,
    longs: usize,
    is_short: bool,
    is_signed: Option<bool>,
    exotic: Option<&'static str>,
}

impl TypeWords {
    fn has_modifier(&self) -> bool {
        self.longs > 0
            || self.is_short
            || self.is_signed.is_some()
            || self.exotic == Some("__int128")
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

    fn into_base(self) -> Base {
        use Scalar::*;
        let (is_unsigned, has_modifier) = (self.is_signed == Some(false), self.has_modifier());
        let integer = |size| Base::Scalar(Scalar::integer(size, !is_unsigned));
        match (self.exotic, self.named, self.scalar.unwrap_or(Int), self.longs, self.is_short) {
            (Some("__int128"), ..) if is_unsigned => Base::Exotic("unsigned __int128"),
            (Some(name), ..) => Base::Exotic(name),
            (_, Some(named), ..) => named,
            (.., Char, 0, false) => integer(1),
            (.., Int, 0, true) => integer(2),
            (.., Int, 0, false) => integer(4),
            (.., Int, 1, false) => integer(8),
            (.., Int, 2, false) if is_unsigned => Base::Exotic("unsigned long long"),
            (.., Int, 2, false) => Base::Exotic("long long"),
            (.., Double, 1, false) => Base::Exotic("long double"),
            _ if has_modifier => Base::Invalid,
            (_, _, scalar, ..) => Base::Scalar(scalar),
        }
    }
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Box<Specifiers>> {
        self.nested(Self::specifier_list)
    }

    fn specifier_list(&mut self) -> Parsed<Box<Specifiers>> {
        let mut found = Box::<Specifiers>::default();
        found.tokens.start = self.position;
        let mut words = TypeWords::default();
        loop {
            let is_read = match self.word() {
                Some(word) if words.excludes(word) => false,
                Some(Word::Kernel | Word::Typedef) if self.follows_definition() => false,
                Some(word) => self.keyword(word, &mut found, &mut words)?,
                None if !self.is_identifier_at(0) => false,
                None => self.named_specifier(&mut found, &mut words)?,
            };
            if !is_read {
                break;
            }
        }
        if self.position == found.tokens.start && !self.starts_untyped_function() {
            return Err(self.expected("a type"));
        }
        found.tokens.end = self.position;
        found.base = words.into_base();
        Ok(found)
    }

    /// Whether a declaration starts here as `name(type …`, which old compilers take to return `int`.
    fn starts_untyped_function(&self) -> bool {
        self.start == Some(self.position)
            && self.is_identifier_at(0)
            && self.peek_at(1) == sym::LPAREN
            && self.is_specifier_at(2)
            && !matches!(self.peek_at(3), sym::COMMA | sym::RPAREN)
    }

    /// Whether the last token, within this declaration, was a `}` at the end of its line.
    fn follows_definition(&self) -> bool {
        self.start.is_some_and(|start| start < self.position)
            && self.tokens[self.position - 1].text == sym::RBRACE
            && self.tokens[self.position].starts_line()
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
            Word::Struct | Word::Union => words.named = Some(self.record(word == Word::Union)?),
            Word::Enum => words.named = Some(self.enumeration()?),
            Word::Typeof if self.peek_at(1) == sym::LPAREN => words.named = Some(self.type_of()?),
            Word::Extension => self.position += 1,
            _ if !word.is_specifier() => return Ok(false),
            _ => {
                simple_keyword(word, found, words);
                self.position += 1;
            }
        }
        Ok(true)
    }

    fn type_of(&mut self) -> Parsed<Base> {
        self.position += 2;
        let operand = self.type_or_expression()?;
        self.expect(sym::RPAREN)?;
        Ok(Base::TypeOf(operand))
    }

    /// Reads an identifier that is no keyword, if it is a specifier.
    fn named_specifier(&mut self, found: &mut Specifiers, words: &mut TypeWords) -> Parsed<bool> {
        let name = Name { symbol: self.peek(), at: self.position };
        let is_followed = self.is_identifier_at(1) || matches!(self.peek_at(1), sym::STAR);
        match (self.meaning_at(0), name.symbol) {
            // OpenCL C 2.0 made these keywords. Before it they are names.
            (Meaning::Undeclared, sym::GENERIC) if is_followed => {
                found.qualifiers.space = Some(AddressSpace::Generic)
            }
            (Meaning::Undeclared, sym::PIPE_WORD) if is_followed => found.is_pipe = true,
            _ if words.has_type() => return Ok(false),
            (Meaning::Type { .. }, _) => words.named = Some(Base::Named(name)),
            (_, sym::TYPEOF) if self.peek_at(1) == sym::LPAREN => {
                words.named = Some(self.type_of()?);
                return Ok(true);
            }
            // As in `const n`, the type is `int` and this is the name.
            _ if !is_followed && name.at > found.tokens.start => return Ok(false),
            _ if self.starts_untyped_function() => return Ok(false),
            _ => {
                found.unknown_names.push(name);
                if self.peek_at(1) == sym::LPAREN && self.start == Some(name.at) {
                    // What an undefined macro's arguments are is anybody's guess.
                    self.position += 1;
                    return self.skip_parentheses().map(|_| true);
                }
                if !self.is_specifier_at(1) {
                    words.named = Some(Base::Unknown(name));
                }
            }
        }
        self.position += 1;
        Ok(true)
    }
}

fn simple_keyword(word: Word, found: &mut Specifiers, words: &mut TypeWords) {
    match word {
        Word::Typedef => found.is_typedef = true,
        Word::Static => found.is_static = true,
        Word::Extern => found.is_extern = true,
        Word::Inline => found.is_inline = true,
        Word::Kernel => found.is_kernel = true,
        Word::Access(access) => found.access = Some(access),
        Word::Void => words.named = Some(Base::Void),
        Word::Scalar(Scalar::Long) => words.longs += 1,
        Word::Scalar(Scalar::Short) => words.is_short = true,
        Word::Scalar(scalar) => words.scalar = Some(scalar),
        Word::Signed | Word::Unsigned => words.is_signed = Some(word == Word::Signed),
        Word::Complex => words.exotic = Some("_Complex"),
        Word::Int128 => words.exotic = Some("__int128"),
        _ => drop(found.qualifiers.add(word)),
    }
}
