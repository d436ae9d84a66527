//! What kernels' bodies and contracts say about a launch. Of what is not understood, nothing is said.

mod effects;
mod lengths;
mod lower;
mod obligation;
mod part;
mod proofs;
mod prove;
mod reach;
mod trace;
mod walk;
mod written;

use std::ops::Range;

pub use self::obligation::{Obligation, ObligationKind};
pub use self::proofs::{ArrayProof, Proofs, Requirement};
pub use self::prove::{MAX_GROUP_SIDE, MAX_ID_END, SMALL, for_small_launches};
use self::reach::Traits;
use self::walk::Shared;
use crate::symbol::Names;
use crate::tree::{Body, Tree, TyId, TyKind};
use crate::{Facts, SlotKind, Unit};

impl Unit {
    /// Fills in every kernel's [`Facts`], and reports the faults in contracts.
    pub(crate) fn find_facts(&mut self) {
        if !self.declarations_are_whole() {
            return;
        }
        let mut shared = Shared::new(self);
        let inferred: Vec<_> = (0..self.tree.kernels.len().min(self.interface.kernels.len()))
            .map(|index| self.infer(index, &mut shared))
            .collect();
        for (index, mut facts) in inferred.into_iter().enumerate() {
            let function = &self.tree[self.tree.kernels[index]];
            let comments = self.interface.kernels[index].comments.clone();
            let scope = function.definition().map_or(0, |definition| definition.name_at);
            let mut checks = written::checks(self, index, scope, &comments);
            checks.append(&mut facts.checks);
            self.interface.kernels[index].facts = Facts { checks, ..facts };
        }
        written::report_unknown_kernels(self);
        written::report_strays(self);
    }

    /// Whether any errors are only in parameters that were read and then refused. The other
    /// kernels' contracts can then be checked, with no fault that merely follows from those.
    fn declarations_are_whole(&self) -> bool {
        let is_in_refused_kernel = |place: crate::Location| {
            (self.interface.kernels.iter().zip(&self.tree.kernels))
                .filter(|(kernel, _)| kernel.unbindable.is_some())
                .filter_map(|(_, &function)| self.tree[function].definition())
                .flat_map(|definition| &self.preprocessed.tokens[definition.param_list.clone()])
                .any(|token| token.place() == place)
        };
        (self.diagnostics.iter())
            .filter(|diagnostic| diagnostic.severity == crate::Severity::Error)
            .all(|error| error.location.is_some_and(is_in_refused_kernel))
    }

    fn infer(&self, index: usize, shared: &mut Shared<'_>) -> Facts {
        let (kernel, function) =
            (&self.interface.kernels[index], &self.tree[self.tree.kernels[index]]);
        let Some(definition) = function.definition() else { return Facts::default() };
        let range = definition.body.clone().unwrap_or_default();
        let certain_until = self.certain_until(definition.signature.start..range.end);
        let is_walked = matches!(function.body, Body::Block(_)) && kernel.unbindable.is_none();
        let mut facts =
            if is_walked { shared.facts(index, certain_until) } else { Facts::default() };
        let reach = &mut shared.reach;
        if !is_walked || certain_until < range.end || reach.has_directives(&range) {
            facts.declares_local = reach.of_body(definition).has(Traits::LOCAL);
        }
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

impl Tree {
    /// A type as people read it, without its own qualifiers and address space.
    fn unqualified_name(&self, mut ty: TyId, names: &Names) -> String {
        let mut lengths = String::new();
        while let TyKind::Array(element, len) = self[ty].kind {
            lengths += &len.map_or("[]".to_owned(), |len| format!("[{len}]"));
            ty = element;
        }
        self.base_name(ty, names).unwrap_or_else(|| self.describe(ty, names)) + &lengths
    }
}
