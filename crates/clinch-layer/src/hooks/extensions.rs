//! The functions that a program asks a driver for by name, and that bypass its dispatch table.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use opencl_sys::{CL_INVALID_OPERATION, CL_KERNEL_FUNCTION_NAME, CL_SUCCESS};

use super::kernels::note_argument;
use super::text;
use crate::driver::{Api, Handle, Opaque, function};
use crate::kernel::{Argument, KERNELS};
use crate::{lock, memory, report};

/// The real functions, by their hook and their driver.
static REAL: Mutex<BTreeMap<(usize, usize), usize>> = Mutex::new(BTreeMap::new());

fn key(hook: Opaque, object: Handle) -> (usize, usize) {
    (hook as usize, object.api() as *const Api as usize)
}

/// `F` is the type of `hook`.
unsafe fn real<F>(hook: Opaque, object: Handle) -> Option<F> {
    function(*lock(&REAL).get(&key(hook, object))? as Opaque)
}

/// What the program gets in place of a platform's function.
pub(crate) unsafe fn extension(platform: Handle, name: *const c_char, address: Opaque) -> Opaque {
    let hook = match text(name).as_str() {
        _ if address.is_null() => return address,
        "clCommandNDRangeKernelKHR" => record_launch as Opaque,
        "clSetKernelArgMemPointerINTEL" | "clSetKernelArgSVMPointerARM" => set_pointer as Opaque,
        "clSetKernelArgDevicePointerEXT" => set_device_pointer as Opaque,
        name => {
            let makes_memory =
                ["clCreateBuffer", "clCreateImage", "clCreateFrom", "clImportMemory"];
            let makes_memory = makes_memory.iter().any(|start| name.starts_with(start));
            memory::MAY_BE_UNSEEN.fetch_or(makes_memory, Ordering::Relaxed);
            return address;
        }
    };
    lock(&REAL).insert(key(hook, platform), address as usize);
    hook
}

pub(super) unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: Handle,
    name: *const c_char,
) -> Opaque {
    extension(
        platform,
        name,
        platform.api().clGetExtensionFunctionAddressForPlatform(platform, name),
    )
}

/// Without this, a twin would get the argument from before.
unsafe extern "C" fn set_pointer(kernel: Handle, index: u32, pointer: Opaque) -> i32 {
    let real =
        real::<unsafe extern "C" fn(Handle, u32, Opaque) -> i32>(set_pointer as Opaque, kernel);
    let status = real.map_or(CL_INVALID_OPERATION, |real| real(kernel, index, pointer));
    note_argument(kernel, index, Argument::Unknown, status)
}

unsafe extern "C" fn set_device_pointer(kernel: Handle, index: u32, address: u64) -> i32 {
    let real =
        real::<unsafe extern "C" fn(Handle, u32, u64) -> i32>(set_device_pointer as Opaque, kernel);
    let status = real.map_or(CL_INVALID_OPERATION, |real| real(kernel, index, address));
    note_argument(kernel, index, Argument::Unknown, status)
}

unsafe extern "C" fn record_launch(
    commands: Opaque,
    queue: Opaque,
    properties: Opaque,
    kernel: Handle,
    dimensions: u32,
    offset: Opaque,
    global: Opaque,
    local: Opaque,
    waits: u32,
    list: Opaque,
    point: Opaque,
    command: Opaque,
) -> i32 {
    type Record = unsafe extern "C" fn(
        Opaque,
        Opaque,
        Opaque,
        Handle,
        u32,
        Opaque,
        Opaque,
        Opaque,
        u32,
        Opaque,
        Opaque,
        Opaque,
    ) -> i32;
    let Some(real) = real::<Record>(record_launch as Opaque, kernel) else {
        return opencl_sys::CL_INVALID_KERNEL;
    };
    let status = real(
        commands, queue, properties, kernel, dimensions, offset, global, local, waits, list, point,
        command,
    );
    if status == CL_SUCCESS {
        KERNELS.get(kernel).inspect(|kernel| lock(&kernel.state).ran_as_written());
        report::launched();
        report::skipped(
            &kernel.text(CL_KERNEL_FUNCTION_NAME),
            "it was recorded in a command buffer",
        );
    }
    status
}
