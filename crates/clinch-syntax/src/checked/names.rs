//! The names of a kernel's functions and of the variables outside them.

use std::collections::HashMap;

use super::object::{Home, Object};
use super::survey::Survey;
use crate::Unit;
pub(super) use crate::print::Namer;
use crate::tree::FuncId;

/// The names that every function of one kernel sees.
pub(super) struct Naming {
    pub file: Namer,
    pub functions: HashMap<FuncId, String>,
    /// The variables that are declared outside their functions.
    pub variables: HashMap<Object, String>,
}

impl Naming {
    pub fn of(unit: &Unit, survey: &Survey) -> Self {
        let (tree, mut file) = (&unit.tree, Namer::default());
        survey.foreign_names.iter().for_each(|name| file.reserve(name));
        // The kernel comes first, so that it keeps its name.
        let functions = survey.functions.iter().rev();
        let functions =
            functions.map(|&id| (id, file.fresh(unit.names.text(tree[id].name)))).collect();
        let variables = (survey.variables.iter())
            .filter(|&&id| Home::of(tree, survey, Object::Variable(id)) != Home::Function)
            .map(|&id| {
                let name = tree[id].name.map_or("unnamed", |name| unit.names.text(name));
                (Object::Variable(id), file.fresh(name))
            })
            .collect();
        Self { file, functions, variables }
    }
}
