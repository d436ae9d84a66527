//! The declaration parser: tokens to types, functions and kernels. It skips function bodies.

mod attributes;
mod comments;
mod declarator;
mod enumeration;
mod file;
mod layout;
mod operand;
mod output;
mod parser;
mod query;
mod record;
mod scan;
mod scope;
mod specifiers;
mod unknown;

pub(crate) use output::*;

use crate::Unit;
use crate::diagnostic::Faults;
use parser::{Parser, Tables};

/// Fills the unit's declarations and interface from its tokens.
pub(crate) fn declare(unit: &mut Unit, faults: &mut Faults) {
    unit.declarations.scope = scope::Scope::new(&mut unit.names);
    let tables = Tables::Open(&mut unit.interface, &mut unit.declarations, faults);
    let text = (&unit.sources[..], &unit.preprocessed, &unit.names);
    Parser::new(text, &unit.preprocessed.tokens, tables, usize::MAX).file();
    let mut seen = std::collections::HashSet::new();
    let functions = unit.declarations.functions.iter_mut();
    let kernels = functions.filter(|f| f.is_kernel && f.body.is_some() && seen.insert(f.name));
    kernels.enumerate().for_each(|(index, function)| function.kernel = Some(index));
}
