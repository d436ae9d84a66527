//! What an atom's own definition says about it.

use super::atoms::Launches;
use super::eliminate::Mode;
use super::lower::Fact;
use super::polynomial::{Atom, Polynomial};
use super::{Needs, Prover};
use crate::BinaryOp::{self, BitAnd, BitOr, BitXor, Div, Rem, Shl, Shr};
use crate::Term;
use crate::analysis::trace::{Definition, Path};
use crate::contract::{Formula, FormulaKind, IdKind};

/// The values that an atom may have, each with guards that then hold.
pub(super) struct Cases {
    pub cases: Vec<(Vec<Formula>, Formula)>,
    /// What picks the first of two, if a launch can work that out.
    pub test: Option<Formula>,
}

impl Prover<'_> {
    pub(super) fn intrinsic_facts(&mut self, atom: Atom, path: Path, mode: Mode) -> Vec<Fact> {
        let mut facts = Vec::new();
        // Those that were found before a polynomial grew too large still hold.
        self.push_facts(atom, path, mode, &mut facts);
        facts
    }

    fn push_facts(
        &mut self,
        atom: Atom,
        path: Path,
        mode: Mode,
        facts: &mut Vec<Fact>,
    ) -> Option<()> {
        let (formula, own) = (self.atoms[atom].formula.clone(), Polynomial::atom(atom));
        let none = Needs::new();
        match formula.kind() {
            FormulaKind::Id(id) => {
                let end = match id.kind {
                    IdKind::Global => {
                        let offset = self.atoms.term(Term::GlobalOffset(id.dimension))?;
                        facts.push(Fact::new(own.minus(&offset)?, &none));
                        self.atoms.id_end(id.dimension)
                    }
                    _ => self.atoms.term(id.count())?,
                };
                facts.push(Fact::new(end.minus(&own)?.shifted(-1)?, &none));
            }
            FormulaKind::Symbol(number) => facts.extend(self.invariant_facts(*number, &own)),
            FormulaKind::Min(a, b) | FormulaKind::Max(a, b) => {
                for side in [a, b] {
                    let mut needs = Needs::new();
                    let excess = self.lower(side, path, &mut needs).minus(&own)?;
                    let is_min = matches!(formula.kind(), FormulaKind::Min(..));
                    facts.push(Fact::new(if is_min { excess } else { excess.negated() }, &needs));
                }
            }
            FormulaKind::Binary(op @ (Div | Rem | Shr), a, b) => {
                self.division_facts(*op, (a, b), &own, (path, mode), facts)?;
            }
            FormulaKind::Binary(op @ (BitAnd | BitOr | BitXor), a, b) => {
                let sides = [a, b].map(|side| self.natural(side, path));
                if *op == BitAnd {
                    for (side, needs) in sides.into_iter().flatten() {
                        facts.extend(
                            [own.clone(), side.minus(&own)?].map(|fact| Fact::new(fact, &needs)),
                        );
                    }
                } else if let [Some((a, mut needs)), Some((b, more))] = sides {
                    needs.extend(more);
                    facts.extend(
                        [own.clone(), a.plus(&b)?.minus(&own)?].map(|fact| Fact::new(fact, &needs)),
                    );
                }
            }
            FormulaKind::Binary(Shl, one, bits) if one.as_constant() == Some(1) => {
                let mut needs = Needs::new();
                let count = self.lower(bits, path, &mut needs);
                let most = self.greatest(&count, path, &mut needs)?;
                let most =
                    self.atoms.lesser(&most, &Polynomial::constant(bits.range().high.min(63)))?;
                let most = self.atoms.greater(&most, &Polynomial::default())?;
                let power = self.atoms.apply(Shl, &Polynomial::constant(1), &most)?;
                facts.push(Fact::new(power.minus(&own)?, &needs));
            }
            _ => {}
        }
        Some(())
    }

    /// A formula that can be shown not to be negative.
    fn natural(&mut self, formula: &Formula, path: Path) -> Option<(Polynomial, Needs)> {
        let mut needs = Needs::new();
        let value = self.lower(formula, path, &mut needs);
        self.require(&value, path, Launches::Usual, &mut needs).then_some((value, needs))
    }

    fn division_facts(
        &mut self,
        op: BinaryOp,
        (a, b): (&Formula, &Formula),
        own: &Polynomial,
        (path, mode): (Path, Mode),
        facts: &mut Vec<Fact>,
    ) -> Option<()> {
        let mut needs = Needs::new();
        let divisor =
            if op == Shr { Formula::from(1_i128).binary(Shl, b.clone()) } else { b.clone() };
        let divisor = self.lower(&divisor, path, &mut needs);
        let largest_rest = divisor.shifted(-1)?;
        self.require(&largest_rest, path, Launches::Usual, &mut needs).then_some(())?;
        if op == Rem {
            facts.extend(
                [largest_rest.minus(own)?, largest_rest.plus(own)?]
                    .map(|fact| Fact::new(fact, &needs)),
            );
        }
        // A shift rounds down, and a division only if its dividend is not negative.
        let natural = self.natural(a, path);
        let dividend = match &natural {
            Some((dividend, more)) => {
                if a.range().low < 0 {
                    needs.extend(more);
                }
                facts.push(Fact::new(own.clone(), &needs));
                needs.extend(more);
                dividend.clone()
            }
            None if op == Shr => self.lower(a, path, &mut needs),
            None => return None,
        };
        // A launch gains next to nothing from this, and would have to work it out.
        if natural.is_some() && (mode == Mode::Static || !self.atoms.is_known(&divisor)) {
            facts.push(Fact::new(dividend.minus(own)?, &needs));
        }
        if op != Rem {
            let rest = dividend.minus(&own.times(&divisor)?)?;
            facts.extend([largest_rest.minus(&rest)?, rest].map(|fact| Fact::new(fact, &needs)));
        }
        Some(())
    }

    /// The cases of an atom, where they say more about its least or greatest value than its facts.
    pub(super) fn cases(&mut self, atom: Atom, wants_least: Option<bool>) -> Option<Cases> {
        let formula = self.atoms[atom].formula.clone();
        let cases = match formula.kind() {
            FormulaKind::Min(..) if wants_least == Some(false) => return None,
            FormulaKind::Max(..) if wants_least == Some(true) => return None,
            FormulaKind::Min(a, b) | FormulaKind::Max(a, b) => {
                vec![(Vec::new(), a.clone()), (Vec::new(), b.clone())]
            }
            FormulaKind::Select(test, yes, no) => {
                let cases =
                    vec![(vec![test.clone()], yes.clone()), (vec![test.negated()], no.clone())];
                return Some(Cases { cases, test: self.launch_value(test) });
            }
            FormulaKind::Symbol(number) => match self.definitions.get(number)? {
                Definition::OneOf(cases) => cases.clone(),
                Definition::Carried(_) => return None,
            },
            _ => return None,
        };
        Some(Cases { cases, test: None })
    }

    /// A formula as a launch works it out, if it can do so on no condition.
    pub(super) fn launch_value(&mut self, formula: &Formula) -> Option<Formula> {
        let mut needs = Needs::new();
        let value =
            formula.is_uniform().then(|| self.lower(formula, Path::default(), &mut needs))?;
        (needs.is_empty() && self.atoms.is_known(&value)).then(|| self.atoms.formula(&value))
    }
}
