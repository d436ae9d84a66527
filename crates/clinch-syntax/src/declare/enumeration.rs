//! Enums.

use super::attributes::Attributes;
use super::parser::Parser;
use super::record::Head;
use super::scope::{Entity, Tag};
use super::{Declared, Value};
use crate::constant::{Parsed, fits};
use crate::symbol::{Symbol, sym};
use crate::{Enum, EnumId, Scalar, Type};

impl Parser<'_> {
    /// Reads what follows `enum`.
    pub fn enumeration(&mut self) -> Parsed<Type> {
        let mut head = self.head()?;
        let mut fixed = None;
        if self.cursor.peek() == sym::COLON && self.starts_type(self.cursor.peek_at(1)) {
            self.cursor.advance();
            fixed = Some(self.specifiers()?.declared.ty);
        }
        if self.cursor.peek() != sym::LBRACE {
            return Ok(match head.known {
                Some(Tag::Enum(id)) => Type::Enum(id),
                Some(_) => unknown_enum(),
                None => Type::Opaque(format!("enum {}", head.tag.map_or("", |t| self.text(t.0)))),
            });
        }
        if self.is_query() {
            return self.unnamed_type();
        }
        if head.known.is_some() {
            self.report_second_tag(&head);
        }
        let variants = self.enumerators(head.reads)?;
        self.attributes(&mut head.attributes)?;
        self.add_enum(&head, variants, fixed)
    }

    /// The enum that has been defined since a typedef gave `ty` as its tag alone.
    pub fn completed_enum(&self, ty: &Type) -> Option<Type> {
        let Type::Opaque(name) = ty else {
            return None;
        };
        let tag = self.cursor.names.find(name.strip_prefix("enum ")?)?;
        match self.scope().tags.get(tag)? {
            (Tag::Enum(id), position) if position < self.horizon => Some(Type::Enum(id)),
            _ => None,
        }
    }

    /// Declares the constants in braces, and returns them if every value is known.
    fn enumerators(&mut self, reads: usize) -> Parsed<Option<Vec<(String, i128)>>> {
        let open = self.cursor.position;
        self.cursor.advance();
        let mut variants = Some(Vec::new());
        let mut next = Some(0);
        while !self.cursor.eat(sym::RBRACE) {
            let (name, at) =
                self.name()?.ok_or_else(|| self.cursor.expected("a constant's name"))?;
            self.attributes(&mut Attributes::default())?;
            let number = if self.cursor.eat(sym::ASSIGN) { self.integer() } else { next };
            let is_dependent = self.cursor.dependent_reads > reads || self.has_gap(open..at + 1);
            self.declare_enumerator(name, at, number, is_dependent)?;
            match (&mut variants, number) {
                (Some(variants), Some(number)) => {
                    variants.push((self.text(name).to_owned(), number))
                }
                _ => variants = None,
            }
            next = number.map(|number| number + 1);
            if !self.cursor.eat(sym::COMMA) && self.cursor.peek() != sym::RBRACE {
                return Err(self.cursor.expected("`,` or `}`"));
            }
        }
        Ok(variants)
    }

    fn declare_enumerator(
        &mut self,
        name: Symbol,
        at: usize,
        number: Option<i128>,
        device_dependent: bool,
    ) -> Parsed<()> {
        if matches!(self.scope().lookup(name, usize::MAX), Some((_, Some(_)))) {
            self.report_at(at, format!("`{}` is declared twice", self.text(name)), "");
        }
        let value = number.and_then(|number| {
            let types = [Scalar::Int, Scalar::Uint, Scalar::Long, Scalar::Ulong];
            let scalar = types.into_iter().find(|&scalar| fits(number, scalar))?;
            Some(Value { device_dependent, ..Value::integer(number, scalar) })
        });
        let ty = value.map_or_else(unknown_enum, |value| Type::Scalar(value.scalar));
        let entity = Entity::Object(Declared::plain(ty), value);
        self.open()?.1.scope.declare(name, entity, Some(at));
        Ok(())
    }

    /// After the `}`, a constant has the enum's type if that is fixed, or if `int` cannot hold it.
    fn retype_enumerators(
        &mut self,
        variants: &[(String, i128)],
        repr: Scalar,
        is_fixed: bool,
    ) -> Parsed<()> {
        let names = self.cursor.names;
        let scope = &mut self.open()?.1.scope;
        for (name, _) in variants.iter().filter(|v| is_fixed || !fits(v.1, Scalar::Int)) {
            if let Some(Entity::Object(declared, Some(value))) =
                names.find(name).and_then(|name| scope.entity_mut(name))
            {
                (declared.ty, value.scalar) = (Type::Scalar(repr), repr);
            }
        }
        Ok(())
    }

    fn add_enum(
        &mut self,
        head: &Head,
        variants: Option<Vec<(String, i128)>>,
        fixed: Option<Type>,
    ) -> Parsed<Type> {
        let is_fixed = fixed.is_some();
        let repr = match fixed {
            _ if head.attributes.unknown.is_some() => None,
            Some(Type::Scalar(scalar)) => {
                Some(scalar).filter(|&s| !s.is_float() && s != Scalar::Bool)
            }
            Some(_) => None,
            None => variants.as_ref().and_then(|all| smallest_repr(all, head.attributes.is_packed)),
        };
        // An enum that is aligned unlike its integer has no counterpart on the host.
        let repr =
            repr.filter(|repr| head.attributes.align.is_none_or(|align| align == repr.size()));
        let variants =
            variants.filter(|all| repr.is_some_and(|repr| all.iter().all(|v| fits(v.1, repr))));
        if let Some((repr, variants)) = repr.zip(variants.as_ref()) {
            self.retype_enumerators(variants, repr, is_fixed)?;
        }
        let tag = head.tag.filter(|_| !self.is_in_params);
        let name = head.tag.map_or("", |(name, _)| self.text(name));
        let (presence, doc) = (self.presence(head), self.type_doc(head));
        let location = self.place(head.tag.map_or(head.start, |(_, at)| at));
        let (interface, declarations) = self.open()?;
        let (meaning, ty) = match repr.zip(variants) {
            Some((repr, variants)) => {
                let id = EnumId(interface.enums.len());
                let spelling = tag.map(|_| format!("enum {name}"));
                interface.enums.push(Enum {
                    name: name.to_owned(),
                    spelling,
                    repr,
                    variants,
                    doc,
                    location,
                });
                declarations.enums.push(presence);
                (Tag::Enum(id), Type::Enum(id))
            }
            None => (Tag::UnknownEnum, unknown_enum()),
        };
        if let Some((name, at)) = tag {
            *declarations.scope.tags.entry(name) = Some((meaning, at));
        }
        Ok(ty)
    }
}

fn unknown_enum() -> Type {
    Type::Opaque("an enum whose values are not known".to_owned())
}

/// Unsigned unless a value is negative, and at least as wide as `int` unless the enum is packed.
fn smallest_repr(variants: &[(String, i128)], is_packed: bool) -> Option<Scalar> {
    use Scalar::*;
    let values = || variants.iter().map(|variant| variant.1);
    let (least, greatest) = (values().min().unwrap_or(0), values().max().unwrap_or(0));
    let rising = [Uchar, Char, Ushort, Short, Uint, Int, Ulong, Long];
    let allowed = rising.into_iter().filter(|scalar| is_packed || scalar.size() >= 4);
    allowed.into_iter().find(|&scalar| fits(least, scalar) && fits(greatest, scalar))
}
