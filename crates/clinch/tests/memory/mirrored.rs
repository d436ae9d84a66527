//! `Memory`, beyond what the model test covers.

use std::panic::{AssertUnwindSafe, catch_unwind};

use clinch::{Memory, Queue};

use crate::support::assert_refused;

#[test]
fn no_transfer_need_be_remembered() {
    for device in crate::both_paths() {
        let kernels = crate::load(&device);
        let (mut from, mut to) =
            (Memory::zeroed(&device, 8).unwrap(), Memory::zeroed(&device, 8).unwrap());
        for round in 1..=3 {
            from.host_mut().unwrap()[5] = round;
            to.host_mut().unwrap()[5] = 1;
            kernels.mix_in(8, &from, &mut to, 100).unwrap();
            assert_eq!(to.host().unwrap()[5], 103 + round);
        }
    }
}

#[test]
fn an_empty_memory_works() {
    for device in crate::both_paths() {
        let mut empty = Memory::<f32>::zeroed(&device, 0).unwrap();
        empty.read_from_device().unwrap();
        assert!(empty.host_mut().unwrap().is_empty() && empty.into_buffer().unwrap().is_empty());
    }
}

#[test]
fn a_box_must_fit_its_grid() {
    let memory = Memory::<u8>::zeroed(&crate::support::device(), 12).unwrap();
    assert_refused(
        memory.read_from_device_box([4, 4], [0..1, 0..1]),
        &["[4, 4] does not fit in 12 elements"],
    );
    assert_refused(memory.read_from_device_box([usize::MAX, 2], [0..1, 0..1]), &["does not fit"]);
    assert_refused(
        memory.write_to_device_box([4, 3], [0..3, 0..4]),
        &["[0..3, 0..4] is out of bounds for a grid of [4, 3]"],
    );
    assert_refused(memory.host_range(10..13), &["10..13", "12 elements"]);
    memory.write_to_device_box([4, 3], [0..4, 0..3]).unwrap();
}

#[test]
fn a_panic_with_transfers_under_way_is_harmless() {
    for device in crate::both_paths() {
        let (queue, len) = (Queue::new(&device).unwrap(), 1 << 18);
        let mut survivor = Memory::<u32>::zeroed(&device, len).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let mut doomed = Memory::<u32>::zeroed(&device, len).unwrap();
            doomed.host_mut().unwrap().fill(3);
            queue.upload(&doomed).unwrap();
            let _reading = queue.read(&doomed, Vec::new()).unwrap();
            let _writing = queue.write(&mut survivor, vec![9; len]).unwrap();
            std::panic::resume_unwind(Box::new("mid-transfer"));
        }));
        assert!(outcome.is_err());
        assert!(survivor.host().unwrap().iter().all(|&value| value == 9));
        assert_eq!(device.memory_usage().in_use, 4 * len as u64);
    }
}

#[test]
fn a_thread_that_reads_an_alias_does_not_undo_a_write() {
    for device in crate::both_paths() {
        let mut memory = Memory::<u32>::zeroed(&device, 64).unwrap();
        for round in 0..100 {
            memory.host_mut().unwrap().fill(round);
            let (input, mut output) = memory.aliased();
            let start = std::sync::Barrier::new(2);
            std::thread::scope(|scope| {
                scope.spawn(|| {
                    start.wait();
                    output.write(&[u32::MAX; 64]).unwrap();
                });
                start.wait();
                input.get(0).unwrap();
            });
            assert_eq!(memory.host().unwrap(), [u32::MAX; 64]);
        }
    }
}
