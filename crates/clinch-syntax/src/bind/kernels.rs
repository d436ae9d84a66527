//! From the kernels' definitions to the interface's kernels.

use super::comments::Docs;
use super::slots::{Binder, Refusal};
use super::types::Host;
use crate::diagnostic::{Faults, Location, fault};
use crate::interface::{Facts, Kernel, Param};
use crate::limits;
use crate::tree::{AttributeArgument, Declaration, Function, Item};
use crate::unit::Unit;

pub(super) fn list_kernels(unit: &mut Unit, host: &Host, faults: &mut Faults) {
    let (tree, tokens) = (&unit.tree, &unit.preprocessed.tokens);
    let mut docs = Docs::new(&unit.sources);
    let comments_of = |declaration: &Declaration, docs: &mut Docs| {
        docs.of_kernel(
            tokens,
            declaration.signature.start,
            declaration.declarator_at.max(declaration.signature.start + 1),
        )
    };
    let mut slot_bytes_left = 2 * limits::SOURCE_BYTES;
    let (mut kernels, mut ids) = (Vec::new(), Vec::new());
    for &item in &tree.items {
        let Item::Definition(id) = item else { continue };
        let function = &tree[id];
        let Some(definition) =
            function.definition().filter(|_| function.is_kernel && !faults.is_full())
        else {
            continue;
        };
        let mut kernel = describe(unit, host, function, definition, faults);
        let mut comments: Vec<(bool, Vec<Location>)> = (function.declarations.iter())
            .map(|declaration| (declaration.body.is_none(), comments_of(declaration, &mut docs)))
            .collect();
        kernel.comments = comments.iter().flat_map(|(_, own)| own).copied().collect();
        comments.sort_by_key(|&(is_prototype, _)| is_prototype);
        kernel.doc = comments
            .iter()
            .map(|(_, own)| docs.text(own))
            .find(|doc| !doc.is_empty())
            .unwrap_or_default();
        let (slots, refusals) = Binder::bind(unit, host, &kernel, definition, &mut slot_bytes_left);
        for Refusal { param, at, diagnostic, is_invalid } in refusals {
            let variable = &tree[function.params[param]];
            let may_be_valid_elsewhere =
                variable.device_dependent || tree.is_dependent(variable.ty);
            if is_invalid && !may_be_valid_elsewhere {
                faults.push(at, diagnostic.clone());
            }
            kernel.unbindable.get_or_insert(diagnostic);
        }
        if kernel.unbindable.is_none() {
            kernel.slots = slots;
        }
        kernels.push(kernel);
        ids.push(id);
    }
    let undefined = tree
        .functions
        .iter()
        .filter(|function| function.is_kernel && function.definition().is_none());
    let prototypes = undefined.flat_map(|function| &function.declarations);
    unit.interface.prototype_comments =
        prototypes.flat_map(|prototype| comments_of(prototype, &mut docs)).collect();
    (unit.interface.kernels, unit.tree.kernels) = (kernels, ids);
}

/// The kernel without its comments and slots.
fn describe(
    unit: &Unit,
    host: &Host,
    function: &Function,
    definition: &Declaration,
    faults: &mut Faults,
) -> Kernel {
    let variables = || function.params.iter().map(|&param| &unit.tree[param]);
    let params = variables().map(|param| Param {
        name: param.name.map_or("", |name| unit.names.text(name)).to_owned(),
        ty: host.ty(unit, param.ty),
        location: param.location,
    });
    Kernel {
        name: unit.names.text(function.name).to_owned(),
        doc: String::new(),
        comments: Vec::new(),
        location: function.location,
        required_group: required_group(unit, function, definition, faults),
        device_dependent: function.device_dependent
            || variables().any(|param| unit.tree.is_dependent(param.ty)),
        params: params.collect(),
        slots: Vec::new(),
        unbindable: None,
        facts: Facts::default(),
    }
}

/// `None` also if a device that has the kernel may require another size: its driver knows.
fn required_group(
    unit: &Unit,
    function: &Function,
    definition: &Declaration,
    faults: &mut Faults,
) -> Option<[u64; 3]> {
    let (tree, tokens) = (&unit.tree, &unit.preprocessed.tokens);
    let attribute =
        function.attributes.iter().rfind(|attribute| attribute.name == "reqd_work_group_size")?;
    let values = attribute.arguments.iter().map(|argument| match *argument {
        AttributeArgument::Expr(value) => Some(value),
        _ => None,
    });
    let values: Vec<_> = values.collect::<Option<_>>().filter(|all: &Vec<_>| !all.is_empty())?;
    let is_dependent = values.iter().any(|&value| tree[value].device_dependent);
    let sizes = values
        .iter()
        .map(|&value| u32::try_from(tree.constant(value)?.as_integer()?).ok().filter(|&n| n > 0));
    match sizes.collect::<Option<Vec<u32>>>().as_deref() {
        _ if is_dependent && !tokens[definition.name_at].is_device_dependent() => None,
        Some(&[x, y, z]) => Some([x, y, z].map(u64::from)),
        _ if is_dependent => None,
        _ => {
            let message = "`reqd_work_group_size` takes three sizes, each at least 1";
            let help = "write 1 for a dimension that is not used";
            faults.push(attribute.at, fault(tokens[attribute.at].place(), message, help));
            None
        }
    }
}
