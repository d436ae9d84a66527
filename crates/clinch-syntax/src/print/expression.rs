//! Prints expressions. Implicit conversions leave no text.

use super::Printer;
use super::code::{ASSIGN, COMMA, CONDITIONAL, Code, UNARY, string_literal};
use crate::builtins;
use crate::number::Number;
use crate::tree::{Callee, Designator, ExprId, ExprKind, Initializer, Operand, Query, TyKind};

impl<'u> Printer<'u> {
    pub(super) fn expression(&mut self, id: ExprId) -> Code {
        let (tree, names) = (self.tree, &self.unit.names);
        match tree[id].kind {
            ExprKind::Constant(name, Some(Number::Integer(value)))
                if builtins::constant(names.text(name)).is_none() =>
            {
                let &TyKind::Scalar(scalar) = tree.kind_of(id) else {
                    return Code::atom(names.text(name));
                };
                Code::integer(value, scalar)
            }
            ExprKind::Literal(_, name)
            | ExprKind::Constant(name, _)
            | ExprKind::UnknownName(name) => Code::atom(names.text(name)),
            ExprKind::String(ref bytes) => Code::atom(string_literal(bytes)),
            ExprKind::Variable(variable) => {
                Code::atom(tree[variable].name.map_or("", |name| names.text(name)))
            }
            ExprKind::Query(ref query, _) => self.query(query),
            ExprKind::Implicit(_, operand) => self.expression(operand),
            ExprKind::Unary(op, operand) => self.expression(operand).prefix(op.text()),
            ExprKind::Deref(pointer) => self.expression(pointer).prefix("*"),
            ExprKind::Address(target) => self.expression(target).prefix("&"),
            ExprKind::Step { target, is_increment, is_prefix } => {
                let (target, sign) =
                    (self.expression(target), if is_increment { "++" } else { "--" });
                if is_prefix { target.prefix(sign) } else { target.suffix(sign) }
            }
            ExprKind::Binary(op, left, right) => {
                self.expression(left).binary(op, self.expression(right))
            }
            ExprKind::Assign { target, value } => {
                self.expression(target).assign("=", self.expression(value))
            }
            ExprKind::CompoundAssign { op, target, value, .. } => {
                self.expression(target).assign(&format!("{}=", op.text()), self.expression(value))
            }
            ExprKind::Conditional { condition, yes: Some(yes), no } => {
                self.expression(condition).choose(self.expression(yes), self.expression(no))
            }
            ExprKind::Conditional { condition, yes: None, no } => Code::new(
                self.expression(condition).at(CONDITIONAL + 1)
                    + " ?: "
                    + &self.expression(no).at(CONDITIONAL),
                CONDITIONAL,
            ),
            ExprKind::Comma(left, right) => Code::new(
                self.expression(left).at(COMMA) + ", " + &self.expression(right).at(ASSIGN),
                COMMA,
            ),
            ExprKind::Index { pointer: whole, index } | ExprKind::Lane { vector: whole, index } => {
                self.expression(whole).suffix(&format!("[{}]", self.expression(index).at(COMMA)))
            }
            ExprKind::Member { record, .. } => {
                self.part(record, self.member_name(id).unwrap_or_default())
            }
            ExprKind::Swizzle { vector, name, .. } => self.part(vector, names.text(name)),
            ExprKind::Call(callee, ref arguments) => {
                let name = match callee {
                    Callee::Function(function) => tree[function].name,
                    Callee::Builtin(name) | Callee::Unknown(name) => name,
                };
                Code::call(
                    names.text(name),
                    arguments.iter().map(|&argument| self.expression(argument)),
                )
            }
            // Parentheses after a vector's type hold its lanes, so they must be the whole operand's.
            // As a literal, `true` would be 1 and not every bit.
            ExprKind::Cast(_, operand)
                if tree.kind_of(operand) == &TyKind::Scalar(crate::Scalar::Bool)
                    && matches!(tree.kind_of(id), TyKind::Vector(..)) =>
            {
                self.expression(operand).cast("bool").cast(&self.types.value(tree[id].ty, ""))
            }
            ExprKind::Cast(_, operand) if matches!(tree.kind_of(id), TyKind::Vector(..)) => {
                self.vector(id, &[operand])
            }
            ExprKind::Cast(_, operand) => {
                self.expression(operand).cast(&self.types.value(tree[id].ty, ""))
            }
            ExprKind::Vector(ref parts) => self.vector(id, parts),
            ExprKind::Compound(list) => Code::atom(format!(
                "({}){}",
                self.types.variable(tree[id].ty, ""),
                self.expression(list).at(ASSIGN)
            )),
            ExprKind::List(ref items) => self.list(items),
            ExprKind::Statements(block) => {
                let outer = std::mem::take(&mut self.text);
                self.statement(block, None);
                Code::atom(format!("({})", std::mem::replace(&mut self.text, outer).trim()))
            }
        }
    }

