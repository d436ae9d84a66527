//! How a checked launch keeps a kernel within each of its arrays.

use clinch_syntax::checked::{CheckedOptions, Checks};
use clinch_syntax::{ArrayProof, Formula, FormulaKind, Kernel, Term, Unit, for_small_launches};

use crate::failure::{Failure, Result};

/// Longer conditions are of no use in a table.
const MAX_SHOWN: usize = 120;

/// One kernel's arrays.
pub struct Arrays<'a> {
    kernel: &'a Kernel,
    pub all: Vec<ArrayProof>,
    /// Why the kernel cannot be made safe.
    pub refusal: Option<String>,
}

impl<'a> Arrays<'a> {
    pub fn of(unit: &'a Unit, index: usize) -> Self {
        let proofs = unit.proofs(index);
        let source = unit.checked_source(index, &as_loaded(), &proofs.proved(0));
        Self {
            kernel: &unit.interface.kernels[index],
            all: proofs.arrays,
            refusal: source.err().map(|reason| reason.message),
        }
    }

    pub fn status(&self, array: &ArrayProof) -> String {
        let checks = self.kernel.facts.checks.iter().filter(|check| !check.inferred);
        let stated =
            checks.filter(|check| array.slot.is_some_and(|slot| check.bounds.contains(&slot)));
        let stated = list(stated.map(|check| check.text.clone()), ", ");
        let known = match (&self.refusal, array.is_accessed, array.is_proved) {
            (Some(_), ..) if !stated.is_empty() => return format!("only stated: {stated}"),
            (Some(_), ..) => "not checked".to_owned(),
            (None, false, _) => "never accessed".to_owned(),
            (None, true, false) => "checked on the device".to_owned(),
            (None, true, true) => format!("proved at each launch{}", proviso(array)),
        };
        if stated.is_empty() { known } else { format!("{known}; only stated: {stated}") }
    }
}

/// What the proof asks of a launch with no offset and no huge or negative number.
fn proviso(array: &ArrayProof) -> String {
    let mut conditions = for_small_launches(array.conditions.iter());
    let has_length = |condition: &Formula| {
        condition.any(&|part| matches!(part, FormulaKind::Term(Term::Len(_), _)))
    };
    conditions.sort_by_key(|condition| !has_length(condition));
    match list(conditions.iter().map(Formula::to_string), " and ") {
        text if text.is_empty() => text,
        text if text.len() > MAX_SHOWN => " that leaves it room".to_owned(),
        text => format!(" if {text}"),
    }
}

fn list(conditions: impl Iterator<Item = String>, separator: &str) -> String {
    conditions.map(|condition| format!("`{condition}`")).collect::<Vec<_>>().join(separator)
}

/// What `load_checked` asks for on a GPU.
fn as_loaded() -> CheckedOptions {
    CheckedOptions { checks: Checks::SAFETY, ..CheckedOptions::default() }
}

/// The text of a kernel with its checks.
pub fn checked_source(unit: &Unit, name: &str, with_proofs: bool) -> Result<String> {
    let kernels = &unit.interface.kernels;
    let Some(index) = kernels.iter().position(|kernel| kernel.name == name) else {
        let known = list(kernels.iter().map(|kernel| kernel.name.clone()), ", ");
        let known = if known.is_empty() { "none" } else { &known };
        return Err(Failure::new(format_args!("the file has no kernel `{name}`; it has {known}")));
    };
    let proved = if with_proofs { unit.proofs(index).proved(0) } else { Default::default() };
    match unit.checked_source(index, &as_loaded(), &proved) {
        Ok(source) => Ok(source.text),
        Err(reason) => {
            crate::output::note(format_args!("{}\n", unit.render(&reason, true)));
            Err(Failure::Faults(Vec::new()))
        }
    }
}
