//! Which candidate to try next: Bayesian optimisation, by the improvement that can be expected.

use std::collections::HashSet;
use std::time::Duration;

use super::model::Model;
use super::space::Space;

/// These two bound the work of one choice, which would otherwise come to exceed a trial's.
const MOST_KNOWN: usize = 96;
const MOST_CONSIDERED: usize = 1024;

/// A prime above the number of any candidate, whose multiples so visit each once.
const SCATTER: u64 = 2_654_435_761;

#[derive(Default)]
pub(super) struct Search {
    tried: HashSet<usize>,
    /// Each result in order: a candidate, and its launches a second if it was timed.
    speeds: Vec<(usize, Option<f64>)>,
    /// All before this one are tried.
    cursor: usize,
}

impl Search {
    pub fn tried(&self) -> usize {
        self.tried.len()
    }

    pub fn start(&mut self, index: usize) {
        self.tried.insert(index);
    }

    pub fn record(&mut self, index: usize, time: Option<Duration>) {
        self.speeds.push((index, time.map(|time| 1.0 / time.as_secs_f64().max(1e-9))));
    }

    pub fn next_in_order(&mut self, space: &Space) -> Option<usize> {
        self.cursor = (self.cursor..).find(|index| !self.tried.contains(index))?;
        Some(self.cursor).filter(|&index| index < space.count())
    }

    pub fn most_promising(&mut self, space: &Space) -> Option<usize> {
        let first_untried = self.next_in_order(space)?;
        if self.speeds.is_empty() {
            return Some(first_untried);
        }
        let known = self.most_telling();
        let top = known[0].1.unwrap_or(1.0);
        let points = Vec::from_iter(known.iter().map(|&(index, _)| space.point(index)));
        let fit = |value: &dyn Fn(Option<f64>) -> Option<f64>| {
            let values = points.iter().zip(&known);
            let values = values.filter_map(|(point, known)| Some((&point[..], value(known.1)?)));
            let values = Vec::from_iter(values);
            (!values.is_empty()).then(|| Model::fit(&values))
        };
        // A rejection says nothing of speed: the best is often just inside a limit.
        let speed = fit(&|speed| Some(speed? / top));
        let success = fit(&|speed| Some(f64::from(speed.is_some())))?;
        let promise = |index: usize| {
            let point = space.point(index);
            let (chance, doubt) = success.predict(&point);
            speed.as_ref().map_or(doubt, |speed| {
                let (mean, deviation) = speed.predict(&point);
                expected_gain(mean - 1.0, deviation) * chance.clamp(0.01, 1.0).powi(2)
            })
        };

        let start = self.tried() * MOST_CONSIDERED;
        let sample = (start..start + space.count().min(MOST_CONSIDERED))
            .map(|i| ((i % space.count()) as u64 * SCATTER % space.count() as u64) as usize);
        let near_the_best = known.iter().take(4).flat_map(|&(index, _)| space.neighbours(index));
        let considered = sample.chain(near_the_best).chain([first_untried]);
        let scored =
            considered.filter(|index| !self.tried.contains(index)).map(|i| (promise(i), i));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }

    /// The fastest results and the latest, with the fastest first.
    fn most_telling(&self) -> Vec<(usize, Option<f64>)> {
        let by_speed = |a: &(usize, Option<f64>), b: &(usize, Option<f64>)| {
            b.1.unwrap_or(0.0).total_cmp(&a.1.unwrap_or(0.0))
        };
        let (earlier, latest) =
            self.speeds.split_at(self.speeds.len().saturating_sub(MOST_KNOWN / 2));
        let mut known = earlier.to_vec();
        known.sort_by(by_speed);
        known.truncate(MOST_KNOWN / 2);
        known.extend(latest);
        known.sort_by(by_speed);
        known
    }
}

/// The mean of a normal value's positive part, with the logistic distribution in place of the normal.
fn expected_gain(mean: f64, deviation: f64) -> f64 {
    let scale = deviation / 1.7;
    scale * (mean / scale).exp().ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_twentieth_of_the_candidates_finds_a_peak_beside_a_limit() {
        let mut space = Space::default();
        for name in ["A", "B", "C"] {
            space.define(name, (0..10).map(|value| value.to_string()));
        }
        let time = |index: usize| {
            let [a, b, c] = [index / 100, index / 10 % 10, index % 10].map(|value| value as f64);
            let seconds = 20.0 + (a - 6.0).powi(2) + (b - 7.0).powi(2) + (c - 3.0).powi(2);
            (a + b <= 13.0).then(|| Duration::from_secs_f64(seconds))
        };
        let mut search = Search::default();
        for _ in 0..50 {
            let index = search.most_promising(&space).unwrap();
            search.start(index);
            search.record(index, time(index));
        }
        assert_eq!(search.tried(), 50);
        assert_eq!(search.most_telling()[0].0, 673);
    }
}