    fn vector(&mut self, id: ExprId, parts: &[ExprId]) -> Code {
        let parts = Code::list(parts.iter().map(|&part| self.expression(part)));
        Code::new(format!("({})({parts})", self.types.value(self.tree[id].ty, "")), UNARY)
    }

    /// `None` for an anonymous member, or what is no member.
    pub(super) fn member_name(&self, id: ExprId) -> Option<&'u str> {
        let ExprKind::Member { record, index } = self.tree[id].kind else { return None };
        let &TyKind::Record(record) = self.tree.kind_of(record) else { return None };
        Some(self.unit.names.text(self.tree[record].members[index as usize].name?))
    }

    fn part(&mut self, mut whole: ExprId, name: &str) -> Code {
        while let (&ExprKind::Member { record, .. }, None) =
            (&self.tree[whole].kind, self.member_name(whole))
        {
            whole = record;
        }
        match self.tree[whole].kind {
            ExprKind::Deref(pointer) => self.expression(pointer).suffix(&format!("->{name}")),
            _ => self.expression(whole).suffix(&format!(".{name}")),
        }
    }

    fn list(&mut self, items: &[Initializer]) -> Code {
        let items = items.iter().map(|Initializer { designators, value }| {
            let sign = if designators.is_empty() { "" } else { " = " };
            self.designators(designators) + sign + &self.expression(*value).at(ASSIGN)
        });
        Code::atom(format!("{{{}}}", items.collect::<Vec<_>>().join(", ")))
    }

    fn designators(&self, designators: &[Designator]) -> String {
        let spell = |designator: &Designator| match *designator {
            Designator::Member(name) => format!(".{}", self.unit.names.text(name)),
            Designator::Index(index) => format!("[{index}]"),
            Designator::Range(first, last) => format!("[{first} ... {last}]"),
        };
        designators.iter().map(spell).collect()
    }

    fn query(&mut self, query: &Query) -> Code {
        let (name, operand) = match query {
            Query::SizeOf(operand) => ("sizeof", operand),
            Query::AlignOf(operand) => ("__alignof__", operand),
            Query::VecStep(operand) => ("vec_step", operand),
            Query::OffsetOf(ty, path) => {
                let (ty, path) = (self.types.value(*ty, ""), self.designators(path));
                return Code::atom(format!(
                    "__builtin_offsetof({ty}, {})",
                    path.trim_start_matches('.')
                ));
            }
            &Query::TypesCompatible(first, second) => {
                let types = [first, second].map(|ty| self.types.value(ty, ""));
                return Code::atom(format!("__builtin_types_compatible_p({})", types.join(", ")));
            }
        };
        let operand = match *operand {
            Operand::Type(ty) => self.types.variable(ty, ""),
            Operand::Expr(expr) => self.expression(expr).at(COMMA),
        };
        Code::new(format!("{name}({operand})"), UNARY)
    }
}
