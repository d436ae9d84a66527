//! Choosing a device, and having none.

use clinch::{Device, DeviceKind, ErrorKind};
use test_support::skips;

use crate::support::assert_refused;
use crate::{Project, ask, device, job};

#[test]
fn best_has_the_most_flops_and_the_environment_overrides_it() {
    let (own, all) = (device(), Device::all().unwrap());
    assert!(all.contains(&own));
    let best: usize = ask(job("best").env_remove("CLINCH_DEVICE")).parse().unwrap();
    for device in &all {
        assert!(device.info().estimated_flops() > 0.0);
        assert!(device.info().estimated_flops() <= all[best].info().estimated_flops());
        assert_eq!(
            ask(job("best").env("CLINCH_DEVICE", device.index().to_string())),
            device.index().to_string()
        );
    }
    let refusal = ask(job("best").env("CLINCH_DEVICE", "abacus"));
    assert!(
        refusal.starts_with("NoDevice: CLINCH_DEVICE: no device matches `abacus`"),
        "{refusal}"
    );
    assert!(refusal.contains(&format!("0: {}", all[0])), "{refusal}");
}

#[test]
fn a_device_is_found_by_index_kind_or_name_and_is_then_the_same_one() {
    let device = device();
    let info = device.info();
    assert_eq!(Device::select(&device.index().to_string()).unwrap(), device);
    assert_eq!(
        Device::select(&info.name()[1..].to_uppercase()).unwrap().info().name(),
        info.name()
    );
    assert_eq!(Device::select(info.platform()).unwrap().info().platform(), info.platform());
    let kind = if info.kind() == DeviceKind::Gpu { "gpu" } else { "CPU" };
    assert_eq!(Device::select(kind).unwrap().info().kind(), info.kind());
    assert!(Device::most_memory().unwrap().info().global_memory() >= info.global_memory());
    assert_refused(Device::select("99"), &["no device matches `99`", info.name()]);
    assert_eq!(Device::select("99").unwrap_err().kind(), ErrorKind::NoDevice);
}

#[test]
fn local_ranks_take_turns_over_like_devices() {
    test_support::save_drivers();
    let rank = |rank: &str| {
        // PoCL then offers two CPU devices.
        ask(job("rank")
            .env("POCL_DEVICES", "pthread basic")
            .env("CLINCH_DEVICE", "pocl")
            .env("OMPI_COMM_WORLD_LOCAL_RANK", rank))
    };
    if !skips(Device::select("pocl").is_err(), "it needs PoCL") {
        let [first, second, third] = ["0", "1", "2"].map(rank);
        assert!(first != second && first == third, "{first}, {second}, {third}");
    }
    let refusal = ask(job("rank").env("OMPI_COMM_WORLD_LOCAL_RANK", "first"));
    assert!(refusal.contains("OMPI_COMM_WORLD_LOCAL_RANK is `first`"), "{refusal}");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_library_or_no_device_the_error_says_what_to_install() {
    let advice =
        |refusal: &str| refusal.contains("install") && refusal.to_lowercase().contains("pocl");
    let missing = ask(job("best").env("CLINCH_OPENCL_LIBRARY", "/nowhere/libOpenCL.so"));
    assert!(
        missing.starts_with("NoDriver")
            && missing.contains("/nowhere/libOpenCL.so")
            && advice(&missing),
        "{missing}"
    );
    let other = ask(job("best").env("CLINCH_OPENCL_LIBRARY", "libm.so.6"));
    assert!(other.contains("libm.so.6 lacks clGetPlatformIDs"), "{other}");

    if !skips(device().info().platform() == "Oclgrind", "Oclgrind replaces the loader") {
        let empty = tempfile::tempdir().unwrap();
        let none =
            ask(job("best").env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES"));
        assert!(
            none.starts_with("NoDevice: no OpenCL device was found") && advice(&none),
            "{none}"
        );
    }
}

#[test]
fn clinch_check_turns_guard_mode_on() {
    let project = Project::new();
    project.write(
        "k.cl",
        "kernel void k(global int* out) { for (int i = 0; i <= 3; i++) out[i] = i; }",
    );
    let report = ask(project.run().env("CLINCH_CHECK", "1"));
    assert!(report.starts_with("Guard: `k` wrote `out[3]`, but `out` has 3 elements"), "{report}");
}
