//! The macros whose values are numbers.

use super::comments::Docs;
use crate::preprocess::MacroValue;
use crate::symbol::SymbolMap;
use crate::token::Token;
use crate::{Constant, Unit};

pub(super) fn list_constants(unit: &mut Unit) {
    let candidates = unit.texts().macro_values();
    let mut definitions = SymbolMap::<usize>::default();
    for definition in &unit.preprocessed.definitions {
        *definitions.entry(definition.name) += 1;
    }
    let values: Vec<_> =
        candidates.iter().map(|candidate| unit.evaluate(&candidate.tokens, usize::MAX)).collect();
    let mut docs = Docs::new(&unit.sources);
    let mut constants = Vec::new();
    for (MacroValue { name, location, tokens }, value) in candidates.into_iter().zip(values) {
        let Some(value) = value else {
            continue;
        };
        let source = &unit.sources[location.file as usize];
        let index = source.directives.partition_point(|d| source.extent(*d).start < location.start);
        let line = source.extent(source.directives[index]);
        // A device may lack the macro, but a constant must not differ from the device's value.
        let is_own_literal = |token: &Token| !token.is_identifier() && line.contains(token.spelled);
        if value.device_dependent
            && (definitions.get(name) > 1 || !tokens.iter().all(is_own_literal))
        {
            continue;
        }
        let above = docs.above_place(location);
        constants.push(Constant {
            name: unit.names.text(name).to_owned(),
            scalar: value.scalar,
            value: value.number,
            doc: if above.is_empty() { docs.beside_place(line) } else { above },
        });
    }
    unit.interface.constants = constants;
}
