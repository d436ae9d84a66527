//! Conditions that must hold before a launch.

mod access;
mod checklist;
mod coverage;
mod explain;
mod formula;
mod guard;
mod print;
mod shortcut;

pub(crate) use access::{Access, Cost};
pub use checklist::Checklist;
pub use coverage::Coverage;
pub(crate) use formula::{Formula, Id, IdKind, Op};

use self::shortcut::Shortcut;
use crate::{Kernel, Location, Scalar};

/// A quantity of one launch. `None` for a dimension means the product over all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    /// The elements behind the buffer or local slot with this index (bytes, for `void*`).
    Len(usize),
    /// The distance in bytes from the start of its allocation to the buffer in this slot.
    ByteOffset(usize),
    /// An integer in the value slot `slot`, `offset` bytes from its start.
    Value {
        /// The slot's index.
        slot: usize,
        /// Zero, unless the integer is a struct's field.
        offset: usize,
        /// The integer's type.
        scalar: Scalar,
    },
    /// Work-items; 1 past the launch's dimensions.
    GlobalSize(Option<u8>),
    /// Work-items in a group; 1 past the launch's dimensions.
    LocalSize(Option<u8>),
    /// Work-groups; 1 past the launch's dimensions.
    NumGroups(Option<u8>),
    /// The first global id; 0 past the launch's dimensions.
    GlobalOffset(u8),
}

/// The values of one launch.
pub trait LaunchValues {
    /// The term's value, or `None` if it is not known.
    fn get(&self, term: Term) -> Option<i128>;

    /// As [`get`](Self::get), but `None` for a negative value too. It may be faster.
    fn count(&self, term: &Term) -> Option<u64> {
        self.get(*term)?.try_into().ok()
    }

    /// Whether `slot` is at least `count` long. A faster test may answer false when in doubt.
    fn has_elements(&self, slot: usize, count: usize) -> bool {
        self.get(Term::Len(slot)).is_some_and(|len| len >= count as i128)
    }
}

/// A condition that was written as a contract or inferred from the kernel's text.
#[derive(Clone, Debug)]
pub struct Check {
    /// The condition in contract syntax, such as `len(src) >= global_size(0)`.
    pub text: String,
    /// Whether it was inferred.
    pub inferred: bool,
    /// The contract or the access that proves it; `None` for a contract given from outside.
    pub location: Option<Location>,
    /// The slots whose length it bounds.
    pub bounds: Vec<usize>,
    shortcut: Option<Shortcut>,
    condition: Condition,
}

#[derive(Clone, Debug)]
enum Condition {
    /// A contract, with the macros and enum constants that it names.
    Written(Formula, Vec<(String, i128)>),
    Inferred(Box<Access>),
}

impl Check {
    /// A written contract. `constants` are shown with their values when it fails.
    pub(crate) fn written(
        text: String,
        location: Option<Location>,
        formula: Formula,
        constants: Vec<(String, i128)>,
    ) -> Self {
        let mut bounds = Vec::new();
        formula.visit(&mut |part| match part {
            Formula::Term(Term::Len(slot), _) if !bounds.contains(slot) => bounds.push(*slot),
            _ => {}
        });
        let shortcut = match formula.as_length_bound() {
            Some((slot, op @ (Op::Ge | Op::Gt), bound)) => {
                Shortcut::new(slot, bound, (op == Op::Gt).into(), &|_| None)
            }
            _ => None,
        };
        Self {
            text,
            inferred: false,
            location,
            bounds,
            shortcut,
            condition: Condition::Written(formula, constants),
        }
    }

    /// The check that `access`, which is at `location`, stays within the slot called `name`.
    pub(crate) fn inferred(access: Access, name: &str, location: Location) -> Self {
        Self {
            text: access.describe(name),
            inferred: true,
            location: Some(location),
            bounds: vec![access.slot],
            shortcut: access.shortcut(),
            condition: Condition::Inferred(Box::new(access)),
        }
    }

    /// Whether the launch may go ahead. It does not allocate.
    ///
    /// A check that cannot decide allows the launch: one that overflows, divides by zero, or needs
    /// a value that is not known.
    #[inline(never)]
    pub fn allows(&self, values: &impl LaunchValues) -> bool {
        self.shortcut.as_ref().is_some_and(|shortcut| shortcut.allows(values))
            || self.evaluate(values)
    }

    #[inline(never)]
    fn evaluate(&self, values: &impl LaunchValues) -> bool {
        match &self.condition {
            Condition::Written(formula, _) => formula.evaluate(values, None) != Some(0),
            Condition::Inferred(access) => access.overrun(values).is_none(),
        }
    }

    /// Why the launch is refused: the parameter, what was given, what is needed, and the mend.
    /// The caller adds the kernel's name and the source line.
    pub fn explain(&self, kernel: &Kernel, values: &impl LaunchValues) -> String {
        let explanation = match &self.condition {
            Condition::Written(formula, constants) => {
                explain::contract(&self.text, formula, constants, kernel, values)
            }
            Condition::Inferred(access) => explain::overrun(&self.text, access, kernel, values),
        };
        explanation.unwrap_or_else(|| format!("`{}` does not hold", self.text))
    }

    /// Whether it mentions the value in `slot`, or a field of it.
    pub fn reads_value(&self, slot: usize) -> bool {
        let reads = |formula: &Formula| {
            formula.any(|part| matches!(part, Formula::Term(Term::Value { slot: read, .. }, _) if *read == slot))
        };
        match &self.condition {
            Condition::Written(formula, _) => reads(formula),
            Condition::Inferred(access) => access.formulas().any(reads),
        }
    }

    /// Whether it mentions the local size or the number of groups.
    pub fn needs_local_size(&self) -> bool {
        match &self.condition {
            Condition::Written(formula, _) => formula.needs_local_size(),
            Condition::Inferred(access) => access.formulas().any(Formula::needs_local_size),
        }
    }
}
