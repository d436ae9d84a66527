//! The values of expressions.

use super::Walk;
use super::branch::Condition;
use super::pointer::Base;
use super::value::{Value, integer_type, list};
use crate::tree::{Conversion, ExprId, ExprKind, TyId, TyKind, UnaryOp};
use crate::{BinaryOp, Number};

impl Walk<'_, '_> {
    /// Evaluates a full expression. The order of its parts is the compiler's choice, so none of its
    /// accesses is certain if one part may end the work-item.
    pub fn full<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        let (found, exits) = (self.found.len(), self.jumps.exits);
        let result = evaluate(self);
        if self.jumps.exits != exits {
            self.found.truncate(found);
        }
        result
    }

    /// An integer's value is always a formula.
    pub fn value(&mut self, expr: ExprId) -> Value {
        let node = &self.tree[expr];
        // A proof is about the text as it was read, which is also what the device is given.
        let may_differ = node.device_dependent && self.trace.is_none();
        match self.tree.constant(expr).filter(|_| !may_differ) {
            Some(Number::Integer(value)) => return Value::Integer(value.into()),
            Some(Number::Float(_)) => return Value::Unknown,
            None => {}
        }
        self.depth += 1;
        let value = match self.operation(expr) {
            Value::Integer(_) | Value::Parts(_) if may_differ => Value::Unknown,
            Value::Pointer(_) if may_differ && matches!(node.kind, ExprKind::Cast(..)) => {
                Value::Unknown
            }
            value => value,
        };
        self.depth -= 1;
        self.known(value, node.ty)
    }

    pub fn operation(&mut self, expr: ExprId) -> Value {
        let (tree, ty) = (self.tree, self.tree[expr].ty);
        match tree[expr].kind {
            ExprKind::Implicit(conversion, operand) | ExprKind::Cast(conversion, operand) => {
                self.conversion(conversion, operand, expr)
            }
            ExprKind::Literal(..) | ExprKind::Constant(..) | ExprKind::Query(..) => Value::Unknown,
            ExprKind::Variable(_)
            | ExprKind::String(_)
            | ExprKind::UnknownName(_)
            | ExprKind::Compound(_)
            | ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Lane { .. }
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. } => self.part_of_value(expr),
            ExprKind::Address(object) => self.address(object, self.shared.effects.is_loan(expr)),
            ExprKind::Unary(op, operand) => self.unary(expr, op, operand),
            ExprKind::Binary(op, a, b) => self.binary(expr, op, a, b),
            ExprKind::Assign { target, value } => self.assign(target, value),
            ExprKind::Step { .. } | ExprKind::CompoundAssign { .. } => self.update(expr),
            ExprKind::Conditional { condition, yes, no } => self.conditional(condition, yes, no),
            ExprKind::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            ExprKind::Call(callee, ref arguments) => self.call(expr, callee, arguments),
            ExprKind::Vector(ref parts) => self.vector(parts, ty),
            ExprKind::List(ref items) => {
                let values = items.iter().map(|item| self.value(item.value)).collect();
                list(tree, items, values, ty)
            }
            ExprKind::Statements(block) => {
                self.maybe(&Condition::UNKNOWN, |walk| walk.statement(block));
                self.note_stored_pointer(ty);
                Value::Unknown
            }
        }
    }

    /// An lvalue that nothing reads, or a part of a value.
    fn part_of_value(&mut self, expr: ExprId) -> Value {
        let place = self.place(expr);
        match self.tree[self.tree[expr].ty].space {
            Some(_) => Value::Unknown,
            None => self.load(&place, expr),
        }
    }

    fn address(&mut self, object: ExprId, is_loan: bool) -> Value {
        let mut place = self.place(object);
        match (&mut place.address, place.variable) {
            // An element at any index may be whatever else lies in the variable.
            (Some(address), _) if is_loan && !place.is_vague => address.content = place.content,
            (_, Some(id)) if !is_loan => self.escape(id),
            (Some(address), _) => address.content = Value::Unknown,
            (None, _) => {}
        }
        place.address.into()
    }

    fn conversion(&mut self, conversion: Conversion, operand: ExprId, expr: ExprId) -> Value {
        let (tree, from, to) = (self.tree, self.tree[operand].ty, self.tree[expr].ty);
        match (conversion, &tree[operand].kind) {
            (Conversion::Load, &ExprKind::Variable(id)) => {
                if !self.is_followed(id) {
                    self.note_stored_pointer(to);
                }
                return self.read(id, operand);
            }
            (Conversion::Load, _) => {
                let place = self.place(operand);
                return self.load(&place, operand);
            }
            (Conversion::Decay, _) => return self.address(operand, false),
            _ => {}
        }
        let found = self.found.len();
        let value = self.value(operand);
        match conversion {
            Conversion::Arithmetic | Conversion::Splat => self.convert(&value, from, to),
            Conversion::Pointer => self.converted_pointer(value, from, to, tree[expr].location),
            Conversion::Other if tree[from].kind == tree[to].kind => value,
            // This only silences a warning, and no compiler makes the access.
            Conversion::Discard => {
                self.found.truncate(found);
                Value::Unknown
            }
            _ => {
                if let (Conversion::PointerToInteger, Value::Pointer(pointer)) = (conversion, value)
                    && let Base::Slot(slot) = pointer.base
                {
                    self.inspected.push(slot);
                }
                if conversion != Conversion::Null {
                    self.note_stored_pointer(to);
                }
                Value::Unknown
            }
        }
    }

    /// A conversion between numbers, lane by lane.
    pub fn convert(&mut self, value: &Value, from: TyId, to: TyId) -> Value {
        let is_splat = matches!(self.tree[to].kind, TyKind::Vector(..));
        match integer_type(&self.tree[from].kind) {
            // In a vector, true has every bit set.
            Some(crate::Scalar::Bool) if is_splat => Value::Unknown,
            Some(_) => {
                self.by_lanes(to, |walk, scalar, at| walk.lane(value, from, at).wrapped(scalar))
            }
            None => Value::Unknown,
        }
    }

    fn unary(&mut self, expr: ExprId, op: UnaryOp, operand: ExprId) -> Value {
        let (value, from, ty) = (self.value(operand), self.tree[operand].ty, self.tree[expr].ty);
        let constant = |value: i128| Value::Integer(value.into());
        match (op, &value) {
            (UnaryOp::Plus, _) => self.convert(&value, from, ty),
            (UnaryOp::Not, Value::Integer(formula)) => Value::Integer(formula.negated()),
            (UnaryOp::Not, _) => self.some_truth(ty),
            (UnaryOp::Minus, _) => {
                self.arithmetic(expr, BinaryOp::Sub, (&constant(0), None), (&value, Some(from)), ty)
            }
            (UnaryOp::Complement, _) => self.by_lanes(ty, |walk, scalar, at| {
                let ones = crate::contract::Formula::from(-1_i128);
                ones.binary(BinaryOp::Sub, walk.lane(&value, from, at)).wrapped(scalar)
            }),
        }
    }

    fn binary(&mut self, expr: ExprId, op: BinaryOp, a: ExprId, b: ExprId) -> Value {
        let (tree, ty) = (self.tree, self.tree[expr].ty);
        if op.is_logical() && !matches!(tree[ty].kind, TyKind::Vector(..)) {
            return self.logical(op, a, b, ty);
        }
        let (left, right) = (self.value(a), self.value(b));
        match (&left, &right, tree.kind_of(a), &tree[ty].kind) {
            (_, _, TyKind::Pointer(_), TyKind::Pointer(_)) => {
                self.stepped(&left, tree[a].ty, op, (&right, tree[b].ty))
            }
            (_, _, _, TyKind::Pointer(_)) => {
                self.stepped(&right, tree[b].ty, op, (&left, tree[a].ty))
            }
            (Value::Integer(a), Value::Integer(b), ..) if op.is_comparison() => {
                Value::Integer(a.binary(op, b.clone()))
            }
            _ if op.is_comparison() || op.is_logical() => self.some_truth(ty),
            (_, _, TyKind::Pointer(_), _) => Value::Unknown,
            _ => {
                self.arithmetic(expr, op, (&left, Some(tree[a].ty)), (&right, Some(tree[b].ty)), ty)
            }
        }
    }

    fn some_truth(&mut self, ty: TyId) -> Value {
        match self.tree[ty].kind {
            TyKind::Scalar(_) => Value::Table(crate::contract::Range::TRUTH),
            _ => Value::Unknown,
        }
    }

    fn stepped(&mut self, pointer: &Value, ty: TyId, op: BinaryOp, by: (&Value, TyId)) -> Value {
        let count = self.as_count(by.0, by.1);
        let zero = crate::contract::Formula::from(0_i128);
        self.moved(pointer, ty, zero.binary(op, count)).into()
    }

    fn logical(&mut self, op: BinaryOp, a: ExprId, b: ExprId, ty: TyId) -> Value {
        let (condition, mut right) = (self.condition(a), None);
        self.fork(&condition, |walk, holds| {
            if holds == (op == BinaryOp::And) {
                right = Some(walk.condition(b));
            }
            Value::Unknown
        });
        match condition.value.zip(right.and_then(|right| right.value)) {
            Some((left, right)) => Value::Integer(left.binary(op, right)),
            None => self.some_truth(ty),
        }
    }

    fn conditional(&mut self, test: ExprId, yes: Option<ExprId>, no: ExprId) -> Value {
        if matches!(self.tree.kind_of(test), TyKind::Vector(..)) {
            [Some(test), yes, Some(no)]
                .into_iter()
                .flatten()
                .for_each(|part| drop(self.value(part)));
            return Value::Unknown;
        }
        let condition = self.condition(test);
        self.fork(&condition, |walk, holds| match (holds, yes) {
            (true, Some(yes)) => walk.value(yes),
            (true, None) => Value::Unknown,
            (false, _) => walk.value(no),
        })
    }

    fn assign(&mut self, target: ExprId, value: ExprId) -> Value {
        let value = self.value(value);
        if let ExprKind::Variable(id) = self.tree[target].kind {
            self.note_use(id, target);
            self.write(id, value.clone());
        } else {
            let place = self.place(target);
            self.store(&place, target, value.clone());
        }
        value
    }

    /// `++`, `--` or a compound assignment.
    fn update(&mut self, expr: ExprId) -> Value {
        let tree = self.tree;
        let (op, target, operand, within, is_prefix) = match tree[expr].kind {
            ExprKind::CompoundAssign { op, target, value, within } => {
                (op, target, (self.value(value), Some(tree[value].ty)), Some(within), true)
            }
            ExprKind::Step { target, is_increment, is_prefix } => {
                let op = if is_increment { BinaryOp::Add } else { BinaryOp::Sub };
                (op, target, (Value::Integer(1_i128.into()), None), None, is_prefix)
            }
            _ => return Value::Unknown,
        };
        let (place, ty) = (self.place(target), tree[target].ty);
        let old = self.load(&place, target);
        let new = match (&tree[ty].kind, within) {
            (TyKind::Pointer(_), _) => {
                self.stepped(&old, ty, op, (&operand.0, operand.1.unwrap_or(ty)))
            }
            (_, Some(within)) => {
                let left = self.convert(&old, ty, within);
                let result = self.arithmetic(
                    expr,
                    op,
                    (&left, Some(within)),
                    (&operand.0, operand.1),
                    within,
                );
                self.convert(&result, within, ty)
            }
            (_, None) => self.arithmetic(expr, op, (&old, Some(ty)), (&operand.0, None), ty),
        };
        let new = self.known(new, ty);
        self.store(&place, target, new.clone());
        match is_prefix {
            // An update that fails its check gives zero.
            true if place.may_fail() => Value::Unknown,
            true => new,
            false => old,
        }
    }

    fn vector(&mut self, parts: &[ExprId], ty: TyId) -> Value {
        let mut lanes = Vec::new();
        for &part in parts {
            let value = self.value(part);
            match *self.tree.kind_of(part) {
                TyKind::Vector(_, count) => lanes.extend(
                    (0..count.into()).map(|at| value.part(self.unit, self.tree[part].ty, at)),
                ),
                _ => lanes.push(value),
            }
        }
        match self.tree[ty].kind {
            TyKind::Vector(scalar, count) if !scalar.is_float() && lanes.len() == count.into() => {
                Value::Parts(lanes.into())
            }
            _ => Value::Unknown,
        }
    }
}
