//! Putting a launch to its kernel's rules.

use clinch_check::grids::{Split, usual_group};
use clinch_check::{ArgumentRefusal, Need, Refusal, Unproved};

use super::cache::Cache;
use super::{Call, Watch};
use crate::Result;

impl Cache {
    /// Checks everything about a launch, and makes the variant that is to run it the current one.
    /// False if there are no work-items to run.
    #[cold]
    pub(super) fn judge(&mut self, call: &Call) -> Result<bool> {
        call.check_arguments(true)?;
        self.note(call);
        // Which variant runs depends on the group, and which groups can run on the variant.
        let mut limits = Some(call.launcher.limits);
        while let Some(narrowest) = limits {
            self.limits = narrowest;
            let Some(unproved) = self.plan(call).map_err(|refusal| call.refuse(&refusal))? else {
                return Ok(false);
            };
            self.need = Need { offsets: call.needs_offsets(), unproved };
            limits = narrowest.narrowed_to(self.variants.choose(call, self.need)?);
        }
        self.choose_free_group(call);
        Ok(true)
    }

    /// Plans a launch whose arguments have passed. False unless it passes with the same needs as
    /// the latest.
    #[inline(never)]
    pub(super) fn plan_for_current_variant(&mut self, call: &Call) -> bool {
        let passes =
            matches!(self.plan(call), Ok(Some(unproved)) if unproved == self.need.unproved);
        if passes {
            self.choose_free_group(call);
        }
        passes
    }

    #[inline(always)]
    fn plan(&mut self, call: &Call) -> Result<Option<Unproved>, Box<Refusal>> {
        self.grid = call.shape.checked_grid(call.built.source.limits.address_bits)?;
        call.launcher.rules.plan(&mut self.grid, &self.limits, &mut self.sizes)
    }

    /// Gives the best groups to a kernel that cannot tell which it gets.
    #[inline(always)]
    fn choose_free_group(&mut self, call: &Call) {
        if self.grid.local.is_none() && call.launcher.is_splittable {
            let split = self.split.insert(Split::new(self.grid, self.limits.groups));
            self.grid.local = split.only_group();
        } else if self.grid.local.is_none()
            && self.limits.groups.cpu_cores.is_some()
            && self.limits.groups.largest < call.launcher.limits.groups.largest
        {
            // The driver's own choice would take no account of its stack.
            self.grid.local = Some(usual_group(self.grid.global, self.limits.groups));
        }
    }
}

impl Call<'_, '_> {
    /// Checks each argument against its parameter. Its type need be compared only once.
    pub(super) fn check_arguments(&self, with_types: bool) -> Result<()> {
        self.refusal_of_arguments(with_types).map_err(|refusal| self.refuse(&refusal))
    }

    fn refusal_of_arguments(&self, with_types: bool) -> Result<(), Box<Refusal>> {
        let (rules, device) = (&self.launcher.rules, &self.built.source.device);
        if self.args.len() != rules.parameters().len() {
            return Err(rules.wrong_count(self.args.len()));
        }
        for (slot, (arg, parameter)) in self.args.iter().zip(rules.parameters()).enumerate() {
            rules.check_argument(slot, arg.payload.given(), arg.ty.filter(|_| with_types))?;
            if let Some(owner) = arg.payload.device().filter(|owner| *owner != device) {
                let (given, needed) = (device.contrast(owner), device.to_string());
                return Err(ArgumentRefusal::Device { given, needed }.of(parameter));
            }
        }
        // Only an aliased argument can overlap one that is written.
        let region = |slot: usize| self.args[slot].region();
        if !(0..self.args.len()).filter_map(region).any(|region| region.aliased) {
            return Ok(());
        }
        rules.check_restrict(|a, b| region(a).zip(region(b)).is_some_and(|(a, b)| a.overlaps(b)))
    }

    /// Whether the kernel must be told where each buffer starts.
    pub(super) fn needs_offsets(&self) -> bool {
        self.launcher.watch == Watch::GuardZones
            || self.args.iter().any(|arg| arg.region().is_some_and(|view| view.offset != 0))
    }
}
