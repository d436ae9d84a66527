//! Random kernels, with Oclgrind as the judge of what the checks and the proofs say.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `CLINCH_TEST_SEED` | The first kernel's number |
//! | `CLINCH_TEST_KERNELS` | How many to try |
//! | `CLINCH_TEST_VERDICTS` | A folder. The `simulated` tests write Oclgrind's verdicts there, and the `device` tests read them in place of running it. Both must come from one commit |

mod case;
mod hazards;
mod oclgrind;
mod scope;
mod sharing;
mod simulated;
mod source;
mod statements;
mod values;
mod verdict;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs};

use clinch::{Device, Program};

use crate::case::Case;
use crate::verdict::{Outcome, Verdict, describe};

/// The kernels of one run of Oclgrind, whose memory keeps growing.
const KERNELS_PER_PROCESS: u64 = 500;
/// The `int`s around a buffer. They keep its alignment, and are whole structs.
const CANARIES: usize = 192;

fn seeds(usual_count: u64) -> Range<u64> {
    let number = |name, usual| env::var(name).map_or(usual, |text| text.parse().expect(name));
    let first = number("CLINCH_TEST_SEED", 0);
    first..first + number("CLINCH_TEST_KERNELS", usual_count)
}

/// Oclgrind's verdicts by the seed and the number of the launch, as `SEED RUN VERDICT` on each line.
struct Verdicts(HashMap<(u64, usize), Verdict>);

impl Verdicts {
    fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let words = Vec::from_iter(line.splitn(3, ' '));
            ((words[0].parse().unwrap(), words[1].parse().unwrap()), Verdict::parse(words[2]))
        };
        Self(text.lines().map(entry).collect())
    }

    fn of(&self, seed: u64, run: usize) -> &Verdict {
        &self.0[&(seed, run)]
    }

    fn file(family: &str) -> Option<PathBuf> {
        Some(PathBuf::from(env::var_os("CLINCH_TEST_VERDICTS")?).join(family))
    }

    /// Those that were recorded, or else those that `judge` gives.
    fn read_or(family: &str, judge: impl FnOnce() -> String) -> Self {
        Self::parse(
            &Self::file(family).map_or_else(judge, |path| fs::read_to_string(path).unwrap()),
        )
    }
}

/// How many launches there were of each kind, and in how many clinch and Oclgrind disagree.
#[derive(Default)]
struct Tally {
    kinds: BTreeMap<String, usize>,
    failures: usize,
    verdicts: String,
}

impl Tally {
    fn count(&mut self, kind: &str) {
        *self.kinds.entry(kind.to_owned()).or_default() += 1;
    }

    fn fail(&mut self, failure: &str) {
        println!("{failure}");
        self.failures += 1;
    }

    fn compare(
        &mut self,
        launched: &clinch::Result<u64>,
        verdict: &Verdict,
        what: (&str, &dyn Debug),
    ) {
        match Outcome::of(launched).and_then(|outcome| verdict.compare(&outcome)) {
            Some(kind) => self.count(kind),
            None => self.fail(&describe(what.0, what.1, &format!("{launched:?}, but {verdict:?}"))),
        }
    }

    /// Has a copy of this test do a task under Oclgrind, and takes in what it tells.
    fn simulate(&mut self, task: &str, seeds: &Range<u64>, flags: &[&str], input: &str) {
        let (told, failure) = oclgrind::simulate(&format!("{task} {seeds:?}"), flags, input);
        for (what, text) in told.iter().filter_map(|text| text.split_once(' ')) {
            match what {
                "verdict" => self.verdicts += &format!("{text}\n"),
                "kind" => self.count(text),
                _ => self.fail(text),
            }
        }
        failure.iter().for_each(|failure| self.fail(failure));
    }

    /// Does `work` on a process's worth of seeds at a time. What is done so far is kept and shown.
    fn in_parts(family: &str, seeds: &Range<u64>, work: impl Fn(&mut Self, &Range<u64>)) -> Self {
        let mut tally = Self::default();
        for first in seeds.clone().step_by(KERNELS_PER_PROCESS as usize) {
            let part = first..seeds.end.min(first + KERNELS_PER_PROCESS);
            work(&mut tally, &part);
            Verdicts::file(family)
                .iter()
                .for_each(|path| fs::write(path, &tally.verdicts).unwrap());
            tally.show(part.end);
        }
        tally
    }

