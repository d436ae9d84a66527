//! What reaches the driver, and what does not.

use super::{add_kernel, own_device};
use crate::driver::spy;
use crate::{Buffer, Memory, Queue};

/// The commands that `work` enqueues, without their common prefix.
fn commands<R>(work: impl FnOnce() -> crate::Result<R>) -> Vec<&'static str> {
    let (result, calls) = spy::record(None, work);
    result.unwrap();
    calls.into_iter().filter_map(|call| call.strip_prefix("clEnqueue")).collect()
}

#[test]
fn events_are_made_only_while_there_is_a_second_queue() {
    let device = own_device(true);
    let add = add_kernel(&device).unwrap();
    let events_of_a_launch = || {
        let mut x = Buffer::<i32>::zeroed(&device, 4).unwrap();
        let before = spy::objects_made();
        add.launch(4, (&mut x, 1)).unwrap();
        assert_eq!(x.to_vec().unwrap(), [1; 4]);
        spy::objects_made() - before
    };
    assert_eq!(events_of_a_launch(), 1, "the driver's kernel");
    assert_eq!(events_of_a_launch(), 0);
    let second = Queue::new(&device).unwrap();
    assert_eq!(events_of_a_launch(), 2);
    drop(second);
    assert_eq!(events_of_a_launch(), 0);
}

#[test]
fn launches_on_memory_that_one_queue_uses_soon_make_no_events() {
    let device = own_device(true);
    let (add, second) = (add_kernel(&device).unwrap(), Queue::new(&device).unwrap());
    let mut x = Buffer::<i32>::zeroed(&device, 4).unwrap();
    let events_once_warm = |x: &mut Buffer<i32>, queue: &Queue| {
        (0..40).for_each(|_| add.on(queue).launch(4, (&mut *x, 1)).unwrap());
        let before = spy::objects_made();
        (0..10).for_each(|_| add.on(queue).launch(4, (&mut *x, 1)).unwrap());
        spy::objects_made() - before
    };
    assert_eq!(events_once_warm(&mut x, &second), 0);
    second.finish().unwrap();
    assert_eq!(commands(|| x.to_vec()), ["ReadBuffer"], "what has run needs no marker");
    assert_eq!(events_once_warm(&mut x, &device.queue()), 0);
    let upload = commands(|| second.write(&mut x, vec![0; 4])?.wait());
    assert_eq!(upload, ["MarkerWithWaitList", "WriteBuffer"]);
    assert_eq!(events_once_warm(&mut x, &second), 10, "it has proved to be shared");
    assert_eq!(x.to_vec().unwrap(), [50; 4]);
}

#[test]
fn a_prime_size_runs_as_a_body_and_a_tail() {
    let device = own_device(true);
    let (add, mut x) =
        (add_kernel(&device).unwrap(), Buffer::<i32>::zeroed(&device, 1031).unwrap());
    assert_eq!(commands(|| add.launch(1031, (&mut x, 1))), ["NDRangeKernel"; 2]);
    assert_eq!(commands(|| add.launch(1024, (&mut x, 1))), ["NDRangeKernel"]);
}

#[test]
fn shared_memory_is_mapped_and_never_copied() {
    let device = own_device(true);
    let (add, mut x) =
        (add_kernel(&device).unwrap(), Memory::<i32>::zeroed(&device, 1024).unwrap());
    let round = commands(|| {
        x.host_mut()?[3] = 4;
        add.launch(1024, (&mut x, 1))?;
        x.read_from_device()?;
        assert_eq!(x.host()?[3], 5);
        Ok(())
    });
    assert_eq!(round, ["MapBuffer", "UnmapMemObject", "NDRangeKernel", "MapBuffer"]);
}

#[test]
fn copied_memory_moves_only_what_is_stale() {
    let device = own_device(false);
    let (add, mut x) =
        (add_kernel(&device).unwrap(), Memory::<i32>::zeroed(&device, 1024).unwrap());
    assert_eq!(commands(|| x.host_mut().map(drop)), ["ReadBuffer"]);
    assert_eq!(commands(|| add.launch(1024, (&mut x, 1))), ["WriteBuffer", "NDRangeKernel"]);
    assert_eq!(commands(|| add.launch(1024, (&mut x, 1))), ["NDRangeKernel"]);
    assert_eq!(commands(|| x.read_from_device_box([32, 32], [4..8, 2..30])), ["ReadBufferRect"]);
    assert_eq!(commands(|| x.host_range(2 * 32 + 4..2 * 32 + 8)), [""; 0]);
    assert!(commands(|| x.host()).len() <= 4, "the rest takes a few transfers, not one a row");
    assert_eq!(commands(|| x.read_from_device().and(x.write_to_device())), [""; 0]);
    assert_eq!(x.host().unwrap(), [2; 1024]);
}

#[test]
fn launches_and_allocations_leave_the_driver_objects_flat() {
    let device = own_device(false);
    let add = add_kernel(&device).unwrap();
    for queue in [Ok(device.queue()), Queue::new(&device)] {
        let add = add.on(&queue.unwrap());
        let after_a_round = || {
            for len in 1..100 {
                add.launch(1, (&mut Memory::<i32>::zeroed(&device, len).unwrap(), 1)).unwrap();
            }
            device.finish().unwrap();
            spy::live_objects()
        };
        assert_eq!(after_a_round(), after_a_round());
    }
}

#[test]
fn a_kernel_may_read_back_a_write_only_buffer() {
    let (device, options) = (own_device(true), crate::BufferOptions::new().write_only());
    let mut x = Buffer::from_slice_with(&device, &[1, 2], &options).unwrap();
    let mem = &x.region().block().unwrap().mem;
    assert_eq!(mem.info(opencl_sys::CL_MEM_FLAGS), Ok(opencl_sys::CL_MEM_READ_WRITE));
    add_kernel(&device).unwrap().launch(2, (&mut x, 1)).unwrap();
    assert_eq!(x.to_vec().unwrap(), [2, 3]);
}
