//! Launches whose shape and sizes change each time, so that every check and proof is made again.

use clinch::{Buffer, Device, Launch};
use harness::{Race, Result, Table, Target, check, seconds};
use runtime::peers::{CApi, Call, Peer};
use runtime::{on_gpu, random_words, time_each};

use crate::{BATCH, ROUNDS, allocations};

clinch::kernels!(mod cells = "kernels/cells.cl");

const SOURCE: &str = include_str!("../../../kernels/cells.cl");
const CELLS: usize = 512;

/// A kernel, its local size, and the two sizes of data that it takes in turn.
struct Case {
    name: &'static str,
    kernel: &'static str,
    local: &'static [usize],
    sizes: [[u32; 3]; 2],
}

const CASES: [Case; 4] = [
    Case { name: "1 dimension", kernel: "line", local: &[64], sizes: [[250, 1, 1], [300, 1, 1]] },
    Case {
        name: "2 dimensions",
        kernel: "plane",
        local: &[8, 8],
        sizes: [[15, 16, 1], [20, 13, 1]],
    },
    Case {
        name: "3 dimensions",
        kernel: "volume",
        local: &[4, 4, 4],
        sizes: [[7, 8, 4], [9, 3, 8]],
    },
    Case {
        name: "1 dimension, an index from memory",
        kernel: "lookup",
        local: &[64],
        sizes: [[250, 1, 1], [300, 1, 1]],
    },
];

impl Case {
    fn global(&self, turn: usize) -> Vec<usize> {
        let sides = self.sizes[turn].iter().zip(self.local);
        sides.map(|(&side, &local)| (side as usize).next_multiple_of(local)).collect()
    }

    fn shape(&self, turn: usize, names_local: bool) -> Launch {
        let (open, named) = match (&self.global(turn)[..], self.local) {
            (&[x, y, z], &[p, q, r]) => {
                (Launch::new([x, y, z]), Launch::covering([x, y, z], [p, q, r]))
            }
            (&[x, y], &[p, q]) => (Launch::new([x, y]), Launch::covering([x, y], [p, q])),
            (global, local) => (Launch::new(global[0]), Launch::covering(global[0], local[0])),
        };
        if names_local { named } else { open }
    }

    fn total_after(&self, a: &[u32], launches: usize) -> Vec<u32> {
        let turns = |i: usize| {
            self.sizes.iter().filter(|size| i < size.iter().product::<u32>() as usize).count()
        };
        a.iter()
            .enumerate()
            .map(|(i, a)| a.wrapping_mul((turns(i) * launches / 2) as u32))
            .collect()
    }
}

struct Contestant {
    kernels: cells::Kernels,
    total: Buffer<u32>,
    a: Buffer<u32>,
    /// Of the latest batch.
    allocations: usize,
}

impl Contestant {
    fn batch(&mut self, case: &Case, shapes: [Launch; 2]) -> Result<f64> {
        let Self { kernels, total, a, .. } = self;
        let (queue, mut turn, before) = (total.device().queue(), 1, allocations());
        let kernel = CASES.iter().position(|each| each.kernel == case.kernel);
        let launch = || {
            turn ^= 1;
            let (shape, [w, h, d]) = (shapes[turn], case.sizes[turn]);
            match kernel {
                Some(0) => kernels.line(shape, total, a, w, h, d),
                Some(1) => kernels.plane(shape, total, a, w, h, d),
                Some(2) => kernels.volume(shape, total, a, w, h, d),
                _ => kernels.lookup(shape, total, a, w, h, d),
            }
        };
        let each = time_each(BATCH, launch, || queue.finish())?;
        self.allocations = allocations() - before;
        Ok(each)
    }
}

pub fn measure(device: &Device) -> Result {
    let mut table = Table::new("A launch with 5 arguments, whose shape changes each time", device);
    // SAFETY: each kernel stays below `w * h * d`, which is at most `CELLS`.
    let ways = [unsafe { cells::load(device) }?, cells::load_checked(device)?];
    let (a, mut allocations) = (random_words(CELLS), 0);
    for (case, names_local) in CASES.iter().flat_map(|case| [(case, true), (case, false)]) {
        let peer = CApi::new(device, SOURCE, &[&[0; CELLS], &a])?;
        let globals = [case.global(0), case.global(1)];
        let alternate = peer.alternating([0, 1].map(|turn| Call {
            kernel: case.kernel,
            buffers: &[0, 1],
            scalars: &case.sizes[turn],
            global: &globals[turn],
            local: names_local.then_some(case.local),
        }))?;
        let mut ours = Vec::new();
        for kernels in ways.clone() {
            let (total, a) = (Buffer::zeroed(device, CELLS)?, Buffer::from_slice(device, &a)?);
            ours.push(Contestant { kernels, total, a, allocations: 0 });
        }
        let shapes = [0, 1].map(|turn| case.shape(turn, names_local));
        let mut race =
            Race::new(ROUNDS).self_timed(|| time_each(BATCH, &alternate, || peer.finish()));
        for contestant in &mut ours {
            race = race.self_timed(move || contestant.batch(case, shapes));
        }
        let [c_api, as_written, checked] = race.medians()?;

        let name = format!("{}{}", case.name, if names_local { "" } else { ", no local size" });
        let expected = case.total_after(&a, (ROUNDS + 1) * BATCH);
        check(&name, &peer.to_vec(0, CELLS)?, &expected)?;
        for contestant in &ours {
            check(&name, &contestant.total.to_vec()?, &expected)?;
            allocations += contestant.allocations;
        }
        table.ratio(format!("{name}: C API"), seconds(c_api), 1.0, Target::None);
        for (way, time, most) in [("load", as_written, 1.05), ("load_checked", checked, 1.1)] {
            let target = on_gpu(device, Target::AtMost(most));
            table.ratio(format!("{name}: {way}"), seconds(time), time / c_api, target);
        }
    }
    table.claim("clinch, heap allocations once warm", allocations, "none", allocations == 0);
    table.print();
    Ok(())
}
