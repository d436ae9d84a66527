//! Expressions in exact integers over the values of a launch.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Range, Term};
use crate::number::arithmetic::{on_integers, wrap};
use crate::{BinaryOp, Scalar};

/// No launch has more work-items along a side, so small multiples of an id cannot wrap.
const MAX_ID: i128 = 1 << 58;

/// An expression in exact integers. Copies share their nodes.
#[derive(Clone, Debug)]
pub struct Formula(Arc<Node>);

#[derive(Debug)]
struct Node {
    kind: FormulaKind,
    range: Range,
    hash: u64,
    size: u32,
    newest: u32,
    inputs: u8,
}

/// What a formula depends on besides the launch.
const IDS: u8 = 1;
const TURNS: u8 = 2;
const LOOP_VALUES: u8 = 4;
const DATA: u8 = 8;

/// The root of a [`Formula`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FormulaKind {
    /// A number.
    Constant(i128),
    /// A quantity of the launch, with its spelling.
    Term(Term, Arc<str>),
    /// An id of the work-item in question.
    Id(Id),
    /// Division rounds toward zero, and a right shift down.
    Binary(BinaryOp, Formula, Formula),
    /// The lesser.
    Min(Formula, Formula),
    /// The greater.
    Max(Formula, Formula),
    /// `a ? b : c`.
    Select(Formula, Formula, Formula),
    /// A conversion to an integer type, modulo its width.
    Wrap(Scalar, Formula),
    /// A value that is unknown unless a condition holds.
    Provided {
        /// What must hold.
        condition: Formula,
        /// The value if it does.
        value: Formula,
        /// The type of the unknown value otherwise.
        scalar: Scalar,
        /// Tells that value from others.
        number: u32,
    },
    /// The turn, from 0, of the loop that so many others enclose.
    Turn(u8),
    /// A value that is shown by its variable's name.
    Named(Arc<str>, Formula),
    /// A value that only the device knows, by its number. No check has these.
    Symbol(u32),
}

/// One of a work-item's ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id {
    /// Which.
    pub kind: IdKind,
    /// 0, 1 or 2.
    pub dimension: u8,
}

/// The kinds of [`Id`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IdKind {
    /// `get_global_id`.
    Global,
    /// `get_local_id`.
    Local,
    /// `get_group_id`.
    Group,
    /// `group id * local size + local id`: the global id without the launch's offset.
    Flat,
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.hash == other.0.hash && self.0.kind == other.0.kind)
    }
}

impl Eq for Formula {}

impl Hash for Formula {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl From<i128> for Formula {
    fn from(value: i128) -> Self {
        Self::new(FormulaKind::Constant(value))
    }
}

impl From<u64> for Formula {
    fn from(value: u64) -> Self {
        i128::from(value).into()
    }
}

impl FormulaKind {
    /// Its operands, from left to right.
    pub fn operands(&self) -> impl Iterator<Item = &Formula> {
        let operands = match self {
            Self::Binary(_, a, b) | Self::Min(a, b) | Self::Max(a, b) => [Some(a), Some(b), None],
            Self::Provided { condition, value, .. } => [Some(value), Some(condition), None],
            Self::Select(a, b, c) => [Some(a), Some(b), Some(c)],
            Self::Wrap(_, a) | Self::Named(_, a) => [Some(a), None, None],
            _ => [None; 3],
        };
        operands.into_iter().flatten()
    }

    /// Its range, given those of its operands.
    pub(crate) fn range(&self, mut of: impl FnMut(&Formula) -> Range) -> Range {
        match self {
            Self::Constant(value) => Range::only(*value),
            Self::Term(Term::Value { scalar, .. }, _) | Self::Provided { scalar, .. } => {
                Range::of(*scalar)
            }
            Self::Term(..) | Self::Id(_) => Range::new(0, MAX_ID),
            Self::Binary(op, a, b) => of(a).apply(*op, of(b)),
            Self::Min(a, b) => of(a).min(of(b)),
            Self::Max(a, b) => of(a).max(of(b)),
            Self::Select(_, a, b) => of(a).hull(of(b)),
            Self::Wrap(scalar, value) => of(value).wrapped(*scalar),
            Self::Named(_, value) => of(value),
            Self::Turn(_) => Range::new(0, i128::MAX),
            Self::Symbol(_) => Range::ANY,
        }
    }
}

impl Formula {
    /// A node as it is given, with nothing folded.
    pub fn new(kind: FormulaKind) -> Self {
        let range = kind.range(Self::range);
        Self::with(kind, range, 0)
    }

    fn with(kind: FormulaKind, range: Range, mut inputs: u8) -> Self {
        let (mut size, mut newest) = (1_u32, 0);
        match kind {
            FormulaKind::Id(_) => inputs = IDS,
            FormulaKind::Turn(_) => inputs = TURNS,
            FormulaKind::Symbol(number) | FormulaKind::Provided { number, .. } => newest = number,
            _ => {}
        }
        for Self(operand) in kind.operands() {
            size = size.saturating_add(operand.size);
            newest = newest.max(operand.newest);
            inputs |= operand.inputs;
        }
        let mut hasher = std::hash::DefaultHasher::new();
        kind.hash(&mut hasher);
        Self(Arc::new(Node { kind, range, hash: hasher.finish(), size, newest, inputs }))
    }

