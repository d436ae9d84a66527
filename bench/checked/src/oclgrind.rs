//! Every check on a real device, beside Oclgrind with its checks for races and unset memory.

use std::process::Command;

use clinch::Device;
use harness::{Race, Result, Table, Target, check, seconds};

use crate::jobs::{NAMES, Scale, job};
use crate::{as_written, checked, result, run};

/// The argument with which this program runs under Oclgrind.
pub const CHILD: &str = "--simulate";
/// As much as Oclgrind runs in seconds.
const SCALE: Scale = Scale { elements: 1 << 16, side: 64 };

/// Prints the seconds that one launch takes, without its build.
pub fn simulate(device: &Device, name: &str) -> Result {
    let kernel = as_written(device)?.kernel(name)?;
    println!("{}", run(&kernel, device, &mut job(device, name, SCALE)?, 1)?);
    Ok(())
}

fn simulated(name: &str) -> Result<f64> {
    let output = Command::new("oclgrind")
        .args(["--data-races", "--uninitialized"])
        .arg(std::env::current_exe()?)
        .args([CHILD, name])
        .env("CLINCH_DEVICE", "Oclgrind")
        .output()?;
    // Its reports go to standard error, and these kernels deserve none.
    if !output.status.success() || !output.stderr.is_empty() {
        return Err(format!("`{name}`: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn compare(device: &Device) -> Result {
    let (plain, all) = (as_written(device)?, checked(device, "all")?);
    let mut table = Table::new("Oclgrind's time over that of `all`", device);
    let mut product = 1.0;
    for name in NAMES {
        let (kernel, mut job) = (all.kernel(name)?, job(device, name, SCALE)?);
        let expected = result(&plain.kernel(name)?, device, &mut job)?;
        check(name, &result(&kernel, device, &mut job)?, &expected)?;
        let race = Race::new(3).self_timed(|| run(&kernel, device, &mut job, 1));
        let [ours, theirs] = race.self_timed(|| simulated(name)).medians()?;
        let figure = format!("{} against {}", seconds(theirs), seconds(ours));
        table.ratio(name, figure, theirs / ours, Target::None);
        product *= theirs / ours;
    }
    table.ratio("geometric mean", "", product.powf(1.0 / 12.0), Target::AtLeast(30.0));
    table.print();
    Ok(())
}
