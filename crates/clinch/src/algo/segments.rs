//! Sums of segments, as `kernels/segments.cl` describes them.

use super::elementwise::in_words;
use super::inputs::{Table, overlap};
use super::job::{Job, Kernels, args, require_len, require_u32};
use super::number::{splat, wrapping};
use super::scan::counts_to_starts;
use super::scratch::Space;
use super::source::{File, Source};
use super::tuning::{SCAN_POST_STRIDE, Tiling};
use super::{Algorithms, Index, Number, Path, Scalar};
use crate::error::error;
use crate::text::counted;
use crate::{Error, Launch, Result, Slice, ViewMut};

pub(super) fn sum_by_key<K: Scalar, T: Number>(
    with: &Algorithms,
    keys: &Slice<K>,
    values: &Slice<T>,
    unique_keys: &mut Slice<K>,
    sums: &mut Slice<T>,
) -> Result<usize> {
    in_words!(K, up to u64, |Bits| {
        sum_runs::<Bits, T>(with, &*keys.cast()?, values, &mut *unique_keys.cast_mut()?, sums)
    })
}

/// `K` is unsigned.
fn sum_runs<K: Scalar, T: Number>(
    with: &Algorithms,
    keys: &Slice<K>,
    values: &Slice<T>,
    unique_keys: &mut Slice<K>,
    sums: &mut Slice<T>,
) -> Result<usize> {
    require_len(("`values`", values.len()), ("`keys`", keys.len()))?;
    let pair = (keys, values);
    let inputs = Table::new(&pair)?;
    inputs.require_apart("`unique_keys`", unique_keys)?;
    inputs.require_apart("`sums`", sums)?;
    if unique_keys.region().overlaps(sums.region()) {
        return Err(overlap());
    }
    let len = u64::from(require_u32(keys.len())?);
    if len == 0 {
        return Ok(0);
    }
    let (shorter, room) = match unique_keys.len() < sums.len() {
        true => ("unique_keys", unique_keys.len()),
        false => ("sums", sums.len()),
    };
    let runs = with.run(inputs.device, |job, scratch| {
        let path = job.tuning.for_size(size_of::<T>()).path;
        let (kernels, for_tails) = match path {
            Path::Nvidia => (build_look_back::<K, T>(job)?, build::<T>(job, None)?),
            _ => build::<T>(job, Some(("KEY", K::TYPE.name))).map(|both| (both.clone(), both))?,
        };
        let chunks = kernels.tiling.chunks(keys.len());
        let mut tails =
            Tails::new::<T>(job, &for_tails, chunks.count, &mut scratch.keys, &mut scratch.values)?;
        let mut runs = scratch.result.reserve::<u32>(job.device(), 1)?;
        let mut runs = runs.cast_mut::<u32>()?;
        let mut firsts = scratch.offsets.reserve::<u32>(job.device(), chunks.count)?;
        let mut firsts = firsts.cast_mut::<u32>()?;
        let runs_before = if path == Path::Nvidia {
            let (posts, epoch) =
                scratch.scan_posts.reserve(job.device(), chunks.count * SCAN_POST_STRIDE)?;
            let tickets = scratch.counter.reserve(job.device(), 1)?;
            Vec::from(args![posts, epoch, tickets, job.tuning.tiles_ahead()])
        } else {
            let args = args![keys, len, chunks.len, &mut *firsts];
            job.launch(&kernels, "count_runs", chunks.launch, &args)?;
            counts_to_starts(job, &mut scratch.table, &mut firsts)?;
            Vec::from(args![&*firsts])
        };
        {
            let mut owners = tails.owners.cast_mut::<u64>()?;
            let mut tails = tails.sums.cast_mut::<T>()?;
            let mut args = inputs.args_with(args![
                len,
                chunks.len,
                nothing::<T>(),
                unique_keys,
                &mut *sums,
                room as u64,
                &mut *owners,
                &mut *tails,
                &mut *runs,
            ]);
            for arg in runs_before {
                args.push(arg);
            }
            job.launch(&kernels, "sum_runs", chunks.launch, &args)?;
        }
        tails.add_to(job, &for_tails, sums, room)?;
        job.read(&runs)
    })? as usize;
    if runs > room {
        return Err(error!(
            Range,
            "the keys form {}, but `{shorter}` has room for {room}; make it longer",
            counted(runs, "run")
        ));
    }
    Ok(runs)
}

