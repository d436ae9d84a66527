//! Integer expressions over the values of a launch.

use std::cmp::Ordering;

use super::{LaunchValues, Term};

/// An expression in exact integers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    Constant(i128),
    /// A term, with its spelling.
    Term(Term, Box<str>),
    /// An id of the work-item in question. Only inferred facts have these.
    Id(Id),
    Not(Box<Formula>),
    Binary(Op, Box<[Formula; 2]>),
    /// `a ? b : c`.
    Select(Box<[Formula; 3]>),
    /// A value that the kernel holds in a C type. Outside that type's range it is not known.
    Within {
        value: Box<Formula>,
        min: i64,
        max: u64,
        /// Whether a negative value wraps, as it does on conversion to an unsigned type.
        wraps: bool,
    },
}

/// One of a work-item's ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id {
    pub kind: IdKind,
    /// 0, 1 or 2.
    pub dimension: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IdKind {
    Global,
    Local,
    Group,
    /// `group id * local size + local id`: the global id without the launch's offset.
    Flat,
}

/// One work-item's ids, by dimension and then by [`IdKind`].
pub(super) type WorkItem = [[u64; 4]; 3];

/// C's binary operators, and three functions of two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Min,
    Max,
    /// Whether a byte offset is a multiple of the second operand.
    Aligned,
}

impl Op {
    /// How tightly it binds, from 1 for `||`. A function is tightest.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::BitOr => 3,
            Self::BitXor => 4,
            Self::BitAnd => 5,
            Self::Eq | Self::Ne => 6,
            Self::Lt | Self::Gt | Self::Le | Self::Ge => 7,
            Self::Shl | Self::Shr => 8,
            Self::Add | Self::Sub => 9,
            Self::Mul | Self::Div | Self::Rem => 10,
            Self::Min | Self::Max | Self::Aligned => 11,
        }
    }

    /// The comparison that holds exactly when this one does not.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Lt => Self::Ge,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
            Self::Ge => Self::Lt,
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            _ => return None,
        })
    }

    /// The same comparison with its operands exchanged.
    pub fn mirrored(self) -> Option<Self> {
        Some(match self {
            Self::Lt => Self::Gt,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Ge => Self::Le,
            Self::Eq | Self::Ne => self,
            _ => return None,
        })
    }

    /// Whether this comparison holds for operands in this order.
    #[inline]
    pub(super) fn holds(self, order: Ordering) -> bool {
        match order {
            Ordering::Less => matches!(self, Self::Lt | Self::Le | Self::Ne),
            Ordering::Equal => matches!(self, Self::Le | Self::Ge | Self::Eq),
            Ordering::Greater => matches!(self, Self::Gt | Self::Ge | Self::Ne),
        }
    }

    #[inline]
    fn apply(self, a: Option<i128>, b: Option<i128>) -> Option<i128> {
        // One operand can settle these, as it would by short-circuiting.
        match self {
            Self::And if a == Some(0) || b == Some(0) => return Some(0),
            Self::Or if a.unwrap_or(0) != 0 || b.unwrap_or(0) != 0 => return Some(1),
            _ => {}
        }
        let (a, b) = (a?, b?);
        let shift = || u32::try_from(b).ok().filter(|&bits| bits < 127);
        Some(match self {
            Self::Mul => match (i64::try_from(a), i64::try_from(b)) {
                (Ok(a), Ok(b)) => i128::from(a) * i128::from(b),
                _ => a.checked_mul(b)?,
            },
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::Add => a.checked_add(b)?,
            Self::Sub => a.checked_sub(b)?,
            Self::Shl => a.checked_mul(1 << shift()?)?,
            Self::Shr => a >> shift()?,
            Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne => {
                self.holds(a.cmp(&b)).into()
            }
            Self::BitAnd => a & b,
            Self::BitXor => a ^ b,
            Self::BitOr => a | b,
            Self::And => 1,
            Self::Or => 0,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Aligned => (a.checked_rem(b)? == 0).into(),
        })
    }
}

#[inline]
fn confine(value: i128, min: i64, max: u64, wraps: bool) -> Option<i128> {
    let value = if wraps && value < 0 { value + i128::from(max) + 1 } else { value };
    (i128::from(min) <= value && value <= i128::from(max)).then_some(value)
}

