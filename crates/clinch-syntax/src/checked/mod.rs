//! Rewrites a kernel so that it cannot leave its memory.
//!
//! The result is printed from the typed tree, so the driver compiles exactly what was analysed. A
//! failed read gives zero and a failed write is dropped. The work-item notes its first failure and
//! goes on, since leaving would hang a barrier, and reports at the kernel's end.

mod arithmetic;
mod builtin;
mod carry;
mod checks;
mod copy;
mod entry;
mod function;
mod image;
mod join;
mod jump;
mod names;
mod object;
mod order;
mod output;
mod padding;
mod place;
mod pointer;
mod printf;
mod shadow;
mod slots;
mod statement;
mod support;
mod survey;
mod track;
mod types;
mod value;
mod writer;

use std::collections::HashSet;

pub use checks::{Checks, UnknownCheck};
use names::Naming;
pub use output::*;
use slots::Slots;
use survey::Survey;
use track::LocalWrites;
use writer::{Needs, Writer};

use crate::analysis::Obligation;
use crate::print::code;
use crate::tree::{FuncId, Item};
use crate::{Diagnostic, Location, Severity, Unit};

/// Why a kernel cannot be made safe.
fn refusal(problem: impl Into<String>, location: Location, help: &str) -> Diagnostic {
    let (message, help) = (problem.into(), Some(help.to_owned()));
    Diagnostic { severity: Severity::Error, message, location: Some(location), help }
}

impl Unit {
    /// The interface's kernel of this index, with a check of all that is not `proved`; or the reason
    /// why it cannot be made safe, which is the same whatever is proved.
    pub fn checked_source(
        &self,
        kernel: usize,
        options: &CheckedOptions,
        proved: &HashSet<Obligation>,
    ) -> Result<CheckedSource, Diagnostic> {
        let declared = &self.interface.kernels[kernel];
        if let Some(reason) = &declared.unbindable {
            return Err(reason.clone());
        }
        let written = self.tree.with_stack(|| self.rewrite(kernel, options, proved));
        written.unwrap_or_else(|error| {
            let problem = format!("it is deeply nested, and no thread could be started: {error}");
            Err(refusal(problem, declared.location, "allow this process more threads"))
        })
    }

    fn rewrite(
        &self,
        index: usize,
        options: &CheckedOptions,
        proved: &HashSet<Obligation>,
    ) -> Result<CheckedSource, Diagnostic> {
        let (kernel, id) = (&self.interface.kernels[index], self.tree.kernels[index]);
        let survey = Survey::of(self, id, options)?;
        let naming = Naming::of(self, &survey);
        let slots = Slots::of(self, kernel, id, &survey, naming.file.clone()).ok_or_else(|| {
            refusal(
                "clinch cannot follow its bundles",
                kernel.location,
                "pass the fields one by one",
            )
        })?;
        let proved = if survey.votes.keeps_proofs { proved } else { &HashSet::new() };
        let debugs = options.checks.contains(Checks::RACES)
            || options.checks.contains(Checks::UNINITIALIZED);
        let mut has = Needs { state: debugs, record: debugs, bounds: debugs };
        let mut known_writes = LocalWrites::default();
        loop {
            let writer = Writer::new(self, options, (&survey, &naming, &slots), proved, has);
            let mut writer = Writer { known_writes, ..writer };
            let (mut functions, mut contraction) = (String::new(), None);
            for &helper in survey.functions.iter().filter(|&&function| function != id) {
                functions += &self.contraction_before(helper, &mut contraction);
                functions += &(writer.helper(helper) + "\n");
            }
            functions += &self.contraction_before(id, &mut contraction);
            let (entry, known) = writer.entry(id);
            if let Some(refusal) = writer.refusal {
                return Err(refusal);
            }
            let needs = Needs { state: writer.needs.state || writer.needs.bounds, ..writer.needs };
            if needs != has || writer.local_writes != writer.known_writes {
                (has, known_writes) = (needs, writer.local_writes);
                continue;
            }
            let has_allocations = writer.follows_allocations();
            let local_bytes = if writer.support.votes { 8 } else { 0 } + writer.shadows.local_bytes;
            let variables: String =
                writer.objects.file.iter().map(|text| format!("{text};\n")).collect();
            let support =
                writer.support.finish(&known, has.state, survey.widest_cast > 0, has_allocations);
            let parts = [
                self.extensions(options),
                writer.types.finish(),
                variables,
                support,
                writer.shadows.text,
                functions + &entry,
            ];
            return Ok(CheckedSource {
                text: parts
                    .into_iter()
                    .filter(|part| !part.is_empty())
                    .collect::<Vec<_>>()
                    .join("\n"),
                entry: naming.functions[&id].clone(),
                hidden: writer.hidden.into_iter().collect(),
                local_bytes,
                private_bytes: survey.private_bytes,
                shadow: writer.shadows.layout,
                legend: Legend { kernel: kernel.name.clone(), ..writer.legend },
            });
        }
    }

    /// Enables every extension that the source ever does.
    fn extensions(&self, options: &CheckedOptions) -> String {
        let atomics = options
            .checks
            .contains(Checks::RACES)
            .then_some("OPENCL EXTENSION cl_khr_int64_base_atomics : enable");
        let pragmas = self.tree.pragmas.iter().map(|pragma| pragma.1.as_str()).chain(atomics);
        let mut seen = HashSet::new();
        let enabling = pragmas.filter(|text| {
            text.contains("EXTENSION") && text.ends_with("enable") && seen.insert(*text)
        });
        enabling.map(|text| format!("#pragma {text}\n")).collect()
    }

    /// The `FP_CONTRACT` pragma for a function, if it is not the `current` one.
    fn contraction_before<'u>(&'u self, function: FuncId, current: &mut Option<&'u str>) -> String {
        let mut pragmas =
            self.tree.pragmas.iter().filter(|pragma| pragma.1.contains("FP_CONTRACT")).peekable();
        if pragmas.peek().is_none() {
            return String::new();
        }
        let mut definitions =
            self.tree.items.iter().filter(|item| matches!(item, Item::Definition(_)));
        let position =
            definitions.position(|&item| item == Item::Definition(function)).unwrap_or(0);
        let wanted = pragmas.rfind(|pragma| pragma.0 <= position).map(|pragma| pragma.1.as_str());
        match std::mem::replace(current, wanted) == wanted {
            true => String::new(),
            false => format!("#pragma {}\n", wanted.unwrap_or("OPENCL FP_CONTRACT DEFAULT")),
        }
    }
}
