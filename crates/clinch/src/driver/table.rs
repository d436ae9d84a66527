//! The function table: every OpenCL 1.2 entry point that clinch uses.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are OpenCL's own signatures")]

use std::ffi::{c_char, c_void};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};

use opencl_sys::{cl_image_desc, cl_image_format};

use super::{DriverError, DriverResult};
use crate::sync::lock;

/// Any OpenCL object.
pub(super) type Raw = *mut c_void;
pub(super) type EventCallback = extern "system" fn(Raw, i32, *mut c_void);
type NoCallback = *const c_void;

macro_rules! functions {
    (
        returning_status { $($call:ident($($arg:ident: $ty:ty),*);)* }
        returning_pointer { $($make:ident($($make_arg:ident: $make_ty:ty),*);)* }
    ) => {
        /// The loaded driver. Each method has the safety conditions of the C function.
        pub(crate) struct Api {
            $(pub(super) $call: unsafe extern "system" fn($($ty),*) -> i32,)*
            $(pub(super) $make: unsafe extern "system" fn($($make_ty,)* *mut i32) -> Raw,)*
        }

        impl Api {
            /// Looks up every function, or names the first that is missing.
            ///
            /// # Safety
            /// `library` must be an OpenCL library, and stay loaded while the table is used.
            pub(super) unsafe fn resolve(library: &libloading::Library) -> Result<Self, &'static str> {
                type Function = unsafe extern "system" fn();
                // SAFETY: each symbol is a function, and gets the type that the OpenCL headers give it.
                unsafe {
                    // One type for every lookup, so that the lookup is compiled once.
                    let find = |name| library.get::<Function>(name).map(|found| *found).or(Err(name));
                    Ok(Self {
                        $($call: transmute::<Function, unsafe extern "system" fn($($ty),*) -> i32>(
                            find(stringify!($call))?,
                        ),)*
                        $($make: transmute::<Function, unsafe extern "system" fn($($make_ty,)* *mut i32) -> Raw>(
                            find(stringify!($make))?,
                        ),)*
                    })
                }
            }

            $(
                #[inline(always)]
                pub(super) unsafe fn $call(&self, $($arg: $ty),*) -> DriverResult {
                    let _turn = self.enter(stringify!($call))?;
                    // SAFETY: the caller upholds the C function's conditions.
                    DriverError::check(stringify!($call), unsafe { (self.$call)($($arg),*) })
                }
            )*

            $(
                pub(super) unsafe fn $make(&self, $($make_arg: $make_ty),*) -> DriverResult<Raw> {
                    let _turn = self.enter(stringify!($make))?;
                    let mut status = 0;
                    // SAFETY: the caller upholds the C function's conditions.
                    let pointer = unsafe { (self.$make)($($make_arg,)* &mut status) };
                    DriverError::check_pointer(stringify!($make), status, pointer)
                }
            )*
        }
    };
}

static ONE_AT_A_TIME: AtomicBool = AtomicBool::new(false);
static TURN: Mutex<()> = Mutex::new(());

impl Api {
    /// Makes threads take turns, for a driver that is not thread-safe.
    pub(crate) fn serialize_calls(&self) {
        ONE_AT_A_TIME.store(true, Ordering::Relaxed);
    }

