//! The parser of function bodies: tokens to a tree of statements and expressions.
//!
//! It reports no faults, because the driver compiles the text. What it does not understand has no
//! tree, and so no facts.

mod declaration;
mod expression;
mod parser;
mod statement;
mod tree;

pub(crate) use parser::{Stuck, after_group, parse_body, parse_callee, parse_expression};
pub(crate) use tree::*;
