//! clinch, on one path.

use std::path::Path;

use clinch::algo::{self, Algorithms, Random};
use clinch::{Buffer, Device};
use harness::{Result, time};

use crate::job::{Contestant, Job, as_doubles, digest, keys_of, spread};

pub struct Clinch {
    name: &'static str,
    device: Device,
    with: Algorithms,
    random: Random,
    data: Option<Data>,
}

struct Data {
    input: Buffer<u32>,
    positions: Buffer<u32>,
    doubles: Buffer<f64>,
    output: Buffer<u32>,
    values: Buffer<u32>,
    slot: Buffer<u32>,
    keys: Buffer<u32>,
    starts: Buffer<u32>,
    sum: u64,
}

impl Clinch {
    pub fn new(name: &'static str, device: &Device, path: Option<algo::Path>) -> Self {
        let (with, random) = match path {
            Some(path) => (Algorithms::new().path(path), Random::new(1).path(path)),
            None => (Algorithms::new(), Random::new(1)),
        };
        Self { name, device: device.clone(), with, random, data: None }
    }
}

impl Contestant for Clinch {
    fn name(&self) -> &str {
        self.name
    }

    fn load(&mut self, words: &[u32], _: &Path) -> Result {
        let device = &self.device;
        self.data = Some(Data {
            input: Buffer::from_slice(device, words)?,
            positions: Buffer::from_slice(device, &(0..words.len() as u32).collect::<Vec<_>>())?,
            doubles: Buffer::from_slice(device, &as_doubles(words))?,
            output: Buffer::zeroed(device, words.len())?,
            values: Buffer::zeroed(device, words.len())?,
            slot: Buffer::zeroed(device, 1)?,
            keys: Buffer::zeroed(device, 0)?,
            starts: Buffer::zeroed(device, 0)?,
            sum: 0,
        });
        Ok(())
    }

    fn divide(&mut self, starts: &[u32], _: &Path) -> Result {
        let data = self.data.as_mut().ok_or("nothing is loaded")?;
        data.keys = Buffer::from_slice(&self.device, &keys_of(starts))?;
        data.starts = Buffer::from_slice(&self.device, starts)?;
        Ok(())
    }

    fn time(&mut self, job: Job) -> Result<f64> {
        let (with, data) = (&self.with, self.data.as_mut().ok_or("nothing is loaded")?);
        if matches!(job, Job::Sort | Job::SortByKey) {
            data.output.copy_from(&data.input)?;
        }
        if job == Job::SortByKey {
            data.values.copy_from(&data.positions)?;
        }
        self.device.finish()?;
        time(|| {
            match job {
                Job::Sum => data.sum = with.sum(&data.input)?.into(),
                Job::SumF64 => data.sum = with.sum(&data.doubles)? as u64,
                Job::SumInto => with.sum_into(&data.input, &mut data.slot)?,
                Job::Scan => with.exclusive_sum(&data.input, &mut data.output)?,
                Job::Sort => with.sort(&mut data.output)?,
                Job::SortByKey => with.sort_by_key(&mut data.output, &mut data.values)?,
                Job::Uniform => self.random.uniform(&mut *data.output.cast_mut::<f32>()?)?,
                Job::Normal => self.random.normal(&mut *data.output.cast_mut::<f32>()?)?,
                Job::SumByKey => {
                    let Data { keys, input, values, output, .. } = data;
                    data.sum = with.sum_by_key(keys, input, values, output)? as u64;
                }
                Job::SegmentedSum => {
                    let mut sums = data.output.slice_mut(..data.starts.len() - 1)?;
                    with.segmented_sum(&data.input, &data.starts, &mut sums)?;
                }
            }
            if !matches!(job, Job::Sum | Job::SumF64 | Job::SumByKey | Job::SegmentedSum) {
                self.device.finish()?;
            }
            Ok(())
        })
    }

    fn result(&mut self, job: Job) -> Result<u64> {
        let data = self.data.as_ref().ok_or("nothing is loaded")?;
        let of_first = |len: usize, words: &Buffer<u32>| -> Result<u64> {
            Ok(digest(&words.slice(..len)?.to_vec()?))
        };
        let runs = data.sum as usize;
        Ok(match job {
            Job::Sum | Job::SumF64 => data.sum,
            Job::SumInto => data.slot.get(0)?.into(),
            Job::Scan | Job::Sort => digest(&data.output.to_vec()?),
            Job::SortByKey => digest(&data.output.to_vec()?) ^ digest(&data.values.to_vec()?),
            Job::Uniform | Job::Normal => spread(&data.output.cast()?.to_vec()?),
            Job::SumByKey => of_first(runs, &data.output)? ^ of_first(runs, &data.values)?,
            Job::SegmentedSum => of_first(data.starts.len() - 1, &data.output)?,
        })
    }
}
