//! Drivers that are not installed here, imitated as their sources and documents describe them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use opencl_sys as cl;

use super::add_kernel;
use crate::cache::Key;
use crate::device::{Adapter, discover_in};
use crate::driver::imitation::Vendor;
use crate::{Buffer, Device, DeviceOptions, ErrorKind, Launch, Memory, Program};

const AMD: &str = "AMD Accelerated Parallel Processing";
const INTEL: &str = "Intel(R) OpenCL Graphics";

fn adapter(vendor: Vendor) -> &'static Adapter {
    let installed = Device::best().expect("these tests need an OpenCL device").index();
    &discover_in(vendor.imitate()).unwrap().leak()[installed]
}

fn best(adapters: &[&'static Adapter]) -> Device {
    Device::first_by(adapters, |adapter| adapter.info.estimated_flops()).unwrap()
}

fn device(vendor: Vendor) -> Device {
    best(&[adapter(vendor)]).with_options(&DeviceOptions::new().check(false))
}

fn gpu(platform: &'static str, name: &str) -> Vendor {
    Vendor::named(platform)
        .value(cl::CL_DEVICE_TYPE, cl::CL_DEVICE_TYPE_GPU)
        .value(cl::CL_DEVICE_HOST_UNIFIED_MEMORY, 0u32)
        .value(cl::CL_DEVICE_GLOBAL_MEM_SIZE, 1u64 << 30)
        .text(cl::CL_DEVICE_NAME, name)
}

fn speed(vendor: Vendor, units: u32, mhz: u32) -> Vendor {
    vendor
        .value(cl::CL_DEVICE_MAX_COMPUTE_UNITS, units)
        .value(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY, mhz)
}

fn small_cpu() -> &'static Adapter {
    let cpu = Vendor::named("A CPU's driver")
        .value(cl::CL_DEVICE_TYPE, cl::CL_DEVICE_TYPE_CPU)
        .value(cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 4u32)
        .text(cl::CL_DEVICE_NAME, "cpu");
    adapter(speed(cpu, 8, 2000))
}

fn build(device: &Device, source: &str) -> Program {
    // SAFETY: these kernels index only by a global id, which is checked.
    unsafe { Program::build(device, source) }.unwrap()
}

#[test]
fn apple_gets_an_event_with_each_fill() {
    let device = device(Vendor { loses_fills_without_event: true, ..gpu("Apple", "Apple M1") });
    drop(Buffer::from_slice(&device, &[7; 64]).unwrap());
    assert_eq!(Buffer::<i32>::zeroed(&device, 64).unwrap().to_vec().unwrap(), [0; 64]);
}

#[test]
fn only_apples_own_chips_count_time_in_mach_ticks() {
    for (chip, micros) in [("Apple M1", 1000), ("AMD Radeon Pro 5500M", 24)] {
        let times = RefCell::new(vec![1_000_000, 1_024_000]);
        let queue = device(Vendor { times, ..gpu("Apple", chip) }).queue();
        let (start, end) = (queue.mark().unwrap(), queue.mark().unwrap());
        assert_eq!(end.since(&start).unwrap(), Duration::from_micros(micros));
    }
}

#[test]
fn a_kernel_that_apple_cannot_run_leaves_the_others() {
    let refused_kernel = Some((c"big", cl::CL_INVALID_KERNEL));
    let device = device(Vendor { refused_kernel, ..gpu("Apple", "Apple M1") });
    let program = build(
        &device,
        "kernel void big(global int* x) { x[get_global_id(0)] = 1; }
         kernel void small(global int* x) { x[get_global_id(0)] = 2; }",
    );
    let mut x = Buffer::<i32>::zeroed(&device, 4).unwrap();
    let error = program.kernel("big").and_then(|big| big.launch(4, &mut x)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("the driver cannot run this kernel"), "{error}");
    program.kernel("small").unwrap().launch(4, &mut x).unwrap();
    assert_eq!(x.to_vec().unwrap(), [2; 4]);
}

