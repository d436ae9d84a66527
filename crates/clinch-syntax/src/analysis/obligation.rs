//! What a launch may prove about a kernel, so that the device need not check it.

use crate::tree::ExprId;

/// One thing that must hold wherever an expression is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Obligation {
    /// The expression.
    pub expr: ExprId,
    /// What must hold of it.
    pub kind: ObligationKind,
}

/// The kinds of [`Obligation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObligationKind {
    /// What an `Index`, a `Deref`, a `Lane` or a built-in's `Call` designates lies within a live
    /// array, is aligned, and is not written through `const`. For a subscript of an array with a
    /// length, only that the index is below that length and not negative.
    Access,
    /// A signed operation does not overflow, and an integer division has a safe divisor.
    Arithmetic,
}
