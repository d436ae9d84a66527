//! The entries of a driver's dispatch table that the layer calls or replaces.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are OpenCL's own signatures")]

use std::ffi::{c_char, c_void};

use opencl_sys::CL_INVALID_OPERATION;

use super::Handle;

/// A pointer that the layer only passes on.
pub(crate) type Opaque = *mut c_void;

/// What a function gives when the driver lacks it.
trait Missing {
    const VALUE: Self;
}

impl Missing for i32 {
    const VALUE: Self = CL_INVALID_OPERATION;
}

impl Missing for Handle {
    const VALUE: Self = Self::NULL;
}

impl Missing for Opaque {
    const VALUE: Self = std::ptr::null_mut();
}

impl Missing for () {
    const VALUE: Self = ();
}

macro_rules! table {
    ($($index:literal $name:ident($($arg:ident: $ty:ty),*) -> $result:ty;)*) => {
        /// Functions of a driver, or those that replace them.
        pub(crate) struct Api {
            $(pub $name: Option<unsafe extern "C" fn($($ty),*) -> $result>,)*
        }

        impl Api {
            pub const EMPTY: Self = Self { $($name: None,)* };

            /// Asks `lookup` for each function, by its index in the table and its name.
            ///
            /// # Safety
            /// It must give null, or the function with that name.
            pub unsafe fn resolve(lookup: impl Fn(usize, &str) -> Opaque) -> Self {
                #[allow(clippy::missing_transmute_annotations, reason = "the field has the type")]
                // SAFETY: the types are those of the OpenCL headers.
                unsafe {
                    Self { $($name: std::mem::transmute(lookup($index, stringify!($name))),)* }
                }
            }

            /// The index, name and address of each function that it has.
            pub fn entries(&self) -> impl Iterator<Item = (usize, &'static str, Opaque)> {
                [$(self.$name.map(|function| ($index, stringify!($name), function as Opaque)),)*]
                    .into_iter()
                    .flatten()
            }

            $(
                /// It has the safety conditions of the C function.
                #[inline]
                pub unsafe fn $name(&self, $($arg: $ty),*) -> $result {
                    // SAFETY: the caller upholds them.
                    self.$name.map_or(Missing::VALUE, |function| unsafe { function($($arg),*) })
                }
            )*
        }
    };
}

