//! An access that a kernel certainly makes, and the search for a work-item that overruns with it.
//!
//! A launch is refused only with a witness: one of its work-items, for which every guard of the
//! access holds and the index lies past the end. The limits below only steer the choice of that
//! work-item, so a poor choice can miss an overrun but never invent one.

use super::formula::WorkItem;
use super::guard::{ceiling, compared_id, plus, rises, split};
use super::shortcut::{Count, Factor, Shortcut};
use super::{Formula, Id, IdKind, LaunchValues, Op, Term};

/// `slot[index]`, made by every work-item for which all the guards hold.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub slot: usize,
    pub index: Formula,
    pub guards: Vec<Formula>,
    /// Each id that the guards keep below a value that is the same for all work-items.
    limits: Vec<(Id, Formula)>,
    /// Each id that the guards keep from being equal to such a value.
    exclusions: Vec<(Id, Formula)>,
    /// What a guard on the whole index, of several ids, keeps it below.
    ceiling: Option<Formula>,
    /// For each dimension, what the witness is sought by.
    axes: [Axis; 3],
}

/// One past the highest ids that may be chosen, by dimension and then by [`IdKind`].
type Ends = [[u64; 4]; 3];

#[derive(Clone, Copy, Debug)]
struct Axis {
    /// Whether any id of this dimension appears.
    used: bool,
    /// Whether a local or a group id does.
    grouped: bool,
    /// One past the highest ids, by [`IdKind`], that the variables which hold them can take.
    ends: [u64; 4],
}

/// Each is several times the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cost {
    Line,
    Polynomial,
    Formula,
}

/// A work-item that accesses an element past the end.
pub(super) struct Overrun {
    pub item: WorkItem,
    pub index: i128,
    pub len: i128,
}

impl Access {
    /// `None` unless the highest ids that pass the guards are known to give the highest index.
    pub fn new(slot: usize, index: Formula, guards: Vec<Formula>) -> Option<Self> {
        if !rises(&index) {
            return None;
        }
        let (mut limits, mut exclusions, mut highest) = (Vec::new(), Vec::new(), None);
        for guard in guards.iter().filter(|guard| !guard.is_uniform()) {
            match compared_id(guard) {
                Some((id, Op::Lt, bound)) => limits.push((id, bound)),
                Some((id, Op::Le | Op::Eq, bound)) => limits.push((id, plus(&bound, 1))),
                Some((id, Op::Ne, bound)) => exclusions.push((id, bound)),
                Some(_) => {}
                None if highest.is_none() => highest = Some(ceiling(guard, &index)?),
                None => return None,
            }
        }
        let axes = [0, 1, 2].map(|dimension| Axis::new(dimension, &index, &guards));
        Some(Self { slot, index, guards, limits, exclusions, ceiling: highest, axes })
    }

