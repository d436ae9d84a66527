//! A random kernel, and launches of it whose buffers are as short as its proofs allow.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use clinch::{Arg, Buffer, Device, Kernel, Launch, Local};
use clinch_check::{Bounds, BoundsOptions, Broken, Grid, Unproved, Violation};
use clinch_syntax::{Files, Options, Unit};
use fastrand::Rng;

/// The slots that are buffers, with the `int`s of an element. Three results follow two inputs.
const BUFFERS: [(usize, usize); 5] = [(0, 1), (4, 6), (5, 1), (6, 1), (7, 1)];
const LONGEST: usize = 400;
const CANARY: i32 = 0x5a5a_5a5a;

pub struct Case {
    pub seed: u64,
    pub source: String,
    pub unit: Unit,
    pub bounds: Bounds,
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug)]
pub struct Run {
    grid: Grid,
    n: i32,
    m: u32,
    /// From 1 to 8, and the length of `tile`.
    w: i32,
    /// The elements of `in`, `items`, `out`, `counts` and `sums`.
    lens: [usize; 5],
    data_seed: u64,
}

struct Text<'a>(&'a str);

impl Files for Text<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let source = crate::source::source(seed);
        let unit = clinch_syntax::parse(Path::new("k.cl"), &Options::default(), &Text(&source));
        assert!(!unit.has_errors(), "seed {seed}:\n{source}\n{:#?}", unit.diagnostics);
        let bounds = Bounds::new(&unit, 0, BoundsOptions { prove: true, guarded: false });
        let mut case = Self { seed, source, unit, bounds, runs: Vec::new() };
        let mut rng = Rng::with_seed(!seed);
        let tight = case.tightened(Run::new(&mut rng, false));
        let mut short = tight.clone();
        let len = &mut short.lens[[0, 0, 1, 2, 2, 3][rng.usize(..6)]];
        *len = (*len - 1).max(1);
        let other = if rng.bool() { short } else { Run::new(&mut rng, true) };
        case.runs = vec![tight, other, case.tightened(Run::new(&mut rng, true))];
        case
    }

    /// A proof that is one element off shows only where there is no element to spare.
    fn tightened(&self, mut run: Run) -> Run {
        let arrays = &self.bounds.proofs().unwrap().arrays;
        let is_proved = |at: &usize| {
            arrays.iter().any(|array| array.slot == Some(BUFFERS[*at].0) && array.is_proved)
        };
        let (drawn, proved) = (run.clone(), Vec::from_iter((0..4).filter(is_proved)));
        proved.iter().for_each(|&at| run.lens[at] = LONGEST);
        let Ok(best) = self.evaluate(&run) else { return drawn };
        for at in proved {
            let lens = Vec::from_iter(1..=LONGEST);
            run.lens[at] = 1 + lens.partition_point(|&len| {
                run.lens[at] = len;
                self.evaluate(&run).ok() != Some(best)
            });
            // What no length proves would otherwise always fail.
            if !best.is_empty() && run.lens[at] == 1 {
                run.lens[at] = drawn.lens[at];
            }
        }
        run
    }

    /// What `bounds` takes. Its extra inputs are the offsets of views, which are aligned.
    pub fn words(&self, run: &Run) -> Vec<u64> {
        let mut words = vec![0; 9 + self.bounds.extra_inputs().len()];
        words[1..4].copy_from_slice(&[run.n as u32, run.m, run.w as u32].map(u64::from));
        words[8] = 4 * run.w as u64;
        for ((slot, ints), len) in BUFFERS.into_iter().zip(run.lens) {
            words[slot] = (4 * ints * len) as u64;
        }
        words
    }

    fn evaluate(&self, run: &Run) -> Result<Unproved, Broken> {
        self.bounds.evaluate(&run.grid, &self.words(run), &mut self.bounds.scratch())
    }

    /// What is left to the device, or why the launch is refused.
    pub fn verdict(&self, run: &Run) -> Result<Unproved, Box<Violation>> {
        let kernel = &self.unit.interface.kernels[0];
        self.evaluate(run).map_err(|broken| {
            self.bounds.explain(broken, kernel, &run.grid, &self.words(run)).into()
        })
    }

    pub fn line_at(&self, location: clinch_syntax::Location) -> usize {
        1 + self.source[..location.start as usize].matches('\n').count()
    }
}

