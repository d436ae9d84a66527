//! The search for a work-item that is certain to access an element outside its array.
//!
//! A launch is refused only with a witness: one of its work-items, for which every guard of the
//! access holds and the index lies outside. The limits only steer the choice of that work-item, so
//! a poor choice can miss an overrun but never invent one.

use clinch_syntax::{Access, Formula, FormulaKind, Id, IdKind, IdLimits, arithmetic};

use super::values::Values;

const GLOBAL: usize = IdKind::Global as usize;
const GROUP: usize = IdKind::Group as usize;
const FLAT: usize = IdKind::Flat as usize;
/// The loops within one another that a check counts, and the turns that are tried for the first
/// which passes the guards.
const LOOPS: usize = 4;
const FIRST_TURNS: u64 = 4;

/// One dimension's ids, or one past the highest that may be chosen, by [`IdKind`].
type Ids = [u64; 4];

/// A work-item at some moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Item {
    ids: [Ids; 3],
    turns: [u64; LOOPS],
}

/// A work-item that accesses an element outside the array.
#[derive(Clone, Copy)]
pub(super) struct Overrun {
    pub global_id: [u64; 3],
    pub index: i128,
    pub len: i128,
    /// Whether it fails a guard, but follows the rest of its group past a barrier.
    pub is_dragged: bool,
}

/// An access, prepared for searches.
#[derive(Debug)]
pub(super) struct Search {
    pub access: Access,
    limits: IdLimits,
    /// Those of the barrier's guards, and of the guards after it.
    barrier_limits: [IdLimits; 2],
    axes: [Axis; 3],
    /// For each guard, one more than the deepest loop whose turn it has.
    depths: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    /// Whether any id of this dimension appears.
    is_used: bool,
    /// Whether a local or a group id does.
    is_grouped: bool,
    /// One past the highest ids that the variables which hold them can take.
    ends: Ids,
}

impl Search {
    pub fn new(access: &Access) -> Self {
        let limits = IdLimits::new(&access.last, &access.guards);
        let later = access.guards.iter().filter(|guard| !access.barrier.contains(guard));
        let depth = |guard: &Formula| {
            let has =
                |depth: &usize| guard.any(&|part| *part == FormulaKind::Turn(*depth as u8 - 1));
            (1..=LOOPS).rfind(has).unwrap_or(0)
        };
        Self {
            barrier_limits: [
                IdLimits::new(&access.last, &access.barrier),
                IdLimits::new(&access.last, later),
            ],
            axes: [0, 1, 2].map(|dimension| Axis::new(dimension, access, &limits)),
            depths: access.guards.iter().map(depth).collect(),
            access: access.clone(),
            limits,
        }
    }

    /// An overrun by the highest work-item that passes the guards.
    pub fn at_highest(&self, values: Values) -> Option<Overrun> {
        let hunt = Hunt::new(self, values)?;
        hunt.at_highest().filter(|overrun| overrun.index >= 0)
    }

    /// An overrun by any work-item, if one is found. It does not allocate.
    pub fn anywhere(&self, values: Values) -> Option<Overrun> {
        let hunt = Hunt::new(self, values)?;
        hunt.at_highest().or_else(|| hunt.elsewhere()).or_else(|| hunt.past_barrier())
    }

    /// Some elements that are certainly accessed, by the work-items at the launch's corners.
    pub fn samples(&self, values: Values) -> Vec<i128> {
        let Some(hunt) = Hunt::new(self, values) else { return Vec::new() };
        let items = hunt.corners().filter_map(|places| hunt.item(places));
        let items =
            items.filter(|item| self.access.guards.iter().all(|each| hunt.holds(each, item)));
        let ends = [&self.access.first, &self.access.last];
        items.flat_map(|item| ends.map(|end| hunt.value(end, &item))).flatten().collect()
    }
}

/// One search of one launch.
struct Hunt<'a> {
    search: &'a Search,
    values: Values<'a>,
    len: i128,
}