#[test]
fn a_launch_that_would_be_cut_to_32_bits_is_refused() {
    const FULL: usize = u32::MAX as usize;
    for (platform, takes_far_ids) in [(AMD, true), (INTEL, false)] {
        let vendor = gpu(platform, "gpu").value(cl::CL_DEVICE_ADDRESS_BITS, 64u32);
        let device = device(Vendor { skips_launches: true, ..vendor });
        let kernel = build(&device, "kernel void k(int n) {}").kernel("k").unwrap();
        kernel.launch(FULL, 0).unwrap();
        kernel.launch([1 << 20, 1 << 20], 0).unwrap();
        for shape in [Launch::new(FULL + 65), Launch::new([1, FULL + 1])] {
            let error = kernel.launch(shape, 0).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Launch);
            assert!(error.to_string().contains("32 bits"), "{error}");
        }
        assert_eq!(kernel.launch(Launch::new(64).offset(FULL), 0).is_ok(), takes_far_ids);
    }
}

#[test]
fn amd_runs_groups_past_the_size_that_it_prefers() {
    for (kernel_limit, runs) in [(1024, true), (256, false)] {
        let vendor = gpu(AMD, "gfx1030")
            .value(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE, 256usize)
            .value(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES, [1024usize; 3])
            .value(0x4031, 1024usize);
        let device = device(Vendor {
            kernel_group_size: Some(kernel_limit),
            skips_launches: true,
            ..vendor
        });
        assert_eq!(device.info().max_group_size(), 256, "any kernel can have this size");
        let mut x = Buffer::<i32>::zeroed(&device, 1024).unwrap();
        let launch = add_kernel(&device).unwrap().launch(Launch::groups(1, 1024), (&mut x, 1));
        assert_eq!(launch.is_ok(), runs);
    }
}

#[test]
fn only_a_new_rusticl_is_believed_about_a_kernels_groups() {
    for (version, runs) in [("22.3.6", true), ("24.2.8-1ubuntu1", false)] {
        let vendor = gpu("rusticl", "gpu").text(cl::CL_DRIVER_VERSION, version);
        let device = device(Vendor { kernel_group_size: Some(8), skips_launches: true, ..vendor });
        let mut x = Buffer::<i32>::zeroed(&device, 16).unwrap();
        let launch = add_kernel(&device).unwrap().launch(Launch::groups(1, 16), (&mut x, 1));
        assert_eq!(
            launch.map_err(|error| error.kind()).err(),
            (!runs).then_some(ErrorKind::Launch)
        );
    }
}

#[test]
fn the_best_device_is_one_that_can_run_kernels() {
    let fast = || speed(gpu("Clover", "AMD Radeon"), 60, 2000);
    let cpu = small_cpu();
    let old = adapter(fast().text(cl::CL_DEVICE_VERSION, "OpenCL 1.1 Mesa 22.3.6"));
    let busy = adapter(fast().value(cl::CL_DEVICE_AVAILABLE, 0u32));
    let bare = adapter(fast().value(cl::CL_DEVICE_COMPILER_AVAILABLE, 0u32));
    assert_eq!(best(&[old, busy, bare, cpu]).info().name(), "cpu");
    assert_eq!(best(&[cpu, adapter(fast())]).info().name(), "AMD Radeon");
    let error = Buffer::<u8>::zeroed(&best(&[old]), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("OpenCL 1.1"), "{error}");
}

#[test]
fn a_gpu_that_understates_itself_still_beats_a_small_cpu() {
    let gpus = [
        speed(gpu("QUALCOMM Snapdragon(TM)", "QUALCOMM Adreno(TM) 740"), 6, 1),
        speed(gpu("ARM Platform", "Mali-G78"), 14, 5),
        speed(gpu("clvk", "Some GPU"), 1, 0),
    ];
    for gpu in gpus {
        let gpu = adapter(gpu.text(cl::CL_DEVICE_VENDOR, "unknown"));
        assert_eq!(best(&[small_cpu(), gpu]).info().name(), gpu.info.name());
    }
}

