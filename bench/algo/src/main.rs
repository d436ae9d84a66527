//! `clinch::algo` beside its peers, taking turns on the same random data, with every result checked.
//!
//! ```text
//! algo [LOG2_SIZE]…
//! ```
//!
//! The sizes default to 16, 20, 24 and 28 on a GPU, and to 24 on a CPU. On a GPU the peers are CUB
//! (which needs `nvcc`), Boost.Compute (a C++ compiler and Boost's headers) and PyOpenCL
//! (`python3`); on a CPU, Boost.Compute and rayon. One that is not installed is named and left out.
//! The peers are built in the folder `algo-peers`, beside this program.

mod host;
mod job;
mod ours;
mod peer;

use std::path::Path;

use clinch::algo::{self, Algorithms};
use clinch::{Buffer, Device, DeviceKind, DeviceOptions, bytemuck};
use harness::{Race, Result, Table, Target, seconds};

use host::Rayon;
use job::{Contestant, Job};
use ours::Clinch;
use peer::{BOOST, CUB, PYOPENCL, Peer};

fn main() -> Result {
    test_support::save_drivers();
    let device = Device::best()?;
    let is_cpu = device.info().kind() == DeviceKind::Cpu;
    let sizes: Option<Vec<u32>> = std::env::args().skip(1).map(|size| size.parse().ok()).collect();
    let mut sizes = sizes
        .filter(|sizes| sizes.iter().all(|size| (1..=29).contains(size)))
        .ok_or("usage: algo [LOG2_SIZE]…, each from 1 to 29")?;
    if sizes.is_empty() {
        sizes = if is_cpu { vec![24] } else { vec![16, 20, 24, 28] };
    }
    let folder = std::env::current_exe()?.with_file_name("algo-peers");
    std::fs::create_dir_all(&folder)?;
    let mut contestants = contestants(&device, is_cpu, &folder);
    for size in sizes {
        compare(&device, is_cpu, size, &mut contestants, &folder.join("input"))?.print();
    }
    Ok(())
}

/// clinch comes first.
fn contestants(device: &Device, is_cpu: bool, folder: &Path) -> Vec<Box<dyn Contestant>> {
    let mut all: Vec<Box<dyn Contestant>> =
        vec![Box::new(Clinch::new("clinch", device, Algorithms::new()))];
    let mut peers = vec![BOOST];
    if is_cpu {
        all.push(Box::<Rayon>::default());
    } else {
        peers.push(PYOPENCL);
    }
    if device.info().platform().contains("NVIDIA") {
        let portable = Algorithms::new().path(algo::Path::Portable);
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
    all
}

fn compare(
    device: &Device,
    is_cpu: bool,
    size: u32,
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
    std::fs::remove_file(file)?;

    let mut table = Table::new(
        format!("2^{size} random u32 (ratios are clinch's time over the row's)"),
        device,
    );
    for job in Job::ALL {
        eprintln!("Timing 2^{size}: {}", job.name());
        let is_slow = (is_cpu || size > 24) && matches!(job, Job::Sort | Job::SortByKey);
        let mut race = Race::new(if is_slow { 3 } else { 31 });
        for contestant in contestants.iter_mut() {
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
        for (place, (contestant, &time)) in contestants.iter_mut().zip(&times).enumerate() {
            let case = format!("{}, {}", job.name(), contestant.name());
            harness::check(&case, &[contestant.result(job)?], &[wanted])?;
            if place == 0 {
                table.figure(case, seconds(time));
            } else {
                table.ratio(
                    case,
                    seconds(time),
                    times[0] / time,
                    target(job, contestant.name(), is_cpu, size),
                );
            }
        }
    }
    let scratch = sort_scratch(device, &words)?;
    table.ratio(
        "sort's scratch over its input",
        "",
        scratch,
        if size >= 20 { Target::AtMost(1.1) } else { Target::None },
    );
    Ok(table)
}

fn target(job: Job, peer: &str, is_cpu: bool, size: u32) -> Target {
    match (peer, job) {
        (CUB, Job::Sum | Job::SumInto) if size == 28 => Target::AtMost(1.05),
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
