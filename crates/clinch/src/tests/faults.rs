//! Failing each driver call in turn: no panic, no leak, no double release, no hang, and never a
//! wrong result.

use opencl_sys as cl;

use super::{add_kernel, own_device};
use crate::driver::spy::{self, Failure};
use crate::pixel::Rgba;
use crate::{
    Addressing, Buffer, Coordinates, Device, ErrorKind, Filter, Image2d, Kernel, Memory, Queue,
    Result, Sampler, raw,
};

const UNKNOWN_STATUS: i32 = -31_337;

/// Runs `work` once for each driver call that it makes, with that call failing.
fn fail_each_call(statuses: &[i32], clean_up: impl Fn(), work: impl Fn() -> Result<()>) {
    let run = |failure| {
        let outcome = spy::record(failure, &work);
        clean_up();
        outcome
    };
    run(None).0.unwrap();
    let (objects, calls) = (spy::live_objects(), run(None).1.len());
    let mut errors = 0;
    for (first, &status) in
        (0..calls).flat_map(|call| statuses.iter().map(move |status| (call, status)))
    {
        let (result, made) = run(Some(Failure { first, status, lasting: false }));
        // A future may find its transfer done, and so make fewer calls than last time.
        let Some(call) = made.get(first) else {
            continue;
        };
        assert_eq!(spy::live_objects(), objects, "after call {first}, {call}, failed");
        if let Err(error) = result {
            let text = error.to_string();
            assert!(text.contains(call) && text.contains(&status.to_string()), "{call}: {text}");
            errors += 1;
        }
    }
    assert!(errors > calls / 2, "only {errors} of {calls} calls mattered");
    run(None).0.unwrap();
}

fn use_everything(device: &Device, add: &Kernel) -> Result<()> {
    let mut buffer = Buffer::from_slice(device, &[1, 2, 3, 4])?;
    add.launch(4, (&mut buffer, 10))?;
    let mut memory = Memory::<i32>::zeroed(device, 4)?;
    memory.host_mut()?[0] = 5;
    memory.slice_mut(2..)?.copy_from(&buffer.slice(..2)?)?;

    let queue = Queue::new(device)?;
    let start = queue.mark()?;
    add.on(&queue).launch(4, (&mut memory, 1))?;
    match queue.mark()?.since(&start) {
        Err(error) if error.kind() != ErrorKind::Unsupported => return Err(error),
        // Early releases of rusticl keep no times.
        _ => {}
    }
    memory.read_from_device_box([2, 2], [0..1, 0..2])?;
    assert_eq!(memory.host()?, [6, 1, 12, 13]);
    queue.write(&mut buffer, vec![7; 4])?.wait()?;
    raw::with(&queue, |handles| handles.read(&buffer))?;
    assert_eq!(pollster::block_on(queue.read(&buffer, Vec::new())?)?, [7; 4]);
    assert_eq!(memory.into_buffer()?.to_vec()?, [6, 1, 12, 13]);

    let image = Image2d::from_slice(device, [1, 1], &[Rgba([1.0f32; 4])])?;
    assert_eq!(image.to_vec()?, [Rgba([1.0; 4])]);
    Sampler::new(device, Coordinates::Pixels, Addressing::None, Filter::Nearest)?;
    device.finish()
}

#[test]
fn memory_queues_and_launches_survive_each_failure() {
    for shares_host_memory in [false, true] {
        let device = own_device(shares_host_memory);
        let add = add_kernel(&device).unwrap();
        let clean_up = || {
            device.finish().unwrap();
            device.release_pool();
            assert_eq!(device.memory_usage().in_use, 0);
        };
        let statuses =
            [UNKNOWN_STATUS, cl::CL_OUT_OF_RESOURCES, cl::CL_MEM_OBJECT_ALLOCATION_FAILURE];
        fail_each_call(&statuses, clean_up, || use_everything(&device, &add));
    }
}

#[test]
fn a_call_that_takes_data_gives_it_back_whole_when_it_fails() {
    for shares_host_memory in [false, true] {
        let device = own_device(shares_host_memory);
        let mut failures = [0; 4];
        for first in 0..8 {
            let failure = Some(Failure { first, status: UNKNOWN_STATUS, lasting: false });
            let mut buffer = Buffer::from_slice(&device, &[1, 2, 3]).unwrap();
            let write = || device.queue().write(&mut buffer, vec![4, 5, 6]);
            if let Err(error) = spy::record(failure, write).0 {
                assert_eq!(error.into_inner(), [4, 5, 6]);
                failures[0] += 1;
            }
            for host in [vec![8], vec![8, 9, 10, 11]] {
                let read = || device.queue().read(&buffer, host.clone());
                if let Err(error) = spy::record(failure, read).0 {
                    assert_eq!(error.into_inner(), host);
                    failures[3] += 1;
                }
            }

            let buffer = Buffer::from_slice(&device, &[1, 2, 3]).unwrap();
            let added = spy::record(failure, || Memory::from_buffer(buffer)).0;
            failures[1] += usize::from(added.is_err());
            let mut memory =
                added.or_else(|error| Memory::from_buffer(error.into_inner())).unwrap();
            memory.host_mut().unwrap()[0] = 7;

            let dropped = spy::record(failure, || memory.into_buffer()).0;
            failures[2] += usize::from(dropped.is_err());
            let buffer = dropped.or_else(|error| error.into_inner().into_buffer()).unwrap();
            assert_eq!(buffer.to_vec().unwrap(), [7, 2, 3]);
        }
        // A shared host side is mapped only when it is used.
        assert_eq!(failures.map(|count| count > 0), [true, !shares_host_memory, true, true]);
    }
}

