//! No inferred check refuses a correct launch.
//!
//! Whenever clinch refuses to launch a random kernel, the same body is run behind a test of the data,
//! where clinch proves nothing. Oclgrind must then report an invalid access by the work-item, and to the
//! element, that the refusal named.
//!
//! `CLINCH_TEST_SEEDS=0..500` tries more programs than the default.

use std::env;
use std::process::Command;

use clinch::{Arg, Buffer, Device, Launch, Local, Program};
use fastrand::Rng;

use crate::generate::{Generator, HELPERS};

const DEFAULT_SEEDS: &str = "0..16";
const KERNELS_PER_SEED: usize = 25;
const LAUNCHES_PER_KERNEL: usize = 10;
/// Set in the copy of this test that runs under Oclgrind.
const SEED: &str = "CLINCH_TEST_SIMULATED_SEED";

/// How a kernel takes `P` and `N`: the parameters, and the spellings of the two.
const FORMS: [(&str, &str, &str); 6] = [
    ("global int* p, int n", "p", "n"),
    ("global int* p, const int n", "p", "n"),
    ("constant int* p, int n", "p", "n"),
    ("local int* p, int n", "p", "n"),
    ("Pair pair", "pair.p", "pair.n"),
    ("global const Pair* pair", "pair->p", "pair->n"),
];

struct Case {
    parameters: &'static str,
    source: String,
}

fn cases(seed: u64) -> Vec<Case> {
    let mut rng = Rng::with_seed(seed);
    let case = |index| {
        let (parameters, p, n) = FORMS[rng.usize(..FORMS.len())];
        let plain = if p == "p" { parameters } else { FORMS[0].0 };
        let body = Generator::body(&mut rng, plain.split(' ').next().unwrap());
        let rest = "uint m, global int* data";
        let source = format!(
            "#define P {p}
             #define N {n}
             kernel void checked{index}({parameters}, {rest}) {body}
             #undef P
             #undef N
             void hidden{index}({plain}, {rest}) {{
                 #define P p
                 #define N n
                 {body}
                 #undef P
                 #undef N
             }}
             kernel void unchecked{index}({plain}, {rest}) {{ if (*data >= 0) hidden{index}(p, n, m, data); }}\n"
        );
        Case { parameters, source }
    };
    (0..KERNELS_PER_SEED).map(case).collect()
}

fn random_launch(rng: &mut Rng) -> Launch {
    let local = [rng.usize(1..6), rng.usize(1..3)];
    let global = [local[0] * rng.usize(1..5), local[1] * rng.usize(1..3)];
    // The larger offsets cross the ranges of `char`, `uchar`, `short` and `int`.
    let offsets = [0, 0, 0, 0, 0, 0, 3, 120, 250, 32_760, (1 << 31) - 8];
    let offset = offsets[rng.usize(..offsets.len())];
    match rng.bool() {
        true => Launch::new(global[0]).local(local[0]).offset(offset),
        false => Launch::new(global).local(local).offset([offset, rng.usize(..3)]),
    }
}

/// Writes each refusal to standard error, where Oclgrind's reports for that launch follow it.
fn simulate(seed: u64) -> clinch::Result<()> {
    let device = Device::select("oclgrind")?;
    let cases = cases(seed);
    let mut source = format!("{HELPERS} typedef struct {{ global int* p; int n; }} Pair;\n");
    source.extend(cases.iter().map(|case| &*case.source));
    // SAFETY: Oclgrind simulates memory, and reports an invalid access instead of making it.
    let program = unsafe { Program::build(&device, &source) }?;
    let mut rng = Rng::with_seed(!seed);

    for (index, case) in cases.iter().enumerate() {
        for _ in 0..LAUNCHES_PER_KERNEL {
            let (shape, len) = (random_launch(&mut rng), rng.usize(1..16));
            let (n, m) = (rng.i32(-3..24), rng.u32(..24));
            let data: Vec<i32> = (0..9).map(|_| rng.i32(0..3)).collect();
            let mut data = Buffer::from_slice(&device, &data)?;
            let mut buffer = Buffer::<i32>::zeroed(&device, len)?;
            let mut launch = |name: &str| {
                let p = match case.parameters.starts_with("local") {
                    true => Arg::from(Local::<i32>::new(len)),
                    false => Arg::from(&mut buffer),
                };
                let mut arguments = [p, Arg::from(n), Arg::from(m), Arg::from(&mut data)];
                program.kernel(&format!("{name}{index}"))?.launch_with(shape, &mut arguments)?;
                device.finish()
            };
            eprintln!("@launch");
            if let Err(refusal) = launch("checked") {
                eprintln!("@refused {index} {shape:?}, n = {n}, m = {m}: {refusal}");
                launch("unchecked")?;
            }
        }
    }
    Ok(())
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}

/// Whether a report in `log` is of the access that the refusal at its start foretold.
fn is_confirmed(log: &str) -> Option<bool> {
    let item = between(log, "work-item ", " would")?.replace(['(', ')', ' '], "");
    let element: i128 = between(between(log, "would access `", "`")?, "[", "]")?.parse().ok()?;
    // The high bits of Oclgrind's addresses number the buffers.
    let within_buffer = |address: i128| address.rem_euclid(1 << 40);
    Some(log.split("\nInvalid ").skip(1).any(|report| {
        let address = between(report, "address 0x", "\n").map(|hex| i128::from_str_radix(hex, 16));
        let by = between(report, "Global(", ")").unwrap_or("");
        address.and_then(Result::ok).map(within_buffer) == Some(within_buffer(4 * element))
            && format!("{by},").starts_with(&format!("{item},"))
    }))
}

#[test]
fn every_refusal_is_an_overrun() {
    if let Ok(seed) = env::var(SEED) {
        return simulate(seed.parse().unwrap()).unwrap();
    }
    let seeds = env::var("CLINCH_TEST_SEEDS").unwrap_or(DEFAULT_SEEDS.to_owned());
    let (first, end) = seeds.split_once("..").expect("a range such as 0..500");
    let (mut launches, mut refusals) = (0, 0);
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        // Unoptimised, so that every access in the text is made.
        let output = Command::new("oclgrind")
            .args(["--build-options", "-cl-opt-disable -w", "--max-errors", "100000000"])
            .args(["--num-threads", "1"])
            .arg(env::current_exe().unwrap())
            .args(["--exact", "oclgrind::every_refusal_is_an_overrun", "--nocapture"])
            .env(SEED, seed.to_string())
            .env("CLINCH_CACHE", "0")
            .env_remove("CLINCH_CHECK")
            .output()
            .expect("this test needs `oclgrind`");
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "seed {seed}: {}", log.rsplit("@launch").next().unwrap());

        launches += log.matches("@launch").count();
        for refusal in log.split("@launch").filter_map(|part| Some(part.split_once("@refused ")?.1))
        {
            refusals += 1;
            if is_confirmed(refusal) != Some(true) {
                let index: usize = refusal.split(' ').next().unwrap().parse().unwrap();
                panic!("seed {seed}:\n{}\n{refusal}", cases(seed)[index].source);
            }
        }
    }
    println!("{refusals} of {launches} launches were refused, and Oclgrind confirmed each");
    assert!(
        refusals > 0 && refusals * 12 >= launches,
        "only {refusals} of {launches} were refused"
    );
}
