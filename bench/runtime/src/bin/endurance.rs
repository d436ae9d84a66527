//! Long runs that must not leak, and sizes that do not fit in 32 bits.

use clinch::{Buffer, Device, DeviceOptions, Launch, Queue};
use harness::{Result, Table, bytes, check, seconds, time};
use runtime::peers::reference_count;
use runtime::random_words;

clinch::kernels!(mod kernels = "kernels/endurance.cl");

const ITEMS: usize = 64;
const LAUNCHES: usize = 1_000_000;
const ALLOCATIONS: usize = 100_000;
/// A driver holds each command until it has run, so a program that never waits can grow any queue.
const STEPS_BETWEEN_WAITS: usize = 1000;
/// Less than one leaked allocation of the smallest size in each step.
const FLAT: i64 = 2 << 20;

fn resident_bytes() -> Result<i64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib = line.and_then(|line| line.split_whitespace().next());
    Ok(kib.ok_or("the system does not report resident memory")?.parse::<i64>()? << 10)
}

/// Whether the context's reference count follows its buffers and events on this driver.
fn counts_objects(device: &Device) -> Result<bool> {
    let device = device.with_options(&DeviceOptions::new());
    let before = reference_count(&device)?;
    let _buffer = Buffer::<u32>::zeroed(&device, 1)?;
    device.finish()?;
    Ok(reference_count(&device)? > before)
}

/// Runs `step` a tenth of `count` times to warm up, then `count` times, and reports the growth.
fn watch(
    table: &mut Table,
    (name, device, count): (&str, &Device, usize),
    mut step: impl FnMut(usize) -> clinch::Result<()>,
) -> Result {
    let mut run = |count: usize| -> Result<(i64, i64)> {
        for index in 0..count {
            step(index)?;
            if index % STEPS_BETWEEN_WAITS == 0 {
                device.finish()?;
            }
        }
        device.finish()?;
        device.release_pool();
        // A driver's threads release a command's objects a moment after it has run.
        std::thread::sleep(std::time::Duration::from_millis(50));
        Ok((resident_bytes()?, reference_count(device)?.into()))
    };
    let (before, after) = (run(count / 10)?, run(count)?);
    let (memory, objects) = (after.0 - before.0, after.1 - before.1);
    table.claim(
        format!("{name}: host memory"),
        format!("{:+} KiB", memory >> 10),
        "flat",
        memory < FLAT,
    );
    if counts_objects(device)? {
        table.claim(
            format!("{name}: driver objects"),
            format!("{objects:+}"),
            "flat",
            objects <= 0,
        );
    }
    Ok(())
}

fn long_runs(table: &mut Table, device: &Device, queue_count: usize) -> Result {
    let device = &device.with_options(&DeviceOptions::new());
    let mut queues = vec![device.queue()];
    for _ in 1..queue_count {
        queues.push(Queue::new(device)?);
    }
    // SAFETY: clinch checks each buffer against the launch, by inference or by contract.
    let kernels = unsafe { kernels::load(device) }?;
    let kernels: Vec<_> = queues.iter().map(|queue| kernels.on(queue)).collect();
    let host = random_words(ITEMS);
    let (step, mut total) = (Buffer::from_slice(device, &host)?, Buffer::zeroed(device, ITEMS)?);
    let queues = ["one queue", "two queues"][queue_count - 1];

    let name = format!("{LAUNCHES} launches, {queues}");
    watch(table, (&name, device, LAUNCHES), |index| {
        kernels[index / 10 % queue_count].add(ITEMS, &mut total, &step)
    })?;
    // Half the sizes come back and are pooled; the other half are too many for the pool.
    let name = format!("{ALLOCATIONS} buffers, {queues}");
    watch(table, (&name, device, ALLOCATIONS), |index| {
        let mut temporary = Buffer::zeroed(device, ITEMS + index % 2 * (index % 1000))?;
        let kernels = &kernels[index / 10 % queue_count];
        kernels.add(ITEMS, &mut temporary, &step)?;
        kernels.add(ITEMS, &mut total, &temporary)
    })?;
    let additions = (LAUNCHES + ALLOCATIONS) as u32 / 10 * 11;
    let expected: Vec<u32> = host.iter().map(|word| word.wrapping_mul(additions)).collect();
    check("the total", &total.to_vec()?, &expected)
}

