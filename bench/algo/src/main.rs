//! `clinch::algo` beside its peers, taking turns on the same random data, with every result checked.
//!
//! ```text
//! algo [LOG2_SIZE]… [JOB]…
//! ```
//!
//! The sizes default to 12, 16, 20, 24 and 28 on a GPU, and to 24 on a CPU. On a GPU the peers are
//! CUB and cuRAND (which need `nvcc`), Boost.Compute (a C++ compiler and Boost's headers) and PyOpenCL
//! (`python3`); on a CPU, Boost.Compute and rayon. One that is not installed is named and left out.
//! The peers are built in the folder `algo-peers`, beside this program.

mod floor;
mod host;
mod job;
mod ours;
mod peer;

use std::path::Path;

use clinch::algo;
use clinch::{Buffer, Device, DeviceKind, DeviceOptions, bytemuck};
use harness::{Race, Result, Table, Target, seconds};

use floor::{FLOOR, Floor};
use host::Rayon;
use job::{Contestant, Job, SEGMENT_SHAPES, random_starts};
use ours::Clinch;
use peer::{BOOST, CUB, PYOPENCL, Peer};

fn main() -> Result {
    test_support::save_drivers();
    let device = Device::best()?;
    let is_cpu = device.info().kind() == DeviceKind::Cpu;
    let (names, sizes): (Vec<String>, Vec<String>) =
        std::env::args().skip(1).partition(|word| Job::NAMES.contains(&word.as_str()));
    let sizes: Option<Vec<u32>> = sizes.iter().map(|size| size.parse().ok()).collect();
    let mut sizes =
        sizes.filter(|sizes| sizes.iter().all(|size| (10..=29).contains(size))).ok_or(format!(
            "usage: algo [LOG2_SIZE]… [JOB]…, with sizes from 10 to 29, and jobs of {:?}",
            Job::NAMES
        ))?;
    let is_chosen = |job: &Job| names.is_empty() || names.iter().any(|name| name == job.name());
    if sizes.is_empty() {
        sizes = if is_cpu { vec![24] } else { vec![12, 16, 20, 24, 28] };
    }
    let folder = std::env::current_exe()?.with_file_name("algo-peers");
    std::fs::create_dir_all(&folder)?;
    let mut contestants = contestants(&device, is_cpu, &folder)?;
    for size in sizes {
        compare(&device, size, &is_chosen, &mut contestants, &folder.join("input"))?.print();
    }
    Ok(())
}

/// clinch comes first.
fn contestants(device: &Device, is_cpu: bool, folder: &Path) -> Result<Vec<Box<dyn Contestant>>> {
    let mut all: Vec<Box<dyn Contestant>> = vec![Box::new(Clinch::new("clinch", device, None))];
    let mut peers = vec![BOOST];
    if is_cpu {
        all.push(Box::<Rayon>::default());
    } else {
        all.push(Box::new(Floor::new(device)?));
        peers.push(PYOPENCL);
    }
    if device.info().platform().contains("NVIDIA") {
        let portable = Some(algo::Path::Portable);
        all.push(Box::new(Clinch::new("clinch's portable path", device, portable)));
        peers.insert(0, CUB);
    }
    for name in peers {
        eprintln!("Starting {name}. The first time builds it.");
        match Peer::start(name, folder, device.info().name()) {
            Ok(peer) => all.push(Box::new(peer)),
            Err(error) => println!("{name} is left out: {error}\n"),
        }
    }
    Ok(all)
}

