//! Queues, and the calls with which a program waits for them.

use std::sync::atomic::Ordering;

use opencl_sys::*;

use super::items;
use crate::driver::{Handle, Opaque};
use crate::memory::Memory;
use crate::records::{OPEN_USER_EVENTS, QUEUES, Queue};

/// The commands that have the records read ahead of them, whether they block or not.
const DOWNLOADS: [u32; 7] = [
    CL_COMMAND_READ_BUFFER,
    CL_COMMAND_READ_BUFFER_RECT,
    CL_COMMAND_READ_IMAGE,
    CL_COMMAND_MAP_BUFFER,
    CL_COMMAND_MAP_IMAGE,
    CL_COMMAND_SVM_MAP,
    CL_COMMAND_SVM_MEMCPY,
];

/// Makes a call that brings results to the host. If it blocks, the faults are reported before the
/// program can crash on those results.
fn with_records<T>(queue: Handle, blocks: u32, call: impl FnOnce() -> T) -> T {
    let pending = QUEUES.get(queue).and_then(|queue| queue.start_reading());
    let result = call();
    pending.filter(|_| blocks != CL_FALSE).inspect(|pending| pending.finish());
    result
}

macro_rules! downloads {
    ($($name:ident($($before:ident)?; $($arg:ident: $ty:ty),*);)*) => {$(
        pub(super) unsafe extern "C" fn $name(
            queue: Handle, $($before: Handle,)? blocks: u32, $($arg: $ty,)* waits: u32, list: *const Handle, event: *mut Handle,
        ) -> i32 {
            with_records(queue, blocks, || queue.api().$name(queue, $($before,)? blocks, $($arg,)* waits, list, event))
        }
    )*};
}

downloads! {
    clEnqueueReadBuffer(buffer; offset: usize, size: usize, host: Opaque);
    clEnqueueReadBufferRect(buffer; origin: Opaque, host_origin: Opaque, region: Opaque, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Opaque);
    clEnqueueReadImage(image; origin: Opaque, region: Opaque, row: usize, slice: usize, host: Opaque);
    clEnqueueSVMMap(; flags: u64, pointer: Opaque, size: usize);
    clEnqueueSVMMemcpy(; to: Opaque, from: Opaque, size: usize);
}

pub(super) unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    blocks: u32,
    flags: u64,
    offset: usize,
    size: usize,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> Opaque {
    let pointer = with_records(queue, blocks, || {
        queue.api().clEnqueueMapBuffer(
            queue, buffer, blocks, flags, offset, size, waits, list, event, status,
        )
    });
    if !pointer.is_null() {
        Memory::mapped(buffer, pointer as usize, flags, Some(offset..offset + size));
    }
    pointer
}

pub(super) unsafe extern "C" fn clEnqueueMapImage(
    queue: Handle,
    image: Handle,
    blocks: u32,
    flags: u64,
    origin: Opaque,
    region: Opaque,
    row: Opaque,
    slice: Opaque,
    waits: u32,
    list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> Opaque {
    let pointer = with_records(queue, blocks, || {
        queue.api().clEnqueueMapImage(
            queue, image, blocks, flags, origin, region, row, slice, waits, list, event, status,
        )
    });
    if !pointer.is_null() {
        Memory::mapped(image, pointer as usize, flags, None);
    }
    pointer
}

pub(super) unsafe extern "C" fn clFinish(queue: Handle) -> i32 {
    with_records(queue, CL_TRUE, || queue.api().clFinish(queue))
}

pub(super) unsafe extern "C" fn clWaitForEvents(count: u32, events: *const Handle) -> i32 {
    let list = items(events, count as usize);
    let (mut pending, mut read_ahead) = (Vec::new(), Vec::new());
    for event in list {
        let Some(queue) = event.info(CL_EVENT_COMMAND_QUEUE).and_then(|queue| QUEUES.get(queue))
        else {
            continue;
        };
        // Waiting for what was enqueued after a download would undo the program's overlap.
        match event.info(CL_EVENT_COMMAND_TYPE).is_some_and(|command| DOWNLOADS.contains(&command))
        {
            true => read_ahead.push(queue),
            false => pending.extend(queue.start_reading()),
        }
    }
    let status = list.first().copied().unwrap_or_default().api().clWaitForEvents(count, events);
    pending.iter().for_each(|pending| pending.finish());
    read_ahead.iter().for_each(|queue| _ = queue.collect());
    status
}

pub(super) unsafe extern "C" fn clCreateCommandQueue(
    context: Handle,
    device: Handle,
    properties: u64,
    status: *mut i32,
) -> Handle {
    let queue = context.api().clCreateCommandQueue(context, device, properties, status);
    Queue::created(queue);
    queue
}

pub(super) unsafe extern "C" fn clCreateCommandQueueWithProperties(
    context: Handle,
    device: Handle,
    properties: Opaque,
    status: *mut i32,
) -> Handle {
    let queue =
        context.api().clCreateCommandQueueWithProperties(context, device, properties, status);
    Queue::created(queue);
    queue
}

pub(super) unsafe extern "C" fn clRetainCommandQueue(queue: Handle) -> i32 {
    QUEUES.retain(queue);
    queue.api().clRetainCommandQueue(queue)
}

pub(super) unsafe extern "C" fn clReleaseCommandQueue(queue: Handle) -> i32 {
    Queue::released(queue);
    queue.api().clReleaseCommandQueue(queue)
}

pub(super) unsafe extern "C" fn clCreateUserEvent(context: Handle, status: *mut i32) -> Handle {
    let event = context.api().clCreateUserEvent(context, status);
    OPEN_USER_EVENTS.fetch_add((event != Handle::NULL).into(), Ordering::Release);
    event
}

pub(super) unsafe extern "C" fn clSetUserEventStatus(event: Handle, outcome: i32) -> i32 {
    let status = event.api().clSetUserEventStatus(event, outcome);
    OPEN_USER_EVENTS.fetch_sub((status == CL_SUCCESS).into(), Ordering::Release);
    status
}
