//! Formulas as text.

use std::fmt;

use super::{Formula, Id, IdKind, Op, Term};

impl Op {
    pub(super) fn spelling(self) -> &'static str {
        match self {
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::Add => "+",
            Self::Sub => "-",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::Lt => "<",
            Self::Gt => ">",
            Self::Le => "<=",
            Self::Ge => ">=",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitOr => "|",
            Self::And => "&&",
            Self::Or => "||",
            Self::Min => "min",
            Self::Max => "max",
            Self::Aligned => "aligned",
        }
    }
}

impl Formula {
    /// A size or offset of the launch, spelled as in a contract.
    pub fn launch_term(term: Term) -> Self {
        let (name, dimension) = match term {
            Term::GlobalSize(dimension) => ("global_size", dimension),
            Term::LocalSize(dimension) => ("local_size", dimension),
            Term::NumGroups(dimension) => ("num_groups", dimension),
            Term::GlobalOffset(dimension) => ("global_offset", Some(dimension)),
            Term::Len(_) | Term::ByteOffset(_) | Term::Value { .. } => ("?", None),
        };
        let spelling = dimension.map_or_else(|| name.to_owned(), |d| format!("{name}({d})"));
        Self::Term(term, spelling.into())
    }

    /// Writes the formula, in parentheses if it binds less tightly than `context`.
    fn write(&self, f: &mut fmt::Formatter<'_>, context: u8) -> fmt::Result {
        let precedence = match self.bare() {
            Self::Select(_) => 0,
            Self::Binary(op, _) => op.precedence(),
            Self::Id(id) if id.kind == IdKind::Flat => Op::Add.precedence(),
            _ => u8::MAX,
        };
        if precedence < context {
            return write!(f, "({self})");
        }
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Term(_, spelling) => f.write_str(spelling),
            Self::Id(id) => write!(f, "{id}"),
            Self::Not(value) => {
                f.write_str("!")?;
                value.write(f, u8::MAX)
            }
            Self::Binary(op @ (Op::Min | Op::Max | Op::Aligned), operands) => {
                write!(f, "{}({}, {})", op.spelling(), operands[0], operands[1])
            }
            Self::Binary(op, operands) => {
                operands[0].write(f, precedence)?;
                write!(f, " {} ", op.spelling())?;
                operands[1].write(f, precedence + 1)
            }
            Self::Select(operands) => {
                operands[0].write(f, 1)?;
                write!(f, " ? {} : {}", operands[1], operands[2])
            }
            Self::Within { value, .. } => value.write(f, 0),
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
