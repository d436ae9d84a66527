//! Choosing well-shaped work-groups for a launch that names none.
//!
//! Left to itself a driver picks a divisor of the global size, which for a prime is one work-item
//! a group. Where the kernel cannot tell, a body of full groups and a small tail run instead.

use crate::driver::Grid;
use crate::{DeviceInfo, DeviceKind};

pub(super) const PREFERRED_GROUP: usize = 256;
/// The work-items that a GPU runs in step.
const WARP: usize = 32;
/// Below this many work-items, a second launch costs more than odd-sized groups do.
const SMALL_LAUNCH: usize = 1 << 20;

/// What suits a device, for a launch whose groups clinch is free to choose.
#[derive(Clone, Copy)]
pub(super) struct GroupPolicy {
    /// The most work-items in a group.
    pub most: usize,
    /// The width to give a group before its height.
    pub row: usize,
    /// Whether a tail's groups are one work-item wide, whatever its length.
    pub unit_tails: bool,
}

impl GroupPolicy {
    #[inline]
    pub fn of(info: &DeviceInfo, dimensions: u8, items: usize, safe_group: usize) -> Self {
        if info.kind() == DeviceKind::Cpu {
            Self::of_cpu(info.compute_units() as usize, dimensions, items, safe_group)
        } else {
            Self { most: PREFERRED_GROUP.min(safe_group), row: WARP, unit_tails: false }
        }
    }

