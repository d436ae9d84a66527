//! A kernel's checks, arranged so that a correct launch passes them all with little work.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::shortcut::Needed;
use super::{Check, Condition, Formula, LaunchValues, Term};

/// Decides as [`Check::allows`] does, for all of a kernel's checks at once.
#[derive(Debug, Default)]
pub struct Checklist {
    /// A kernel's buffers mostly need one length, which is worked out once for them all.
    lengths: Vec<(Needed, Vec<Member>)>,
    /// Contracts such as `len(a) == len(b)`.
    comparisons: Vec<Comparison>,
    others: Vec<Check>,
}

/// A slot, and the check that decides if it is shorter than the usual length.
type Member = (usize, Box<Check>);

#[derive(Debug)]
struct Comparison {
    terms: [Term; 2],
    /// Whether it holds when the first is less than the second, equal to it, and greater.
    holds: [bool; 3],
    /// Decides if a term is negative or unknown.
    check: Box<Check>,
}

impl Comparison {
    #[inline(always)]
    fn allows(&self, values: &impl LaunchValues) -> bool {
        match values.count(&self.terms[0]).zip(values.count(&self.terms[1])) {
            Some((a, b)) => self.holds[usize::from(a >= b) + usize::from(a > b)],
            None => self.check.evaluate(values),
        }
    }
}

impl Checklist {
    /// Arranges `checks`.
    pub fn new(checks: &[Check]) -> Self {
        let mut list = Self::default();
        for check in checks {
            if let Some(shortcut) = &check.shortcut {
                let member = (shortcut.slot, Box::new(check.clone()));
                match list.lengths.iter_mut().find(|(needed, _)| *needed == shortcut.needed) {
                    Some((_, members)) => members.push(member),
                    None => list.lengths.push((shortcut.needed.clone(), vec![member])),
                }
            } else if let Condition::Written(Formula::Binary(op, operands), _) = &check.condition
                && let [Formula::Term(a, _), Formula::Term(b, _)] = **operands
                && op.mirrored().is_some()
            {
                let holds = [Less, Equal, Greater].map(|order| op.holds(order));
                let check = Box::new(check.clone());
                list.comparisons.push(Comparison { terms: [a, b], holds, check });
            } else {
                list.others.push(check.clone());
            }
        }
        list
    }

    /// Whether every check allows the launch. It does not allocate.
    #[inline(always)]
    pub fn allows(&self, values: &impl LaunchValues) -> bool {
        let lengths_suffice = self.lengths.iter().all(|(needed, members)| {
            let enough = needed.usual(values).and_then(|count| usize::try_from(count).ok());
            members.iter().all(|(slot, check)| {
                enough.is_some_and(|count| values.has_elements(*slot, count))
                    || check.allows(values)
            })
        });
        lengths_suffice
            && self.comparisons.iter().all(|comparison| comparison.allows(values))
            && self.others.iter().all(|check| check.evaluate(values))
    }
}
