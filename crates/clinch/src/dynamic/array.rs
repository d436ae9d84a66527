//! Buffers whose element type is known only at run time.

use std::fmt;
use std::ops::{Range, RangeBounds};
use std::sync::Arc;

use super::Type;
use crate::error::error;
use crate::memory::{Region, element_range};
use crate::text::counted;
use crate::{Arg, Buffer, Device, Result, View, ViewMut};

/// Elements on a device, of a type that is known only at run time.
///
/// It is a handle, as arrays are in languages with no borrow checker: clones and slices share the
/// memory, keep it alive, and may write it. Work on it runs in the order in which it was enqueued.
#[derive(Clone)]
pub struct Array {
    buffer: Arc<Buffer<u8>>,
    bytes: Range<usize>,
    element: &'static Type,
}

impl Array {
    /// `len` elements whose bytes are all zero.
    pub fn zeroed(device: &Device, element: &'static Type, len: usize) -> Result<Self> {
        let bytes = len.checked_mul(element.size).ok_or_else(|| {
            error!(OutOfMemory, "{len} elements of `{element}` are more bytes than any device has")
        })?;
        Self::from_buffer(Buffer::zeroed(device, bytes)?, element)
    }

    /// A copy of whole elements, laid out as the device has them.
    pub fn from_bytes(device: &Device, element: &'static Type, bytes: &[u8]) -> Result<Self> {
        Self::from_buffer(Buffer::from_slice(device, bytes)?, element)
    }

    /// Takes over a buffer of whole elements, such as one from [`raw`](crate::raw).
    pub fn from_buffer(buffer: Buffer<u8>, element: &'static Type) -> Result<Self> {
        let bytes = 0..buffer.len();
        Self { buffer: Arc::new(buffer), bytes, element }.cast(element)
    }

    /// The same bytes as elements of another type.
    pub fn cast(&self, element: &'static Type) -> Result<Self> {
        if element.size == 0 || !self.bytes.len().is_multiple_of(element.size) {
            return Err(error!(
                Range,
                "{} are not a whole number of `{element}`, which takes {}",
                counted(self.bytes.len(), "byte"),
                element.size
            ));
        }
        Ok(Self { element, ..self.clone() })
    }

    /// The elements of `range`, with no copy.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        let Range { start, end } = element_range(range, self.len())?;
        let [start, end] = [start, end].map(|index| self.bytes.start + index * self.element.size);
        Ok(Self { bytes: start..end, ..self.clone() })
    }

    /// The type of its elements.
    pub fn element(&self) -> &'static Type {
        self.element
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.element.size
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    /// Whether it has a byte in common with `other`.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.region().overlaps(other.region())
    }

    /// Copies its bytes to a new vector.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.view().to_vec()
    }

    /// Replaces its bytes with as many.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        ViewMut::new(self.region()).write(bytes)
    }

    /// Sets every byte to zero.
    pub fn zero(&self) -> Result<()> {
        ViewMut::new(self.region()).fill(0u8)
    }

    /// It as a kernel's argument. A launch refuses an overlap only for a `restrict` parameter.
    #[inline]
    pub fn arg(&self) -> Arg<'_> {
        Arg::buffer(self.region(), true).typed(self.element)
    }

    /// Its bytes, for the typed API. [`cast`](crate::Slice::cast) gives them a Rust type.
    pub fn view(&self) -> View<'_, u8> {
        View::new(self.region())
    }

    /// As [`view`](Self::view), for writing.
    ///
    /// # Safety
    /// While the view is in use, nothing else may write these bytes, or rely on their not changing:
    /// the functions of [`algo`](crate::algo) read their data more than once.
    pub unsafe fn view_mut(&self) -> ViewMut<'_, u8> {
        ViewMut::new(self.region())
    }

    #[inline]
    fn region(&self) -> Region<'_> {
        Region { aliased: true, ..self.buffer.region().part(self.bytes.start, self.bytes.len()) }
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Array")
            .field("element", &self.element.to_string())
            .field("len", &self.len())
            .field("device", self.device())
            .finish()
    }
}
