//! Images and samplers.

use clinch::dynamic::{self, Format, ImageKind, Shape};
use clinch::{Addressing, Coordinates, ErrorKind, Filter};
use pyo3::prelude::*;

use crate::array::Host;
use crate::device::{Device, Work};
use crate::error::refusal;
use crate::process::Handle;
use crate::types::Type;

const KINDS: [(ImageKind, &str); 5] = [
    (ImageKind::Image1d, "1d"),
    (ImageKind::Image1dArray, "1d_array"),
    (ImageKind::Image2d, "2d"),
    (ImageKind::Image2dArray, "2d_array"),
    (ImageKind::Image3d, "3d"),
];

pub fn kind_name(kind: ImageKind) -> &'static str {
    KINDS.iter().find(|(each, _)| *each == kind).map_or("", |(_, name)| name)
}

fn chosen<T: Copy>(py: Python<'_>, what: &str, name: &str, all: &[(T, &str)]) -> PyResult<T> {
    let found = all.iter().find(|(_, each)| *each == name).map(|(value, _)| *value);
    found.ok_or_else(|| {
        let names = Vec::from_iter(all.iter().map(|(_, name)| format!("{name:?}"))).join(", ");
        let (problem, fix) =
            (format!("there is no {what} {name:?}"), format!("use one of {names}"));
        refusal(py, ErrorKind::Argument, &problem, &fix)
    })
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Image {
    pub inner: Handle<dynamic::Image>,
    device: Py<Device>,
}

#[pymethods]
impl Image {
    /// `pixel` is a channel's type, the number of channels, and whether they are normalized.
    #[new]
    fn new(
        py: Python<'_>,
        device: Py<Device>,
        kind: &str,
        pixel: (PyRef<'_, Type>, usize, bool),
        size: Vec<usize>,
        host: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let (kind, host) = (chosen(py, "kind of image", kind, &KINDS)?, Host::new(host, false)?);
        let (channel, channels, is_normalized) = pixel;
        let Shape::Scalar(number) = channel.0.shape else {
            let problem = "an image's channels are plain numbers";
            return Err(refusal(py, ErrorKind::Argument, problem, "give them a dimension"));
        };
        let format = Format::new(number, channels);
        let (format, on) = (if is_normalized { format.normalized() } else { format }, device.get());
        let make = || dynamic::Image::new(&on.inner, kind, format, &size, Some(host.bytes()));
        Ok(Self { inner: Handle::new(on.run(py, Work::Wait, make)?), device })
    }

    fn read(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut host = Host::new(host, true)?;
        let bytes = host.bytes_mut();
        self.device.get().run(py, Work::Wait, || self.inner.read(bytes))
    }

    fn write(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let host = Host::new(host, false)?;
        self.device.get().run(py, Work::Wait, || self.inner.write(host.bytes()))
    }
}

#[pyclass(frozen, module = "clinch._native")]
pub struct Sampler(pub Handle<clinch::Sampler>);

#[pymethods]
impl Sampler {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        filter: &str,
        addressing: &str,
        normalized: bool,
    ) -> PyResult<Self> {
        let filters = [(Filter::Nearest, "nearest"), (Filter::Linear, "linear")];
        let addressings = [
            (Addressing::ClampToEdge, "clamp_to_edge"),
            (Addressing::ClampToBorder, "clamp"),
            (Addressing::Repeat, "repeat"),
            (Addressing::MirroredRepeat, "mirrored_repeat"),
            (Addressing::None, "none"),
        ];
        let filter = chosen(py, "filter", filter, &filters)?;
        let addressing = chosen(py, "addressing", addressing, &addressings)?;
        let coordinates = if normalized { Coordinates::Normalized } else { Coordinates::Pixels };
        device
            .aside(py, |device| clinch::Sampler::new(device, coordinates, addressing, filter))
            .map(|sampler| Self(Handle::new(sampler)))
    }
}