impl<'a> Hunt<'a> {
    /// `None` if no work-item gets to the access.
    fn new(search: &'a Search, values: Values<'a>) -> Option<Self> {
        let mut uniform = search.access.guards.iter().filter(|guard| guard.is_uniform());
        let is_reached = !values.grid.global.contains(&0)
            && uniform.all(|guard| values.of(guard).is_some_and(|value| value != 0));
        is_reached.then_some(Self { search, values, len: values.of(&search.access.array.len)? })
    }

    fn value(&self, formula: &Formula, item: &Item) -> Option<i128> {
        formula.evaluate(&|leaf| match *leaf {
            FormulaKind::Term(term, _) => self.values.get(term),
            FormulaKind::Id(id) => {
                Some(item.ids[usize::from(id.dimension)][id.kind as usize].into())
            }
            FormulaKind::Turn(depth) => Some((*item.turns.get(usize::from(depth))?).into()),
            _ => None,
        })
    }

    fn holds(&self, guard: &Formula, item: &Item) -> bool {
        self.value(guard, item).is_some_and(|value| value != 0)
    }

    /// Whether `item` passes the guards of this depth, other than the `ignored`.
    fn passes(&self, item: &Item, depth: usize, ignored: &[Formula]) -> bool {
        let guards = self.search.access.guards.iter().zip(&self.search.depths);
        guards
            .filter(|(guard, own)| **own == depth && !ignored.contains(guard))
            .all(|(guard, _)| self.holds(guard, item))
    }

    /// An overrun by `item`, in the first or the last turn of each loop.
    fn confirm(&self, item: Item, ignored: &[Formula]) -> Option<Overrun> {
        self.passes(&item, 0, ignored).then(|| self.confirm_turns(item, 0, ignored))?
    }

    fn confirm_turns(&self, mut item: Item, depth: usize, ignored: &[Formula]) -> Option<Overrun> {
        let access = &self.search.access;
        if depth == LOOPS {
            let last = self.value(&access.last, &item).filter(|&last| last >= self.len);
            let index =
                last.or_else(|| self.value(&access.first, &item).filter(|&first| first < 0))?;
            let id = |d: usize| match self.search.axes[d].is_used {
                true => item.ids[d][GLOBAL],
                false => self.values.grid.offset[d] as u64,
            };
            let is_dragged = !ignored.is_empty();
            return Some(Overrun {
                global_id: [0, 1, 2].map(id),
                index,
                len: self.len,
                is_dragged,
            });
        }
        if !self.search.depths.contains(&(depth + 1)) {
            return self.confirm_turns(item, depth + 1, ignored);
        }
        let mut is_taken = |turn| {
            item.turns[depth] = turn;
            self.passes(&item, depth + 1, ignored)
        };
        let first = (0..FIRST_TURNS).find(|&turn| is_taken(turn))?;
        let beyond = (0..62).map(|bits| first + (1 << bits)).find(|&turn| !is_taken(turn))?;
        let last = last_where(first + (beyond - first) / 2, beyond - 1, is_taken);
        [last, first].into_iter().find_map(|turn| {
            item.turns[depth] = turn;
            self.confirm_turns(item, depth + 1, ignored)
        })
    }

    fn at_highest(&self) -> Option<Overrun> {
        let ends = self.ends(&self.search.limits)?;
        let last = self.highest(ends)?;
        let Some(ceiling) = &self.search.limits.ceiling else { return self.confirm(last, &[]) };
        let ceiling = self.values.of(ceiling).filter(|&ceiling| ceiling > self.len)?;
        // Rows may lie along the first dimension or along the last.
        let below = |order| self.confirm(self.highest_below(ceiling, order, ends)?, &[]);
        [[2, 1, 0], [0, 1, 2]].into_iter().filter_map(below).max_by_key(|overrun| overrun.index)
    }