    /// A value that only the device knows. One that a loop carries may yet turn out to count turns.
    pub(crate) fn symbol(number: u32, range: Range, is_carried: bool) -> Self {
        Self::with(FormulaKind::Symbol(number), range, if is_carried { LOOP_VALUES } else { DATA })
    }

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
        Self::new(FormulaKind::Term(term, spelling.into()))
    }

    /// `self op other`, folded where that is plain.
    pub fn binary(&self, op: BinaryOp, other: impl Into<Self>) -> Self {
        let other = other.into();
        match (self.as_constant(), op, other.as_constant()) {
            (Some(a), _, Some(b)) if exact(op, a, b).is_some() => {
                exact(op, a, b).unwrap_or_default().into()
            }
            (_, BinaryOp::Add | BinaryOp::Sub, Some(0)) | (_, BinaryOp::Mul, Some(1)) => {
                self.clone()
            }
            (Some(0), BinaryOp::Add, _) | (Some(1), BinaryOp::Mul, _) => other,
            (Some(0), BinaryOp::And, _) | (_, BinaryOp::And, Some(0)) => 0_i128.into(),
            (Some(_), BinaryOp::And, _) | (Some(0), BinaryOp::Or, _) => other.truth(),
            (_, BinaryOp::And, Some(_)) | (_, BinaryOp::Or, Some(0)) => self.truth(),
            _ => Self::new(FormulaKind::Binary(op, self.clone(), other)),
        }
    }

    /// The lesser of the two.
    pub fn min(&self, other: &Self) -> Self {
        match self.as_constant().zip(other.as_constant()) {
            Some((a, b)) => a.min(b).into(),
            None => Self::new(FormulaKind::Min(self.clone(), other.clone())),
        }
    }

    /// The greater of the two.
    pub fn max(&self, other: &Self) -> Self {
        match self.as_constant().zip(other.as_constant()) {
            Some((a, b)) => a.max(b).into(),
            None => Self::new(FormulaKind::Max(self.clone(), other.clone())),
        }
    }

    /// `self ? yes : no`.
    pub fn select(&self, yes: Self, no: Self) -> Self {
        match self.as_constant() {
            Some(0) => no,
            Some(_) => yes,
            None => Self::new(FormulaKind::Select(self.clone(), yes, no)),
        }
    }

    /// The value after a conversion to an integer type.
    pub fn wrapped(&self, scalar: Scalar) -> Self {
        match self.kind() {
            _ if self.range().is_within(Range::of(scalar)) => self.clone(),
            _ if scalar == Scalar::Bool => self.truth(),
            FormulaKind::Constant(value) => wrap(*value, scalar).into(),
            FormulaKind::Wrap(inner, value) if inner.size() >= scalar.size() => {
                value.wrapped(scalar)
            }
            _ => Self::new(FormulaKind::Wrap(scalar, self.clone())),
        }
    }

    /// See [`FormulaKind::Provided`].
    pub(crate) fn provided(self, condition: Self, scalar: Scalar, number: u32) -> Self {
        match condition.as_constant() {
            Some(0) | None => {
                Self::new(FormulaKind::Provided { condition, value: self, scalar, number })
            }
            Some(_) => self,
        }
    }

    /// The condition that it lies in `range`, without the tests that cannot fail.
    pub(crate) fn lies_in(&self, range: Range) -> Self {
        let test = |holds, op, end: i128| if holds { 1_i128.into() } else { self.binary(op, end) };
        let above = test(self.range().low >= range.low, BinaryOp::Ge, range.low);
        above.binary(BinaryOp::And, test(self.range().high <= range.high, BinaryOp::Le, range.high))
    }

    /// `!!self`.
    pub fn truth(&self) -> Self {
        match self.range().is_within(Range::TRUTH) {
            true => self.clone(),
            false => self.binary(BinaryOp::Ne, 0_i128),
        }
    }

    /// `!self`.
    pub fn negated(&self) -> Self {
        let FormulaKind::Binary(op, a, b) = self.kind() else {
            return self.binary(BinaryOp::Eq, 0_i128);
        };
        let opposite = match op {
            BinaryOp::And => return a.negated().binary(BinaryOp::Or, b.negated()),
            BinaryOp::Or => return a.negated().binary(BinaryOp::And, b.negated()),
            BinaryOp::Lt => BinaryOp::Ge,
            BinaryOp::Gt => BinaryOp::Le,
            BinaryOp::Le => BinaryOp::Gt,
            BinaryOp::Ge => BinaryOp::Lt,
            BinaryOp::Eq => BinaryOp::Ne,
            BinaryOp::Ne => BinaryOp::Eq,
            _ => return self.binary(BinaryOp::Eq, 0_i128),
        };
        a.binary(opposite, b.clone())
    }