    #[inline]
    fn enter(&self, _call: &'static str) -> DriverResult<Option<MutexGuard<'_, ()>>> {
        #[cfg(test)]
        super::spy::intercept(_call)?;
        Ok(ONE_AT_A_TIME.load(Ordering::Relaxed).then(|| lock(&TURN)))
    }
}

functions! {
    returning_status {
        clGetPlatformIDs(capacity: u32, platforms: *mut Raw, count: *mut u32);
        clGetPlatformInfo(platform: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clGetDeviceIDs(platform: Raw, kinds: u64, capacity: u32, devices: *mut Raw, count: *mut u32);
        clGetDeviceInfo(device: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clRetainContext(context: Raw);
        clReleaseContext(context: Raw);
        clGetCommandQueueInfo(queue: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clRetainCommandQueue(queue: Raw);
        clReleaseCommandQueue(queue: Raw);
        clFlush(queue: Raw);
        clFinish(queue: Raw);
        clGetMemObjectInfo(memory: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clRetainMemObject(memory: Raw);
        clReleaseMemObject(memory: Raw);
        clGetSupportedImageFormats(context: Raw, flags: u64, kind: u32, capacity: u32, formats: *mut cl_image_format, count: *mut u32);
        clReleaseSampler(sampler: Raw);
        clBuildProgram(program: Raw, count: u32, devices: *const Raw, options: *const c_char, callback: NoCallback, data: *mut c_void);
        clGetProgramInfo(program: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clGetProgramBuildInfo(program: Raw, device: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clReleaseProgram(program: Raw);
        clGetKernelInfo(kernel: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clGetKernelArgInfo(kernel: Raw, index: u32, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clGetKernelWorkGroupInfo(kernel: Raw, device: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clSetKernelArg(kernel: Raw, index: u32, size: usize, value: *const c_void);
        clReleaseKernel(kernel: Raw);
        clWaitForEvents(count: u32, events: *const Raw);
        clGetEventInfo(event: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clGetEventProfilingInfo(event: Raw, name: u32, size: usize, value: *mut c_void, needed: *mut usize);
        clSetEventCallback(event: Raw, status: i32, callback: EventCallback, data: *mut c_void);
        clReleaseEvent(event: Raw);
        clEnqueueNDRangeKernel(queue: Raw, kernel: Raw, dimensions: u32, offset: *const usize, global: *const usize, local: *const usize, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueReadBuffer(queue: Raw, memory: Raw, blocking: u32, offset: usize, size: usize, host: *mut c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueWriteBuffer(queue: Raw, memory: Raw, blocking: u32, offset: usize, size: usize, host: *const c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueReadBufferRect(queue: Raw, memory: Raw, blocking: u32, origin: *const usize, host_origin: *const usize, size: *const usize, row: usize, plane: usize, host_row: usize, host_plane: usize, host: *mut c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueWriteBufferRect(queue: Raw, memory: Raw, blocking: u32, origin: *const usize, host_origin: *const usize, size: *const usize, row: usize, plane: usize, host_row: usize, host_plane: usize, host: *const c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueCopyBuffer(queue: Raw, from: Raw, to: Raw, from_offset: usize, to_offset: usize, size: usize, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueFillBuffer(queue: Raw, memory: Raw, pattern: *const c_void, pattern_size: usize, offset: usize, size: usize, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueReadImage(queue: Raw, image: Raw, blocking: u32, origin: *const usize, size: *const usize, row: usize, plane: usize, host: *mut c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueWriteImage(queue: Raw, image: Raw, blocking: u32, origin: *const usize, size: *const usize, row: usize, plane: usize, host: *const c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueUnmapMemObject(queue: Raw, memory: Raw, mapped: *mut c_void, waits: u32, after: *const Raw, event: *mut Raw);
        clEnqueueMarkerWithWaitList(queue: Raw, waits: u32, after: *const Raw, event: *mut Raw);
    }
    returning_pointer {
        clCreateContext(properties: *const isize, count: u32, devices: *const Raw, callback: NoCallback, data: *mut c_void);
        clCreateCommandQueue(context: Raw, device: Raw, properties: u64);
        clCreateBuffer(context: Raw, flags: u64, size: usize, host: *mut c_void);
        clCreateImage(context: Raw, flags: u64, format: *const cl_image_format, description: *const cl_image_desc, host: *mut c_void);
        clCreateSampler(context: Raw, normalized: u32, addressing: u32, filter: u32);
        clCreateProgramWithSource(context: Raw, count: u32, texts: *const *const c_char, lengths: *const usize);
        clCreateProgramWithBinary(context: Raw, count: u32, devices: *const Raw, lengths: *const usize, binaries: *const *const u8, statuses: *mut i32);
        clCreateKernel(program: Raw, name: *const c_char);
        clEnqueueMapBuffer(queue: Raw, memory: Raw, blocking: u32, flags: u64, offset: usize, size: usize, waits: u32, after: *const Raw, event: *mut Raw);
    }
}
