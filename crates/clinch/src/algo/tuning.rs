//! How each algorithm divides its work on each path. Only a float's rounding depends on it.
//!
//! The NVIDIA figures for 32-bit elements come from sweeps on an H200. Other sizes keep the same
//! bytes for each work-item.

use super::Path;
use crate::{DeviceInfo, DeviceKind, Launch};

/// A kernel's `GROUP` and `ITEMS`, and how many tiles a group takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tiling {
    pub group: usize,
    pub items: usize,
    /// The work-items that are launched for each group. Those beyond `group` leave at once.
    pub launched: usize,
    /// The fewest elements of a chunk.
    least_chunk: usize,
    most_chunks: usize,
}

/// Elements shared out among groups.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunks {
    pub count: usize,
    /// The elements of each but the last: a whole number of tiles.
    pub len: u64,
    pub launch: Launch,
}

impl Tiling {
    const fn new(group: usize, items: usize) -> Self {
        Self { group, items, launched: group, least_chunk: 1, most_chunks: usize::MAX }
    }

    /// A chunk stays in a core's own cache, and is long enough to hide the cost of starting it.
    const fn cpu(items: usize) -> Self {
        Self { least_chunk: 1 << 15, ..Self::new(1, items) }
    }

    const fn at_most(self, most_chunks: usize) -> Self {
        Self { most_chunks, ..self }
    }

    const fn at_least(self, least_chunk: usize) -> Self {
        Self { least_chunk, ..self }
    }

    pub fn tile(self) -> usize {
        self.group * self.items
    }

    pub fn chunks(self, elements: usize) -> Chunks {
        let len =
            elements.div_ceil(self.most_chunks).max(self.least_chunk).next_multiple_of(self.tile());
        let count = elements.div_ceil(len);
        Chunks { count, len: len as u64, launch: Launch::groups(count, self.launched) }
    }

    pub fn one_group(self) -> Launch {
        Launch::groups(1, self.launched)
    }
}

/// The 64-bit words from one tile's post to the next in a scan. Posts that share a cache line
/// make the groups queue for it, which costs a fifth of the speed.
pub(super) const SCAN_POST_STRIDE: usize = 16;

/// The most bins that a histogram counts in local memory.
pub(super) const LOCAL_BINS: usize = 4096 - 16;

/// The figures for one path on one device.
#[derive(Clone, Copy)]
pub(super) struct Tuning<'a> {
    pub path: Path,
    pub device: &'a DeviceInfo,
    /// The largest group to ask for, outside the NVIDIA path.
    pub largest_group: usize,
}

/// Whether the driver takes the PTX of the NVIDIA path, which needs Maxwell or later.
fn runs_ptx(device: &DeviceInfo) -> bool {
    device.platform().contains("NVIDIA")
        && device.nvidia_capability.is_some_and(|(major, _)| major >= 5)
}

pub(super) fn best_path(device: &DeviceInfo) -> Path {
    match device.kind() {
        _ if runs_ptx(device) => Path::Nvidia,
        // llvmpipe silently ends a work-item's loops after 65,535 rounds in all.
        DeviceKind::Cpu if !device.name().contains("llvmpipe") => Path::Cpu,
        _ => Path::Portable,
    }
}

/// The elements of `size` bytes that fit in `bytes`: a power of two, from 1 to `most`.
fn fitting(bytes: usize, size: usize, most: usize) -> usize {
    1 << (bytes / size.max(1)).clamp(1, most).ilog2()
}

impl<'a> Tuning<'a> {
    pub fn new(path: Path, device: &'a DeviceInfo) -> Self {
        Self { path, device, largest_group: device.max_group_size().clamp(1, 256) }
    }

    /// The NVIDIA path holds values in registers, so it leaves large ones to the portable path.
    pub fn for_size(self, size: usize) -> Self {
        let is_too_large = self.path == Path::Nvidia && size > 32;
        Self { path: if is_too_large { Path::Portable } else { self.path }, ..self }
    }

    /// The largest usual group whose work-items can each have `bytes` of local memory.
    fn group(self, bytes: usize) -> usize {
        // Some is left for the tables that do not grow with the group.
        let room = self.device.local_memory().min(32 << 10) as usize;
        fitting(room.saturating_sub(2 << 10), bytes, self.largest_group)
    }

