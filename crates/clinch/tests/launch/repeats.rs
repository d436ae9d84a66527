//! A kernel remembers its latest launch, which must never stand in for a different one.

use clinch::{Buffer, DeviceOptions, ErrorKind, Launch, Local};

use crate::support::{buffer, build_on, device, kernel};

#[test]
fn whatever_a_check_reads_is_checked_again_when_it_changes() {
    let kernel = kernel(
        "/// @clinch len(x) >= n, len(scratch) >= 2, global_size <= 4, aligned(x, 8)
         kernel void k(global int* x, local int* scratch, uint n) {}",
    );
    let mut x = buffer(&[0; 8]);
    let mut launch = |items: usize, range, scratch, n: u32| {
        let args = (x.slice_mut(range)?, Local::<i32>::new(scratch), n);
        kernel.launch(Launch::new(items).local(1), args)
    };
    for (items, range, scratch, n) in [
        (5, 2..6, 2, 4),
        (4, 2..5, 2, 4),
        (4, 3..7, 2, 4),
        (4, 2..6, 1, 4),
        (4, 2..6, 2, 5),
    ] {
        launch(4, 2..6, 2, 4).unwrap();
        // The second attempt finds whatever the first left behind.
        for _ in 0..2 {
            let error = launch(items, range.clone(), scratch, n).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Contract, "{error}");
        }
    }
}

#[test]
fn each_launch_gets_its_own_arguments() {
    // With no pool, the driver soon gives a new buffer a freed one's address.
    let device = device().with_options(&DeviceOptions::new().pool_limit(0));
    let source = "kernel void k(global ulong* x, uchar a, uint b, ulong c) { x[0] = a + b + c; }";
    let program = build_on(&device, source, &Default::default()).unwrap();
    let kernel = program.kernel("k").unwrap();
    for round in 0..16u8 {
        let (a, b, c) = (round & 1, u32::from(round & 6), u64::from(round & 8) << 40);
        let mut x = Buffer::<u64>::zeroed(&device, 1).unwrap();
        kernel.launch(1, (&mut x, a, b, c)).unwrap();
        assert_eq!(x.get(0).unwrap(), u64::from(a) + u64::from(b) + c);
    }
}
