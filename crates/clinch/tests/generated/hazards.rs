//! The kernels of [`sharing`], under every check.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use clinch::{Buffer, BuildOptions, Device, Kernel, Launch, Local, Program};
use fastrand::Rng;

use crate::oclgrind::{Simulator, tell};
use crate::sharing::{self, LEN};
use crate::verdict::{Outcome, Verdict, describe};

pub const OCLGRIND_FLAGS: &[&str] = &["--data-races", "--uninitialized"];
const KERNELS_PER_PROGRAM: usize = 20;

#[derive(Debug)]
pub struct Run {
    local: [usize; 2],
    groups: usize,
    n: i32,
}

pub fn runs(seed: u64) -> [Run; 3] {
    let mut rng = Rng::with_seed(!seed);
    [1, 2, 3].map(|groups| {
        let local = [[4, 1], [4, 1], [3, 1], [2, 2], [2, 1], [1, 1]][rng.usize(..6)];
        Run { local, groups, n: rng.i32(0..4) }
    })
}

pub fn checked(device: &Device, source: &str, seed: u64) -> Kernel {
    let program = Program::build_checked_with(device, source, &BuildOptions::new().checks("all"));
    program.unwrap().kernel(&format!("k{seed}")).unwrap()
}

impl Run {
    /// Gives a hash of the results.
    pub fn launch(&self, device: &Device, kernel: &Kernel) -> clinch::Result<u64> {
        let mut data = Buffer::from_slice(device, &Vec::from_iter(0..LEN as i32))?;
        let mut sums = Buffer::from_slice(device, &[0_u32; LEN])?;
        // Oclgrind takes the work-items of a group to have consecutive linear ids.
        let [width, height] = self.local;
        let global =
            if height == 1 { [self.groups * width, 1] } else { [width, self.groups * height] };
        let shape = Launch::new(global).local(self.local);
        kernel.launch(shape, (&mut data, &mut sums, Local::<i32>::new(LEN), self.n))?;
        device.finish()?;
        // Which work-item gets which result of an atomic is up to the device.
        let total = sums.to_vec()?.into_iter().fold(0, u32::wrapping_add);
        let mut hasher = DefaultHasher::new();
        (data.to_vec()?, total).hash(&mut hasher);
        Ok(hasher.finish())
    }
}

/// Tells Oclgrind's verdict on each launch of the kernels as they are written.
pub fn judge(seeds: Range<u64>) {
    let mut simulator = Simulator::new();
    for seeds in Vec::from_iter(seeds).chunks(KERNELS_PER_PROGRAM) {
        let sources = Vec::from_iter(seeds.iter().copied().map(sharing::source));
        let (program, mut lines_before) = (simulator.build(&sources.concat()), 0);
        for (&seed, source) in seeds.iter().zip(sources) {
            let kernel = program.kernel(&format!("k{seed}")).unwrap();
            for (at, run) in runs(seed).iter().enumerate() {
                let results = run.launch(&simulator.device, &kernel).unwrap();
                let verdict = Verdict::new(results, &simulator.reports(), lines_before);
                tell(format_args!("verdict {seed} {at} {verdict}"));
            }
            lines_before += source.lines().count();
        }
    }
}

/// Tells how each checked launch ends under Oclgrind, which must see no bad access by the checks.
pub fn compare(seeds: Range<u64>, verdicts: &crate::Verdicts) {
    let mut simulator = Simulator::new();
    for seed in seeds {
        let source = sharing::source(seed);
        let kernel = checked(&simulator.device, &source, seed);
        for (at, run) in runs(seed).iter().enumerate() {
            let (launched, verdict) =
                (run.launch(&simulator.device, &kernel), verdicts.of(seed, at));
            let kind = Outcome::of(&launched).and_then(|outcome| verdict.compare(&outcome));
            let problem = match (simulator.reports().first(), kind) {
                (Some(report), _) => format!("in the rewritten kernel: {report}"),
                (None, None) => format!("{launched:?}, but {verdict:?}"),
                (None, Some(kind)) => {
                    tell(format_args!("kind {kind}"));
                    continue;
                }
            };
            tell(format_args!("failure {}", describe(&source, run, &problem)));
        }
    }
}
