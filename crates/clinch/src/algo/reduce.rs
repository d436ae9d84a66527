//! Reductions.

use std::cmp::Ordering;

use super::inputs::Table;
use super::job::{Job, Name, args, require_len};
use super::number::{rank, splat, wrapping};
use super::scratch::{Space, Zeros};
use super::source::{File, Source, c_name};
use super::tuning::Tuning;
use super::{Algorithms, Expr, Number, Operator, Path, Scalar};
use crate::types::Ulong2;
use crate::{Element, Result, Slice};

/// Maps each row of the inputs to a `T`, combines those, and finishes the total as an `R`.
pub(super) struct Reduction<T, R = T> {
    /// `None` if it has code of the user's.
    name: Option<Name>,
    map: Expr,
    operator: Operator<T>,
    /// In terms of `total`.
    finish: &'static str,
    /// The result for no elements.
    pub empty: R,
}

impl<T: Element> Reduction<T> {
    pub fn new(map: Expr, operator: Operator<T>) -> Self {
        Self { name: None, map, empty: operator.identity, operator, finish: "total" }
    }

    fn named(self, operation: &'static str) -> Self {
        Self { name: Some((operation, T::TYPE.name)), ..self }
    }
}

impl<T: Number> Reduction<T> {
    pub fn sum() -> Self {
        Self { empty: T::zeroed(), ..Self::new("a".into(), Operator::signed_sum()) }.named("sum")
    }

    pub fn dot() -> Self {
        Self { map: wrapping::<T>('*').into(), ..Self::sum() }.named("dot")
    }

    pub fn extreme(end: Ordering) -> Self {
        let mut reduction = Self::new("a".into(), Operator::extreme(end));
        // So that nothing but NaNs gives NaN, and not an infinity that was never there.
        reduction.operator.identity = T::NAN.map_or(reduction.empty, splat);
        reduction.named(if end.is_lt() { "min" } else { "max" })
    }
}

impl Reduction<Ulong2, u64> {
    /// The first position of the extreme: the least pair of a rank and a position.
    pub fn position<T: Scalar>(end: Ordering) -> Self {
        let lesser = "b.x < a.x || (b.x == a.x && b.y < a.y) ? b : a";
        Self {
            name: Some((if end.is_lt() { "argmin" } else { "argmax" }, T::TYPE.name)),
            map: format!("(ulong2)({}, i)", rank::<T>(end)).into(),
            operator: Operator::new(lesser, Ulong2::splat(u64::MAX)),
            finish: "total.y",
            empty: u64::MAX,
        }
    }
}

impl<T: Element, R: Element> Reduction<T, R> {
    /// The result, or `None` for no elements.
    pub fn to_host(&self, with: &Algorithms, inputs: Table<'_>) -> Result<Option<R>> {
        if inputs.len == 0 {
            return Ok(None);
        }
        with.run(inputs.device, |job, scratch| {
            let mut result = scratch.result.reserve::<R>(job.device(), 1)?;
            let mut result = result.cast_mut()?;
            self.enqueue(job, &mut scratch.table, &mut scratch.counter, inputs, &mut result)?;
            job.read(&result).map(Some)
        })
    }

    pub fn to_host_or_empty(&self, with: &Algorithms, inputs: Table<'_>) -> Result<R> {
        Ok(self.to_host(with, inputs)?.unwrap_or(self.empty))
    }

    pub fn to_device(
        &self,
        with: &Algorithms,
        inputs: Table<'_>,
        result: &mut Slice<R>,
    ) -> Result<()> {
        require_len(("the result", result.len()), ("a reduction's", 1))?;
        inputs.require_beside("the result", result)?;
        if inputs.len == 0 {
            return with.fill(result, self.empty);
        }
        with.run(inputs.device, |job, scratch| {
            self.enqueue(job, &mut scratch.table, &mut scratch.counter, inputs, result)
        })
    }

    fn enqueue(
        &self,
        job: &Job<'_>,
        table: &mut Space,
        counter: &mut Zeros,
        inputs: Table<'_>,
        result: &mut Slice<R>,
    ) -> Result<()> {
        let path = job.tuning.for_size(size_of::<T>()).path;
        let is_nvidia = path == Path::Nvidia;
        let source = |tuning: Tuning<'_>| {
            let files: &[File] = match path {
                Path::Cpu => &[File::Pairwise, File::CpuReduce, File::Reduce],
                Path::Portable => &[File::Pairwise, File::PortableReduce, File::Reduce],
                Path::Nvidia => {
                    &[File::NvidiaWarp, File::Pairwise, File::PortableReduce, File::Reduce]
                }
            };
            let mut source = Source::new(Tuning { path, ..tuning }.reduce(size_of::<T>()), files);
            source
                .operator(T::TYPE, &self.operator.expr)?
                .items(&inputs.columns(), T::TYPE, &self.map)?
                .define("RESULT", c_name(R::TYPE)?)
                .define("FINISH(total)", self.finish)
                .define("NVIDIA", u8::from(is_nvidia));
            Ok(source)
        };
        let kernels = match self.name {
            Some(name) => job.named_kernels(name, source)?,
            None => job.kernels(source)?,
        };

        let (chunks, identity) = (kernels.tiling.chunks(inputs.len), self.operator.identity);
        if inputs.len <= kernels.tiling.tile() {
            let args = inputs.args_with(args![inputs.len as u32, identity, result]);
            return job.launch(&kernels, "reduce_tile", chunks.launch, &args);
        }
        let mut partials = table.reserve::<T>(job.device(), chunks.count)?;
        let mut partials = partials.cast_mut::<T>()?;
        let finished = counter.reserve(job.device(), 1)?;
        let rest =
            args![inputs.len as u64, chunks.len, identity, &mut *partials, &mut *result, finished];
        job.launch(&kernels, "reduce_chunks", chunks.launch, &inputs.args_with(rest))?;
        if chunks.count == 1 || is_nvidia {
            return Ok(());
        }
        let args = args![&*partials, chunks.count as u32, identity, result];
        job.launch(&kernels, "reduce_partials", kernels.tiling.one_group(), &args)
    }
}
