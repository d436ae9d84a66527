//! A kernel's contracts, inferred lengths and proofs, given the values of one launch.

mod explain;
mod program;
mod search;
mod values;

use std::collections::HashSet;

use clinch_syntax::{
    ArrayProof, Condition, Formula, Kernel, MAX_GROUP_SIDE, MAX_ID_END, Obligation, Proofs, SMALL,
    Unit, for_small_launches,
};

pub use self::explain::Violation;
use self::program::{Compiler, Program, Test};
use self::search::Search;
pub use self::values::Input;
use self::values::{Values, Words};
use crate::Grid;

/// What to work out.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoundsOptions {
    /// Whether to tell what is left for the device to check.
    pub prove: bool,
    /// Whether guard mode is on, which reports an overrun in a loop after the launch.
    pub guarded: bool,
}

/// The classes of obligations that a launch could not prove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unproved(u64);

impl Unproved {
    /// Every obligation.
    pub const ALL: Self = Self(u64::MAX);

    /// Whether all are proved that any launch can prove.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `other` has each of these.
    pub fn is_subset(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }
}

/// A check does not hold.
#[derive(Clone, Copy, Debug)]
pub struct Broken;

/// Room for an evaluation.
#[derive(Debug)]
pub struct Scratch(Box<[i64]>);

/// One kernel's checks and proofs.
#[derive(Debug)]
pub struct Bounds {
    program: Program,
    /// If a small launch passes these, it passes all checks and meets all requirements.
    tests: Box<[Test]>,
    needs_local_size: bool,
    details: Box<Details>,
}

/// What a launch needs only if it is not small, or some test fails.
#[derive(Debug)]
struct Details {
    words: Words,
    /// Follows the code for small launches.
    program: Program,
    registers: Vec<i64>,
    checks: Vec<CompiledCheck>,
    requirements: Vec<CompiledRequirement>,
    /// Works out the requirements' guards.
    guards: Program,
    proofs: Option<Proofs>,
}

/// Tests that are enough for something to hold.
#[derive(Debug)]
struct Tests {
    tests: Vec<Test>,
    needs_local_size: bool,
}

#[derive(Debug)]
struct CompiledCheck {
    /// Its place among the kernel's checks.
    index: usize,
    enough: Tests,
    exact: Exact,
}

#[derive(Debug)]
enum Exact {
    Written(Formula),
    Inferred(Box<Search>),
}

#[derive(Debug)]
struct CompiledRequirement {
    class: u64,
    enough: Tests,
    /// Each shows that the launch does not get there.
    unreached: Vec<Tests>,
}

impl Tests {
    fn new(conditions: Option<&[Formula]>, compiler: &mut Compiler) -> Self {
        let mut tests = Vec::from_iter(conditions.is_none().then_some(Test::FAILS));
        let conditions = conditions.unwrap_or_default();
        conditions.iter().for_each(|condition| compiler.tests(condition, &mut tests));
        Self { tests, needs_local_size: conditions.iter().any(Formula::needs_local_size) }
    }

    fn pass(&self, grid: &Grid, registers: &[i64]) -> bool {
        (grid.local.is_some() || !self.needs_local_size)
            && self.tests.iter().all(|test| test.passes(registers))
    }
}

