//! A function table that acts as another vendor's driver, over the one that is installed.

#![allow(non_snake_case, reason = "these are OpenCL's own names")]

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::LazyLock;

use opencl_sys as cl;

use super::table::{Api, Raw};

/// Is given a new buffer's flags and size. It gives the flags to pass on, or a status to fail with.
pub(crate) type Allocator = Box<dyn Fn(u64, usize) -> Result<u64, i32>>;

/// How the imitated driver differs from the installed one.
#[derive(Default)]
pub(crate) struct Vendor {
    pub platform: &'static str,
    /// What `clGetDeviceInfo` gives for these names.
    pub device: Vec<(u32, Vec<u8>)>,
    pub kernel_group_size: Option<usize>,
    /// A kernel that `clCreateKernel` fails for, and how.
    pub refused_kernel: Option<(&'static CStr, i32)>,
    pub loses_fills_without_event: bool,
    pub refuses_null_buffers: bool,
    /// Whether launches succeed without running.
    pub skips_launches: bool,
    pub allocator: Option<Allocator>,
    /// The times that events give, one for each query.
    pub times: RefCell<Vec<u64>>,
}

thread_local! {
    static VENDOR: RefCell<Rc<Vendor>> = RefCell::default();
}

fn vendor() -> Rc<Vendor> {
    VENDOR.with_borrow(Rc::clone)
}

fn real() -> &'static Api {
    &super::library().expect("these tests need an OpenCL driver").api
}

impl Vendor {
    pub fn named(platform: &'static str) -> Self {
        Self { platform, ..Self::default() }
    }

    pub fn text(mut self, name: u32, text: &str) -> Self {
        self.device.push((name, [text.as_bytes(), &[0]].concat()));
        self
    }

    pub fn value(mut self, name: u32, value: impl bytemuck::Pod) -> Self {
        self.device.push((name, bytemuck::bytes_of(&value).to_vec()));
        self
    }

    /// The table, which from now on acts as this vendor for the calling thread.
    pub fn imitate(self) -> &'static Api {
        static TABLE: LazyLock<Api> = LazyLock::new(|| Api {
            clGetPlatformInfo,
            clGetDeviceInfo,
            clGetKernelWorkGroupInfo,
            clGetEventProfilingInfo,
            clCreateKernel,
            clCreateBuffer,
            clSetKernelArg,
            clEnqueueFillBuffer,
            clEnqueueNDRangeKernel,
            ..*real()
        });
        VENDOR.set(Rc::new(self));
        &TABLE
    }
}

/// # Safety
/// `out` and `needed` must be as an info query takes them.
unsafe fn reply(bytes: &[u8], size: usize, out: *mut c_void, needed: *mut usize) -> i32 {
    if !out.is_null() && size < bytes.len() {
        return cl::CL_INVALID_VALUE;
    }
    // SAFETY: each is null, or has room.
    unsafe {
        if !out.is_null() {
            out.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
        }
        if !needed.is_null() {
            *needed = bytes.len();
        }
    }
    cl::CL_SUCCESS
}

/// Defines table entries. A body gives `Some` result of its own, or `None` to call the real driver.
macro_rules! entries {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        unsafe extern "system" fn $name($($arg: $ty),*) -> $result {
            // SAFETY: the caller upholds the C function's conditions.
            unsafe { $body.unwrap_or_else(|| (real().$name)($($arg),*)) }
        }
    )*};
}

entries! {
    fn clGetPlatformInfo(id: Raw, name: u32, size: usize, out: Raw, needed: *mut usize) -> i32 {
        let text = [vendor().platform.as_bytes(), &[0]].concat();
        (name == cl::CL_PLATFORM_NAME).then(|| reply(&text, size, out, needed))
    }

    fn clGetDeviceInfo(id: Raw, name: u32, size: usize, out: Raw, needed: *mut usize) -> i32 {
        let vendor = vendor();
        let row = vendor.device.iter().rfind(|(known, _)| *known == name);
        row.map(|(_, bytes)| reply(bytes, size, out, needed))
    }

    fn clGetKernelWorkGroupInfo(
        kernel: Raw, id: Raw, name: u32, size: usize, out: Raw, needed: *mut usize
    ) -> i32 {
        let limit = vendor().kernel_group_size.filter(|_| name == cl::CL_KERNEL_WORK_GROUP_SIZE);
        limit.map(|limit| reply(&limit.to_ne_bytes(), size, out, needed))
    }

    fn clGetEventProfilingInfo(
        event: Raw, name: u32, size: usize, out: Raw, needed: *mut usize
    ) -> i32 {
        let vendor = vendor();
        let mut times = vendor.times.borrow_mut();
        (!times.is_empty()).then(|| reply(&times.remove(0).to_ne_bytes(), size, out, needed))
    }

    fn clCreateKernel(program: Raw, name: *const c_char, status: *mut i32) -> Raw {
        let refused = vendor().refused_kernel.filter(|(which, _)| *which == CStr::from_ptr(name));
        refused.map(|(_, failure)| {
            *status = failure;
            null_mut()
        })
    }

    fn clCreateBuffer(context: Raw, flags: u64, size: usize, host: Raw, status: *mut i32) -> Raw {
        vendor().allocator.as_ref().map(|allocator| match allocator(flags, size) {
            Ok(flags) => (real().clCreateBuffer)(context, flags, size, host, status),
            Err(failure) => {
                *status = failure;
                null_mut()
            }
        })
    }

    fn clSetKernelArg(kernel: Raw, index: u32, size: usize, value: *const c_void) -> i32 {
        let is_null = size == size_of::<Raw>()
            && !value.is_null()
            && value.cast::<Raw>().read_unaligned().is_null();
        (vendor().refuses_null_buffers && is_null).then_some(cl::CL_INVALID_MEM_OBJECT)
    }

    fn clEnqueueFillBuffer(
        queue: Raw, memory: Raw, pattern: *const c_void, pattern_size: usize, offset: usize,
        size: usize, waits: u32, after: *const Raw, event: *mut Raw
    ) -> i32 {
        (vendor().loses_fills_without_event && event.is_null()).then_some(cl::CL_SUCCESS)
    }

    fn clEnqueueNDRangeKernel(
        queue: Raw, kernel: Raw, dimensions: u32, offset: *const usize, global: *const usize,
        local: *const usize, waits: u32, after: *const Raw, event: *mut Raw
    ) -> i32 {
        vendor().skips_launches.then_some(cl::CL_SUCCESS)
    }
}
