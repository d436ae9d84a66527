//! Programs and kernels.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use bytemuck::Pod;
use opencl_sys as cl;

use super::handle::{self, Handle};
use super::table::{Api, Raw};
use super::{DeviceId, DriverResult, MemAddress, RawContext, RawSampler};

pub(crate) struct RawProgram {
    handle: Handle,
    device: DeviceId,
}

pub(crate) struct RawKernel {
    pub(super) handle: Handle,
    device: DeviceId,
}

/// What the device's compiler says about one parameter.
pub(crate) struct ArgInfo {
    pub address_space: u32,
    pub type_name: String,
    pub is_const: bool,
}

impl RawContext {
    pub fn program_from_source(&self, text: &str) -> DriverResult<RawProgram> {
        // A length of zero would mean "up to a NUL", which a `str` does not have.
        let text = if text.is_empty() { "\n" } else { text };
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: one text and its length are passed, and the new reference is ours.
        unsafe {
            Ok(self.own_program(api.clCreateProgramWithSource(
                raw,
                1,
                &text.as_ptr().cast(),
                &text.len(),
            )?))
        }
    }

    /// # Safety
    /// `binary` must be what this driver returned for this device: drivers do not validate it.
    pub unsafe fn program_from_binary(&self, binary: &[u8]) -> DriverResult<RawProgram> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: one device, one binary and its length are passed, and the new reference is ours.
        unsafe {
            let program = api.clCreateProgramWithBinary(
                raw,
                1,
                &raw const self.device.raw,
                &binary.len(),
                &binary.as_ptr(),
                &mut 0,
            )?;
            Ok(self.own_program(program))
        }
    }

    /// # Safety
    /// The caller gives up one reference to the program `raw`.
    unsafe fn own_program(&self, raw: Raw) -> RawProgram {
        RawProgram {
            // SAFETY: passed on to the caller.
            handle: unsafe { Handle::own(self.handle.api, raw, Api::clReleaseProgram) },
            device: self.device,
        }
    }
}

impl RawProgram {
    pub fn build(&self, options: &CStr) -> DriverResult {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: one device of the program's context is named, and the call blocks.
        unsafe {
            api.clBuildProgram(
                raw,
                1,
                &raw const self.device.raw,
                options.as_ptr(),
                null(),
                null_mut(),
            )
        }
    }

    pub fn log(&self) -> DriverResult<String> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the program is alive, and `text` passes a place of the size it names.
        handle::text(|size, out, needed| unsafe {
            api.clGetProgramBuildInfo(
                raw,
                self.device.raw,
                cl::CL_PROGRAM_BUILD_LOG,
                size,
                out,
                needed,
            )
        })
    }

    pub fn binary(&self) -> DriverResult<Vec<u8>> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the program is alive, and `list` passes a place of the size it names.
        let sizes: Vec<usize> = handle::list(|size, out, needed| unsafe {
            api.clGetProgramInfo(raw, cl::CL_PROGRAM_BINARY_SIZES, size, out, needed)
        })?;
        // A borrowed context may have further devices, for which nothing was built.
        let mut binaries: Vec<Vec<u8>> = sizes.iter().map(|&size| vec![0; size]).collect();
        let mut places: Vec<*mut u8> = binaries
            .iter_mut()
            .map(|b| if b.is_empty() { null_mut() } else { b.as_mut_ptr() })
            .collect();
        // SAFETY: there is one place for each device, of the size that the driver asked for.
        unsafe {
            api.clGetProgramInfo(
                raw,
                cl::CL_PROGRAM_BINARIES,
                size_of_val(&places[..]),
                places.as_mut_ptr().cast(),
                null_mut(),
            )?
        };
        Ok(binaries.into_iter().find(|binary| !binary.is_empty()).unwrap_or_default())
    }

    pub fn kernel(&self, name: &CStr) -> DriverResult<RawKernel> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the name is a C string, and the new reference is ours.
        let handle = unsafe {
            Handle::own(api, api.clCreateKernel(raw, name.as_ptr())?, Api::clReleaseKernel)
        };
        Ok(RawKernel { handle, device: self.device })
    }
}

impl RawKernel {
    pub fn arg_count(&self) -> DriverResult<u32> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the kernel is alive, and `value` passes a place of the size it names.
        handle::value(|size, out, needed| unsafe {
            api.clGetKernelInfo(raw, cl::CL_KERNEL_NUM_ARGS, size, out, needed)
        })
    }

    pub fn arg_info(&self, index: u32) -> DriverResult<ArgInfo> {
        let Handle { api, raw, .. } = self.handle;
        let query = |name| {
            // SAFETY: the kernel is alive, and the `handle` helpers pass a place of the size they name.
            move |size, out, needed| unsafe {
                api.clGetKernelArgInfo(raw, index, name, size, out, needed)
            }
        };
        let qualifiers: u64 = handle::value(query(cl::CL_KERNEL_ARG_TYPE_QUALIFIER))?;
        Ok(ArgInfo {
            address_space: handle::value(query(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER))?,
            type_name: handle::text(query(cl::CL_KERNEL_ARG_TYPE_NAME))?,
            is_const: qualifiers & u64::from(cl::CL_KERNEL_ARG_TYPE_CONST) != 0,
        })
    }

    pub fn group_info<T: Pod>(&self, name: u32) -> DriverResult<T> {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: the kernel is alive, and `value` passes a place of the size it names.
        handle::value(|size, out, needed| unsafe {
            api.clGetKernelWorkGroupInfo(raw, self.device.raw, name, size, out, needed)
        })
    }

    /// # Safety
    /// As `set`. The parameter must be plain data: a driver follows a handle that it expects.
    #[inline]
    pub unsafe fn set_value(&mut self, index: usize, bytes: &[u8]) -> DriverResult {
        // SAFETY: the slice is readable for its length.
        unsafe { self.set(index, bytes.len(), bytes.as_ptr().cast()) }
    }

    /// # Safety
    /// The parameter must be a pointer, or an image of this object's kind. The object must be alive.
    #[inline]
    pub unsafe fn set_memory(&mut self, index: usize, memory: MemAddress) -> DriverResult {
        // SAFETY: the value is one handle, live or null.
        unsafe { self.set(index, size_of::<Raw>(), (&raw const memory.0).cast()) }
    }

    /// # Safety
    /// The parameter must be a `local` pointer.
    pub unsafe fn set_local(&mut self, index: usize, bytes: usize) -> DriverResult {
        // SAFETY: local memory is given as a size with no value.
        unsafe { self.set(index, bytes, null()) }
    }

    /// # Safety
    /// The parameter must be a sampler.
    pub unsafe fn set_sampler(&mut self, index: usize, sampler: &RawSampler) -> DriverResult {
        // SAFETY: the value is one live handle.
        unsafe { self.set(index, size_of::<Raw>(), (&raw const sampler.0.raw).cast()) }
    }

    /// # Safety
    /// `value` must be what the parameter takes, and readable for `size` bytes.
    #[inline]
    unsafe fn set(&mut self, index: usize, size: usize, value: *const c_void) -> DriverResult {
        let Handle { api, raw, .. } = self.handle;
        // SAFETY: passed on to the caller; `&mut self` keeps other threads off this kernel.
        unsafe { api.clSetKernelArg(raw, index as u32, size, value) }
    }
}
