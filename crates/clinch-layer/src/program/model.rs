//! One kernel on one device: its rules, and its checked twins.

use std::sync::{Arc, Mutex};

use clinch_check::{Bounds, BoundsOptions, KernelLimits, Limits, Need, Rules, Types};
use clinch_syntax::checked::{CheckedOptions, Hidden, Legend, Shadow};
use clinch_syntax::{Kernel, Unit};

use super::{Reading, Reason, Target, front_end, located};
use crate::driver::Owned;
use crate::{lock, report};

pub(crate) struct Model {
    pub reading: Arc<Reading>,
    index: usize,
    pub target: Target,
    pub limits: Limits,
    pub kernel_limits: KernelLimits,
    pub rules: Rules,
    twins: Mutex<Twins>,
}

#[derive(Default)]
struct Twins {
    built: Vec<(Need, Result<Arc<Twin>, NoTwin>)>,
    /// The registers that a work-item may use, on NVIDIA's devices.
    registers: Option<usize>,
}

/// The kernel, rewritten to check what some launches cannot prove.
pub(crate) struct Twin {
    /// Locked from its first argument to its launch.
    pub kernel: Mutex<Owned>,
    pub program: Owned,
    pub entry: String,
    pub hidden: Vec<Hidden>,
    pub local_bytes: u64,
    pub shadow: Option<Shadow>,
    pub legend: Legend,
    pub reading: Arc<Reading>,
}

#[derive(Clone)]
pub(crate) enum NoTwin {
    /// It would have no check in it, so the program's own kernel does as well.
    Needless,
    Because(Reason),
    /// The source was read with a wrong guess about a macro, and can now be read better.
    Misread,
}

impl Model {
    pub fn new(reading: Arc<Reading>, name: &str, target: Target) -> Result<Self, Reason> {
        let (unit, limits) = (&reading.unit, target.limits());
        let index = unit.interface.kernels.iter().position(|kernel| kernel.name == name);
        let index = index.ok_or("it was not found in its program's source")?;
        let kernel = &unit.interface.kernels[index];
        if !kernel.slots.iter().map(|slot| slot.param).eq(0..kernel.params.len()) {
            let cause = kernel.unbindable.as_ref().map(|cause| located(unit, cause));
            return Err(cause.unwrap_or("it takes a struct that holds pointers".into()).into());
        }
        let rules = front_end(|| {
            let bounds = Bounds::new(unit, index, BoundsOptions { prove: true, guarded: false });
            Ok(Rules::new(kernel, &mut Types::new(&unit.interface), bounds, limits.clone()))
        })?;
        let local_bytes = kernel.facts.static_local_bytes;
        let kernel_limits = KernelLimits { groups: target.groups(), local_bytes };
        Ok(Self { reading, index, target, limits, kernel_limits, rules, twins: Mutex::default() })
    }

    pub fn unit(&self) -> &Unit {
        &self.reading.unit
    }

    pub fn kernel(&self) -> &Kernel {
        &self.unit().interface.kernels[self.index]
    }

    /// A twin that checks at least what is needed.
    pub fn twin(&self, need: Need) -> Result<Arc<Twin>, NoTwin> {
        let mut twins = lock(&self.twins);
        // Offsets make every access slower, so only a launch that has some gets a twin for them.
        let alike = twins
            .built
            .iter()
            .map(|(offers, _)| *offers)
            .filter(|offers| offers.offsets == need.offsets);
        let offers =
            Need { offsets: need.offsets, ..need.served_among(Vec::from_iter(alike).into_iter()) };
        if let Some((_, twin)) = twins.built.iter().find(|(theirs, _)| *theirs == offers) {
            return twin.clone();
        }
        let twin = self.build(offers, twins.registers).map(Arc::new);
        twins.built.push((offers, twin.clone()));
        twin
    }

    /// Checks take registers, which may leave too few for the group that the program asks for.
    /// Whether twins will now be built to fit it.
    pub fn fit_group(&self, work_items: usize) -> bool {
        const REGISTERS_OF_A_GROUP: usize = 1 << 16;
        // Registers are handed out in eights, to sets of four warps.
        let registers = REGISTERS_OF_A_GROUP / work_items.max(1).next_multiple_of(128) / 8 * 8;
        let mut twins = lock(&self.twins);
        let helps =
            registers < twins.registers.unwrap_or(255) && self.target.has("cl_nv_compiler_options");
        if helps {
            *twins = Twins { built: Vec::new(), registers: Some(registers) };
        }
        helps
    }

    fn build(
        &self,
        Need { offsets, unproved }: Need,
        registers: Option<usize>,
    ) -> Result<Twin, NoTwin> {
        let (unit, is_cpu) = (self.unit(), self.target.is_cpu());
        let options = CheckedOptions {
            checks: report::checks(),
            is_cpu,
            is_foreign: true,
            takes_offsets: offsets,
            local_memory: self.limits.local_memory,
            has_wide_atomics: self.target.has("cl_khr_int64_base_atomics"),
        };
        let source = front_end(|| {
            unit.checked_source(self.index, &options, &self.rules.bounds().proved(unproved))
                .map_err(|refusal| located(unit, &refusal).into())
        })
        .map_err(NoTwin::Because)?;
        let failed = |log: String| match self.reading.learn_from(&log, self.target) {
            true => NoTwin::Misread,
            false => {
                let line = log.lines().find(|line| line.contains("error")).unwrap_or_default();
                NoTwin::Because(format!("the driver did not build it with checks: {line}").into())
            }
        };
        let mut options = self.reading.compiler_options.clone();
        if !source.hidden.contains(&Hidden::Record) {
            return Err(self
                .target
                .confirm(&unit.guard(), &options)
                .map_or_else(failed, |()| NoTwin::Needless));
        }
        options.extend(registers.map(|most| format!(" -cl-nv-maxrregcount={most}")));
        let program =
            self.target.build(&(unit.guard() + &source.text), &options).map_err(failed)?;
        let kernel =
            program.kernel(&source.entry).map_err(|status| failed(format!("error {status}")))?;
        Ok(Twin {
            kernel: Mutex::new(kernel),
            program,
            entry: source.entry,
            hidden: source.hidden,
            local_bytes: source.local_bytes,
            shadow: source.shadow,
            legend: source.legend,
            reading: self.reading.clone(),
        })
    }
}
