//! Random sequences of operations, against plain vectors.

use std::ops::Range;

use clinch::{Buffer, Device, Launch, Memory, Queue, Slice};
use fastrand::Rng;

use crate::kernels::Kernels;
use crate::support::is_simulated;

const SHAPE: [usize; 3] = [6, 5, 4];
const LEN: usize = 120;

enum Array {
    Buffer(Buffer<u32>),
    Memory(Memory<u32>),
}

struct Pair {
    array: Array,
    model: Vec<u32>,
}

impl Array {
    fn slice(&mut self) -> &mut Slice<u32> {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Memory(memory) => memory,
        }
    }
}

struct World {
    random: Rng,
    device: Device,
    kernels: Kernels,
    queues: Vec<Queue>,
    pairs: Vec<Pair>,
}

fn range_below(random: &mut Rng, end: usize) -> Range<usize> {
    let start = random.usize(..=end);
    if random.u8(..4) == 0 { 0..end } else { start..random.usize(start..=end) }
}

fn mix_in(from: &[u32], to: &mut [u32], salt: u32) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = to.wrapping_mul(3).wrapping_add(*from).wrapping_add(salt);
    }
}

impl World {
    fn values(&mut self, len: usize) -> Vec<u32> {
        (0..len).map(|_| self.random.u32(..)).collect()
    }

    fn new_pair(&mut self) -> clinch::Result<Pair> {
        let model = if self.random.bool() { self.values(LEN) } else { vec![0; LEN] };
        let array = match (self.random.u8(..3), model[0]) {
            (0, 0) => Array::Buffer(Buffer::zeroed(&self.device, LEN)?),
            (0, _) => Array::Buffer(Buffer::from_slice(&self.device, &model)?),
            (_, 0) => Array::Memory(Memory::zeroed(&self.device, LEN)?),
            _ => Array::Memory(Memory::from_slice(&self.device, &model)?),
        };
        Ok(Pair { array, model })
    }

    fn step(&mut self) -> clinch::Result<()> {
        self.random.shuffle(&mut self.pairs);
        let queue =
            self.random.choice(&self.queues).cloned().unwrap_or_else(|| self.device.queue());
        match self.random.u8(..20) {
            0 if self.queues.len() < 3 => {
                self.queues.extend([Queue::new(&self.device)?, self.device.queue()])
            }
            1 => drop(self.queues.pop()),
            2 => self.pairs[0] = self.new_pair()?,
            3 => {
                let Pair { array, model } = self.pairs.swap_remove(0);
                let array = match array {
                    Array::Buffer(buffer) => Array::Memory(Memory::from_buffer(buffer)?),
                    Array::Memory(memory) => Array::Buffer(memory.into_buffer()?),
                };
                self.pairs.push(Pair { array, model });
            }
            4..10 => self.on_host(&queue)?,
            10..15 => self.transfer(&queue)?,
            _ => self.compute(&queue)?,
        }
        Ok(())
    }

    fn on_host(&mut self, queue: &Queue) -> clinch::Result<()> {
        let range = range_below(&mut self.random, LEN);
        let (values, sides) =
            (self.values(range.len()), SHAPE.map(|side| range_below(&mut self.random, side)));
        let Pair { array: Array::Memory(memory), model } = &mut self.pairs[0] else {
            return Ok(());
        };
        match self.random.u8(..12) {
            0 => assert_eq!(memory.host()?, model),
            1 | 2 => assert_eq!(memory.host_range(range.clone())?, &model[range]),
            3 => {
                memory.host_mut()?[range.clone()].copy_from_slice(&values);
                model[range].copy_from_slice(&values);
            }
            4 | 5 => {
                mix_in(&values, memory.host_range_mut(range.clone())?, 0);
                mix_in(&values, &mut model[range], 0);
            }
            6 => memory.write_to_device_range(range)?,
            7 => memory.read_from_device_range(range)?,
            8 => memory.write_to_device_box(SHAPE, sides)?,
            9 => memory.read_from_device_box(SHAPE, sides)?,
            10 => queue.upload(memory)?,
            _ => queue.download(memory)?,
        }
        Ok(())
    }