pub(super) fn segmented_sum<T: Number, I: Index>(
    with: &Algorithms,
    values: &Slice<T>,
    starts: &Slice<I>,
    sums: &mut Slice<T>,
) -> Result<()> {
    let (len, segments) = (values.len(), sums.len());
    if starts.len() != segments + 1 {
        return Err(error!(
            Range,
            "`starts` has {}, but `sums` has {segments}; `starts` needs one more than `sums`, for \
             the end of the last segment",
            counted(starts.len(), "element")
        ));
    }
    let bounds = Table::new(&starts)?;
    bounds.require_beside("`values`", values)?;
    bounds.require_apart("`sums`", sums)?;
    Table::new(&values)?.require_apart("`sums`", sums)?;
    let is_invalid = with.run(bounds.device, |job, scratch| {
        let kernels = build::<T>(job, Some(("INDEX", I::TYPE.name)))?;
        let (tiling, chunks) = (kernels.tiling, kernels.tiling.chunks(len + starts.len()));
        let mut tails =
            Tails::new::<T>(job, &kernels, chunks.count, &mut scratch.keys, &mut scratch.values)?;
        let mut firsts = scratch.offsets.reserve::<u64>(job.device(), chunks.count + 1)?;
        let mut firsts = firsts.cast_mut::<u64>()?;
        let is_invalid = scratch.counter.reserve(job.device(), 1)?;
        // The second launch trusts what the first one checked, and an alias could write in between.
        let (mut copy, mut starts) = (None, starts.slice(..)?);
        if starts.region().aliased {
            let copy = copy.insert(scratch.table.reserve::<I>(job.device(), starts.len())?);
            job.queue.copy(&starts, &mut *copy.cast_mut::<I>()?)?;
            starts = copy.cast::<I>()?;
        }
        let starts = &*starts;

        let searches = if tiling.group == 1 { 1 } else { chunks.count / tiling.group + 1 };
        let groups = searches.max(tiling.chunks(starts.len()).count);
        job.launch(
            &kernels,
            "split_segments",
            Launch::groups(groups, tiling.launched),
            &args![
                starts,
                segments as u64,
                len as u64,
                chunks.len,
                chunks.count as u64,
                &mut *firsts,
                &mut *is_invalid
            ],
        )?;
        job.launch(
            &kernels,
            "sum_segments",
            chunks.launch,
            &args![
                values,
                starts,
                segments as u64,
                chunks.len,
                nothing::<T>(),
                &mut *sums,
                &mut *tails.owners.cast_mut::<u64>()?,
                &mut *tails.sums.cast_mut::<T>()?,
                &*firsts,
                &*is_invalid
            ],
        )?;
        tails.add_to(job, &kernels, sums, segments)?;
        job.take_flag(is_invalid)
    })?;
    if is_invalid { Err(invalid_start(starts, len)?) } else { Ok(()) }
}

fn nothing<T: Number>() -> T {
    splat(T::NOTHING)
}

fn source<T: Number>(tiling: Tiling, files: &[File]) -> Source {
    let mut source = Source::new(tiling, files);
    source
        .define("VALUE", T::TYPE.name)
        .define("ADD(a, b)", format_args!("((VALUE)({}))", wrapping::<T>('+')));
    source
}

/// `bounds` is the macro and the type that tell the segments apart. Adding tails needs none.
fn build<T: Number>(job: &Job<'_>, bounds: Option<(&str, &str)>) -> Result<Kernels> {
    let shape =
        if job.tuning.path == Path::Cpu { File::CpuSegments } else { File::PortableSegments };
    job.kernels(|tuning| {
        let files = [File::Pairwise, File::Segments, shape];
        let mut source = source::<T>(tuning.segments(size_of::<T>()), &files);
        source.define("T", "VALUE").define("COMBINE", "ADD");
        if let Some((name, element)) = bounds {
            source.define(name, element);
        }
        Ok(source)
    })
}

fn build_look_back<K: Scalar, T: Number>(job: &Job<'_>) -> Result<Kernels> {
    job.kernels(|tuning| {
        let (tiling, pack) = tuning.look_back_runs(size_of::<K>(), size_of::<T>());
        let files = [File::NvidiaWarp, File::NvidiaLookBack, File::NvidiaRuns];
        let mut source = source::<T>(tiling, &files);
        source
            .counts()
            .define("KEY", K::TYPE.name)
            .define("PACK", pack)
            .define("POST_STRIDE", SCAN_POST_STRIDE);
        Ok(source)
    })
}

/// What each chunk leaves over, and the segment that it belongs to.
struct Tails<'a> {
    owners: ViewMut<'a, u8>,
    sums: ViewMut<'a, u8>,
    count: usize,
}

impl<'a> Tails<'a> {
    fn new<T: Number>(
        job: &Job<'_>,
        kernels: &Kernels,
        count: usize,
        owners: &'a mut Space,
        sums: &'a mut Space,
    ) -> Result<Self> {
        let next = |&count: &usize| (count > 1).then(|| kernels.tiling.chunks(count).count);
        let of_all_rounds = std::iter::successors(Some(count), next).sum();
        Ok(Self {
            owners: owners.reserve::<u64>(job.device(), of_all_rounds)?,
            sums: sums.reserve::<T>(job.device(), of_all_rounds)?,
            count,
        })
    }

    fn add_to<T: Number>(
        &mut self,
        job: &Job<'_>,
        kernels: &Kernels,
        sums: &mut Slice<T>,
        room: usize,
    ) -> Result<()> {
        let (mut owners, mut tails) = (self.owners.cast_mut::<u64>()?, self.sums.cast_mut::<T>()?);
        let (mut first, mut count) = (0, self.count);
        while count > 1 {
            let chunks = kernels.tiling.chunks(count);
            let args = args![
                &mut *owners,
                &mut *tails,
                first as u64,
                count as u64,
                chunks.len,
                nothing::<T>(),
                &mut *sums,
                room as u64
            ];
            job.launch(kernels, "add_tails", chunks.launch, &args)?;
            (first, count) = (first + count, chunks.count);
        }
        Ok(())
    }
}

/// The error for the first start that is out of range or out of order.
#[cold]
fn invalid_start<I: Index>(starts: &Slice<I>, len: usize) -> Result<Error> {
    let mut previous = 0;
    for (i, start) in starts.to_vec()?.into_iter().map(I::lane_as_i128).enumerate() {
        let problem = if !(0..=len as i128).contains(&start) {
            format!("`values` has {}; a start must be from 0 to {len}", counted(len, "element"))
        } else if start < previous {
            format!("the one before it is {previous}; the starts must not decrease")
        } else {
            previous = start;
            continue;
        };
        return Ok(error!(Range, "`starts[{i}]` is {start}, but {problem}"));
    }
    Ok(error!(Argument, "`starts` changed during the call; let its writer finish first"))
}
