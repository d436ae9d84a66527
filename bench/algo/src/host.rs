//! rayon, which also gives the results that the others must match.

use std::path::Path;

use harness::{Result, time};
use rayon::prelude::*;

use crate::job::{Contestant, Job, as_doubles, digest};

const CHUNK: usize = 1 << 15;

#[derive(Default)]
pub struct Rayon {
    input: Vec<u32>,
    doubles: Vec<f64>,
    output: Vec<u32>,
    /// A key in the high half, and its position in the low.
    pairs: Vec<u64>,
    starts: Vec<u32>,
    sums: Vec<u32>,
    sum: u64,
}

fn wrapping_sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |total, &word| total.wrapping_add(word))
}

fn write_running_sum(words: &[u32], mut so_far: u32, output: &mut [u32]) {
    for (slot, &word) in output.iter_mut().zip(words) {
        *slot = so_far;
        so_far = so_far.wrapping_add(word);
    }
}

impl Rayon {
    fn run(&mut self, job: Job) {
        let totals = self.input.par_chunks(CHUNK).map(wrapping_sum);
        match job {
            Job::Sum | Job::SumInto => self.sum = totals.reduce(|| 0, u32::wrapping_add).into(),
            Job::SumF64 => self.sum = self.doubles.par_iter().sum::<f64>() as u64,
            Job::Scan => {
                let totals: Vec<u32> = totals.collect();
                let mut starts = vec![0; totals.len()];
                write_running_sum(&totals, 0, &mut starts);
                (self.input.par_chunks(CHUNK), starts, self.output.par_chunks_mut(CHUNK))
                    .into_par_iter()
                    .for_each(|(words, start, output)| write_running_sum(words, start, output));
            }
            Job::Sort => self.output.par_sort_unstable(),
            Job::SortByKey => self.pairs.par_sort_unstable(),
            Job::Uniform | Job::Normal => {}
            Job::SumByKey | Job::SegmentedSum => {
                let sum =
                    |ends: &[u32]| wrapping_sum(&self.input[ends[0] as usize..ends[1] as usize]);
                self.starts.par_windows(2).map(sum).collect_into_vec(&mut self.sums);
            }
        }
    }
}

impl Contestant for Rayon {
    fn name(&self) -> &str {
        "rayon"
    }

    fn load(&mut self, words: &[u32], _: &Path) -> Result {
        *self = Self {
            input: words.into(),
            doubles: as_doubles(words),
            output: words.into(),
            ..Self::default()
        };
        Ok(())
    }

    fn divide(&mut self, starts: &[u32], _: &Path) -> Result {
        self.starts = starts.into();
        Ok(())
    }

    /// For the others it only knows the result.
    fn does(&self, job: Job, _: u32) -> bool {
        !job.is_random() && job != Job::SumByKey
    }

    fn time(&mut self, job: Job) -> Result<f64> {
        if job == Job::Sort {
            self.output.copy_from_slice(&self.input);
        } else if job == Job::SortByKey {
            let pair = |(i, &key): (usize, &u32)| u64::from(key) << 32 | i as u64;
            self.pairs = self.input.par_iter().enumerate().map(pair).collect();
        }
        time(|| {
            self.run(job);
            Ok(())
        })
    }

    fn result(&mut self, job: Job) -> Result<u64> {
        let half = |shift: u32| {
            digest(&self.pairs.par_iter().map(|pair| (pair >> shift) as u32).collect::<Vec<_>>())
        };
        Ok(match job {
            Job::Scan | Job::Sort => digest(&self.output),
            Job::SortByKey => half(32) ^ half(0),
            Job::Uniform => 1,
            Job::Normal => 3,
            Job::SumByKey => {
                digest(&self.sums) ^ digest(&Vec::from_iter(0..self.sums.len() as u32))
            }
            Job::SegmentedSum => digest(&self.sums),
            Job::Sum | Job::SumInto | Job::SumF64 => self.sum,
        })
    }
}
