//! A work-item to try an inferred access on, as formulas of the launch.
//!
//! A launch is refused only if that work-item exists, passes the access's guards and lies outside
//! the array. So a poor choice can miss a fault, but never invents one.

use clinch_syntax::BinaryOp::{Add, And, Div, Eq, Ge, Gt, Le, Lt, Mul, Rem, Sub};
use clinch_syntax::{Access, Formula, FormulaKind, Id, IdKind, IdLimits, Term};

/// Which of the work-items and turns that pass the guards.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// The last in each count whose bit is set, and the first in the others. The counts are the
    /// three dimensions, then the loops from the outermost.
    Corner(u8),
    /// The first work-item's last turns, and the last work-item that takes them too. This finds the
    /// end of a grid-stride loop, and of a guard on several ids at once.
    Furthest,
}

const LOWEST: End = End::Corner(0);
const HIGHEST: End = End::Corner(u8::MAX);

/// One access of one work-item, in formulas without ids.
pub struct Witness {
    /// Whether the work-item exists and makes the access.
    pub happens: Formula,
    pub index: Formula,
}

/// A work-item at some moment.
#[derive(Clone)]
struct Item<'a> {
    limits: &'a IdLimits,
    /// Its place in each dimension, then its turn of each loop from the outermost.
    counts: Vec<Formula>,
}

const DIMENSIONS: usize = 3;

fn has_id(formula: &Formula, test: &dyn Fn(&Id) -> bool) -> bool {
    formula.any(&|part| matches!(part, FormulaKind::Id(id) if test(id)))
}

/// Where the access's index may be highest or lowest.
pub fn extremes(access: &Access) -> Vec<End> {
    let falls = |part: &FormulaKind| {
        matches!(part, FormulaKind::Binary(Sub, ..) | FormulaKind::Constant(..0))
    };
    let may_fall_by_turn = access.last.has_turns() && access.last.any(&falls);
    let has_stride = access.guards.iter().any(|it| it.has_turns() && has_id(it, &|_| true));
    let has_ceiling = IdLimits::new(&access.last, &access.guards).ceiling.is_some();
    let mut ends = vec![HIGHEST];
    ends.extend((has_stride || has_ceiling || !access.rises()).then_some(End::Furthest));
    if access.rises() && !may_fall_by_turn {
        ends.extend(access.may_be_negative().then_some(LOWEST));
        return ends;
    }
    let counts = |at: u8| match at.checked_sub(DIMENSIONS as u8) {
        None => access.formulas().any(|it| has_id(it, &|id| id.dimension == at)),
        Some(level) => access.last.any(&|part| *part == FormulaKind::Turn(level)),
    };
    // Each count doubles the corners, so only the first few are varied.
    let varied: u8 = (0..8).filter(|&at| counts(at)).take(4).map(|at| 1 << at).sum();
    let corners = (0..=u8::MAX).filter(|lows| lows & !varied == 0);
    ends.extend(corners.map(|lows| End::Corner(!lows)).chain([LOWEST]));
    ends
}

/// `index` is the access's first or last element.
pub fn witness(access: &Access, index: &Formula, end: End) -> Witness {
    let guards: Vec<&Formula> = access.guards.iter().chain(&access.barrier).collect();
    let limits = IdLimits::new(index, guards.iter().copied());
    let axes = [0, 1, 2].map(|d| Axis { d, limits: &limits });
    let highest = axes.each_ref().map(|axis| {
        let is_wider = |id: &Id| id.dimension == axis.d && id.kind != IdKind::Local;
        // Under `id < n` the last group may be cut short, so the first has the highest local id.
        let wants_first_group = has_id(index, &|id| id.dimension == axis.d)
            && !has_id(index, &is_wider)
            && !limits.at_least.iter().chain(&limits.excluded).any(|(id, _)| is_wider(id));
        axis.highest(wants_first_group)
    });
    let is_last = |at: usize| match end {
        End::Corner(bits) => bits >> at.min(7) & 1 == 1,
        End::Furthest => at >= DIMENSIONS,
    };
    let places = [0, 1, 2].map(|d| if is_last(d) { highest[d].clone() } else { axes[d].lowest() });
    let mut item = Item { limits: &limits, counts: places.into() };
    let loops = guards.iter().map(|guard| depth(guard)).max().unwrap_or(0);
    item.counts.resize(DIMENSIONS + loops, 0_i128.into());
    for level in (0..loops).filter(|level| is_last(DIMENSIONS + level)) {
        let tests = guards.iter().copied().filter(|guard| depth(guard) == level + 1);
        item.advance(DIMENSIONS + level, tests, &i128::from(i32::MAX).into());
    }

    let mut happens = Formula::from(1_i128);
    for axis in axes.iter().rev() {
        let (d, is_own) = (usize::from(axis.d), |id: &Id| id.dimension == axis.d);
        let tests = || guards.iter().copied().filter(|guard| has_id(guard, &is_own));
        if !has_id(index, &is_own) && tests().next().is_none() {
            continue;
        }
        if end == End::Furthest {
            item.advance(d, tests(), &highest[d]);
        }
        let place = &item.counts[d];
        let exists = place.binary(Ge, 0_i128).binary(And, place.binary(Lt, axis.size()));
        happens = happens.binary(And, exists);
    }
    let happens = guards.iter().fold(happens, |all, guard| all.binary(And, item.value(guard)));
    Witness { happens, index: item.value(index) }
}

