//! How a checked kernel's fault record reaches the host, with a kernel that sets it by hand.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::thread;

use tracing::span;

use super::{add_kernel, own_device};
use clinch_check::Grid;

use crate::driver::{RawKernel, spy};
use crate::error::error;
use crate::queue::{FaultReader, Work};
use crate::{Buffer, Device, Image2d, Memory, Queue, Result, Slice, algo, pixel, raw};

const SOURCE: &str = "kernel void k(global int* out, uint fault, global uint* record) {
    out[get_global_id(0)] = 1;
    if (fault != 0 && atomic_cmpxchg(record + 16, 0, fault) == 0) record[31] = 2 * fault;
}";

struct Checked {
    kernel: Mutex<RawKernel>,
    reader: Arc<FaultReader>,
    device: Device,
}

impl Checked {
    fn new(device: &Device) -> Self {
        let program = device.context().unwrap().raw.program_from_source(SOURCE).unwrap();
        program.build(c"").unwrap();
        Self {
            kernel: program.kernel(c"k").unwrap().into(),
            reader: Arc::new(|words| {
                assert_eq!(words[15], 2 * words[0]);
                error!(Guard, "fault {}", words[0])
            }),
            device: device.clone(),
        }
    }

    fn launch_on(&self, queue: &Queue, out: &mut Slice<i32>, fault: u32) {
        let (queue, region) = (queue.borrowed().unwrap(), out.region());
        let (block, mut kernel) = (region.block().unwrap(), self.kernel.lock().unwrap());
        region.prepare(queue, true).unwrap();
        let grid = Grid { dimensions: 1, offset: [0; 3], global: [4, 1, 1], local: None };
        let (name, uses) = (Arc::from("k"), [block.order.write()]);
        // SAFETY: the arguments match, and every buffer here has at least four elements.
        let launch = |command: crate::driver::Command<'_>, record: crate::queue::RecordArgument| unsafe {
            kernel.set_memory(0, block.mem.address())?;
            kernel.set_value(1, &fault.to_ne_bytes())?;
            kernel.set_memory(2, record.mem)?;
            command.run(&kernel, &grid)
        };
        queue.enqueue_checked(&self.reader, Work::Kernel(&name), uses, launch).unwrap();
    }

    fn launch(&self, out: &mut Slice<i32>, fault: u32) {
        self.launch_on(&self.device.queue(), out, fault);
    }

    /// So that only the data can bring the fault to this thread.
    fn launch_elsewhere(&self, queue: &Queue, out: &mut Slice<i32>, fault: u32) {
        thread::scope(|scope| _ = scope.spawn(|| self.launch_on(queue, out, fault)));
    }

    fn buffer(&self) -> Buffer<i32> {
        Buffer::zeroed(&self.device, 4).unwrap()
    }
}

fn fault<T>(result: Result<T>) -> Option<String> {
    result.err().map(|error| error.to_string())
}

fn number(fault: u32) -> Option<String> {
    Some(format!("fault {fault}"))
}

#[test]
fn every_way_to_read_the_data_reports_the_fault_once() {
    type Way = fn(&mut Memory<i32>, &Queue) -> Result<()>;
    let ways: [Way; 12] = [
        |out, _| out.to_vec().map(drop),
        |out, _| out.slice(2..)?.get(0).map(drop),
        |out, _| out.host().map(drop),
        |out, _| out.host_mut().map(drop),
        |out, _| out.read_from_device(),
        |out, queue| queue.download(out).and_then(|()| out.host().map(drop)),
        |out, queue| queue.read(out, Vec::new())?.wait().map(drop),
        |out, queue| pollster::block_on(queue.read(out, Vec::new())?).map(drop),
        |out, _| algo::sum(out).map(drop),
        |out, queue| {
            let [mut first, mut second] = [4, 4].map(|n| Buffer::zeroed(out.device(), n).unwrap());
            queue.copy(out, &mut first)?;
            add_kernel(out.device())?.launch(4, (&mut first, 1))?;
            second.copy_from(&first)?;
            second.to_vec().map(drop)
        },
        |out, _| Buffer::zeroed(&own_device(true), 4)?.copy_from(out),
        |out, queue| {
            let mut result = Buffer::<i32>::zeroed(out.device(), 4)?;
            raw::with(queue, |handles| handles.read(out).and(handles.write(&mut result)))?;
            result.to_vec().map(drop)
        },
    ];
    for (shares_host_memory, queues) in [(true, 1), (false, 1), (true, 2), (false, 2)] {
        let device = own_device(shares_host_memory);
        let (kernel, mut out) = (Checked::new(&device), Memory::zeroed(&device, 4).unwrap());
        let other = if queues == 1 { device.queue() } else { Queue::new(&device).unwrap() };
        for (way, code) in ways.iter().zip(1..) {
            for (launches, reads) in [(&other, &device.queue()), (&device.queue(), &other)] {
                kernel.launch_elsewhere(launches, &mut out, code);
                let error = fault(way(&mut out, reads)).unwrap_or_default();
                assert!(error.ends_with(&format!("fault {code}")), "way {code}: {error}");
                assert_eq!(out.to_vec().unwrap(), [1; 4]);
            }
        }
    }
}

