//! Arrays that the host and the device both use.

use std::ops::{Range, RangeBounds};
use std::ptr::NonNull;

use bytemuck::Pod;

use super::mirror::{Mirror, Towards};
use super::slice::holds_slice;
use super::{Allocation, Buffer, BufferOptions};
use crate::error::error;
use crate::queue::QueueRef;
use crate::sync::lock;
use crate::text::{Bytes, counted};
use crate::{Device, ErrorWith, Queue, Result};

/// One array for the host and the device. Whichever side is stale is refreshed when it is used.
///
/// It dereferences to [`Slice`](crate::Slice), so kernels take it as they take a buffer. On a
/// discrete GPU the host side is pinned, and only stale elements are moved. On a CPU or an
/// integrated GPU both sides are the same memory.
///
/// ```
/// use clinch::{Device, Memory};
///
/// let mut memory = Memory::<i32>::zeroed(&Device::best()?, 4)?;
/// memory.host_mut()?[1] = 7; // on the host
/// memory.slice_mut(2..)?.fill(9)?; // on the device
/// assert_eq!(memory.host()?, [0, 7, 9, 9]);
/// # Ok::<(), clinch::Error>(())
/// ```
pub struct Memory<T> {
    buffer: Buffer<T>,
}

impl<T: Pod> Memory<T> {
    /// `len` elements whose bytes are all zero.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        Ok(Self::from_buffer(Buffer::zeroed_with(device, len, &Self::options(device)?)?)?)
    }

    /// A copy of `host`.
    pub fn from_slice(device: &Device, host: &[T]) -> Result<Self> {
        Ok(Self::from_buffer(Buffer::from_slice_with(device, host, &Self::options(device)?)?)?)
    }

    fn options(device: &Device) -> Result<BufferOptions> {
        let mut options = BufferOptions::new();
        options.for_mapping = device.context()?.shares_host_memory;
        Ok(options)
    }

    /// Gives a buffer a host side. Its elements are not moved until the host asks for them.
    ///
    /// If the host has no room, the error gives the buffer back.
    pub fn from_buffer(mut buffer: Buffer<T>) -> Result<Self, ErrorWith<Buffer<T>>> {
        match Self::host_side_for(&buffer) {
            Ok(mirror) => buffer.owner.set_mirror(mirror),
            Err(error) => return Err(error.with(buffer)),
        }
        Ok(Self { buffer })
    }

    fn host_side_for(buffer: &Buffer<T>) -> Result<Option<Mirror>> {
        let context = buffer.device().context()?;
        let mirror = buffer.region().block().map(|block| {
            Mirror::new(context, block).map_err(|error| {
                error.context(format_args!(
                    "cannot pin {} of host memory",
                    Bytes(block.bytes as u128)
                ))
            })
        });
        mirror.transpose()
    }

    /// Moves what the host wrote to the device, and drops the host side.
    ///
    /// If that fails, the error gives the memory back. If the transfer started and then failed,
    /// the host side may no longer be readable.
    pub fn into_buffer(mut self) -> Result<Buffer<T>, ErrorWith<Self>> {
        match self.detach_host_side() {
            Ok(()) => self.buffer.owner.set_mirror(None),
            Err(error) => return Err(error.with(self)),
        }
        Ok(self.buffer)
    }

    fn detach_host_side(&mut self) -> Result<()> {
        self.write_to_device()?;
        match self.buffer.owner.allocation() {
            Allocation { mirror: Some(mirror), block: Some(block), device, .. } => {
                lock(mirror).detach(device.context()?, block)
            }
            _ => Ok(()),
        }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.buffer.device()
    }

    /// The elements, up to date. Kernels may go on reading them meanwhile.
    pub fn host(&self) -> Result<&[T]> {
        self.host_range(..)
    }

    /// The elements, up to date, for writing. The device is refreshed when it next uses them.
    pub fn host_mut(&mut self) -> Result<&mut [T]> {
        self.host_range_mut(..)
    }

    /// As [`host`](Self::host), but only `range` is refreshed.
    pub fn host_range(&self, range: impl RangeBounds<usize>) -> Result<&[T]> {
        // SAFETY: the elements are fresh, and stay so and stay mapped until an operation on `&mut self`.
        Ok(unsafe { self.on_host(range, false)?.as_ref() })
    }

    /// As [`host_mut`](Self::host_mut), but only `range` is refreshed, and later sent back.
    pub fn host_range_mut(&mut self, range: impl RangeBounds<usize>) -> Result<&mut [T]> {
        // SAFETY: no command is using the host side, and none can start while `self` is borrowed.
        Ok(unsafe { self.on_host(range, true)?.as_mut() })
    }

    fn on_host(&self, range: impl RangeBounds<usize>, writable: bool) -> Result<NonNull<[T]>> {
        let region = self.part(range)?;
        let Allocation { mirror: Some(mirror), block: Some(block), device, .. } =
            self.buffer.owner.allocation()
        else {
            return Ok(NonNull::slice_from_raw_parts(NonNull::dangling(), 0));
        };
        let context = device.context()?;
        let host = lock(mirror).host(context, block, region.range(), writable)?;
        context.report_faults(region.taint())?;
        let first = NonNull::new(host.at(region.offset).cast::<T>())
            .filter(|first| first.is_aligned())
            .ok_or_else(|| {
                error!(
                    Unsupported,
                    "{device} does not align host memory to {} bytes; use a `Buffer` for this type",
                    align_of::<T>()
                )
            })?;
        Ok(NonNull::slice_from_raw_parts(first, region.bytes / size_of::<T>()))
    }

    /// Moves what the host wrote to the device now, and waits. It is never needed for correctness.
    pub fn write_to_device(&self) -> Result<()> {
        self.write_to_device_range(..)
    }

    /// Moves what the device wrote to the host now, and waits. It does nothing if the host is fresh.
    pub fn read_from_device(&self) -> Result<()> {
        self.read_from_device_range(..)
    }

    /// As [`write_to_device`](Self::write_to_device), for `range` alone.
    pub fn write_to_device_range(&self, range: impl RangeBounds<usize>) -> Result<()> {
        self.refresh(Towards::Device, [self.part(range)?.range()])
    }

    /// As [`read_from_device`](Self::read_from_device), for `range` alone.
    pub fn read_from_device_range(&self, range: impl RangeBounds<usize>) -> Result<()> {
        self.refresh(Towards::Host, [self.part(range)?.range()])
    }

    /// As [`write_to_device`](Self::write_to_device), for a box of a grid.
    ///
    /// `shape` is `[width, height]` or `[width, height, depth]`, with x changing fastest, and
    /// `ranges` has the box's extent in the same order.
    pub fn write_to_device_box<const N: usize>(
        &self,
        shape: [usize; N],
        ranges: [Range<usize>; N],
    ) -> Result<()> {
        self.refresh(Towards::Device, self.rows(&shape, &ranges)?)
    }

    /// As [`read_from_device`](Self::read_from_device), for a box of a grid.
    ///
    /// The arguments are those of [`write_to_device_box`](Self::write_to_device_box). Read the
    /// box's rows with [`host_range`](Self::host_range): `host` would fetch the rest too.
    pub fn read_from_device_box<const N: usize>(
        &self,
        shape: [usize; N],
        ranges: [Range<usize>; N],
    ) -> Result<()> {
        self.refresh(Towards::Host, self.rows(&shape, &ranges)?)
    }

    /// The bytes of each row of a box, in ascending order.
    fn rows(
        &self,
        shape: &[usize],
        ranges: &[Range<usize>],
    ) -> Result<impl Iterator<Item = Range<usize>>> {
        if !(1..=3).contains(&shape.len()) {
            return Err(error!(
                Range,
                "a grid has one to three dimensions, but {shape:?} has {}",
                shape.len()
            ));
        }
        let cells = shape.iter().try_fold(1usize, |cells, &side| cells.checked_mul(side));
        if cells.is_none_or(|cells| cells > self.len()) {
            return Err(error!(
                Range,
                "a grid of {shape:?} does not fit in {}; give the shape in elements",
                counted(self.len(), "element")
            ));
        }
        if ranges
            .iter()
            .zip(shape)
            .any(|(range, &side)| range.start > range.end || range.end > side)
        {
            return Err(error!(
                Range,
                "the box {ranges:?} is out of bounds for a grid of {shape:?}; both start with x, which changes fastest"
            ));
        }
        let [width, height] = [0, 1].map(|axis| shape.get(axis).copied().unwrap_or(1));
        let [x, y, mut z] = [0, 1, 2].map(|axis| ranges.get(axis).cloned().unwrap_or(0..1));
        if x.is_empty() || y.is_empty() {
            z = 0..0;
        }
        let starts = z.flat_map(move |z| y.clone().map(move |y| (z * height + y) * width));
        Ok(starts.map(move |row| (row + x.start) * size_of::<T>()..(row + x.end) * size_of::<T>()))
    }

    fn refresh(
        &self,
        towards: Towards,
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Result<()> {
        let Allocation { mirror: Some(mirror), block: Some(block), device, .. } =
            self.buffer.owner.allocation()
        else {
            return Ok(());
        };
        let (context, mut mirror) = (device.context()?, lock(mirror));
        mirror.refresh(towards, context.default_queue(), block, ranges)?;
        mirror.wait(towards, context, block)?;
        drop(mirror);
        match towards {
            Towards::Host => context.report_faults(block.order.taint.get()),
            Towards::Device => Ok(()),
        }
    }

    fn start_refresh(&self, towards: Towards, queue: QueueRef<'_>) -> Result<()> {
        let Allocation { mirror: Some(mirror), block: Some(block), .. } =
            self.buffer.owner.allocation()
        else {
            return Ok(());
        };
        lock(mirror).refresh(towards, queue, block, [self.region().range()])
    }
}

impl Queue {
    /// Starts moving what the host wrote in `memory` to the device, and does not wait.
    ///
    /// On a queue of its own, the transfer overlaps with kernels on another.
    pub fn upload<T: Pod>(&self, memory: &Memory<T>) -> Result<()> {
        memory.start_refresh(Towards::Device, self.borrowed_for(Some(memory.device()))?)?;
        self.flush()
    }

    /// Starts moving what the device wrote in `memory` to the host, and does not wait.
    ///
    /// [`Memory::host`] waits for it.
    pub fn download<T: Pod>(&self, memory: &Memory<T>) -> Result<()> {
        memory.start_refresh(Towards::Host, self.borrowed_for(Some(memory.device()))?)?;
        self.flush()
    }
}

holds_slice!(mut Memory, buffer.owner.whole);
