//! Launches that name no local size: a prime size, and sizes that any driver handles well.

use std::cell::RefCell;

use clinch::{Buffer, Device, Launch};
use harness::{Race, Result, Table, Target, check, seconds};
use runtime::peers::{self, Call, Peer};
use runtime::{is_gpu, random_words, time_each};

clinch::kernels!(mod kernels = "kernels/shape.cl");

const SOURCE: &str = include_str!("../../kernels/shape.cl");
const PRIME: usize = 100_000_007;
const ROUNDED: usize = PRIME.next_multiple_of(256);
const WELL_SHAPED: [&[usize]; 11] = [
    &[1000],
    &[1 << 16],
    &[1_000_000],
    &[1 << 24],
    &[100_000_000],
    &[512, 512],
    &[1000, 1000],
    &[1920, 1080],
    &[8192, 8192],
    &[16, 1 << 20],
    &[256, 256, 256],
];

struct Rig {
    device: Device,
    kernels: kernels::Kernels,
    host: Vec<u32>,
    input: Buffer<u32>,
    output: RefCell<Buffer<u32>>,
    peers: Vec<Box<dyn Peer>>,
}

impl Rig {
    /// The seconds of one launch through clinch, among `count`.
    fn time_ours(&self, global: &[usize], factor: u32, count: usize) -> Result<f64> {
        let (kernels, input, output) = (&self.kernels, &self.input, &mut self.output.borrow_mut());
        let launch = || {
            let (shape, width, height) = match *global {
                [items] => return kernels.scale(items, output, input, factor),
                [x, y] => (Launch::new([x, y]), x, y),
                [x, y, z] => (Launch::new([x, y, z]), x, y),
                _ => unreachable!("a launch has one to three dimensions"),
            };
            kernels.scale_grid(shape, output, input, factor, width as u32, height as u32)
        };
        time_each(count, launch, || self.device.finish())
    }

    /// Each race has a new factor, so that an earlier race's results cannot pass.
    fn check(&self, name: &str, actual: &[u32], factor: u32) -> Result {
        let mut pairs = actual.iter().zip(&self.host);
        let first_wrong = pairs.position(|(&out, input)| out != input.wrapping_mul(factor));
        check(&format!("{name}'s first wrong item"), &[first_wrong], &[None])
    }

    fn check_ours(&self, items: usize, factor: u32) -> Result {
        self.check("clinch", &self.output.borrow().slice(..items)?.to_vec()?, factor)
    }

    /// Enough launches for the wait after them not to count.
    fn batch(&self, items: usize) -> usize {
        let items_a_batch = if is_gpu(&self.device) { 400_000_000 } else { 20_000_000 };
        (items_a_batch / items).clamp(1, 200)
    }

    fn prime(&self) -> Result {
        let [prime_factor, factor] = [fastrand::u32(1..), fastrand::u32(1..)];
        let count = self.batch(PRIME);
        let [prime, rounded] = Race::new(20)
            .self_timed(|| self.time_ours(&[PRIME], factor, count))
            .self_timed(|| self.time_ours(&[ROUNDED], factor, count))
            .medians()?;
        self.check_ours(ROUNDED, factor)?;
        self.time_ours(&[PRIME], prime_factor, 1)?;
        self.check_ours(PRIME, prime_factor)?;
        let untouched = self.host[PRIME].wrapping_mul(factor);
        check("the item past the launch", &[self.output.borrow().get(PRIME)?], &[untouched])?;

        let mut table = Table::new(format!("{PRIME} items, against {ROUNDED}"), &self.device);
        let against = |prime, rounded| format!("{} against {}", seconds(prime), seconds(rounded));
        let limit = if is_gpu(&self.device) { 1.1 } else { 1.2 };
        table.ratio("clinch", against(prime, rounded), prime / rounded, Target::AtMost(limit));
        for peer in &self.peers {
            let scalars = [factor];
            let mut race = Race::new(3);
            for global in [&[PRIME], &[ROUNDED]] {
                let launch = peer.launcher(call(global, &scalars))?;
                race = race.self_timed(move || time_each(1, &launch, || peer.finish()));
            }
            let [prime, rounded] = race.medians()?;
            self.check(peer.name(), &peer.to_vec(0, ROUNDED)?, factor)?;
            table.ratio(peer.name(), against(prime, rounded), prime / rounded, Target::None);
        }
        table.print();
        Ok(())
    }

    fn well_shaped(&self) -> Result {
        let mut table = Table::new("clinch's work-groups, against the driver's own", &self.device);
        let c_api = &self.peers[0];
        for global in WELL_SHAPED {
            let (factor, items) = (fastrand::u32(1..), global.iter().product());
            let scalars = match *global {
                [x, y, ..] => vec![factor, x as u32, y as u32],
                _ => vec![factor],
            };
            let (launch, count) = (c_api.launcher(call(global, &scalars))?, self.batch(items));
            let [ours, theirs] = Race::new(20)
                .self_timed(|| self.time_ours(global, factor, count))
                .self_timed(|| time_each(count, &launch, || c_api.finish()))
                .medians()?;
            self.check_ours(items, factor)?;
            self.check(c_api.name(), &c_api.to_vec(0, items)?, factor)?;
            let figure = format!("{} against {}", seconds(ours), seconds(theirs));
            table.ratio(format!("{global:?}"), figure, ours / theirs, Target::AtMost(1.05));
        }
        table.print();
        Ok(())
    }
}

fn call<'a>(global: &'a [usize], scalars: &'a [u32]) -> Call<'a> {
    Call {
        kernel: if global.len() == 1 { "scale" } else { "scale_grid" },
        buffers: &[0, 1],
        scalars,
        global,
        local: None,
    }
}

fn main() -> Result {
    let (device, host) = (Device::best()?, random_words(ROUNDED));
    let rig = Rig {
        // SAFETY: clinch checks both buffers against the launch, by inference or by contract.
        kernels: unsafe { kernels::load(&device) }?,
        input: Buffer::from_slice(&device, &host)?,
        output: RefCell::new(Buffer::from_slice(&device, &host)?),
        peers: peers::all(&device, SOURCE, &[&host, &host])?,
        device,
        host,
    };
    rig.prime()?;
    rig.well_shaped()
}
