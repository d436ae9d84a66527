//! Scans, and the selection that is built on one.

use super::inputs::{NAMES, Table};
use super::job::{Job, Kernels, args, require_u32};
use super::scratch::{Scratch, Space};
use super::source::{File, Source, c_name};
use super::tuning::SCAN_POST_STRIDE;
use super::{Algorithms, Expr, Operator, Path};
use crate::error::error;
use crate::text::counted;
use crate::{Arg, Element, Result, Slice};

/// Whether an element's result includes the element.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Exclusive = 0,
    Inclusive = 1,
}

pub(super) fn scan<T: Element>(
    with: &Algorithms,
    input: &Slice<T>,
    output: &mut Slice<T>,
    operator: &Operator<T>,
    kind: Kind,
) -> Result<()> {
    let inputs = Table::new(&input)?;
    inputs.require_output(output)?;
    if input.is_empty() {
        return Ok(());
    }
    with.run(inputs.device, |job, scratch| match job.tuning.for_size(size_of::<T>()).path {
        Path::Nvidia => look_back(job, scratch, input, output, operator, kind),
        _ => without_waiting(job, &mut scratch.table, inputs, output, operator, kind),
    })
}

pub(super) fn scan_in_place<T: Element>(
    with: &Algorithms,
    values: &mut Slice<T>,
    operator: &Operator<T>,
    kind: Kind,
) -> Result<()> {
    let (input, mut output) = values.aliased();
    scan(with, &input, &mut output, operator, kind)
}

fn look_back<T: Element>(
    job: &Job<'_>,
    scratch: &mut Scratch,
    input: &Slice<T>,
    output: &mut Slice<T>,
    operator: &Operator<T>,
    kind: Kind,
) -> Result<()> {
    let size = size_of::<T>();
    let kernels = job.kernels(|tuning| {
        let files = [File::NvidiaWarp, File::NvidiaLookBack, File::NvidiaScan];
        let mut source = Source::new(tuning.look_back_scan(size), &files);
        source
            .operator(T::TYPE, &operator.expr)?
            .define("PACK", if 16usize.is_multiple_of(size) { 16 / size } else { 1 })
            .define("POST_STRIDE", SCAN_POST_STRIDE);
        Ok(source)
    })?;

    let tiles = kernels.tiling.chunks(input.len());
    let (posts, epoch) =
        scratch.scan_posts.reserve(job.device(), tiles.count * SCAN_POST_STRIDE)?;
    let tickets = scratch.counter.reserve(job.device(), 1)?;
    let (len, ahead) = (input.len() as u64, job.tuning.tiles_ahead());
    let args =
        args![input, output, len, operator.identity, kind as u32, posts, epoch, tickets, ahead];
    job.launch(&kernels, "scan_tiles", tiles.launch, &args)
}

/// Replaces a table of counts with their exclusive sum, as a step of another algorithm.
pub(super) fn counts_to_starts(
    job: &Job<'_>,
    totals: &mut Space,
    table: &mut Slice<u32>,
) -> Result<()> {
    let (counts, mut starts) = table.aliased();
    without_waiting(
        job,
        totals,
        Table::new(&counts)?,
        &mut starts,
        &Operator::sum(),
        Kind::Exclusive,
    )
}

fn without_waiting<T: Element>(
    job: &Job<'_>,
    table: &mut Space,
    inputs: Table<'_>,
    output: &mut Slice<T>,
    operator: &Operator<T>,
    kind: Kind,
) -> Result<()> {
    let scan = ThreeLaunches::new(job, inputs, &"a".into(), operator, File::EmitScan, &[])?;
    scan.enqueue(job, table, args![output, kind as u32])
}

/// The scan that `kernels/scan_totals.cl` describes.
struct ThreeLaunches<'a, T> {
    kernels: Kernels,
    inputs: Table<'a>,
    identity: T,
}

