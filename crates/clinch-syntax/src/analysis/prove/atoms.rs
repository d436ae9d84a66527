//! The table of atoms, and arithmetic on polynomials that a launch can work out.

use std::collections::HashMap;

use super::polynomial::{Atom, Polynomial, factors};
use super::{MAX_GROUP_SIDE, MAX_ID_END, SMALL};
use crate::BinaryOp::{self, Add, Div, Ge, Mul, Shr, Sub};
use crate::Term;
use crate::contract::{Formula, FormulaKind, IdKind, Range};

/// Larger conditions are not worth their time at each launch.
const MAX_SIZE: u32 = 600;

/// The launches that a range is taken over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Launches {
    /// All that anything is proved for.
    All,
    /// Those that people make. A condition that none of these meets is not worth testing.
    Likely,
    /// Those of them that have no offset.
    Usual,
}

pub(super) struct AtomInfo {
    pub formula: Formula,
    /// Whether a launch can work it out.
    pub is_known: bool,
    /// By [`Launches`].
    ranges: [Range; 3],
    /// Atoms are eliminated from the highest rank down, so each before those that it depends on.
    pub rank: (u32, u8, u32),
}

#[derive(Default)]
pub(super) struct Atoms {
    table: Vec<AtomInfo>,
    ids: HashMap<Formula, Atom>,
    /// The kernel's `reqd_work_group_size`.
    pub required_group: Option<[u64; 3]>,
    /// Whether only small launches are meant.
    pub is_small: bool,
}

impl std::ops::Index<Atom> for Atoms {
    type Output = AtomInfo;

    fn index(&self, atom: Atom) -> &AtomInfo {
        &self.table[atom as usize - 1]
    }
}

impl Atoms {
    /// A formula that a launch can work out, as an atom or a constant.
    pub fn known(&mut self, formula: Formula) -> Option<Polynomial> {
        let is_small = formula.size() <= MAX_SIZE
            && !formula.any(
                &|part| matches!(part, FormulaKind::Constant(c) if i64::try_from(*c).is_err()),
            );
        match self.range_of(&formula, Launches::All) {
            Range { low, high } if low == high => Some(Polynomial::constant(low)),
            _ => is_small.then(|| self.atom(formula, true)),
        }
    }

    /// A formula of which only bounds are known.
    pub fn opaque(&mut self, formula: &Formula) -> Polynomial {
        self.atom(formula.clone(), false)
    }

    fn atom(&mut self, formula: Formula, is_known: bool) -> Polynomial {
        if let Some(&atom) = self.ids.get(&formula) {
            return Polynomial::atom(atom);
        }
        let ranges = [Launches::All, Launches::Likely, Launches::Usual]
            .map(|over| self.range_of(&formula, over));
        let mut turn = 0;
        formula.visit(&mut |part| {
            if let FormulaKind::Turn(depth) = part.kind() {
                turn = turn.max(depth + 1);
            }
        });
        let rank = (formula.newest(), turn, formula.size());
        self.table.push(AtomInfo { formula: formula.clone(), is_known, ranges, rank });
        self.ids.insert(formula, self.table.len() as Atom);
        Polynomial::atom(self.table.len() as Atom)
    }

    pub fn term(&mut self, term: Term) -> Option<Polynomial> {
        self.known(Formula::launch_term(term))
    }

    /// One past the last global id.
    pub fn id_end(&mut self, dimension: u8) -> Polynomial {
        let offset = Formula::launch_term(Term::GlobalOffset(dimension));
        let end = self.atom(
            offset.binary(Add, Formula::launch_term(Term::GlobalSize(Some(dimension)))),
            true,
        );
        for atom in end.atoms() {
            let range = &mut self.table[atom as usize - 1].ranges[Launches::All as usize];
            range.high = range.high.min(MAX_ID_END.into());
        }
        end
    }

