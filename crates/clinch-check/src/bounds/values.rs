//! Where a launch keeps the values that formulas speak of.

use clinch_syntax::{Formula, FormulaKind, Kernel, Scalar, SlotKind, Term, Unit, arithmetic};

use crate::Grid;

/// A word that follows those of the slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum Input {
    /// How many bytes into its buffer the view in this slot starts.
    ByteOffset(usize),
    /// Up to eight bytes of a wider value.
    Field { slot: usize, offset: usize, size: usize },
}

/// The words of one kernel: for each slot its length in bytes or its bits, then the extra inputs.
#[derive(Debug)]
pub(super) struct Words {
    /// For each slot, the bytes of an element or of the value.
    sizes: Vec<u64>,
    pub is_read: Vec<bool>,
    pub extra: Vec<Input>,
}

/// How a term is read from a word.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// The word over this many bytes.
    Count { word: usize, size: u64 },
    /// An integer that starts at this bit.
    Bits { word: usize, shift: u32, scalar: Scalar },
}

impl Words {
    pub fn new(unit: &Unit, kernel: &Kernel) -> Self {
        let size = |kind: &SlotKind| match kind {
            SlotKind::Value(ty) => unit.interface.size_of(ty),
            SlotKind::Buffer(to) | SlotKind::Local(to) => unit.interface.size_of(&to.pointee),
            _ => None,
        };
        let sizes: Vec<_> =
            kernel.slots.iter().map(|slot| size(&slot.kind).unwrap_or(1).max(1)).collect();
        Self { is_read: vec![false; sizes.len()], sizes, extra: Vec::new() }
    }

    /// Asks for the words that `formula` reads.
    pub fn provide(&mut self, formula: &Formula) {
        formula.visit(&mut |part| {
            let &FormulaKind::Term(term, _) = part.kind() else { return };
            if let Term::Len(slot) | Term::ByteOffset(slot) | Term::Value { slot, .. } = term {
                self.is_read[slot] = true;
            }
            let input = self.input(term).filter(|input| !self.extra.contains(input));
            self.extra.extend(input);
        });
    }

    fn input(&self, term: Term) -> Option<Input> {
        match term {
            Term::ByteOffset(slot) => Some(Input::ByteOffset(slot)),
            Term::Value { slot, offset, scalar } if self.sizes[slot] > 8 => {
                Some(Input::Field { slot, offset, size: scalar.size() as usize })
            }
            _ => None,
        }
    }

    /// `None` for a size of the launch, and for a term that was not provided.
    pub fn source(&self, term: Term) -> Option<Source> {
        let extra = match self.input(term) {
            Some(input) => {
                Some(self.sizes.len() + self.extra.iter().position(|&own| own == input)?)
            }
            None => None,
        };
        match (term, extra) {
            (Term::Len(slot), _) => Some(Source::Count { word: slot, size: self.sizes[slot] }),
            (Term::Value { scalar, .. }, Some(word)) => {
                Some(Source::Bits { word, shift: 0, scalar })
            }
            (Term::Value { slot, offset, scalar }, None) => {
                Some(Source::Bits { word: slot, shift: 8 * offset as u32, scalar })
            }
            (_, word) => Some(Source::Count { word: word?, size: 1 }),
        }
    }
}

/// The values of one launch, exactly.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub layout: &'a Words,
    pub grid: &'a Grid,
    pub words: &'a [u64],
}

impl Values<'_> {
    /// `None` for the local size and the number of groups, while any group will do.
    pub fn get(&self, term: Term) -> Option<i128> {
        let side = |size: [usize; 3], dimension: Option<u8>| match dimension {
            Some(dimension) => Some(size[usize::from(dimension)] as i128),
            None => size.iter().try_fold(1_i128, |all, &side| all.checked_mul(side as i128)),
        };
        match term {
            Term::GlobalSize(dimension) => side(self.grid.global, dimension),
            Term::LocalSize(dimension) => side(self.grid.local?, dimension),
            Term::NumGroups(dimension) => {
                side(self.grid.global, dimension)?.checked_div(side(self.grid.local?, dimension)?)
            }
            Term::GlobalOffset(dimension) => side(self.grid.offset, Some(dimension)),
            _ => Some(match self.layout.source(term)? {
                Source::Count { word, size } => (self.words.get(word)? / size).into(),
                Source::Bits { word, shift, scalar } => {
                    let scalar = if scalar == Scalar::Bool { Scalar::Uchar } else { scalar };
                    arithmetic::wrap((self.words.get(word)? >> shift).into(), scalar)
                }
            }),
        }
    }

    /// The value of a formula that is the same for all work-items.
    pub fn of(&self, formula: &Formula) -> Option<i128> {
        formula.evaluate(&|leaf| match leaf {
            FormulaKind::Term(term, _) => self.get(*term),
            _ => None,
        })
    }
}
