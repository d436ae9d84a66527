//! What holds of a loop's variables in every turn.
//!
//! A few guesses about each variable are all assumed of one turn and tried for the next. Those that
//! fail are dropped until the rest bear each other out.

use super::atoms::Launches;
use super::lower::Fact;
use super::polynomial::Polynomial;
use super::{Need, Needs, Prover};
use crate::analysis::trace::{Carried, Definition};

const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    /// It is `start + step * turn`, and has not wrapped.
    Linear,
    NotBelowStart,
    NotAboveStart,
    NotNegative,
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
            for &guess in guesses {
                self.invariants_of.entry(*number).or_default().push(self.invariants.len());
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
