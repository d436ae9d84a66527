//! Initializers: which part of an object each value fills, where braces may be left out.

use super::Typer;
use super::expression::Typed;
use super::types::Class;
use crate::syntax::{self, Expr, ExprKind as Written, Parsed, Stop};
use crate::tree::{Designator, ExprId, ExprKind, Initializer, TyId, TyKind};

/// The way from an object to one of its parts: each aggregate, with the position taken in it.
type Path = Vec<(TyId, u64)>;

impl Typer<'_> {
    /// A list for an array of no given length has the length in its type.
    pub(super) fn initializer(&mut self, written: &Expr, ty: TyId) -> Typed {
        let Written::List(items) = &written.kind else {
            let value = self.expression(written)?;
            return self.filling(value, ty, written.tokens.start);
        };
        let (uses, ty) = (self.dependent_uses, self.value_type(ty));
        self.descend(2, written.tokens.start);
        let (items, length) = match self.ty(ty).kind {
            TyKind::Array(..) | TyKind::Record(_) => self.aggregate(items, ty)?,
            _ => (self.braced(items, ty)?, 0),
        };
        self.depth -= 2;
        let ty = match self.ty(ty).kind {
            TyKind::Array(element, None) => self.array_of(element, Some(length)),
            _ => ty,
        };
        let id = self.add(ExprKind::List(items.into()), ty);
        self.locate(id, &written.tokens, uses);
        Ok(id)
    }

    /// Whether `value` is a string, and `ty` an array that it can fill.
    fn is_text_for(&self, value: ExprId, ty: TyId) -> bool {
        matches!(self.ty(ty).kind, TyKind::Array(element, _)
            if matches!(self.class(element), Class::Scalar(scalar) if scalar.size() == 1))
            && matches!(self.tree[value].kind, ExprKind::String(_))
    }

    fn filling(&mut self, value: ExprId, ty: TyId, at: usize) -> Typed {
        if self.is_text_for(value, ty) {
            return Ok(value);
        }
        let value = self.loaded(value, at)?;
        self.convert_assigned(value, ty, at)
    }

    /// The values in braces for a scalar or a vector.
    fn braced(&mut self, written: &[syntax::Initializer], ty: TyId) -> Parsed<Vec<Initializer>> {
        let mut items = Vec::new();
        for syntax::Initializer { designators, value } in written {
            let value = match self.class(ty) {
                Class::Vector(element, _) if designators.is_empty() => {
                    self.lanes(value, element)?
                }
                _ if designators.is_empty() && items.is_empty() => self.initializer(value, ty)?,
                _ => {
                    return Err(Stop::unsure(
                        value.tokens.start,
                        format!("this is no part of `{}`", self.describe(ty)),
                    ));
                }
            };
            items.push(Initializer { designators: Box::default(), value });
        }
        Ok(items)
    }

    /// Returns the values, and one more than the last position that they fill.
    fn aggregate(
        &mut self,
        written: &[syntax::Initializer],
        ty: TyId,
    ) -> Parsed<(Vec<Initializer>, u64)> {
        let (mut items, mut length) = (Vec::with_capacity(written.len()), 0);
        let mut path: Path = vec![(ty, 0)];
        for syntax::Initializer { designators: named, value } in written {
            let mut designators = Vec::new();
            if !named.is_empty() {
                path.clear();
                let mut part = ty;
                for designator in named {
                    designators.push(self.designate(designator, &mut part, &mut path)?);
                }
            }
            // Compilers drop the values that find no room.
            let Some(part) = self.next_part(&mut path) else { continue };
            let value = match &value.kind {
                Written::List(_) => self.initializer(value, part)?,
                _ => {
                    let typed = self.expression(value)?;
                    if items.is_empty() && named.is_empty() && self.is_text_for(typed, ty) {
                        let &TyKind::Array(_, length) = self.tree.kind_of(typed) else { continue };
                        return Ok((
                            vec![Initializer { designators: Box::default(), value: typed }],
                            length.unwrap_or(0),
                        ));
                    }
                    let part = self.enter(part, typed, &mut path, value.tokens.start)?;
                    self.filling(typed, part, value.tokens.start)?
                }
            };
            items.push(Initializer { designators: designators.into(), value });
            length = length.max(path[0].1.saturating_add(1));
            self.advance(&mut path);
        }
        Ok((items, length))
    }

    fn part_count(&self, ty: TyId) -> u64 {
        match self.ty(ty).kind {
            TyKind::Array(_, length) => length.unwrap_or(u64::MAX),
            TyKind::Record(id) => self.tree[id].members.len() as u64,
            _ => 0,
        }
    }

    /// Moves past the part that was filled. One member fills a union.
    fn advance(&self, path: &mut Path) {
        if let [.., (parent, index)] = path.as_mut_slice() {
            let is_union =
                matches!(self.ty(*parent).kind, TyKind::Record(id) if self.tree[id].is_union);
            *index = if is_union { u64::MAX } else { index.saturating_add(1) };
        }
    }

    /// Leaves the aggregates that are full, and returns the type of the next part.
    fn next_part(&self, path: &mut Path) -> Option<TyId> {
        while let [.., (parent, index)] = *path.as_slice() {
            if index < self.part_count(parent) {
                return Some(self.part_type(parent, index));
            }
            path.pop();
            self.advance(path);
        }
        None
    }

    /// Enters the aggregates whose braces are left out, down to the part that `value` fills.
    fn enter(&self, mut part: TyId, value: ExprId, path: &mut Path, at: usize) -> Parsed<TyId> {
        while let kind @ (TyKind::Array(..) | TyKind::Record(_)) = &self.ty(part).kind {
            if self.is_text_for(value, part)
                || matches!(kind, TyKind::Record(_)) && kind == self.tree.kind_of(value)
            {
                break;
            }
            if self.part_count(part) == 0
                || *self.tree.kind_of(value) == TyKind::Unknown && matches!(kind, TyKind::Record(_))
            {
                return Err(Stop::unsure(
                    at,
                    "clinch cannot tell which part this fills: add braces",
                ));
            }
            path.push((part, 0));
            part = self.part_type(part, 0);
        }
        Ok(part)
    }

    /// Follows one designator from `part`, which it updates, and adds its steps to `path`.
    pub(super) fn designate(
        &mut self,
        written: &syntax::Designator,
        part: &mut TyId,
        path: &mut Path,
    ) -> Parsed<Designator> {
        let (first, last) = match written {
            &syntax::Designator::Member(name) => {
                *part = self.find_member(*part, name, path)?;
                return Ok(Designator::Member(name.symbol));
            }
            syntax::Designator::Index(first, last) => (first, last),
        };
        let unknown =
            || Stop::unsure(first.tokens.start, "clinch cannot tell which element this is");
        let TyKind::Array(element, _) = self.ty(*part).kind else {
            return Err(unknown());
        };
        let mut position = |index| {
            self.integer(index).and_then(|index| u64::try_from(index).ok()).ok_or_else(unknown)
        };
        let (first, last) = (position(first)?, last.as_deref().map(position).transpose()?);
        path.push((*part, last.unwrap_or(first)));
        *part = element;
        Ok(last.map_or(Designator::Index(first), |last| Designator::Range(first, last)))
    }
}
