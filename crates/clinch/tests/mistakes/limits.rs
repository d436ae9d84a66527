//! The device's limits, met before the driver is.

use clinch::{Buffer, BuildOptions, ErrorKind, Launch, Local};

use crate::support::{assert_refused, buffer, build_on, device, is_simulated, kernel, message};

/// A byte count as messages show it.
fn bytes(count: u64) -> String {
    let (unit, shift) = if count >> 20 > 0 { ("MiB", 20) } else { ("KiB", 10) };
    format!("{count} bytes ({:.1} {unit})", count as f64 / f64::from(1 << shift))
}

#[test]
fn a_constant_buffer_over_the_limit() {
    let source =
        "kernel void k(constant uchar* table, uint i, global uchar* out) { out[0] = table[i]; }";
    let (device, k) = (device(), kernel(source));
    let (name, limit) = (device.info().name(), device.info().max_constant_size());
    let table = Buffer::filled(&device, limit as usize + 1, 9u8).unwrap();
    let mut out = buffer(&[0u8]);
    assert_eq!(
        message(k.launch(1, (&table, 0u32, &mut out))),
        format!(
            "cannot launch `k`: `table` is a `constant` buffer of {}, but {name} allows {}; declare it `global const`, or load with `BuildOptions::allow_large_constants()` if this driver copes",
            bytes(limit + 1),
            bytes(limit)
        )
    );
    let largest = Buffer::filled(&device, limit as usize, 8u8).unwrap();
    k.launch(1, (&largest, limit as u32 - 1, &mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [8]);

    let opted_out =
        build_on(&device, source, &BuildOptions::new().allow_large_constants()).unwrap();
    match opted_out.kernel("k").unwrap().launch(1, (&table, limit as u32, &mut out)) {
        // Oclgrind holds to its limit, and says so itself.
        Err(error) => assert!(is_simulated() && error.kind() == ErrorKind::Driver, "{error}"),
        Ok(()) => assert_eq!(out.to_vec().unwrap(), [9]),
    }
}

#[test]
fn a_small_constant_view_of_a_buffer_over_the_limit() {
    let k = kernel("kernel void k(constant uchar* table, global uchar* out) { *out = *table; }");
    let limit = device().info().max_constant_size();
    let table = Buffer::filled(&device(), limit as usize + 1, 9u8).unwrap();
    for range in [0..4, 3..7] {
        let mut out = buffer(&[0u8]);
        let launched = k.launch(1, (table.slice(range).unwrap(), &mut out));
        if is_simulated() {
            let message = message(launched);
            let cause =
                format!("limit of {} for a `constant` parameter, and `table`", bytes(limit));
            assert!(message.contains(&cause), "{message}");
        } else {
            launched.unwrap();
            assert_eq!(out.to_vec().unwrap(), [9]);
        }
    }
}

#[test]
fn too_many_constant_parameters_or_parameter_bytes() {
    let device = device();
    let (name, limit) = (device.info().name(), device.info().max_constant_args() as usize);
    let run = |count: usize| {
        let parameters: String =
            (0..count).map(|index| format!("constant int* t{index}, ")).collect();
        let program = crate::support::build(&format!(
            "kernel void k({parameters}global int* out) {{ out[0] = t0[0]; }}"
        ))?;
        let (table, mut out) = (buffer(&[4]), buffer(&[0]));
        let mut args: Vec<clinch::Arg<'_>> = (0..count).map(|_| (&table).into()).collect();
        args.push((&mut out).into());
        program.kernel("k")?.launch_with(1, &mut args)?;
        drop(args);
        out.get(0)
    };
    if (limit + 2) * 8 <= device.info().max_parameter_size() {
        assert_eq!(
            message(run(limit + 1)),
            format!(
                "cannot launch `k`: it has {} `constant` parameters, but {name} allows {limit}; declare some `global const`, or load with `BuildOptions::allow_large_constants()` if this driver copes",
                limit + 1
            )
        );
    }
    assert_refused(
        run(device.info().max_parameter_size() / 8),
        &["its parameters take", name, "Put large values in a buffer"],
    );
    assert_eq!(run(limit.min(8)).unwrap(), 4);
}

#[test]
fn local_memory_over_the_limit() {
    let k = kernel(
        "kernel void k(local int* scratch, global int* out) {
             local int own[256];
             own[get_local_id(0)] = 1;
             scratch[get_local_id(0)] = 2;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[get_global_id(0)] = own[1 - get_local_id(0)] + scratch[1 - get_local_id(0)];
         }",
    );
    let device = device();
    let (name, limit) = (device.info().name(), device.info().local_memory());
    let (shape, mut out) = (Launch::new(2).local(2), buffer(&[0; 2]));
    // The argument alone would fit.
    assert_eq!(
        message(k.launch(shape, (Local::<i32>::new(limit as usize / 4), &mut out))),
        format!(
            "cannot launch `k`: a group needs {} of local memory ({limit} for `scratch`, 1024 for its own `local` variables), but {name} has {}; use shorter `local` arrays or a smaller local size",
            bytes(limit + 1024),
            bytes(limit)
        )
    );
    assert_refused(
        k.launch(shape, (Local::<i32>::new(usize::MAX), &mut out)),
        &["of local memory"],
    );
    k.launch(shape, (Local::<i32>::new(limit as usize / 4 - 512), &mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [3, 3]);
}

const GROUP_SIZES: &str = "void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }";

#[test]
fn a_local_size_that_does_not_divide() {
    let (k, mut out) = (kernel(&format!("kernel {GROUP_SIZES}")), buffer(&[0; 1000]));
    assert_eq!(
        message(k.launch(Launch::new(1000).local(64), &mut out)),
        "cannot launch `k`: the local size 64 does not divide the global size 1000; the nearest sizes that do: 25, 40, 50, 100. Or, if the kernel skips the work-items past its data, round up with `Launch::covering(1000, 64)`"
    );
    assert_refused(
        k.launch(Launch::new([16, 30]).local([4, 4]), &mut out),
        &["[4, 4]", "[16, 30] in dimension 1", "2, 3, 5, 6"],
    );
    k.launch(Launch::new(1000).local(50), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [50; 1000]);
}

#[test]
fn a_group_larger_than_the_device_allows() {
    let (device, k) = (device(), kernel(&format!("kernel {GROUP_SIZES}")));
    let (name, limit) = (device.info().name(), device.info().max_group_size());
    let mut out = Buffer::<i32>::zeroed(&device, 2 * limit).unwrap();
    assert_eq!(
        message(k.launch(Launch::groups(1, 2 * limit), &mut out)),
        format!(
            "cannot launch `k`: the local size is {}, but {name} runs it in groups of at most {limit} work-items; use a smaller local size",
            2 * limit
        )
    );
    assert_refused(k.launch(Launch::groups([1, 1], [limit, 2]), &mut out), &["groups of at most"]);
    k.launch(Launch::groups(2, limit), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), vec![limit as i32; 2 * limit]);
}

#[test]
fn a_local_size_other_than_the_required_one() {
    let k = kernel(&format!("kernel __attribute__((reqd_work_group_size(8, 1, 1))) {GROUP_SIZES}"));
    let mut out = buffer(&[0; 16]);
    assert_eq!(
        message(k.launch(Launch::new(16).local(4), &mut out)),
        "cannot launch `k`: the local size is 4, but its `reqd_work_group_size` is 8; use that, or give no local size"
    );
    assert_eq!(
        message(k.launch(12, &mut out)),
        "cannot launch `k`: its `reqd_work_group_size`, 8, does not divide the global size 12; launch a multiple of it, or, if the kernel skips the work-items past its data, round up with `Launch::covering(12, 8)`"
    );
    k.launch(16, &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [8; 16]);
}