impl Bounds {
    /// Those of the unit's kernel `index`. With proofs, this takes far longer than reading the file.
    pub fn new(unit: &Unit, index: usize, options: BoundsOptions) -> Self {
        let (kernel, proofs) =
            (&unit.interface.kernels[index], options.prove.then(|| unit.proofs(index)));
        let required = proofs.as_ref().map_or(&[][..], |proofs| &proofs.requirements);
        let mut checks: Vec<_> =
            kernel.facts.checks.iter().zip(unit.sufficient_conditions(index)).enumerate().collect();
        checks.retain(|(_, (check, enough))| match &check.condition {
            Condition::Inferred(access) if options.guarded && access.is_in_loop => false,
            // What is safe in any ordinary launch may still leave a slot in another.
            _ => {
                !check.bounds.is_empty() || enough.as_ref().is_none_or(|enough| !enough.is_empty())
            }
        });

        let mut words = Words::new(unit, kernel);
        let of_checks = checks.iter().flat_map(|(_, (check, enough))| {
            check.formulas().into_iter().chain(enough.iter().flatten())
        });
        let of_proofs =
            required.iter().flat_map(|required| required.conditions.iter().chain(&required.guards));
        of_checks.chain(of_proofs).for_each(|formula| words.provide(formula));

        let conditions = || {
            let of_checks = checks.iter().flat_map(|(_, (_, enough))| enough.iter().flatten());
            of_checks.chain(required.iter().flat_map(|required| &required.conditions))
        };
        let mut compiler = Compiler::new(&words);
        let mut tests = Vec::from_iter(
            checks.iter().any(|(_, (_, enough))| enough.is_none()).then_some(Test::FAILS),
        );
        conditions().for_each(|condition| compiler.load_terms(condition));
        for_small_launches(conditions())
            .iter()
            .for_each(|condition| compiler.tests(condition, &mut tests));
        let (program, tests) = (compiler.take(), Test::strongest(tests.into_iter()));
        let checks_need_local_size = checks.iter().any(|(_, (check, _))| check.needs_local_size());
        let compile = |(index, (check, enough)): (_, (&clinch_syntax::Check, Option<Vec<_>>))| {
            CompiledCheck {
                index,
                enough: Tests::new(enough.as_deref(), &mut compiler),
                exact: match &check.condition {
                    Condition::Written(formula, _) => Exact::Written(formula.clone()),
                    Condition::Inferred(access) => Exact::Inferred(Box::new(Search::new(access))),
                },
            }
        };
        let checks: Vec<_> = checks.into_iter().map(compile).collect();
        let enough: Vec<_> = required
            .iter()
            .map(|required| Tests::new(Some(&required.conditions), &mut compiler))
            .collect();
        let mut all = checks.iter().map(|check| &check.enough).chain(&enough);
        let needs_local_size = checks_need_local_size || all.any(|enough| enough.needs_local_size);
        let rest = compiler.take();

        let requirements = required.iter().zip(enough).map(|(required, enough)| {
            let unreached = |guard: &Formula| Tests::new(Some(&[guard.negated()]), &mut compiler);
            CompiledRequirement {
                class: required.class,
                enough,
                unreached: required.guards.iter().map(unreached).collect(),
            }
        });
        let requirements = requirements.collect();
        let (guards, registers) = (compiler.take(), compiler.registers);
        let details = Box::new(Details {
            words,
            program: rest,
            registers,
            checks,
            requirements,
            guards,
            proofs,
        });
        Self { program, tests, needs_local_size, details }
    }

    /// The words that follow those of the slots.
    pub fn extra_inputs(&self) -> &[Input] {
        &self.details.words.extra
    }

    /// Whether a verdict depends on this slot's word.
    pub fn reads(&self, slot: usize) -> bool {
        self.details.words.is_read[slot]
    }

    /// Whether a verdict depends on the local size.
    pub fn needs_local_size(&self) -> bool {
        self.needs_local_size
    }

    /// Room for an evaluation.
    pub fn scratch(&self) -> Scratch {
        Scratch(self.details.registers.clone().into())
    }

    /// The proofs, if they were asked for.
    pub fn proofs(&self) -> Option<&Proofs> {
        self.details.proofs.as_ref()
    }

    /// Whether the kernel may access the pointer in this slot. Without proofs, it may.
    pub fn is_accessed(&self, slot: usize) -> bool {
        self.array(slot).is_none_or(|array| array.is_accessed)
    }

    /// Whether the proofs found a write through the pointer in this slot.
    pub fn is_written(&self, slot: usize) -> bool {
        self.array(slot).is_some_and(|array| array.is_written)
    }

    fn array(&self, slot: usize) -> Option<&ArrayProof> {
        self.proofs()?.arrays.iter().find(|array| array.slot == Some(slot))
    }

    /// The obligations that a launch with this verdict has proved.
    pub fn proved(&self, unproved: Unproved) -> HashSet<Obligation> {
        self.proofs().map(|proofs| proofs.proved(unproved.0)).unwrap_or_default()
    }

    /// Decides one launch, without allocating. `words` has each slot's length in bytes or its bits,
    /// and then the extra inputs. A local size must divide the global size; with none, the verdict
    /// holds for any.
    #[inline]
    pub fn evaluate(
        &self,
        grid: &Grid,
        words: &[u64],
        scratch: &mut Scratch,
    ) -> Result<Unproved, Broken> {
        let registers = &mut *scratch.0;
        Program::start(grid, registers);
        let loaded = self.program.run(words, registers);
        let is_small = loaded.is_some_and(|loaded| loaded < SMALL) & is_small(grid);
        let has_sizes = grid.local.is_some() || !self.needs_local_size;
        if is_small && has_sizes && self.tests.iter().all(|test| test.passes(registers)) {
            return Ok(Unproved(0));
        }
        self.details.evaluate(grid, words, registers, loaded.is_some())
    }

