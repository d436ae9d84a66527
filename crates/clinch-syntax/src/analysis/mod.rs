//! What kernels' bodies and contracts say about a launch. Whatever is not understood is no fact.

mod builtins;
mod call;
mod comments;
mod condition;
mod evaluate;
mod helper;
mod integer;
mod lengths;
mod lower;
mod obligation;
mod part;
mod pointer;
mod reach;
mod vector;
mod walk;
mod written;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

pub(crate) use self::comments::keep_prose;
pub use self::obligation::{Obligation, ObligationKind};
use self::reach::{Reach, Traits};
use crate::body::{Body, parse_body};
use crate::declare::Function;
use crate::{Facts, Kernel, SlotKind, Space, Unit};

impl Unit {
    /// Fills in every kernel's [`Facts`], and reports the faults in contracts.
    pub(crate) fn find_facts(&mut self) {
        if !self.declarations_are_whole() {
            return;
        }
        let mut comments: HashMap<_, Vec<_>> = HashMap::new();
        for function in self.declarations.functions.iter().filter(|f| f.is_kernel) {
            comments.entry(function.name).or_default().extend(&function.comments);
        }
        let functions = self.declarations.functions.iter();
        let kernels: Vec<Function> = functions.filter(|f| f.kernel.is_some()).cloned().collect();

        let mut reach = Reach::new(self);
        let inferred: Vec<_> = (kernels.iter())
            .filter_map(|function| {
                let index = function.kernel?;
                let kernel = self.interface.kernels.get(index)?;
                Some((function, index, self.infer(function, kernel, &mut reach)))
            })
            .collect();

        for (function, index, mut facts) in inferred {
            let comments = comments.remove(&function.name).unwrap_or_default();
            let mut checks = written::checks(self, function, index, &comments);
            checks.append(&mut facts.checks);
            self.interface.kernels[index].facts = Facts { checks, ..facts };
        }
        written::report_unknown_kernels(self);
        written::report_strays(self);
    }

    /// Whether any errors are only in parameters that were read and then refused. The other
    /// kernels' contracts can then be checked, with no fault that merely follows from those.
    fn declarations_are_whole(&self) -> bool {
        let is_refused = |function: &&Function| {
            (function.kernel).is_some_and(|index| {
                self.interface.kernels.get(index).is_some_and(|k| k.unbindable.is_some())
            })
        };
        let is_in_refused_kernel = |place: crate::Location| {
            let refused = self.declarations.functions.iter().filter(is_refused);
            refused
                .flat_map(|function| &self.preprocessed.tokens[function.param_list.clone()])
                .any(|token| token.place() == place)
        };
        (self.diagnostics.iter())
            .filter(|diagnostic| diagnostic.severity == crate::Severity::Error)
            .all(|error| error.location.is_some_and(is_in_refused_kernel))
    }

    fn infer(&self, function: &Function, kernel: &Kernel, reach: &mut Reach<'_>) -> Facts {
        let range = function.body.clone().unwrap_or_default();
        let certain_until = self.certain_until(function.signature.start..range.end);
        let body = parse_body(self, function).ok().map(Rc::new);
        let mut facts = match &body {
            Some(body) if kernel.unbindable.is_none() => {
                walk::walk(self, kernel, body.clone(), certain_until, reach)
            }
            _ => Facts::default(),
        };
        facts.declares_local = match &body {
            Some(body) if certain_until == range.end && !reach.has_directives(&range) => {
                declares_local(body)
            }
            _ => reach.of_body(function).has(Traits::LOCAL),
        };
        let takes_local = (kernel.slots.iter()).any(|slot| matches!(slot.kind, SlotKind::Local(_)));
        facts.splittable = !takes_local
            && !facts.declares_local
            && kernel.required_group.is_none()
            && reach.of_function(function.name) == Traits::NONE;
        facts
    }

    /// The first position in `range` where some device may see other text, else its end.
    fn certain_until(&self, range: Range<usize>) -> usize {
        let mut tokens = self.preprocessed.tokens.get(range.clone()).unwrap_or(&[]).iter();
        let token = tokens.position(|token| token.is_device_dependent());
        let token = token.map_or(range.end, |offset| range.start + offset);
        let gap = self.gaps_within(&range).first();
        gap.map_or(token, |gap| gap.before.min(token))
    }

    /// The gaps between the tokens of `range`.
    fn gaps_within(&self, range: &Range<usize>) -> &[crate::preprocess::Gap] {
        let gaps = &self.preprocessed.gaps;
        let first = gaps.partition_point(|gap| gap.before <= range.start);
        let end = gaps.partition_point(|gap| gap.before < range.end);
        gaps.get(first..end).unwrap_or(&[])
    }
}

fn declares_local(body: &Body) -> bool {
    (body.variables.iter()).any(|variable| variable.declared.space == Some(Space::Local))
}