impl Formula {
    /// `a op b`, folded if both are constants.
    pub fn binary(op: Op, a: Self, b: Self) -> Self {
        if let (Self::Constant(a), Self::Constant(b)) = (&a, &b)
            && let Some(value) = op.apply(Some(*a), Some(*b))
        {
            return Self::Constant(value);
        }
        Self::Binary(op, Box::new([a, b]))
    }

    /// See [`Formula::Within`]. A constant that fits stays a constant.
    pub fn within(self, min: i64, max: u64, wraps: bool) -> Self {
        if let Self::Constant(value) = self
            && let Some(value) = confine(value, min, max, wraps)
        {
            return Self::Constant(value);
        }
        let value = Box::new(self);
        Self::Within { value, min, max, wraps }
    }

    /// `!self`.
    pub fn negated(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant((value == 0).into()),
            other => Self::Not(Box::new(other)),
        }
    }

    /// The formula without the ranges around it.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Within { value, .. } => value.bare(),
            other => other,
        }
    }

    /// Calls `visitor` on the formula and all its parts, from left to right.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        visitor(self);
        let parts: &[Self] = match self {
            Self::Constant(_) | Self::Term(..) | Self::Id(_) => &[],
            Self::Not(value) | Self::Within { value, .. } => std::slice::from_ref(value),
            Self::Binary(_, operands) => &operands[..],
            Self::Select(operands) => &operands[..],
        };
        for part in parts {
            part.visit(visitor);
        }
    }

    /// Whether the formula or any part of it passes `test`.
    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= test(part));
        found
    }

    /// Whether it takes anything away, and so may be negative although no term is.
    pub fn subtracts(&self) -> bool {
        self.any(|part| matches!(part, Self::Binary(Op::Sub, _) | Self::Constant(..0)))
    }

    /// Whether it is the same for every work-item.
    pub fn is_uniform(&self) -> bool {
        !self.any(|part| matches!(part, Self::Id(_)))
    }

    pub(super) fn needs_local_size(&self) -> bool {
        self.any(|part| match part {
            Self::Term(term, _) => matches!(term, Term::LocalSize(_) | Term::NumGroups(_)),
            Self::Id(id) => id.kind != IdKind::Global,
            _ => false,
        })
    }

    /// Reads the formula as `len(slot) op other`, whichever way round it is written.
    pub(super) fn as_length_bound(&self) -> Option<(usize, Op, &Self)> {
        let Self::Binary(op, operands) = self else {
            return None;
        };
        let mirrored = op.mirrored()?;
        match &**operands {
            [other, Self::Term(Term::Len(slot), _)] if matches!(op, Op::Le | Op::Lt) => {
                Some((*slot, mirrored, other))
            }
            [Self::Term(Term::Len(slot), _), other] => Some((*slot, *op, other)),
            [other, Self::Term(Term::Len(slot), _)] => Some((*slot, mirrored, other)),
            _ => None,
        }
    }

    /// The value, or `None` if it is not known.
    #[inline]
    pub(super) fn evaluate(
        &self,
        values: &impl LaunchValues,
        item: Option<&WorkItem>,
    ) -> Option<i128> {
        // The leaves are inlined into their parents, which halves the calls.
        match self {
            Self::Constant(value) => Some(*value),
            Self::Term(term, _) => values.get(*term),
            Self::Id(id) => Some(item?.get(usize::from(id.dimension))?[id.kind as usize].into()),
            _ => self.evaluate_parts(values, item),
        }
    }

    fn evaluate_parts(&self, values: &impl LaunchValues, item: Option<&WorkItem>) -> Option<i128> {
        match self {
            Self::Not(value) => Some((value.evaluate(values, item)? == 0).into()),
            Self::Binary(op, operands) => {
                let [a, b] = &**operands;
                op.apply(a.evaluate(values, item), b.evaluate(values, item))
            }
            Self::Select(operands) => {
                let [condition, yes, no] = &**operands;
                let holds = condition.evaluate(values, item)? != 0;
                (if holds { yes } else { no }).evaluate(values, item)
            }
            Self::Within { value, min, max, wraps } => {
                confine(value.evaluate(values, item)?, *min, *max, *wraps)
            }
            Self::Constant(_) | Self::Term(..) | Self::Id(_) => self.evaluate(values, item),
        }
    }
}