    /// A core runs a group as one loop, so long rows are fastest while every core gets one.
    ///
    /// The driver compiles a kernel once for each local size. So the sizes are few, and the tails of
    /// one-dimensional launches, whose lengths vary most and matter least, all share one.
    fn of_cpu(cores: usize, dimensions: u8, items: usize, safe_group: usize) -> Self {
        let share = (items / cores.max(1)).clamp(64, 4096);
        let most = safe_group.min(1 << share.ilog2());
        Self { most, row: most, unit_tails: dimensions == 1 }
    }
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
pub(super) fn dividing_group(
    global: [usize; 3],
    most: usize,
    largest_shape: [usize; 3],
) -> [usize; 3] {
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
pub(super) fn power_of_two_groups(
    global: [usize; 3],
    bits: u32,
    largest_shape: [usize; 3],
) -> impl Iterator<Item = [usize; 3]> {
    (0..=bits)
        .rev()
        .flat_map(move |x| {
            (0..=bits - x).rev().map(move |y| [x, y, bits - x - y].map(|side| 1 << side))
        })
        .filter(move |group: &[usize; 3]| {
            (0..3).all(|d| group[d] <= largest_shape[d] && global[d].is_multiple_of(group[d]))
        })
}

/// A group for `global`, which need not divide it, though it does where that costs little.
#[inline]
pub(super) fn fast_group(
    global: [usize; 3],
    items: usize,
    policy: GroupPolicy,
    largest_shape: [usize; 3],
) -> [usize; 3] {
    let mut room = policy.most;
    [0, 1, 2].map(|d| {
        let cap = share(global, d, room, policy.row).min(largest_shape[d]);
        let side = if global[d] <= cap {
            global[d]
        } else if global[d].is_multiple_of(cap) {
            cap
        } else {
            dividing_side(global[d], cap, items < SMALL_LAUNCH).unwrap_or(cap)
        };
        room /= side;
        side
    })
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

/// `whole` cut into a body of full groups and the tails that are left in each dimension.
#[inline]
pub(super) fn body_and_tails(
    whole: Grid,
    group: [usize; 3],
    unit_tails: bool,
) -> impl Iterator<Item = Grid> {
    let rest: [usize; 3] = std::array::from_fn(|d| whole.global[d] % group[d]);
    let ragged = (0..3).fold(0u8, |bits, d| bits | u8::from(rest[d] > 0) << d);
    (0..=ragged).filter(move |tails| tails & !ragged == 0).map(move |tails| {
        let (mut part, mut local) = (whole, group);
        for d in 0..3 {
            let body = whole.global[d] - rest[d];
            // NVIDIA keeps a launch's offset in an `int`, so a far tail goes first instead.
            let tail_leads = whole.offset[d] + whole.global[d] > i32::MAX as usize;
            if tails >> d & 1 == 0 {
                part.global[d] = body;
                part.offset[d] += if tail_leads { rest[d] } else { 0 };
            } else {
                part.global[d] = rest[d];
                part.offset[d] += if tail_leads { 0 } else { body };
                local[d] = if unit_tails { 1 } else { rest[d] };
            }
        }
        Grid { local: Some(local), ..part }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHAPE: [usize; 3] = [1024, 1024, 64];

    #[test]
    fn the_parts_cover_each_work_item_once_in_groups_that_fit() {
        let mut random = fastrand::Rng::with_seed(2);
        for case in 0..400 {
            let longest = [[5000, 1, 1], [300, 60, 1], [40, 20, 20], [2, 2, 700]][case % 4];
            let global = longest.map(|side| random.usize(1..=side));
            let (items, most) = (global.iter().product(), random.usize(1..=256));
            let whole = Grid { dimensions: 3, offset: [5, 6, 7], global, local: None };
            let claimed = if random.bool() { items } else { SMALL_LAUNCH };
            let policy =
                GroupPolicy { most, row: [WARP, most][case / 4 % 2], unit_tails: random.bool() };
            let mut visits = vec![0; items];
            for part in
                body_and_tails(whole, fast_group(global, claimed, policy, SHAPE), policy.unit_tails)
            {
                let local = part.local.unwrap();
                assert!(local.iter().product::<usize>() <= most && local[2] <= SHAPE[2]);
                assert!((0..3).all(|d| part.global[d] > 0 && part.global[d] % local[d] == 0));
                let [x, y, z] = [0, 1, 2].map(|d| part.offset[d] - whole.offset[d]);
                for plane in z..z + part.global[2] {
                    for row in y..y + part.global[1] {
                        let start = (plane * global[1] + row) * global[0] + x;
                        visits[start..start + part.global[0]]
                            .iter_mut()
                            .for_each(|visit| *visit += 1);
                    }
                }
            }
            assert!(visits.iter().all(|&visit| visit == 1), "{global:?}");
            let dividing = dividing_group(global, most, SHAPE);
            assert!(
                dividing.iter().product::<usize>() <= most
                    && (0..3).all(|d| global[d] % dividing[d] == 0)
            );
        }
    }

    #[test]
    fn a_cpu_gets_long_rows_and_work_for_every_core() {
        let fast = |global: [usize; 3]| {
            let items = global.iter().product();
            fast_group(global, items, GroupPolicy::of_cpu(16, 3, items, 4096), [4096; 3])
        };
        assert_eq!(fast([100_000_007, 1, 1]), [4096, 1, 1]);
        assert_eq!(fast([1920, 1080, 1]), [1920, 2, 1]);
        assert_eq!(fast([1024, 1, 1]), [64, 1, 1]);
        assert_eq!(fast([1 << 14, 1, 1]), [1024, 1, 1]);
    }

    #[test]
    fn a_huge_launch_gets_no_huge_offset() {
        let whole =
            Grid { dimensions: 1, offset: [0; 3], global: [(1 << 31) + 7, 1, 1], local: None };
        let parts =
            body_and_tails(whole, [256, 1, 1], false).map(|part| (part.offset[0], part.global[0]));
        assert_eq!(Vec::from_iter(parts), [(7, 1 << 31), (0, 7)]);
    }

    #[test]
    fn usual_sizes_get_usual_groups() {
        let gpu = GroupPolicy { most: 256, row: WARP, unit_tails: false };
        let fast = |global: [usize; 3]| fast_group(global, global.iter().product(), gpu, SHAPE);
        assert_eq!(fast([100_000_007, 1, 1]), [256, 1, 1]);
        assert_eq!(fast([1000, 1, 1]), [250, 1, 1]);
        assert_eq!(fast([1_000_000, 1, 1]), [250, 1, 1]);
        assert_eq!(fast([9600, 1, 1]), [192, 1, 1]);
        assert_eq!(fast([1920, 1080, 1]), [32, 8, 1]);
        assert_eq!(dividing_group([1 << 20, 1, 1], 256, SHAPE), [256, 1, 1]);
        assert_eq!(dividing_group([192, 1, 1], 256, SHAPE), [64, 1, 1]);
        assert_eq!(dividing_group([512, 512, 1], 256, SHAPE), [16, 16, 1]);
    }
}
