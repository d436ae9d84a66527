//! What differs between drivers, in one table. `docs/drivers.md` says which rows were tried.

/// Where a driver departs from the specification, or needs more than it says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirks {
    /// Buffers may be larger than `CL_DEVICE_MAX_MEM_ALLOC_SIZE`.
    pub allocates_past_stated_maximum: bool,
    /// A buffer flag and a build option that buffers over 4 GiB need.
    pub large_buffers: Option<(u64, &'static str)>,
    /// `CL_KERNEL_LOCAL_MEM_SIZE` is the kernel's own `local` variables, exactly.
    pub reports_local_memory: bool,
    /// `CL_KERNEL_WORK_GROUP_SIZE` is a real limit, and not a lower figure that larger groups pass.
    pub reports_group_limit: bool,
    /// `clFinish` waits for commands that were flushed before it, too.
    pub finishes_flushed_work: bool,
    /// A fill works beyond the first 2 GiB of a buffer. NVIDIA's can miss, or lose the device.
    pub fills_far: bool,
    /// A fill runs although no event is asked for. Apple's may not.
    pub fills_without_event: bool,
    /// A fill counts as initialising. Oclgrind's `--uninitialized` follows only whole writes.
    pub fills_initialize: bool,
    /// A launch's offset may be 2^31 or more. NVIDIA keeps it in an `int`.
    pub takes_far_offsets: bool,
    /// The most work-items in one dimension. AMD and Intel cut a larger size to 32 bits.
    pub largest_launch: u64,
    /// The most that a launch's offset and size may add up to.
    pub largest_launch_end: u64,
    /// The fewest work-items in a group that compiles correctly. PoCL before 7 copies the kernel's
    /// body for groups of one or two, which can lose what a loop stored in a private array.
    pub smallest_group: usize,
    /// A buffer argument may be null.
    pub takes_null_buffers: bool,
    /// The count of compute units is real. clvk says one for a GPU that it does not know.
    pub counts_compute_units: bool,
    /// The nanoseconds in a unit of an event's times, as a fraction.
    pub tick: (u64, u64),
    /// A program with a kernel of no parameters builds with argument info. NVIDIA's assembler fails.
    pub describes_empty_signatures: bool,
    /// A value that is loaded before a barrier is kept. PoCL 7 may load it again afterwards.
    pub keeps_loads_across_barriers: bool,
    /// Calls may come from several threads at once.
    pub thread_safe: bool,
    /// A program's binary can be loaded again and behaves as the source does.
    pub reloads_binaries: bool,
    /// Asking for a binary is quick. PoCL first compiles each kernel, in 0.1 s or more.
    pub has_binaries_ready: bool,
    /// The device query that gives the board's name, where the plain name is only a chip's.
    pub board_name_query: Option<u32>,
    /// The device query for the largest group, where the plain one gives only the preferred size.
    pub largest_group_query: Option<u32>,
}

const CONFORMING: Quirks = Quirks {
    allocates_past_stated_maximum: false,
    large_buffers: None,
    reports_local_memory: true,
    reports_group_limit: true,
    finishes_flushed_work: true,
    fills_far: true,
    takes_far_offsets: true,
    largest_launch: u64::MAX,
    largest_launch_end: u64::MAX,
    smallest_group: 1,
    takes_null_buffers: true,
    counts_compute_units: true,
    tick: (1, 1),
    fills_without_event: true,
    fills_initialize: true,
    describes_empty_signatures: true,
    keeps_loads_across_barriers: true,
    thread_safe: true,
    reloads_binaries: true,
    has_binaries_ready: true,
    board_name_query: None,
    largest_group_query: None,
};

const CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD: u32 = 0x4031;
const CL_DEVICE_BOARD_NAME_AMD: u32 = 0x4038;
const CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL: u64 = 1 << 23;

