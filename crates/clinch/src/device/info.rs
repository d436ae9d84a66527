//! What a device is and what it allows.

use opencl_sys as cl;

use super::vendor::{self, Quirks};
use crate::driver::{DeviceId, DriverResult};

/// What a GPU of unknown size is taken to have.
const SMALL_GPU_LANES: f64 = 512.0;

/// The broad class of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's processor.
    Cpu,
    /// A graphics processor, discrete or integrated.
    Gpu,
    /// Anything else, such as an FPGA.
    Accelerator,
}

/// A device's name, memory, limits and features, as its driver reports them.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    name: String,
    vendor: String,
    platform: String,
    version: String,
    language_version: String,
    driver_version: String,
    extensions: Vec<String>,
    kind: DeviceKind,
    compute_units: u32,
    clock_mhz: u32,
    lanes: u32,
    global_memory: u64,
    max_allocation: u64,
    local_memory: u64,
    max_constant_size: u64,
    max_constant_args: u32,
    max_parameter_size: usize,
    max_group_size: usize,
    max_group_shape: [usize; 3],
    unified_memory: bool,
    images: bool,
    pub(crate) address_bits: u32,
    /// The alignment, in bytes, that every buffer starts at.
    pub(crate) buffer_alignment: usize,
    pub(crate) nvidia_capability: Option<(u32, u32)>,
    /// The plain device name, which says what a binary is for where `name` is a board's.
    pub(crate) chip: String,
    /// The largest group of any kernel. On AMD that is more than `max_group_size`.
    pub(super) largest_group: usize,
    /// Whether it is available and has a compiler.
    pub(super) is_ready: bool,
    pub(crate) quirks: Quirks,
}

