//! Arrays on a device, and their transfers.

use clinch::dynamic;
use clinch::{ErrorKind, raw};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::device::{Device, Work};
use crate::error::{OrRaise, refusal};
use crate::process::Handle;
use crate::types::Type;

/// Host memory that Python can neither free nor resize while this lives.
pub struct Host(PyBuffer<u8>);

impl Host {
    pub fn new(object: &Bound<'_, PyAny>, is_written: bool) -> PyResult<Self> {
        let buffer = PyBuffer::get(object)?;
        if !buffer.is_c_contiguous() || (is_written && buffer.readonly()) {
            let problem = "the host's memory is strided or read-only";
            return Err(refusal(object.py(), ErrorKind::Argument, problem, "pass a copy"));
        }
        Ok(Self(buffer))
    }

    pub fn bytes(&self) -> &[u8] {
        match self.0.len_bytes() {
            0 => &[],
            // SAFETY: the buffer is contiguous and held. As in NumPy's own calls that release the
            // GIL, another thread can change the bytes, which are only copied.
            len => unsafe { std::slice::from_raw_parts(self.0.buf_ptr().cast(), len) },
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self.0.len_bytes() {
            len if len == 0 || self.0.readonly() => &mut [],
            // SAFETY: as above, and the buffer is writable.
            len => unsafe { std::slice::from_raw_parts_mut(self.0.buf_ptr().cast(), len) },
        }
    }
}

#[pyclass(frozen, subclass, module = "clinch._native")]
pub struct Array {
    /// Its bytes as elements of its dtype, then as other types that a kernel may declare, such as
    /// rows of four for a `float4`.
    readings: Handle<Vec<dynamic::Array>>,
    pub device: Py<Device>,
}

impl Array {
    fn of(inner: dynamic::Array, device: Py<Device>) -> Self {
        Self { readings: Handle::new(vec![inner]), device }
    }

    pub fn inner(&self) -> &dynamic::Array {
        &self.readings[0]
    }

    /// The reading that suits `wanted`.
    #[inline]
    pub fn reading(&self, wanted: &'static dynamic::Type) -> Option<&dynamic::Array> {
        let suits = |own: &dynamic::Type| std::ptr::eq(own, wanted) || own.stands_for(wanted);
        self.readings.iter().find(|array| suits(array.element()))
    }
}

fn byte() -> &'static dynamic::Type {
    dynamic::type_of::<u8>()
}

#[pymethods]
impl Array {
    /// The bytes of `memory` from `start` to `end`, as `element` or else one of `others`.
    #[new]
    fn new(
        py: Python<'_>,
        memory: &Self,
        start: usize,
        end: usize,
        element: &Type,
        others: Vec<PyRef<'_, Type>>,
    ) -> PyResult<Self> {
        let bytes =
            memory.inner().cast(byte()).and_then(|all| all.slice(start..end)).or_raise(py)?;
        let mut readings = vec![bytes.cast(element.0).or_raise(py)?];
        readings.extend(others.iter().filter_map(|other| bytes.cast(other.0).ok()));
        Ok(Self { readings: Handle::new(readings), device: memory.device.clone_ref(py) })
    }

    #[staticmethod]
    fn _zeroed(py: Python<'_>, device: Py<Device>, bytes: usize) -> PyResult<Self> {
        let on = device.get();
        let inner =
            on.run(py, Work::Enqueue, || dynamic::Array::zeroed(&on.inner, byte(), bytes))?;
        Ok(Self::of(inner, device))
    }

    #[staticmethod]
    fn _uploaded(py: Python<'_>, device: Py<Device>, host: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (on, host) = (device.get(), Host::new(host, false)?);
        let upload = || dynamic::Array::from_bytes(&on.inner, byte(), host.bytes());
        Ok(Self::of(on.run(py, Work::Wait, upload)?, device))
    }

    #[staticmethod]
    fn _adopt(py: Python<'_>, device: Py<Device>, mem: usize) -> PyResult<Self> {
        let inner = device.get().aside(py, |device| {
            // SAFETY: the package passes only the address of a PyOpenCL buffer that it holds. It
            // adopts each once, and PyOpenCL shares the device's queue.
            let buffer = unsafe { raw::adopt_buffer(device, mem as *mut _) }?;
            dynamic::Array::from_buffer(buffer, byte())
        })?;
        Ok(Self::of(inner, device))
    }

    /// The address of its `cl_mem`, which is then never reused, and its offset there in bytes.
    fn _lend(&self, py: Python<'_>) -> PyResult<(usize, usize)> {
        self.device.get().run(py, Work::Enqueue, || {
            let (queue, view) = (self.inner().device().queue(), self.inner().view());
            raw::with(&queue, |handles| {
                handles.read(&view).map(|lent| (lent.mem as usize, lent.offset))
            })
        })
    }

    fn _read(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let mut host = Host::new(host, true)?;
        let bytes = host.bytes_mut();
        self.device.get().run(py, Work::Wait, || self.inner().view().read(bytes))
    }

    fn _write(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let host = Host::new(host, false)?;
        self.device.get().run(py, Work::Wait, || self.inner().write(host.bytes()))
    }

    /// Repeats its first `done` bytes to its end.
    fn _repeat(&self, py: Python<'_>, mut done: usize) -> PyResult<()> {
        self.device.get().run(py, Work::Enqueue, || {
            // SAFETY: a copy relies on no byte's value.
            let mut all = unsafe { self.inner().view_mut() };
            while (1..all.len()).contains(&done) {
                let more = done.min(all.len() - done);
                let (filled, mut rest) = all.split_at_mut(done)?;
                rest.slice_mut(..more)?.copy_from(&*filled.slice(..more)?)?;
                done += more;
            }
            Ok(())
        })
    }

    fn _zero(&self, py: Python<'_>) -> PyResult<()> {
        self.device.get().run(py, Work::Enqueue, || self.inner().zero())
    }

    fn _copy_from(&self, py: Python<'_>, source: &Self) -> PyResult<()> {
        // SAFETY: a copy relies on no byte's value, and copes with an overlap.
        let copy = || unsafe { self.inner().view_mut() }.copy_from(&source.inner().view());
        if source.device.is(&self.device) {
            return self.device.get().run(py, Work::Enqueue, copy);
        }
        source.device.get().wait(py)?;
        self.device.get().run(py, Work::Wait, copy)
    }

    fn _suits(&self, wanted: &Type) -> bool {
        self.reading(wanted.0).is_some()
    }

    fn _overlaps(&self, other: &Self) -> bool {
        self.inner().overlaps(other.inner())
    }
}
