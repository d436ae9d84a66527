//! A test that lets most launches through without evaluating a formula. It never refuses one.

use super::{Formula, Id, LaunchValues, Op, Term};

/// Formulas that multiply out to more products than this get no shortcut.
const MAX_PRODUCTS: usize = 6;

/// Passes if the slot is at least as long as a polynomial in the launch's values.
#[derive(Clone, Debug)]
pub(super) struct Shortcut {
    pub slot: usize,
    pub needed: Needed,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Needed {
    /// `scale * count + extra` for either count: by far the commonest case.
    Line {
        scale: u32,
        extra: i32,
        count: Count,
        other_count: Option<Count>,
    },
    Sum(Vec<Product>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Product {
    coefficient: i64,
    factors: Vec<Factor>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Factor {
    Term(Term),
    /// The highest id that is below its count, and below a guard's limit if there is one.
    Highest(Count, Option<Count>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Count {
    /// One past the last global id in this dimension.
    GlobalEnd(u8),
    Term(Term),
    Constant(i64),
}

impl Count {
    pub fn of(formula: &Formula) -> Option<Self> {
        match formula.bare() {
            Formula::Term(term, _) => Some(Self::Term(*term)),
            Formula::Constant(value) => i64::try_from(*value).ok().map(Self::Constant),
            _ => None,
        }
    }

    /// `None` for a negative value too, which may wrap.
    #[inline(always)]
    fn get(&self, values: &impl LaunchValues) -> Option<i64> {
        let count = match *self {
            Self::Term(ref term) => values.count(term)?,
            Self::GlobalEnd(d) => (values.count(&Term::GlobalOffset(d))?)
                .checked_add(values.count(&Term::GlobalSize(Some(d)))?)?,
            Self::Constant(value) => value.try_into().ok()?,
        };
        count.try_into().ok()
    }
}

impl Factor {
    #[inline(always)]
    fn get(self, values: &impl LaunchValues) -> Option<i64> {
        match self {
            Self::Term(term) => Count::Term(term).get(values),
            Self::Highest(count, None) => Some(count.get(values)? - 1),
            Self::Highest(count, Some(limit)) => {
                Some(count.get(values)?.min(limit.get(values)?) - 1)
            }
        }
    }
}

impl Shortcut {
    /// For `len(slot) >= formula + extra`, with each id at its `highest`.
    pub fn new(
        slot: usize,
        formula: &Formula,
        mut extra: i64,
        highest: &dyn Fn(Id) -> Option<Factor>,
    ) -> Option<Self> {
        let (constants, mut products): (Vec<_>, Vec<_>) =
            (multiply_out(formula, highest)?.into_iter()).partition(|p| p.factors.is_empty());
        for constant in constants {
            extra = extra.checked_add(constant.coefficient)?;
        }
        let needed = line(&products, extra).unwrap_or_else(|| {
            products.extend((extra != 0).then(|| Product::constant(extra)));
            Needed::Sum(products)
        });
        Some(Self { slot, needed })
    }

    pub fn is_line(&self) -> bool {
        matches!(self.needed, Needed::Line { .. })
    }

    pub fn allows(&self, values: &impl LaunchValues) -> bool {
        let len = values.get(Term::Len(self.slot));
        let fits =
            |needed: Option<i128>| needed.zip(len).is_some_and(|(needed, len)| needed <= len);
        fits(self.needed.usual(values)) || fits(self.needed.other(values))
    }
}

impl Needed {
    /// A length that is enough.
    #[inline(always)]
    pub fn usual(&self, values: &impl LaunchValues) -> Option<i128> {
        match *self {
            Self::Line { scale, extra, ref count, .. } => {
                Some(scaled(count.get(values)?, scale, extra))
            }
            Self::Sum(ref products) => sum(products, values).map(i128::from),
        }
    }

    /// Another that is enough too.
    fn other(&self, values: &impl LaunchValues) -> Option<i128> {
        let Self::Line { scale, extra, other_count, .. } = *self else { return None };
        Some(scaled(other_count?.get(values)?, scale, extra))
    }
}

#[inline(always)]
fn scaled(count: i64, scale: u32, extra: i32) -> i128 {
    i128::from(count) * i128::from(scale) + i128::from(extra)
}

#[inline(never)]
fn sum(products: &[Product], values: &impl LaunchValues) -> Option<i64> {
    let mut sum = 0_i64;
    for product in products {
        let mut value = product.coefficient;
        for factor in &product.factors {
            value = value.checked_mul(factor.get(values)?)?;
        }
        sum = sum.checked_add(value)?;
    }
    Some(sum)
}

fn line(products: &[Product], extra: i64) -> Option<Needed> {
    let (scale, extra, count, other_count) = match products {
        [] => (0, extra, Count::Constant(0), None),
        [Product { coefficient: scale, factors }] => match factors[..] {
            [Factor::Term(term)] => (*scale, extra, Count::Term(term), None),
            // A guarded kernel's buffers are usually as long as the limit, so that is tried first.
            [Factor::Highest(count, limit)] => {
                (*scale, extra.checked_sub(*scale)?, limit.unwrap_or(count), limit.map(|_| count))
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Needed::Line {
        scale: scale.try_into().ok()?,
        extra: extra.try_into().ok()?,
        count,
        other_count,
    })
}

impl Product {
    fn constant(coefficient: i64) -> Self {
        let factors = Vec::new();
        Self { coefficient, factors }
    }

    fn times(&self, other: &Self) -> Option<Self> {
        Some(Self {
            coefficient: self.coefficient.checked_mul(other.coefficient)?,
            factors: [&self.factors[..], &other.factors].concat(),
        })
    }
}

fn multiply_out(formula: &Formula, highest: &dyn Fn(Id) -> Option<Factor>) -> Option<Vec<Product>> {
    let single = |factor| vec![Product { coefficient: 1, factors: vec![factor] }];
    let times = |a: &[Product], b: &[Product]| -> Option<Vec<Product>> {
        a.iter().flat_map(|a| b.iter().map(|b| a.times(b))).collect()
    };
    let products = match formula {
        Formula::Constant(value) => vec![Product::constant(i64::try_from(*value).ok()?)],
        Formula::Term(term, _) => single(Factor::Term(*term)),
        Formula::Id(id) => single(highest(*id)?),
        // A negative term never passes, but a negative result that wraps would.
        Formula::Within { value, wraps: true, .. } if value.subtracts() => return None,
        Formula::Within { value, .. } => return multiply_out(value, highest),
        Formula::Binary(op @ (Op::Add | Op::Sub | Op::Mul), operands) => {
            let a = multiply_out(&operands[0], highest)?;
            let b = multiply_out(&operands[1], highest)?;
            match op {
                Op::Add => [a, b].concat(),
                Op::Sub => [a, times(&b, &[Product::constant(-1)])?].concat(),
                _ => times(&a, &b)?,
            }
        }
        _ => return None,
    };
    (products.len() <= MAX_PRODUCTS).then_some(products)
}
