//! Maps and gathers.

use std::cmp::Ordering;

use bytemuck::Pod;

use super::inputs::Table;
use super::job::{args, require_len};
use super::reduce::Reduction;
use super::source::{File, Source, c_name};
use super::{Algorithms, Expr, Index};
use crate::error::error;
use crate::text::counted;
use crate::{Element, Error, Result, Slice};

pub(super) fn map<T: Element>(
    with: &Algorithms,
    inputs: Table<'_>,
    output: &mut Slice<T>,
    expr: &Expr,
) -> Result<()> {
    inputs.require_output(output)?;
    if inputs.len == 0 {
        return Ok(());
    }
    with.run(inputs.device, |job, _| {
        let kernels = job.kernels(|tuning| {
            let mut source = Source::new(tuning.map(size_of::<T>()), &[File::Map]);
            source.items(&inputs.columns(), T::TYPE, expr)?.define("T", c_name(T::TYPE)?);
            Ok(source)
        })?;
        let chunks = kernels.tiling.chunks(inputs.len);
        let args = inputs.args_with(args![inputs.len as u64, chunks.len, output]);
        job.launch(&kernels, "map_chunks", chunks.launch, &args)
    })
}

/// Evaluates `$work` with `$word` as the widest type, up to `$widest`, of which a `$element` is a
/// whole and aligned number. So a kernel that only moves elements need not know their type.
macro_rules! in_words {
    ($element:ty, up to $widest:ty, |$word:ident| $work:expr) => {
        match align_of::<$element>() {
            1 => in_words!(@as $word = u8, $work),
            2 => in_words!(@as $word = u16, $work),
            4 => in_words!(@as $word = u32, $work),
            8 => in_words!(@as $word = u64, $work),
            _ => in_words!(@as $word = $widest, $work),
        }
    };
    (@as $word:ident = $type:ty, $work:expr) => {{
        type $word = $type;
        $work
    }};
}
pub(super) use in_words;

pub(super) fn gather<T: Pod, I: Index>(
    with: &Algorithms,
    source: &Slice<T>,
    indices: &Slice<I>,
    output: &mut Slice<T>,
) -> Result<()> {
    let inputs = Table::new(&indices)?;
    require_len(("the output", output.len()), ("`indices`", indices.len()))?;
    inputs.require_apart("the output", output)?;
    inputs.require_beside("the source", source)?;
    if source.region().overlaps(output.region()) {
        return Err(super::inputs::overlap());
    }
    if indices.is_empty() {
        return Ok(());
    }
    let sources = source.len();
    let has_strayed = in_words!(T, up to crate::types::Uint4, |Word| {
        gather_words::<Word, I>(with, &*source.cast()?, sources, indices, &mut *output.cast_mut()?)?
    });
    if has_strayed { Err(stray_index(with, indices, sources)?) } else { Ok(()) }
}

/// Gives whether an index was out of range.
fn gather_words<W: Element, I: Index>(
    with: &Algorithms,
    source: &Slice<W>,
    sources: usize,
    indices: &Slice<I>,
    output: &mut Slice<W>,
) -> Result<bool> {
    with.run(indices.device(), |job, scratch| {
        let kernels = job.kernels(|tuning| {
            let mut text = Source::new(tuning.gather(), &[File::Gather]);
            text.define("INDEX", I::TYPE.name)
                .define("WORD", W::TYPE.name)
                .define("WORDS", output.len() / indices.len());
            Ok(text)
        })?;
        let (len, chunks) = (indices.len() as u64, kernels.tiling.chunks(indices.len()));
        let strayed = scratch.counter.reserve(job.device(), 1)?;
        let args = args![source, sources as u64, indices, len, chunks.len, output, &mut *strayed];
        job.launch(&kernels, "gather_chunks", chunks.launch, &args)?;
        job.take_flag(strayed)
    })
}

/// The error for the index that is furthest out of range.
#[cold]
fn stray_index<I: Index>(with: &Algorithms, indices: &Slice<I>, sources: usize) -> Result<Error> {
    let extreme = |end| -> Result<(u64, I)> {
        let position =
            Reduction::position::<I>(end).to_host_or_empty(with, Table::new(&indices)?)?;
        Ok((position, indices.get(position as usize)?))
    };
    let least = extreme(Ordering::Less)?;
    let (position, index) =
        if I::lane_as_i128(least.1) < 0 { least } else { extreme(Ordering::Greater)? };
    Ok(error!(
        Range,
        "`indices[{position}]` is {index:?}, but the source has {}; the output is unchanged \
         wherever an index is out of range",
        counted(sources, "element")
    ))
}