impl<'a, T: Element> ThreeLaunches<'a, T> {
    fn new(
        job: &Job<'_>,
        inputs: Table<'a>,
        map: &Expr,
        operator: &Operator<T>,
        emit: File,
        emit_macros: &[(&str, &str)],
    ) -> Result<Self> {
        let shape = if job.tuning.path == Path::Cpu { File::CpuScan } else { File::PortableScan };
        let kernels = job.kernels(|tuning| {
            let files = [emit, File::Pairwise, File::ScanTotals, shape];
            let mut source = Source::new(tuning.scan(size_of::<T>()), &files);
            source.operator(T::TYPE, &operator.expr)?.items(&inputs.columns(), T::TYPE, map)?;
            source.read_once(tuning.device);
            for (head, body) in emit_macros {
                source.define(head, body);
            }
            Ok(source)
        })?;
        Ok(Self { kernels, inputs, identity: operator.identity })
    }

    fn enqueue<const N: usize>(
        self,
        job: &Job<'_>,
        table: &mut Space,
        outputs: [Arg<'_>; N],
    ) -> Result<()> {
        let Self { kernels, inputs, identity } = self;
        let tiling = kernels.tiling;
        let (len, chunks) = (inputs.len as u64, tiling.chunks(inputs.len));
        let mut totals = table.reserve::<T>(job.device(), chunks.count)?;
        let mut totals = totals.cast_mut::<T>()?;
        if chunks.count > 1 {
            let rest = args![len, chunks.len, identity, &mut *totals];
            job.launch(&kernels, "total_chunks", chunks.launch, &inputs.args_with(rest))?;
            let args = args![&mut *totals, chunks.count as u32, identity];
            job.launch(&kernels, "scan_totals", tiling.one_group(), &args)?;
        }
        let mut args = inputs.args_with(args![len, chunks.len, identity, &*totals]);
        args.extend(outputs.map(|arg| -> Arg<'_> { arg }));
        job.launch(&kernels, "scan_chunks", chunks.launch, &args)
    }
}

/// Copies the first input's elements where `predicate` holds.
pub(super) fn select<T: Element>(
    with: &Algorithms,
    inputs: Table<'_>,
    output: &mut Slice<T>,
    predicate: Expr,
) -> Result<usize> {
    let first = inputs.columns().swap_remove(0);
    if first.array.is_none()
        || (first.element.name, first.element.size) != (T::TYPE.name, T::TYPE.size)
    {
        let kind = if first.array.is_some() { "an array of" } else { "a single" };
        return Err(error!(
            Argument,
            "input `{}` is {kind} `{}`, but the output holds `{}`; \
             put the array to copy from first",
            NAMES[0],
            first.element,
            T::TYPE
        ));
    }
    compact(with, inputs, output, predicate, "input_a[i]")
}

pub(super) fn select_indices(
    with: &Algorithms,
    inputs: Table<'_>,
    output: &mut Slice<u32>,
    predicate: Expr,
) -> Result<usize> {
    require_u32(inputs.len)?;
    compact(with, inputs, output, predicate, "(uint)(i)")
}

/// Stores `chosen` for each `i` where `predicate` holds, and gives their number.
fn compact<T: Element>(
    with: &Algorithms,
    inputs: Table<'_>,
    output: &mut Slice<T>,
    predicate: Expr,
    chosen: &str,
) -> Result<usize> {
    inputs.require_apart("the output", output)?;
    if inputs.len == 0 {
        return Ok(0);
    }
    let room = output.len();
    let one_if_met = Expr { text: format!("(\n{}\n) ? 1 : 0", predicate.text), ..predicate };
    let matches = with.run(inputs.device, |job, scratch| {
        let scan = ThreeLaunches::new(
            job,
            inputs,
            &one_if_met,
            &Operator::<u64>::sum(),
            File::EmitSelect,
            &[("RESULT", c_name(T::TYPE)?), ("CHOSEN(i)", chosen)],
        )?;
        let mut matches = scratch.result.reserve::<u64>(job.device(), 1)?;
        let mut matches = matches.cast_mut::<u64>()?;
        scan.enqueue(job, &mut scratch.table, args![output, room as u64, &mut *matches])?;
        job.read(&matches)
    })? as usize;
    if matches > room {
        return Err(error!(
            Range,
            "the predicate holds for {}, but the output has room for {room}; make it longer",
            counted(matches, "element")
        ));
    }
    Ok(matches)
}