    fn range_of(&self, formula: &Formula, over: Launches) -> Range {
        const LARGE: i128 = 1 << 30;
        if let Some(&atom) = self.ids.get(formula) {
            return self[atom].ranges[over as usize];
        }
        let (end, is_all) = (i128::from(MAX_ID_END), over == Launches::All);
        let side = |dimension: u8| match self.required_group {
            Some(sides) => Range::only(sides[usize::from(dimension)].max(1).into()),
            None => Range::new(1, MAX_GROUP_SIDE.into()),
        };
        let most = i128::from(SMALL);
        match *formula.kind() {
            FormulaKind::Term(term, _) if self.is_small => match term {
                Term::GlobalOffset(_) => Range::only(0),
                Term::LocalSize(Some(dimension)) => side(dimension),
                Term::GlobalSize(Some(_)) | Term::NumGroups(Some(_)) => Range::new(1, most),
                Term::GlobalSize(None) | Term::LocalSize(None) | Term::NumGroups(None) => {
                    Range::new(1, i128::MAX)
                }
                Term::Len(_) | Term::ByteOffset(_) | Term::Value { .. } => Range::new(0, most),
            },
            FormulaKind::Term(Term::LocalSize(Some(dimension)), _) => side(dimension),
            FormulaKind::Id(id) if id.kind == IdKind::Local => {
                Range::new(0, side(id.dimension).high - 1)
            }
            FormulaKind::Id(_) => Range::new(0, end - 1),
            FormulaKind::Term(Term::GlobalSize(Some(_)), _) if !is_all => Range::new(3, LARGE),
            FormulaKind::Term(Term::GlobalSize(Some(_)) | Term::NumGroups(Some(_)), _) => {
                Range::new(1, end)
            }
            FormulaKind::Term(Term::GlobalOffset(_), _) if over == Launches::Usual => {
                Range::only(0)
            }
            FormulaKind::Term(Term::GlobalOffset(_), _) => {
                Range::new(0, if is_all { end - 1 } else { 1 << 20 })
            }
            FormulaKind::Term(Term::Len(_), _) if !is_all => Range::new(0, LARGE),
            FormulaKind::Term(Term::Value { .. }, _) if !is_all && formula.range().high > 1 => {
                Range::new(2, formula.range().high.min(LARGE))
            }
            FormulaKind::Symbol(_) => formula.range(),
            ref kind => kind.range(|operand| self.range_of(operand, over)),
        }
    }

    pub fn range(&self, polynomial: &Polynomial, over: Launches) -> Range {
        self.range_with(polynomial, |atom| self[atom].ranges[over as usize])
    }

    /// The range over all launches, with those of some atoms narrowed by `narrow`.
    pub fn narrowed_range(
        &self,
        polynomial: &Polynomial,
        narrow: impl Fn(Atom, Range) -> Range,
    ) -> Range {
        self.range_with(polynomial, |atom| narrow(atom, self[atom].ranges[Launches::All as usize]))
    }

    fn range_with(&self, polynomial: &Polynomial, of: impl Fn(Atom) -> Range) -> Range {
        polynomial.terms().iter().fold(Range::only(0), |sum, (monomial, coefficient)| {
            sum.plus(factors(monomial).map(&of).fold(Range::only(*coefficient), Range::times))
        })
    }

    pub fn is_known(&self, polynomial: &Polynomial) -> bool {
        polynomial.atoms().all(|atom| self[atom].is_known)
    }

    /// The sum of the varying terms that have this sign, without it.
    fn side(&self, polynomial: &Polynomial, sign: i128) -> Formula {
        let terms = polynomial.varying().iter().filter(|term| term.1.signum() == sign);
        terms.rev().fold(0_i128.into(), |sum: Formula, (monomial, coefficient)| {
            let atoms = factors(monomial).map(|atom| self[atom].formula.clone());
            let product = atoms.reduce(|a, b| a.binary(Mul, b)).unwrap_or(1_i128.into());
            sum.binary(Add, product.binary(Mul, coefficient.abs()))
        })
    }

    pub fn formula(&self, polynomial: &Polynomial) -> Formula {
        let (added, taken) = (self.side(polynomial, 1), self.side(polynomial, -1));
        match (added.as_constant(), polynomial.offset()) {
            (Some(_), offset) => Formula::from(offset).binary(Sub, taken),
            (None, offset @ ..0) => added.binary(Sub, taken).binary(Sub, -offset),
            (None, offset) => added.binary(Sub, taken).binary(Add, offset),
        }
    }

