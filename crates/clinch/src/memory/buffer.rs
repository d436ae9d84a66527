//! Arrays that live on the device.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::slice::holds_slice;
use super::{KernelAccess, Owner, Region};
use crate::error::error;
use crate::queue::QueueRef;
use crate::{Device, Result};

/// An array on a device. It dereferences to [`Slice`](crate::Slice), which has its transfers and views.
///
/// Its elements are always initialised. Dropping it does not wait: the memory is freed, or reused
/// by a later buffer of the same size, after the commands that use it.
///
/// ```
/// use clinch::{Buffer, Device};
///
/// let device = Device::best()?;
/// let mut buffer = Buffer::from_slice(&device, &[1, 2, 3, 4])?;
/// buffer.slice_mut(..2)?.fill(0)?;
/// assert_eq!(buffer.to_vec()?, [0, 0, 3, 4]);
/// # Ok::<(), clinch::Error>(())
/// ```
pub struct Buffer<T> {
    pub(super) owner: Owner,
    element: PhantomData<T>,
}

/// Settings for [`Buffer::zeroed_with`] and [`Buffer::from_slice_with`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BufferOptions {
    access: KernelAccess,
    pub(super) for_mapping: bool,
}

impl BufferOptions {
    /// A buffer that kernels may read and write.
    pub fn new() -> Self {
        Self::default()
    }

    /// Kernels may only read it: a launch refuses it for a pointer that is not `const`.
    pub fn read_only(mut self) -> Self {
        self.access = KernelAccess::ReadOnly;
        self
    }

    /// It is for kernels to write: a launch refuses it for a `const` pointer.
    pub fn write_only(mut self) -> Self {
        self.access = KernelAccess::WriteOnly;
        self
    }
}

impl<T: Pod> Buffer<T> {
    /// A copy of `host` on the device.
    pub fn from_slice(device: &Device, host: &[T]) -> Result<Self> {
        Self::from_slice_with(device, host, &BufferOptions::new())
    }

    /// As [`from_slice`](Self::from_slice), with options.
    pub fn from_slice_with(device: &Device, host: &[T], options: &BufferOptions) -> Result<Self> {
        Self::create(device, host.len(), options, |region, queue| {
            region.write(queue, bytemuck::cast_slice(host))
        })
    }

    /// `len` elements whose bytes are all zero.
    pub fn zeroed(device: &Device, len: usize) -> Result<Self> {
        Self::zeroed_with(device, len, &BufferOptions::new())
    }

    /// As [`zeroed`](Self::zeroed), with options.
    pub fn zeroed_with(device: &Device, len: usize, options: &BufferOptions) -> Result<Self> {
        Self::create(device, len, options, |region, queue| region.fill(queue, &[0]))
    }

    /// `len` copies of `value`.
    pub fn filled(device: &Device, len: usize, value: T) -> Result<Self> {
        Self::create(device, len, &BufferOptions::new(), |region, queue| {
            region.fill(queue, bytemuck::bytes_of(&value))
        })
    }

    /// `len` elements that hold whatever the memory held before.
    ///
    /// # Safety
    /// Each element must be written before the host or a kernel reads it.
    pub unsafe fn uninit(device: &Device, len: usize) -> Result<Self> {
        Self::create(device, len, &BufferOptions::new(), |region, queue| match region.block() {
            Some(block) if block.is_recycled => Ok(()),
            _ if !queue.context.info.quirks.fills_initialize => Ok(()),
            _ => region.part(0, 1).fill(queue, &[0]),
        })
    }

    fn create(
        device: &Device,
        len: usize,
        options: &BufferOptions,
        initialize: impl Fn(Region<'_>, QueueRef<'_>) -> Result<()>,
    ) -> Result<Self> {
        let (wanted, offered) = (align_of::<T>(), device.info().buffer_alignment);
        if wanted > offered {
            return Err(error!(
                Unsupported,
                "cannot make a buffer of `{}`: it is aligned to {wanted} bytes, but {device} aligns buffers to {offered}. Lower the type's alignment, and pad it to keep its size",
                std::any::type_name::<T>()
            ));
        }
        let initialize =
            |region: Region<'_>| region.on_default_queue(|queue| initialize(region, queue));
        Owner::new(device, len, size_of::<T>(), options.access, options.for_mapping, initialize)
            .map(Self::from_owner)
    }
}

impl<T> Buffer<T> {
    pub(crate) fn from_owner(owner: Owner) -> Self {
        Self { owner, element: PhantomData }
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        &self.owner.allocation().device
    }
}

holds_slice!(mut Buffer, owner.whole);
