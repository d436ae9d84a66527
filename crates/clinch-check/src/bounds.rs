//! A kernel's contracts and inferred lengths, given the values of one launch.

use std::fmt;

use clinch_syntax::{Checklist, Kernel, LaunchValues, Location, SlotKind, Term, Unit};

use crate::Grid;

/// What to work out.
#[derive(Clone, Copy, Debug, Default)]
pub struct BoundsOptions {
    /// Whether to tell what is left for the device to check.
    pub prove: bool,
    /// Whether guard mode is on.
    pub guarded: bool,
}

/// A word that follows those of the slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Input {
    /// How many bytes into its buffer the view in this slot starts.
    ByteOffset(usize),
    /// Up to eight bytes of a wider value.
    Field { slot: usize, offset: usize, size: usize },
}

/// The obligations that a launch could not prove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unproved(bool);

impl Unproved {
    /// Every obligation.
    pub const ALL: Self = Self(true);

    /// Whether all are proved.
    pub fn is_empty(self) -> bool {
        !self.0
    }

    /// Whether `other` has each of these.
    pub fn is_subset(self, other: Self) -> bool {
        self.0 <= other.0
    }
}

/// A check that does not hold.
#[derive(Clone, Copy, Debug)]
pub struct Broken;

/// Room for an evaluation.
#[derive(Debug)]
pub struct Scratch;

/// Which check does not hold, and how. It displays as what is wrong.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub struct Violation {
    pub array: Option<String>,
    pub length: Option<i128>,
    pub needed: Option<i128>,
    pub index: Option<i128>,
    pub work_item: Vec<u64>,
    pub location: Option<Location>,
    pub needs_local_size: bool,
    explanation: String,
}

impl Violation {
    /// What to do about it.
    pub fn fix(&self) -> String {
        self.explanation.rsplit_once(". ").unwrap_or_default().1.to_owned()
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.explanation.rsplit_once(". ").map_or(&self.explanation, |parts| parts.0))
    }
}

/// One kernel's checks.
#[derive(Debug)]
pub struct Bounds {
    checklist: Checklist,
    sizes: Vec<u64>,
    reads: Vec<bool>,
    inputs: Vec<Input>,
    needs_local_size: bool,
    prove: bool,
}

struct Values<'a>(&'a Bounds, &'a Grid, &'a [u64]);

impl LaunchValues for Values<'_> {
    fn get(&self, term: Term) -> Option<i128> {
        let Self(bounds, grid, words) = self;
        let side = |size: [usize; 3], d: Option<u8>| match d {
            Some(d) => size.get(usize::from(d)).copied().unwrap_or(1) as i128,
            None => size.iter().product::<usize>() as i128,
        };
        let extra = |wanted: &dyn Fn(&Input) -> bool| {
            Some(words[bounds.sizes.len() + bounds.inputs.iter().position(wanted)?])
        };
        Some(match term {
            Term::Len(slot) => (words[slot] / bounds.sizes[slot]).into(),
            Term::ByteOffset(slot) => extra(&|input| *input == Input::ByteOffset(slot))?.into(),
            Term::Value { slot, offset, scalar } => {
                let (size, mut bytes) = (scalar.size() as usize, [0; 16]);
                for (at, byte) in (offset..offset + size).zip(&mut bytes) {
                    let holds = |input: &Input| matches!(*input, Input::Field { slot: s, offset, .. } if s == slot && offset == at & !7);
                    *byte = extra(&holds).unwrap_or(words[slot]).to_ne_bytes()[at % 8];
                }
                let shift = if scalar.is_signed() { 128 - 8 * size } else { 0 };
                i128::from_le_bytes(bytes) << shift >> shift
            }
            Term::GlobalSize(d) => side(grid.global, d),
            Term::LocalSize(d) => side(grid.local?, d),
            Term::NumGroups(d) => side(grid.global, d) / side(grid.local?, d),
            Term::GlobalOffset(d) => grid.offset.get(usize::from(d)).copied().unwrap_or(0) as i128,
        })
    }
}

impl Bounds {
    /// Those of the unit's kernel `index`.
    pub fn new(unit: &Unit, index: usize, options: BoundsOptions) -> Self {
        let kernel = &unit.interface.kernels[index];
        let (checks, mut sizes, mut reads, mut inputs) =
            (&kernel.facts.checks, Vec::new(), Vec::new(), Vec::new());
        for (slot, each) in kernel.slots.iter().enumerate() {
            let (ty, is_read) = match &each.kind {
                SlotKind::Value(ty) => (Some(ty), checks.iter().any(|c| c.reads_value(slot))),
                SlotKind::Buffer(to) | SlotKind::Local(to) => (Some(&to.pointee), true),
                _ => (None, false),
            };
            let size = ty.and_then(|ty| unit.interface.size_of(ty)).unwrap_or(1).max(1) as usize;
            match each.kind {
                SlotKind::Buffer(_) => inputs.push(Input::ByteOffset(slot)),
                SlotKind::Value(_) if is_read && size > 8 => {
                    inputs.extend((0..size).step_by(8).map(|offset| Input::Field {
                        slot,
                        offset,
                        size: (size - offset).min(8),
                    }))
                }
                _ => {}
            }
            sizes.push(size as u64);
            reads.push(is_read);
        }
        let needs_local_size = checks.iter().any(|check| check.needs_local_size());
        let checklist = Checklist::new(checks);
        Self { checklist, sizes, reads, inputs, needs_local_size, prove: options.prove }
    }

    /// The words that follow those of the slots.
    pub fn extra_inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Whether a verdict depends on this slot's word.
    pub fn reads(&self, slot: usize) -> bool {
        self.reads[slot]
    }

    /// Whether a verdict depends on the local size.
    pub fn needs_local_size(&self) -> bool {
        self.needs_local_size
    }

    /// Room for an evaluation.
    pub fn scratch(&self) -> Scratch {
        Scratch
    }

    /// The obligations that a launch with this verdict has proved.
    pub fn proved(&self, _: Unproved) -> std::collections::HashSet<clinch_syntax::Obligation> {
        Default::default()
    }

    /// Decides one launch.
    pub fn evaluate(
        &self,
        grid: &Grid,
        words: &[u64],
        _: &mut Scratch,
    ) -> Result<Unproved, Broken> {
        let allows = self.checklist.allows(&Values(self, grid, words));
        allows.then_some(Unproved(self.prove)).ok_or(Broken)
    }

    /// Why `evaluate` refused the launch.
    pub fn explain(&self, _: Broken, kernel: &Kernel, grid: &Grid, words: &[u64]) -> Violation {
        let values = Values(self, grid, words);
        let broken = kernel.facts.checks.iter().find(|check| !check.allows(&values));
        broken.map_or_else(Violation::default, |check| Violation {
            array: check.bounds.first().map(|&slot| kernel.slots[slot].name.clone()),
            location: check.location,
            needs_local_size: check.needs_local_size(),
            explanation: check.explain(kernel, &values),
            ..Violation::default()
        })
    }
}