/// Checks that byte `i` of `buffer` is `expected(i)` wherever 32 bits would wrap, and at both ends.
fn check_bytes(what: &str, buffer: &Buffer<u8>, expected: impl Fn(usize) -> u8) -> Result {
    const WINDOW: usize = 32 << 20;
    let len = buffer.len();
    for middle in [0, 1 << 31, 1 << 32, len] {
        let window = middle.saturating_sub(WINDOW).min(len)..len.min(middle + WINDOW);
        let wanted: Vec<u8> = window.clone().map(&expected).collect();
        check(what, &buffer.slice(window)?.to_vec()?, &wanted)?;
    }
    Ok(())
}

fn large_sizes(table: &mut Table, device: &Device) -> Result {
    const LEN: usize = (1 << 32) + 1_000_003;
    const VIEW: usize = (1 << 32) + 12_345;
    const ROWS: usize = 1_000_003;
    // SAFETY: clinch checks each buffer against the launch, by inference or by contract.
    let kernels = unsafe { kernels::load(device) }?;
    let stamped = |i: usize| (i % 251) as u8;

    for (name, shape) in
        [("chosen", Launch::new([32, ROWS])), ("given", Launch::new([32, ROWS]).local([32, 1]))]
    {
        let mut rows = Buffer::zeroed(device, 32 * ROWS)?;
        kernels.stamp_rows(shape, &mut rows, 32)?;
        check_bytes(name, &rows, stamped)?;
        table.figure(format!("a launch of [32, {ROWS}], local size {name}"), "right");
    }

    let mut buffer = match Buffer::filled(device, LEN, 255u8) {
        Err(error) if LEN as u64 > device.info().max_allocation() => {
            eprintln!("{error}");
            table.figure(format!("a buffer past {}", bytes(1 << 32)), "not run");
            return Ok(());
        }
        buffer => buffer?,
    };
    check_bytes("the fill", &buffer, |_| 255)?;
    table.figure(format!("a fill of {LEN} bytes"), "right");

    let taken = time(|| Ok(kernels.stamp(LEN, &mut buffer).and_then(|()| device.finish())?))?;
    check_bytes("the launch", &buffer, stamped)?;
    table.figure(format!("a launch of {LEN} items"), format!("right, in {}", seconds(taken)));

    kernels.stamp(LEN - VIEW, &mut buffer.slice_mut(VIEW..)?)?;
    buffer.slice_mut(LEN - 2..)?.write(&[255, 255])?;
    let expected = |i: usize| match i {
        ..VIEW => stamped(i),
        _ if i < LEN - 2 => stamped(i - VIEW),
        _ => 255,
    };
    check_bytes("the views", &buffer, expected)?;
    table.figure(format!("a launch and a write on views from byte {VIEW}"), "right");

    let whole = buffer.to_vec()?;
    let first_wrong = (0..LEN).step_by(4093).find(|&i| whole[i] != expected(i));
    check("the download's first wrong byte", &[first_wrong], &[None])?;
    buffer.fill(0)?;
    buffer.write(&whole)?;
    check_bytes("the upload", &buffer, expected)?;
    table.figure("a download and an upload of it all", "right");
    Ok(())
}

fn main() -> Result {
    let device = Device::best()?;
    let mut table = Table::new("Sizes past 32 bits", &device);
    let large = large_sizes(&mut table, &device);
    table.print();
    large?;

    let mut table = Table::new("Growth over a long run", &device);
    long_runs(&mut table, &device, 1)?;
    long_runs(&mut table, &device, 2)?;
    table.print();
    Ok(())
}