#[test]
fn an_image_and_a_large_download_report_it_too() {
    let device = own_device(false);
    let (kernel, mut out) = (Checked::new(&device), Buffer::zeroed(&device, 5 << 20).unwrap());
    kernel.launch_elsewhere(&device.queue(), &mut out, 1);
    assert_eq!(fault(out.to_vec()), number(1));

    let source = "kernel void k(global const int* x, write_only image2d_t image) {
        write_imagef(image, (int2)(0), (float4)(x[0]));
    }";
    // SAFETY: it uses the first element and the first pixel.
    let paint = unsafe { crate::Program::build(&device, source) }.unwrap().kernel("k").unwrap();
    let mut image = Image2d::from_slice(&device, [1, 1], &[pixel::Rgba([0.0f32; 4])]).unwrap();
    kernel.launch_elsewhere(&device.queue(), &mut out, 2);
    paint.launch(1, (&out, &mut image)).unwrap();
    assert_eq!(fault(image.to_vec()), number(2));
}

#[test]
fn the_launching_threads_next_wait_reports_the_fault() {
    let device = own_device(true);
    let kernel = Checked::new(&device);
    let (mut out, mut other) = (kernel.buffer(), Memory::<i32>::zeroed(&device, 4).unwrap());
    type Wait = fn(&Queue, &mut Memory<i32>) -> Result<()>;
    let waits: [Wait; 6] = [
        |queue, _| queue.device().finish(),
        |queue, _| queue.finish(),
        |queue, _| queue.mark()?.wait(),
        |_, other| other.to_vec().map(drop),
        |_, other| other.host_mut().map(drop),
        |queue, other| queue.write(other, vec![0; 4])?.wait().map(drop),
    ];
    for (wait, code) in waits.iter().zip(1..) {
        kernel.launch(&mut out, code);
        kernel.launch(&mut out, code + 100);
        assert_eq!(fault(wait(&device.queue(), &mut other)), number(code));
        kernel.launch(&mut out, 0);
        assert_eq!(fault(wait(&device.queue(), &mut other).and(out.to_vec())), None);
    }
}

#[test]
fn a_wait_that_cannot_return_the_fault_leaves_it() {
    let device = own_device(true);
    let kernel = Checked::new(&device);
    let mut out = kernel.buffer();
    kernel.launch_on(&Queue::new(&device).unwrap(), &mut out, 1);
    drop(device.queue().read(&out, Vec::new()).unwrap());
    drop((Queue::new(&device).unwrap(), Buffer::from_slice(&device, &[1]).unwrap()));
    assert_eq!(fault(device.finish()), number(1));
}

#[test]
fn other_threads_work_on_other_buffers_goes_on() {
    let device = own_device(true);
    let kernel = Checked::new(&device);
    let [mut bad, mut good, mut dropped, mut own] = [(); 4].map(|()| kernel.buffer());
    kernel.launch(&mut good, 0);
    kernel.launch(&mut bad, 1);
    kernel.launch(&mut dropped, 2);
    drop(dropped);
    algo::sum_into(&bad, &mut Buffer::zeroed(&device, 1).unwrap()).unwrap();
    algo::sort(&mut bad).unwrap();
    let work = || -> Result<()> {
        kernel.launch(&mut own, 0);
        algo::sort(&mut own)?;
        assert_eq!((algo::sum(&own)?, good.to_vec()?), (4, vec![1; 4]));
        assert_eq!(kernel.buffer().to_vec()?, [0; 4], "this one had the dropped buffer's memory");
        device.finish()
    };
    thread::scope(|scope| scope.spawn(work).join()).unwrap().unwrap();
    assert_eq!(fault(bad.to_vec()), number(1));
    assert_eq!([fault(device.finish()), fault(device.finish())], [number(2), None]);
}

#[test]
fn a_record_that_was_clean_does_not_tie_its_buffer_to_later_faults() {
    let kernel = Checked::new(&own_device(true));
    let (queue, [mut good, mut bad]) = (kernel.device.queue(), [(); 2].map(|()| kernel.buffer()));
    kernel.launch(&mut good, 0);
    queue.finish().unwrap();
    kernel.launch_elsewhere(&queue, &mut bad, 1);
    assert_eq!([fault(good.to_vec()), fault(bad.to_vec())], [None, number(1)]);
}

