//! Times several ways of doing one job, taking turns.

use std::time::Instant;

use crate::Result;

/// Contestants that run in turn, so that a drift in the machine's speed touches all alike.
pub struct Race<'a> {
    rounds: usize,
    entries: Vec<Box<dyn FnMut() -> Result<f64> + 'a>>,
}

impl<'a> Race<'a> {
    /// A race of `rounds` timed rounds, after one that only warms up.
    pub fn new(rounds: usize) -> Self {
        Self { rounds, entries: Vec::new() }
    }

    /// Adds a contestant that is timed from call to return, so it must wait for the device.
    #[must_use]
    pub fn entry(self, mut work: impl FnMut() -> Result + 'a) -> Self {
        self.self_timed(move || time(&mut work))
    }

    /// Adds a contestant that returns its own seconds, to leave out its preparation and checks.
    #[must_use]
    pub fn self_timed(mut self, work: impl FnMut() -> Result<f64> + 'a) -> Self {
        self.entries.push(Box::new(work));
        self
    }

    /// Each contestant's median seconds, in the order they were added.
    ///
    /// The order rotates and reverses, so that nobody always follows the same neighbour.
    pub fn run(mut self) -> Result<Vec<f64>> {
        let count = self.entries.len();
        for entry in &mut self.entries {
            entry()?;
        }
        let mut samples = vec![Vec::with_capacity(self.rounds); count];
        for round in 0..self.rounds {
            for turn in 0..count {
                let step = if round % 2 == 0 { turn } else { count - turn };
                let index = (round / 2 + step) % count;
                samples[index].push(self.entries[index]()?);
            }
        }
        Ok(samples.into_iter().map(median).collect())
    }

    /// [`run`](Self::run), as an array to destructure.
    pub fn medians<const N: usize>(self) -> Result<[f64; N]> {
        <[f64; N]>::try_from(self.run()?)
            .map_err(|all| format!("the race has {} contestants, not {N}", all.len()).into())
    }
}

/// The seconds that `work` takes.
pub fn time(work: impl FnOnce() -> Result) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// The middle sample, or the mean of the middle two.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    match samples.len() {
        0 => f64::NAN,
        len => (samples[(len - 1) / 2] + samples[len / 2]) / 2.0,
    }
}
