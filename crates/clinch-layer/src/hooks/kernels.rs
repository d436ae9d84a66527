//! Making kernels, setting their arguments and launching them.

use std::ffi::{c_char, c_void};

use clinch_check::Grid;
use opencl_sys::*;

use super::items;
use crate::driver::Handle;
use crate::kernel::{Argument, KERNELS, Kernel};
use crate::launch::launch;
use crate::memory::Memory;
use crate::{arguments, lock};

pub(super) unsafe extern "C" fn clCreateKernel(
    program: Handle,
    name: *const c_char,
    status: *mut i32,
) -> Handle {
    let kernel = program.api().clCreateKernel(program, name, status);
    Kernel::created(kernel);
    kernel
}

pub(super) unsafe extern "C" fn clCreateKernelsInProgram(
    program: Handle,
    room: u32,
    kernels: *mut Handle,
    count: *mut u32,
) -> i32 {
    let mut own = 0;
    let count = count.as_mut().unwrap_or(&mut own);
    let status = program.api().clCreateKernelsInProgram(program, room, kernels, count);
    if status == CL_SUCCESS {
        items(kernels, room.min(*count) as usize)
            .iter()
            .for_each(|&kernel| _ = Kernel::created(kernel));
    }
    status
}

pub(super) unsafe extern "C" fn clCloneKernel(kernel: Handle, status: *mut i32) -> Handle {
    let handle = kernel.api().clCloneKernel(kernel, status);
    if let Some((clone, original)) = Kernel::created(handle).zip(KERNELS.get(kernel)) {
        let (mut clone, original) = (lock(&clone.state), lock(&original.state));
        (clone.arguments, clone.exec_info) =
            (original.arguments.clone(), original.exec_info.clone());
    }
    handle
}

pub(super) unsafe extern "C" fn clRetainKernel(kernel: Handle) -> i32 {
    KERNELS.retain(kernel);
    kernel.api().clRetainKernel(kernel)
}

pub(super) unsafe extern "C" fn clReleaseKernel(kernel: Handle) -> i32 {
    Kernel::released(kernel);
    kernel.api().clReleaseKernel(kernel)
}

pub(super) unsafe extern "C" fn clSetKernelArg(
    handle: Handle,
    index: u32,
    size: usize,
    value: *const c_void,
) -> i32 {
    let forward = || handle.api().clSetKernelArg(handle, index, size, value);
    let Some(kernel) = KERNELS.get(handle) else { return forward() };
    let (state, slot) = (&mut *lock(&kernel.state), index as usize);
    let read = |length| (!value.is_null()).then(|| items(value.cast::<u8>(), length));
    let Ok(recent) = kernel.model(&mut state.recent, None) else {
        // The kernel runs as written, and may fill the buffer unseen.
        let word = read(if size == size_of::<Handle>() { size } else { 0 });
        let address = word.and_then(|bytes| bytes.try_into().ok()).map(usize::from_ne_bytes);
        address.and_then(Memory::live).inspect(|memory| memory.fill_all());
        // On another device it may still get a twin, which must not take the old value.
        if let Some(place) = state.arguments.get_mut(slot) {
            *place = Argument::Unknown;
        }
        return forward();
    };
    let Some(place) = state.arguments.get_mut(slot) else {
        arguments::report_index(&recent.model, slot);
        return forward();
    };
    let bytes = read(arguments::readable_bytes(&recent.model, slot, size));
    let argument = arguments::interpret(&recent.model, slot, size, bytes);
    let status = argument.as_ref().err().copied().unwrap_or_else(forward);
    match argument {
        Ok(argument) if status == CL_SUCCESS => *place = argument,
        Ok(Argument::Local(_)) => {}
        // The launch will fail for it, which is no second mistake.
        _ if matches!(place, Argument::Unset) => *place = Argument::Unknown,
        _ => {}
    }
    status
}

/// Keeps an argument that was set in another way than `clSetKernelArg`.
pub(super) fn note_argument(kernel: Handle, index: u32, argument: Argument, status: i32) -> i32 {
    if let Some(kernel) = KERNELS.get(kernel).filter(|_| status == CL_SUCCESS)
        && let Some(place) = lock(&kernel.state).arguments.get_mut(index as usize)
    {
        *place = argument;
    }
    status
}

pub(super) unsafe extern "C" fn clSetKernelArgSVMPointer(
    kernel: Handle,
    index: u32,
    pointer: usize,
) -> i32 {
    let status = kernel.api().clSetKernelArgSVMPointer(kernel, index, pointer);
    note_argument(kernel, index, Argument::Shared(pointer), status)
}

pub(super) unsafe extern "C" fn clSetKernelExecInfo(
    kernel: Handle,
    name: u32,
    size: usize,
    value: *const c_void,
) -> i32 {
    let status = kernel.api().clSetKernelExecInfo(kernel, name, size, value);
    if let Some(kernel) = KERNELS.get(kernel).filter(|_| status == CL_SUCCESS) {
        let exec_info = &mut lock(&kernel.state).exec_info;
        exec_info.retain(|(other, _)| *other != name);
        exec_info.push((name, items(value.cast(), size).to_vec()));
    }
    status
}

pub(super) unsafe extern "C" fn clEnqueueNDRangeKernel(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let sides = |start: *const usize, unused| {
        let given = items(start, dimensions as usize);
        std::array::from_fn(|side| given.get(side).copied().unwrap_or(unused))
    };
    let grid = ((1..=3).contains(&dimensions) && !global.is_null()).then(|| Grid {
        dimensions: dimensions as u8,
        offset: sides(offset, 0),
        global: sides(global, 1),
        // Some drivers take zeros to leave the choice to them.
        local: Some(sides(local, 1))
            .filter(|sides: &[usize; 3]| !local.is_null() && !sides.contains(&0)),
    });
    launch(queue, kernel, grid, &|kernel| {
        queue.api().clEnqueueNDRangeKernel(
            queue, kernel, dimensions, offset, global, local, waits, list, event,
        )
    })
}

pub(super) unsafe extern "C" fn clEnqueueTask(
    queue: Handle,
    kernel: Handle,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let grid = Grid { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };
    launch(queue, kernel, Some(grid), &|kernel| {
        queue.api().clEnqueueTask(queue, kernel, waits, list, event)
    })
}