    /// Whether the launch is proved to stay out of this slot's array: it would be safe with none.
    pub fn is_untouched(&self, slot: usize, grid: &Grid, words: &[u64]) -> bool {
        let mut words = words.to_vec();
        words[slot] = 0;
        self.array(slot).is_some_and(|array| array.is_proved)
            && self.evaluate(grid, &words, &mut self.scratch()).is_ok_and(Unproved::is_empty)
    }

    /// Some elements of the array in this slot that the launch is certain to access.
    pub fn samples(&self, slot: usize, grid: &Grid, words: &[u64]) -> Vec<i128> {
        let values = Values { layout: &self.details.words, grid, words };
        let samples = |check: &CompiledCheck| match &check.exact {
            Exact::Inferred(search) if search.access.array.slot == Some(slot) => {
                search.samples(values)
            }
            _ => Vec::new(),
        };
        self.details.checks.iter().flat_map(samples).collect()
    }

    /// Why `evaluate` refused the launch.
    #[cold]
    pub fn explain(&self, _: Broken, kernel: &Kernel, grid: &Grid, words: &[u64]) -> Violation {
        let values = Values { layout: &self.details.words, grid, words };
        // A length that is too short says more than another work-item's stray index.
        let violation = |is_thorough: bool| {
            let mut all = self.details.checks.iter().filter_map(|compiled| {
                let check = &kernel.facts.checks[compiled.index];
                match (&compiled.exact, &check.condition) {
                    (Exact::Inferred(search), _) => {
                        let overrun = if is_thorough {
                            search.anywhere(values)
                        } else {
                            search.at_highest(values)
                        };
                        Some(Violation::overrun(check, &search.access, &overrun?, kernel, values))
                    }
                    (_, Condition::Written(formula, constants))
                        if values.of(formula) == Some(0) =>
                    {
                        Some(Violation::contract(check, formula, constants, kernel, values))
                    }
                    _ => None,
                }
            });
            // Of one array's overruns the furthest is named, so that its fix is the whole fix.
            let first = all.next()?;
            Some(all.fold(first, |worst, other| {
                let are_overruns = worst.index >= Some(0) && other.index.is_some();
                let is_further = other.array == worst.array && other.index > worst.index;
                if are_overruns && is_further { other } else { worst }
            }))
        };
        violation(false).or_else(|| violation(true)).unwrap_or_default()
    }
}

#[inline(always)]
fn is_small(grid: &Grid) -> bool {
    // The limits are powers of two, so the sides can be tested together. An empty one wraps.
    let largest =
        |sides: [usize; 3]| sides.iter().fold(0, |all, side| all | side.wrapping_sub(1)) as u64;
    (grid.offset == [0; 3])
        & (largest(grid.global) < SMALL)
        & (grid.local.map_or(0, largest) < MAX_GROUP_SIDE)
}

/// Whether the launch has sizes that proofs allow for.
fn is_ordinary(grid: &Grid) -> bool {
    (0..3).all(|d| grid.offset[d].saturating_add(grid.global[d]) as u64 <= MAX_ID_END)
        && grid.local.iter().flatten().all(|&side| side as u64 <= MAX_GROUP_SIDE)
}

impl Details {
    #[cold]
    fn evaluate(
        &self,
        grid: &Grid,
        words: &[u64],
        registers: &mut [i64],
        is_exact: bool,
    ) -> Result<Unproved, Broken> {
        let is_exact =
            is_exact && is_ordinary(grid) && self.program.run(words, registers).is_some();
        let values = Values { layout: &self.words, grid, words };
        let is_broken = |check: &CompiledCheck| match &check.exact {
            _ if is_exact && check.enough.pass(grid, registers) => false,
            Exact::Written(formula) => values.of(formula) == Some(0),
            Exact::Inferred(search) => search.anywhere(values).is_some(),
        };
        if self.checks.iter().any(is_broken) {
            return Err(Broken);
        }
        if self.proofs.is_none() || grid.global.contains(&0) {
            return Ok(Unproved(0));
        }
        if !is_exact {
            return Ok(Unproved::ALL);
        }
        let has_guards = self.guards.run(words, registers).is_some();
        let is_met = |required: &&CompiledRequirement| {
            required.enough.pass(grid, registers)
                || (has_guards
                    && required.unreached.iter().any(|tests| tests.pass(grid, registers)))
        };
        let unmet = self.requirements.iter().filter(|required| !is_met(required));
        Ok(Unproved(unmet.fold(0, |classes, required| classes | required.class)))
    }
}
