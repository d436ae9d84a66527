//! Long inputs, many repeats, and every element type.

use std::cmp::Ordering::{Greater, Less};

use clinch::algo::{self, Algorithms, Expr, Operator};
use clinch::types::Float4;
use clinch::{Buffer, Result, Slice};

use crate::cases::*;
use crate::elementwise::counts_exactly;
use crate::reduce::{extremes, first_extreme};
use crate::scan::{prefixes, sums};
use crate::segments::{by_key, by_starts};
use crate::sort::sorts_stably;

/// Counts on the device, where it is quick, the elements for which `wrong` holds.
fn count(inputs: impl algo::Inputs, wrong: impl Into<Expr>) -> Result<u64> {
    // SAFETY: the expressions in this file only compare and do unsigned arithmetic.
    unsafe { algo::map_reduce(inputs, wrong, &Operator::sum()) }
}

fn generate<T: clinch::Element>(values: &mut Slice<T>, expr: &str) -> Result<()> {
    let (old, mut new) = values.aliased();
    // SAFETY: as in `count`.
    unsafe { algo::map(old, &mut new, expr) }
}

/// Past this, the portable reduction and scan have several tiles in each chunk.
const MANY_TILES: usize = 17_000_003;

#[test]
fn chunks_of_several_tiles() -> Result<()> {
    if skips(is_simulated(), "Oclgrind is too slow") {
        return Ok(());
    }
    let mut values = Buffer::filled(device(), MANY_TILES, 3u32)?;
    for with in each_path() {
        values.fill(3)?;
        assert_eq!(with.sum(&values)?, 3 * MANY_TILES as u32);
        with.exclusive_sum_in_place(&mut values)?;
        assert_eq!(count(&values, "a != 3 * i")?, 0);
    }
    Ok(())
}

