//! Moving data between the host and the device, and allocating and filling buffers.

use std::cell::RefCell;

use clinch::{Buffer, Device, DeviceOptions, Memory};
use harness::{Race, Result, Table, Target, bandwidth, bytes, check, seconds, time};
use runtime::peers::{CApi, Ocl, Opencl3, Peer};
use runtime::{is_gpu, on_gpu, random_words, time_each};

/// The peers are always given a program.
const SOURCE: &str = "kernel void unused(global uint* words) {}";
const WORD: usize = size_of::<u32>();
/// With fewer, two runs of one pinned transfer differ by several percent.
const LARGE_ROUNDS: usize = 12;

struct Rig {
    device: Device,
    host: Vec<u32>,
    /// Where downloads go. Its pages have been touched.
    landing: RefCell<Vec<u32>>,
    buffer: Buffer<u32>,
    c_api: CApi,
}

impl Rig {
    /// Times a download into `landing`, and checks that every word arrived.
    fn checked_download(&self, name: &str, read: impl FnOnce(&mut [u32]) -> Result) -> Result<f64> {
        let landing = &mut self.landing.borrow_mut();
        // A download leaves out whole chunks or nothing, so one spoiled word a page is enough.
        landing.iter_mut().step_by(1024).for_each(|word| *word = !*word);
        let taken = time(|| read(landing))?;
        check(name, landing, &self.host).map(|()| taken)
    }

    fn large(&mut self) -> Result {
        let (device, host, len) = (&self.device, &self.host, self.host.len());
        let ocl = Ocl::new(device, SOURCE, &[host])?;
        let opencl3 = Opencl3::new(device, SOURCE, &[host])?;
        let (c_api, pinned) = (&self.c_api, self.c_api.pinned(len)?);
        let peers: [&dyn Peer; 3] = [c_api, &ocl, &opencl3];
        let mut memory = Memory::<u32>::zeroed(device, len)?;
        pinned.copy_from_slice(host);
        memory.host_mut()?.copy_from_slice(host);

        let mut race = Race::new(LARGE_ROUNDS);
        for peer in peers {
            race = race.entry(move || peer.write(0, host).and_then(|()| peer.finish()));
        }
        let uploads = race
            .entry(|| Ok(self.buffer.write(host).and_then(|()| device.finish())?))
            .entry(|| c_api.write(0, pinned).and_then(|()| c_api.finish()))
            .entry(|| {
                memory.host_mut()?;
                Ok(memory.write_to_device().and_then(|()| device.finish())?)
            })
            .medians()?;
        self.checked_download("Memory's upload", |landing| Ok(memory.read(landing)?))?;
        self.print_large("Upload", uploads, 5.0);

        pinned.fill(0);
        memory.host_mut()?.fill(0);
        let (rig, mut race) = (&*self, Race::new(LARGE_ROUNDS));
        for peer in peers {
            race =
                race.self_timed(move || rig.checked_download(peer.name(), |to| peer.read(0, to)));
        }
        let downloads = race
            .self_timed(|| rig.checked_download("clinch", |to| Ok(rig.buffer.read(to)?)))
            .entry(|| c_api.read(0, pinned))
            .self_timed(|| {
                memory.copy_from(&rig.buffer)?;
                device.finish()?;
                time(|| Ok(memory.read_from_device()?))
            })
            .medians()?;
        check("the pinned download", pinned, host)?;
        check("Memory's download", memory.host()?, host)?;
        self.print_large("Download", downloads, 3.0);
        Ok(())
    }

    fn print_large(&self, what: &str, times: [f64; 6], gain: f64) {
        let [c_api, ocl, opencl3, slice, pinned, memory] = times;
        let (device, size) = (&self.device, size_of_val(&self.host[..]));
        let mut table = Table::new(format!("{what}, {}", bytes(size)), device);
        for (name, time, baseline, target) in [
            ("C API, ordinary memory", c_api, c_api, Target::None),
            ("ocl", ocl, c_api, Target::None),
            ("opencl3", opencl3, c_api, Target::None),
            ("clinch, a slice", slice, c_api, Target::AtLeast(gain)),
            ("C API, pinned memory", pinned, pinned, Target::None),
            ("clinch, Memory", memory, pinned, Target::AtLeast(0.95)),
        ] {
            table.ratio(name, bandwidth(size, time), baseline / time, on_gpu(device, target));
        }
        table.print();
    }

