//! What one launch costs: a batch of tiny launches and one wait, divided by their number.

mod shapes;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use clinch::{Buffer, Device, DeviceOptions, ErrorKind, Kernel, Launch, Program, Queue};
use harness::{Race, Result, Table, Target, check, seconds};
use runtime::peers::{self, CApi, Call, Peer};
use runtime::{on_gpu, random_words, time_each};

clinch::kernels!(mod kernels = "kernels/launch.cl");

const SOURCE: &str = include_str!("../../../kernels/launch.cl");
const ITEMS: usize = 256;
const GROUP: usize = 64;
const BATCH: usize = 250;
const ROUNDS: usize = 200;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// Counts Rust's allocations. The driver's own do not pass through it.
struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // A lost update would still leave a count above zero, and a locked add would slow the peers.
        ALLOCATIONS.store(ALLOCATIONS.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations() -> usize {
    ALLOCATIONS.load(Ordering::Relaxed)
}

/// One of the two kernels, with its data.
struct Case {
    kernel: &'static str,
    inputs: Vec<Vec<u32>>,
    /// The factors, and then the number of items.
    scalars: Vec<u32>,
    /// The same with each factor one higher, and one lower: two launches add up as before.
    wobbling: [Vec<u32>; 2],
}

impl Case {
    fn new(kernel: &'static str, inputs: usize, factors: usize) -> Self {
        let factors = random_words(factors);
        let scalars = |shift: i32| {
            let shifted = factors.iter().map(|factor| factor.wrapping_add_signed(shift));
            shifted.chain([ITEMS as u32]).collect()
        };
        Self {
            kernel,
            inputs: (0..inputs).map(|_| random_words(ITEMS)).collect(),
            scalars: scalars(0),
            wobbling: [1, -1].map(scalars),
        }
    }

    fn inputs_on(&self, device: &Device) -> clinch::Result<Vec<Buffer<u32>>> {
        self.inputs.iter().map(|host| Buffer::from_slice(device, host)).collect()
    }

    fn total_after(&self, launches: usize) -> Vec<u32> {
        let factors = self.scalars[..self.scalars.len() - 1].iter().chain([&1]);
        let step = |i: usize| {
            let terms = self.inputs.iter().zip(factors.clone());
            terms
                .fold(0u32, |sum, (input, &factor)| sum.wrapping_add(input[i].wrapping_mul(factor)))
        };
        (0..ITEMS).map(|i| step(i).wrapping_mul(launches as u32)).collect()
    }
}

enum Way {
    Bindings(kernels::Kernels),
    Program(Kernel),
}

/// One way of launching through clinch.
struct Contestant {
    name: &'static str,
    way: Way,
    shape: Launch,
    total: Buffer<u32>,
    inputs: Vec<Buffer<u32>>,
    second_queue: Option<Queue>,
    /// Copies of the inputs, to take turns with them.
    twins: Option<Vec<Buffer<u32>>>,
    /// A shape to take turns with, so that every contract is evaluated for every launch.
    other_shape: Option<Launch>,
    /// The most time that it should take, over the C API's.
    target: f64,
    /// Of the latest batch.
    allocations: usize,
}

impl Contestant {
    fn new(name: &'static str, device: &Device, case: &Case) -> Result<Self> {
        Ok(Self {
            name,
            // SAFETY: both kernels index only below `n`, which clinch checks against each buffer.
            way: Way::Bindings(unsafe { kernels::load(device) }?),
            shape: Launch::new(ITEMS).local(GROUP),
            total: Buffer::zeroed(device, ITEMS)?,
            inputs: case.inputs_on(device)?,
            second_queue: None,
            twins: None,
            other_shape: None,
            target: 1.05,
            allocations: 0,
        })
    }

    fn checked(mut self) -> Result<Self> {
        (self.way, self.target) = (Way::Bindings(kernels::load_checked(self.total.device())?), 1.1);
        Ok(self)
    }

    fn through_program(mut self, case: &Case) -> Result<Self> {
        // SAFETY: as for the bindings, which have the same source.
        let program = unsafe { Program::build(self.total.device(), SOURCE) }?;
        self.way = Way::Program(program.kernel(case.kernel)?);
        Ok(self)
    }

    fn launch(&mut self, scalars: &[u32]) -> clinch::Result<()> {
        let (shape, total) = (self.shape, &mut self.total);
        match (&self.way, &self.inputs[..], scalars) {
            (Way::Bindings(kernels), [a, b], &[p, n]) => kernels.five(shape, total, a, b, p, n),
            (Way::Program(kernel), [a, b], &[p, n]) => kernel.launch(shape, (total, a, b, p, n)),
            (way, [a, b, c, d, e, f, g, h], &[p, q, r, s, t, u, v, w, n]) => match way {
                Way::Bindings(kernels) => kernels
                    .eighteen(shape, total, a, b, c, d, e, f, g, h, p, q, r, s, t, u, v, w, n),
                Way::Program(kernel) => kernel
                    .launch(shape, (total, (a, b, c, d, e, f, g, h), (p, q, r, s, t, u, v, w), n)),
            },
            _ => unreachable!("a case fits one of the two kernels"),
        }
    }

    fn batch(&mut self, case: &Case) -> Result<f64> {
        let (queue, before) = (self.total.device().queue(), allocations());
        let mut turn = 0;
        let launch = || match &mut self.twins {
            None => self.launch(&case.scalars),
            Some(twins) => {
                std::mem::swap(twins, &mut self.inputs);
                if let Some(other) = &mut self.other_shape {
                    std::mem::swap(other, &mut self.shape);
                }
                turn ^= 1;
                self.launch(&case.wobbling[turn])
            }
        };
        let each = time_each(BATCH, launch, || queue.finish())?;
        self.allocations = allocations() - before;
        Ok(each)
    }

    /// Makes sure that the launches being timed are checked ones.
    fn require_checks(&mut self, case: &Case) -> Result {
        let mut past_the_launch = case.scalars.clone();
        past_the_launch[case.scalars.len() - 1] += 1;
        let written = self.launch(&past_the_launch);
        let short = Buffer::zeroed(self.total.device(), ITEMS - 1)?;
        let total = std::mem::replace(&mut self.total, short);
        let inferred = self.launch(&case.scalars);
        self.total = total;
        let refusals = [written, inferred].map(|result| result.err().map(|error| error.kind()));
        check("refusals", &refusals, &[Some(ErrorKind::Contract); 2])
    }
}

fn measure(device: &Device, case: &Case) -> Result {
    let mut hosts: Vec<&[u32]> = vec![&[0; ITEMS]];
    hosts.extend(case.inputs.iter().map(Vec::as_slice));
    let call = Call {
        kernel: case.kernel,
        buffers: &Vec::from_iter(0..hosts.len()),
        scalars: &case.scalars,
        global: &[ITEMS],
        local: Some(&[GROUP]),
    };
    let c_api = || CApi::new(device, SOURCE, &hosts);
    let mut peers: Vec<(&str, Box<dyn Peer>)> = Vec::new();
    peers.extend(peers::all(device, SOURCE, &hosts)?.into_iter().map(|peer| (peer.name(), peer)));
    peers.push(("C API again, to show the noise", Box::new(c_api()?)));
    peers.push(("C API, profiling queue", Box::new(c_api()?.with_profiling()?)));
    peers.push(("C API, an event a launch", Box::new(c_api()?.with_events())));
    peers.push((
        "C API, an event a launch, profiling queue",
        Box::new(c_api()?.with_profiling()?.with_events()),
    ));

    let mut ours = [
        Contestant::new("clinch, bindings", device, case)?,
        Contestant::new("clinch, Program", device, case)?.through_program(case)?,
        Contestant::new("clinch, bindings, no local size", device, case)?,
        Contestant::new(
            "clinch, bindings, two queues",
            &device.with_options(&DeviceOptions::new()),
            case,
        )?,
        Contestant::new("clinch, bindings, inputs change each launch", device, case)?,
        Contestant::new("clinch, bindings, the shape changes too", device, case)?,
        Contestant::new("clinch, checked", device, case)?.checked()?,
        Contestant::new("clinch, checked, inputs and shape change", device, case)?.checked()?,
    ];
    ours[2].shape = Launch::new(ITEMS);
    ours[3].second_queue = Some(Queue::new(ours[3].total.device())?);
    ours[3].target = 1.1;
    for index in [4, 5, 7] {
        ours[index].twins = Some(case.inputs_on(device)?);
        ours[index].other_shape = (index > 4).then(|| Launch::new(ITEMS + GROUP).local(GROUP));
    }

    // The baselines for the contestants with twins make the same changing launches.
    let with_twins = || CApi::new(device, SOURCE, &[&hosts, &hosts[1..]].concat());
    let changing = [
        ("C API, inputs change each launch", with_twins()?, [ITEMS]),
        ("C API, the shape changes too", with_twins()?, [ITEMS + GROUP]),
    ];
    let twins = Vec::from_iter([0].into_iter().chain(hosts.len()..2 * hosts.len() - 1));

    let mut race = Race::new(ROUNDS);
    for (_, peer) in &peers {
        let launch = peer.launcher(call)?;
        race = race.self_timed(move || time_each(BATCH, &launch, || peer.finish()));
    }
    for contestant in &mut ours {
        contestant.require_checks(case)?;
        race = race.self_timed(|| contestant.batch(case));
    }
    for (_, peer, global) in &changing {
        let alternate = peer.alternating([
            Call { scalars: &case.wobbling[0], ..call },
            Call { scalars: &case.wobbling[1], buffers: &twins, global, ..call },
        ])?;
        race = race.self_timed(move || time_each(BATCH, &alternate, || peer.finish()));
    }
    let times = race.run()?;
    let changing_times = &times[times.len() - changing.len()..];

    let expected = case.total_after((ROUNDS + 1) * BATCH);
    let arguments = hosts.len() + case.scalars.len();
    let mut table = Table::new(format!("A launch with {arguments} arguments"), device);
    for ((name, peer), &time) in peers.iter().zip(&times) {
        check(name, &peer.to_vec(0, ITEMS)?, &expected)?;
        table.ratio(name, seconds(time), time / times[0], Target::None);
    }
    for ((name, peer, _), &time) in changing.iter().zip(changing_times) {
        check(name, &peer.to_vec(0, ITEMS)?, &expected)?;
        table.ratio(name, seconds(time), time / times[0], Target::None);
    }
    for (contestant, &time) in ours.iter().zip(&times[peers.len()..]) {
        check(contestant.name, &contestant.total.to_vec()?, &expected)?;
        let target = on_gpu(device, Target::AtMost(contestant.target));
        let baseline = match (&contestant.twins, contestant.other_shape) {
            (None, _) => times[0],
            (Some(_), None) => changing_times[0],
            (Some(_), Some(_)) => changing_times[1],
        };
        table.ratio(contestant.name, seconds(time), time / baseline, target);
    }
    let one_queue = ours.iter().filter(|ours| ours.second_queue.is_none());
    let allocations: usize = one_queue.map(|ours| ours.allocations).sum();
    table.claim(
        "clinch, heap allocations once warm, one queue",
        allocations,
        "none",
        allocations == 0,
    );
    table.print();
    Ok(())
}

/// What a mark costs, and what it adds to the time that it measures.
fn marks(device: &Device) -> Result {
    let queue = device.queue();
    let between = |pause: Duration| -> Result<f64> {
        let start = queue.mark()?;
        queue.flush()?;
        std::thread::sleep(pause);
        Ok(queue.mark()?.since(&start)?.as_secs_f64())
    };
    let [cost, empty, paused] = Race::new(ROUNDS)
        .self_timed(|| time_each(20, || queue.mark().map(drop), || queue.finish()))
        .self_timed(|| between(Duration::ZERO))
        .self_timed(|| between(Duration::from_millis(2)))
        .medians()?;
    let mut table = Table::new("Marks", device);
    table.figure("one mark", seconds(cost));
    table.figure("the time between two, with no work", seconds(empty));
    table.figure("the time between two, around a sleep of 2 ms", seconds(paused));
    table.print();
    Ok(())
}

fn main() -> Result {
    let device = Device::best()?;
    marks(&device)?;
    measure(&device, &Case::new("five", 2, 1))?;
    measure(&device, &Case::new("eighteen", 8, 8))?;
    shapes::measure(&device)
}
