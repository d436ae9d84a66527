//! What holds of a loop's variables in every turn.
//!
//! A few guesses about each variable are all assumed of one turn and tried for the next. Those that
//! fail are dropped until the rest bear each other out.

use super::atoms::Launches;
use super::lower::Fact;
use super::polynomial::Polynomial;
use super::{Need, Needs, Prover};
use crate::analysis::trace::{Carried, Definition, Path};
use crate::contract::FormulaKind;

const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    /// It is `start + step * turn`, and has not wrapped.
    Linear,
    NotBelowStart,
    NotAboveStart,
    NotNegative,
    /// It is in the lower half of its type, so that a test such as `j + 4 <= n` does not wrap.
    NotHuge,
}

pub(super) struct Invariant {
    variable: Carried,
    guess: Guess,
    /// What it needs, once it is proved; `None` if it is not.
    pub needs: Option<Needs>,
}

impl Prover<'_> {
    /// Finds the invariants of the variables whose symbols have these numbers.
    pub fn find_invariants(&mut self, symbols: &[u32]) {
        for number in symbols {
            let Some(Definition::Carried(variable)) = self.definitions.get(number) else {
                continue;
            };
            let guesses: &[Guess] = match variable.step {
                Some(_) => &[Guess::Linear],
                None if variable.symbol.range().low >= 0 => {
                    &[Guess::NotBelowStart, Guess::NotAboveStart]
                }
                None => &[Guess::NotBelowStart, Guess::NotAboveStart, Guess::NotNegative],
            };
            let not_huge = self.may_wrap_in_test(variable).then_some(Guess::NotHuge);
            for guess in guesses.iter().copied().chain(not_huge) {
                self.invariants_of.entry(*number).or_default().push(self.invariants.len());
                if guess == Guess::NotHuge {
                    let of_turn = self.invariants_of.entry(variable.turn.newest()).or_default();
                    of_turn.push(self.invariants.len());
                }
                self.invariants.push(Invariant {
                    variable: variable.clone(),
                    guess,
                    needs: Some(Needs::new()),
                });
            }
        }
        for _ in 0..MAX_ROUNDS {
            let mut is_stable = true;
            for index in 0..self.invariants.len() {
                if self.invariants[index].needs.is_some() {
                    let needs = self.with_fuel(|prover| prover.induction(index));
                    if needs.is_none() {
                        is_stable = false;
                        self.forget();
                    }
                    self.invariants[index].needs = needs;
                }
            }
            if is_stable {
                return;
            }
        }
        self.invariants.iter_mut().for_each(|invariant| invariant.needs = None);
        self.forget();
    }

    /// Whether the loop goes on only if a sum or a product of the variable passes a test.
    fn may_wrap_in_test(&self, variable: &Carried) -> bool {
        let is_wrapped = |part: &FormulaKind| {
            matches!(part, FormulaKind::Wrap(_, value)
                if value.size() > 1 && value.any(&|kind| kind == variable.symbol.kind()))
        };
        variable.symbol.range().high < i128::MAX
            && self
                .paths
                .since(variable.entry, variable.back)
                .iter()
                .any(|test| test.any(&is_wrapped))
    }

    fn forget(&mut self) {
        self.lowered.clear();
        self.facts.clear();
    }

    fn induction(&mut self, index: usize) -> Option<Needs> {
        let (variable, mut needs) = (self.invariants[index].variable.clone(), Needs::new());
        let start = self.lower(&variable.start, variable.entry, &mut needs);
        let next = self.lower(&variable.next, variable.back, &mut needs);
        let holds = match self.invariants[index].guess {
            Guess::Linear => {
                let step = self.lower(variable.step.as_ref()?, variable.entry, &mut needs);
                let now = self.linear_value(variable.symbol.newest(), &mut needs)?;
                next == now.plus(&step)?
            }
            Guess::NotBelowStart => self.always(&next.minus(&start)?, variable.back, &mut needs),
            Guess::NotAboveStart => self.always(&start.minus(&next)?, variable.back, &mut needs),
            Guess::NotHuge => {
                let [first, later] = [start, next].map(|value| room_above(&variable, &value));
                self.require(&first?, variable.entry, Launches::Usual, &mut needs)
                    && self.require(&later?, variable.back, Launches::Usual, &mut needs)
            }
            Guess::NotNegative => {
                self.always(&next, variable.back, &mut needs)
                    && self.require(&start, variable.entry, Launches::Usual, &mut needs)
            }
        };
        holds.then_some(needs)
    }

    /// The invariants of a symbol that are still believed.
    fn believed(&self, symbol: u32) -> Vec<(usize, Guess, Carried)> {
        let all = self.invariants_of.get(&symbol).into_iter().flatten();
        let believed = all.filter(|&&index| self.invariants[index].needs.is_some());
        believed
            .map(|&index| {
                (index, self.invariants[index].guess, self.invariants[index].variable.clone())
            })
            .collect()
    }

    /// The value of a symbol that counts turns.
    pub(super) fn linear_value(&mut self, symbol: u32, needs: &mut Needs) -> Option<Polynomial> {
        let (index, _, variable) =
            self.believed(symbol).into_iter().find(|found| found.1 == Guess::Linear)?;
        needs.insert(self.intern(Need::Invariant(index)));
        let start = self.lower(&variable.start, variable.entry, needs);
        let step = self.lower(variable.step.as_ref()?, variable.entry, needs);
        start.plus(&step.times(&self.atoms.opaque(&variable.turn))?)
    }

    /// What the other invariants say of a symbol, which is the atom `own`.
    pub(super) fn invariant_facts(&mut self, symbol: u32, own: &Polynomial) -> Vec<Fact> {
        let believed = self.believed(symbol);
        let fact = |(index, guess, variable): (usize, Guess, Carried)| {
            let mut needs = Needs::from([self.intern(Need::Invariant(index))]);
            let polynomial = match guess {
                Guess::Linear => return None,
                Guess::NotNegative => own.clone(),
                Guess::NotHuge => {
                    let value = self.lower(&variable.symbol, Path::default(), &mut needs);
                    room_above(&variable, &value)?
                }
                Guess::NotBelowStart => {
                    own.minus(&self.lower(&variable.start, variable.entry, &mut needs))?
                }
                Guess::NotAboveStart => {
                    self.lower(&variable.start, variable.entry, &mut needs).minus(own)?
                }
            };
            Some(Fact::new(polynomial, &needs))
        };
        believed.into_iter().filter_map(fact).collect()
    }
}

/// How far a value of the variable lies below the middle of its type's positive numbers.
fn room_above(variable: &Carried, value: &Polynomial) -> Option<Polynomial> {
    value.negated().shifted(variable.symbol.range().high / 2)
}
