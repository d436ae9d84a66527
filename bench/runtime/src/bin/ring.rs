//! Uploading ordinary memory through pinned slots: clinch's ring beside other shapes of one.

use std::sync::Mutex;
use std::thread;

use clinch::{Buffer, Device, DeviceOptions};
use harness::{Race, Result, Table, Target, bandwidth, bytes, check};
use runtime::peers::{CApi, Peer, Uploader};
use runtime::{is_gpu, on_gpu, random_words};

const SOURCE: &str = "kernel void unused(global uint* words) {}";
const WORD: usize = size_of::<u32>();

type Copier = fn(&mut [u32], &[u32]);

#[derive(Clone, Copy)]
struct Shape {
    threads: usize,
    slot_bytes: usize,
    copy: (&'static str, Copier),
}

/// In pieces so small that `memcpy` leaves them in the cache.
fn copy_through_cache(to: &mut [u32], from: &[u32]) {
    const PIECE: usize = (64 << 10) / WORD;
    to.chunks_mut(PIECE).zip(from.chunks(PIECE)).for_each(|(to, from)| to.copy_from_slice(from));
}

#[cfg(target_arch = "x86_64")]
fn copy_past_cache(to: &mut [u32], from: &[u32]) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_sfence, _mm_stream_si128};
    assert!(to.as_ptr().cast::<__m128i>().is_aligned() && to.len().is_multiple_of(4));
    // SAFETY: each step moves four words of both slices, to an aligned place.
    unsafe {
        for (to, from) in to.chunks_exact_mut(4).zip(from.chunks_exact(4)) {
            _mm_stream_si128(to.as_mut_ptr().cast(), _mm_loadu_si128(from.as_ptr().cast()));
        }
        _mm_sfence();
    }
}

const COPIES: &[(&str, Copier)] = &[
    ("through the cache", copy_through_cache),
    #[cfg(target_arch = "x86_64")]
    ("past the cache", copy_past_cache),
];

/// Each thread fills its two slots in turn. With no `uploader` it only copies.
fn upload(
    shape: Shape,
    uploader: Option<Uploader<'_>>,
    pinned: &mut [u32],
    host: &[u32],
) -> Result {
    let len = shape.slot_bytes / WORD;
    let chunks = Mutex::new(host.chunks(len).zip((0..).step_by(len)));
    let next = || chunks.lock().ok()?.next();
    let work = |pair: &mut [u32]| -> Result {
        let mut running = [None, None];
        for (turn, (chunk, start)) in std::iter::from_fn(next).enumerate() {
            running[turn % 2] = None;
            let slot = &mut pair[turn % 2 * len..][..chunk.len()];
            shape.copy.1(slot, chunk);
            // SAFETY: the slot is next touched after its write has been dropped, which waits.
            running[turn % 2] = uploader.map(|to| unsafe { to.start(start, slot) }).transpose()?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let pairs = pinned.chunks_mut(2 * len).take(shape.threads);
        let work = |pair| scope.spawn(|| work(pair).map_err(|error| error.to_string()));
        let mut threads = Vec::from_iter(pairs.map(work)).into_iter();
        threads.try_for_each(|thread| Ok(thread.join().map_err(|_| "a thread panicked")??))
    })
}

fn main() -> Result {
    let device = Device::best()?.with_options(&DeviceOptions::new().share_host_memory(false));
    let size = if is_gpu(&device) { 1 << 30 } else { 64 << 20 };
    let host = random_words(size / WORD);
    let c_api = CApi::new(&device, SOURCE, &[&host])?;
    let mut buffer = Buffer::<u32>::zeroed(&device, host.len())?;
    let whole = c_api.pinned(host.len())?;
    whole.copy_from_slice(&host);

    let cores = thread::available_parallelism()?.get().min(16);
    let mut threads = vec![cores / 2, cores * 3 / 4];
    threads.retain(|&count| count > 0);
    threads.dedup();
    let mut shapes = Vec::new();
    for &copy in COPIES {
        for &threads in &threads {
            shapes.extend([2, 4].map(|mib| Shape { threads, slot_bytes: mib << 20, copy }));
        }
    }
    let slots = Mutex::new(c_api.pinned(cores * (8 << 20) / WORD)?);
    let run = |shape, uploader| upload(shape, uploader, &mut slots.lock().unwrap(), &host);
    let mut race = Race::new(5)
        .entry(|| c_api.write(0, whole).and_then(|()| c_api.finish()))
        .entry(|| Ok(buffer.write(&host).and_then(|()| device.finish())?));
    for &shape in &shapes {
        c_api.fill(0, host.len(), 0)?;
        run(shape, Some(c_api.uploader(0)))?;
        check("a ring's upload", &c_api.to_vec(0, host.len())?, &host)?;
        let (run, uploader) = (&run, c_api.uploader(0));
        race = race.entry(move || run(shape, Some(uploader))).entry(move || run(shape, None));
    }
    let times = race.run()?;
    check("clinch's upload", &buffer.to_vec()?, &host)?;

    let mut table = Table::new(format!("Upload, {}, against pinned memory", bytes(size)), &device);
    table.figure("C API, pinned memory", bandwidth(size, times[0]));
    let target = on_gpu(&device, Target::AtLeast(0.85));
    table.ratio("clinch, a slice", bandwidth(size, times[1]), times[0] / times[1], target);
    for (shape, pair) in shapes.iter().zip(times[2..].chunks(2)) {
        let Shape { threads, slot_bytes, copy: (copy, _) } = shape;
        let [uploads, copies] = [pair[0], pair[1]].map(|time| bandwidth(size, time));
        table.ratio(
            format!("{threads} threads, slots of {}, {copy}", bytes(*slot_bytes)),
            format!("{uploads}; the copy alone {copies}"),
            times[0] / pair[0],
            Target::None,
        );
    }
    table.print();
    Ok(())
}