    /// The places at and beside the corners of what the guards let through.
    fn corners(&self) -> impl Iterator<Item = [u64; 3]> {
        let (axes, grid) = (&self.search.axes, self.values.grid);
        let highest = self.ends(&self.search.limits).and_then(|ends| self.highest(ends));
        let high =
            [0, 1, 2].map(|d| highest.map_or(grid.global[d] as u64 - 1, |item| item.ids[d][FLAT]));
        let low = [0, 1, 2].map(|d| self.lowest(d).unwrap_or(0));
        let ends = move |d: usize| {
            let places = [low[d], high[d], low[d].saturating_add(1), high[d].saturating_sub(1)];
            places.into_iter().take(if axes[d].is_used { 4 } else { 1 })
        };
        ends(2).flat_map(move |z| ends(1).flat_map(move |y| ends(0).map(move |x| [x, y, z])))
    }

    /// An index may fall as an id rises, or wrap: tries the corners, and ids that double.
    fn elsewhere(&self) -> Option<Overrun> {
        let (axes, grid, mut corners) = (&self.search.axes, self.values.grid, self.corners());
        let low = [0, 1, 2].map(|d| self.lowest(d).unwrap_or(0));
        let at = |places: [u64; 3]| self.confirm(self.item(places)?, &[]);
        let doubling = |d: usize| {
            let places = (1..63).map(move |bits| low[d].saturating_add(1 << bits));
            let mut places = places
                .take_while(|&place| place < grid.global[d] as u64)
                .chain([grid.global[d] as u64 - 1]);
            places.find_map(|place| {
                at(std::array::from_fn(|other| if other == d { place } else { low[other] }))
            })
        };
        corners.find_map(at).or_else(|| (0..3).filter(|&d| axes[d].is_used).find_map(doubling))
    }

    /// An overrun by the last work-item of the last group whose first passes the barrier's guards.
    fn past_barrier(&self) -> Option<Overrun> {
        let (barrier, [before, after]) = (&self.search.access.barrier, &self.search.barrier_limits);
        let local = self.values.grid.local.filter(|_| !barrier.is_empty())?;
        let (last, mut ends) = (self.highest(self.ends(before)?)?, self.ends(after)?);
        for (ends, ids) in ends.iter_mut().zip(last.ids) {
            ends[GROUP] = ends[GROUP].min(ids[GROUP] + 1);
        }
        let item = self.highest(ends)?;
        let first = self.item([0, 1, 2].map(|d| item.ids[d][GROUP] * local[d] as u64))?;
        let passes = |item| barrier.iter().all(|guard| self.holds(guard, item));
        let fails = barrier.iter().any(|guard| self.value(guard, &item) == Some(0));
        (passes(&first) && fails).then(|| self.confirm(item, barrier))?
    }

    /// The work-item that lies so far from the launch's first, if there is one.
    fn item(&self, places: [u64; 3]) -> Option<Item> {
        let (grid, mut item) = (self.values.grid, Item::default());
        for (d, place) in
            places.into_iter().enumerate().filter(|(d, _)| self.search.axes[*d].is_used)
        {
            let side = if self.search.axes[d].is_grouped { grid.local?[d] as u64 } else { 1 };
            let global = place
                .checked_add(grid.offset[d] as u64)
                .filter(|_| place < grid.global[d] as u64)?;
            item.ids[d] = [global, place.checked_rem(side)?, place / side, place];
        }
        Some(item)
    }

    fn limit(&self, limit: &Formula) -> Option<u64> {
        Some(self.values.of(limit)?.clamp(0, u64::MAX.into()) as u64)
    }

    /// How far from the launch's first the first work-item lies that the guards on single ids let through.
    fn lowest(&self, d: usize) -> Option<u64> {
        let mut least: Ids = [0; 4];
        for (id, limit) in
            self.search.limits.at_least.iter().filter(|(id, _)| usize::from(id.dimension) == d)
        {
            least[id.kind as usize] = least[id.kind as usize].max(self.limit(limit)?);
        }
        let ([global, local, group, flat], grid) = (least, self.values.grid);
        let side = grid.local.map_or(1, |local| local[d].max(1) as u64);
        let place =
            global.saturating_sub(grid.offset[d] as u64).max(flat).max(group.checked_mul(side)?);
        place.checked_add(local.saturating_sub(place % side))
    }

