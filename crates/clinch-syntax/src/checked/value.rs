//! Writes expressions.

use super::code::{ASSIGN, COMMA, CONDITIONAL, Code, POSTFIX, string_literal};
use super::place::Use;
use super::writer::Writer;
use crate::tree::{Callee, Conversion, Designator, ExprId, ExprKind, Initializer, TyKind};
use crate::{BinaryOp, Number, Scalar, UnaryOp, builtins};

impl Writer<'_> {
    pub fn value(&mut self, expr: ExprId) -> Code {
        if self.carries_bounds(expr) {
            let mut steps = Vec::new();
            let pointer = self.pointer(expr, &mut steps);
            return self.address_in(&pointer, self.tree[expr].ty).after(steps);
        }
        match (self.plain_value(expr), self.tree.kind_of(expr)) {
            // A guard must not change which overload of `max` or `clz` is called.
            (code, TyKind::Scalar(scalar)) if scalar.size() < 4 && !scalar.is_float() => {
                code.unpromoted(scalar.name())
            }
            (code, _) => code,
        }
    }

    /// Whether the expression is a pointer, in a kernel whose pointers carry bounds.
    pub fn carries_bounds(&self, expr: ExprId) -> bool {
        self.has.bounds
            && !self.is_static
            && matches!(self.tree.kind_of(expr), TyKind::Pointer(_))
            && !matches!(self.tree[expr].kind, ExprKind::List(_))
    }

    /// As [`value`](Self::value), with the conversion that C would make unasked written out.
    pub fn typed_value(&mut self, expr: ExprId) -> Code {
        let code = self.value(expr);
        match self.tree[expr].kind {
            ExprKind::Implicit(Conversion::Arithmetic | Conversion::Other, _)
                if matches!(self.tree.kind_of(expr), TyKind::Scalar(_))
                    && self.folded(expr).is_none() =>
            {
                code.cast(&self.types.value(self.tree[expr].ty, ""))
            }
            _ => code,
        }
    }

    /// Evaluates an expression whose value is not used.
    pub fn effects_of(&mut self, expr: ExprId) -> Vec<String> {
        match self.tree[expr].kind {
            ExprKind::Comma(first, second) => {
                let mut steps = self.effects_of(first);
                steps.append(&mut self.effects_of(second));
                steps
            }
            ExprKind::Cast(Conversion::Discard, operand)
            | ExprKind::Implicit(Conversion::Discard, operand) => self.effects_of(operand),
            ExprKind::Variable(_) => Vec::new(),
            // `(void)x` only quiets a warning, and may name what is unset.
            _ if self.tree.loaded_variable(expr).is_some_and(|id| self.may_be_unset(id)) => {
                Vec::new()
            }
            _ if self.carries_bounds(expr) => {
                let mut steps = Vec::new();
                self.pointer(expr, &mut steps);
                steps
            }
            ExprKind::Assign { target, value } => self.copy_or_assign(target, value),
            ExprKind::Step { target, is_increment, .. } => {
                self.step(expr, target, is_increment, true).into_steps()
            }
            _ => self.plain_value(expr).into_steps(),
        }
    }

    /// A condition, which the group votes on if it must.
    pub fn condition(&mut self, expr: ExprId) -> Code {
        let own = self.value(expr);
        if !self.votes_on(expr) {
            return own;
        }
        let own = own.prefix("!").prefix("!");
        let own = match self.survey.votes.exits.get(&expr) {
            Some(true) => own.binary(BinaryOp::Or, self.is_stuck()),
            Some(false) => own.binary(BinaryOp::And, self.is_stuck().prefix("!")),
            None => own,
        };
        self.vote_on(expr, own).cast("int")
    }

    fn folded(&self, expr: ExprId) -> Option<Code> {
        let tree = self.tree;
        let (&TyKind::Scalar(scalar), value) = (tree.kind_of(expr), tree.constant(expr)?) else {
            return None;
        };
        match (&tree[expr].kind, value) {
            (ExprKind::Literal(..), _) => None,
            (_, Number::Integer(value)) => Some(Code::integer(value, scalar)),
            // The variable may be a function's, and the initializer is moved out of that.
            (ExprKind::Implicit(Conversion::Load, _), Number::Float(value))
                if self.is_static && value.is_finite() =>
            {
                let suffix = if scalar == Scalar::Double { "" } else { "f" };
                Some(Code::atom(format!("({value:e}{suffix})")).cast(scalar.name()))
            }
            _ => None,
        }
    }

    /// An expression as C has it, whose pointer, if it is one, carries nothing.
    pub fn plain_value(&mut self, expr: ExprId) -> Code {
        if let Some(code) = self.folded(expr) {
            return code;
        }
        let (tree, names) = (self.tree, &self.unit.names);
        let (ty, location) = (tree[expr].ty, tree[expr].location);
        match tree[expr].kind {
            ExprKind::Literal(_, name) | ExprKind::UnknownName(name) => {
                Code::atom(names.text(name))
            }
            ExprKind::Constant(name, value)
                if value.is_none() || builtins::constant(names.text(name)).is_some() =>
            {
                Code::atom(names.text(name))
            }
            ExprKind::Constant(_, Some(Number::Integer(value))) => {
                Code::integer(value, Scalar::Int)
            }
            ExprKind::Query(_, Some(value)) => Code::integer(value.into(), tree.size_type()),
            ExprKind::Constant(..) | ExprKind::Query(_, None) => {
                let help = "write the number, or load the kernel unchecked";
                self.refuse("only the device's compiler knows this value", location, help);
                Code::atom("0")
            }
            // As a value, a string fills an array.
            ExprKind::String(ref bytes) => Code::atom(string_literal(bytes)),
            ExprKind::Variable(_)
            | ExprKind::Deref(_)
            | ExprKind::Index { .. }
            | ExprKind::Lane { .. }
            | ExprKind::Member { .. }
            | ExprKind::Swizzle { .. }
            | ExprKind::Compound(_) => self.read(expr),
            ExprKind::Address(lvalue) => {
                let place = self.place(lvalue, Use::Address);
                place.text.prefix("&").after(place.steps)
            }
            ExprKind::Unary(UnaryOp::Minus, operand) if self.may_overflow(expr, ty) => {
                let (zero, operand) = (self.zero(ty), self.typed_value(operand));
                self.wrapping(zero, BinaryOp::Sub, operand, ty)
            }
            ExprKind::Unary(op, operand) => self.value(operand).prefix(op.text()),
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.condition(left).binary(op, self.operand(right))
            }
            ExprKind::Binary(op, left, right) => self.binary(expr, op, left, right),
            ExprKind::Step { target, is_increment, is_prefix } => {
                self.step(expr, target, is_increment, is_prefix)
            }
            ExprKind::Assign { target, value } => self.assign(target, value),
            ExprKind::CompoundAssign { op, target, value, within } => {
                self.compound_assign(expr, op, [target, value], within)
            }
            ExprKind::Conditional { condition, yes: Some(yes), no } => {
                self.condition(condition).choose(self.operand(yes), self.operand(no))
            }
            ExprKind::Conditional { condition, yes: None, no } => {
                self.refuse_vote(condition);
                let (first, no) = (self.value(condition), self.operand(no));
                let text = format!("{} ?: {}", first.at(CONDITIONAL + 1), no.at(CONDITIONAL));
                Code::new(text, CONDITIONAL)
            }
            ExprKind::Comma(first, second) => {
                let steps = self.effects_of(first);
                self.value(second).after(steps)
            }
            ExprKind::Call(Callee::Function(function), ref arguments) => {
                self.call(function, arguments)
            }
            ExprKind::Call(Callee::Builtin(name), ref arguments) => {
                self.builtin(expr, names.text(name), arguments)
            }
            ExprKind::Call(Callee::Unknown(name), ref arguments) => {
                self.effects += 1;
                Code::call(names.text(name), self.values(arguments))
            }
            ExprKind::Implicit(conversion, operand) => {
                self.convert(expr, conversion, operand, false)
            }
            ExprKind::Cast(conversion, operand) => self.convert(expr, conversion, operand, true),
            ExprKind::Vector(ref parts) => {
                let parts = Code::list(self.values(parts));
                Code::atom(format!("({parts})")).cast(&self.types.value(ty, ""))
            }
            ExprKind::List(ref items) => {
                let items: Vec<String> = items.iter().map(|item| self.initializer(item)).collect();
                Code::atom(format!("{{{}}}", items.join(", ")))
            }
            ExprKind::Statements(block) => {
                self.statement_expression(block, |writer, last| writer.value(last))
            }
        }
    }

    pub fn values(&mut self, exprs: &[ExprId]) -> Vec<Code> {
        exprs.iter().map(|&expr| self.value(expr)).collect()
    }

    /// GNU's `a ?: b` has no place for a vote.
    pub fn refuse_vote(&mut self, condition: ExprId) {
        if self.votes_on(condition) {
            let (location, help) = (self.tree[condition].location, "write it with `if`");
            self.refuse("`?:` with no middle decides whether a barrier is reached", location, help);
        }
    }

    fn initializer(&mut self, item: &Initializer) -> String {
        let designators = item.designators.iter().map(|designator| match *designator {
            Designator::Member(name) => format!(".{}", self.unit.names.text(name)),
            Designator::Index(index) => format!("[{index}]"),
            Designator::Range(first, last) => format!("[{first} ... {last}]"),
        });
        let (designators, value) =
            (designators.collect::<String>(), self.value(item.value).at(ASSIGN));
        if designators.is_empty() { value } else { format!("{designators} = {value}") }
    }

    fn convert(&mut self, expr: ExprId, how: Conversion, operand: ExprId, is_cast: bool) -> Code {
        let (tree, ty) = (self.tree, self.tree[expr].ty);
        let is_pointer = |id| matches!(tree.kind_of(id), TyKind::Pointer(_));
        let code = match how {
            Conversion::Load => self.read(operand),
            Conversion::Decay => {
                let place = self.place(operand, Use::Address);
                place.text.after(place.steps)
            }
            Conversion::Null => Code::atom("0"),
            Conversion::Discard => {
                let mut steps = self.effects_of(operand);
                steps.push("(void)0".to_owned());
                return Code::new(steps.join(", "), COMMA);
            }
            // It is written as a literal, where `true` would be 1 and not every bit.
            Conversion::Splat if tree.kind_of(operand) == &TyKind::Scalar(Scalar::Bool) => {
                self.typed_value(operand).cast("int").prefix("-")
            }
            Conversion::Arithmetic | Conversion::Splat => {
                let code = if how == Conversion::Splat {
                    self.typed_value(operand)
                } else {
                    self.value(operand)
                };
                let is_bare = self.survey.bare_indices.contains(&expr);
                self.truncate(code, tree[operand].ty, ty, is_bare)
            }
            Conversion::Pointer => {
                let code = self.value(operand);
                self.narrow_space(code, tree[operand].ty, ty)
            }
            _ => self.value(operand),
        };
        match how {
            // A vector's cast takes its operand in parentheses, whatever that is.
            Conversion::Splat => {
                Code::atom(format!("({})", code.at(ASSIGN))).cast(&self.types.value(ty, ""))
            }
            _ if matches!(tree.kind_of(expr), TyKind::Record(_) | TyKind::Unknown) => code,
            Conversion::Load | Conversion::Decay if !is_cast => code,
            _ if is_cast || is_pointer(expr) || is_pointer(operand) => {
                // `(float4)(a, b)` would be a vector literal.
                let is_vector = matches!(tree.kind_of(expr), TyKind::Vector(..));
                let code =
                    if is_vector { Code::atom(format!("({})", code.at(POSTFIX))) } else { code };
                code.cast(&self.types.value(ty, ""))
            }
            _ => code,
        }
    }
}
