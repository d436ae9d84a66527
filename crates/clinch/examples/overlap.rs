//! Copies batches on one queue while kernels run on another.
//!
//! No event is named: clinch works out from `&` and `&mut` that each kernel waits for its batch's
//! upload, and each download for its kernel.

use std::time::{Duration, Instant};

use clinch::{Device, DeviceKind, Memory, Queue};

clinch::kernels!(mod overlap = "examples/kernels/overlap.cl");

const BATCHES: usize = 16;
const MULTIPLIER: u32 = 1_664_525;

/// Sends each batch through the kernel and back, with the copies on `copies`.
fn process(
    kernels: &overlap::Kernels,
    copies: &Queue,
    batches: &mut [Memory<u32>],
    steps: u32,
) -> clinch::Result<Duration> {
    for batch in batches.iter_mut() {
        (0..).zip(batch.host_mut()?).for_each(|(seed, state)| *state = seed);
    }

    let start = Instant::now();
    for batch in batches.iter_mut() {
        copies.upload(batch)?;
        kernels.advance(batch.len(), batch, MULTIPLIER, steps)?; // on the default queue
    }
    for batch in batches.iter() {
        copies.download(batch)?;
    }
    copies.device().finish()?;
    let taken = start.elapsed();

    // The steps add up to one multiplication and one addition.
    let advance = |seed| {
        (0..steps).fold(seed, |state: u32, _| state.wrapping_mul(MULTIPLIER).wrapping_add(1))
    };
    let (first, gap) = (advance(0), advance(1).wrapping_sub(advance(0)));
    for batch in batches.iter() {
        for (seed, &state) in (0u32..).zip(batch.host()?) {
            assert_eq!(state, seed.wrapping_mul(gap).wrapping_add(first));
        }
    }
    Ok(taken)
}

fn main() -> clinch::Result<()> {
    let device = Device::best()?;
    let kernels = overlap::load_checked(&device)?;

    // A CPU shares its memory with the host, so it has no copies to hide.
    let (len, steps) = match device.info().kind() {
        DeviceKind::Gpu => (1 << 21, 2400),
        _ => (1 << 10, 24),
    };
    let batches = (0..BATCHES).map(|_| Memory::zeroed(&device, len));
    let mut batches = batches.collect::<clinch::Result<Vec<_>>>()?;

    let mut fastest = |copies: &Queue| {
        (0..3).try_fold(Duration::MAX, |best, _| {
            process(&kernels, copies, &mut batches, steps).map(|taken| taken.min(best))
        })
    };
    let one = fastest(&device.queue())?;
    let two = fastest(&Queue::new(&device)?)?;
    let gain = one.div_duration_f64(two);
    println!("{device}: one queue {one:.2?}, two queues {two:.2?}, {gain:.2} times as fast");
    Ok(())
}
