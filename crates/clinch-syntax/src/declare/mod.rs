//! The declaration parser: tokens to types, functions and kernels. It skips function bodies.

mod attributes;
mod bind;
mod bundle;
mod comments;
mod constants;
mod declarator;
mod enumeration;
mod file;
mod kernels;
mod layout;
mod naming;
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
    naming::name_types(unit);
    kernels::list_kernels(unit, faults);
    constants::list_constants(unit);
}