    pub(super) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        std::iter::once(&self.index).chain(&self.guards)
    }

    /// The work that checking a correct launch usually takes.
    pub fn cost(&self) -> Cost {
        match self.shortcut() {
            Some(shortcut) if shortcut.is_line() => Cost::Line,
            Some(_) => Cost::Polynomial,
            None => Cost::Formula,
        }
    }

    /// Whether any launch that keeps this access within the end keeps `other` within it too.
    pub fn implies(&self, other: &Self) -> bool {
        let ((base, extra), (other_base, other_extra)) = (split(&self.index), split(&other.index));
        let is_higher = base == other_base
            || (other_base.is_none() && matches!(base.map(Formula::bare), Some(Formula::Id(_))));
        is_higher
            && extra >= other_extra
            && self.guards.iter().all(|guard| other.guards.contains(guard))
    }

    fn limits_of(&self, id: Id) -> impl Iterator<Item = &Formula> {
        (self.limits.iter()).filter_map(move |(limited, limit)| (*limited == id).then_some(limit))
    }

    pub(super) fn shortcut(&self) -> Option<Shortcut> {
        if let Some(ceiling) = &self.ceiling {
            return Shortcut::new(self.slot, ceiling, 0, &|_| None);
        }
        Shortcut::new(self.slot, &self.index, 1, &|id| {
            let count = match id.kind {
                IdKind::Global => Count::GlobalEnd(id.dimension),
                _ => Count::Term(id.count()),
            };
            Some(Factor::Highest(count, self.limits_of(id).find_map(Count::of)))
        })
    }

    /// The condition as people read it. The launch's offset is left out.
    pub(super) fn describe(&self, name: &str) -> String {
        let mut shown: Vec<&Formula> = self.guards.iter().collect();
        let bound = match self.index.bare() {
            Formula::Id(id) => {
                // `min` says all that there is to say about `i < n`.
                shown.retain(
                    |guard| !matches!(compared_id(guard), Some((of, Op::Lt | Op::Le, _)) if of == *id),
                );
                let count = Formula::launch_term(id.count());
                let least = |a, b: &Formula| Formula::binary(Op::Min, a, b.clone());
                format!(">= {}", self.limits_of(*id).fold(count, least))
            }
            index @ Formula::Constant(_) => format!(">= {}", plus(index, 1)),
            index => format!("> {index}"),
        };
        // Every group has a first work-item, and no id is negative.
        shown.retain(|guard| match compared_id(guard) {
            Some(
                (id, Op::Eq | Op::Le, Formula::Constant(0)) | (id, Op::Lt, Formula::Constant(1)),
            ) => id.kind != IdKind::Local,
            other => !matches!(other, Some((_, Op::Ge, Formula::Constant(0)))),
        });
        let all = (shown.into_iter().cloned()).reduce(|a, b| Formula::binary(Op::And, a, b));
        match all {
            Some(guards) => format!("len({name}) {bound} where {guards}"),
            None => format!("len({name}) {bound}"),
        }
    }

    /// A work-item of this launch that certainly overruns, if one is found.
    pub(super) fn overrun(&self, values: &impl LaunchValues) -> Option<Overrun> {
        let len = values.get(Term::Len(self.slot))?;
        let ends = self.ends(values)?;
        let confirmed =
            |item: WorkItem| {
                let index = self.index.evaluate(values, Some(&item))?;
                let holds = |guard: &Formula| guard.evaluate(values, Some(&item)).unwrap_or(0) != 0;
                let runs =
                    |dimension| values.get(Term::GlobalSize(Some(dimension))).unwrap_or(0) > 0;
                (index >= len && self.guards.iter().all(holds) && (0..3).all(runs))
                    .then_some(Overrun { item, index, len })
            };
        let last = self.highest(ends, values)?;
        let Some(ceiling) = &self.ceiling else { return confirmed(last) };
        let ceiling = ceiling.evaluate(values, None)?;
        if ceiling <= len || self.index.evaluate(values, Some(&last))? < len {
            return None;
        }
        // Rows may lie along the first dimension or along the last.
        let below = |order| confirmed(self.highest_below(ceiling, order, ends, values)?);
        [[2, 1, 0], [0, 1, 2]].into_iter().filter_map(below).max_by_key(|overrun| overrun.index)
    }

    /// What the guards on single ids keep each id below.
    fn ends(&self, values: &impl LaunchValues) -> Option<Ends> {
        let mut ends = self.axes.map(|axis| axis.ends);
        for (id, limit) in &self.limits {
            let limit = limit.evaluate(values, None)?.clamp(0, u64::MAX.into()) as u64;
            let end = &mut ends.get_mut(usize::from(id.dimension))?[id.kind as usize];
            *end = limit.min(*end);
        }
        for (id, excluded) in &self.exclusions {
            let (dimension, kind) = (usize::from(id.dimension), id.kind as usize);
            let highest =
                self.axes[dimension].highest(id.dimension, ends[dimension], values)?[kind];
            if excluded.evaluate(values, None)? == highest.into() {
                ends[dimension][kind] = highest;
            }
        }
        Some(ends)
    }

    /// The work-item with the highest ids below `ends`.
    fn highest(&self, ends: Ends, values: &impl LaunchValues) -> Option<WorkItem> {
        let mut item = WorkItem::default();
        for (dimension, axis) in self.axes.iter().enumerate() {
            if axis.used {
                item[dimension] = axis.highest(dimension as u8, ends[dimension], values)?;
            }
        }
        Some(item)
    }

    /// The work-item that goes furthest in each dimension in turn, with an index below `ceiling`.
    fn highest_below(
        &self,
        ceiling: i128,
        order: [usize; 3],
        mut ends: Ends,
        values: &impl LaunchValues,
    ) -> Option<WorkItem> {
        const FLAT: usize = IdKind::Flat as usize;
        let last = self.highest(ends, values)?;
        ends.iter_mut().for_each(|ends| ends[FLAT] = 1);
        for dimension in order {
            let (mut fits, mut most) = (0, last[dimension][FLAT]);
            while fits < most {
                let middle = most - (most - fits) / 2;
                ends[dimension][FLAT] = middle + 1;
                let item = self.highest(ends, values)?;
                match self.index.evaluate(values, Some(&item)) {
                    Some(index) if index < ceiling => fits = middle,
                    _ => most = middle - 1,
                }
            }
            ends[dimension][FLAT] = fits + 1;
        }
        self.highest(ends, values)
    }

    /// The dimensions whose ids matter.
    pub(super) fn dimensions(&self) -> impl Iterator<Item = u8> {
        (0..3).filter(|&dimension| self.axes[usize::from(dimension)].used)
    }
}

