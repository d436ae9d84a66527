//! From source text to a first result, in a new process each time, with each cache empty or full.

use std::fmt::Write;
use std::path::Path;
use std::process::Stdio;
use std::time::Instant;

use clinch::{Buffer, Device, Program};
use harness::{Result, Table, Target, check, median, seconds, time};
use runtime::{is_gpu, random_words, time_each};

const ITEMS: usize = 1 << 22;
const ROUNDS: usize = 3;
const STIRS: usize = 4;

/// `count` kernels, each different.
fn source(count: usize) -> Result<String> {
    let mut text = String::new();
    for index in 0..count {
        let stir = format!("x = (x ^ x >> 15) * {}u; ", 2 * index + 69_069).repeat(STIRS);
        writeln!(
            text,
            "kernel void stir{index}(global uint* out, global const uint* in) {{
                 size_t i = get_global_id(0);
                 uint x = in[i]; {stir} out[i] = x;
             }}"
        )?;
    }
    Ok(text)
}

/// The child process. It prints the seconds to the loaded program, to the first result, of a later
/// launch, and of dropping the program.
fn start_once(kernels: usize) -> Result {
    let (device, host, source) = (Device::best()?, random_words(ITEMS), source(kernels)?);
    let input = Buffer::from_slice(&device, &host)?;
    let mut output = Buffer::<u32>::zeroed(&device, ITEMS)?;
    device.finish()?;

    let start = Instant::now();
    // SAFETY: the kernels index only by their global id, which clinch checks against both buffers.
    let program = unsafe { Program::build(&device, &source) }?;
    let loaded = start.elapsed().as_secs_f64();
    let kernel = program.kernel("stir0")?;
    let mut launch =
        || time_each(1, || kernel.launch(ITEMS, (&mut output, &input)), || device.finish());
    launch()?;
    let first_result = start.elapsed().as_secs_f64();
    let later = median((0..21).map(|_| launch()).collect::<Result<_>>()?);

    let stir = |&word: &u32| (0..STIRS).fold(word, |x, _| (x ^ x >> 15).wrapping_mul(69_069));
    check("the result", &output.to_vec()?, &Vec::from_iter(host.iter().map(stir)))?;
    let dropped = time(|| {
        drop((kernel, program));
        Ok(())
    })?;
    println!("{loaded} {first_result} {later} {dropped}");
    Ok(())
}

/// Which caches a process may use. Whether they hold anything depends on the earlier processes.
#[derive(Clone, Copy)]
struct Caches {
    clinch: bool,
    driver: bool,
}

fn spawn(kernels: usize, caches: Caches, folder: &Path) -> Result<Vec<f64>> {
    let switch = |on: bool| if on { "1" } else { "0" };
    let output = test_support::command(std::env::current_exe()?)
        .args(["--once", &kernels.to_string()])
        .env("CLINCH_CACHE", switch(caches.clinch))
        .env("CLINCH_CACHE_DIR", folder.join("clinch"))
        .env("POCL_KERNEL_CACHE", switch(caches.driver))
        .env("POCL_CACHE_DIR", folder.join("pocl"))
        .env("CUDA_CACHE_DISABLE", switch(!caches.driver))
        .env("CUDA_CACHE_PATH", folder.join("cuda"))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("a start-up ended with {}", output.status).into());
    }
    let text = String::from_utf8(output.stdout)?;
    text.split_whitespace().map(|number| Ok(number.parse()?)).collect()
}

fn measure(device: &Device, kernels: usize, driver: bool) -> Result {
    const CASES: [&str; 4] =
        ["no clinch cache, first run", "no clinch cache, later run", "cold", "warm"];
    let mut samples: [Vec<Vec<f64>>; 4] = Default::default();
    for _ in 0..ROUNDS {
        for (clinch, runs) in [false, true].into_iter().zip(samples.chunks_mut(2)) {
            let folder = tempfile::tempdir()?;
            for run in runs {
                run.push(spawn(kernels, Caches { clinch, driver }, folder.path())?);
            }
        }
    }
    let state = if driver { "on" } else { "off" };
    let mut table = Table::new(
        format!("Start-up of a {kernels}-kernel program, the driver's own cache {state}"),
        device,
    );
    for (stage, name) in
        ["load", "first result", "a later launch", "dropping it"].into_iter().enumerate()
    {
        let times =
            samples.each_ref().map(|runs| median(runs.iter().map(|run| run[stage]).collect()));
        for (case, time) in CASES.into_iter().zip(times) {
            let target = match (name, case) {
                ("load", "warm") if !is_gpu(device) => Target::AtLeast(20.0),
                _ => Target::None,
            };
            table.ratio(format!("{name}: {case}"), seconds(time), times[2] / time, target);
        }
        if name == "load" {
            table.ratio(
                "load: cold, over a plain build",
                "",
                times[2] / times[0],
                Target::AtMost(1.2),
            );
        }
    }
    table.print();
    Ok(())
}

fn main() -> Result {
    if let Some(kernels) = std::env::args().skip_while(|word| word != "--once").nth(1) {
        return start_once(kernels.parse()?);
    }
    test_support::save_drivers();
    let device = Device::best()?;
    measure(&device, 24, false)?;
    measure(&device, 24, true)?;
    measure(&device, 1, true)
}
