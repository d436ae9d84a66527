//! The functions that replace a driver's. Each passes the call on, and takes note of it.

#![allow(non_snake_case, clippy::too_many_arguments, reason = "these are OpenCL's own signatures")]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "a hook has the conditions of its C function, and relies on no others"
)]

mod extensions;
mod kernels;
mod memory;
mod programs;
mod queues;

use std::ffi::{CStr, c_char};

pub(crate) use extensions::extension;

use crate::driver::Api;

macro_rules! hooks {
    ($($module:ident: $($name:ident)*;)*) => {
        Api { $($($name: Some($module::$name),)*)* ..Api::EMPTY }
    };
}

pub(crate) static HOOKS: Api = hooks! {
    extensions: clGetExtensionFunctionAddressForPlatform;
    kernels: clCreateKernel clCreateKernelsInProgram clCloneKernel clRetainKernel clReleaseKernel
        clSetKernelArg clSetKernelArgSVMPointer clSetKernelExecInfo clEnqueueNDRangeKernel clEnqueueTask;
    memory: clCreateBuffer clCreateBufferWithProperties clCreateSubBuffer clCreateImage clCreateImage2D
        clCreateImage3D clCreateImageWithProperties clCreatePipe clCreateFromGLBuffer clCreateFromGLTexture
        clCreateFromGLTexture2D clCreateFromGLTexture3D clCreateFromGLRenderbuffer clRetainMemObject
        clReleaseMemObject clEnqueueWriteBuffer clEnqueueUnmapMemObject clSVMAlloc clSVMFree clEnqueueSVMFree
        clEnqueueFillBuffer clEnqueueCopyBuffer clEnqueueCopyImageToBuffer clEnqueueWriteBufferRect
        clEnqueueCopyBufferRect clEnqueueNativeKernel;
    programs: clCreateProgramWithSource clCreateProgramWithBinary clRetainProgram clReleaseProgram
        clBuildProgram clCompileProgram clLinkProgram clGetProgramInfo;
    queues: clCreateCommandQueue clCreateCommandQueueWithProperties clRetainCommandQueue
        clReleaseCommandQueue clFinish clWaitForEvents clCreateUserEvent clSetUserEventStatus
        clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage clEnqueueMapBuffer clEnqueueMapImage
        clEnqueueSVMMap clEnqueueSVMMemcpy;
};

/// A C array, which is empty if it is null.
unsafe fn items<'a, T>(start: *const T, count: usize) -> &'a [T] {
    if start.is_null() { &[] } else { std::slice::from_raw_parts(start, count) }
}

/// A C string, which is empty if it is null.
unsafe fn text(start: *const c_char) -> String {
    start
        .as_ref()
        .map(|start| CStr::from_ptr(start).to_string_lossy().into_owned())
        .unwrap_or_default()
}