impl Axis {
    fn new(dimension: u8, index: &Formula, guards: &[Formula]) -> Self {
        let mut axis = Self { used: false, grouped: false, ends: [u64::MAX; 4] };
        for formula in std::iter::once(index).chain(guards) {
            formula.visit(&mut |part| match part.bare() {
                Formula::Id(id) if id.dimension == dimension => {
                    axis.used = true;
                    axis.grouped |= id.kind != IdKind::Global;
                    if let Formula::Within { max, .. } = part {
                        let end = &mut axis.ends[id.kind as usize];
                        *end = max.saturating_add(1).min(*end);
                    }
                }
                _ => {}
            });
        }
        // Under `gid < n` the last group may be cut short, so the first has the highest local id.
        let is_local = |id: &Id| id.dimension == dimension && id.kind == IdKind::Local;
        let is_wider = |id: &Id| id.dimension == dimension && id.kind != IdKind::Local;
        let picks_group = |guard: &Formula| matches!(compared_id(guard), Some((id, op, _)) if is_wider(&id) && !matches!(op, Op::Lt | Op::Le));
        if index.any(|part| matches!(part, Formula::Id(id) if is_local(id)))
            && !index.any(|part| matches!(part, Formula::Id(id) if is_wider(id)))
            && !guards.iter().any(picks_group)
        {
            axis.ends[IdKind::Group as usize] = 1;
        }
        axis
    }

    /// The ids of the last work-item in this dimension that has all of them below `ends`.
    #[inline]
    fn highest(
        &self,
        dimension: u8,
        ends: [u64; 4],
        values: &impl LaunchValues,
    ) -> Option<[u64; 4]> {
        let get = |term| u64::try_from(values.get(term)?).ok();
        let [global_end, local_end, group_end, flat_end] = ends;
        let offset = get(Term::GlobalOffset(dimension))?;
        let size = get(Term::GlobalSize(Some(dimension)))?;
        let count = size.min(flat_end).min(global_end.checked_sub(offset)?);
        let last = count.checked_sub(1)?;
        if !self.grouped {
            return Some([offset + last, 0, 0, last]);
        }
        let group_size = get(Term::LocalSize(Some(dimension)))?;
        let group = last.checked_div(group_size)?.min(group_end.checked_sub(1)?);
        let first = group * group_size;
        let local = (last - first).min(group_size.min(local_end).checked_sub(1)?);
        Some([offset + first + local, local, group, first + local])
    }
}

impl Id {
    /// How many values the id takes.
    fn count(self) -> Term {
        let dimension = Some(self.dimension);
        match self.kind {
            IdKind::Global | IdKind::Flat => Term::GlobalSize(dimension),
            IdKind::Local => Term::LocalSize(dimension),
            IdKind::Group => Term::NumGroups(dimension),
        }
    }
}