#[test]
fn a_transfer_gives_its_vector_back_when_the_wait_fails() {
    // With `lasting` the queue cannot be finished either, so the driver keeps the original.
    for lasting in [false, true] {
        let failure = Some(Failure { first: 0, status: UNKNOWN_STATUS, lasting });
        let device = own_device(false);
        let mut buffer = Buffer::from_slice(&device, &[1, 2, 3]).unwrap();
        let upload = device.queue().write(&mut buffer, vec![4, 5, 6]).unwrap();
        let download = device.queue().read(&buffer, Vec::new()).unwrap();
        let failed = spy::record(failure, || upload.wait_or_recover()).0.unwrap_err();
        assert_eq!(failed.error().status(), Some(UNKNOWN_STATUS));
        assert_eq!(failed.into_inner(), [4, 5, 6]);
        let failed = spy::record(failure, || download.wait_or_recover()).0.unwrap_err();
        assert_eq!(failed.into_inner().len(), 3);
        let again = device.queue().read(&buffer, Vec::new()).unwrap();
        assert_eq!(again.wait_or_recover().unwrap(), [4, 5, 6]);
    }
}

#[test]
fn opening_a_device_survives_each_failure() {
    fail_each_call(&[UNKNOWN_STATUS], || (), || own_device(true).queue().flush());
}

#[test]
fn building_survives_each_failure() {
    let device = own_device(true);
    device.queue().flush().unwrap();
    let objects = spy::live_objects();
    // A text that is new each time cannot come from the cache; the same one does.
    for is_new in [true, false] {
        for first in 0.. {
            let source =
                format!("// {}\n{}", if is_new { fastrand::u64(..) } else { 0 }, super::ADD);
            let failure = Failure { first, status: UNKNOWN_STATUS, lasting: false };
            let (result, calls) = spy::record(Some(failure), || {
                // SAFETY: nothing is launched.
                unsafe { crate::Program::build(&device, &source) }.map(drop)
            });
            assert_eq!(spy::live_objects(), objects);
            let Some(call) = calls.get(first) else {
                result.unwrap();
                assert!(calls.contains(&"clBuildProgram"), "{calls:?}");
                break;
            };
            // The log and the binary are extras, and what fails from the cache is built afresh.
            let is_extra = ["clGetProgramBuildInfo", "clGetProgramInfo"].contains(call);
            let is_rebuilt = calls[first + 1..].contains(&"clCreateProgramWithSource");
            match result {
                Ok(()) => assert!(is_extra || is_rebuilt, "the failure of {call} was swallowed"),
                Err(error) => assert!(error.to_string().contains(call), "{call}: {error}"),
            }
        }
    }
}

#[test]
fn a_platform_that_fails_is_left_out() {
    // PoCL crashes if two threads are the first to ask for its devices.
    Device::best().unwrap();
    let (found, calls) = spy::record(None, || crate::device::discover().unwrap().len());
    for (first, call) in calls.iter().enumerate() {
        match spy::record(
            Some(Failure { first, status: UNKNOWN_STATUS, lasting: false }),
            crate::device::discover,
        )
        .0
        {
            Ok(adapters) => assert!((1..=found).contains(&adapters.len())),
            Err(error) => assert!(error.to_string().contains(call), "{error}"),
        }
    }
}

#[test]
fn a_failure_in_the_ring_ends_the_transfer_and_leaves_the_ring_usable() {
    let device = own_device(false);
    let data: Vec<u32> = (0..5 << 20).collect();
    let mut buffer = Buffer::from_slice(&device, &data).unwrap();
    let failing = Some(Failure { first: 0, status: UNKNOWN_STATUS, lasting: true });
    // The other threads may take every chunk before this one makes a call.
    let (result, calls) =
        spy::record(failing, || buffer.write(&data).and_then(|()| buffer.to_vec()));
    assert_eq!(result.is_err(), !calls.is_empty());
    buffer.write(&data).unwrap();
    assert!(buffer.to_vec().unwrap() == data);
}