#[rustfmt::skip]
table! {
    1 clGetPlatformInfo(platform: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    3 clGetDeviceInfo(device: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    9 clCreateCommandQueue(context: Handle, device: Handle, properties: u64, status: *mut i32) -> Handle;
    10 clRetainCommandQueue(queue: Handle) -> i32;
    11 clReleaseCommandQueue(queue: Handle) -> i32;
    12 clGetCommandQueueInfo(queue: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    14 clCreateBuffer(context: Handle, flags: u64, size: usize, host: Opaque, status: *mut i32) -> Handle;
    15 clCreateImage2D(context: Handle, flags: u64, format: Opaque, width: usize, height: usize, pitch: usize, host: Opaque, status: *mut i32) -> Handle;
    16 clCreateImage3D(context: Handle, flags: u64, format: Opaque, width: usize, height: usize, depth: usize, row: usize, slice: usize, host: Opaque, status: *mut i32) -> Handle;
    17 clRetainMemObject(memory: Handle) -> i32;
    18 clReleaseMemObject(memory: Handle) -> i32;
    20 clGetMemObjectInfo(memory: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    21 clGetImageInfo(image: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    25 clGetSamplerInfo(sampler: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    26 clCreateProgramWithSource(context: Handle, count: u32, texts: *const *const c_char, lengths: *const usize, status: *mut i32) -> Handle;
    27 clCreateProgramWithBinary(context: Handle, count: u32, devices: *const Handle, lengths: *const usize, binaries: *const *const u8, statuses: *mut i32, status: *mut i32) -> Handle;
    28 clRetainProgram(program: Handle) -> i32;
    29 clReleaseProgram(program: Handle) -> i32;
    30 clBuildProgram(program: Handle, count: u32, devices: *const Handle, options: *const c_char, notify: Opaque, data: Opaque) -> i32;
    32 clGetProgramInfo(program: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    33 clGetProgramBuildInfo(program: Handle, device: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    34 clCreateKernel(program: Handle, name: *const c_char, status: *mut i32) -> Handle;
    35 clCreateKernelsInProgram(program: Handle, room: u32, kernels: *mut Handle, count: *mut u32) -> i32;
    36 clRetainKernel(kernel: Handle) -> i32;
    37 clReleaseKernel(kernel: Handle) -> i32;
    38 clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const c_void) -> i32;
    39 clGetKernelInfo(kernel: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    40 clGetKernelWorkGroupInfo(kernel: Handle, device: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    41 clWaitForEvents(count: u32, events: *const Handle) -> i32;
    42 clGetEventInfo(event: Handle, name: u32, room: usize, value: Opaque, size: *mut usize) -> i32;
    44 clReleaseEvent(event: Handle) -> i32;
    46 clFlush(queue: Handle) -> i32;
    47 clFinish(queue: Handle) -> i32;
    48 clEnqueueReadBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize, host: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    49 clEnqueueWriteBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize, host: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    50 clEnqueueCopyBuffer(queue: Handle, from: Handle, to: Handle, from_offset: usize, offset: usize, size: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    51 clEnqueueReadImage(queue: Handle, image: Handle, blocks: u32, origin: Opaque, region: Opaque, row: usize, slice: usize, host: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    54 clEnqueueCopyImageToBuffer(queue: Handle, from: Handle, to: Handle, origin: Opaque, region: Opaque, offset: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    56 clEnqueueMapBuffer(queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize, size: usize, waits: u32, list: *const Handle, event: *mut Handle, status: *mut i32) -> Opaque;
    57 clEnqueueMapImage(queue: Handle, image: Handle, blocks: u32, flags: u64, origin: Opaque, region: Opaque, row: Opaque, slice: Opaque, waits: u32, list: *const Handle, event: *mut Handle, status: *mut i32) -> Opaque;
    58 clEnqueueUnmapMemObject(queue: Handle, memory: Handle, mapped: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    59 clEnqueueNDRangeKernel(queue: Handle, kernel: Handle, dimensions: u32, offset: *const usize, global: *const usize, local: *const usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    60 clEnqueueTask(queue: Handle, kernel: Handle, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    61 clEnqueueNativeKernel(queue: Handle, function: Opaque, arguments: Opaque, size: usize, count: u32, buffers: *const Handle, places: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    66 clCreateFromGLBuffer(context: Handle, flags: u64, object: u32, status: *mut i32) -> Handle;
    67 clCreateFromGLTexture2D(context: Handle, flags: u64, target: u32, level: i32, texture: u32, status: *mut i32) -> Handle;
    68 clCreateFromGLTexture3D(context: Handle, flags: u64, target: u32, level: i32, texture: u32, status: *mut i32) -> Handle;
    69 clCreateFromGLRenderbuffer(context: Handle, flags: u64, object: u32, status: *mut i32) -> Handle;
    82 clCreateSubBuffer(buffer: Handle, flags: u64, kind: u32, region: Opaque, status: *mut i32) -> Handle;
    84 clCreateUserEvent(context: Handle, status: *mut i32) -> Handle;
    85 clSetUserEventStatus(event: Handle, status: i32) -> i32;
    86 clEnqueueReadBufferRect(queue: Handle, buffer: Handle, blocks: u32, origin: Opaque, host_origin: Opaque, region: Opaque, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    87 clEnqueueWriteBufferRect(queue: Handle, to: Handle, blocks: u32, origin: Opaque, host_origin: Opaque, region: Opaque, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    88 clEnqueueCopyBufferRect(queue: Handle, from: Handle, to: Handle, from_origin: Opaque, origin: Opaque, region: Opaque, from_row: usize, from_slice: usize, row: usize, slice: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    96 clCreateImage(context: Handle, flags: u64, format: Opaque, description: Opaque, host: Opaque, status: *mut i32) -> Handle;
    98 clCompileProgram(program: Handle, count: u32, devices: *const Handle, options: *const c_char, header_count: u32, headers: *const Handle, names: *const *const c_char, notify: Opaque, data: Opaque) -> i32;
    99 clLinkProgram(context: Handle, count: u32, devices: *const Handle, options: *const c_char, part_count: u32, parts: *const Handle, notify: Opaque, data: Opaque, status: *mut i32) -> Handle;
    102 clEnqueueFillBuffer(queue: Handle, to: Handle, pattern: Opaque, pattern_size: usize, offset: usize, size: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    105 clEnqueueMarkerWithWaitList(queue: Handle, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    107 clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const c_char) -> Opaque;
    108 clCreateFromGLTexture(context: Handle, flags: u64, target: u32, level: i32, texture: u32, status: *mut i32) -> Handle;
    123 clCreateCommandQueueWithProperties(context: Handle, device: Handle, properties: Opaque, status: *mut i32) -> Handle;
    124 clCreatePipe(context: Handle, flags: u64, packet: u32, packets: u32, properties: Opaque, status: *mut i32) -> Handle;
    126 clSVMAlloc(context: Handle, flags: u64, size: usize, align: u32) -> Opaque;
    127 clSVMFree(context: Handle, pointer: Opaque) -> ();
    128 clEnqueueSVMFree(queue: Handle, count: u32, pointers: *const usize, free: Opaque, data: Opaque, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    129 clEnqueueSVMMemcpy(queue: Handle, blocks: u32, to: Opaque, from: Opaque, size: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    131 clEnqueueSVMMap(queue: Handle, blocks: u32, flags: u64, pointer: Opaque, size: usize, waits: u32, list: *const Handle, event: *mut Handle) -> i32;
    134 clSetKernelArgSVMPointer(kernel: Handle, index: u32, pointer: usize) -> i32;
    135 clSetKernelExecInfo(kernel: Handle, name: u32, size: usize, value: *const c_void) -> i32;
    137 clCloneKernel(kernel: Handle, status: *mut i32) -> Handle;
    146 clCreateBufferWithProperties(context: Handle, properties: Opaque, flags: u64, size: usize, host: Opaque, status: *mut i32) -> Handle;
    147 clCreateImageWithProperties(context: Handle, properties: Opaque, flags: u64, format: Opaque, description: Opaque, host: Opaque, status: *mut i32) -> Handle;
}