    fn new_vectors(&self) -> Result {
        let (len, size) = (self.host.len(), size_of_val(&self.host[..]));
        let checked = |name: &str, download: &dyn Fn() -> Result<Vec<u32>>| {
            let mut vector = Vec::new();
            let taken = time(|| download().map(|new| vector = new))?;
            check(name, &vector, &self.host).map(|()| taken)
        };
        let [plain, ours] = Race::new(3)
            .self_timed(|| checked("C API", &|| self.c_api.to_vec(0, len)))
            .self_timed(|| checked("to_vec", &|| Ok(self.buffer.to_vec()?)))
            .medians()?;
        let mut table =
            Table::new(format!("Download into a new vector, {}", bytes(size)), &self.device);
        table.figure("C API", bandwidth(size, plain));
        let target = on_gpu(&self.device, Target::AtLeast(3.0));
        table.ratio("clinch, to_vec", bandwidth(size, ours), plain / ours, target);
        table.print();
        Ok(())
    }

    fn every_size(&mut self) -> Result {
        let (device, c_api) = (&self.device, &self.c_api);
        let mut table = Table::new("A slice of each size, against the plain call", device);
        for size in [2, 6, 10, 14, 16, 18, 20, 21, 22, 23, 24, 25, 26, 27].map(|power| 1 << power) {
            let (host, count) = (random_words(size / WORD), ((4 << 20) / size).clamp(1, 50));
            let rounds = if size > 16 << 20 { 12 } else { 150 };
            let mut view = self.buffer.slice_mut(..host.len())?;
            let uploads = Race::new(rounds)
                .self_timed(|| time_each(count, || view.write(&host), || device.finish()))
                .self_timed(|| time_each(count, || c_api.write(0, &host), || c_api.finish()))
                .medians()?;
            // One destination for both, since its place in memory changes the speed.
            let landing = RefCell::new(vec![0; host.len()]);
            let download = |read: &dyn Fn(&mut [u32]) -> Result| {
                let landing = &mut landing.borrow_mut();
                landing.fill(0);
                let each = time_each(count, || read(landing), || Ok(()))?;
                check("a download", landing, &host).map(|()| each)
            };
            let downloads = Race::new(rounds)
                .self_timed(|| download(&|to| Ok(view.read(to)?)))
                .self_timed(|| download(&|to| c_api.read(0, to)))
                .medians()?;
            for (way, [ours, plain]) in [("up", uploads), ("down", downloads)] {
                let figure = format!("{} against {}", seconds(ours), seconds(plain));
                let target = on_gpu(device, Target::AtMost(1.05));
                table.ratio(format!("{} {way}", bytes(size)), figure, ours / plain, target);
            }
        }
        table.print();
        Ok(())
    }

    fn allocate_and_fill(&mut self) -> Result {
        let (device, c_api) = (&self.device, &self.c_api);
        let unpooled = device.with_options(&DeviceOptions::new().pool_limit(0));
        let mut table = Table::new("Allocating and filling, against the C API", device);
        let mut row = |case: String, ours: f64, theirs: f64| {
            let figure = format!("{} against {}", seconds(ours), seconds(theirs));
            table.ratio(case, figure, ours / theirs, Target::None);
        };
        for size in [4 << 10, 16 << 20] {
            let len = size / WORD;
            let zeroed = |on: &Device| {
                time_each(10, || Buffer::<u32>::zeroed(on, len).map(drop), || on.finish())
            };
            let [pooled, fresh, theirs] = Race::new(10)
                .self_timed(|| zeroed(device))
                .self_timed(|| zeroed(&unpooled))
                .self_timed(|| {
                    time_each(10, || c_api.allocate_zero_and_free(len), || c_api.finish())
                })
                .medians()?;
            drop(Buffer::from_slice(device, &self.host[..len])?);
            check(
                "a reused buffer",
                &Buffer::<u32>::zeroed(device, len)?.to_vec()?,
                &vec![0; len],
            )?;
            row(format!("zeroed and drop, {}", bytes(size)), pooled, theirs);
            row(format!("zeroed and drop, {}, no pool", bytes(size)), fresh, theirs);
        }
        let (len, value) = (self.host.len(), fastrand::u32(..));
        let [ours, theirs] = Race::new(10)
            .entry(|| Ok(self.buffer.fill(value).and_then(|()| device.finish())?))
            .entry(|| c_api.fill(0, len, value).and_then(|()| c_api.finish()))
            .medians()?;
        let first_wrong = self.buffer.to_vec()?.iter().position(|&word| word != value);
        check("the fill's first wrong word", &[first_wrong], &[None])?;
        row(format!("fill, {}", bytes(len * WORD)), ours, theirs);
        table.print();
        Ok(())
    }
}

fn main() -> Result {
    let device = Device::best()?;
    let size = if is_gpu(&device) { 1 << 30 } else { 256 << 20 };
    let host = random_words(size / WORD);
    let mut rig = Rig {
        landing: RefCell::new(host.clone()),
        buffer: Buffer::zeroed(&device, host.len())?,
        c_api: CApi::new(&device, SOURCE, &[&host])?,
        device,
        host,
    };
    rig.large()?;
    rig.new_vectors()?;
    rig.every_size()?;
    rig.allocate_and_fill()
}