#[test]
#[ignore = "slow without a GPU"]
fn a_thousand_repeats_at_ragged_sizes() -> Result<()> {
    for len in [9_729, 1_000_003, 7_654_321] {
        let (host, positions) = (random::<u32>(len, 7), (0..len as u32).collect::<Vec<_>>());
        let wanted = prefixes(&host, 0, u32::wrapping_add);
        let (input, running) = (upload(&host), upload(&wanted[..len]));
        // The portable path shares no kernel with NVIDIA's, and is much faster than a debug build.
        let (mut sorted, mut order, positions) =
            (upload(&host), upload(&positions), upload(&positions));
        Algorithms::new().path(algo::Path::Portable).sort_by_key(&mut sorted, &mut order)?;
        assert!(sorted.to_vec()?.is_sorted());
        let floats = upload(&host.iter().map(|&x| x as i32 as f32 / 7.0).collect::<Vec<_>>());
        let (mut keys, mut values, mut first_running) =
            (upload(&host), upload(&host), upload(&host));
        let first_sum = algo::sum(&floats)?;
        algo::inclusive_sum(&floats, &mut *first_running.cast_mut()?)?;
        for repeat in 0..1000 {
            println!("{len} elements, repeat {repeat}");
            let differences = |a: &Slice<u32>, b: &Slice<u32>| count((a, b), "a != b");
            assert_eq!(algo::sum(&input)?, wanted[len]);
            assert_same(&[algo::sum(&floats)?], &[first_sum]);
            algo::exclusive_sum(&input, &mut keys)?;
            assert_eq!(differences(&keys, &running)?, 0);
            algo::inclusive_sum(&floats, &mut *keys.cast_mut()?)?;
            assert_eq!(differences(&keys, &first_running)?, 0);

            keys.copy_from(&input)?;
            algo::sort(&mut keys)?;
            assert_eq!(differences(&keys, &sorted)?, 0);
            keys.copy_from(&input)?;
            values.copy_from(&positions)?;
            algo::sort_by_key(&mut keys, &mut values)?;
            assert_eq!(differences(&keys, &sorted)? + differences(&values, &order)?, 0);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs one buffer of 4.3 GB"]
fn more_than_2_to_the_32_elements() -> Result<()> {
    let len = (1 << 32) + 100_003;
    let mut values = Buffer::filled(device(), len, 7u8)?;
    assert_eq!(count(&values, "a")?, 7 * len as u64);
    values.slice_mut(len - 4099..)?.fill(8)?;
    assert_eq!(count(&values, "a")?, 7 * len as u64 + 4099);
    for with in each_path() {
        // The ones beyond 2^32 differ from those at the start, so a wrapped index shows.
        generate(&mut values, "i >> 32 ? 3 : 1")?;
        assert_eq!(count(&values, "a")?, (1 << 32) + 300_009);
        assert_eq!(with.sum(&values)?, 300_009u32 as u8);
        assert_eq!(with.argmax(&values)?, Some(1 << 32));
        with.exclusive_sum_in_place(&mut values)?;
        assert_eq!(count(&values, "a != (uchar)(i >> 32 ? 3 * i : i)")?, 0);
        assert_eq!(values.get(len - 1)?, (3 * (len - 1)) as u8);
    }
    let too_many = algo::histogram(&values, .., &mut upload(&[0])).unwrap_err();
    assert!(too_many.to_string().contains("the most is 4294967295"), "{too_many}");
    Ok(())
}

#[test]
#[ignore = "needs 35 GB"]
fn the_most_keys_that_can_be_sorted() -> Result<()> {
    let mut keys = Buffer::<u32>::zeroed(device(), 1 << 32)?;
    assert_eq!(algo::sort(&mut keys).unwrap_err().kind(), clinch::ErrorKind::Range);
    for with in [Algorithms::new(), Algorithms::new().path(algo::Path::Portable)] {
        // Every `u32` once, with the highest at the end.
        generate(&mut keys, "~(~(uint)i * 2654435761u)")?;
        with.sort(&mut keys.slice_mut(..u32::MAX as usize)?)?;
        assert_eq!(count(&keys, "a != i")?, 0);
        // Counts just below and above what 30 bits hold, all in one digit of most passes.
        for len in [(1 << 30) - 1, (1 << 30) + 20_000] {
            let mut part = keys.slice_mut(..len)?;
            generate(&mut part, "i == 5")?;
            with.sort(&mut part)?;
            assert_eq!(count((&part, len as u64), "a != (i == b - 1)")?, 0);
        }
    }
    algo::release_scratch(device());
    Ok(())
}

macro_rules! every_type {
    ($($name:ident: $number:ty => $add:expr;)+) => {$(
        #[test]
        #[ignore = "slow to build"]
        fn $name() {
            for_all(extremes::<$number>);
            for_all(|case| first_extreme::<$number>(case, Less));
            for_all(|case| first_extreme::<$number>(case, Greater));
            for_all_views(|case| {
                // Small enough that floats add them exactly.
                let small = case.values::<i8>().into_iter();
                let values: Vec<$number> = small.map(|x| (x | 1) as $number).collect();
                let total = values.iter().copied().fold(0 as $number, $add);
                assert_eq!(case.with.sum(&case.place(&values).view())?, total);
                by_key(case, &values, $add)?;
                by_starts(case, &values, $add)?;
                sums(case, &values, $add)
            });
        }
    )+};
}

every_type! {
    all_of_u8: u8 => u8::wrapping_add;
    all_of_i16: i16 => i16::wrapping_add;
    all_of_i32: i32 => i32::wrapping_add;
    all_of_u64: u64 => u64::wrapping_add;
    all_of_i64: i64 => i64::wrapping_add;
    all_of_f32: f32 => |a, b| a + b;
    all_of_f64: f64 => |a, b| a + b;
}

macro_rules! every_pair {
    ($($name:ident: $key:ty => $value:ty;)+) => {$(
        #[test]
        #[ignore = "slow to build"]
        fn $name() {
            for_all_views(sorts_stably::<$key, $value>);
        }
    )+};
}

every_pair! {
    sorts_u32_with_u8: u32 => u8;
    sorts_u32_with_u32: u32 => u32;
    sorts_i32_with_u64: i32 => u64;
    sorts_f32_with_float4: f32 => Float4;
    sorts_u64_with_u32: u64 => u32;
    sorts_f64_with_f64: f64 => f64;
}

#[test]
#[ignore = "slow to build"]
fn every_width_of_histogram() {
    for_all(|case| counts_exactly(case, &case.values::<u8>(), 3..=250, 300));
    for_all(|case| counts_exactly(case, &case.values::<i16>(), -30_000..=20_000, 77));
    for_all(|case| counts_exactly(case, &case.values::<u32>(), 0..=u32::MAX, 10_000));
    for_all(|case| counts_exactly(case, &case.values::<u64>(), 1..=u64::MAX, 3));
}
