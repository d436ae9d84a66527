//! The stable radix sort, eight bits a pass from the least significant.

use std::ops::Range;

use bytemuck::Pod;

use super::elementwise::in_words;
use super::job::{Job, Kernels, args, require_device, require_len, require_u32};
use super::number::{flips, unsigned};
use super::scan::counts_to_starts;
use super::scratch::{Scratch, Space, Zeros};
use super::source::{File, Source};
use super::tuning::Tiling;
use super::{Algorithms, Key, Path};
use crate::error::error;
use crate::types::{Uint4, Ulong2};
use crate::{Element, Result, Slice, ViewMut};

const DIGITS: usize = 256;
const MOST_PASSES: usize = 8;

/// The keys from which a 32-bit post has too few bits for its count.
const WIDE_POSTS_FROM: usize = 1 << 30;

pub(super) fn all_bits<K>() -> Range<u32> {
    0..8 * size_of::<K>() as u32
}

pub(super) fn sort<K: Key>(with: &Algorithms, keys: &mut Slice<K>, bits: Range<u32>) -> Result<()> {
    sort_words::<K, u32>(with, keys, &mut ViewMut::null(), bits)
}

pub(super) fn sort_by_key<K: Key, V: Pod>(
    with: &Algorithms,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
    bits: Range<u32>,
) -> Result<()> {
    require_len(("`values`", values.len()), ("`keys`", keys.len()))?;
    require_device(("`values`", values.device()), ("`keys`", keys.device()))?;
    in_words!(V, up to u64, |Word| {
        sort_words::<K, Word>(with, keys, &mut *values.cast_mut()?, bits)
    })
}

fn sort_words<K: Key, W: Element>(
    with: &Algorithms,
    keys: &mut Slice<K>,
    values: &mut Slice<W>,
    bits: Range<u32>,
) -> Result<()> {
    let key_bits = all_bits::<K>().end;
    if bits.start > bits.end || bits.end > key_bits {
        return Err(error!(
            Range,
            "the bits {bits:?} are not a range within the key's 0..{key_bits}"
        ));
    }
    let len = require_u32(keys.len())? as usize;
    if len < 2 || bits.is_empty() {
        return Ok(());
    }
    let sort = Sort { len, words: values.len() / len, bits, flips: flips::<K>() };
    match key_bits {
        32 => sort.run::<u32, W>(with, &mut *keys.cast_mut()?, values),
        _ => sort.run::<u64, W>(with, &mut *keys.cast_mut()?, values),
    }
}

/// Keys as unsigned integers, and the words of their values.
type Pairs<'a, U, W> = (&'a mut Slice<U>, &'a mut Slice<W>);

struct Sort {
    len: usize,
    /// Of each value.
    words: usize,
    bits: Range<u32>,
    flips: (u64, u64),
}

/// One pass's digit.
#[derive(Clone, Copy)]
struct Digit {
    pass: u32,
    shift: u32,
    mask: u32,
}

impl Sort {
    fn run<U: Element, W: Element>(
        &self,
        with: &Algorithms,
        keys: &mut Slice<U>,
        values: &mut Slice<W>,
    ) -> Result<()> {
        let device = keys.device().cloned();
        with.run(device.as_ref(), |job, scratch| {
            if let Some(kernels) = self.small_kernels::<U, W>(job)? {
                let flips = Ulong2::new(self.flips.0, self.flips.0 ^ self.flips.1);
                let Range { start, end } = self.bits;
                let args = args![keys, values, self.len as u32, start, end, flips];
                return job.launch(&kernels, "sort_in_group", kernels.tiling.one_group(), &args);
            }
            let Scratch { table, offsets, counter, digit_totals, .. } = scratch;
            let mut spare_keys = scratch.keys.reserve::<U>(job.device(), self.len)?;
            let mut spare_values = scratch.values.reserve::<W>(job.device(), values.len())?;
            let (mut spare_keys, mut spare_values) =
                (spare_keys.cast_mut()?, spare_values.cast_mut()?);
            let sides = [(keys, values), (&mut *spare_keys, &mut *spare_values)];
            let zeros = [counter, digit_totals];
            match job.tuning.path {
                Path::Nvidia if self.len < WIDE_POSTS_FROM => {
                    self.one_sweep::<U, W, u32>(job, sides, table, offsets, zeros)
                }
                Path::Nvidia => self.one_sweep::<U, W, u64>(job, sides, table, offsets, zeros),
                _ => self.without_waiting(job, sides, table, offsets),
            }
        })
    }

    fn source<U: Element, W: Element>(&self, tiling: Tiling, files: &[File]) -> Source {
        let mut source = Source::new(tiling, files);
        source
            .counts()
            .define("KEY", U::TYPE.name)
            .define("WORD", W::TYPE.name)
            .define("WORDS", self.words);
        source
    }

    /// The kernels that start with sort_count.cl and end with `files`.
    fn kernels<U: Element, W: Element>(&self, job: &Job<'_>, files: &[File]) -> Result<Kernels> {
        job.kernels(|tuning| {
            let files = [&[File::Pairwise, File::SortCount], files].concat();
            let mut source = self.source::<U, W>(tuning.sort(size_of::<U>()), &files);
            source.read_once(tuning.device);
            Ok(source)
        })
    }

