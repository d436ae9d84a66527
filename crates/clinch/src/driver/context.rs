//! Contexts, and the memory objects and samplers made in them.

use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicU64, Ordering};

use opencl_sys as cl;

use super::handle::{self, Handle};
use super::table::{Api, Raw};
use super::{DeviceId, DriverResult};

/// A context, used for one device.
pub(crate) struct RawContext {
    pub(super) handle: Handle,
    pub(super) device: DeviceId,
}

/// A buffer or an image.
pub(crate) struct Mem(pub(super) Handle, u64);

/// A memory object as a kernel argument. It does not keep the object alive, and is null by default.
#[derive(Clone, Copy, Default)]
pub(crate) struct MemAddress(pub(super) usize);

pub(crate) struct RawSampler(pub(super) Handle);

/// A channel order and a channel type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ImageFormat {
    pub order: u32,
    pub channel: u32,
}

/// An image's `CL_MEM_OBJECT_*` type and extent. What the type lacks is zero.
pub(crate) struct ImageDescription {
    pub kind: u32,
    pub size: [usize; 3],
    pub layers: usize,
}

impl RawContext {
    pub fn new(device: DeviceId) -> DriverResult<Self> {
        let api = device.api;
        let properties = [cl::CL_CONTEXT_PLATFORM, device.platform as isize, 0];
        // SAFETY: the list ends in zero, one valid device is named, and the new reference is ours.
        let handle = unsafe {
            let raw = api.clCreateContext(
                properties.as_ptr(),
                1,
                &raw const device.raw,
                null(),
                null_mut(),
            )?;
            Handle::own(api, raw, Api::clReleaseContext)
        };
        Ok(Self { handle, device })
    }

    /// Takes a further reference to the context of another library's queue, and names its device.
    ///
    /// # Safety
    /// `queue` must be a live `cl_command_queue` of the loaded library.
    pub unsafe fn of_queue(
        api: &'static Api,
        queue: Raw,
        devices: &[DeviceId],
    ) -> DriverResult<Option<Self>> {
        let object = |name| {
            // SAFETY: the caller guarantees the queue, and both answers are one pointer.
            handle::value::<usize>(|size, out, needed| unsafe {
                api.clGetCommandQueueInfo(queue, name, size, out, needed)
            })
            .map(|address| address as Raw)
        };
        let (raw, id) = (object(cl::CL_QUEUE_CONTEXT)?, object(cl::CL_QUEUE_DEVICE)?);
        let Some(&device) = devices.iter().find(|device| device.raw == id) else {
            return Ok(None);
        };
        // SAFETY: the queue keeps its context alive, and the retained reference is ours.
        let handle = unsafe {
            api.clRetainContext(raw)?;
            Handle::own(api, raw, Api::clReleaseContext)
        };
        Ok(Some(Self { handle, device }))
    }

    pub fn as_raw(&self) -> Raw {
        self.handle.raw
    }

    pub fn device(&self) -> DeviceId {
        self.device
    }

    /// Makes a buffer whose contents are undefined. `flags` must not name a host pointer.
    pub fn buffer(&self, flags: u64, bytes: usize) -> DriverResult<Mem> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: no host pointer is passed, and the new reference is ours.
        unsafe {
            Ok(Mem::new(Handle::own(
                api,
                api.clCreateBuffer(raw, flags, bytes, null_mut())?,
                Api::clReleaseMemObject,
            )))
        }
    }

    /// Makes an image whose contents are undefined.
    pub fn image(&self, format: ImageFormat, description: &ImageDescription) -> DriverResult<Mem> {
        let Handle { api, raw, .. } = self.handle;
        let format = cl::cl_image_format {
            image_channel_order: format.order,
            image_channel_data_type: format.channel,
        };
        // SAFETY: the description is plain data for which zero means "none", both structs outlive
        // the call, and the new reference is ours.
        unsafe {
            let mut fields: cl::cl_image_desc = std::mem::zeroed();
            fields.image_type = description.kind;
            [fields.image_width, fields.image_height, fields.image_depth] = description.size;
            fields.image_array_size = description.layers;
            let image = api.clCreateImage(
                raw,
                cl::CL_MEM_READ_WRITE,
                &raw const format,
                &raw const fields,
                null_mut(),
            )?;
            Ok(Mem::new(Handle::own(api, image, Api::clReleaseMemObject)))
        }
    }

    pub fn image_formats(&self, kind: u32) -> DriverResult<Vec<ImageFormat>> {
        let Handle { api, raw, .. } = self.handle;
        let flags = cl::CL_MEM_READ_WRITE;
        let mut count = 0;
        // SAFETY: only the count is written.
        unsafe { api.clGetSupportedImageFormats(raw, flags, kind, 0, null_mut(), &raw mut count)? };
        let mut pairs = vec![[0u32; 2]; count as usize];
        if count > 0 {
            // SAFETY: a `cl_image_format` is two `u32`, and there is room for `count` of them.
            unsafe {
                api.clGetSupportedImageFormats(
                    raw,
                    flags,
                    kind,
                    count,
                    pairs.as_mut_ptr().cast(),
                    null_mut(),
                )?
            };
        }
        Ok(pairs.into_iter().map(|[order, channel]| ImageFormat { order, channel }).collect())
    }

    pub fn sampler(
        &self,
        normalized: bool,
        addressing: u32,
        filter: u32,
    ) -> DriverResult<RawSampler> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: only plain values are passed, and the new reference is ours.
        unsafe {
            let sampler = api.clCreateSampler(raw, normalized.into(), addressing, filter)?;
            Ok(RawSampler(Handle::own(api, sampler, Api::clReleaseSampler)))
        }
    }

    /// Takes a further reference to another library's memory object.
    ///
    /// # Safety
    /// `memory` must be a live `cl_mem` of the loaded library.
    pub unsafe fn retain(&self, memory: Raw) -> DriverResult<Mem> {
        let api = self.handle.api;
        // SAFETY: the caller guarantees the object, and the retained reference is ours.
        unsafe {
            api.clRetainMemObject(memory)?;
            Ok(Mem::new(Handle::own(api, memory, Api::clReleaseMemObject)))
        }
    }
}

impl Mem {
    pub fn address(&self) -> MemAddress {
        MemAddress(self.0.raw.expose_provenance())
    }

    fn new(handle: Handle) -> Self {
        // Zero stands for the null pointer.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(handle, NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// Tells memory objects apart, as their addresses cannot: a driver uses a freed one again.
    #[inline]
    pub fn serial(&self) -> u64 {
        self.1
    }

    pub fn as_raw(&self) -> Raw {
        self.0.raw
    }

    pub fn info<T: bytemuck::Pod>(&self, name: u32) -> DriverResult<T> {
        // SAFETY: the object is alive, and `value` passes a place of the size it names.
        handle::value(|size, out, needed| unsafe {
            self.0.api.clGetMemObjectInfo(self.0.raw, name, size, out, needed)
        })
    }
}