/// The row for a device, from the names of its platform and its chip, and its driver's version.
pub(super) fn quirks(platform: &str, chip: &str, driver_version: &str) -> Quirks {
    let is = |name| platform.contains(name);
    if is("NVIDIA") {
        Quirks {
            allocates_past_stated_maximum: true,
            describes_empty_signatures: false,
            fills_far: false,
            takes_far_offsets: false,
            reports_local_memory: false,
            reports_group_limit: false,
            ..CONFORMING
        }
    } else if is("AMD") {
        Quirks {
            board_name_query: Some(CL_DEVICE_BOARD_NAME_AMD),
            largest_group_query: Some(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD),
            largest_launch: u32::MAX.into(),
            ..CONFORMING
        }
    } else if is("Intel(R) OpenCL Graphics") || is("Intel(R) OpenCL HD Graphics") {
        Quirks {
            allocates_past_stated_maximum: true,
            large_buffers: Some((
                CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL,
                "-cl-intel-greater-than-4GB-buffer-required",
            )),
            largest_launch: u32::MAX.into(),
            largest_launch_end: 1 << 32,
            ..CONFORMING
        }
    } else if is("Apple") {
        // Apple's own chips count Mach ticks, at 24 MHz.
        let tick = if chip.starts_with("Apple") { (125, 3) } else { (1, 1) };
        Quirks { fills_without_event: false, tick, ..CONFORMING }
    } else if is("clvk") {
        Quirks { takes_null_buffers: false, counts_compute_units: false, ..CONFORMING }
    } else if is("Portable Computing Language") {
        Quirks {
            keeps_loads_across_barriers: false,
            smallest_group: 3,
            has_binaries_ready: false,
            ..CONFORMING
        }
    } else if is("rusticl") {
        let mesa = driver_version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        Quirks {
            reports_group_limit: mesa.is_some_and(|major| major >= 24),
            finishes_flushed_work: false,
            reports_local_memory: false,
            ..CONFORMING
        }
    } else if is("Oclgrind") {
        // A binary would lose the source lines that its reports quote.
        Quirks {
            fills_initialize: false,
            thread_safe: false,
            reloads_binaries: false,
            ..CONFORMING
        }
    } else {
        CONFORMING
    }
}

/// The `float` lanes in what a GPU's driver calls a compute unit.
///
/// `chip` is the plain device name, and `nvidia` the compute capability where there is one.
pub(super) fn gpu_lanes(vendor: &str, chip: &str, nvidia: Option<(u32, u32)>) -> u32 {
    let is = |name: &str| vendor.contains(name) || chip.contains(name);
    if let Some(capability) = nvidia {
        match capability {
            (..=2, _) => 32,
            (3, _) => 192,
            (6, 0) | (7, _) | (8, 0) => 64,
            _ => 128,
        }
    } else if is("NVIDIA") || is("Apple") {
        128
    } else if is("Advanced Micro Devices") || is("AMD") {
        // RDNA counts compute units in pairs, and from RDNA 3 each lane issues two operations.
        match chip.get(..5) {
            Some("gfx10") => 128,
            Some("gfx11" | "gfx12") => 256,
            _ => 64,
        }
    } else if is("QUALCOMM") || is("Adreno") {
        256
    } else if is("Intel") {
        if ["Data Center GPU Max", "Arc(TM) B", "Arc(TM) Pro B"].into_iter().any(is) {
            16
        } else {
            8
        }
    } else {
        16
    }
}

#[cfg(test)]
mod tests {
    use super::gpu_lanes;

    #[test]
    fn lanes_match_the_published_core_counts() {
        let amd = "Advanced Micro Devices, Inc.";
        let cards = [
            ("NVIDIA Corporation", "NVIDIA H100", Some((9, 0)), 132, 16_896),
            ("NVIDIA Corporation", "NVIDIA A100", Some((8, 0)), 108, 6_912),
            ("NVIDIA Corporation", "GeForce RTX 3090", Some((8, 6)), 82, 10_496),
            ("NVIDIA Corporation", "Tesla K40", Some((3, 5)), 15, 2_880),
            (amd, "gfx906", None, 60, 3_840),
            (amd, "gfx1030", None, 40, 5_120),
            ("Intel(R) Corporation", "Intel(R) Arc(TM) A770 Graphics", None, 512, 4_096),
            ("Apple", "Apple M1", None, 8, 1_024),
            ("QUALCOMM", "QUALCOMM Adreno(TM) 740", None, 6, 1_536),
        ];
        for (vendor, chip, capability, units, cores) in cards {
            assert_eq!(units * gpu_lanes(vendor, chip, capability), cores, "{chip}");
        }
    }
}