    /// `polynomial >= 0`, as `a >= b` with any constant added last.
    pub fn condition(&self, polynomial: &Polynomial) -> Formula {
        let (added, taken) = (self.side(polynomial, 1), self.side(polynomial, -1));
        match (added.as_constant(), polynomial.offset()) {
            (Some(_), offset) => Formula::from(offset).binary(Ge, taken),
            (None, offset @ 1..) => added.binary(Ge, taken.binary(Sub, offset)),
            (None, offset) => added.binary(Ge, taken.binary(Add, -offset)),
        }
    }

    /// `a op b`, for known operands.
    pub fn apply(&mut self, op: BinaryOp, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        let power = b.as_constant().filter(|&b| b > 0 && b.count_ones() == 1);
        // A comparison is decided if it is the same at both ends of the difference, and at zero.
        let decided = a.minus(b).filter(|_| op.is_comparison()).and_then(|difference| {
            let Range { low, high } = self.range(&difference, Launches::All);
            let [a, b, c] = [low, high, 0.clamp(low, high)]
                .map(|value| Formula::from(value).binary(op, 0_i128));
            (a == b && b == c).then_some(a)
        });
        let formula = match (op, power.filter(|_| self.range(a, Launches::All).low >= 0), decided) {
            (Div, Some(power), _) => self.formula(a).binary(Shr, u64::from(power.ilog2())),
            (BinaryOp::Rem, Some(power), _) => self.formula(a).binary(BinaryOp::BitAnd, power - 1),
            (_, _, Some(truth)) => truth,
            _ => self.formula(a).binary(op, self.formula(b)),
        };
        self.known(formula)
    }

    /// At least the floor of `a / b`, and no more where `a` is not negative. `b` is positive.
    pub fn floor(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        let offset = Polynomial::constant(a.offset());
        match (a.minus(&offset)?.divided(b), b.as_constant()) {
            (Some(whole), Some(b)) => whole.shifted(a.offset().div_euclid(b)),
            (Some(whole), None) if matches!(a.offset(), -1 | 0) => whole.shifted(a.offset()),
            (_, Some(b)) if b.count_ones() == 1 => {
                self.apply(Shr, a, &Polynomial::constant(b.ilog2().into()))
            }
            _ => self.apply(Div, a, b),
        }
    }

    /// The greater of two known values.
    pub fn greater(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        let difference = self.range(&a.minus(b)?, Launches::All);
        if difference.low >= 0 || difference.high <= 0 {
            return Some(if difference.low >= 0 { a } else { b }.clone());
        }
        // What both have stays outside, so that equal parts of conditions are worked out once.
        let common =
            Polynomial::new(a.varying().iter().filter(|term| b.varying().contains(term)).copied())?;
        let sides = [a.minus(&common)?, b.minus(&common)?];
        let falls = sides.iter().flat_map(Polynomial::varying).all(|term| term.1 < 0);
        let sides = sides.map(|side| if falls { side.negated() } else { side });
        let offsets = sides.iter().filter(|side| !falls || side.as_constant().is_none());
        let offset = offsets.map(Polynomial::offset).max()?;
        let [a, b] = [sides[0].shifted(-offset)?, sides[1].shifted(-offset)?]
            .map(|side| self.formula(&side));
        let extreme = self.known(if falls { a.min(&b) } else { a.max(&b) })?.shifted(offset)?;
        common.plus(&if falls { extreme.negated() } else { extreme })
    }

    pub fn lesser(&mut self, a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
        Some(self.greater(&a.negated(), &b.negated())?.negated())
    }

    /// `test ? yes : no`, for known operands.
    pub fn select(
        &mut self,
        test: Formula,
        yes: &Polynomial,
        no: &Polynomial,
    ) -> Option<Polynomial> {
        if yes == no || test.as_constant().is_some() {
            return Some(if test.as_constant() == Some(0) { no } else { yes }.clone());
        }
        self.known(test.select(self.formula(yes), self.formula(no)))
    }
}
