//! Tokens to a syntax tree. One grammar serves declarations, bodies, constants, `#if` and contracts.
//!
//! The parser knows which names are types, since C cannot be parsed without that, and nothing else.

mod declaration;
mod declarator;
mod expression;
mod nodes;
mod parser;
mod scan;
mod specifiers;
mod statement;
mod tagged;
mod vocabulary;

pub(crate) use nodes::*;
pub(crate) use parser::{Parsed, Parser, Stop};
pub use vocabulary::AddressSpace;
pub(crate) use vocabulary::{Access, BuiltInType, Vocabulary, Word, built_in_types, is_reserved};