    /// For a kernel with no barrier. It may hold the user's code, which PoCL can miscompile in a
    /// group of one.
    fn lone_work_item(self, items: usize) -> Tiling {
        Tiling { launched: self.device.quirks.smallest_group, ..Tiling::cpu(items) }
    }

    fn compute_units(self) -> usize {
        self.device.compute_units().max(1) as usize
    }

    /// `size` is the bytes of the type that is combined, here and below.
    pub fn reduce(self, size: usize) -> Tiling {
        match self.path {
            Path::Cpu => self.lone_work_item(4 * fitting(256, size, 64)),
            Path::Nvidia => {
                Tiling::new(1024, fitting(64, size, 16)).at_most(2 * self.compute_units())
            }
            Path::Portable => Tiling::new(self.group(size), fitting(64, size, 16)).at_most(4096),
        }
    }

    /// For the scan in three launches.
    pub fn scan(self, size: usize) -> Tiling {
        let items = (fitting(64, size, 16) - 1) | 1;
        match self.path {
            Path::Cpu => self.lone_work_item(fitting(128, size, 16)),
            _ => Tiling::new(self.group(size * (items + 1)), items).at_most(4096),
        }
    }

    /// For the scan in one launch.
    pub fn look_back_scan(self, size: usize) -> Tiling {
        Tiling::new(256, fitting(128, size, 32))
    }

    /// How far ahead a pass with look-back prefetches. Only the largest cards have the cache for it.
    pub fn tiles_ahead(self) -> u32 {
        if self.compute_units() >= 100 { 128 } else { 0 }
    }

    pub fn map(self, size: usize) -> Tiling {
        match self.path {
            Path::Cpu => self.lone_work_item(fitting(64, size, 16)),
            _ => Tiling::new(self.group(1), fitting(32, size, 8)).at_most(1 << 20),
        }
    }

    /// The elements are the generator's blocks.
    pub fn random(self) -> Tiling {
        match self.path {
            Path::Cpu => self.lone_work_item(1).at_least(1 << 12),
            _ => Tiling::new(self.group(1), 16).at_most(1 << 20),
        }
    }

    pub fn segments(self, size: usize) -> Tiling {
        let items = fitting(64, size, 16).max(4) - 1;
        match self.path {
            Path::Cpu => self.lone_work_item(fitting(128, size, 16)).at_least(1 << 13),
            _ => Tiling::new(self.group((items + 1) * (size + 2) + 8), items),
        }
    }

    /// For the sums of runs in one pass, with the neighbours that a work-item loads together.
    pub fn look_back_runs(self, key_size: usize, size: usize) -> (Tiling, usize) {
        (Tiling::new(128, fitting(256, key_size + size, 32)), fitting(32, key_size.max(size), 8))
    }

    pub fn gather(self) -> Tiling {
        match self.path {
            Path::Cpu => Tiling::cpu(1),
            _ => Tiling::new(self.group(1), 1).at_most(1 << 22),
        }
    }

    pub fn histogram(self) -> Tiling {
        match self.path {
            Path::Cpu => Tiling::cpu(1),
            _ => Tiling::new(self.group(1), 16).at_most(1024),
        }
    }

    /// For the sort in three steps a pass. A chunk needs 1 KiB of table, so the least one keeps the
    /// table under a tenth of the keys. Longer ones are slower: the cache can join the ends of the
    /// runs that neighbouring chunks write only if they are written at about the same time.
    pub fn sort(self, key_size: usize) -> Tiling {
        let items = 64 / key_size;
        match self.path {
            Path::Cpu => Tiling::cpu(1),
            _ => Tiling::new(self.group(items * (key_size + 2) + 5), items)
                .at_least(11_264 / key_size),
        }
    }

    /// For the first launch of the one-sweep sort.
    pub fn one_sweep_count(self, key_size: usize) -> Tiling {
        Tiling::new(512, 128 / key_size).at_most(2 * self.compute_units())
    }

    /// For its passes, where `staged_size` is the wider of a key and a value's word. The tile takes
    /// all 48 KiB of local memory, because long runs make for whole sectors in the output.
    pub fn one_sweep(self, staged_size: usize) -> Tiling {
        Tiling::new(256, 152 / staged_size)
    }
}
