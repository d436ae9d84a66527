//! What a walk leaves for the prover: each obligation as a formula, and what is known there.

use std::collections::HashMap;

use super::Obligation;
use crate::BinaryOp;
use crate::contract::{Formula, FormulaKind};
use crate::tree::{AddressSpace, FuncId, VarId};

/// Later guards are left out, which only weakens the proofs.
const MAX_GUARDS: u32 = 96;

#[derive(Default)]
pub(super) struct Trace {
    pub paths: Paths,
    pub sites: Vec<Site>,
    /// By the number of their symbol.
    pub definitions: HashMap<u32, Definition>,
    pub loop_conditions: Vec<Formula>,
    /// Formulas that stand for others, with those.
    pub shorthands: HashMap<Formula, Formula>,
    /// Functions that some call did not enter, so that nothing in them is proved.
    pub skipped: Vec<FuncId>,
}

/// One obligation in one calling context.
pub(super) struct Site {
    pub obligation: Obligation,
    pub path: Path,
    /// It is met if this is true.
    pub goal: Formula,
    pub subject: Subject,
}

pub(super) enum Subject {
    Memory {
        target: Target,
        is_write: bool,
    },
    /// An operation's result.
    Number(Formula),
}

/// What an access goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Slot(usize),
    Variable(VarId),
    /// Any array of this space.
    Unknown(AddressSpace),
    /// A value, or a bundle, which is no array.
    Other,
}

/// What a symbol stands for.
pub(super) enum Definition {
    /// One of these values, each with guards that hold if it is the one.
    OneOf(Vec<(Vec<Formula>, Formula)>),
    Carried(Carried),
}

/// A variable's value at the start of a loop's turn.
#[derive(Clone)]
pub(super) struct Carried {
    pub symbol: Formula,
    /// Its value in the first turn.
    pub start: Formula,
    /// Its value in the next turn.
    pub next: Formula,
    /// What each turn adds, if that is the same in all, apart from wrapping.
    pub step: Option<Formula>,
    /// The turns before this one.
    pub turn: Formula,
    pub entry: Path,
    /// What holds when another turn follows.
    pub back: Path,
}

/// Guards that all hold at some point. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(u32);

/// The paths of one walk, which share their beginnings.
#[derive(Default)]
pub(super) struct Paths(Vec<Step>);

struct Step {
    before: Path,
    guard: Formula,
    depth: u32,
}

impl Paths {
    /// `path`, and then that `guard` is true.
    pub fn extend(&mut self, path: Path, guard: &Formula) -> Path {
        let depth = self.step(path).map_or(0, |step| step.depth) + 1;
        match guard.kind() {
            FormulaKind::Binary(BinaryOp::And, a, b) => {
                let path = self.extend(path, a);
                self.extend(path, b)
            }
            FormulaKind::Binary(op @ (BinaryOp::Eq | BinaryOp::Ne), a, b)
                if b.as_constant() == Some(0) && is_test(a) =>
            {
                self.extend(path, &if *op == BinaryOp::Eq { a.negated() } else { a.clone() })
            }
            FormulaKind::Constant(value) if *value != 0 => path,
            _ if depth > MAX_GUARDS => path,
            _ => {
                self.0.push(Step { before: path, guard: guard.clone(), depth });
                Path(self.0.len() as u32)
            }
        }
    }

    fn step(&self, path: Path) -> Option<&Step> {
        self.0.get((path.0 as usize).checked_sub(1)?)
    }

    /// The last guard of `path`, and the path before it.
    pub fn last(&self, path: Path) -> Option<(&Formula, Path)> {
        self.step(path).map(|step| (&step.guard, step.before))
    }

    /// The guards that `path` has beyond `start`, in order.
    pub fn since(&self, start: Path, mut path: Path) -> Vec<Formula> {
        let mut guards = Vec::new();
        while let Some((guard, before)) = self.last(path).filter(|_| path != start) {
            guards.push(guard.clone());
            path = before;
        }
        guards.reverse();
        guards
    }
}

/// Whether a formula is a comparison, or joins some.
pub(super) fn is_test(formula: &Formula) -> bool {
    matches!(formula.kind(), FormulaKind::Binary(op, ..) if op.is_comparison() || op.is_logical())
}
