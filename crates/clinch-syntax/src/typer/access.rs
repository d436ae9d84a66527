//! The ways to an object and to its parts: `*`, `&`, `[]`, members and swizzles.

use super::Typer;
use super::expression::Typed;
use super::types::{Class, scalar};
use crate::diagnostic::excerpt;
use crate::number::{LANES, Scalar};
use crate::spelling::closest;
use crate::syntax::{Expr, Name, Parsed, Stop};
use crate::tree::{ExprId, ExprKind, RecordDefId, TyId, TyKind};

impl Typer<'_> {
    fn target_of(&self, pointer: ExprId, at: usize) -> Parsed<TyId> {
        match self.class_of(pointer) {
            Class::Pointer(target) => Ok(target),
            _ => Err(Stop::unsure(
                at,
                format!("expected a pointer, found `{}`", self.describe(self.type_of(pointer))),
            )),
        }
    }

    pub(super) fn dereference(&mut self, written: &Expr) -> Typed {
        let pointer = self.value(written)?;
        let target = self.target_of(pointer, written.tokens.start)?;
        Ok(self.add_around(pointer, ExprKind::Deref(pointer), target))
    }

    pub(super) fn address(&mut self, written: &Expr) -> Typed {
        let target = self.expression(written)?;
        let ty = self.type_of(target);
        if self.tree[ty].space.is_none()
            || matches!(self.tree[target].kind, ExprKind::Swizzle { .. } | ExprKind::Lane { .. })
        {
            return Err(Stop::unsure(written.tokens.start, "this has no address"));
        }
        let pointer = self.pointer_to(ty);
        Ok(self.add(ExprKind::Address(target), pointer))
    }

    pub(super) fn index(&mut self, base: &Expr, written: &Expr) -> Typed {
        let at = base.tokens.start;
        let base = self.expression(base)?;
        if let Class::Vector(element, _) = self.class_of(base) {
            let index = self.value(written)?;
            self.require_step(index, written)?;
            let ty = self.part_of(self.type_of(base), scalar(element));
            return Ok(self.add(ExprKind::Lane { vector: base, index }, ty));
        }
        let (mut pointer, mut index) = (self.loaded(base, at)?, self.value(written)?);
        if matches!(self.class_of(index), Class::Pointer(_)) {
            (pointer, index) = (index, pointer);
        }
        let target = self.target_of(pointer, at)?;
        self.require_step(index, written)?;
        Ok(self.add(ExprKind::Index { pointer, index }, target))
    }

    fn require_step(&self, index: ExprId, written: &Expr) -> Parsed<()> {
        match self.is_step(index) {
            true => Ok(()),
            false => Err(Stop::unsure(written.tokens.start, "an index must be an integer")),
        }
    }

    pub(super) fn member(&mut self, written: &Expr, name: Name, is_arrow: bool) -> Typed {
        let mut whole = self.expression(written)?;
        let text = self.text(name.symbol);
        match (&self.ty(self.type_of(whole)).kind, is_arrow) {
            (TyKind::Pointer(_) | TyKind::Array(..), true) => {
                let pointer = self.loaded(whole, name.at)?;
                let target = self.target_of(pointer, name.at)?;
                whole = self.add_around(pointer, ExprKind::Deref(pointer), target);
            }
            (TyKind::Pointer(_), false) => {
                return Err(Stop::certain(
                    name.at - 1,
                    "a pointer has no fields",
                    format!("write `->{text}`, or give an index first"),
                ));
            }
            (TyKind::Record(_) | TyKind::Vector(..), true) => {
                return Err(Stop::certain(
                    name.at - 1,
                    "`->` needs a pointer",
                    format!("write `.{text}`"),
                ));
            }
            _ => {}
        }
        match self.ty(self.type_of(whole)).kind {
            TyKind::Vector(element, lanes) => self.swizzle(whole, element, lanes, name),
            TyKind::Record(_) => {
                let mut path = Vec::new();
                self.find_member(self.type_of(whole), name, &mut path)?;
                for (parent, index) in path {
                    let ty = self.part_of(self.type_of(whole), self.part_type(parent, index));
                    whole = self.add_around(
                        whole,
                        ExprKind::Member { record: whole, index: index as u32 },
                        ty,
                    );
                }
                Ok(whole)
            }
            _ => Err(Stop::unsure(
                name.at,
                format!("clinch knows no fields of `{}`", self.describe(self.type_of(whole))),
            )),
        }
    }

    /// The type of a record's member or of an array's element.
    pub(super) fn part_type(&self, parent: TyId, index: u64) -> TyId {
        match self.ty(parent).kind {
            TyKind::Record(id) => self.tree[id].members[index as usize].ty,
            TyKind::Array(element, _) => element,
            _ => parent,
        }
    }

    /// Adds each record on the way to a member, with the position taken in it, and returns its type.
    pub(super) fn find_member(
        &mut self,
        mut ty: TyId,
        name: Name,
        path: &mut Vec<(TyId, u64)>,
    ) -> Parsed<TyId> {
        while let TyKind::Record(id) = self.ty(ty).kind {
            self.depend(self.tree[id].definition.device_dependent);
            let Some(&index) = self.scope.records[id.0 as usize].members.get(&name.symbol) else {
                return Err(self.unknown_field(ty, id, name));
            };
            if self.tree[id].layout.is_none() {
                self.give_up(Stop::unsure(
                    name.at,
                    format!("the layout of `{}` is not known", self.describe(ty)),
                ));
            }
            path.push((ty, index.into()));
            let member = &self.tree[id].members[index as usize];
            ty = member.ty;
            if member.name.is_some() {
                return Ok(ty);
            }
        }
        Err(Stop::unsure(name.at, format!("clinch knows no fields of `{}`", self.describe(ty))))
    }

    fn unknown_field(&mut self, ty: TyId, id: RecordDefId, name: Name) -> Box<Stop> {
        let text = self.text(name.symbol);
        let most = if self.may_search() { usize::MAX } else { 0 };
        let fields = self.scope.records[id.0 as usize].members.iter().take(most);
        let mut fields: Vec<_> = fields.map(|(&name, &index)| (index, self.text(name))).collect();
        fields.sort_unstable();
        let fields: Vec<&str> = fields.into_iter().map(|field| field.1).collect();
        let help = match closest(text, fields.iter().copied()) {
            None if fields.is_empty() => String::new(),
            Some(similar) => format!("did you mean `{similar}`?"),
            None => excerpt(&format!("its fields are `{}`", fields.join("`, `"))),
        };
        let ty = self.value_type(ty);
        let mut stop =
            Stop::certain(name.at, format!("`{}` has no field `{text}`", self.describe(ty)), help);
        stop.is_certain = self.tree[id].problem.is_none() && !self.may_be_defined_later(name);
        stop
    }

    fn swizzle(&mut self, vector: ExprId, element: Scalar, count: u8, name: Name) -> Typed {
        let text = self.text(name.symbol);
        let Some(lanes) = swizzled_lanes(text, count) else {
            let help = match count {
                ..=4 => format!(
                    "its components are `{}`",
                    ["x", "y", "z", "w"][..count.into()].join("`, `")
                ),
                _ => format!("its components are `s0` to `s{:x}`", count - 1),
            };
            let mut stop = Stop::certain(
                name.at,
                format!("`{}{count}` has no component `{text}`", element.name()),
                help,
            );
            stop.is_certain = !self.may_be_defined_later(name);
            return Err(stop);
        };
        let part = self.vector(element, lanes.len() as u8);
        let ty = self.part_of(self.type_of(vector), part);
        Ok(self.add(ExprKind::Swizzle { vector, name: name.symbol, lanes }, ty))
    }
}

fn swizzled_lanes(text: &str, count: u8) -> Option<Box<[u8]>> {
    let half = count.div_ceil(2);
    let named = |letters: &str| {
        text.chars().map(|letter| Some(letters.find(letter)? as u8)).collect::<Option<Box<[u8]>>>()
    };
    let lanes = match text.as_bytes() {
        b"lo" => return Some((0..half).collect()),
        b"hi" => return Some((half..2 * half).collect()),
        b"even" => return Some((0..half).map(|lane| 2 * lane).collect()),
        b"odd" => return Some((0..half).map(|lane| 2 * lane + 1).collect()),
        [b's' | b'S', ..] => {
            text[1..].chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect()
        }
        _ => named("xyzw").or_else(|| named("rgba")),
    }?;
    let is_possible =
        lanes.len() == 1 || LANES.iter().any(|&length| usize::from(length) == lanes.len());
    (is_possible && lanes.iter().all(|&lane| lane < count)).then_some(lanes)
}
