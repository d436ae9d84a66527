//! Making, filling and releasing memory.

use opencl_sys::*;

use super::items;
use crate::driver::{Handle, Opaque};
use crate::memory::{Memory, shared};

macro_rules! creators {
    ($($name:ident($owner:ident $(, $arg:ident: $ty:ty)*);)*) => {$(
        pub(super) unsafe extern "C" fn $name($owner: Handle, $($arg: $ty,)* status: *mut i32) -> Handle {
            let memory = $owner.api().$name($owner, $($arg,)* status);
            Memory::created(memory);
            memory
        }
    )*};
}

creators! {
    clCreateSubBuffer(buffer, flags: u64, kind: u32, region: Opaque);
    clCreateImage(context, flags: u64, format: Opaque, description: Opaque, host: Opaque);
    clCreateImage2D(context, flags: u64, format: Opaque, x: usize, y: usize, row: usize, host: Opaque);
    clCreateImage3D(context, flags: u64, format: Opaque, x: usize, y: usize, z: usize, row: usize, slice: usize, host: Opaque);
    clCreateImageWithProperties(context, properties: Opaque, flags: u64, format: Opaque, description: Opaque, host: Opaque);
    clCreatePipe(context, flags: u64, packet: u32, packets: u32, properties: Opaque);
    clCreateFromGLBuffer(context, flags: u64, object: u32);
    clCreateFromGLTexture(context, flags: u64, target: u32, level: i32, texture: u32);
    clCreateFromGLTexture2D(context, flags: u64, target: u32, level: i32, texture: u32);
    clCreateFromGLTexture3D(context, flags: u64, target: u32, level: i32, texture: u32);
    clCreateFromGLRenderbuffer(context, flags: u64, object: u32);
}

unsafe fn buffer_created(buffer: Handle, size: usize, host: Opaque) -> Handle {
    match Memory::created(buffer) {
        Some(memory) if host.is_null() => memory.starts_blank(),
        Some(memory) => memory.written(0, items(host.cast(), size)),
        None => {}
    }
    buffer
}

pub(super) unsafe extern "C" fn clCreateBuffer(
    context: Handle,
    flags: u64,
    size: usize,
    host: Opaque,
    status: *mut i32,
) -> Handle {
    buffer_created(context.api().clCreateBuffer(context, flags, size, host, status), size, host)
}

pub(super) unsafe extern "C" fn clCreateBufferWithProperties(
    context: Handle,
    properties: Opaque,
    flags: u64,
    size: usize,
    host: Opaque,
    status: *mut i32,
) -> Handle {
    let buffer =
        context.api().clCreateBufferWithProperties(context, properties, flags, size, host, status);
    buffer_created(buffer, size, host)
}

pub(super) unsafe extern "C" fn clRetainMemObject(memory: Handle) -> i32 {
    Memory::retained(memory);
    memory.api().clRetainMemObject(memory)
}

pub(super) unsafe extern "C" fn clReleaseMemObject(memory: Handle) -> i32 {
    Memory::released(memory);
    memory.api().clReleaseMemObject(memory)
}

pub(super) unsafe extern "C" fn clEnqueueWriteBuffer(
    queue: Handle,
    buffer: Handle,
    blocks: u32,
    offset: usize,
    size: usize,
    host: Opaque,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    // Once the command is enqueued, a callback may free the data.
    let fits = |memory: &std::sync::Arc<Memory>| {
        offset.checked_add(size).is_some_and(|end| end <= memory.range.len())
    };
    if let Some(memory) = Memory::live(buffer.address()).filter(fits) {
        memory.written(offset, items(host.cast(), size));
    }
    queue.api().clEnqueueWriteBuffer(queue, buffer, blocks, offset, size, host, waits, list, event)
}

/// Commands that write `size` bytes from `offset` on. A rectangle counts as the whole buffer.
macro_rules! writers {
    ($($name:ident($($arg:ident: $ty:ty),*) => $to:expr, $offset:expr, $size:expr;)*) => {$(
        pub(super) unsafe extern "C" fn $name(
            queue: Handle, $($arg: $ty,)* waits: u32, list: *const Handle, event: *mut Handle,
        ) -> i32 {
            for memory in $to.iter().filter_map(|to: &Handle| Memory::live(to.address())) {
                memory.fill($offset, $size);
            }
            queue.api().$name(queue, $($arg,)* waits, list, event)
        }
    )*};
}

writers! {
    clEnqueueFillBuffer(to: Handle, pattern: Opaque, width: usize, offset: usize, size: usize)
        => [to], offset, size;
    clEnqueueCopyBuffer(from: Handle, to: Handle, from_offset: usize, offset: usize, size: usize)
        => [to], offset, size;
    clEnqueueCopyImageToBuffer(from: Handle, to: Handle, origin: Opaque, region: Opaque, offset: usize)
        => [to], offset, usize::MAX;
    clEnqueueWriteBufferRect(to: Handle, blocks: u32, origin: Opaque, host_origin: Opaque, region: Opaque,
        row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque) => [to], 0, usize::MAX;
    clEnqueueCopyBufferRect(from: Handle, to: Handle, from_origin: Opaque, origin: Opaque, region: Opaque,
        from_row: usize, from_slice: usize, row: usize, slice: usize) => [to], 0, usize::MAX;
    clEnqueueNativeKernel(function: Opaque, arguments: Opaque, size: usize, count: u32,
        buffers: *const Handle, places: Opaque) => items(buffers, count as usize), 0, usize::MAX;
}

pub(super) unsafe extern "C" fn clEnqueueUnmapMemObject(
    queue: Handle,
    memory: Handle,
    mapped: Opaque,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let status = queue.api().clEnqueueUnmapMemObject(queue, memory, mapped, waits, list, event);
    if status == CL_SUCCESS {
        Memory::unmapped(memory, mapped as usize);
    }
    status
}

pub(super) unsafe extern "C" fn clSVMAlloc(
    context: Handle,
    flags: u64,
    size: usize,
    align: u32,
) -> Opaque {
    let pointer = context.api().clSVMAlloc(context, flags, size, align);
    if !pointer.is_null() {
        shared::changed(pointer as usize, Some(size));
    }
    pointer
}

pub(super) unsafe extern "C" fn clSVMFree(context: Handle, pointer: Opaque) {
    shared::changed(pointer as usize, None);
    context.api().clSVMFree(context, pointer);
}

pub(super) unsafe extern "C" fn clEnqueueSVMFree(
    queue: Handle,
    count: u32,
    pointers: *const usize,
    free: Opaque,
    data: Opaque,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
) -> i32 {
    // A function of the program's may keep the memory, and else calls `clSVMFree`.
    if free.is_null() {
        items(pointers, count as usize).iter().for_each(|&pointer| shared::changed(pointer, None));
    }
    queue.api().clEnqueueSVMFree(queue, count, pointers, free, data, waits, list, event)
}