macro_rules! getters {
    ($($(#[$doc:meta])* $field:ident: $(&$borrowed:ty)? $([$copied:ty])?;)*) => {
        $($(#[$doc])*
        $(pub fn $field(&self) -> &$borrowed { &self.$field })?
        $(pub fn $field(&self) -> $copied { self.$field })?)*
    };
}

impl DeviceInfo {
    getters! {
        /// The device's name, such as `NVIDIA H200`.
        name: &str;
        /// Who made the device.
        vendor: &str;
        /// The name of the driver that offers it, such as `NVIDIA CUDA`.
        platform: &str;
        /// The OpenCL version as the driver words it, such as `OpenCL 3.0 CUDA`.
        version: &str;
        /// The OpenCL C version as the driver words it, such as `OpenCL C 1.2`.
        language_version: &str;
        /// The driver's own version.
        driver_version: &str;
        /// The extensions' names.
        extensions: &[String];
        /// Whether it is a CPU or a GPU.
        kind: [DeviceKind];
        /// Cores or multiprocessors.
        compute_units: [u32];
        /// The highest clock rate, in MHz.
        clock_mhz: [u32];
        /// All its memory, in bytes.
        global_memory: [u64];
        /// The largest buffer that the driver promises, in bytes. Some allow more.
        max_allocation: [u64];
        /// The `local` memory of one work-group, in bytes.
        local_memory: [u64];
        /// The largest `constant` buffer, in bytes.
        max_constant_size: [u64];
        /// The most `constant` parameters of one kernel.
        max_constant_args: [u32];
        /// The most bytes of parameters of one kernel.
        max_parameter_size: [usize];
        /// The most work-items in a group. A kernel may allow fewer.
        max_group_size: [usize];
        /// The largest local size in each dimension.
        max_group_shape: [[usize; 3]];
    }

    /// Whether kernels can use `double`.
    pub fn has_fp64(&self) -> bool {
        self.has_extension("cl_khr_fp64") || self.has_extension("cl_amd_fp64")
    }

    /// Whether the driver advertises `half` arithmetic. Every device can load and store `half`.
    pub fn has_fp16(&self) -> bool {
        self.has_extension("cl_khr_fp16")
    }

    /// Whether kernels can use images.
    pub fn has_images(&self) -> bool {
        self.images
    }

    /// Whether the device works on the host's memory, as a CPU or an integrated GPU does.
    pub fn has_unified_memory(&self) -> bool {
        self.unified_memory
    }

    /// Whether the device has the extension of exactly this name.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension == name)
    }

    /// Peak `float` operations a second, estimated from compute units, lanes and clock rate.
    pub fn estimated_flops(&self) -> f64 {
        // Intel's CPU runtime says 0 MHz for a processor that it does not know; mobile GPUs 1 to 5.
        let clock_mhz = if self.clock_mhz < 50 { 1000 } else { self.clock_mhz };
        let mut lanes = f64::from(self.compute_units) * f64::from(self.lanes);
        if self.kind == DeviceKind::Gpu && !self.quirks.counts_compute_units {
            lanes = lanes.max(SMALL_GPU_LANES);
        }
        // A fused multiply-add counts as two.
        lanes * 2.0 * f64::from(clock_mhz) * 1e6
    }

    /// The OpenCL version as `__OPENCL_VERSION__` gives it, such as 120.
    pub(crate) fn version_number(&self) -> u32 {
        let number =
            self.version.split_whitespace().nth(1).and_then(|number| number.split_once('.'));
        number
            .and_then(|(major, minor)| {
                Some(
                    u32::from(major.parse::<u8>().ok()?) * 100
                        + u32::from(minor.parse::<u8>().ok()?) * 10,
                )
            })
            .unwrap_or(120)
    }

    pub(super) fn query(id: DeviceId, platform: &str) -> DriverResult<Self> {
        const CL_DEVICE_COMPUTE_CAPABILITY_NV: (u32, u32) = (0x4000, 0x4001);

        let chip = id.text(cl::CL_DEVICE_NAME)?;
        let driver_version = id.text(cl::CL_DRIVER_VERSION)?;
        let quirks = vendor::quirks(platform, &chip, &driver_version);
        let vendor = id.text(cl::CL_DEVICE_VENDOR)?;
        let extensions: Vec<String> =
            id.text(cl::CL_DEVICE_EXTENSIONS)?.split_whitespace().map(str::to_owned).collect();
        let kinds: u64 = id.value(cl::CL_DEVICE_TYPE)?;
        // Oclgrind claims to be every kind at once, and runs on the CPU.
        let kind = if kinds & cl::CL_DEVICE_TYPE_CPU != 0 {
            DeviceKind::Cpu
        } else if kinds & cl::CL_DEVICE_TYPE_GPU != 0 {
            DeviceKind::Gpu
        } else {
            DeviceKind::Accelerator
        };
        let nvidia_capability =
            if extensions.iter().any(|name| name == "cl_nv_device_attribute_query") {
                let (major, minor) = CL_DEVICE_COMPUTE_CAPABILITY_NV;
                id.value(major).ok().zip(id.value(minor).ok())
            } else {
                None
            };
        let lanes = match kind {
            DeviceKind::Gpu => vendor::gpu_lanes(&vendor, &chip, nvidia_capability),
            _ => id.value::<u32>(cl::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?.max(1),
        };
        let board = quirks
            .board_name_query
            .and_then(|query| id.text(query).ok())
            .filter(|name| !name.is_empty());
        let shape: Vec<usize> = id.list(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        let max_group_size = id.value::<usize>(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)?.max(1);
        let largest_group = quirks.largest_group_query.and_then(|query| id.value(query).ok());
        Ok(Self {
            name: board.unwrap_or_else(|| chip.clone()),
            chip,
            largest_group: max_group_size.max(largest_group.unwrap_or(0)),
            is_ready: id.value::<u32>(cl::CL_DEVICE_AVAILABLE)? != 0
                && id.value::<u32>(cl::CL_DEVICE_COMPILER_AVAILABLE)? != 0,
            vendor,
            platform: platform.to_owned(),
            version: id.text(cl::CL_DEVICE_VERSION)?,
            language_version: id.text(cl::CL_DEVICE_OPENCL_C_VERSION)?,
            driver_version,
            extensions,
            kind,
            compute_units: id.value(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?,
            clock_mhz: id.value(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY)?,
            lanes,
            global_memory: id.value(cl::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: id.value(cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_memory: id.value(cl::CL_DEVICE_LOCAL_MEM_SIZE)?,
            max_constant_size: id.value(cl::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            max_constant_args: id.value(cl::CL_DEVICE_MAX_CONSTANT_ARGS)?,
            max_parameter_size: id.value(cl::CL_DEVICE_MAX_PARAMETER_SIZE)?,
            max_group_size,
            max_group_shape: std::array::from_fn(|d| shape.get(d).map_or(1, |&size| size.max(1))),
            // The query is deprecated, so a newer driver may refuse it.
            unified_memory: kind == DeviceKind::Cpu
                || id
                    .value::<u32>(cl::CL_DEVICE_HOST_UNIFIED_MEMORY)
                    .is_ok_and(|unified| unified != 0),
            images: id.value::<u32>(cl::CL_DEVICE_IMAGE_SUPPORT)? != 0,
            address_bits: id.value(cl::CL_DEVICE_ADDRESS_BITS)?,
            buffer_alignment: id.value::<u32>(cl::CL_DEVICE_MEM_BASE_ADDR_ALIGN)? as usize / 8,
            nvidia_capability,
            quirks,
        })
    }
}
