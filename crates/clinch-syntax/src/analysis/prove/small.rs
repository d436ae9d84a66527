//! Fewer and simpler conditions for the launches that people mostly make.
//!
//! Most conditions only rule out overflow or a negative size. Where every number is small, those
//! follow from the few that are about lengths.

use std::collections::HashMap;

use super::atoms::Launches;
use super::polynomial::Polynomial;
use super::{Needs, Prover};
use crate::BinaryOp::{And, Ne};
use crate::analysis::trace::{Path, Paths};
use crate::contract::{Formula, FormulaKind};

/// A launch is small if it has no offset, and its sizes, lengths and integers are below this and
/// not negative.
pub const SMALL: u64 = 1 << 29;

/// More conditions are not compared with each other.
const MAX_COMPARED: usize = 200;

/// Conditions that imply all those given, for a small launch that is not empty.
pub fn for_small_launches<'a>(conditions: impl Iterator<Item = &'a Formula>) -> Vec<Formula> {
    let definitions = HashMap::new();
    let mut prover = Prover::new(Paths::default(), &definitions, None, true);
    prover.atoms.is_small = true;
    let (mut pending, mut kept, mut others): (Vec<_>, Vec<Polynomial>, _) =
        (conditions.collect(), Vec::new(), Vec::new());
    while let Some(condition) = pending.pop() {
        let facts = match condition.kind() {
            FormulaKind::Binary(And, a, b) => {
                pending.extend([a, b]);
                continue;
            }
            FormulaKind::Binary(Ne, ..) => None,
            _ if kept.len() >= MAX_COMPARED => None,
            _ => prover.inequalities(condition, Path::default(), &mut Needs::new()),
        };
        let atoms = &prover.atoms;
        let Some(facts) =
            facts.filter(|facts| facts.iter().all(|fact| atoms.is_known(&fact.polynomial)))
        else {
            others.push(condition.clone());
            continue;
        };
        let holds = |polynomial: &Polynomial| atoms.range(polynomial, Launches::All).low >= 0;
        let implies = |a: &Polynomial, b: &Polynomial| b.minus(a).is_some_and(|room| holds(&room));
        for new in facts.into_iter().map(|fact| fact.polynomial.reduced()) {
            if !holds(&new) && !kept.iter().any(|old| implies(old, &new)) {
                kept.retain(|old| !implies(&new, old));
                kept.push(new);
            }
        }
    }
    kept.iter().map(|polynomial| prover.atoms.condition(polynomial)).chain(others).collect()
}
