//! A warm launch does not touch the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use clinch::{Arg, BuildOptions, DeviceOptions, ErrorKind, Launch, Local, Memory, Program};

use crate::shapes::kernels;
use crate::support::device;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's conditions are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's conditions are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_launch_allocates_nothing() {
    let device = device().with_options(&DeviceOptions::new().check(false));
    // SAFETY: the lengths of both kernels that run are checked.
    let kernels = unsafe { kernels::load_with(&device, &BuildOptions::new()) }.unwrap();
    let add = kernels.as_ref().kernel("add").unwrap();
    let mut x = Memory::<i32>::zeroed(&device, 1031).unwrap();
    let mut partial = clinch::Buffer::<i32>::zeroed(&device, 1).unwrap();
    let mut round = || {
        let before = ALLOCATIONS.get();
        kernels.add(1031, &mut x, 1).unwrap();
        kernels.on(&device.queue()).add(1, &mut x.slice_mut(1..).unwrap(), 1).unwrap();
        add.launch(1031, (&mut x, 1)).unwrap();
        kernels.partial_sums(Launch::groups(1, 4), &x, &mut partial, Local::per_item(), 4).unwrap();
        device.finish().unwrap();
        ALLOCATIONS.get() - before
    };
    assert!(round() > 0, "the first round builds the form for views");
    assert_eq!(round(), 0);
    assert_eq!(partial.to_vec().unwrap(), [18]);
}

#[test]
fn a_launch_that_is_checked_afresh_allocates_nothing() {
    let device = device().with_options(&DeviceOptions::new().check(false));
    let source = "/// @clinch len(x) >= size.n
        kernel void last(global int* x, Size size) { x[size.n - 1] = size.a; }";
    let source = format!("typedef struct {{ int a, b, n; }} Size;\n{source}");
    // SAFETY: the contract covers the one element that is written.
    let last = unsafe { Program::build(&device, &source) }.unwrap().kernel("last").unwrap();
    let mut x = clinch::Buffer::<i32>::zeroed(&device, 2).unwrap();
    let mut launch = |items: usize, size: [i32; 3]| {
        last.launch(items, (&mut x, Arg::from_bytes(clinch::bytemuck::bytes_of(&size))))
    };
    launch(1, [5, 0, 1]).unwrap();
    assert_eq!(launch(1, [5, 0, 3]).unwrap_err().kind(), ErrorKind::Contract);
    let before = ALLOCATIONS.get();
    for items in [1, 0, 1] {
        launch(items, [7, 0, 2]).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!(x.to_vec().unwrap(), [5, 7]);
}

#[test]
fn proving_a_launch_allocates_nothing() {
    let device = device().with_options(&DeviceOptions::new().check(false));
    let source = "kernel void count(global int* x, global const int* at, int n) {
        int i = get_global_id(0);
        if (i < n && at[i] >= 0) x[i] += x[at[i]];
    }";
    let count = Program::build_checked(&device, source).unwrap().kernel("count").unwrap();
    let mut x = clinch::Buffer::from_slice(&device, &[0, 0, 0, 1]).unwrap();
    let at = clinch::Buffer::from_slice(&device, &[3, 3, 3, -1, -1]).unwrap();
    // The last launch cannot be proved: only its data keeps it within `x`.
    let mut round = || {
        let before = ALLOCATIONS.get();
        for (items, n) in [(2, 9), (8, 3), (8, -1), (5, 5)] {
            count.launch(items, (&mut x, &at, n)).unwrap();
        }
        device.finish().unwrap();
        ALLOCATIONS.get() - before
    };
    assert!(round() > 0, "the first round builds the variants");
    round();
    assert_eq!(round(), 0);
    assert_eq!(x.to_vec().unwrap(), [9, 9, 6, 1]);
}
