//! Order across queues, futures and marks.

use std::pin::Pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use clinch::{Buffer, DeviceOptions, ErrorKind, Queue};

use crate::support::{assert_refused, device};

fn rounds() -> u32 {
    match device().info().platform() {
        "Oclgrind" => 100,
        // llvmpipe ends every loop after 65,535 rounds.
        "rusticl" => 60_000,
        _ => 2_000_000,
    }
}

fn churned(start: u32) -> u32 {
    (0..rounds()).fold(start, |value, _| {
        value.wrapping_mul(1_664_525).wrapping_add(value >> 16).wrapping_add(1)
    })
}

#[test]
fn a_read_waits_for_another_queues_write_and_a_write_for_its_reads() {
    let device = device().with_options(&DeviceOptions::new());
    let kernels = crate::load(&device);
    let mut data = Buffer::from_slice(&device, &[1]).unwrap();
    // Work from before the second queue existed counts too.
    kernels.churn(1, &mut data, rounds()).unwrap();
    let [first, second] = [(); 2].map(|()| Queue::new(&device).unwrap());
    assert_eq!(second.read(&data, Vec::new()).unwrap().wait().unwrap(), [churned(1)]);

    kernels.on(&first).churn(1, &mut data, rounds()).unwrap();
    assert_eq!(second.read(&data, Vec::new()).unwrap().wait().unwrap(), [churned(churned(1))]);

    let (input, mut slow) = (&mut data, Buffer::from_slice(&device, &[2]).unwrap());
    input.fill(10).unwrap();
    kernels.on(&first).churn(1, &mut slow, rounds()).unwrap();
    kernels.on(&first).mix_in(1, input, &mut slow, 0).unwrap();
    second.fill(input, 20).unwrap();
    assert_eq!(slow.to_vec().unwrap(), [churned(2).wrapping_mul(3).wrapping_add(10)]);
}

#[test]
fn order_holds_after_a_long_run_on_one_queue() {
    let device = device().with_options(&DeviceOptions::new());
    let (kernels, queue) = (crate::load(&device), Queue::new(&device).unwrap());
    let [mut data, mut input, mut slow] =
        [1, 10, 2].map(|x| Buffer::filled(&device, 1, x).unwrap());
    let long_run = |buffer: &mut Buffer<u32>| {
        (0..50).for_each(|_| kernels.on(&queue).churn(1, buffer, 0).unwrap());
    };
    [&mut data, &mut input, &mut slow].into_iter().for_each(long_run);

    kernels.on(&queue).churn(1, &mut data, rounds()).unwrap();
    assert_eq!(data.to_vec().unwrap(), [churned(1)]);

    kernels.on(&queue).churn(1, &mut slow, rounds()).unwrap();
    kernels.on(&queue).mix_in(1, &input, &mut slow, 0).unwrap();
    input.fill(20).unwrap();
    assert_eq!(slow.to_vec().unwrap(), [churned(2).wrapping_mul(3).wrapping_add(10)]);
}

#[test]
fn a_recycled_buffer_waits_for_its_last_user() {
    let device = device().with_options(&DeviceOptions::new());
    let (kernels, queue) = (crate::load(&device), Queue::new(&device).unwrap());
    let mut dropped = Buffer::from_slice(&device, &[1]).unwrap();
    kernels.on(&queue).churn(1, &mut dropped, rounds()).unwrap();
    drop(dropped);
    let fresh = Buffer::<u32>::zeroed(&device, 1).unwrap();
    device.finish().unwrap();
    assert_eq!(fresh.to_vec().unwrap(), [0]);
}

#[test]
fn a_transfer_is_a_future() {
    let device = device();
    let (kernels, queue) = (crate::load(&device), Queue::new(&device).unwrap());
    let mut data = Buffer::<u32>::zeroed(&device, 1).unwrap();
    let result = pollster::block_on(async {
        let reusable = queue.write(&mut data, vec![5])?.await?;
        kernels.churn(1, &mut data, rounds())?;
        queue.read(&data, reusable)?.await
    });
    assert_eq!(result.unwrap(), [churned(5)]);
}

#[test]
fn a_waker_may_wait_for_the_device_as_it_is_not_on_the_drivers_thread() {
    struct Reader(Buffer<u32>, mpsc::Sender<(u32, Option<String>)>);

    impl Wake for Reader {
        fn wake(self: Arc<Self>) {
            let thread = thread::current().name().map(str::to_owned);
            let _ = self.1.send((self.0.get(0).unwrap(), thread));
        }
    }

    let device = device().with_options(&DeviceOptions::new().check(false));
    let (kernels, (sender, woken)) = (crate::load(&device), mpsc::channel());
    let waker = Waker::from(Arc::new(Reader(Buffer::filled(&device, 1, 7).unwrap(), sender)));
    let mut data = Buffer::<u32>::zeroed(&device, 1).unwrap();
    for _ in 0..20 {
        kernels.churn(1, &mut data, rounds()).unwrap();
    }
    let mut transfer = device.queue().read(&data, Vec::new()).unwrap();
    // Oclgrind runs commands as it flushes them, so there nothing is ever pending.
    if Pin::new(&mut transfer).poll(&mut Context::from_waker(&waker)).is_pending() {
        let seen = woken.recv_timeout(Duration::from_secs(120)).unwrap();
        assert_eq!(seen, (7, Some("clinch-waker".to_owned())));
    }
}

#[test]
fn marks_bracket_the_work_between_them() {
    let device = device().with_options(&DeviceOptions::new());
    let (kernels, queue) = (crate::load(&device), device.queue());
    let mut data = Buffer::<u32>::zeroed(&device, 1).unwrap();
    let start = queue.mark().unwrap();
    kernels.churn(1, &mut data, rounds()).unwrap();
    let end = queue.mark().unwrap();
    match end.since(&start) {
        Ok(time) => assert!(time > Duration::ZERO && start.since(&end).unwrap().is_zero()),
        // Its early releases keep no times.
        Err(error) => assert!(
            device.info().platform() == "rusticl" && error.kind() == ErrorKind::Unsupported,
            "{error}"
        ),
    }
    assert!(start.is_reached().unwrap() && end.is_reached().unwrap());
    assert_refused(end.since(&crate::support::device().queue().mark().unwrap()), &["two devices"]);
}

#[test]
fn threads_open_and_close_queues_while_others_launch() {
    let device = device().with_options(&DeviceOptions::new());
    let (kernels, ones) = (crate::load(&device), Buffer::filled(&device, 4, 1u32).unwrap());
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let (mut data, mut expected) = (Buffer::<u32>::zeroed(&device, 4).unwrap(), 0u32);
                for step in 0..60 {
                    let queue =
                        if step % 3 == 0 { Queue::new(&device).unwrap() } else { device.queue() };
                    kernels.on(&queue).mix_in(4, &ones, &mut data, step).unwrap();
                    expected = expected.wrapping_mul(3).wrapping_add(1 + step);
                }
                assert_eq!(data.to_vec().unwrap(), [expected; 4]);
            });
        }
    });
}