    fn transfer(&mut self, queue: &Queue) -> clinch::Result<()> {
        let range = range_below(&mut self.random, LEN);
        let values = self.values(range.len());
        let Pair { array, model } = &mut self.pairs[0];
        let (mut view, model) = (array.slice().slice_mut(range.clone())?, &mut model[range]);
        match self.random.u8(..7) {
            0 => assert_eq!(view.to_vec()?, model),
            1 => assert_eq!(pollster::block_on(queue.read(&view, vec![1; 7])?)?, model),
            2 => std::mem::forget(queue.read(&view, Vec::new())?),
            3 => {
                let value = self.random.u32(..);
                queue.fill(&mut view, value)?;
                model.fill(value);
            }
            way => {
                model.copy_from_slice(&values);
                match way {
                    4 => view.write(&values)?,
                    5 => std::mem::forget(queue.write(&mut view, values)?),
                    _ => assert_eq!(queue.write(&mut view, values)?.wait()?, model),
                }
            }
        }
        Ok(())
    }

    fn compute(&mut self, queue: &Queue) -> clinch::Result<()> {
        let to = range_below(&mut self.random, LEN);
        let start = self.random.usize(..=LEN - to.len());
        let (from, salt, kernels) =
            (start..start + to.len(), self.random.u32(..), self.kernels.on(queue));
        // One local size, because PoCL compiles a kernel again for each.
        let shape = |len: usize| Launch::new(len).local(1);
        let [target, source, ..] = &mut self.pairs[..] else {
            unreachable!("there are three pairs")
        };
        match self.random.u8(..5) {
            0 => {
                queue.copy(
                    &source.array.slice().slice(from.clone())?,
                    &mut target.array.slice().slice_mut(to.clone())?,
                )?;
                target.model[to].copy_from_slice(&source.model[from]);
            }
            1 => {
                let (input, mut output) = target.array.slice().aliased();
                queue.copy(&input.slice(from.clone())?, &mut output.slice_mut(to.clone())?)?;
                target.model.copy_within(from, to.start);
            }
            2 => {
                let (front, mut back) = target.array.slice().split_at_mut(to.start)?;
                kernels.mix_in(shape(front.len().min(back.len())), &front, &mut back, salt)?;
                let (front, back) = target.model.split_at_mut(to.start);
                mix_in(front, back, salt);
            }
            _ => {
                // The host may go on reading what a kernel reads.
                let (input, seen): (&Slice<u32>, _) = match &source.array {
                    Array::Memory(memory) => {
                        (memory, self.random.bool().then(|| memory.host()).transpose()?)
                    }
                    Array::Buffer(buffer) => (buffer, None),
                };
                kernels.mix_in(
                    shape(to.len()),
                    &input.slice(from.clone())?,
                    &mut target.array.slice().slice_mut(to.clone())?,
                    salt,
                )?;
                assert!(seen.is_none_or(|seen| seen == source.model));
                mix_in(&source.model[from], &mut target.model[to], salt);
            }
        }
        Ok(())
    }
}

#[test]
fn random_sequences_agree_with_plain_vectors_on_both_paths() {
    for (path, device) in crate::both_paths().into_iter().enumerate() {
        let kernels = crate::load(&device);
        for seed in 0..if is_simulated() { 4 } else { 20 } {
            println!("path {path}, seed {seed}");
            let mut world = World {
                random: Rng::with_seed(seed),
                device: device.clone(),
                kernels: kernels.clone(),
                queues: Vec::new(),
                pairs: Vec::new(),
            };
            world.pairs = (0..3).map(|_| world.new_pair().unwrap()).collect();
            (0..500).for_each(|_| world.step().unwrap());
            for Pair { array, model } in &mut world.pairs {
                assert_eq!(&array.slice().to_vec().unwrap(), model);
            }
        }
        assert_eq!(device.memory_usage().in_use, 0);
    }
}
