//! OpenCL objects, and what they say about themselves.

use std::ptr::null_mut;

use opencl_sys::*;

use super::{Api, Driver, Opaque};

/// Any OpenCL object, or null.
///
/// A driver made it, or the program passed it where C requires a live one. Its methods rest on that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub(crate) struct Handle(usize);

/// A number, or an array of them: any bytes are a value.
pub(crate) trait Plain: Copy + Default {}

impl Plain for i32 {}
impl Plain for u8 {}
impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for usize {}
impl Plain for Handle {}
impl Plain for [u32; 2] {}

impl Handle {
    pub const NULL: Self = Self(0);

    /// The object at an address that the program gave, if one can be there.
    pub fn at(address: usize) -> Option<Self> {
        let mut table = 0usize;
        let word = |start: Opaque| libc::iovec { iov_base: start, iov_len: size_of::<usize>() };
        let (to, from) = (word((&raw mut table).cast()), word(address as Opaque));
        // SAFETY: the kernel reads the address, and fails if it is not mapped.
        unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) };
        Driver::with_table(table).map(|_| Self(address))
    }

    pub fn address(self) -> usize {
        self.0
    }

    pub fn non_null(self) -> Option<Self> {
        (self != Self::NULL).then_some(self)
    }

    pub fn driver(self) -> Option<&'static Driver> {
        // SAFETY: an object starts with the address of its dispatch table.
        Driver::with_table(unsafe { (self.non_null()?.0 as *const usize).read() })
    }

    /// The functions of its driver.
    pub fn api(self) -> &'static Api {
        self.driver().map_or(&Api::EMPTY, |driver| &driver.api)
    }

    /// The numbers of queries come in a range for each kind of object.
    fn ask(self, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32 {
        let function = match name {
            CL_PLATFORM_PROFILE..CL_DEVICE_TYPE => Api::clGetPlatformInfo,
            CL_DEVICE_TYPE..CL_CONTEXT_REFERENCE_COUNT => Api::clGetDeviceInfo,
            CL_QUEUE_CONTEXT..CL_R => Api::clGetCommandQueueInfo,
            CL_MEM_TYPE..CL_IMAGE_FORMAT => Api::clGetMemObjectInfo,
            CL_IMAGE_FORMAT..CL_PIPE_PACKET_SIZE => Api::clGetImageInfo,
            CL_SAMPLER_REFERENCE_COUNT..CL_PROGRAM_REFERENCE_COUNT => Api::clGetSamplerInfo,
            CL_PROGRAM_REFERENCE_COUNT..CL_PROGRAM_BUILD_STATUS => Api::clGetProgramInfo,
            CL_KERNEL_FUNCTION_NAME..CL_KERNEL_WORK_GROUP_SIZE => Api::clGetKernelInfo,
            CL_EVENT_COMMAND_QUEUE..CL_COMMAND_NDRANGE_KERNEL => Api::clGetEventInfo,
            _ => return CL_INVALID_VALUE,
        };
        // SAFETY: `value` has `room` bytes. Of an object of another kind, a driver gives an error or
        // the bytes of some field, so a caller that is unsure first asks for a field that tells.
        unsafe { function(self.api(), self, name, room, value, size) }
    }

    pub fn info<T: Plain>(self, name: u32) -> Option<T> {
        value(|room, value, size| self.ask(name, room, value, size))
    }

    pub fn list<T: Plain>(self, name: u32) -> Vec<T> {
        list(|room, value, size| self.ask(name, room, value, size)).unwrap_or_default()
    }

    pub fn text(self, name: u32) -> String {
        text(|room, value, size| self.ask(name, room, value, size)).unwrap_or_default()
    }

    /// Asks a kernel about its groups on a device.
    pub fn group_info<T: Plain>(self, device: Self, name: u32) -> Option<T> {
        // SAFETY: `value` has `room` bytes.
        value(|room, value, size| unsafe {
            self.api().clGetKernelWorkGroupInfo(self, device, name, room, value, size)
        })
    }

    pub fn build_log(self, device: Self) -> String {
        // SAFETY: `value` has `room` bytes.
        let ask = |room, value, size| unsafe {
            self.api().clGetProgramBuildInfo(self, device, CL_PROGRAM_BUILD_LOG, room, value, size)
        };
        text(ask).unwrap_or_default()
    }
}

fn value<T: Plain>(ask: impl Fn(usize, Opaque, *mut usize) -> i32) -> Option<T> {
    let mut value = T::default();
    (ask(size_of::<T>(), (&raw mut value).cast(), null_mut()) == CL_SUCCESS).then_some(value)
}

fn list<T: Plain>(ask: impl Fn(usize, Opaque, *mut usize) -> i32) -> Option<Vec<T>> {
    let mut bytes = 0;
    ask(0, null_mut(), &mut bytes);
    let mut items = vec![T::default(); bytes / size_of::<T>()];
    let status = ask(size_of_val(&items[..]), items.as_mut_ptr().cast(), null_mut());
    (status == CL_SUCCESS).then_some(items)
}

pub(super) fn text(ask: impl Fn(usize, Opaque, *mut usize) -> i32) -> Option<String> {
    let bytes: Vec<u8> = list(ask)?;
    Some(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next()?).into_owned())
}
