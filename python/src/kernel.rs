//! Launches. Device arrays and plain numbers are taken here; all else goes through Python first.

use clinch::dynamic::{self, Parameter, ParameterKind, PixelClass, Scalar, Shape};
use clinch::{Arg, View};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyString, PyTuple, PyType};

use crate::array::Array;
use crate::device::{Device, Work};
use crate::image::{Image, Sampler, kind_name};
use crate::process::Handle;
use crate::shape::{Local, shape_of};
use crate::types::Type;

type Given<'a, 'py> = Borrowed<'a, 'py, PyAny>;

#[pyclass(frozen, subclass, module = "clinch._native")]
pub struct Kernel {
    inner: Handle<clinch::Kernel>,
    device: Py<Device>,
    /// A bundle is one argument for several parameters.
    has_bundles: bool,
}

static FLOAT32: PyOnceLock<Py<PyType>> = PyOnceLock::new();

#[inline]
fn real(given: Given<'_, '_>) -> Option<f64> {
    if let Ok(real) = given.cast::<PyFloat>() {
        return Some(real.value());
    }
    // Others that convert may lose something, as a complex number does.
    match given.is_exact_instance(FLOAT32.import(given.py(), "numpy", "float32").ok()?) {
        true => given.extract().ok(),
        false => given.extract::<i64>().ok().map(|whole| whole as f64),
    }
}

/// A number as the parameter's type, if it plainly fits.
#[inline]
fn number(scalar: Scalar, given: Given<'_, '_>) -> Option<Arg<'static>> {
    let whole = || given.extract::<i64>().ok();
    Some(match scalar {
        Scalar::Char => i8::try_from(whole()?).ok()?.into(),
        Scalar::Uchar => u8::try_from(whole()?).ok()?.into(),
        Scalar::Short => i16::try_from(whole()?).ok()?.into(),
        Scalar::Ushort => u16::try_from(whole()?).ok()?.into(),
        Scalar::Int => i32::try_from(whole()?).ok()?.into(),
        Scalar::Uint => u32::try_from(whole()?).ok()?.into(),
        Scalar::Long => whole()?.into(),
        Scalar::Ulong => u64::try_from(whole()?).ok()?.into(),
        Scalar::Float => Some(real(given)? as f32).filter(|real| real.is_finite())?.into(),
        Scalar::Double => real(given)?.into(),
        _ => return None,
    })
}

/// An argument that needs no help from Python.
#[inline]
fn plain<'a>(parameter: &Parameter, given: Given<'a, '_>) -> Option<Arg<'a>> {
    let ty = parameter.ty();
    match (parameter.kind(), ty.shape) {
        (ParameterKind::Value, Shape::Scalar(scalar)) => number(scalar, given),
        (ParameterKind::Global | ParameterKind::Constant, _) => {
            Some(given.cast::<Array>().ok()?.get().reading(ty)?.arg())
        }
        (ParameterKind::Local, _) => Some(dynamic::local(ty, given.cast::<Local>().ok()?.get().0)),
        _ => None,
    }
}

/// An argument that Python has prepared. What does not suit is left for the launch to refuse.
fn prepared<'a>(parameter: &Parameter, given: &'a Bound<'_, PyAny>) -> PyResult<Arg<'a>> {
    Ok(if let Some(arg) = plain(parameter, given.as_borrowed()) {
        arg
    } else if let Ok(bytes) = given.cast::<PyBytes>() {
        dynamic::value(parameter.ty(), bytes.as_bytes())
    } else if let Ok(image) = given.cast::<Image>() {
        image.get().inner.arg()
    } else if let Ok(sampler) = given.cast::<Sampler>() {
        (&*sampler.get().0).into()
    } else if given.is_none() {
        Arg::from(View::<u8>::null()).untyped()
    } else {
        given.cast::<Array>()?.get().inner().arg()
    })
}

pub fn prepared_list<'a>(
    kernel: &clinch::Kernel,
    given: &'a [Bound<'_, PyAny>],
) -> PyResult<Vec<Arg<'a>>> {
    kernel.parameters().iter().zip(given).map(|(each, given)| prepared(each, given)).collect()
}

