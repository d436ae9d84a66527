//! Lower bounds of polynomials, in values that a launch can work out.
//!
//! The unknown atoms are eliminated one at a time, as in Fourier and Motzkin's method. Each fact
//! about an atom gives a bound, and the launch takes the best.

use super::atoms::Launches;
use super::lower::Fact;
use super::polynomial::{Atom, Polynomial};
use super::{Need, Needs, Prover};
use crate::BinaryOp::{And, Eq};
use crate::analysis::trace::Path;
use crate::contract::{Formula, Range};

const MAX_DEPTH: usize = 40;

/// What a lower bound is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Its value.
    Value,
    /// Only whether it is negative, which it must not be in some launch of these.
    Sign(Launches),
    /// Only that it is never negative.
    Static,
}

/// A bound that holds if the needs are met.
type Bound = (Polynomial, Needs);

/// One step of a search.
#[derive(Clone, Copy)]
struct Query<'q> {
    path: Path,
    mode: Mode,
    /// The facts that led here and would lead round in a circle.
    used: &'q [Polynomial],
}

/// A polynomial as `factor * atom + rest`.
struct Split<'s> {
    whole: &'s Polynomial,
    atom: Atom,
    factor: Polynomial,
    rest: Polynomial,
    /// 1 if the factor is not negative and -1 if it is not positive, with what that needs.
    sign: Option<(i128, Needs)>,
}