    fn show(&self, end: u64) {
        println!("up to {end}: {} failures, {:?}", self.failures, self.kinds);
    }

    /// A generator that made too few of some kind would prove nothing.
    fn finish(&self, seeds: &Range<u64>, common_kinds: &[&str]) {
        println!("kernels {seeds:?}: {} failures, {:?}", self.failures, self.kinds);
        assert_eq!(self.failures, 0);
        let all: usize = self.kinds.values().sum();
        // One kernel is tried alone to look into it.
        for &kind in common_kinds.iter().filter(|_| seeds.end - seeds.start > 1) {
            let count = self.kinds.get(kind).copied().unwrap_or(0);
            assert!(50 * count >= all, "only {count} of {all} launches were {kind}");
        }
    }
}

/// Does the task of the copy that runs under Oclgrind. False if this is not that copy.
fn did_task() -> bool {
    let Some(task) = oclgrind::task() else { return false };
    let (name, seeds) = task.split_once(' ').unwrap();
    let (first, end) = seeds.split_once("..").unwrap();
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    match name {
        "bounds" => simulated::compare(seeds),
        "judge" => hazards::judge(seeds),
        _ => hazards::compare(seeds, &Verdicts::parse(&oclgrind::input())),
    }
    true
}

fn simulate_bounds(seeds: &Range<u64>) -> Tally {
    Tally::in_parts("bounds", seeds, |tally, part| tally.simulate("bounds", part, &[], ""))
}

#[test]
fn simulated_bounds() {
    if !did_task() {
        let seeds = seeds(200);
        simulate_bounds(&seeds).finish(&seeds, &["proved", "clean", "refused", "bounds"]);
    }
}

#[test]
fn simulated_hazards() {
    if did_task() {
        return;
    }
    let seeds = seeds(40);
    let tally = Tally::in_parts("hazards", &seeds, |tally, part| {
        let start = tally.verdicts.len();
        tally.simulate("judge", part, hazards::OCLGRIND_FLAGS, "");
        let verdicts = tally.verdicts[start..].to_owned();
        tally.simulate("compare", part, &[], &verdicts);
    });
    tally.finish(&seeds, &["clean", "races", "uninitialized"]);
}

/// A real compiler may delete a check that follows undefined behaviour.
#[test]
fn device_bounds() {
    if did_task() {
        return;
    }
    let seeds = seeds(4);
    let verdicts = Verdicts::read_or("bounds", || simulate_bounds(&seeds).verdicts);
    let (device, mut tally) = (Device::best().unwrap(), Tally::default());
    for case in seeds.clone().map(Case::new) {
        let program = Program::build_checked(&device, &case.source).unwrap();
        let kernel = program.kernel(&format!("k{}", case.seed)).unwrap();
        for (at, run) in case.runs.iter().enumerate() {
            let launched = run.launch((&device, &kernel), CANARIES, []);
            tally.compare(&launched, verdicts.of(case.seed, at), (&case.source, run));
        }
        tally.show(case.seed + 1);
    }
    println!("on {device}");
    tally.finish(&seeds, &["clean", "bounds"]);
}

/// A real device runs work-items in its own order, and some at once.
#[test]
fn device_hazards() {
    if did_task() {
        return;
    }
    let (device, mut tally, seeds) = (Device::best().unwrap(), Tally::default(), seeds(3));
    let has_atomics =
        device.info().extensions().iter().any(|name| name == "cl_khr_int64_base_atomics");
    if test_support::skips(!has_atomics, "finding races needs 64-bit atomics") {
        return;
    }
    let verdicts = Verdicts::read_or("hazards", || {
        let judge = |tally: &mut Tally, part: &_| {
            tally.simulate("judge", part, hazards::OCLGRIND_FLAGS, "")
        };
        Tally::in_parts("hazards", &seeds, judge).verdicts
    });
    for seed in seeds.clone() {
        let source = sharing::source(seed);
        let kernel = hazards::checked(&device, &source, seed);
        for (at, run) in hazards::runs(seed).iter().enumerate() {
            tally.compare(&run.launch(&device, &kernel), verdicts.of(seed, at), (&source, run));
        }
        tally.show(seed + 1);
    }
    println!("on {device}");
    tally.finish(&seeds, &["clean", "races"]);
}