#[test]
fn arc_pins_host_memory_with_its_own_flags() {
    const FORCE_HOST_MEMORY: u64 = 1 << 20;
    const UNRESTRICTED_SIZE: u64 = 1 << 23;
    const LARGEST: usize = 4096;
    let in_host_memory = Rc::new(Cell::new(0));
    let counted = Rc::clone(&in_host_memory);
    let allocator = move |flags: u64, bytes| {
        counted.set(counted.get() + if flags & FORCE_HOST_MEMORY != 0 { bytes } else { 0 });
        match bytes <= LARGEST || flags & UNRESTRICTED_SIZE != 0 {
            true => Ok(flags & !(FORCE_HOST_MEMORY | UNRESTRICTED_SIZE)),
            false => Err(cl::CL_INVALID_BUFFER_SIZE),
        }
    };
    let vendor = gpu(INTEL, "Intel(R) Arc(TM) A770 Graphics")
        .text(cl::CL_DEVICE_EXTENSIONS, "cl_intel_mem_force_host_memory")
        .value(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE, LARGEST as u64);
    let device = device(Vendor { allocator: Some(Box::new(allocator)), ..vendor });
    for bytes in [LARGEST, LARGEST + 1] {
        let memory = Memory::from_slice(&device, &vec![3u8; bytes]).unwrap();
        assert_eq!(memory.host().unwrap(), vec![3; bytes]);
        assert_eq!(in_host_memory.take(), bytes);
    }
}

#[test]
fn mali_maps_memory_without_a_second_copy() {
    let buffers = Rc::new(RefCell::new(Vec::new()));
    let made = Rc::clone(&buffers);
    let allocator = move |flags, _| {
        made.borrow_mut().push(flags & cl::CL_MEM_ALLOC_HOST_PTR != 0);
        Ok(flags)
    };
    let vendor = gpu("ARM Platform", "Mali-G78").value(cl::CL_DEVICE_HOST_UNIFIED_MEMORY, 1u32);
    let device = device(Vendor { allocator: Some(Box::new(allocator)), ..vendor });
    assert_eq!(Memory::from_slice(&device, &[1, 2]).unwrap().host().unwrap(), [1, 2]);
    assert_eq!(*buffers.borrow(), [true]);
}

#[test]
fn clvk_gets_no_null_for_an_empty_buffer() {
    let device = device(Vendor { refuses_null_buffers: true, ..gpu("clvk", "Some GPU") });
    let source = "kernel void k(global const int* items, int n, global int* sum) {
        for (int i = 0; i < n; i++) sum[0] += items[i];
        sum[0] += 1;
    }";
    let kernel = build(&device, source).kernel("k").unwrap();
    let [empty, mut sum] = [0, 1].map(|len| Buffer::<i32>::zeroed(&device, len).unwrap());
    kernel.launch(1, (&empty, 0, &mut sum)).unwrap();
    assert_eq!(sum.to_vec().unwrap(), [1]);
}

#[test]
fn clvks_full_memory_empties_the_pool() {
    let refusals = Rc::new(Cell::new(0));
    let left = Rc::clone(&refusals);
    let allocator = move |flags, _| match left.replace((left.get() - 1).max(0)) {
        0 => Ok(flags),
        _ => Err(cl::CL_OUT_OF_RESOURCES),
    };
    let device = device(Vendor { allocator: Some(Box::new(allocator)), ..gpu("clvk", "Some GPU") });
    drop(Buffer::<u8>::zeroed(&device, 1000).unwrap());
    refusals.set(1);
    Buffer::<u8>::zeroed(&device, 2000).unwrap();
    assert_eq!(device.memory_usage().pooled, 2000);
    refusals.set(2);
    let error = Buffer::<u8>::zeroed(&device, 3000).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert!(error.to_string().contains("memory is full"), "{error}");
}

#[test]
fn two_chips_of_one_board_name_share_no_binary() {
    let key = |chip| {
        let vendor = gpu(AMD, chip).text(0x4038, "AMD Radeon Graphics");
        Key::new(&adapter(vendor).info, "", "kernel void k() {}")
    };
    assert!(key("gfx1036") == key("gfx1036"));
    assert!(key("gfx1036") != key("gfx1103"));
}

#[test]
fn the_algorithms_fit_their_groups_to_what_mali_allows_a_kernel() {
    let device = device(Vendor { kernel_group_size: Some(64), ..gpu("ARM Platform", "Mali-T860") });
    let keys = Buffer::from_slice(&device, &Vec::from_iter(0..3000u32)).unwrap();
    assert_eq!(crate::algo::sum(&keys).unwrap(), 2999 * 1500);
}
