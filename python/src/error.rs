//! The library's errors as `clinch.Error`, with each fix in Python's terms.

use clinch::dynamic::{Fix, ParameterKind};
use clinch::{Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::types::use_elements;

pub trait OrRaise<T> {
    fn or_raise(self, py: Python<'_>) -> PyResult<T>;
}

impl<T> OrRaise<T> for clinch::Result<T> {
    #[inline]
    fn or_raise(self, py: Python<'_>) -> PyResult<T> {
        self.map_err(|error| translate(py, &error).unwrap_or_else(|failure| failure))
    }
}

/// An error that the library has not seen.
#[cold]
pub fn refusal(py: Python<'_>, kind: ErrorKind, problem: &str, fix: &str) -> PyErr {
    let fields = PyDict::new(py);
    (fields.set_item("fix", fix))
        .and_then(|()| exception(kind, format!("{problem}; {fix}"), &fields))
        .unwrap_or_else(|failure| failure)
}

#[cold]
pub fn translate(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let (fields, details) = (PyDict::new(py), error.details());
    let work_item = Some(&details.work_item).filter(|ids| !ids.is_empty());
    fields.set_item("fix", error.fix().map(|fix| word(fix).unwrap_or_else(|| fix.to_string())))?;
    fields.set_item("status", error.status())?;
    fields.set_item("kernel", &details.kernel)?;
    fields.set_item("parameter", &details.parameter)?;
    fields.set_item("length", details.length)?;
    fields.set_item("needed", details.needed)?;
    fields.set_item("index", details.index)?;
    fields.set_item("work_item", work_item.map(|ids| PyTuple::new(py, ids)).transpose()?)?;
    fields.set_item("file", details.file.as_ref().map(|path| path.as_os_str()))?;
    fields.set_item("line", details.line)?;
    fields.set_item("check", &details.check)?;
    exception(error.kind(), message(error), &fields)
}

pub fn message(error: &Error) -> String {
    error.message_with(word)
}

fn exception(kind: ErrorKind, message: String, fields: &Bound<'_, PyDict>) -> PyResult<PyErr> {
    let mut name = String::new();
    for letter in format!("{kind:?}").chars() {
        name.extend((letter.is_uppercase() && !name.is_empty()).then_some('_'));
        name.push(letter.to_ascii_lowercase());
    }
    let class = fields.py().import("clinch._errors")?.getattr("Error")?;
    Ok(PyErr::from_value(class.call((message, name), Some(fields))?))
}

/// `None` where the fix's own words will do.
fn word(fix: &Fix) -> Option<String> {
    Some(match fix {
        Fix::Pass { kind, .. } => match kind {
            ParameterKind::Global | ParameterKind::Constant => {
                "pass a `clinch.Array` or a NumPy array"
            }
            ParameterKind::Local => "pass `clinch.Local(length)`",
            ParameterKind::Image(_) => "pass a `clinch.Image` or a NumPy array",
            ParameterKind::Sampler => "pass a `clinch.Sampler`",
            _ => return None,
        }
        .to_owned(),
        Fix::UseElements(ty) => use_elements(ty),
        Fix::PassImage(kind) => {
            format!("make the image with `kind=\"{}\"`", crate::image::kind_name(*kind))
        }
        Fix::MoveToDevice => {
            "make it there with `device=`, or bring it over with `copy(device)`".to_owned()
        }
        Fix::AvoidConstant { .. } => {
            format!("{fix}, or load with `allow_large_constants=True` if this driver copes")
        }
        Fix::RoundUp { global, local, is_required, .. } => format!(
            "{}, if the kernel skips the work-items past its data, round up with \
             `clinch.Launch.covering({}, {})`",
            if *is_required { "launch a multiple of it, or" } else { "Or" },
            crate::shape::written(global),
            crate::shape::written(local)
        ),
        Fix::NameLocalSize => "name one with `clinch.Launch(size, local=…)`".to_owned(),
        Fix::RunUnchecked => "Or run it as written, by loading it with `checked=False`".to_owned(),
        Fix::FreeMemory => {
            "Delete arrays that are no longer needed, or work in smaller pieces".to_owned()
        }
        _ => return None,
    })
}
