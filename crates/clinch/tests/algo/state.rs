//! What is kept between calls, and what happens when calls overlap.

use clinch::algo::{self, Algorithms};
use clinch::{Buffer, DeviceOptions, Queue, Result};

use crate::cases::*;
use crate::scan::prefixes;

#[test]
fn a_sort_keeps_little_more_scratch_than_its_input_until_it_is_released() -> Result<()> {
    if skips(is_simulated(), "Oclgrind is too slow") {
        return Ok(());
    }
    let device = device().with_options(&DeviceOptions::new());
    let mut keys = Buffer::from_slice(&device, &random::<u32>(200_000, 1))?;
    let input = device.memory_usage().in_use;
    for with in each_path() {
        with.sort(&mut keys)?;
        let kept = device.memory_usage();
        assert!(
            kept.in_use > 2 * input && kept.peak - input <= input * 11 / 10,
            "{kept:?} for {input}"
        );
        with.sort(&mut keys)?;
        assert_eq!(device.memory_usage(), kept);
        algo::release_scratch(&device);
        assert_eq!((device.memory_usage().in_use, device.memory_usage().pooled), (input, 0));
    }
    Ok(())
}

#[test]
fn threads_with_their_own_queues_do_not_disturb_each_other() {
    let (len, rounds) = if is_simulated() { (500, 1) } else { (70_001, 5) };
    let work = |seed: u64| -> Result<()> {
        let with = Algorithms::new().on(&Queue::new(device())?);
        for round in 0..rounds {
            let mut host = random::<u32>(len, 100 * seed + round);
            let mut keys = upload(&host);
            host.sort_unstable();
            let wanted = prefixes(&host, 0, u32::wrapping_add);
            assert_eq!(with.sum(&keys)?, wanted[len]);
            with.sort(&mut keys)?;
            with.inclusive_sum_in_place(&mut keys)?;
            assert_same(&keys.to_vec()?, &wanted[1..]);
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || work(seed).unwrap());
        }
    });
}
