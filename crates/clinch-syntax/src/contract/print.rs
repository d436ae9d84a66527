//! Formulas as text.

use std::fmt;

use super::{Formula, FormulaKind, Id, IdKind};
use crate::BinaryOp;

impl Formula {
    /// Writes the formula, in parentheses if it binds less tightly than `context`.
    fn write(&self, f: &mut fmt::Formatter<'_>, context: u8) -> fmt::Result {
        let precedence = match self.bare().kind() {
            FormulaKind::Select(..) => 0,
            FormulaKind::Binary(op, ..) => op.precedence(),
            FormulaKind::Id(id) if id.kind == IdKind::Flat => BinaryOp::Add.precedence(),
            _ => u8::MAX,
        };
        if precedence < context {
            return write!(f, "({self})");
        }
        match self.kind() {
            FormulaKind::Constant(value) => write!(f, "{value}"),
            FormulaKind::Term(_, name) | FormulaKind::Named(name, _) => f.write_str(name),
            FormulaKind::Id(id) => write!(f, "{id}"),
            FormulaKind::Min(a, b) => write!(f, "min({a}, {b})"),
            FormulaKind::Max(a, b) => write!(f, "max({a}, {b})"),
            FormulaKind::Binary(op, a, b) => {
                // Few people know how tightly a shift binds.
                let context = if op.is_shift() { BinaryOp::Mul.precedence() } else { precedence };
                a.write(f, context)?;
                write!(f, " {} ", op.text())?;
                b.write(f, context + 1)
            }
            FormulaKind::Select(test, yes, no) => {
                test.write(f, 1)?;
                write!(f, " ? {yes} : {no}")
            }
            FormulaKind::Wrap(_, value) | FormulaKind::Provided { value, .. } => value.write(f, 0),
            FormulaKind::Turn(_) => f.write_str("turn"),
            FormulaKind::Symbol(number) => write!(f, "unknown{number}"),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let d = self.dimension;
        match self.kind {
            IdKind::Global => write!(f, "global_id({d})"),
            IdKind::Local => write!(f, "local_id({d})"),
            IdKind::Group => write!(f, "group_id({d})"),
            IdKind::Flat => write!(f, "group_id({d}) * local_size({d}) + local_id({d})"),
        }
    }
}
