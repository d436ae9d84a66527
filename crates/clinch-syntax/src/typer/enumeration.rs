//! Enums.

use super::Typer;
use super::scope::{Entity, Tag};
use crate::number::Scalar;
use crate::number::arithmetic::fits;
use crate::syntax::{Enum, Expr, Name, Specifiers};
use crate::tree::{Alias, EnumDef, EnumDefId, Ty, TyId, TyKind};

const UNKNOWN_VALUES: &str = "an enum whose values are not known";

impl Typer<'_> {
    pub(super) fn enumeration(&mut self, item: &Enum, specifiers: &Specifiers) -> TyId {
        let uses = self.dependent_uses;
        let known = self.known_tag(&item.head, item.constants.is_some());
        let Some(constants) = &item.constants else {
            return match (known, item.head.tag) {
                (Some(Tag::Enum(id)), _) => self.enum_type(id),
                (None, Some(tag)) => self.opaque(&format!("enum {}", self.text(tag.symbol))),
                _ => self.opaque(UNKNOWN_VALUES),
            };
        };
        if self.faults.is_none() {
            return self.undefinable(&item.head);
        }
        if known.is_some() {
            self.report_second_tag(&item.head);
        }
        let values = self.enumerators(constants, item.head.tokens.start, uses);
        let repr = self.repr(item, values.as_deref());
        let meaning = match repr.zip(values) {
            Some((repr, values)) => {
                self.retype_enumerators(&values, repr, item.repr.is_some());
                self.tree.enums.push(EnumDef {
                    repr,
                    constants: values
                        .into_iter()
                        .map(|(name, value)| (name.symbol, value))
                        .collect(),
                    definition: self.definition(&item.head, specifiers, uses),
                    location: self.tag_place(&item.head),
                });
                Tag::Enum(EnumDefId(self.tree.enums.len() as u32 - 1))
            }
            None => Tag::UnknownEnum,
        };
        if let Some(tag) = item.head.tag {
            self.scope.tags.set(tag.symbol, self.binding(tag, meaning));
        }
        match meaning {
            Tag::Enum(id) => self.enum_type(id),
            _ => self.opaque(UNKNOWN_VALUES),
        }
    }

    fn enum_type(&mut self, id: EnumDefId) -> TyId {
        self.intern(Ty {
            alias: Some(Alias::Enum(id)),
            ..Ty::plain(TyKind::Scalar(self.tree[id].repr))
        })
    }

    /// The enum that has been defined since a typedef gave `ty` as its tag alone.
    pub(super) fn completed_enum(&mut self, ty: TyId) -> Option<TyId> {
        let TyKind::Opaque(name) = &self.ty(ty).kind else {
            return None;
        };
        let tag = self.input.names.find(name.strip_prefix("enum ")?)?;
        let Tag::Enum(id) = self.scope.tags.get(tag, self.horizon)?.meaning else {
            return None;
        };
        let completed = self.enum_type(id);
        Some(self.part_of(ty, completed))
    }

    /// Declares the constants, and returns them if every value is known.
    fn enumerators(
        &mut self,
        constants: &[(Name, Option<Box<Expr>>)],
        start: usize,
        uses: usize,
    ) -> Option<Vec<(Name, i128)>> {
        let mut values = Some(Vec::new());
        let mut next = Some(0);
        for (name, written) in constants {
            let number = written.as_ref().map_or(next, |value| self.integer(value));
            let end = written.as_ref().map_or(name.at + 1, |value| value.tokens.end);
            if self.redeclared(name.symbol).is_some() {
                self.report_at(
                    name.at,
                    format!("`{}` is declared twice", self.text(name.symbol)),
                    "",
                );
            }
            let value = number.and_then(|number| {
                let types = [Scalar::Int, Scalar::Uint, Scalar::Long, Scalar::Ulong];
                Some((number as u64, types.into_iter().find(|&scalar| fits(number, scalar))?))
            });
            let is_dependent = self.is_dependent_since(uses, &(start..end));
            self.declare(*name, Entity::Constant { value, is_dependent });
            match (&mut values, number) {
                (Some(values), Some(number)) => values.push((*name, number)),
                _ => values = None,
            }
            next = number.map(|number| number + 1);
        }
        values
    }

    /// After the `}`, a constant has the enum's type if that is fixed, or if `int` cannot hold it.
    fn retype_enumerators(&mut self, values: &[(Name, i128)], repr: Scalar, is_fixed: bool) {
        for &(name, number) in values.iter().filter(|value| is_fixed || !fits(value.1, Scalar::Int))
        {
            if let Some(Entity::Constant { is_dependent, .. }) = self.entity(name.symbol) {
                self.declare(
                    name,
                    Entity::Constant { value: Some((number as u64, repr)), is_dependent },
                );
            }
        }
    }

    /// Unless it is written, the type is unsigned if no value is negative, and at least as wide as
    /// `int` if the enum is not packed.
    fn repr(&mut self, item: &Enum, values: Option<&[(Name, i128)]>) -> Option<Scalar> {
        use Scalar::*;
        let effects = self.attributes(&item.head.attributes, &mut Vec::new());
        let fixed = item.repr.as_ref().map(|written| self.specifiers(written).ty);
        let values = values.filter(|_| effects.unknown.is_none())?;
        let is_allowed = |&scalar: &Scalar| match fixed {
            Some(ty) => {
                self.tree[ty].kind == TyKind::Scalar(scalar) && self.tree[ty].alias.is_none()
            }
            None => effects.packing.is_packed || scalar.size() >= 4,
        };
        let mut allowed =
            [Uchar, Char, Ushort, Short, Uint, Int, Ulong, Long].into_iter().filter(is_allowed);
        let repr = allowed.find(|&scalar| values.iter().all(|value| fits(value.1, scalar)))?;
        // An enum that is aligned unlike its integer has no counterpart on the host.
        effects.packing.align.is_none_or(|align| align == repr.size()).then_some(repr)
    }
}
