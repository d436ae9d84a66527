use super::*;

const GPU: GroupLimits = GroupLimits {
    smallest: 1,
    safe: 256,
    largest: 1024,
    largest_shape: [1024, 1024, 64],
    cpu_cores: None,
};
const POCL: GroupLimits = GroupLimits {
    smallest: 3,
    safe: 4096,
    largest: 4096,
    largest_shape: [4096; 3],
    cpu_cores: Some(16),
};

fn grid(global: [usize; 3]) -> Grid {
    let dimensions = 1 + global.iter().rposition(|&side| side > 1).unwrap_or(0) as u8;
    Grid { dimensions, offset: [0; 3], global, local: None }
}

fn groups(global: [usize; 3], limits: GroupLimits) -> Vec<[usize; 3]> {
    Split::new(grid(global), limits).parts().map(|part| part.local.unwrap()).collect()
}

fn items(sides: [usize; 3]) -> usize {
    sides.iter().product()
}

#[test]
fn the_parts_cover_each_work_item_once_in_groups_that_fit() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..600 {
        let longest = [[5000, 1, 1], [300, 60, 1], [40, 20, 20], [2, 2, 700]][case % 4];
        let global = longest.map(|side| random.usize(1..=side));
        let base = [GPU, POCL, GroupLimits { smallest: 1, ..POCL }][case / 4 % 3];
        let limits = GroupLimits { safe: random.usize(1..=256), ..base };
        let whole = Grid { offset: [5, 6, 7], ..grid(global) };
        let fits = |local: [usize; 3], global: [usize; 3], most| {
            items(local) <= most
                && (0..3).all(|d| {
                    local[d] <= base.largest_shape[d] && global[d].is_multiple_of(local[d])
                })
        };
        let mut visits = vec![0; items(global)];
        for part in Split::new(whole, limits).parts() {
            assert!(fits(part.local.unwrap(), part.global, limits.safe), "{part:?} {limits:?}");
            let [x, y, z] = [0, 1, 2].map(|d| part.offset[d] - whole.offset[d]);
            for plane in z..z + part.global[2] {
                for row in y..y + part.global[1] {
                    let start = (plane * global[1] + row) * global[0] + x;
                    visits[start..start + part.global[0]].iter_mut().for_each(|visit| *visit += 1);
                }
            }
        }
        assert!(visits.iter().all(|&visit| visit == 1), "{global:?}");
        assert!(dividing_groups(global, limits).all(|local| fits(local, global, limits.largest)));
    }
}

#[test]
fn no_group_is_too_small_for_pocl_unless_the_launch_is() {
    let lengths = (1..9000).chain([65_537, 1_048_577, 1_048_578, 10_000_019]);
    for (length, cores) in lengths.flat_map(|length| [(length, 2), (length, 64)]) {
        for global in [[length, 1, 1], [1, length, 1], [length, 67, 1], [2, 1, length]] {
            let groups = groups(global, GroupLimits { cpu_cores: Some(cores), ..POCL });
            assert!(groups.iter().all(|&group| items(group) >= items(global).min(3)), "{global:?}");
        }
    }
    for global in [[4093, 1, 1], [2 * 1009, 1, 1], [2, 4093, 1], [1, 1, 257]] {
        assert!(items(dividing_groups(global, POCL).next().unwrap()) >= 3, "{global:?}");
    }
    assert_eq!(dividing_groups([4099, 1, 1], POCL).next(), Some([1; 3]));
}

#[test]
fn a_cpu_gets_long_rows_and_few_local_sizes() {
    assert_eq!(groups([100_000_007, 1, 1], POCL), [[4096, 1, 1], [3, 1, 1]]);
    assert_eq!(groups([1920, 1080, 1], POCL), [[1920, 2, 1]]);
    assert_eq!(groups([1024, 1, 1], POCL), [[64, 1, 1]]);
    assert_eq!(groups([1 << 14, 1, 1], POCL), [[1024, 1, 1]]);
    for length in 1_000_000..1_005_000 {
        let tail = Split::new(grid([length, 1, 1]), POCL).sides[0];
        assert!(tail.tail == 0 || tail.tail_group == 3 && tail.tail < 3 * 4096);
    }
}

#[test]
fn a_huge_launch_gets_no_huge_offset() {
    let parts = Split::new(grid([(1 << 31) + 7, 1, 1]), GPU).parts();
    let parts = parts.map(|part| (part.offset[0], part.global[0]));
    assert_eq!(Vec::from_iter(parts), [(7, 1 << 31), (0, 7)]);
}

#[test]
fn usual_sizes_get_usual_groups() {
    let fast = |global| groups(global, GPU)[0];
    assert_eq!(fast([100_000_007, 1, 1]), [256, 1, 1]);
    assert_eq!(fast([1000, 1, 1]), [250, 1, 1]);
    assert_eq!(fast([1_000_000, 1, 1]), [250, 1, 1]);
    assert_eq!(fast([9600, 1, 1]), [192, 1, 1]);
    assert_eq!(fast([1920, 1080, 1]), [32, 8, 1]);
    assert_eq!(usual_group([1 << 20, 1, 1], GPU), [256, 1, 1]);
    assert_eq!(usual_group([192, 1, 1], GPU), [64, 1, 1]);
    assert_eq!(usual_group([512, 512, 1], GPU), [16, 16, 1]);
}
