//! A test that lets most launches through without evaluating a formula. It never refuses one.

use super::{Formula, LaunchValues, Op, Term};

/// Passes if `len(slot) >= scale * count + extra`, for either of the counts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shortcut {
    slot: usize,
    scale: u32,
    extra: i32,
    count: Count,
    other_count: Option<Count>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    /// One past the last global id in this dimension.
    GlobalEnd(u8),
    Term(Term),
    Constant(u64),
}

/// `scale * variable + extra`, where the variable is a term or an id.
pub(super) struct Line<'a> {
    pub variable: Option<&'a Formula>,
    scale: i128,
    extra: i128,
}

impl<'a> Line<'a> {
    pub fn of(formula: &'a Formula) -> Option<Self> {
        let line = |variable, scale, extra| {
            Some(Self {
                variable,
                scale,
                extra,
            })
        };
        let (op, [a, b]) = match formula.bare() {
            Formula::Constant(value) => return line(None, 0, *value),
            leaf @ (Formula::Term(..) | Formula::Id(_)) => return line(Some(leaf), 1, 0),
            Formula::Binary(op, operands) => (op, &**operands),
            _ => return None,
        };
        let (inner, n) = match (a, b) {
            (inner, Formula::Constant(n)) => (Self::of(inner)?, *n),
            (Formula::Constant(n), inner) if *op != Op::Sub => (Self::of(inner)?, *n),
            _ => return None,
        };
        match op {
            Op::Add => line(inner.variable, inner.scale, inner.extra.checked_add(n)?),
            Op::Sub => line(inner.variable, inner.scale, inner.extra.checked_sub(n)?),
            Op::Mul => line(
                inner.variable,
                inner.scale.checked_mul(n)?,
                inner.extra.checked_mul(n)?,
            ),
            _ => None,
        }
    }
}

impl Count {
    pub fn of(formula: &Formula) -> Option<Self> {
        match formula.bare() {
            Formula::Term(term, _) => Some(Self::Term(*term)),
            Formula::Constant(value) => u64::try_from(*value).ok().map(Self::Constant),
            _ => None,
        }
    }

    /// `None` for a negative value too, which may wrap.
    #[inline(always)]
    fn get(self, values: &impl LaunchValues) -> Option<u64> {
        let get = |term| u64::try_from(values.get(term)?).ok();
        match self {
            Self::GlobalEnd(dimension) => get(Term::GlobalOffset(dimension))?
                .checked_add(get(Term::GlobalSize(Some(dimension)))?),
            Self::Term(term) => get(term),
            Self::Constant(value) => Some(value),
        }
    }
}

impl Shortcut {
    /// For `len(slot) >= needed`.
    pub fn at_least(slot: usize, needed: &Formula) -> Option<Self> {
        let line = Line::of(needed)?;
        Some(Self {
            slot,
            scale: line.scale.try_into().ok()?,
            extra: line.extra.try_into().ok()?,
            count: line.variable.map_or(Some(Count::Constant(0)), Count::of)?,
            other_count: None,
        })
    }

    /// For `len(slot) > index`, where the id in `index` stays below `count` and below `limit`.
    pub fn past_last(
        slot: usize,
        index: &Line<'_>,
        count: Count,
        limit: Option<Count>,
    ) -> Option<Self> {
        let extra = index.extra.checked_sub(index.scale)?.checked_add(1)?;
        Some(Self {
            slot,
            scale: index.scale.try_into().ok()?,
            extra: extra.try_into().ok()?,
            // A guarded kernel's buffers are usually as long as the limit, and no longer.
            count: limit.unwrap_or(count),
            other_count: limit.map(|_| count),
        })
    }

    #[inline(always)]
    pub fn allows(&self, values: &impl LaunchValues) -> bool {
        let Some(len) = values.get(Term::Len(self.slot)) else {
            return true;
        };
        let fits = |count: Option<u64>| {
            count.is_some_and(|n| {
                i128::from(n) * i128::from(self.scale) + i128::from(self.extra) <= len
            })
        };
        fits(self.count.get(values)) || fits(self.other_count.and_then(|count| count.get(values)))
    }
}
