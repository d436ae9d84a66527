//! What checks cost in twelve kinds of kernel, as time over the same kernel as it is written.
//!
//! The arguments are the lists of checks to measure, or `oclgrind` for the comparison with that.

mod jobs;
mod oclgrind;

use std::cell::RefCell;

use clinch::{Arg, BuildOptions, Device, DeviceKind, Kernel, Program};
use harness::{Race, Result, Table, Target, check, seconds, time};
use jobs::{Job, NAMES, Scale, Value};

const SOURCE: &str = include_str!("../kernels/twelve.cl");

/// The seconds that each of `batch` launches takes, counting one wait after them.
fn run(kernel: &Kernel, device: &Device, job: &mut Job, batch: usize) -> Result<f64> {
    let mut args: Vec<Arg> =
        job.values.iter_mut().map(Value::arg).collect::<clinch::Result<_>>()?;
    let all = time(|| {
        (0..batch).try_for_each(|_| kernel.launch_with(job.shape, &mut args))?;
        Ok(device.finish()?)
    })?;
    Ok(all / batch as f64)
}

/// The bits of the output after one launch.
fn result(kernel: &Kernel, device: &Device, job: &mut Job) -> Result<Vec<u32>> {
    job.values[job.output].words().ok_or("the output is no buffer")?.fill(0)?;
    run(kernel, device, job, 1)?;
    Ok(job.values[job.output].words().ok_or("the output is no buffer")?.to_vec()?)
}

/// The targets for the geometric mean and for the worst.
fn targets(checks: &str, is_gpu: bool) -> [Target; 2] {
    match (checks, is_gpu) {
        ("bounds,barriers", true) => [Target::AtMost(1.05), Target::AtMost(1.3)],
        ("bounds,barriers", false) => [Target::AtMost(1.2), Target::None],
        ("races", true) => [Target::AtMost(10.0), Target::AtMost(50.0)],
        ("uninitialized", true) => [Target::AtMost(5.0), Target::None],
        _ => [Target::None; 2],
    }
}

fn main() -> Result {
    let device = Device::best()?;
    let is_gpu = device.info().kind() == DeviceKind::Gpu;
    let lists = Vec::from_iter(std::env::args().skip(1));
    match &Vec::from_iter(lists.iter().map(String::as_str))[..] {
        [] if is_gpu => measure(&device, &["bounds,barriers", "races", "uninitialized"]),
        [] => measure(&device, &["bounds,barriers"]).and_then(|()| oclgrind::compare(&device)),
        ["oclgrind"] => oclgrind::compare(&device),
        [oclgrind::CHILD, name] => oclgrind::simulate(&device, name),
        lists => measure(&device, lists),
    }
}

fn as_written(device: &Device) -> Result<Program> {
    // SAFETY: every index in the data is made to be within its array.
    Ok(unsafe { Program::build(device, SOURCE) }?)
}

fn checked(device: &Device, checks: &str) -> Result<Program> {
    Ok(Program::build_checked_with(device, SOURCE, &BuildOptions::new().checks(checks))?)
}

fn measure(device: &Device, lists: &[&str]) -> Result {
    let is_gpu = device.info().kind() == DeviceKind::Gpu;
    let scale = match is_gpu {
        true => Scale { elements: 1 << 26, side: 2048 },
        false => Scale { elements: 1 << 22, side: 256 },
    };
    let mut programs = vec![as_written(device)?];
    for checks in lists {
        programs.push(checked(device, checks)?);
    }

    let mut times = Vec::new();
    for name in NAMES {
        let job = RefCell::new(jobs::job(device, name, scale)?);
        let kernels: Vec<Kernel> =
            programs.iter().map(|program| program.kernel(name)).collect::<clinch::Result<_>>()?;
        let expected = result(&kernels[0], device, &mut job.borrow_mut())?;
        let mut race = Race::new(11);
        for kernel in &kernels {
            check(name, &result(kernel, device, &mut job.borrow_mut())?, &expected)?;
            // Enough launches to take about 10 ms, so that the wait does not count.
            let batch =
                (0.01 / run(kernel, device, &mut job.borrow_mut(), 1)?).clamp(1.0, 50.0) as usize;
            let job = &job;
            race = race.self_timed(move || run(kernel, device, &mut job.borrow_mut(), batch));
        }
        times.push(race.run()?);
    }

    let mut table = Table::new("Twelve kernels as written", device);
    NAMES.iter().zip(&times).for_each(|(name, times)| table.figure(name, seconds(times[0])));
    table.print();
    for (checks, column) in lists.iter().zip(1..) {
        let mut table = Table::new(format!("Twelve kernels with `{checks}`"), device);
        let ratios: Vec<f64> = times.iter().map(|times| times[column] / times[0]).collect();
        for ((name, times), &ratio) in NAMES.iter().zip(&times).zip(&ratios) {
            table.ratio(name, seconds(times[column]), ratio, Target::None);
        }
        let [mean, worst] = targets(checks, is_gpu);
        table.ratio("geometric mean", "", ratios.iter().product::<f64>().powf(1.0 / 12.0), mean);
        table.ratio("worst", "", ratios.iter().copied().fold(0.0, f64::max), worst);
        table.print();
    }
    Ok(())
}