impl Kernel {
    pub fn of(inner: clinch::Kernel, device: Py<Device>) -> Self {
        let has_bundles = inner.parameters().iter().any(|each| each.name().contains(['.', '[']));
        Self { inner: Handle::new(inner), device, has_bundles }
    }

    #[inline]
    fn launch(&self, shape: &Bound<'_, PyAny>, args: &[Arg<'_>]) -> PyResult<()> {
        let (py, shape, device) = (shape.py(), shape_of(shape)?, self.device.get());
        match device.run(py, Work::Enqueue, || dynamic::enqueue(&self.inner, shape, args))? {
            true => device.finish(py),
            false => Ok(()),
        }
    }

    /// `None` if Python must look at the arguments, of which there is one for each parameter.
    #[inline]
    fn launch_if_plain<'a, 'py: 'a>(
        &self,
        shape: &Bound<'_, PyAny>,
        given: impl Iterator<Item = Given<'a, 'py>>,
    ) -> Option<PyResult<()>> {
        let parameters = self.inner.parameters();
        let mut args = Vec::with_capacity(parameters.len());
        for (parameter, given) in parameters.iter().zip(given) {
            args.push(plain(parameter, given)?);
        }
        Some(self.launch(shape, &args))
    }

    /// The values of `named` in the order of `parameters`, if it has exactly those.
    fn in_order<'py>(
        parameters: &[Parameter],
        named: &Bound<'py, PyDict>,
    ) -> Option<Vec<Bound<'py, PyAny>>> {
        let mut values = vec![None; parameters.len()];
        for (name, value) in named {
            let name = name.cast::<PyString>().ok()?.to_str().ok()?;
            values[parameters.iter().position(|each| each.name() == name)?] = Some(value);
        }
        values.into_iter().collect()
    }

    #[inline]
    fn call_plainly(
        &self,
        args: &Bound<'_, PyTuple>,
        named: Option<&Bound<'_, PyDict>>,
    ) -> Option<PyResult<()>> {
        let (parameters, mut positional) = (self.inner.parameters(), args.iter_borrowed());
        let shape = positional.next().filter(|_| !self.has_bundles)?;
        let named = match (parameters.get(positional.len()..)?, named) {
            ([], None) => Vec::new(),
            (rest, named) => Self::in_order(rest, named?)?,
        };
        self.launch_if_plain(&shape, positional.chain(named.iter().map(Bound::as_borrowed)))
    }
}

/// A name, a declaration, a kind, a type, whether it is written, and whether pixels are floats.
type Described<'a> = (&'a str, &'a str, &'static str, Type, bool, bool);

#[pymethods]
impl Kernel {
    #[new]
    fn new(py: Python<'_>, handle: &Self) -> Self {
        Self::of(clinch::Kernel::clone(&handle.inner), handle.device.clone_ref(py))
    }

    #[pyo3(signature = (*args, **named))]
    fn __call__(
        this: &Bound<'_, Self>,
        args: &Bound<'_, PyTuple>,
        named: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        this.get().call_plainly(args, named).unwrap_or_else(|| {
            this.call_method1(intern!(this.py(), "_convert_and_launch"), (args, named)).map(drop)
        })
    }

    /// False, with nothing done, if an argument needs preparing.
    fn _try_launch(&self, shape: &Bound<'_, PyAny>, given: &Bound<'_, PyTuple>) -> PyResult<bool> {
        self.launch_if_plain(shape, given.iter_borrowed()).transpose().map(|done| done.is_some())
    }

    fn _launch(&self, shape: &Bound<'_, PyAny>, given: Vec<Bound<'_, PyAny>>) -> PyResult<()> {
        self.launch(shape, &prepared_list(&self.inner, &given)?)
    }

    fn _comment(&self) -> &str {
        self.inner.doc()
    }

    fn _parameters(&self) -> Vec<Described<'_>> {
        let described = self.inner.parameters().iter().map(|each| {
            let kind = match each.kind() {
                ParameterKind::Global | ParameterKind::Constant => "array",
                ParameterKind::Local => "local",
                ParameterKind::Image(kind) => kind_name(kind),
                ParameterKind::Sampler => "sampler",
                _ => "value",
            };
            let has_floats = each.pixels() == Some(PixelClass::Float);
            (each.name(), each.declaration(), kind, Type(each.ty()), each.is_writable(), has_floats)
        });
        described.collect()
    }
}
