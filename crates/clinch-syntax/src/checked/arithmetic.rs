//! Arithmetic with no undefined behaviour, after which a compiler could delete a check.
//!
//! Signed operations wrap, a divisor that would trap becomes 1, and a number that is too large for
//! an integer gives what the device's own instruction gives.

use super::code::{ASSIGN, Code};
use super::place::Use;
use super::writer::Writer;
use super::{Checks, SiteKind};
use crate::analysis::ObligationKind;
use crate::tree::{AddressSpace, Conversion, ExprId, ExprKind, TyId, TyKind};
use crate::{BinaryOp, Number, Scalar, UnaryOp, arithmetic};

/// The name of a scalar or a vector.
pub(super) fn type_name(scalar: Scalar, lanes: Option<u8>) -> String {
    lanes.map_or_else(|| scalar.name().to_owned(), |lanes| format!("{}{lanes}", scalar.name()))
}

impl Writer<'_> {
    pub fn number(&self, ty: TyId) -> Option<(Scalar, Option<u8>)> {
        match self.tree[ty].kind {
            TyKind::Scalar(scalar) => Some((scalar, None)),
            TyKind::Vector(scalar, lanes) => Some((scalar, Some(lanes))),
            _ => None,
        }
    }

    /// Whether `expr` adds, subtracts or multiplies in a signed type, and may leave its range.
    pub fn may_overflow(&self, expr: ExprId, ty: TyId) -> bool {
        let can = |(scalar, lanes): (Scalar, Option<u8>)| {
            scalar.is_signed() && (lanes.is_some() || scalar.size() >= 4)
        };
        self.number(ty).is_some_and(can) && !self.is_proved(expr, ObligationKind::Arithmetic)
    }

    fn may_trap(&self, expr: ExprId, ty: TyId, mut divisor: ExprId) -> bool {
        while let ExprKind::Implicit(Conversion::Splat, lane)
        | ExprKind::Cast(Conversion::Splat, lane) = self.tree[divisor].kind
            && self.number(self.tree[lane].ty).map(|n| n.0) == self.number(ty).map(|n| n.0)
        {
            divisor = lane;
        }
        self.number(ty).is_some_and(|(scalar, _)| !scalar.is_float())
            && !matches!(self.tree.constant(divisor), Some(Number::Integer(..-1 | 1..)))
            && !self.is_proved(expr, ObligationKind::Arithmetic)
    }

    fn is_undefined(&self, expr: ExprId, op: BinaryOp, ty: TyId, right: ExprId) -> bool {
        match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => self.may_overflow(expr, ty),
            BinaryOp::Div | BinaryOp::Rem => self.may_trap(expr, ty, right),
            _ => false,
        }
    }

    /// Both operands must have the type `ty`.
    pub fn wrapping(&mut self, left: Code, op: BinaryOp, right: Code, ty: TyId) -> Code {
        let Some((scalar, lanes)) = self.number(ty) else { return left.binary(op, right) };
        Code::call(&self.support.wrapping(op, scalar, lanes), [left, right])
    }

    /// An operation that is not always defined, on operands of the type `ty`.
    fn defined(
        &mut self,
        [expr, divisor]: [ExprId; 2],
        op: BinaryOp,
        operands: [Code; 2],
        ty: TyId,
    ) -> Code {
        let [left, right] = operands;
        let (BinaryOp::Div | BinaryOp::Rem, Some((scalar, lanes))) = (op, self.number(ty)) else {
            return self.wrapping(left, op, right, ty);
        };
        let reports = self.options.checks.contains(Checks::DIVISION);
        let name = self.support.division(op, scalar, lanes, reports);
        if !reports {
            return Code::call(&name, [left, right]);
        }
        let subject = self.whole_subject(divisor);
        let site = self.site(SiteKind::Division, self.tree[expr].location, subject);
        Code::call(&name, [Code::atom("clinch"), Code::atom(site.to_string()), left, right])
    }

    pub fn binary(&mut self, expr: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Code {
        let ty = self.tree[expr].ty;
        let is_pointer = matches!(self.tree.kind_of(left), TyKind::Pointer(_));
        let operands = [self.value(left), self.value(right)];
        if !is_pointer && self.is_undefined(expr, op, ty, right) {
            return self.defined([expr, right], op, operands, ty);
        }
        let [left, right] = operands;
        left.binary(op, right)
    }

    /// Converts a floating-point `code` if `to` is of integers, and leaves any other as it is.
    pub fn truncate(&mut self, code: Code, from: TyId, to: TyId, is_bare_index: bool) -> Code {
        let (Some((source, None)), Some((target, _))) = (self.number(from), self.number(to)) else {
            return code;
        };
        if self.is_static || !source.is_float() || target.is_float() || target == Scalar::Bool {
            return code;
        }
        let (source, wide) =
            (arithmetic::common_type(source, Scalar::Float), arithmetic::promoted(target));
        let converted = if self.options.is_cpu || is_bare_index && wide.is_signed() {
            Code::call(&self.support.truncation(source, wide), [code])
        } else {
            Code::call(&format!("convert_{}_sat", wide.name()), [code.cast(source.name())])
        };
        if wide == target { converted } else { converted.cast(target.name()) }
    }

    pub fn assign(&mut self, target: ExprId, value: ExprId) -> Code {
        // As in clang, the value is worked out before the place.
        let (tree, before, ty) = (self.tree, self.effects, self.tree[target].ty);
        let is_copy = matches!(tree[value].kind, ExprKind::Implicit(Conversion::Load, _));
        self.is_stored_globally = is_copy && tree[ty].space == Some(AddressSpace::Global);
        let (mut steps, code) = (Vec::new(), self.value(value));
        self.is_stored_globally = false;
        let is_plain = self.effects == before;
        self.effects += 1;
        // Writes of one value do not race, so that check needs the value.
        let (kept, place) = if self.finds_races() && tree[ty].space != Some(AddressSpace::Private) {
            let kept = self.keep(code, ty, &mut steps);
            (kept.clone(), self.place_for(target, Use::Write, Some(&kept.at(ASSIGN))))
        } else {
            let place = self.place(target, Use::Write);
            match place.guards.is_empty() && (is_plain || place.steps.is_empty()) {
                true => (code.hoist(&mut steps), place),
                false => (self.keep(code, ty, &mut steps), place),
            }
        };
        steps.extend(place.steps);
        let failed = if place.guards.is_empty() { Code::atom("") } else { kept.clone() };
        place.text.assign("=", kept).unless(&place.guards, failed).after(steps)
    }

    pub fn compound_assign(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        [target, value]: [ExprId; 2],
        within: TyId,
    ) -> Code {
        let (tree, ty) = (self.tree, self.tree[target].ty);
        self.effects += 1;
        let place = self.updated(target);
        let is_float = |ty| self.number(ty).is_some_and(|(scalar, _)| scalar.is_float());
        let narrows = is_float(within) && !is_float(ty);
        let is_undefined = self.is_undefined(expr, op, within, value);
        let mut steps = Vec::new();
        let operand = match tree.kind_of(value) {
            _ if place.guards.is_empty() && place.steps.is_empty() && !narrows && !is_undefined => {
                self.value(value).hoist(&mut steps)
            }
            TyKind::Unknown => {
                self.refuse(
                    "clinch does not know this value's type",
                    tree[value].location,
                    "cast it",
                );
                Code::atom("0")
            }
            _ if is_float(within) => self.fusable(value, &mut steps),
            _ => self.once(value, &mut steps),
        };
        steps.extend(place.steps);
        let code = if is_undefined {
            let result = self.defined([expr, value], op, [place.text.clone(), operand], within);
            place.text.assign("=", result)
        } else if narrows {
            let result = self.truncate(place.text.clone().binary(op, operand), within, ty, false);
            place.text.assign("=", result)
        } else {
            place.text.assign(&format!("{}=", op.text()), operand)
        };
        let zero = self.zero(ty);
        code.unless(&place.guards, zero).after(steps)
    }

    /// As [`once`](Self::once), but a product stays beside its sum, to be fused as it would have been.
    fn fusable(&mut self, value: ExprId, steps: &mut Vec<String>) -> Code {
        let tree = self.tree;
        match tree[value].kind {
            ExprKind::Binary(BinaryOp::Mul, left, right) => {
                self.once(left, steps).binary(BinaryOp::Mul, self.once(right, steps))
            }
            ExprKind::Cast(_, inner) | ExprKind::Implicit(Conversion::Arithmetic, inner)
                if tree.kind_of(inner) == tree.kind_of(value) =>
            {
                self.fusable(inner, steps)
            }
            ExprKind::Unary(op @ (UnaryOp::Plus | UnaryOp::Minus), inner) => {
                self.fusable(inner, steps).prefix(op.text())
            }
            ExprKind::Comma(first, second) => {
                steps.append(&mut self.effects_of(first));
                self.fusable(second, steps)
            }
            _ => self.once(value, steps),
        }
    }

    pub fn step(
        &mut self,
        expr: ExprId,
        target: ExprId,
        is_increment: bool,
        is_prefix: bool,
    ) -> Code {
        let ty = self.tree[target].ty;
        self.effects += 1;
        let place = self.updated(target);
        let (op, sign) = if is_increment { (BinaryOp::Add, "++") } else { (BinaryOp::Sub, "--") };
        let code = if self.may_overflow(expr, ty) {
            let one = Code::atom("1").cast(&self.types.value(ty, ""));
            let next = self.wrapping(place.text.clone(), op, one.clone(), ty);
            let stored = place.text.assign("=", next);
            let undo = if is_increment { BinaryOp::Sub } else { BinaryOp::Add };
            if is_prefix { stored } else { self.wrapping(stored, undo, one, ty) }
        } else if is_prefix {
            Code::new(format!("{sign}{}", place.text.at(super::code::UNARY)), ASSIGN)
        } else {
            place.text.suffix(sign)
        };
        let zero = self.zero(ty);
        code.unless(&place.guards, zero).after(place.steps)
    }
}
