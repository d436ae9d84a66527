//! Choosing well-shaped work-groups for a launch that names none.
//!
//! Left to itself a driver picks a divisor of the global size, which for a prime is one work-item
//! a group. Where the kernel cannot tell, a body of full groups and a small tail run instead.

use crate::Grid;

const PREFERRED_GROUP: usize = 256;
/// The work-items that a GPU runs in step.
const WARP: usize = 32;
/// Below this many work-items, a second launch costs more than odd-sized groups do.
const SMALL_LAUNCH: usize = 1 << 20;

/// The groups that one kernel may have on one device.
#[derive(Clone, Copy, Debug)]
pub struct GroupLimits {
    /// The fewest work-items that the driver compiles correctly: 1, or 3 on PoCL.
    pub smallest: usize,
    /// The most work-items that are certain to run.
    pub safe: usize,
    /// The most work-items that are not certain to fail.
    pub largest: usize,
    /// The longest side in each dimension.
    pub largest_shape: [usize; 3],
    /// The device's cores, if it is a CPU.
    pub cpu_cores: Option<usize>,
}

/// The most that dimension `d` should get of `room`, leaving some for the later ones.
fn share(global: [usize; 3], d: usize, room: usize, row: usize) -> usize {
    let later = global[d + 1..].iter().fold(1usize, |items, &side| items.saturating_mul(side));
    if d == 0 && later > 1 { (room / later).max(row).min(room) } else { room }
}

fn largest_divisor(of: usize, sizes: impl DoubleEndedIterator<Item = usize>) -> Option<usize> {
    sizes.rev().find(|&size| of.is_multiple_of(size))
}

/// A group of at most `most` work-items that divides `global`.
fn dividing_group(global: [usize; 3], most: usize, largest_shape: [usize; 3]) -> [usize; 3] {
    let mut room = most;
    [0, 1, 2].map(|d| {
        let cap = share(global, d, room, WARP / 2).min(largest_shape[d]).min(global[d]);
        // Tree reductions expect a power of two, so one is taken wherever it is of a useful size.
        let power = 1 << global[d].trailing_zeros().min(cap.ilog2());
        let side = if power >= WARP.min(cap.div_ceil(2)) {
            power
        } else {
            largest_divisor(global[d], 1..=cap).unwrap_or(1)
        };
        room /= side;
        side
    })
}

/// Every group of `1 << bits` work-items that divides `global`, the widest first.
///
/// Other sizes are never guessed at: a tree reduction would silently drop some of their items.
fn power_of_two_groups(
    global: [usize; 3],
    bits: u32,
    largest_shape: [usize; 3],
) -> impl Iterator<Item = [usize; 3]> + Clone {
    (0..=bits)
        .rev()
        .flat_map(move |x| {
            (0..=bits - x).rev().map(move |y| [x, y, bits - x - y].map(|side| 1 << side))
        })
        .filter(move |group: &[usize; 3]| {
            (0..3).all(|d| group[d] <= largest_shape[d] && global[d].is_multiple_of(group[d]))
        })
}

/// The first choice of a group for a kernel that can tell which it gets.
pub fn usual_group(global: [usize; 3], limits: GroupLimits) -> [usize; 3] {
    dividing_group(global, PREFERRED_GROUP.min(limits.safe), limits.largest_shape)
}

/// The groups to try for a kernel that can tell which it gets, the best first. All divide `global`.
pub fn dividing_groups(
    global: [usize; 3],
    limits: GroupLimits,
) -> impl Iterator<Item = [usize; 3]> {
    let GroupLimits { smallest, largest, largest_shape, .. } = limits;
    let preferred = PREFERRED_GROUP.min(limits.safe);
    let smaller = (0..=preferred.ilog2()).map(move |halvings| preferred >> halvings);
    let larger = (1..=largest.ilog2() - preferred.ilog2()).map(move |times| preferred << times);
    let sizes = smaller.chain(larger).map(move |most| most.min(largest));
    let usual = sizes.clone().map(move |most| dividing_group(global, most, largest_shape));
    let reshaped =
        sizes.flat_map(move |most| power_of_two_groups(global, most.ilog2(), largest_shape));
    let groups = usual.chain(reshaped);
    // A group that the driver may miscompile is the last resort, after any divisor of one side.
    let is_small = move |group: &[usize; 3]| group.iter().product::<usize>() < smallest;
    let rows = (0..3).filter(move |_| smallest > 1).flat_map(move |d| {
        (smallest..=largest.min(largest_shape[d]).min(global[d]))
            .rev()
            .filter(move |&side| global[d].is_multiple_of(side))
            .map(move |side| std::array::from_fn(|axis| if axis == d { side } else { 1 }))
    });
    groups.clone().filter(move |group| !is_small(group)).chain(rows).chain(groups.filter(is_small))
}

