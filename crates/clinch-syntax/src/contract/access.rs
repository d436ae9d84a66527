//! An access that a kernel certainly makes.

use super::guard::{ceiling, compared_id, rises};
use super::{Formula, FormulaKind, Id, IdKind, Term};
use crate::BinaryOp::{self, Eq, Ge, Gt, Le, Lt, Ne};
use crate::Location;

/// Memory that a kernel reaches by a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// The slot's name or the variable's.
    pub name: String,
    /// `None` for one of the kernel's own variables.
    pub slot: Option<usize>,
    /// Its elements. Those of an array of arrays are counted in one row.
    pub len: Formula,
}

/// Elements of an array that every work-item accesses for which all the guards hold.
#[derive(Clone, Debug)]
pub struct Access {
    /// What is accessed.
    pub array: Array,
    /// The lowest element.
    pub first: Formula,
    /// Where that is accessed.
    pub first_location: Location,
    /// The highest element.
    pub last: Formula,
    /// Conditions on the work-item, the launch and the turns of loops.
    pub guards: Vec<Formula>,
    /// The guards of a barrier before it. If only part of a group passes them, a CPU driver takes
    /// the whole group the way of its first work-item.
    pub barrier: Vec<Formula>,
    /// Whether it is in a loop's body.
    pub is_in_loop: bool,
}

/// What an access's guards say of single ids, in values that are the same for all work-items. They
/// ignore wrapping, so a work-item that is picked by them must still be tested against the guards.
#[derive(Clone, Debug, Default)]
pub struct IdLimits {
    /// Each id, with a value that it is below.
    pub below: Vec<(Id, Formula)>,
    /// Each id, with a value that it is not below.
    pub at_least: Vec<(Id, Formula)>,
    /// Each id, with a value that it does not have.
    pub excluded: Vec<(Id, Formula)>,
    /// What a guard on the whole index, of several ids, keeps it below.
    pub ceiling: Option<Formula>,
    /// Whether these are all that the guards say of ids.
    pub is_complete: bool,
}

impl IdLimits {
    /// Reads the guards of an access to element `index`.
    pub fn new<'a>(index: &Formula, guards: impl IntoIterator<Item = &'a Formula>) -> Self {
        let mut limits = Self { is_complete: true, ..Self::default() };
        for guard in guards.into_iter().filter(|guard| !guard.is_uniform() && !guard.has_turns()) {
            match compared_id(guard) {
                Some((id, op, bound)) => limits.add(id, op, bound),
                None => match ceiling(guard, index).filter(|_| limits.ceiling.is_none()) {
                    Some(ceiling) => limits.ceiling = Some(ceiling),
                    None => limits.is_complete = false,
                },
            }
        }
        limits
    }

    fn add(&mut self, id: Id, op: BinaryOp, bound: Formula) {
        if matches!(op, Lt | Le | Eq) {
            self.below.push((id, bound.plus((op != Lt).into())));
        }
        if matches!(op, Gt | Ge | Eq) {
            self.at_least.push((id, bound.plus((op == Gt).into())));
        }
        if op == Ne {
            self.excluded.push((id, bound));
        }
    }
}

impl Access {
    /// Its indices and all its guards.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        [&self.last, &self.first].into_iter().chain(&self.guards).chain(&self.barrier)
    }

    /// Whether the highest ids that pass the guards are known to give the highest index.
    pub fn rises(&self) -> bool {
        rises(&self.last, false) && IdLimits::new(&self.last, &self.guards).is_complete
    }

    /// Whether its extreme indices lie at the ends of the ids and turns that pass the guards.
    pub(crate) fn is_monotonic(&self) -> bool {
        rises(&self.last, true) && IdLimits::new(&self.last, &self.guards).is_complete
    }

    /// Whether any launch that keeps this access within the end keeps `other` within it too.
    pub(crate) fn ends_after(&self, other: &Self) -> bool {
        let ((base, extra), (other_base, other_extra)) = (self.last.split(), other.last.split());
        let is_id = |base: &Formula| matches!(base.bare().kind(), FormulaKind::Id(_));
        (is_same(base, other_base) || (other_base.is_none() && base.is_some_and(is_id)))
            && extra >= other_extra
            && self.guards.iter().all(|guard| other.guards.contains(guard))
            && (other.barrier.is_empty() || self.barrier == other.barrier)
    }

    /// Takes on the start of `other`, which [ends before](Self::ends_after) it. False if that has
    /// to be checked on its own.
    pub(crate) fn absorb(&mut self, other: &Self) -> bool {
        let ((base, extra), (other_base, other_extra)) = (self.first.split(), other.first.split());
        if !is_same(base, other_base) {
            return !other.may_be_negative();
        }
        if other_extra < extra {
            if self.guards.len() != other.guards.len() {
                return !other.may_be_negative();
            }
            (self.first, self.first_location) = (other.first.clone(), other.first_location);
        }
        true
    }

    /// Whether its index can be negative although nothing wraps.
    pub fn may_be_negative(&self) -> bool {
        self.first.any(&|part| match part {
            FormulaKind::Term(Term::Value { scalar, .. }, _) => scalar.is_signed(),
            other => {
                matches!(other, FormulaKind::Binary(BinaryOp::Sub, ..) | FormulaKind::Constant(..0))
            }
        })
    }

    /// The condition on its end as people read it. The launch's offset is left out.
    pub(super) fn describe(&self) -> String {
        let mut shown: Vec<&Formula> = self.guards.iter().collect();
        let index = self.last.bare();
        let bound = match index.kind() {
            FormulaKind::Id(id) => {
                // `min` says all that there is to say about `i < n`.
                let mut count = Formula::launch_term(id.count());
                shown.retain(|guard| match compared_id(guard) {
                    Some((of, op @ (Lt | Le | Eq), bound)) if of == *id => {
                        let limit = if op == Lt { bound } else { bound.bare().plus(1) };
                        count = count.min(&limit);
                        op == Eq
                    }
                    _ => true,
                });
                format!(">= {count}")
            }
            FormulaKind::Constant(_) => format!(">= {}", index.plus(1)),
            _ => format!("> {index}"),
        };
        with_guards(format!("len({}) {bound}", self.array.name), shown)
    }

    /// The condition on its start as people read it.
    pub fn describe_start(&self) -> String {
        with_guards(format!("{} >= 0", self.first), self.guards.iter().collect())
    }
}

fn is_same(a: Option<&Formula>, b: Option<&Formula>) -> bool {
    a.map(Formula::bare) == b.map(Formula::bare)
}

fn with_guards(condition: String, mut guards: Vec<&Formula>) -> String {
    // Every group has a first work-item, and no id is negative.
    guards.retain(|guard| {
        match compared_id(guard).map(|(id, op, bound)| (id.kind, op, bound.as_constant())) {
            Some((kind, Eq | Le, Some(0)) | (kind, Lt, Some(1))) => kind != IdKind::Local,
            other => !matches!(other, Some((_, Ge, Some(0)))),
        }
    });
    match guards.into_iter().cloned().reduce(|a, b| a.binary(BinaryOp::And, b)) {
        Some(guards) => format!("{condition} where {guards}"),
        None => condition,
    }
}

impl Id {
    /// How many values the id takes.
    pub fn count(self) -> Term {
        let dimension = Some(self.dimension);
        match self.kind {
            IdKind::Global | IdKind::Flat => Term::GlobalSize(dimension),
            IdKind::Local => Term::LocalSize(dimension),
            IdKind::Group => Term::NumGroups(dimension),
        }
    }
}
