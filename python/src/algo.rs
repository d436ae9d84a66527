//! The library's algorithms, chosen by an array's element type.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use clinch::algo::{self, Index, Key, Number, Scalar};
use clinch::bytemuck::Pod;
use clinch::dynamic::type_of;
use clinch::{ErrorKind, Result, Slice};
use pyo3::prelude::*;

use crate::array::Array;
use crate::device::Work;
use crate::error::refusal;

/// Evaluates `$work` with `$alias` as the Rust type of the array's elements.
macro_rules! typed {
    ($py:ident, $array:ident: number $($rest:tt)+) => {
        typed!($py, $array: [i8 u8 i16 u16 i32 u32 i64 u64 f32 f64] $($rest)+)
    };
    // A signed sum has the bits of the unsigned one.
    ($py:ident, $array:ident: summand $($rest:tt)+) => {
        typed!($py, $array: [u8 u16 u32 u64 f32 f64] $($rest)+)
    };
    ($py:ident, $array:ident: key $($rest:tt)+) => {
        typed!($py, $array: [i32 u32 i64 u64 f32 f64] $($rest)+)
    };
    ($py:ident, $array:ident: index $($rest:tt)+) => {
        typed!($py, $array: [i32 u32 i64 u64] $($rest)+)
    };
    ($py:ident, $array:ident: [$($type:ty)+] as $alias:ident => $work:expr) => {
        $(if $array.inner().element().stands_for(type_of::<$type>()) {
            type $alias = $type;
            $work
        } else)+ {
            let problem = format!("`{}` has elements that this call does not take", stringify!($array));
            Err(refusal($py, ErrorKind::Argument, &problem, "convert it"))
        }
    };
}

/// Runs `$call` with each array as a typed slice. The outputs must not overlap anything.
macro_rules! call {
    ($py:ident, $work:ident, [$($input:ident),*], [$first:ident $(, $output:ident)*] => $call:expr) => {{
        require_apart($py, &[$($input),*], &[$first $(, $output)*])?;
        $first.device.get().run($py, Work::$work, || {
            $(let $input = $input.inner().view(); let $input = &*$input.cast()?;)*
            call!(@writable $first $($output)*);
            $call
        })
    }};
    (@writable $($output:ident)+) => {$(
        // SAFETY: no other array of the call overlaps it, and a call that reads its data twice to
        // find where to write runs alone on its device.
        let mut $output = unsafe { $output.inner().view_mut() };
        let $output = &mut *$output.cast_mut()?;
    )+};
}

fn require_apart(py: Python<'_>, inputs: &[&Array], outputs: &[&Array]) -> PyResult<()> {
    let clashes = |(place, output): (usize, &&Array)| {
        inputs.iter().chain(&outputs[..place]).any(|other| other.inner().overlaps(output.inner()))
    };
    if outputs.iter().enumerate().any(clashes) {
        let problem = "an array that the call writes overlaps another of its arrays";
        return Err(refusal(py, ErrorKind::Argument, problem, "give it memory of its own"));
    }
    Ok(())
}

fn reduce_into<T: Number>(name: &str, values: &Slice<T>, result: &mut Slice<T>) -> Result<()> {
    match name {
        "min" => algo::min_into(values, result),
        "max" => algo::max_into(values, result),
        _ => algo::sum_into(values, result),
    }
}

#[pyfunction]
fn reduce(py: Python<'_>, name: &str, values: &Array, result: &Array) -> PyResult<()> {
    typed!(py, values: number as T => {
        call!(py, Enqueue, [values], [result] => reduce_into::<T>(name, values, result))
    })
}

#[pyfunction]
fn position(py: Python<'_>, is_greatest: bool, values: &Array, result: &Array) -> PyResult<()> {
    typed!(py, values: number as T => call!(py, Enqueue, [values], [result] => match is_greatest {
        true => algo::argmax_into::<T>(values, result),
        false => algo::argmin_into::<T>(values, result),
    }))
}

#[pyfunction]
fn dot(py: Python<'_>, a: &Array, b: &Array, result: &Array) -> PyResult<()> {
    typed!(py, a: summand as T => {
        call!(py, Enqueue, [a, b], [result] => algo::dot_into::<T>(a, b, result))
    })
}

/// With no `input` it works in place.
#[pyfunction]
fn running_sum(
    py: Python<'_>,
    inclusive: bool,
    input: Option<&Array>,
    out: &Array,
) -> PyResult<()> {
    typed!(py, out: summand as T => match input {
        Some(input) => call!(py, Enqueue, [input], [out] => match inclusive {
            true => algo::inclusive_sum::<T>(input, out),
            false => algo::exclusive_sum::<T>(input, out),
        }),
        None => call!(py, Enqueue, [], [out] => match inclusive {
            true => algo::inclusive_sum_in_place::<T>(out),
            false => algo::exclusive_sum_in_place::<T>(out),
        }),
    })
}