    /// The kernel for a whole sort in one launch, if the keys fit its tile.
    fn small_kernels<U: Element, W: Element>(&self, job: &Job<'_>) -> Result<Option<Kernels>> {
        if self.len > job.tuning.sort(size_of::<U>()).tile() {
            return Ok(None);
        }
        let kernels =
            self.kernels::<U, W>(job, &[File::PortableSortTile, File::PortableSortSmall])?;
        Ok(Some(kernels).filter(|kernels| self.len <= kernels.tiling.tile()))
    }

    /// Runs `pass` for each digit, from one side to the other, and ends on the first side.
    fn each_pass<'a, U: Pod, W: Pod>(
        &self,
        job: &Job<'_>,
        [mut from, mut to]: [Pairs<'a, U, W>; 2],
        mut pass: impl FnMut(Digit, &Pairs<'a, U, W>, &mut Pairs<'a, U, W>) -> Result<()>,
    ) -> Result<()> {
        for (number, shift) in (0..).zip(self.bits.clone().step_by(8)) {
            let mask = (1 << (self.bits.end - shift).min(8)) - 1;
            pass(Digit { pass: number, shift, mask }, &from, &mut to)?;
            std::mem::swap(&mut from, &mut to);
        }
        if self.bits.len().div_ceil(8) % 2 == 1 {
            job.queue.copy(from.0, to.0)?;
            if self.words > 0 {
                job.queue.copy(from.1, to.1)?;
            }
        }
        Ok(())
    }

    fn without_waiting<U: Element, W: Element>(
        &self,
        job: &Job<'_>,
        sides: [Pairs<'_, U, W>; 2],
        totals: &mut Space,
        table: &mut Space,
    ) -> Result<()> {
        let kernels = match job.tuning.path {
            Path::Cpu => self.kernels::<U, W>(job, &[File::CpuSort])?,
            _ => self.kernels::<U, W>(job, &[File::PortableSortTile, File::PortableSort])?,
        };
        let tiling = kernels.tiling;
        let (len, chunks) = (self.len as u64, tiling.chunks(self.len));
        let mut table = table.reserve::<u32>(job.device(), DIGITS * chunks.count)?;
        let mut table = table.cast_mut::<u32>()?;
        self.each_pass(job, sides, |Digit { shift, mask, .. }, from, to| {
            let (flip, flip_negative) = (self.flips.0 >> shift, self.flips.1 >> shift);
            let pass = Uint4::new(shift, mask, flip as u32, (flip ^ flip_negative) as u32);
            job.launch(
                &kernels,
                "count_digits",
                chunks.launch,
                &args![&*from.0, len, chunks.len, pass, &mut *table],
            )?;
            counts_to_starts(job, totals, &mut table)?;
            let args =
                args![&*from.0, &mut *to.0, &*from.1, &mut *to.1, len, chunks.len, pass, &*table];
            job.launch(&kernels, "scatter_chunks", chunks.launch, &args)
        })
    }

    /// `P` is the type of a post.
    fn one_sweep<U: Element, W: Element, P: Element>(
        &self,
        job: &Job<'_>,
        sides: [Pairs<'_, U, W>; 2],
        starts: &mut Space,
        posts: &mut Space,
        [counter, totals]: [&mut Zeros; 2],
    ) -> Result<()> {
        let staged_size = size_of::<U>().max(size_of::<W>());
        let program = |tiling, files: &[File]| {
            job.kernels(|_| {
                let mut source = self.source::<U, W>(tiling, files);
                source
                    .define("POST", P::TYPE.name)
                    .define("STAGED", unsigned(staged_size))
                    .define("FLIP", format_args!("(KEY){}ul", self.flips.0))
                    .define("FLIP_NEGATIVE", format_args!("(KEY){}ul", self.flips.1));
                Ok(source)
            })
        };
        let files = [File::NvidiaWarp, File::NvidiaSortCount, File::NvidiaSort];
        let count_tiling = job.tuning.one_sweep_count(size_of::<U>());
        let pass_tiling = job.tuning.one_sweep(staged_size);
        let (counting, passing) =
            (program(count_tiling, &files[..2])?, program(pass_tiling, &files)?);

        let (device, len) = (job.device(), self.len as u64);
        let (chunks, tiles) = (count_tiling.chunks(self.len), pass_tiling.chunks(self.len));
        let mut starts = starts.reserve::<u32>(device, MOST_PASSES * DIGITS)?;
        let mut posts = posts.reserve::<P>(device, tiles.count * DIGITS)?;
        let (mut starts, mut posts) = (starts.cast_mut::<u32>()?, posts.cast_mut::<P>()?);
        let (counter, totals) =
            (counter.reserve(device, 1)?, totals.reserve(device, MOST_PASSES * DIGITS)?);

        let (mask, post_count) = (u64::MAX >> (64 - self.bits.len()), posts.len() as u32);
        let args = args![
            &*sides[0].0,
            len,
            chunks.len,
            self.bits.start,
            mask,
            totals,
            &mut *starts,
            &mut *posts,
            post_count,
            &mut *counter,
        ];
        job.launch(&counting, "count_digits", chunks.launch, &args)?;
        self.each_pass(job, sides, |Digit { pass, shift, mask }, from, to| {
            let args = args![
                &*from.0,
                &mut *to.0,
                &*from.1,
                &mut *to.1,
                len,
                pass,
                shift,
                mask,
                &*starts,
                &mut *posts,
                &mut *counter,
            ];
            job.launch(&passing, "sort_tiles", tiles.launch, &args)
        })
    }
}