#[test]
fn no_fault_is_lost_among_more_records_than_bits() {
    let kernel = Checked::new(&own_device(true));
    let mut outs = Vec::from_iter((0..100).map(|_| kernel.buffer()));
    for (index, out) in outs.iter_mut().enumerate() {
        kernel.launch_elsewhere(&kernel.device.queue(), out, u32::from(index == 90));
    }
    assert_eq!(fault(outs[90].to_vec()), number(1));
    assert!(outs.iter().all(|out| out.to_vec().is_ok()));
}

#[test]
fn many_threads_each_get_only_their_own_faults() {
    let kernel = Checked::new(&own_device(true));
    thread::scope(|scope| {
        for seed in 1..=4 {
            let kernel = &kernel;
            scope.spawn(move || {
                let (mut random, mut out) =
                    (fastrand::Rng::with_seed(seed.into()), kernel.buffer());
                for _ in 0..100 {
                    let code = if random.bool() { seed } else { 0 };
                    kernel.launch(&mut out, code);
                    kernel.launch(&mut out, 0);
                    let waited = match random.bool() {
                        true => out.to_vec().map(drop),
                        false => kernel.device.finish(),
                    };
                    assert_eq!(fault(waited), number(code).filter(|_| code != 0));
                }
            });
        }
    });
}

#[test]
fn a_record_costs_a_launch_nothing_and_a_wait_one_read() {
    let kernel = Checked::new(&own_device(true));
    let mut out = kernel.buffer();
    let mut round = || {
        (0..3).for_each(|_| kernel.launch(&mut out, 0));
        out.to_vec().unwrap();
        out.to_vec().unwrap();
    };
    round();
    let objects = spy::objects_made();
    let ((), mut calls) = spy::record(None, round);
    calls.retain(|&call| call != "clSetKernelArg");
    assert_eq!(calls, [["clEnqueueNDRangeKernel"; 3], ["clEnqueueReadBuffer"; 3]].concat());
    assert_eq!(spy::objects_made(), objects);
}

#[test]
fn marks_that_nobody_waits_for_do_not_pile_up_records() {
    let kernel = Checked::new(&own_device(true));
    let (queue, mut out) = (kernel.device.queue(), kernel.buffer());
    let mut objects_after = |fault| {
        for round in 0..20 {
            kernel.launch(&mut out, if round == 5 { fault } else { 0 });
            queue.mark().unwrap();
        }
        spy::live_objects()
    };
    assert_eq!(objects_after(0), objects_after(1));
    assert_eq!(fault(queue.finish()), number(1));
}

#[test]
fn a_fault_outlasts_a_failed_driver_call_and_nothing_leaks() {
    let objects = spy::live_objects();
    for first in 0..2 {
        let kernel = Checked::new(&own_device(true));
        let mut out = kernel.buffer();
        kernel.launch(&mut out, 1);
        let failure = spy::Failure { first, status: -31337, lasting: false };
        assert_eq!(
            spy::record(Some(failure), || out.to_vec()).0.unwrap_err().status(),
            Some(-31337)
        );
        assert_eq!(fault(out.to_vec()), number(1));
    }
    assert_eq!(spy::live_objects(), objects);
}

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = RefCell::default();
}

/// Keeps each thread's warnings.
struct Warnings;

impl tracing::Subscriber for Warnings {
    fn enabled(&self, metadata: &tracing::Metadata<'_>) -> bool {
        *metadata.level() == tracing::Level::WARN
    }

    fn event(&self, event: &tracing::Event<'_>) {
        event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| {
            WARNINGS.with_borrow_mut(|warnings| warnings.push(format!("{value:?}")));
        });
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[test]
fn a_fault_that_nobody_reads_is_logged_once() {
    tracing::subscriber::set_global_default(Warnings).unwrap();
    let kernel = Checked::new(&own_device(true));
    let [mut first, mut second] = [(); 2].map(|()| kernel.buffer());
    kernel.launch(&mut first, 1);
    kernel.launch(&mut second, 2);
    assert_eq!(fault(kernel.device.finish()), number(1));
    assert_eq!(WARNINGS.take(), ["fault 2"]);
    kernel.launch_elsewhere(&kernel.device.queue(), &mut first, 3);
    kernel.device.finish().unwrap();
    assert_eq!(WARNINGS.take(), ["fault 3"]);
    kernel.launch(&mut second, 4);
    drop((kernel, first, second));
    assert_eq!(WARNINGS.take(), ["fault 4"]);
}
