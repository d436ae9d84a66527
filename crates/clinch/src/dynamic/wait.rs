//! Waits that an interpreter can interrupt.

use std::thread;
use std::time::{Duration, Instant};

use crate::queue::Work;
use crate::{Arg, Kernel, Launch, Queue, Result};

/// A sleep overshoots by about this much, so a shorter wait spins.
const SHORTEST_SLEEP: Duration = Duration::from_micros(50);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);
const BETWEEN_QUESTIONS: Duration = Duration::from_millis(20);

/// Launches `kernel` with one argument for each parameter, in order. Where `CLINCH_CHECK` would
/// have the launch wait, it gives true instead, and the caller [waits](wait_unless) and finishes.
#[inline]
pub fn enqueue(kernel: &Kernel, shape: Launch, args: &[Arg<'_>]) -> Result<bool> {
    kernel.enqueue(&shape, args)
}

/// Waits until the work on `queue` has ended, and gives true; or gives false as soon as
/// `is_interrupted`, which is asked every 20 ms, and the work goes on.
///
/// It leaves faults and failed commands to the read or the [`Queue::finish`] that follows.
pub fn wait_unless(queue: &Queue, mut is_interrupted: impl FnMut() -> bool) -> Result<bool> {
    let end = queue.borrowed()?.start(Work::Bookkeeping, [], |command| command.marker())?;
    let (start, mut next_question) = (Instant::now(), BETWEEN_QUESTIONS);
    while let Ok(false) = end.flush().and_then(|()| end.event.is_complete()) {
        let waited = start.elapsed();
        if waited >= next_question {
            if is_interrupted() {
                return Ok(false);
            }
            next_question = waited + BETWEEN_QUESTIONS;
        }
        // So the end is noticed at most 3% late.
        match waited / 32 {
            pause if pause < SHORTEST_SLEEP => thread::yield_now(),
            pause => thread::sleep(pause.min(LONGEST_SLEEP)),
        }
    }
    Ok(true)
}