#[test]
fn the_pool_is_released_before_an_allocation_is_given_up() {
    let device = own_device(true);
    drop(Buffer::<u8>::zeroed(&device, 100).unwrap());
    let full =
        |lasting| Some(Failure { first: 0, status: cl::CL_MEM_OBJECT_ALLOCATION_FAILURE, lasting });
    let retried = spy::record(full(false), || Buffer::<u8>::zeroed(&device, 200)).0.unwrap();
    assert_eq!((retried.len(), device.memory_usage().pooled), (200, 0));
    let error = spy::record(full(true), || Buffer::<u8>::zeroed(&device, 300)).0.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert!(
        error.to_string().starts_with("cannot allocate 300 bytes")
            && error.to_string().contains("In use: 200 bytes"),
        "{error}"
    );
}

#[test]
fn a_late_fault_names_the_kernels_since_the_last_good_wait() {
    let device = own_device(true);
    let (add, mut x) = (add_kernel(&device).unwrap(), Buffer::<i32>::zeroed(&device, 4).unwrap());
    let failed_read = |x: &Buffer<i32>| {
        let failure = Failure { first: 0, status: UNKNOWN_STATUS, lasting: false };
        spy::record(Some(failure), || x.to_vec()).0.unwrap_err()
    };
    add.launch(4, (&mut x, 1)).unwrap();
    let error = failed_read(&x);
    assert_eq!((error.kind(), error.status()), (ErrorKind::Driver, Some(UNKNOWN_STATUS)));
    assert_eq!(
        error.to_string(),
        "clEnqueueReadBuffer failed with status -31337, a code of the vendor's own; see the driver's documentation\n\
         Kernels launched since the last good wait: `add`. To find a stray write, run with CLINCH_CHECK=1."
    );
    assert_eq!(x.to_vec().unwrap(), [1; 4]);
    assert!(!failed_read(&x).to_string().contains("`add`"));
}

#[test]
fn a_lost_device_says_so_on_every_later_call() {
    let objects = spy::live_objects();
    for shares_host_memory in [false, true] {
        let device = own_device(shares_host_memory);
        let (add, mut x) =
            (add_kernel(&device).unwrap(), Memory::<i32>::zeroed(&device, 4).unwrap());
        let mark = device.queue().mark().unwrap();
        add.launch(4, (&mut x, 1)).unwrap();
        let crash = Failure { first: 0, status: cl::CL_INVALID_COMMAND_QUEUE, lasting: true };
        let (finished, calls) = spy::record(Some(crash), || device.finish());
        let lost = finished.unwrap_err().to_string();
        assert_eq!(
            lost,
            format!(
                "the device `{}` is lost, and stays so until the process restarts: {} failed with CL_INVALID_COMMAND_QUEUE (-36); \
                 likely cause: a kernel crashed, usually by reading or writing out of bounds\n\
                 Kernels launched since the last good wait: `add`. To find a stray write, run with CLINCH_CHECK=1.",
                device.info().name(),
                calls[0]
            )
        );
        let later = [
            add.launch(4, (&mut x, 1)),
            x.to_vec().map(drop),
            x.host().map(drop),
            Buffer::<u8>::zeroed(&device, 1).map(drop),
            add_kernel(&device).map(drop),
            Queue::new(&device).map(drop),
            mark.wait(),
            device.finish(),
        ];
        for error in later.map(Result::unwrap_err) {
            assert!(
                error.kind() == ErrorKind::DeviceLost && error.to_string().ends_with(&lost),
                "{error}"
            );
        }
    }
    assert_eq!(spy::live_objects(), objects);
}

#[test]
fn a_transfer_that_cannot_be_waited_for_keeps_its_vector() {
    let device = own_device(true);
    // So large that freeing it unmaps it, and a late write would be a crash.
    let data = Buffer::filled(&device, 5 << 20, 7u64).unwrap();
    let transfer = device.queue().read(&data, Vec::new()).unwrap();
    let failure = Failure { first: 0, status: UNKNOWN_STATUS, lasting: true };
    spy::record(Some(failure), || transfer.wait()).0.unwrap_err();
    assert_eq!(data.get(0).unwrap(), 7);
}

#[test]
fn a_mapping_whose_wait_fails_is_ended() {
    let device = own_device(true);
    let _second = Queue::new(&device).unwrap();
    let memory = Memory::<i32>::zeroed(&device, 4).unwrap();
    let failure = Failure { first: 1, status: UNKNOWN_STATUS, lasting: false };
    let (result, calls) = spy::record(Some(failure), || memory.host());
    assert!(result.is_err());
    assert_eq!(calls[..2], ["clEnqueueMapBuffer", "clWaitForEvents"]);
    assert_eq!(calls.last(), Some(&"clEnqueueUnmapMemObject"));
    assert_eq!(memory.host().unwrap(), [0; 4]);
}