/// A divisor of `length` that is near enough to `cap` to be better than a tail.
fn dividing_side(length: usize, cap: usize, is_small_launch: bool) -> Option<usize> {
    let whole_warps = (cap.div_ceil(2 * WARP)..=cap / WARP).map(|warps| warps * WARP);
    let whole = largest_divisor(length, whole_warps);
    if !is_small_launch {
        return whole;
    }
    // A GPU takes a fixed time to start each group, so a million runs faster as 250s than as 160s.
    let most = cap.min(PREFERRED_GROUP);
    let nearly_full = largest_divisor(length, most - most / WARP..=most);
    whole.max(nearly_full).or_else(|| largest_divisor(length, cap.div_ceil(3)..=most))
}

/// One dimension of a launch: a body of groups, and the work-items that are left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Side {
    group: usize,
    tail: usize,
    tail_group: usize,
}

impl Side {
    /// Groups of at most `cap` for `length` work-items. They divide it where that costs little.
    fn new(length: usize, cap: usize, is_small_launch: bool) -> Self {
        let group = if length <= cap {
            length
        } else if length.is_multiple_of(cap) {
            cap
        } else {
            dividing_side(length, cap, is_small_launch).unwrap_or(cap)
        };
        Self { group, tail: length % group, tail_group: length % group }
    }

    /// Runs the tail in groups of `unit`, which is 1 or odd, whatever its length.
    ///
    /// The tail takes up to `unit - 1` groups from the body, so that `unit` divides it. Those are
    /// kept to a small share of the work, since such narrow groups are slow.
    fn with_tail_groups_of(self, unit: usize, length: usize) -> Self {
        let most = if unit == 1 { self.group } else { self.group.min((length / 32).max(4)) };
        let group = 1 << most.ilog2();
        let mut tails = (length % group..=length).step_by(group).take(unit);
        match tails.find(|tail| tail.is_multiple_of(unit)) {
            Some(tail) if group >= unit => Self { group, tail, tail_group: unit },
            _ => self,
        }
    }

    /// Adds a group to a tail that is shorter than `smallest`. Halving the groups makes room.
    fn with_tail_of_at_least(self, smallest: usize, length: usize) -> Self {
        let group = self.group / 2;
        if self.tail >= smallest || group < smallest {
            return self;
        }
        let tail = length % group + if length % group < smallest { group } else { 0 };
        Self { group, tail, tail_group: tail }
    }
}

/// A launch of a kernel that cannot tell which groups it gets, as a body and its tails.
#[derive(Clone, Copy, Debug)]
pub struct Split {
    whole: Grid,
    sides: [Side; 3],
}

impl Split {
    /// Chooses the groups for `whole`, which must have work-items, and no more than `usize` counts.
    pub fn new(whole: Grid, limits: GroupLimits) -> Self {
        let (global, items) = (whole.global, whole.global.iter().product::<usize>());
        let (mut room, row) = match limits.cpu_cores {
            // A core runs a group as one loop, so long rows are fastest while every core gets one.
            Some(cores) => {
                let most = limits.safe.min(1 << (items / cores.max(1)).clamp(64, 4096).ilog2());
                (most, most)
            }
            None => (PREFERRED_GROUP.min(limits.safe), WARP),
        };
        // A CPU's driver compiles a kernel once for each local size. So the tails of
        // one-dimensional launches, whose lengths vary most and matter least, all share one.
        let shares_tails = limits.cpu_cores.is_some() && whole.dimensions == 1;
        // Every part's group is large enough if it is so in one dimension.
        let widest = (0..3).find(|&d| global[d] >= limits.smallest);
        let sides = [0, 1, 2].map(|d| {
            let cap = share(global, d, room, row).min(limits.largest_shape[d]);
            let mut side = Side::new(global[d], cap, items < SMALL_LAUNCH);
            room /= side.group;
            if side.tail > 0 && shares_tails {
                side = side.with_tail_groups_of(limits.smallest, global[d]);
            } else if side.tail > 0 && widest == Some(d) {
                side = side.with_tail_of_at_least(limits.smallest, global[d]);
            }
            side
        });
        Self { whole, sides }
    }

    /// The group, if there is no tail.
    pub fn only_group(&self) -> Option<[usize; 3]> {
        self.sides.iter().all(|side| side.tail == 0).then(|| self.sides.map(|side| side.group))
    }

    /// The launches that together run each work-item once.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Grid> {
        let Self { whole, sides } = self;
        let ragged = (0..3).fold(0u8, |bits, d| bits | u8::from(sides[d].tail > 0) << d);
        let parts = (0..=ragged).filter(move |tails| tails & !ragged == 0).map(move |tails| {
            let (mut part, mut local) = (whole, [1; 3]);
            for (d, Side { group, tail, tail_group }) in sides.into_iter().enumerate() {
                let body = whole.global[d] - tail;
                // NVIDIA keeps a launch's offset in an `int`, so a far tail goes first instead.
                let tail_leads = whole.offset[d] + whole.global[d] > i32::MAX as usize;
                if tails >> d & 1 == 0 {
                    (part.global[d], local[d]) = (body, group);
                    part.offset[d] += if tail_leads { tail } else { 0 };
                } else {
                    (part.global[d], local[d]) = (tail, tail_group);
                    part.offset[d] += if tail_leads { 0 } else { body };
                }
            }
            Grid { local: Some(local), ..part }
        });
        parts.filter(|part| !part.global.contains(&0))
    }
}

#[cfg(test)]
mod tests;
