//! The user's own OpenCL C.

use std::cmp::Ordering;

use super::Number;
use super::number::{extreme, furthest_from, splat, wrapping};

/// An OpenCL C expression, with any definitions that it needs. A string converts to one.
///
/// It names the [`Inputs`](super::Inputs) `a`, `b`, `c` and so on, and the element's position `i`,
/// a `ulong`. Each distinct text builds a program, so pass a number that changes as an input.
///
/// ```
/// use clinch::algo::{self, Expr};
/// # let device = clinch::Device::best()?;
/// # let x = clinch::Buffer::from_slice(&device, &[1.0f32, 2.0])?;
/// # let mut y = clinch::Buffer::<f32>::zeroed(&device, 2)?;
///
/// let cube = Expr::new("cube(a)").with("float cube(float x) { return x * x * x; }");
/// // SAFETY: the expression only does arithmetic.
/// unsafe { algo::map(&x, &mut y, cube) }?;
/// assert_eq!(y.to_vec()?, [1.0, 8.0]);
/// # Ok::<(), clinch::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Expr {
    pub(super) text: String,
    pub(super) definitions: Vec<String>,
}

impl Expr {
    /// The expression `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), definitions: Vec::new() }
    }

    /// Puts `definitions` before it: functions, macros, and any struct that is an element type,
    /// under its Rust name. A text that one call is given twice is used once.
    pub fn with(mut self, definitions: impl Into<String>) -> Self {
        self.definitions.push(definitions.into());
        self
    }
}

impl From<&str> for Expr {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Expr {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Expr {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

/// An associative way to combine two `T`, with its identity.
#[derive(Clone, Debug)]
#[must_use]
pub struct Operator<T> {
    pub(super) expr: Expr,
    pub(super) identity: T,
}

impl<T> Operator<T> {
    /// The operator that gives `expr` for an earlier `a` and a later `b`.
    ///
    /// Combining any value with `identity`, on either side, must give that value.
    pub fn new(expr: impl Into<Expr>, identity: T) -> Self {
        Self { expr: expr.into(), identity }
    }
}

impl<T: Number> Operator<T> {
    /// Addition, from zero. Integers wrap.
    pub fn sum() -> Self {
        Self::new(wrapping::<T>('+'), T::zeroed())
    }

    /// The lesser value, by the rules of [`min`](super::min), from the highest value or infinity.
    pub fn min() -> Self {
        Self::extreme(Ordering::Less)
    }

    /// The greater value, by the rules of [`max`](super::max), from the lowest value or minus
    /// infinity.
    pub fn max() -> Self {
        Self::extreme(Ordering::Greater)
    }

    /// Addition that keeps the sign of a sum of negative zeros, as the standard library does.
    pub(super) fn signed_sum() -> Self {
        Self { identity: splat(T::NOTHING), ..Self::sum() }
    }

    pub(super) fn extreme(end: Ordering) -> Self {
        Self::new(extreme::<T>(end), splat(furthest_from::<T>(end)))
    }
}
