//! What a device allows, once its driver's quirks are taken into account.

use opencl_sys as cl;

use super::DeviceInfo;

const CL_MEM_FORCE_HOST_MEMORY_INTEL: u64 = 1 << 20;

impl DeviceInfo {
    /// Whether it is OpenCL 1.2 or later. An older driver lacks functions that clinch calls.
    pub(super) fn is_new_enough(&self) -> bool {
        self.version_number() >= 120
    }

    pub(super) fn is_usable(&self) -> bool {
        self.is_ready && self.is_new_enough()
    }

    /// From a kernel's `CL_KERNEL_WORK_GROUP_SIZE`: the largest group that is certain to run, and
    /// the largest that is not certain to fail.
    pub(crate) fn group_limits(&self, reported: usize) -> (usize, usize) {
        let safe = reported.clamp(1, self.largest_group);
        (safe, if self.quirks.reports_group_limit { safe } else { self.largest_group })
    }

    /// The largest offset of a launch.
    pub(crate) fn largest_offset(&self) -> usize {
        if self.quirks.takes_far_offsets {
            return usize::MAX;
        }
        // A body that follows its tail starts less than one group further on.
        (i32::MAX as usize).saturating_sub(self.max_group_size())
    }

    /// The most bytes in one buffer.
    pub(crate) fn largest_buffer(&self) -> u64 {
        if self.quirks.allocates_past_stated_maximum {
            self.global_memory()
        } else {
            self.max_allocation()
        }
    }

    /// The flags, besides its access, of a buffer of this size.
    pub(crate) fn buffer_flags(&self, bytes: usize, in_host_memory: bool) -> u64 {
        let mut flags = 0;
        if in_host_memory {
            flags |= cl::CL_MEM_ALLOC_HOST_PTR;
            // Intel's discrete GPUs ignore the standard flag.
            if !self.has_unified_memory() && self.has_extension("cl_intel_mem_force_host_memory") {
                flags |= CL_MEM_FORCE_HOST_MEMORY_INTEL;
            }
        }
        match self.quirks.large_buffers {
            Some((flag, _)) if bytes as u64 > self.max_allocation() => flags | flag,
            _ => flags,
        }
    }

    /// An event's time, in nanoseconds.
    pub(crate) fn nanoseconds(&self, ticks: u64) -> i128 {
        let (numerator, denominator) = self.quirks.tick;
        i128::from(ticks) * i128::from(numerator) / i128::from(denominator)
    }
}