fn sort_as<K: Key>(
    py: Python<'_>,
    keys: &Array,
    values: Option<&Array>,
    bits: Range<u32>,
) -> PyResult<()> {
    match values {
        None => call!(py, Exclusive, [], [keys] => algo::sort_bits::<K>(keys, bits)),
        Some(values) => typed!(py, values: [u8 u16 u32 u64] as V => {
            call!(py, Exclusive, [], [keys, values] => algo::sort_by_key_bits::<K, V>(keys, values, bits))
        }),
    }
}

#[pyfunction]
fn sort(py: Python<'_>, keys: &Array, values: Option<&Array>, bits: (u32, u32)) -> PyResult<()> {
    typed!(py, keys: key as K => sort_as::<K>(py, keys, values, bits.0..bits.1))
}

fn gather_as<T: Pod>(py: Python<'_>, source: &Array, indices: &Array, out: &Array) -> PyResult<()> {
    typed!(py, indices: index as I => {
        call!(py, Wait, [source, indices], [out] => algo::gather::<T, I>(source, indices, out))
    })
}

#[pyfunction]
fn gather(py: Python<'_>, source: &Array, indices: &Array, out: &Array) -> PyResult<()> {
    typed!(py, source: [u8 u16 u32 u64] as T => gather_as::<T>(py, source, indices, out))
}

#[pyfunction]
fn select_nonzero(py: Python<'_>, flags: &Array, out: &Array) -> PyResult<usize> {
    call!(py, ExclusiveWait, [flags], [out] => {
        let flags: &Slice<u8> = flags;
        // SAFETY: the predicate is defined for every byte.
        unsafe { algo::select_indices(flags, out, "a") }
    })
}

#[pyfunction]
fn histogram(
    py: Python<'_>,
    values: &Array,
    first: &Bound<'_, PyAny>,
    last: &Bound<'_, PyAny>,
    counts: &Array,
) -> PyResult<()> {
    typed!(py, values: number as T => {
        let range = first.extract::<T>()?..=last.extract()?;
        call!(py, Enqueue, [values], [counts] => algo::histogram::<T>(values, range, counts))
    })
}

/// Keys are equal if their bits are, so their width is all that matters.
#[pyfunction]
fn sum_by_key(
    py: Python<'_>,
    keys: &Array,
    values: &Array,
    unique: &Array,
    sums: &Array,
) -> PyResult<usize> {
    fn with_keys<K: Scalar>(py: Python<'_>, arrays: [&Array; 4]) -> PyResult<usize> {
        let [keys, values, unique, sums] = arrays;
        typed!(py, values: summand as T => call!(py, ExclusiveWait, [keys, values], [unique, sums] => {
            algo::sum_by_key::<K, T>(keys, values, unique, sums)
        }))
    }
    typed!(py, keys: [u8 u16 u32 u64] as K => with_keys::<K>(py, [keys, values, unique, sums]))
}

#[pyfunction]
fn segmented_sum(py: Python<'_>, values: &Array, starts: &Array, sums: &Array) -> PyResult<()> {
    fn with_starts<I: Index>(py: Python<'_>, arrays: [&Array; 3]) -> PyResult<()> {
        let [values, starts, sums] = arrays;
        typed!(py, values: summand as T => call!(py, ExclusiveWait, [values, starts], [sums] => {
            algo::segmented_sum::<T, I>(values, starts, sums)
        }))
    }
    typed!(py, starts: index as I => with_starts::<I>(py, [values, starts, sums]))
}

#[pyclass(frozen, module = "clinch._native")]
struct Random(Mutex<algo::Random>);

#[pymethods]
impl Random {
    #[new]
    fn new(seed: u64, stream: u64) -> Self {
        Self(Mutex::new(algo::Random::new(seed).stream(stream)))
    }

    fn draw(&self, py: Python<'_>, distribution: &str, out: &Array) -> PyResult<()> {
        let random = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if distribution == "bits" {
            return call!(py, Enqueue, [], [out] => random().bits(out));
        }
        typed!(py, out: [f32 f64] as T => call!(py, Enqueue, [], [out] => match distribution {
            "normal" => random().normal::<T>(out),
            _ => random().uniform::<T>(out),
        }))
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    macro_rules! functions {
        ($($name:ident)+) => { $(module.add_function(wrap_pyfunction!($name, module)?)?;)+ };
    }
    functions!(reduce position dot running_sum sort gather select_nonzero histogram);
    functions!(sum_by_key segmented_sum);
    module.add_class::<Random>()
}