impl Run {
    /// A launch that `is_odd` may have an offset, and numbers that are negative or wrap.
    fn new(rng: &mut Rng, is_odd: bool) -> Self {
        let dimensions = if rng.u8(..4) == 0 { 2 } else { 1 };
        let rows = |rng: &mut Rng| rng.usize(1..=dimensions.into());
        let local = [rng.usize(1..=4 / usize::from(dimensions)), rows(rng), 1];
        let global = [local[0] * rng.usize(1..3), local[1] * rows(rng), 1];
        let mut odd = |usual: i64, odd: &[i64]| match is_odd && rng.u8(..3) == 0 {
            true => odd[rng.usize(..odd.len())],
            false => usual * rng.i64(1..10),
        };
        // The larger offsets cross the ranges of `char`, `uchar`, `short` and `int`.
        let offset = odd(0, &[1, 3, 5, 124, 252, 32_764, (1 << 31) - 12, (1 << 31) - 3]) as usize;
        let n = odd(1, &[0, 0, -1, -3, 130, 260, i32::MAX.into(), i32::MIN.into()]) as i32;
        let m = odd(1, &[0, 0, 1, 257, 1 << 31, u32::MAX.into()]) as u32;
        let mut lens = [0; 5].map(|_| rng.usize(4..64));
        (lens[1], lens[4]) = (rng.usize(2..6), global[0] * global[1]);
        let grid = Grid { dimensions, offset: [offset, 0, 0], global, local: Some(local) };
        Self { grid, n, m, w: rng.i32(1..9), lens, data_seed: rng.u64(..) }
    }

    fn shape(&self) -> Launch {
        let Grid { offset: [offset, ..], global: [x, y, _], local, dimensions } = self.grid;
        let [width, height, _] = local.unwrap();
        match dimensions {
            1 => Launch::new(x).local(width).offset(offset),
            _ => Launch::new([x, y]).local([width, height]).offset([offset, 0]),
        }
    }

    /// Launches on buffers that have `margin` canaries at each end, and gives a hash of the results.
    /// It panics if a canary or an input has changed.
    pub fn launch<'a>(
        &self,
        (device, kernel): (&Device, &Kernel),
        margin: usize,
        hidden: impl IntoIterator<Item = Arg<'a>>,
    ) -> clinch::Result<u64> {
        let mut rng = Rng::with_seed(self.data_seed);
        let before = [0, 1, 2, 3, 4].map(|at| {
            let values = (0..self.lens[at] * BUFFERS[at].1).map(|_| match at {
                0 | 1 if rng.u8(..24) == 0 => rng.i32(-2..40),
                0 | 1 => rng.i32(0..4),
                _ => 0,
            });
            [vec![CANARY; margin], values.collect(), vec![CANARY; margin]].concat()
        });
        let mut buffers = before.each_ref().map(|ints| Buffer::from_slice(device, ints).unwrap());
        let launched = {
            let [input, items, out, counts, sums] = buffers.each_mut().map(|buffer| {
                let end = buffer.len() - margin;
                Arg::from(buffer.slice_mut(margin..end).unwrap())
            });
            let (n, m, w, tile) = (self.n, self.m, self.w, Local::<i32>::new(self.w as usize));
            let mut arguments = vec![
                input,
                n.into(),
                m.into(),
                w.into(),
                items.untyped(),
                out,
                counts,
                sums,
                tile.into(),
            ];
            for argument in hidden {
                arguments.push(argument);
            }
            kernel.launch_with(self.shape(), &mut arguments).and_then(|()| device.finish())
        };
        let mut hasher = DefaultHasher::new();
        for (at, (before, buffer)) in before.iter().zip(&buffers).enumerate() {
            let mut after = buffer.to_vec().unwrap();
            if at >= 2 {
                let inside = margin..after.len() - margin;
                after[inside.clone()].hash(&mut hasher);
                after[inside].fill(0);
            }
            assert_eq!(&after, before, "`{}` left its memory in {self:?}", kernel.name());
        }
        launched.map(|()| hasher.finish())
    }
}
