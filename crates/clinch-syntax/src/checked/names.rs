//! Names that hide nothing, and stay as close to the source's as they can.

use std::collections::HashMap;

use super::object::{Home, Object};
use super::survey::Survey;
use crate::tree::FuncId;
use crate::{Unit, builtins};

/// The names in use, each with the last number that was put after it.
#[derive(Clone, Default)]
pub(super) struct Namer(HashMap<String, u32>);

impl Namer {
    pub fn reserve(&mut self, name: &str) {
        self.0.entry(name.to_owned()).or_insert(1);
    }

    /// `wanted`, or that with a number after it.
    pub fn fresh(&mut self, wanted: &str) -> String {
        // The checks use the built-in functions and types, and names that start with `clinch`.
        let is_builtin = builtins::lookup(wanted).is_some()
            || builtins::lookup(&format!("as_{wanted}")).is_some()
            || builtins::constant(wanted).is_some();
        let stem = match is_builtin || wanted.starts_with("clinch") {
            true => format!("own_{wanted}"),
            false => wanted.to_owned(),
        };
        let mut name = stem.clone();
        while self.0.contains_key(&name) {
            let number = self.0.entry(stem.clone()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.reserve(&name);
        name
    }
}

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
