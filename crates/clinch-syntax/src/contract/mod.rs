//! Conditions that must hold before a launch.

mod access;
mod formula;
mod guard;
mod print;
mod range;

pub use access::{Access, Array, IdLimits};
pub use formula::{Formula, FormulaKind, Id, IdKind};
pub(crate) use range::Range;

use crate::{Location, Scalar};

/// A quantity of one launch. `None` for a dimension means the product over all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// What must hold.
    pub condition: Condition,
}

/// What a [`Check`] tests. One that cannot be decided lets the launch through.
#[derive(Clone, Debug)]
pub enum Condition {
    /// A contract, with the macros and enum constants that it names.
    Written(Formula, Vec<(String, i128)>),
    /// No work-item makes this access outside its array.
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
        formula.visit(&mut |part| match part.kind() {
            FormulaKind::Term(Term::Len(slot), _) if !bounds.contains(slot) => bounds.push(*slot),
            _ => {}
        });
        let condition = Condition::Written(formula, constants);
        Self { text, inferred: false, location, bounds, condition }
    }

    /// The check that `access`, whose last element is accessed at `location`, stays in its array.
    pub(crate) fn inferred(access: Access, location: Location) -> Self {
        Self {
            text: access.describe(),
            inferred: true,
            location: Some(location),
            bounds: access.array.slot.into_iter().collect(),
            condition: Condition::Inferred(Box::new(access)),
        }
    }

    /// Every formula in it.
    pub fn formulas(&self) -> Vec<&Formula> {
        match &self.condition {
            Condition::Written(formula, _) => vec![formula],
            Condition::Inferred(access) => access.formulas().chain([&access.array.len]).collect(),
        }
    }

    /// Whether it depends on the local size.
    pub fn needs_local_size(&self) -> bool {
        matches!(&self.condition, Condition::Inferred(access) if !access.barrier.is_empty())
            || self.formulas().into_iter().any(Formula::needs_local_size)
    }
}

impl Formula {
    /// Whether it has the local size, the number of groups, or a local or group id.
    pub fn needs_local_size(&self) -> bool {
        self.any(&|part| match part {
            FormulaKind::Term(term, _) => matches!(term, Term::LocalSize(_) | Term::NumGroups(_)),
            FormulaKind::Id(id) => id.kind != IdKind::Global,
            _ => false,
        })
    }
}
