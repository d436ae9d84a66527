//! Operators on values, and assignments.

use super::Typer;
use super::expression::Typed;
use super::types::{Class, INT, UNKNOWN, VOID, scalar};
use crate::diagnostic::excerpt;
use crate::number::arithmetic::{common_type, promoted};
use crate::number::{BinaryOp, Scalar, UnaryOp};
use crate::syntax::{Expr, Link, Parsed, Stop};
use crate::tree::{AddressSpace, ExprId, ExprKind, TyId, TyKind};

impl Typer<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, written: &Expr) -> Typed {
        let mut operand = self.value(written)?;
        let ty = match (op, self.class_of(operand)) {
            (_, Class::Foreign) => UNKNOWN,
            (UnaryOp::Not, Class::Scalar(_) | Class::Pointer(_)) => INT,
            (UnaryOp::Not, _) => self.truth_type(self.type_of(operand)),
            (_, Class::Scalar(_) | Class::Vector(..)) => {
                operand = self.promoted(operand);
                self.type_of(operand)
            }
            _ => return Err(self.unfit(op.text(), self.type_of(operand), written.tokens.start)),
        };
        Ok(self.add(ExprKind::Unary(op, operand), ty))
    }

    fn unfit(&self, op: &str, ty: TyId, at: usize) -> Box<Stop> {
        Stop::unsure(at, format!("`{op}` cannot be applied to `{}` here", self.describe(ty)))
    }

    /// What comparing two values of this type gives.
    pub(super) fn truth_type(&mut self, ty: TyId) -> TyId {
        match self.class(ty) {
            Class::Vector(element, lanes) => {
                self.vector(Scalar::integer(element.size(), true), lanes)
            }
            Class::Scalar(_) | Class::Pointer(_) => INT,
            Class::Foreign | Class::Other => UNKNOWN,
        }
    }

    pub(super) fn chain(&mut self, first: &Expr, links: &[Link]) -> Typed {
        let uses = self.dependent_uses;
        self.descend(links.len(), first.tokens.start);
        let mut left = self.value(first)?;
        let mut rest = links;
        while let [Link { op, at, operand }, later @ ..] = rest {
            let right = self.value(operand)?;
            left = self.binary(*op, left, right, *at)?;
            if !later.is_empty() {
                self.locate(left, &(first.tokens.start..operand.tokens.end), uses);
            }
            rest = later;
        }
        self.depth -= links.len();
        Ok(left)
    }

    pub(super) fn commas(&mut self, operands: &[Expr]) -> Typed {
        let (uses, start) = (self.dependent_uses, operands[0].tokens.start);
        self.descend(operands.len(), start);
        let mut left = self.value(&operands[0])?;
        for operand in &operands[1..] {
            let right = self.value(operand)?;
            left = self.add(ExprKind::Comma(left, right), self.type_of(right));
            self.locate(left, &(start..operand.tokens.end), uses);
        }
        self.depth -= operands.len();
        Ok(left)
    }

    fn binary(&mut self, op: BinaryOp, mut left: ExprId, mut right: ExprId, at: usize) -> Typed {
        let ty = match (self.class_of(left), self.class_of(right)) {
            (Class::Scalar(_) | Class::Pointer(_), Class::Scalar(_) | Class::Pointer(_))
                if op.is_logical() =>
            {
                INT
            }
            (Class::Pointer(_), _) | (_, Class::Pointer(_)) => {
                self.on_pointers(op, &mut left, &mut right, at)?
            }
            (Class::Foreign, _) | (_, Class::Foreign) => UNKNOWN,
            _ => {
                let within =
                    self.operation_type(op, self.type_of(left), self.type_of(right), at)?;
                left = self.convert(left, within, at)?;
                right = if op.is_shift() {
                    self.promoted(right)
                } else {
                    self.convert(right, within, at)?
                };
                if op.is_comparison() || op.is_logical() { self.truth_type(within) } else { within }
            }
        };
        Ok(self.add(ExprKind::Binary(op, left, right), ty))
    }

    /// The type that an operator on scalars or vectors works in.
    fn operation_type(&mut self, op: BinaryOp, left: TyId, right: TyId, at: usize) -> Parsed<TyId> {
        let (ty, element) = match (self.class(left), self.class(right)) {
            (Class::Scalar(a), Class::Scalar(b)) if op.is_shift() && !b.is_float() => {
                (scalar(promoted(a)), a)
            }
            (Class::Scalar(a), Class::Scalar(b)) => (scalar(common_type(a, b)), common_type(a, b)),
            (Class::Vector(element, _), Class::Scalar(_)) => (left, element),
            (Class::Vector(element, a), Class::Vector(_, b))
                if left == right || op.is_shift() && a == b =>
            {
                (left, element)
            }
            (Class::Scalar(_), Class::Vector(element, _)) if !op.is_shift() => (right, element),
            (Class::Other, _) => return Err(self.unfit(op.text(), left, at)),
            _ => return Err(self.unfit(op.text(), right, at)),
        };
        let needs_integers = op.is_shift()
            || matches!(op, BinaryOp::Rem | BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor);
        if needs_integers && element.is_float() {
            return Err(self.unfit(op.text(), ty, at));
        }
        Ok(ty)
    }

    /// Whether a value can be an index or a pointer's step.
    pub(super) fn is_step(&self, value: ExprId) -> bool {
        match self.class_of(value) {
            Class::Scalar(scalar) => !scalar.is_float(),
            class => class == Class::Foreign,
        }
    }

    fn on_pointers(
        &mut self,
        op: BinaryOp,
        left: &mut ExprId,
        right: &mut ExprId,
        at: usize,
    ) -> Parsed<TyId> {
        match op {
            BinaryOp::Add | BinaryOp::Sub if self.is_step(*right) => return Ok(self.type_of(*left)),
            BinaryOp::Add if self.is_step(*left) => return Ok(self.type_of(*right)),
            BinaryOp::And | BinaryOp::Or => return Ok(UNKNOWN),
            BinaryOp::Sub if !self.is_step(*left) => {}
            _ if op.is_comparison() => {}
            _ => return Err(self.unfit(op.text(), self.type_of(*left), at)),
        }
        let common = self.common_pointer(*left, *right, at)?;
        (*left, *right) = (self.convert(*left, common, at)?, self.convert(*right, common, at)?);
        Ok(if op == BinaryOp::Sub { self.address_sized(true) } else { INT })
    }

    /// The type that two values meet in, at least one of which is a pointer.
    fn common_pointer(&mut self, left: ExprId, right: ExprId, at: usize) -> Parsed<TyId> {
        let (first, second) = match (self.class_of(left), self.class_of(right)) {
            (Class::Pointer(_), _) if self.is_null(right) => return Ok(self.type_of(left)),
            (_, Class::Pointer(_)) if self.is_null(left) => return Ok(self.type_of(right)),
            (Class::Pointer(first), Class::Pointer(second)) => (first, second),
            (Class::Pointer(_), _) => return Ok(self.type_of(left)),
            _ => return Ok(self.type_of(right)),
        };
        let (a, b) = (self.tree[first].clone(), self.tree[second].clone());
        let space = match (a.space, b.space) {
            (a, b) if a == b => a,
            (generic @ Some(AddressSpace::Generic), _)
            | (_, generic @ Some(AddressSpace::Generic)) => generic,
            _ => return Err(Stop::unsure(at, "these pointers are in different address spaces")),
        };
        let target = if self.value_type(first) == self.value_type(second) { first } else { VOID };
        let target =
            self.qualified(target, space, a.is_const || b.is_const, a.is_volatile || b.is_volatile);
        Ok(self.pointer_to(target))
    }

    pub(super) fn conditional(&mut self, condition: &Expr, yes: Option<&Expr>, no: &Expr) -> Typed {
        let at = no.tokens.start;
        let condition = self.value(condition)?;
        let yes = yes.map(|yes| self.value(yes)).transpose()?;
        let no = self.value(no)?;
        let ty = self.choice_type(condition, yes.unwrap_or(condition), no, at)?;
        let mut chosen =
            |value| if ty == UNKNOWN { Ok(value) } else { self.convert(value, ty, at) };
        let (yes, no) = (yes.map(&mut chosen).transpose()?, chosen(no)?);
        Ok(self.add(ExprKind::Conditional { condition, yes, no }, ty))
    }

    fn choice_type(
        &mut self,
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
        at: usize,
    ) -> Parsed<TyId> {
        let (first, second) = (self.type_of(yes), self.type_of(no));
        Ok(match (self.class_of(condition), self.class(first), self.class(second)) {
            _ if first == VOID || second == VOID => VOID,
            (_, Class::Pointer(_), _) | (_, _, Class::Pointer(_)) => {
                self.common_pointer(yes, no, at)?
            }
            // A vector condition makes vectors of scalars, without promoting them.
            (Class::Vector(_, lanes), Class::Scalar(a), Class::Scalar(b)) => {
                self.vector(if a as u8 > b as u8 { a } else { b }, lanes)
            }
            (Class::Foreign, Class::Scalar(_), Class::Scalar(_)) => UNKNOWN,
            (_, Class::Foreign | Class::Other, _) if first == second => first,
            (_, Class::Foreign, _) | (_, _, Class::Foreign) => UNKNOWN,
            _ => self.operation_type(BinaryOp::Add, first, second, at)?,
        })
    }

    /// Types an lvalue that is about to be written.
    pub(super) fn writable(&mut self, written: &Expr) -> Typed {
        let target = self.expression(written)?;
        let (ty, at) = (self.ty(self.type_of(target)), written.tokens.start);
        if matches!(
            (&ty.kind, ty.space),
            (_, None) | (TyKind::Array(..) | TyKind::Void | TyKind::Atomic(..), _)
        ) {
            return Err(Stop::unsure(at, "this cannot be assigned to"));
        }
        let is_constant = matches!(ty.space, Some(AddressSpace::Constant));
        if !ty.is_const && !is_constant || self.is_in_bundle(target) {
            return Ok(target);
        }
        let text: String =
            self.tokens[written.tokens.clone()].iter().map(|token| self.text(token.text)).collect();
        let owner = self
            .owner(target)
            .map_or("its type".to_owned(), |name| format!("the declaration of `{name}`"));
        let (word, help) = match is_constant {
            true => (
                "in `constant` memory",
                format!("change `constant` to `global` in {owner}, or write somewhere else"),
            ),
            false => ("`const`", format!("drop `const` from {owner}, or write somewhere else")),
        };
        Err(Stop::certain(
            at,
            format!("`{}` cannot be written, because it is {word}", excerpt(&text)),
            help,
        ))
    }

    /// Whether an lvalue is part of a struct with pointers that a kernel's parameter points to.
    /// Writing there has an error of its own, since dropping `const` would not help.
    fn is_in_bundle(&self, part: ExprId) -> bool {
        let (Some(function), Some((pointer, _))) =
            (self.function, self.tree.pointer_to_member(part))
        else {
            return false;
        };
        self.tree[function].is_kernel
            && self.tree[function].params.contains(&pointer)
            && matches!(self.class(self.tree[pointer].ty), Class::Pointer(target) if self.holds_address(target))
    }

    /// The variable or the member whose declaration makes an lvalue read-only.
    fn owner(&self, mut part: ExprId) -> Option<&str> {
        loop {
            part = match self.tree[part].kind {
                ExprKind::Variable(id) => return Some(self.text(self.tree[id].name?)),
                ExprKind::Member { record, index } => match *self.tree.kind_of(record) {
                    TyKind::Record(id) => {
                        let member = &self.tree[id].members[index as usize];
                        if self.tree[member.ty].is_const
                            || matches!(self.class(member.ty), Class::Pointer(_))
                        {
                            return Some(self.text(member.name?));
                        }
                        record
                    }
                    _ => record,
                },
                ExprKind::Index { pointer: inner, .. }
                | ExprKind::Lane { vector: inner, .. }
                | ExprKind::Swizzle { vector: inner, .. }
                | ExprKind::Deref(inner)
                | ExprKind::Implicit(_, inner) => inner,
                _ => return None,
            };
        }
    }

    pub(super) fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        target: &Expr,
        written: &Expr,
    ) -> Typed {
        let at = written.tokens.start;
        let target = self.writable(target)?;
        let mut value = self.value(written)?;
        let ty = self.value_type(self.type_of(target));
        let Some(op) = op else {
            let value = self.convert_assigned(value, ty, at)?;
            return Ok(self.add(ExprKind::Assign { target, value }, ty));
        };
        let within = match (self.class(ty), self.class_of(value)) {
            (Class::Pointer(_), _)
                if matches!(op, BinaryOp::Add | BinaryOp::Sub) && self.is_step(value) =>
            {
                ty
            }
            (Class::Scalar(_) | Class::Vector(..) | Class::Foreign, Class::Foreign)
            | (Class::Foreign, _) => UNKNOWN,
            (Class::Scalar(_), Class::Vector(..)) => {
                return Err(self.unfit(op.text(), self.type_of(value), at));
            }
            _ => {
                let within = self.operation_type(op, ty, self.type_of(value), at)?;
                value = if op.is_shift() {
                    self.promoted(value)
                } else {
                    self.convert(value, within, at)?
                };
                within
            }
        };
        Ok(self.add(ExprKind::CompoundAssign { op, target, value, within }, ty))
    }

    pub(super) fn step(&mut self, written: &Expr, is_increment: bool, is_prefix: bool) -> Typed {
        let target = self.writable(written)?;
        let ty = self.value_type(self.type_of(target));
        if self.class(ty) == Class::Other {
            return Err(self.unfit(
                if is_increment { "++" } else { "--" },
                ty,
                written.tokens.start,
            ));
        }
        Ok(self.add(ExprKind::Step { target, is_increment, is_prefix }, ty))
    }
}