    /// Its root.
    pub fn kind(&self) -> &FormulaKind {
        &self.0.kind
    }

    /// Its value, if it is a number.
    pub fn as_constant(&self) -> Option<i128> {
        match self.0.kind {
            FormulaKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn range(&self) -> Range {
        self.0.range
    }

    /// Its nodes, counting a shared one each time.
    pub(crate) fn size(&self) -> u32 {
        self.0.size
    }

    /// The highest number of an unknown value in it, or 0.
    pub(crate) fn newest(&self) -> u32 {
        self.0.newest
    }

    /// Whether it is the same for every work-item, throughout the launch.
    pub fn is_uniform(&self) -> bool {
        self.0.inputs == 0
    }

    /// Whether it depends on the turn of a loop.
    pub fn has_turns(&self) -> bool {
        self.0.inputs & TURNS != 0
    }

    /// Whether it has a value that a loop carries from turn to turn.
    pub(crate) fn has_loop_values(&self) -> bool {
        self.0.inputs & LOOP_VALUES != 0
    }

    /// Whether it has a value that the host cannot work out.
    pub(crate) fn has_data(&self) -> bool {
        self.0.inputs & DATA != 0
    }

    /// The formula without the conversions and conditions around it.
    pub fn bare(&self) -> &Self {
        match self.kind() {
            FormulaKind::Wrap(_, value) | FormulaKind::Provided { value, .. } => value.bare(),
            _ => self,
        }
    }

    /// Calls `visitor` on the formula and all its parts, from left to right.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Self)) {
        visitor(self);
        self.kind().operands().for_each(|operand| operand.visit(visitor));
    }

    /// Whether the formula or any part of it passes `test`.
    pub fn any(&self, test: &impl Fn(&FormulaKind) -> bool) -> bool {
        test(self.kind()) || self.kind().operands().any(|operand| operand.any(test))
    }

    /// The formula with each part for which `new` has a replacement replaced.
    pub fn substitute(&self, new: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replacement) = new(self) {
            return replacement;
        }
        let mut of = |part: &Self| part.substitute(new);
        match self.kind() {
            FormulaKind::Binary(op, a, b) => of(a).binary(*op, of(b)),
            FormulaKind::Min(a, b) => of(a).min(&of(b)),
            FormulaKind::Max(a, b) => of(a).max(&of(b)),
            FormulaKind::Select(test, a, b) => of(test).select(of(a), of(b)),
            FormulaKind::Wrap(scalar, value) => of(value).wrapped(*scalar),
            FormulaKind::Provided { condition, value, scalar, number } => {
                of(value).provided(of(condition), *scalar, *number)
            }
            FormulaKind::Named(name, value) => {
                Self::new(FormulaKind::Named(name.clone(), of(value)))
            }
            _ => self.clone(),
        }
    }

    /// The value, given those of terms, ids and turns. `None` if it needs one that is not known,
    /// divides by zero or overflows `i128`. It does not allocate.
    pub fn evaluate(&self, leaf: &impl Fn(&FormulaKind) -> Option<i128>) -> Option<i128> {
        let of = |part: &Self| part.evaluate(leaf);
        match self.kind() {
            FormulaKind::Constant(value) => Some(*value),
            // One operand can decide these, as it would by short-circuiting.
            FormulaKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => {
                let decisive = Some(*op == BinaryOp::Or);
                let [a, b] = [a, b].map(|side| of(side).map(|value| value != 0));
                if a == decisive || b == decisive { decisive } else { a.and(b) }.map(i128::from)
            }
            FormulaKind::Binary(op, a, b) => exact(*op, of(a)?, of(b)?),
            FormulaKind::Min(a, b) => Some(of(a)?.min(of(b)?)),
            FormulaKind::Max(a, b) => Some(of(a)?.max(of(b)?)),
            FormulaKind::Select(test, yes, no) => of(if of(test)? != 0 { yes } else { no }),
            FormulaKind::Wrap(scalar, value) => Some(wrap(of(value)?, *scalar)),
            FormulaKind::Provided { condition, value, .. } => {
                if of(condition)? != 0 {
                    of(value)
                } else {
                    None
                }
            }
            FormulaKind::Named(_, value) => of(value),
            other => leaf(other),
        }
    }
}

/// `a op b` in no type's width.
fn exact(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let count = || u32::try_from(b).ok().filter(|&bits| bits < 127);
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => a.checked_div(b),
        BinaryOp::Rem => a.checked_rem(b),
        BinaryOp::Shl => a.checked_mul(1 << count()?),
        BinaryOp::Shr => Some(a >> count()?),
        BinaryOp::BitAnd => Some(a & b),
        BinaryOp::BitOr => Some(a | b),
        BinaryOp::BitXor => Some(a ^ b),
        _ => on_integers(op, a, b, Scalar::Int),
    }
}
