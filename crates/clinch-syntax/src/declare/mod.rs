//! The declaration parser: tokens to types, functions and kernels.

mod output;
mod query;

pub(crate) use output::*;
