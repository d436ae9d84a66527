//! Bytes in use, the pool, and allocations that fail.

use clinch::{Buffer, DeviceOptions, ErrorKind, Memory, algo};

use crate::support::{assert_mentions, device, message};

#[test]
fn usage_follows_buffers_and_the_pool_stays_within_its_bound() {
    let device = device().with_options(&DeviceOptions::new().pool_limit(5000));
    let usage = || {
        let usage = device.memory_usage();
        (usage.in_use, usage.peak, usage.pooled)
    };
    let [a, b, c] = [1000, 3000, 4000].map(|len| Buffer::<u8>::zeroed(&device, len).unwrap());
    assert_eq!(usage(), (8000, 8000, 0));
    drop((a, b));
    assert_eq!(usage(), (4000, 8000, 4000));
    drop(c);
    assert_eq!(usage(), (0, 8000, 4000), "the oldest go first");
    drop(Memory::<u8>::zeroed(&device, 6000).unwrap());
    assert_eq!(usage(), (0, 8000, 4000), "what is larger than the bound is freed");
    device.release_pool();
    assert_eq!(usage(), (0, 8000, 0));
}

#[test]
fn a_failed_allocation_names_the_size_the_use_and_the_limit() {
    let device =
        device().with_options(&DeviceOptions::new().memory_limit(10_000).pool_limit(10_000));
    let _held = Buffer::<u8>::zeroed(&device, 4000).unwrap();
    drop(Buffer::<u8>::zeroed(&device, 5000).unwrap());
    let _in_the_pools_place = Buffer::<u8>::zeroed(&device, 4096).unwrap();
    assert_eq!(device.memory_usage().pooled, 0);
    assert_eq!(
        message(Buffer::<f32>::zeroed(&device, 500)),
        format!(
            "cannot allocate 2000 bytes (2.0 KiB) on {}: that would pass the limit. In use: 8096 bytes (7.9 KiB); the limit: 10000 bytes (9.8 KiB). Drop buffers that are no longer needed, or work in smaller pieces",
            device.info().name()
        )
    );
    assert_eq!(device.memory_usage().in_use, 8096);
}

#[test]
fn the_scratch_of_a_sort_gives_way_to_an_allocation() {
    // Room for the keys and for any device's scratch. A GPU sorts fewer with none.
    let device = device().with_options(&DeviceOptions::new().memory_limit(400_000));
    let mut keys = Buffer::from_slice(&device, &Vec::from_iter((0..20_000u32).rev())).unwrap();
    algo::sort(&mut keys).unwrap();
    assert!(device.memory_usage().in_use >= 160_000);
    let rest = Buffer::<u8>::filled(&device, 320_000, 7).unwrap();
    assert_eq!(device.memory_usage().in_use, 400_000);
    assert_eq!(algo::sort(&mut keys).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(keys.to_vec().unwrap(), Vec::from_iter(0..20_000));
    assert_eq!(rest.to_vec().unwrap(), [7; 320_000]);
}

#[test]
fn a_type_aligned_past_the_devices_buffers_is_refused() {
    use clinch::bytemuck::{Pod, Zeroable};

    #[derive(Clone, Copy, Pod, Zeroable)]
    #[repr(C, align(65536))]
    struct Page([u8; 65536]);

    let error = Buffer::<Page>::zeroed(&device(), 1).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_mentions(&error, &["Page", "aligned to 65536 bytes", "aligns buffers to"]);
    // The widest of OpenCL's own types.
    assert_eq!(Buffer::<clinch::types::Long16>::zeroed(&device(), 1).unwrap().len(), 1);
}

#[test]
fn sizes_cannot_overflow() {
    for (len, bytes) in [
        (usize::MAX, "147573952589676412920 bytes"),
        (1 << 61, "18446744073709551616 bytes"),
        (1 << 45, "(256.0 TiB)"),
    ] {
        let error = Memory::<u64>::zeroed(&device(), len).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert_mentions(&error, &[bytes, "its largest buffer is", "In use"]);
    }
}