impl Prover<'_> {
    /// Whether `polynomial >= 0` at `path`, given what is added to `needs`.
    pub(super) fn require(
        &mut self,
        polynomial: &Polynomial,
        path: Path,
        over: Launches,
        needs: &mut Needs,
    ) -> bool {
        let Some((least, own)) =
            self.least(polynomial, Query { path, mode: Mode::Sign(over), used: &[] }, needs)
        else {
            return false;
        };
        *needs = own;
        self.need(&least, over, needs)
    }

    /// As [`require`](Self::require), where only conversions and signs may add needs.
    pub(super) fn always(
        &mut self,
        polynomial: &Polynomial,
        path: Path,
        needs: &mut Needs,
    ) -> bool {
        let least = self.least(polynomial, Query { path, mode: Mode::Static, used: &[] }, needs);
        least.map(|(_, own)| *needs = own).is_some()
    }

    /// An upper bound that a launch can work out.
    pub(super) fn greatest(
        &mut self,
        polynomial: &Polynomial,
        path: Path,
        needs: &mut Needs,
    ) -> Option<Polynomial> {
        let (least, own) =
            self.least(&polynomial.negated(), Query { path, mode: Mode::Value, used: &[] }, needs)?;
        *needs = own;
        Some(least.negated())
    }

    /// The range of a polynomial, given those of `needs` that are about a single atom.
    pub(super) fn range_given(&self, polynomial: &Polynomial, needs: &Needs) -> Range {
        self.atoms.narrowed_range(polynomial, |atom, mut range| {
            for &need in needs {
                if let Need::Holds(need) = &self.needs[need]
                    && let &[([only, 0, ..], sign)] = need.varying()
                    && only == atom
                {
                    match sign {
                        1 => range.low = range.low.max(-need.offset()).min(range.high),
                        _ => range.high = range.high.min(need.offset()).max(range.low),
                    }
                }
            }
            range
        })
    }

    fn least(&mut self, polynomial: &Polynomial, query: Query, needs: &Needs) -> Option<Bound> {
        if query.mode != Mode::Value && self.range_given(polynomial, needs).low >= 0 {
            return Some((Polynomial::default(), needs.clone()));
        }
        // Rounding its constant now keeps a later fact from being short by a fraction.
        let polynomial =
            &if query.mode == Mode::Value { polynomial.clone() } else { polynomial.reduced() };
        let unknown = polynomial.atoms().filter(|&atom| !self.atoms[atom].is_known);
        let Some(atom) = unknown.max_by_key(|&atom| (self.atoms[atom].rank, atom)) else {
            return match query.mode {
                Mode::Value => Some(polynomial.clone()),
                Mode::Sign(over) if self.atoms.range(polynomial, over).high >= 0 => {
                    Some(polynomial.clone())
                }
                _ => None,
            }
            .map(|least| (least, needs.clone()));
        };
        self.fuel = self.fuel.checked_sub(1).filter(|_| self.depth < MAX_DEPTH)?;
        self.depth += 1;
        let least = self.eliminate(polynomial, atom, query, needs);
        self.depth -= 1;
        least
    }

    fn eliminate(
        &mut self,
        whole: &Polynomial,
        atom: Atom,
        query: Query,
        needs: &Needs,
    ) -> Option<Bound> {
        let (factor, rest) = whole.split(atom)?;
        let sign = self.sign(&factor, query.path, needs);
        let split = Split { whole, atom, factor, rest, sign };
        let mut facts = self.intrinsic_facts(atom, query.path, query.mode);
        facts.extend(
            self.facts(query.path).iter().filter(|fact| fact.polynomial.has(atom)).cloned(),
        );
        facts.retain(|fact| !query.used.contains(&fact.polynomial));

        let mut best = self.by_ends(&split, &mut facts, query);
        for fact in facts.iter().filter(|fact| !fact.is_nonzero) {
            if best.as_ref().is_some_and(|best| is_final(best, query.mode, needs)) {
                return best;
            }
            let bound = self.by_fact(&split, fact, query, needs);
            best = self.better(best, bound);
        }
        if best.as_ref().is_some_and(|best| is_final(best, query.mode, needs)) {
            return best;
        }
        let bound = self.by_cases(&split, query, needs);
        self.better(best, bound)
    }

    fn sign(
        &mut self,
        polynomial: &Polynomial,
        path: Path,
        needs: &Needs,
    ) -> Option<(i128, Needs)> {
        let range = self.range_given(polynomial, needs);
        let signs = if range.high <= 0 { [-1, 1] } else { [1, -1] };
        signs.into_iter().find_map(|sign| {
            let mut needs = needs.clone();
            self.require(&polynomial.scaled(sign)?, path, Launches::Usual, &mut needs)
                .then_some((sign, needs))
        })
    }

    /// The bound from the atom's range and from the facts, which are taken out of `facts`, that
    /// compare it with known values and need nothing more.
    fn by_ends(&mut self, split: &Split, facts: &mut Vec<Fact>, query: Query) -> Option<Bound> {
        let (sign, needs) = split.sign.as_ref()?;
        // The least value of `sign * atom`.
        let range = self.atoms.range(&Polynomial::atom(split.atom).scaled(*sign)?, Launches::All);
        let mut end = (range.low != i128::MIN).then(|| Polynomial::constant(range.low));
        let mut excluded = Vec::new();
        facts.retain(|fact| {
            let Some((factor, rest)) = fact.polynomial.split(split.atom) else { return false };
            let Some(factor) = factor.scaled(*sign) else { return false };
            if !self.atoms.is_known(&factor) || !self.atoms.is_known(&rest) {
                return true;
            }
            let range = self.range_given(&factor, needs);
            if fact.is_nonzero {
                let is_plain =
                    matches!(factor.as_constant(), Some(1 | -1)) && fact.needs.is_subset(needs);
                excluded.extend(rest.negated().times(&factor).filter(|_| is_plain));
                return false;
            }
            if range.low < 1 || !fact.needs.is_subset(needs) {
                return range.high > 0;
            }
            let own = self.atoms.floor(&rest, &factor).map(|most| most.negated());
            end = match (end.take(), own) {
                (Some(end), Some(own)) => self.atoms.greater(&end, &own).or(Some(own)),
                (end, own) => end.or(own),
            };
            false
        });
        let mut end = end?;
        for excluded in excluded {
            end = end.plus(&self.atoms.apply(Eq, &end, &excluded).unwrap_or_default())?;
        }
        self.at_end(split, &end, query, needs)
    }

    /// The bound where `sign * atom` is at least `end`.
    fn at_end(
        &mut self,
        split: &Split,
        end: &Polynomial,
        query: Query,
        needs: &Needs,
    ) -> Option<Bound> {
        let factor = split.factor.scaled(split.sign.as_ref()?.0)?;
        self.least(&factor.times(end)?.plus(&split.rest)?, query, needs)
    }

    fn by_fact(
        &mut self,
        split: &Split,
        fact: &Fact,
        query: Query,
        needs: &Needs,
    ) -> Option<Bound> {
        let (factor, rest) = fact.polynomial.split(split.atom)?;
        // A fact about this atom alone brings in no other, so it may serve again.
        let may_circle = !self.atoms.is_known(&factor) || !self.atoms.is_known(&rest);
        let spent = may_circle.then_some(&fact.polynomial);
        let used: Vec<_> = query.used.iter().chain(spent).cloned().collect();
        let query = Query { used: &used, ..query };
        let mut needs = split.sign.as_ref().map_or(needs, |sign| &sign.1) | &fact.needs;
        let is_shared =
            rest.atoms().any(|atom| !self.atoms[atom].is_known && split.whole.has(atom));
        let is_unit = matches!(factor.as_constant(), Some(1 | -1));

        // Taking away a multiple of the fact keeps what it says of other atoms, but does not round.
        if (is_unit || is_shared || !self.atoms.is_known(&factor))
            && let Some(multiple) = split.factor.divided(&factor)
        {
            self.require(&multiple, query.path, Launches::Usual, &mut needs).then_some(())?;
            return self.least(
                &split.whole.minus(&multiple.times(&fact.polynomial)?)?,
                query,
                &needs,
            );
        }
        let sign = split.sign.as_ref()?.0;
        let factor = factor.scaled(sign).filter(|factor| self.atoms.is_known(factor))?;
        self.need(&factor.shifted(-1)?, Launches::Usual, &mut needs).then_some(())?;
        if let Some(scale) = factor.as_constant().filter(|_| is_shared) {
            let multiple = split.factor.scaled(sign)?.times(&fact.polynomial)?;
            let scaled = split.whole.scaled(scale)?.minus(&multiple)?.shifted(scale - 1)?;
            let (least, needs) = self.least(&scaled, query, &needs)?;
            return match query.mode {
                // Rounding toward zero would give too much.
                Mode::Value => Some((
                    self.atoms.floor(&least.negated().shifted(scale - 1)?, &factor)?.negated(),
                    needs,
                )),
                _ => Some((least, needs)),
            };
        }
        let (least, needs) =
            self.least(&rest.negated(), Query { mode: Mode::Value, ..query }, &needs)?;
        let end = self.atoms.floor(&least.negated(), &factor)?.negated();
        self.at_end(split, &end, query, &needs)
    }

    /// The least of the bounds for each value that the atom may have.
    fn by_cases(&mut self, split: &Split, query: Query, needs: &Needs) -> Option<Bound> {
        let cases = self.cases(split.atom, split.sign.as_ref().map(|sign| sign.0 > 0))?;
        let (mut needs, mut bounds) = (needs.clone(), Vec::new());
        for (guards, value) in &cases.cases {
            let path = guards.iter().fold(query.path, |path, guard| self.extended(path, guard));
            let value = self.lower(value, path, &mut needs);
            let whole = split.factor.times(&value)?.plus(&split.rest)?;
            let (least, more) = self.least(&whole, Query { path, ..query }, &needs)?;
            needs = more;
            bounds.push(least);
        }
        let least = match (cases.test, &bounds[..]) {
            (Some(test), [yes, no]) => self.atoms.select(test, yes, no)?,
            _ => {
                // Where only signs count, a case that is never negative does not.
                let is_open = |bound: &&Polynomial| {
                    query.mode == Mode::Value || bound.as_constant().is_none()
                };
                let mut open = bounds.iter().filter(is_open);
                let first = open.next().cloned().unwrap_or_default();
                open.try_fold(first, |least, bound| self.atoms.lesser(&least, bound))?
            }
        };
        Some((least, needs))
    }

    /// The greater of two bounds. What only one of them needs is not asked of the launch.
    fn better(&mut self, a: Option<Bound>, b: Option<Bound>) -> Option<Bound> {
        let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
        let ((least, needs), (other, more)) = if a.1.len() <= b.1.len() { (a, b) } else { (b, a) };
        let (mut all, mut test) = (needs.clone(), Formula::from(1_i128));
        for &need in more.difference(needs) {
            match &self.needs[need] {
                Need::Holds(polynomial) => {
                    test = test.binary(And, self.atoms.condition(polynomial))
                }
                Need::Invariant(_) => drop(all.insert(need)),
            }
        }
        let greater = self.atoms.greater(least, other).filter(|greater| greater != least);
        let best = greater.and_then(|greater| match test.as_constant() {
            Some(1) => Some(greater),
            _ => self.atoms.select(test, &greater, least),
        });
        Some(best.map_or_else(|| (least.clone(), needs.clone()), |best| (best, all)))
    }
}

/// Whether no other bound could do better.
fn is_final((least, own): &Bound, mode: Mode, needs: &Needs) -> bool {
    let is_met = mode != Mode::Value && least.as_constant().is_some_and(|least| least >= 0);
    is_met && (mode == Mode::Static || own.len() <= needs.len() + 1)
}
