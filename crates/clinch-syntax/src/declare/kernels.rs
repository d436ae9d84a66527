//! From kernel definitions to the interface's kernels.

use std::collections::HashMap;

use super::Function;
use super::bind::{Binder, Refusal};
use super::comments::Docs;
use crate::diagnostic::{Faults, fault};
use crate::symbol::{Symbol, sym};
use crate::{Facts, Kernel, Param, Severity, Unit, limits};

pub(super) fn list_kernels(unit: &mut Unit, faults: &mut Faults) {
    let functions = &unit.declarations.functions;
    let mut declarations: HashMap<Symbol, Vec<&Function>> = HashMap::new();
    for function in functions.iter().filter(|function| function.is_kernel) {
        declarations.entry(function.name).or_default().push(function);
    }
    let mut docs = Docs::new(&unit.sources);
    let mut slot_bytes_left = 2 * limits::SOURCE_BYTES;
    let mut kernels = Vec::new();
    for (index, function) in functions.iter().enumerate() {
        if !function.is_kernel || function.body.is_none() || faults.is_full() {
            continue;
        }
        let Some(all) = declarations.remove(&function.name) else {
            let name = &unit.preprocessed.tokens[function.name_at];
            let message = format!("kernel `{}` is defined twice", unit.names.text(name.text));
            let help = "rename one; if its file is included twice, start that with `#pragma once`";
            let mut diagnostic = fault(name.place(), message, help);
            if name.is_device_dependent() {
                diagnostic.severity = Severity::Warning;
            }
            faults.push(function.name_at, diagnostic);
            continue;
        };
        let mut kernel = describe(unit, function, &all, faults);
        let mut written = [function].into_iter().chain(all).map(|f| docs.text(&f.comments));
        kernel.doc = written.find(|doc| !doc.is_empty()).unwrap_or_default();
        let (slots, refusals) = Binder::bind(unit, function, &mut slot_bytes_left);
        for Refusal { at, diagnostic, is_invalid } in refusals {
            if is_invalid && !may_be_valid_elsewhere(unit, function, at) {
                faults.push(at, diagnostic.clone());
            }
            kernel.unbindable.get_or_insert(diagnostic);
        }
        if kernel.unbindable.is_none() {
            kernel.slots = slots;
        }
        kernels.push((index, kernel));
    }
    for (index, kernel) in kernels {
        unit.declarations.functions[index].kernel = Some(unit.interface.kernels.len());
        unit.interface.kernels.push(kernel);
    }
}

/// Whether a device may skip the parameter at position `at`, or see it otherwise.
fn may_be_valid_elsewhere(unit: &Unit, function: &Function, at: usize) -> bool {
    let index = function.params.partition_point(|param| param.tokens.end <= at);
    let Some(param) = function.params.get(index) else {
        return function.device_dependent;
    };
    let gaps = &unit.preprocessed.gaps;
    let next_gap = gaps.get(gaps.partition_point(|gap| gap.before < param.tokens.start));
    param.declared.device_dependent
        || unit.declarations.is_dependent(&param.declared.ty)
        || next_gap.is_some_and(|gap| gap.before < param.tokens.end)
}

/// The kernel without its comment and slots. `all` are its prototypes and definitions.
fn describe(unit: &Unit, function: &Function, all: &[&Function], faults: &mut Faults) -> Kernel {
    let tokens = &unit.preprocessed.tokens;
    let params = function.params.iter().map(|param| Param {
        name: param.declared.name.map_or("", |(name, _)| unit.names.text(name)).to_owned(),
        ty: param.declared.ty.clone(),
        location: tokens[param.declared.name.map_or(param.tokens.start, |(_, at)| at)].place(),
    });
    let params: Vec<Param> = params.collect();
    Kernel {
        name: unit.names.text(function.name).to_owned(),
        doc: String::new(),
        location: tokens[function.name_at].place(),
        required_group: required_group(unit, function, all, faults),
        device_dependent: all.iter().any(|declaration| declaration.device_dependent)
            || params.iter().any(|param| unit.declarations.is_dependent(&param.ty)),
        params,
        slots: Vec::new(),
        unbindable: None,
        facts: Facts::default(),
    }
}

/// `None` also if a device that has the kernel may require another size: its driver knows.
fn required_group(
    unit: &Unit,
    function: &Function,
    all: &[&Function],
    faults: &mut Faults,
) -> Option<[u64; 3]> {
    let tokens = &unit.preprocessed.tokens;
    let earlier = all.iter().filter(|other| other.name_at <= function.name_at);
    let mut attributes = earlier.flat_map(|declaration| &declaration.attributes);
    let range = attributes.rfind(|a| a.name == "reqd_work_group_size")?.arguments.clone();
    let mut depth = 0;
    let arguments = tokens[range.clone()].split(|token| {
        depth += i32::from(token.text == sym::LPAREN) - i32::from(token.text == sym::RPAREN);
        depth == 0 && token.text == sym::COMMA
    });
    let values: Vec<_> = arguments.map(|a| unit.constant(a, range.start)).collect::<Option<_>>()?;
    let is_dependent = values.iter().any(|value| value.device_dependent);
    let sizes =
        values.iter().map(|value| u32::try_from(value.as_integer()?).ok().filter(|&n| n > 0));
    match sizes.collect::<Option<Vec<u32>>>().as_deref() {
        _ if is_dependent && !tokens[function.name_at].is_device_dependent() => None,
        Some(&[x, y, z]) => Some([x, y, z].map(u64::from)),
        _ if is_dependent => None,
        _ => {
            let message = "`reqd_work_group_size` takes three sizes, each at least 1";
            let help = "write 1 for a dimension that is not used";
            faults.push(range.start, fault(tokens[range.start].place(), message, help));
            None
        }
    }
}
