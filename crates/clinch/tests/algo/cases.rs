//! The inputs that the properties are tried on.

use std::fmt::Debug;
use std::sync::LazyLock;

use bytemuck::Pod;
use clinch::algo::{Algorithms, Path};
use clinch::{Buffer, Device, View, ViewMut};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
pub use test_support::skips;

/// One handle for all tests, so that they share its programs.
pub fn device() -> &'static Device {
    static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::best().unwrap());
    &DEVICE
}

pub fn is_simulated() -> bool {
    device().info().platform().contains("Oclgrind")
}

pub fn has_doubles() -> bool {
    !skips(!device().info().has_fp64(), "the device has no double precision")
}

pub fn paths() -> Vec<Path> {
    let is_nvidia = device().info().platform().contains("NVIDIA");
    let nvidia = is_nvidia.then_some(Path::Nvidia);
    nvidia.into_iter().chain([Path::Portable, Path::Cpu]).collect()
}

pub fn each_path() -> impl Iterator<Item = Algorithms> {
    paths().into_iter().map(|path| Algorithms::new().path(path))
}

pub fn upload<T: Pod>(host: &[T]) -> Buffer<T> {
    Buffer::from_slice(device(), host).unwrap()
}

pub fn random<T: Pod>(len: usize, seed: u64) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    fastrand::Rng::with_seed(seed).fill(bytemuck::cast_slice_mut(&mut values));
    values
}

/// Compares bits, so NaNs and signed zeros count, and shows only the first difference.
#[track_caller]
pub fn assert_same<T: Pod + Debug>(got: &[T], wanted: &[T]) {
    assert_eq!(got.len(), wanted.len());
    if bytemuck::cast_slice::<T, u8>(got) != bytemuck::cast_slice::<T, u8>(wanted) {
        let differs = |&i: &usize| bytemuck::bytes_of(&got[i]) != bytemuck::bytes_of(&wanted[i]);
        let i = (0..got.len()).find(differs).unwrap();
        panic!("element {i} of {} is {:?}, not {:?}", got.len(), got[i], wanted[i]);
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Pattern {
    Random,
    AllEqual,
    FewDistinct,
    Rising,
    Falling,
}

const PATTERNS: [Pattern; 5] =
    [Pattern::Random, Pattern::FewDistinct, Pattern::AllEqual, Pattern::Rising, Pattern::Falling];

/// Warps, groups, and the tiles and chunks of every path for elements of four and eight bytes.
const EDGES: [usize; 12] =
    [32, 256, 1792, 2048, 3584, 3840, 4096, 4864, 8192, 9728, 16_384, 32_768];

/// An element type, with the values that are most likely to go wrong.
pub trait Sample: Pod + Debug {
    const SPECIAL: &[Self];

    fn order(&self, other: &Self) -> std::cmp::Ordering;
}

macro_rules! samples {
    (integers $($integer:ty)+) => {$(
        impl Sample for $integer {
            const SPECIAL: &[Self] = &[0, 1, !0, Self::MIN, Self::MAX];

            fn order(&self, other: &Self) -> std::cmp::Ordering {
                self.cmp(other)
            }
        }
    )+};
    (floats $($float:ty)+) => {$(
        impl Sample for $float {
            const SPECIAL: &[Self] =
                &[0.0, -0.0, Self::NAN, -Self::NAN, Self::INFINITY, Self::NEG_INFINITY, -1.0];

            fn order(&self, other: &Self) -> std::cmp::Ordering {
                self.total_cmp(other)
            }
        }
    )+};
}

samples!(integers u8 i8 u16 i16 u32 i32 u64 i64);
samples!(floats f32 f64);

#[derive(Clone, Debug)]
pub struct Case {
    pub with: Algorithms,
    pub len: usize,
    /// Where the data starts in its buffer.
    pub offset: usize,
    pub pattern: Pattern,
    pub seed: u64,
}

impl Case {
    /// Any bits, in the case's pattern.
    pub fn values<T: Sample>(&self) -> Vec<T> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let mut special = || T::SPECIAL[rng.usize(..T::SPECIAL.len())];
        let mut values = random::<T>(self.len, self.seed);
        match self.pattern {
            Pattern::Random => {}
            Pattern::AllEqual => values.fill(special()),
            Pattern::FewDistinct => {
                let few = [special(), special(), special()];
                values.fill_with(|| few[rng.usize(..3)]);
            }
            Pattern::Rising => values.sort_unstable_by(T::order),
            Pattern::Falling => values.sort_unstable_by(|a, b| b.order(a)),
        }
        values
    }

    /// `host` on the device, at the case's offset.
    pub fn place<T: Pod + Debug>(&self, host: &[T]) -> Placed<T> {
        self.place_at(self.offset, host)
    }

    /// Room for a result. Its offset differs from the input's, unless that is zero.
    pub fn output<T: Pod + Debug>(&self, len: usize) -> Placed<T> {
        self.place_at(self.offset * 2, &random(len, !self.seed))
    }

    fn place_at<T: Pod + Debug>(&self, offset: usize, host: &[T]) -> Placed<T> {
        let margins = random::<T>(offset + 40, self.seed ^ 1);
        let whole = [&margins[..offset], host, &margins[offset..]].concat();
        Placed { buffer: upload(&whole), range: offset..offset + host.len(), margins }
    }
}

/// Elements between margins that nothing may write.
pub struct Placed<T> {
    buffer: Buffer<T>,
    range: std::ops::Range<usize>,
    margins: Vec<T>,
}

impl<T: Pod + Debug> Placed<T> {
    pub fn view(&self) -> View<'_, T> {
        self.buffer.slice(self.range.clone()).unwrap()
    }

    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.buffer.slice_mut(self.range.clone()).unwrap()
    }

    #[track_caller]
    pub fn to_vec(&self) -> Vec<T> {
        let whole = self.buffer.to_vec().unwrap();
        assert_same(
            &[&whole[..self.range.start], &whole[self.range.end..]].concat(),
            &self.margins,
        );
        whole[self.range.clone()].to_vec()
    }
}

/// Tries `property` on each path: at the lengths around every edge, then at random ones.
pub fn for_all(property: impl Fn(&Case) -> clinch::Result<()>) {
    run(1, property);
}

/// As [`for_all`], with views that start anywhere. That doubles the programs to build.
pub fn for_all_views(property: impl Fn(&Case) -> clinch::Result<()>) {
    run(5, property);
}

fn run(offsets: usize, property: impl Fn(&Case) -> clinch::Result<()>) {
    let around_edges = EDGES.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
    let (lens, random_cases) = match is_simulated() {
        true => (vec![0, 1, 70, 4200], 0),
        false => ([0, 1, 2].into_iter().chain(around_edges).collect(), 6),
    };
    for with in each_path() {
        let attempt = |(len, offset, pattern, seed): (usize, usize, usize, u64)| {
            let case = Case { with: with.clone(), len, offset, pattern: PATTERNS[pattern], seed };
            // The test harness shows this only after a failure.
            println!("{case:?}");
            property(&case).unwrap();
        };
        for (i, &len) in lens.iter().enumerate() {
            attempt((len, (i + i / 5) % offsets, (i + 3) % PATTERNS.len(), i as u64));
        }
        let config = Config {
            cases: random_cases,
            failure_persistence: None,
            max_shrink_iters: 64,
            ..Config::default()
        };
        let cases = (0..100_000usize, 0..offsets, 0..PATTERNS.len(), any::<u64>());
        let outcome = TestRunner::new(config).run(&cases, |case| {
            attempt(case);
            Ok(())
        });
        outcome.unwrap();
    }
}