/// One more than the deepest loop whose turn it has.
fn depth(formula: &Formula) -> usize {
    let mut deepest = 0;
    formula.visit(&mut |part| {
        if let FormulaKind::Turn(level) = part.kind() {
            deepest = deepest.max(usize::from(*level) + 1);
        }
    });
    deepest
}

/// A comparison as a number that is not negative while it holds, if nothing wraps.
fn slack(guard: &Formula) -> Option<Formula> {
    let FormulaKind::Binary(op, a, b) = exact(guard).kind().clone() else { return None };
    let (small, large) = match op {
        Lt | Le => (a, b),
        Gt | Ge => (b, a),
        _ => return None,
    };
    Some(large.binary(Sub, small).binary(Sub, i128::from(matches!(op, Lt | Gt))))
}

fn exact(formula: &Formula) -> Formula {
    formula.substitute(&mut |part| match part.kind() {
        _ if part.is_uniform() && !part.has_turns() => Some(part.clone()),
        FormulaKind::Wrap(_, value)
        | FormulaKind::Named(_, value)
        | FormulaKind::Provided { value, .. } => Some(exact(value)),
        _ => None,
    })
}

impl Item<'_> {
    fn value(&self, formula: &Formula) -> Formula {
        formula.substitute(&mut |part| match *part.kind() {
            FormulaKind::Id(Id { kind, dimension: d }) => {
                Some(Axis { d, limits: self.limits }.id(kind, &self.counts[usize::from(d)]))
            }
            FormulaKind::Turn(level) => {
                let count = self.counts.get(DIMENSIONS + usize::from(level));
                Some(count.map_or(0_i128.into(), Formula::clone))
            }
            _ => None,
        })
    }

    /// Raises one count, up to `most`, as far as `tests` hold if they are linear in it.
    fn advance<'a>(&mut self, at: usize, tests: impl Iterator<Item = &'a Formula>, most: &Formula) {
        let (start, mut next) = (self.counts[at].clone(), self.clone());
        next.counts[at] = start.binary(Add, 1_i128);
        let last = tests.filter_map(slack).fold(most.clone(), |last, slack| {
            let left = self.value(&slack);
            let step = left.binary(Sub, next.value(&slack));
            let reach = start.binary(Add, left.binary(Div, step.max(&1_i128.into())));
            step.binary(Gt, 0_i128).select(last.min(&reach), last)
        });
        self.counts[at] = last.max(&start);
    }
}

/// One dimension. A work-item's place in it counts from 0, whatever the launch's offset.
struct Axis<'a> {
    d: u8,
    limits: &'a IdLimits,
}

impl Axis<'_> {
    fn size(&self) -> Formula {
        Formula::launch_term(Term::GlobalSize(Some(self.d)))
    }

    fn group(&self) -> Formula {
        Formula::launch_term(Term::LocalSize(Some(self.d)))
    }

    fn offset(&self) -> Formula {
        Formula::launch_term(Term::GlobalOffset(self.d))
    }

    fn id(&self, kind: IdKind, place: &Formula) -> Formula {
        match kind {
            IdKind::Global => place.binary(Add, self.offset()),
            IdKind::Flat => place.clone(),
            IdKind::Local => place.binary(Rem, self.group()),
            IdKind::Group => place.binary(Div, self.group()),
        }
    }

    /// The first place at which an id has this value.
    fn place(&self, kind: IdKind, value: &Formula) -> Formula {
        match kind {
            IdKind::Global => value.binary(Sub, self.offset()),
            IdKind::Flat | IdKind::Local => value.clone(),
            IdKind::Group => value.binary(Mul, self.group()),
        }
    }

    fn own<'b>(&self, list: &'b [(Id, Formula)]) -> impl Iterator<Item = (IdKind, &'b Formula)> {
        let d = self.d;
        list.iter().filter(move |(id, _)| id.dimension == d).map(|(id, bound)| (id.kind, bound))
    }

    fn lowest(&self) -> Formula {
        let starts = self.own(&self.limits.at_least).map(|(kind, bound)| self.place(kind, bound));
        let place = starts.fold(Formula::from(0_i128), |place, start| place.max(&start));
        self.past_excluded(place, 1)
    }

    fn highest(&self, wants_first_group: bool) -> Formula {
        let (local, wider): (Vec<_>, Vec<_>) =
            self.own(&self.limits.below).partition(|&(kind, _)| kind == IdKind::Local);
        let size = if wants_first_group { self.group() } else { self.size() };
        let count =
            wider.iter().fold(size, |count, &(kind, end)| count.min(&self.place(kind, end)));
        let mut place = count.binary(Sub, 1_i128);
        for (_, end) in local {
            let group_start = place.binary(Sub, self.id(IdKind::Local, &place));
            place = place.min(&group_start.binary(Add, end.binary(Sub, 1_i128)));
        }
        self.past_excluded(place, -1)
    }

    fn past_excluded(&self, place: Formula, step: i128) -> Formula {
        self.own(&self.limits.excluded).fold(place, |place, (kind, value)| {
            let stride = if kind == IdKind::Group { self.group() } else { 1_i128.into() };
            let is_excluded = self.id(kind, &place).binary(Eq, value.clone());
            is_excluded.select(place.binary(Add, stride.binary(Mul, step)), place)
        })
    }
}
