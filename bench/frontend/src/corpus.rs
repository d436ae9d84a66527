//! The time for each file of darktable and of a sample of hashcat.

use std::path::Path;
use std::process::{Command, Stdio};

use clinch_syntax::{DiskFiles, Options, parse};
use harness::{Race, Result, Table, median, seconds};

/// Each package, with the seconds that one of its files may take.
const TARGETS: [(&str, f64); 2] = [("darktable", 0.1), ("hashcat", 1.5)];

pub fn run() -> Result {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../checks/corpus");
    let listing = Command::new(script).arg("--list").stderr(Stdio::inherit()).output()?;
    if !listing.status.success() {
        return Err("checks/corpus could not download the kernel files".into());
    }
    let listing = String::from_utf8(listing.stdout)?;
    let mut table = Table::new("Reading real kernel files", crate::BUILD);
    for (package, limit) in TARGETS {
        let lines = listing.lines().filter_map(|line| line.strip_prefix(package));
        let times: Vec<_> = lines.map(time_file).collect::<Result<_>>()?;
        let slowest = times.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let (name, time) = slowest.ok_or("the listing lacks a package")?;
        let middle = median(times.iter().map(|(_, time)| *time).collect());
        table.figure(format!("{package}: median of {} files", times.len()), seconds(middle));
        let target = format!("under {limit} s");
        table.claim(format!("{package}: slowest, {name}"), seconds(*time), &target, *time < limit);
    }
    table.print();
    Ok(())
}

/// `line` holds a path and its macros, between tabs.
fn time_file(line: &str) -> Result<(String, f64)> {
    let mut columns = line.trim_start().split('\t');
    let path = Path::new(columns.next().unwrap_or_default());
    let defines = columns.filter_map(|define| define.split_once('='));
    let options = Options {
        defines: defines.map(|(name, value)| (name.into(), value.into())).collect(),
        ..Options::default()
    };
    let read = || crate::check(&parse(path, &options, &DiskFiles::default()));
    let [time] = Race::new(3).self_timed(|| crate::cpu_seconds(read)).medians()?;
    Ok((path.file_name().unwrap_or_default().display().to_string(), time))
}