    /// What the guards on single ids keep each id below.
    fn ends(&self, limits: &IdLimits) -> Option<[Ids; 3]> {
        let mut ends = self.search.axes.map(|axis| axis.ends);
        for (id, limit) in &limits.below {
            let end = &mut ends[usize::from(id.dimension)][id.kind as usize];
            *end = self.limit(limit)?.min(*end);
        }
        for (id, excluded) in &limits.excluded {
            let (d, kind) = (usize::from(id.dimension), id.kind as usize);
            let highest = self.highest_ids(d, ends[d])?[kind];
            if self.values.of(excluded)? == highest.into() {
                ends[d][kind] = highest;
            }
        }
        Some(ends)
    }

    /// The work-item with the highest ids below `ends`.
    fn highest(&self, ends: [Ids; 3]) -> Option<Item> {
        let mut item = Item::default();
        for d in (0..3).filter(|&d| self.search.axes[d].is_used) {
            item.ids[d] = self.highest_ids(d, ends[d])?;
        }
        Some(item)
    }

    fn highest_ids(
        &self,
        d: usize,
        [global_end, local_end, group_end, flat_end]: Ids,
    ) -> Option<Ids> {
        let grid = self.values.grid;
        let (offset, size) = (grid.offset[d] as u64, grid.global[d] as u64);
        let last = size.min(flat_end).min(global_end.checked_sub(offset)?).checked_sub(1)?;
        if !self.search.axes[d].is_grouped {
            return Some([offset + last, 0, 0, last]);
        }
        let side = grid.local?[d] as u64;
        let group = last.checked_div(side)?.min(group_end.checked_sub(1)?);
        let first = group * side;
        let local = (last - first).min(side.min(local_end).checked_sub(1)?);
        Some([offset + first + local, local, group, first + local])
    }

    /// The work-item that goes furthest in each dimension in turn, with an index below `ceiling`.
    fn highest_below(&self, ceiling: i128, order: [usize; 3], mut ends: [Ids; 3]) -> Option<Item> {
        let last = self.highest(ends)?;
        ends.iter_mut().for_each(|ends| ends[FLAT] = 1);
        for d in order {
            ends[d][FLAT] = 1 + last_where(0, last.ids[d][FLAT], |place| {
                let mut ends = ends;
                ends[d][FLAT] = place + 1;
                // An index that has wrapped is small only by chance.
                let index = self
                    .highest(ends)
                    .and_then(|item| self.value(self.search.access.last.bare(), &item));
                index.is_some_and(|index| index < ceiling)
            });
        }
        self.highest(ends)
    }
}

/// The last number up to `most` that passes a test which `fits` does, found by halving.
fn last_where(mut fits: u64, mut most: u64, mut test: impl FnMut(u64) -> bool) -> u64 {
    while fits < most {
        let middle = most - (most - fits) / 2;
        if test(middle) { fits = middle } else { most = middle - 1 }
    }
    fits
}

impl Axis {
    fn new(dimension: u8, access: &Access, limits: &IdLimits) -> Self {
        let mut axis =
            Self { is_used: false, is_grouped: !access.barrier.is_empty(), ends: [u64::MAX; 4] };
        for formula in access.formulas() {
            formula.visit(&mut |part| match part.bare().kind() {
                FormulaKind::Id(id) if id.dimension == dimension => {
                    axis.is_used = true;
                    axis.is_grouped |= id.kind != IdKind::Global;
                    if let FormulaKind::Wrap(scalar, _) = part.kind() {
                        let end = &mut axis.ends[id.kind as usize];
                        *end = (arithmetic::range(*scalar).1 as u64).saturating_add(1).min(*end);
                    }
                }
                _ => {}
            });
        }
        // Under `gid < n` the last group may be cut short, so the first has the highest local id.
        let is_wider = |id: &Id| id.dimension == dimension && id.kind != IdKind::Local;
        let has = |test: &dyn Fn(&Id) -> bool| {
            access.last.any(&|part| matches!(part, FormulaKind::Id(id) if test(id)))
        };
        let picks_group =
            limits.at_least.iter().chain(&limits.excluded).any(|(id, _)| is_wider(id));
        if has(&|id| id.dimension == dimension) && !has(&is_wider) && !picks_group {
            axis.ends[GROUP] = 1;
        }
        axis
    }
}