fn compare(
    device: &Device,
    size: u32,
    is_chosen: &dyn Fn(&Job) -> bool,
    contestants: &mut [Box<dyn Contestant>],
    file: &Path,
) -> Result<Table> {
    let mut words = vec![0u32; 1 << size];
    fastrand::fill(bytemuck::cast_slice_mut(&mut words));
    std::fs::write(file, bytemuck::cast_slice(&words))?;
    let mut reference = Rayon::default();
    reference.load(&words, file)?;
    for contestant in contestants.iter_mut() {
        contestant.load(&words, file)?;
    }

    let mut table = Table::new(
        format!("2^{size} random u32 (ratios are clinch's time over the row's)"),
        device,
    );
    let is_cpu = device.info().kind() == DeviceKind::Cpu;
    for job in Job::OF_WHOLE_ARRAYS.into_iter().filter(is_chosen) {
        race(&mut table, job.name(), (job, size, is_cpu), contestants, &mut reference)?;
    }
    let jobs = Vec::from_iter(Job::OF_SEGMENTS.into_iter().filter(is_chosen));
    for (shape, share_of_long) in SEGMENT_SHAPES.into_iter().filter(|_| !jobs.is_empty()) {
        let starts = random_starts(words.len(), share_of_long);
        std::fs::write(file, bytemuck::cast_slice(&starts))?;
        reference.divide(&starts, file)?;
        for contestant in contestants.iter_mut() {
            contestant.divide(&starts, file)?;
        }
        for &job in &jobs {
            let name = format!("{}, {shape}", job.name());
            race(&mut table, &name, (job, size, is_cpu), contestants, &mut reference)?;
        }
    }
    std::fs::remove_file(file)?;
    let scratch = sort_scratch(device, &words)?;
    table.ratio(
        "sort's scratch over its input",
        "",
        scratch,
        if size >= 20 { Target::AtMost(1.1) } else { Target::None },
    );
    Ok(table)
}

/// Adds a row for each contestant that does the job.
fn race(
    table: &mut Table,
    name: &str,
    (job, size, is_cpu): (Job, u32, bool),
    contestants: &mut [Box<dyn Contestant>],
    reference: &mut Rayon,
) -> Result {
    eprintln!("Timing 2^{size}: {name}");
    let mut entered = Vec::from_iter(contestants.iter_mut().filter(|each| each.does(job, size)));
    let is_slow = matches!(job, Job::Sort | Job::SortByKey) || Job::OF_SEGMENTS.contains(&job);
    let mut race = Race::new(if is_slow && (is_cpu || size > 24) {
        3
    } else if size > 16 {
        31
    } else {
        301
    });
    for contestant in &mut entered {
        race = race.self_timed(move || {
            if !is_cpu {
                // This call pays for the GPU's switch from another process.
                contestant.time(job)?;
            }
            contestant.time(job)
        });
    }
    let times = race.run()?;
    reference.time(job)?;
    let wanted = reference.result(job)?;
    for (place, (contestant, &time)) in entered.iter_mut().zip(&times).enumerate() {
        let case = format!("{name}, {}", contestant.name());
        harness::check(&case, &[contestant.result(job)?], &[wanted])?;
        if place == 0 {
            table.figure(case, seconds(time));
        } else {
            let target = target(job, contestant.name(), is_cpu, size);
            table.ratio(case, seconds(time), times[0] / time, target);
        }
    }
    Ok(())
}

fn target(job: Job, peer: &str, is_cpu: bool, size: u32) -> Target {
    match (peer, job) {
        (CUB | FLOOR, Job::SumInto) => Target::AtMost(1.05),
        (CUB, Job::Sum) if size == 28 => Target::AtMost(1.05),
        (CUB, Job::Sort | Job::SortByKey) if size == 12 => Target::AtMost(1.1),
        (CUB, Job::SortByKey) if size == 28 => Target::AtMost(0.95),
        (CUB, Job::Uniform | Job::Normal) if size == 28 => Target::AtMost(1.0),
        (CUB, Job::SumByKey | Job::SegmentedSum) if size == 28 => Target::AtMost(1.1),
        (CUB, Job::Scan) if size == 28 => Target::AtMost(1.0),
        (CUB, Job::Sort) if size == 28 => Target::AtMost(1.15),
        (BOOST | PYOPENCL, _) if !is_cpu => Target::AtMost(1.0),
        (BOOST, Job::Sum | Job::Scan) if size == 24 => Target::AtMost(1.0),
        (BOOST, Job::Sort) if size == 24 => Target::AtMost(0.33),
        _ => Target::None,
    }
}

fn sort_scratch(device: &Device, words: &[u32]) -> Result<f64> {
    let fresh = device.with_options(&DeviceOptions::new());
    let mut keys = Buffer::from_slice(&fresh, words)?;
    let input = fresh.memory_usage().in_use;
    algo::sort(&mut keys)?;
    Ok((fresh.memory_usage().peak - input) as f64 / input as f64)
}
