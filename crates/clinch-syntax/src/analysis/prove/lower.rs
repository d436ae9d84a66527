//! From formulas to polynomials, and from guards to inequalities.
//!
//! A conversion is looked through where its operand can be shown to fit, perhaps on conditions that
//! a launch will test. Whatever is no polynomial becomes an atom.

use std::rc::Rc;

use super::atoms::Launches;
use super::polynomial::{Polynomial, factors, product};
use super::{Needs, Prover};
use crate::BinaryOp::{Add, And, BitAnd, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Sub};
use crate::analysis::trace::Path;
use crate::contract::{Formula, FormulaKind, Id, IdKind, Range};
use crate::{Scalar, Term};

/// `polynomial >= 0`, or `!= 0`, as long as the needs are met.
#[derive(Clone)]
pub(super) struct Fact {
    pub polynomial: Polynomial,
    pub is_nonzero: bool,
    pub needs: Needs,
}

impl Fact {
    pub(super) fn new(polynomial: Polynomial, needs: &Needs) -> Self {
        Self { polynomial, is_nonzero: false, needs: needs.clone() }
    }
}

impl Prover<'_> {
    /// A polynomial that equals `formula` at `path`, given what is added to `needs`.
    pub(super) fn lower(&mut self, formula: &Formula, path: Path, needs: &mut Needs) -> Polynomial {
        if let Some(value) = formula.as_constant() {
            return Polynomial::constant(value);
        }
        let path = if formula.is_uniform() { Path::default() } else { path };
        let key = (formula.clone(), path);
        if !self.lowered.contains_key(&key) {
            // A guard that has this formula in it may be looked at on the way.
            let is_conversion =
                matches!(formula.kind(), FormulaKind::Wrap(..)) && !formula.is_uniform();
            if is_conversion {
                self.lowered.insert(key.clone(), (self.atoms.opaque(formula), Needs::new()));
            }
            let mut own = Needs::new();
            let lowered = match self.expand(formula, path, &mut own) {
                Some(polynomial) => (polynomial, own),
                None => (self.atoms.opaque(formula), Needs::new()),
            };
            self.lowered.insert(key.clone(), lowered);
        }
        let (polynomial, own) = &self.lowered[&key];
        needs.extend(own);
        polynomial.clone()
    }

    fn expand(&mut self, formula: &Formula, path: Path, needs: &mut Needs) -> Option<Polynomial> {
        let mut lower = |part: &Formula| self.lower(part, path, needs);
        match formula.kind() {
            FormulaKind::Named(_, value) => Some(lower(value)),
            FormulaKind::Binary(Add, a, b) => lower(a).plus(&lower(b)),
            FormulaKind::Binary(Sub, a, b) => lower(a).minus(&lower(b)),
            FormulaKind::Binary(Mul, a, b) => lower(a).times(&lower(b)),
            FormulaKind::Binary(Shl, a, bits) if a.as_constant() != Some(1) => {
                lower(a).times(&lower(&Formula::from(1_i128).binary(Shl, bits.clone())))
            }
            &FormulaKind::Id(Id { kind: IdKind::Flat, dimension }) => {
                let id = |kind| Formula::new(FormulaKind::Id(Id { kind, dimension }));
                let size = Formula::launch_term(Term::LocalSize(Some(dimension)));
                Some(lower(&id(IdKind::Group).binary(Mul, size).binary(Add, id(IdKind::Local))))
            }
            FormulaKind::Term(..) => self.atoms.known(formula.clone()),
            FormulaKind::Symbol(number) => self.linear_value(*number, needs),
            FormulaKind::Provided { condition, value, .. } => {
                let holds =
                    self.is_for_witness || self.prove(condition, path, Launches::Usual, needs);
                holds.then(|| self.lower(value, path, needs))
            }
            FormulaKind::Wrap(scalar, value) if !formula.is_uniform() => {
                let whole = without_wraps(value, *scalar);
                let fitting = |value: &Formula| self.fitting(value, *scalar, path);
                let (polynomial, own) = [&whole]
                    .into_iter()
                    .chain((whole != *value).then_some(value))
                    .find_map(fitting)?;
                needs.extend(own);
                Some(polynomial)
            }
            kind if formula.is_uniform() => {
                let operands: Vec<_> = kind.operands().map(lower).collect();
                self.known(kind, &operands)
            }
            _ => None,
        }
    }

    /// An operation on values that a launch can work out.
    fn known(&mut self, kind: &FormulaKind, operands: &[Polynomial]) -> Option<Polynomial> {
        let atoms = &mut self.atoms;
        match (kind, operands) {
            _ if !operands.iter().all(|operand| atoms.is_known(operand)) => None,
            (FormulaKind::Binary(op, ..), [a, b]) => atoms.apply(*op, a, b),
            (FormulaKind::Min(..), [a, b]) => atoms.lesser(a, b),
            (FormulaKind::Max(..), [a, b]) => atoms.greater(a, b),
            (FormulaKind::Select(..), [test, yes, no]) => {
                atoms.select(atoms.formula(test), yes, no)
            }
            (FormulaKind::Wrap(scalar, _), [value]) => {
                match atoms.range(value, Launches::All).is_within(Range::of(*scalar)) {
                    true => Some(value.clone()),
                    false => atoms.known(atoms.formula(value).wrapped(*scalar)),
                }
            }
            _ => None,
        }
    }

    fn fitting(
        &mut self,
        value: &Formula,
        scalar: Scalar,
        path: Path,
    ) -> Option<(Polynomial, Needs)> {
        let (mut needs, range) = (Needs::new(), Range::of(scalar));
        let value = self.lower(value, path, &mut needs);
        let ends = [value.shifted(-range.low)?, value.negated().shifted(range.high)?];
        let fits = ends.iter().all(|end| self.require(end, path, Launches::Usual, &mut needs));
        fits.then_some((value, needs))
    }

    /// Whether `goal` is true at `path`, given what is added to `needs`, which some launch of those
    /// named must be able to meet. After a failure `needs` means nothing.
    pub(super) fn prove(
        &mut self,
        goal: &Formula,
        path: Path,
        over: Launches,
        needs: &mut Needs,
    ) -> bool {
        let (op, a, b) = match goal.kind() {
            FormulaKind::Constant(value) => return *value != 0,
            FormulaKind::Binary(op, a, b) if op.is_comparison() || op.is_logical() => (*op, a, b),
            _ => return self.prove(&goal.binary(Ne, 0_i128), path, over, needs),
        };
        match (op, a.kind(), b.as_constant()) {
            (And, ..) => self.prove(a, path, over, needs) && self.prove(b, path, over, needs),
            (Or | Ne, ..) => {
                let ways = if op == Or {
                    [a.clone(), b.clone()]
                } else {
                    [Gt, Lt].map(|op| a.binary(op, b.clone()))
                };
                ways.iter().any(|way| {
                    let mut own = needs.clone();
                    self.prove(way, path, over, &mut own).then(|| *needs = own).is_some()
                })
            }
            (Eq, FormulaKind::Binary(Rem, value, by), Some(0))
                if by.as_constant().is_some_and(|by| by > 0 && by.count_ones() == 1) =>
            {
                let value = self.lower(value, path, needs);
                self.is_multiple(&value, by.range().low, needs).is_some()
            }
            _ => self.inequalities(goal, path, needs).is_some_and(|facts| {
                facts.iter().all(|fact| self.require(&fact.polynomial, path, over, needs))
            }),
        }
    }

    /// A sum is a multiple of a power of two if what multiplies each unknown part is.
    fn is_multiple(&mut self, value: &Polynomial, power: i128, needs: &mut Needs) -> Option<()> {
        let part = |monomial, is_known| {
            product(factors(monomial).filter(|&atom| self.atoms[atom].is_known == is_known))
        };
        let terms = value.terms().iter().filter(|term| term.1 % power != 0);
        let mut terms = terms
            .map(|(all, by)| Some((part(all, false)?, (part(all, true)?, *by))))
            .collect::<Option<Vec<_>>>()?;
        terms.sort_unstable();
        for like in terms.chunk_by(|a, b| a.0 == b.0) {
            let factor = Polynomial::new(like.iter().map(|term| term.1))?;
            let rest = self.atoms.apply(BitAnd, &factor, &Polynomial::constant(power - 1))?;
            self.need(&rest.negated(), Launches::Likely, needs).then_some(())?;
        }
        Some(())
    }

    /// What a comparison says. `None` for anything else.
    pub(super) fn inequalities(
        &mut self,
        test: &Formula,
        path: Path,
        needs: &mut Needs,
    ) -> Option<Vec<Fact>> {
        let FormulaKind::Binary(op, a, b) = test.kind() else { return None };
        if !op.is_comparison() {
            return None;
        }
        let excess = self.lower(a, path, needs).minus(&self.lower(b, path, needs))?;
        let polynomials = match op {
            Ge | Ne => vec![excess],
            Gt => vec![excess.shifted(-1)?],
            Le => vec![excess.negated()],
            Lt => vec![excess.negated().shifted(-1)?],
            _ => vec![excess.negated(), excess],
        };
        let fact = |polynomial| Fact { is_nonzero: *op == Ne, ..Fact::new(polynomial, needs) };
        Some(polynomials.into_iter().map(fact).collect())
    }

    /// What the guards of `path` say.
    pub(super) fn facts(&mut self, path: Path) -> Rc<[Fact]> {
        let (mut pending, mut at) = (Vec::new(), path);
        while let Some((guard, before)) =
            self.paths.last(at).filter(|_| !self.facts.contains_key(&at))
        {
            pending.push((at, guard.clone(), before));
            at = before;
        }
        let mut facts = self.facts.get(&at).cloned().unwrap_or_default();
        for (at, guard, before) in pending.into_iter().rev() {
            let guard = match guard.bare().kind() {
                _ if guard.is_uniform() => None,
                FormulaKind::Binary(op, ..) if op.is_comparison() && self.is_for_witness => {
                    Some(guard.bare().clone())
                }
                _ if crate::analysis::trace::is_test(&guard) => Some(guard),
                _ => Some(guard.binary(Ne, 0_i128)),
            };
            if let Some(new) =
                guard.and_then(|guard| self.inequalities(&guard, before, &mut Needs::new()))
            {
                facts = facts.iter().cloned().chain(new).collect();
            }
            self.facts.insert(at, facts.clone());
        }
        facts
    }
}

/// `formula` without the conversions within its sums and products that one to `scalar` around it
/// makes irrelevant. Those of values that a launch works out stay, unless they convert an argument.
fn without_wraps(formula: &Formula, scalar: Scalar) -> Formula {
    let of = |part| without_wraps(part, scalar);
    match formula.kind() {
        FormulaKind::Wrap(inner, value)
            if inner.size() >= scalar.size() && (!formula.is_uniform() || value.size() == 1) =>
        {
            of(value)
        }
        FormulaKind::Binary(op @ (Add | Sub | Mul), a, b) => of(a).binary(*op, of(b)),
        FormulaKind::Binary(Shl, a, bits) => of(a).binary(Shl, bits.clone()),
        _ => formula.clone(),
    }
}
