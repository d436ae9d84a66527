//! The shape of a launch, and the length of local memory.

use clinch::ErrorKind;
use pyo3::prelude::*;
use pyo3::types::PyInt;

use crate::error::refusal;

/// Evaluates `$work` with `$extent` as an array of as many sides as the slice `$sides` has.
macro_rules! with_extent {
    ($sides:expr, |$extent:ident| $work:expr) => {
        match $sides[..] {
            [x, y] => with_extent!(@ $extent = [x, y], $work),
            [x, y, z] => with_extent!(@ $extent = [x, y, z], $work),
            _ => with_extent!(@ $extent = $sides[0], $work),
        }
    };
    (@ $extent:ident = $value:expr, $work:expr) => {{
        let $extent = $value;
        $work
    }};
}

pub(crate) use with_extent;

/// Sides as Python writes them.
pub fn written(sides: &[usize]) -> String {
    let list = Vec::from_iter(sides.iter().map(usize::to_string)).join(", ");
    if sides.len() == 1 { list } else { format!("({list})") }
}

/// One to three sides.
fn sides(what: &str, given: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
    let sides = match given.len() {
        Ok(1..=3) => given.extract::<Vec<usize>>().ok(),
        Ok(_) => None,
        Err(_) => given.extract::<usize>().ok().map(|side| vec![side]),
    };
    sides.filter(|sides| (1..=3).contains(&sides.len())).ok_or_else(|| {
        let problem = format!("{what} is {}", brief(given));
        let fix = "give a whole number from 0 up, or a tuple of up to three with x first";
        refusal(given.py(), ErrorKind::Launch, &problem, fix)
    })
}

fn brief(given: &Bound<'_, PyAny>) -> String {
    let text = given.repr().map(|text| text.to_string()).ok().filter(|text| text.len() <= 40);
    text.unwrap_or_else(|| format!("of the type {}", given.get_type()))
}

/// What a kernel's first argument asks for.
#[inline]
pub fn shape_of(given: &Bound<'_, PyAny>) -> PyResult<clinch::Launch> {
    if let Some(size) = given.cast::<PyInt>().ok().and_then(|size| size.extract::<usize>().ok()) {
        return Ok(size.into());
    }
    if let Ok(launch) = given.cast::<Launch>() {
        return Ok(launch.get().inner);
    }
    let size = sides("the launch's size, which is a kernel's first argument,", given)?;
    Ok(with_extent!(size, |size| clinch::Launch::new(size)))
}

/// Exactly `size` work-items, in groups of `local`, with global ids from `offset`.
///
/// Each is a number, or a tuple of up to three with x first. With no `local`, clinch chooses it.
#[pyclass(frozen, module = "clinch")]
pub struct Launch {
    inner: clinch::Launch,
    sides: [Option<Vec<usize>>; 3],
}

impl Launch {
    fn of(size: Vec<usize>, local: Option<Vec<usize>>, offset: Option<Vec<usize>>) -> Self {
        let mut inner = with_extent!(size, |size| clinch::Launch::new(size));
        if let Some(local) = &local {
            inner = with_extent!(local, |local| inner.local(local));
        }
        if let Some(offset) = &offset {
            inner = with_extent!(offset, |offset| inner.offset(offset));
        }
        Self { inner, sides: [Some(size), local, offset] }
    }

    fn resized(
        given: &Bound<'_, PyAny>,
        local: &Bound<'_, PyAny>,
        resize: fn(usize, usize) -> Option<usize>,
    ) -> PyResult<Self> {
        let (mut size, local) = (sides("the size", given)?, sides("the local size", local)?);
        for (side, &local) in size.iter_mut().zip(&local) {
            *side = resize(*side, local.max(1)).ok_or_else(|| {
                let problem = "the size is more than 64 bits hold";
                refusal(given.py(), ErrorKind::Launch, problem, "launch fewer work-items")
            })?;
        }
        Ok(Self::of(size, Some(local), None))
    }
}

#[pymethods]
impl Launch {
    #[new]
    #[pyo3(signature = (size, local=None, offset=None))]
    fn new(
        size: &Bound<'_, PyAny>,
        local: Option<&Bound<'_, PyAny>>,
        offset: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        Ok(Self::of(
            sides("the size", size)?,
            local.map(|local| sides("the local size", local)).transpose()?,
            offset.map(|offset| sides("the offset", offset)).transpose()?,
        ))
    }

    /// Groups of `local`, as many as cover `items`. The kernel must skip those past its data.
    #[staticmethod]
    fn covering(items: &Bound<'_, PyAny>, local: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::resized(items, local, usize::checked_next_multiple_of)
    }

    /// `count` groups of `local` work-items.
    #[staticmethod]
    fn groups(count: &Bound<'_, PyAny>, local: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::resized(count, local, usize::checked_mul)
    }

    /// The number of work-groups in all, or None if there is no local size.
    #[getter]
    fn num_groups(&self) -> Option<usize> {
        self.inner.num_groups()
    }

    fn __repr__(&self) -> String {
        let parts = ["", ", local=", ", offset="].iter().zip(&self.sides);
        let parts =
            parts.filter_map(|(name, sides)| Some(format!("{name}{}", written(sides.as_ref()?))));
        format!("Launch({})", String::from_iter(parts))
    }
}

/// Local memory of `length` elements for each group, or with no length one for each work-item.
#[pyclass(frozen, module = "clinch")]
pub struct Local(pub Option<usize>);

#[pymethods]
impl Local {
    #[new]
    #[pyo3(signature = (length=None))]
    fn new(length: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let count = |given: &Bound<'_, PyAny>| {
            given.extract::<usize>().map_err(|_| {
                let problem = format!("the length of local memory is {}", brief(given));
                refusal(given.py(), ErrorKind::Argument, &problem, "give a number of elements")
            })
        };
        length.map(count).transpose().map(Self)
    }

    fn __repr__(&self) -> String {
        format!("Local({})", self.0.map(|length| length.to_string()).unwrap_or_default())
    }
}
