//! What differs between drivers, in one table. `docs/drivers.md` says which rows were tried.

/// Where a driver departs from the specification, or needs more than it says.
#[derive(Debug)]
pub(crate) struct Quirks {
    /// Buffers may be larger than `CL_DEVICE_MAX_MEM_ALLOC_SIZE`.
    pub allocates_past_stated_maximum: bool,
    /// A buffer flag and a build option that buffers over 4 GiB need.
    pub large_buffers: Option<(u64, &'static str)>,
    /// `CL_KERNEL_LOCAL_MEM_SIZE` is the kernel's own `local` variables, exactly.
    pub reports_local_memory: bool,
    /// `CL_KERNEL_WORK_GROUP_SIZE` is a real limit, and not a lower figure that larger groups pass.
    pub reports_group_limit: bool,
    /// Mapping a buffer of a device with unified memory gives the memory itself.
    pub maps_without_copying: bool,
    /// `clFinish` waits for commands that were flushed before it, too.
    pub finishes_flushed_work: bool,
    /// A fill works beyond the first 2 GiB of a buffer. NVIDIA's can miss, or lose the device.
    pub fills_far: bool,
    /// A fill counts as initialising. Oclgrind's `--uninitialized` follows only whole writes.
    pub fills_initialize: bool,
    /// A launch's offset may be 2^31 or more. NVIDIA keeps it in an `int`.
    pub takes_far_offsets: bool,
    /// A program with a kernel of no parameters builds with argument info. NVIDIA's assembler fails.
    pub describes_empty_signatures: bool,
    /// A value that is loaded before a barrier is kept. PoCL 7 may load it again afterwards.
    pub keeps_loads_across_barriers: bool,
    /// Calls may come from several threads at once.
    pub thread_safe: bool,
    /// A program's binary can be loaded again and behaves as the source does.
    pub reloads_binaries: bool,
    /// The device query that gives the board's name, where the plain name is only a chip's.
    pub board_name_query: Option<u32>,
}

const CONFORMING: Quirks = Quirks {
    allocates_past_stated_maximum: false,
    large_buffers: None,
    reports_local_memory: true,
    reports_group_limit: true,
    maps_without_copying: true,
    finishes_flushed_work: true,
    fills_far: true,
    takes_far_offsets: true,
    fills_initialize: true,
    describes_empty_signatures: true,
    keeps_loads_across_barriers: true,
    thread_safe: true,
    reloads_binaries: true,
    board_name_query: None,
};

const CL_DEVICE_BOARD_NAME_AMD: u32 = 0x4038;
const CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL: u64 = 1 << 23;

/// Rows by a part of the platform's name.
const TABLE: &[(&str, Quirks)] = &[
    (
        "NVIDIA",
        Quirks {
            allocates_past_stated_maximum: true,
            describes_empty_signatures: false,
            fills_far: false,
            takes_far_offsets: false,
            reports_local_memory: false,
            reports_group_limit: false,
            ..CONFORMING
        },
    ),
    ("AMD", Quirks { board_name_query: Some(CL_DEVICE_BOARD_NAME_AMD), ..CONFORMING }),
    ("Intel(R) OpenCL Graphics", INTEL_GPU),
    ("Intel(R) OpenCL HD Graphics", INTEL_GPU),
    ("ARM", Quirks { maps_without_copying: false, ..CONFORMING }),
    ("Portable Computing Language", Quirks { keeps_loads_across_barriers: false, ..CONFORMING }),
    (
        "rusticl",
        Quirks {
            reports_group_limit: false,
            finishes_flushed_work: false,
            reports_local_memory: false,
            ..CONFORMING
        },
    ),
    // A binary would lose the source lines that its reports quote.
    (
        "Oclgrind",
        Quirks {
            fills_initialize: false,
            thread_safe: false,
            reloads_binaries: false,
            ..CONFORMING
        },
    ),
];

const INTEL_GPU: Quirks = Quirks {
    allocates_past_stated_maximum: true,
    large_buffers: Some((
        CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL,
        "-cl-intel-greater-than-4GB-buffer-required",
    )),
    ..CONFORMING
};

pub(super) fn quirks(platform: &str) -> &'static Quirks {
    TABLE.iter().find(|(name, _)| platform.contains(name)).map_or(&CONFORMING, |(_, quirks)| quirks)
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
        ];
        for (vendor, chip, capability, units, cores) in cards {
            assert_eq!(units * gpu_lanes(vendor, chip, capability), cores, "{chip}");
        }
    }
}
