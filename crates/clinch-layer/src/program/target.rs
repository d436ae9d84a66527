//! The device that a program was built for, and building the layer's own programs there.

use clinch_check::Limits;
use clinch_check::grids::GroupLimits;
use opencl_sys::*;

use super::store;
use crate::driver::{Handle, Owned};

/// A device in a context. The program's `cl_program` keeps both alive.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub context: Handle,
    pub device: Handle,
}

impl Target {
    pub fn is_cpu(self) -> bool {
        self.device.info::<u64>(CL_DEVICE_TYPE).is_some_and(|kind| kind & CL_DEVICE_TYPE_GPU == 0)
    }

    pub fn has(self, extension: &str) -> bool {
        self.device.text(CL_DEVICE_EXTENSIONS).split(' ').any(|name| name == extension)
    }

    /// The layer never chooses a group, so only the largest matter.
    pub fn groups(self) -> GroupLimits {
        let largest = self.device.info(CL_DEVICE_MAX_WORK_GROUP_SIZE).unwrap_or(1);
        let sides = self.device.list::<usize>(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        let largest_shape = std::array::from_fn(|side| sides.get(side).copied().unwrap_or(1));
        GroupLimits { smallest: 1, safe: largest, largest, largest_shape, cpu_cores: None }
    }

    pub fn limits(self) -> Limits {
        let device = self.device;
        Limits {
            local_memory: device.info(CL_DEVICE_LOCAL_MEM_SIZE).unwrap_or(u64::MAX),
            constant_size: device.info(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).unwrap_or(u64::MAX),
            constant_count: device.info(CL_DEVICE_MAX_CONSTANT_ARGS).unwrap_or(u32::MAX) as usize,
            parameter_size: device.info(CL_DEVICE_MAX_PARAMETER_SIZE).unwrap_or(usize::MAX),
            offset: usize::MAX,
            launch: u64::MAX,
            launch_end: u64::MAX,
            address_bits: device.info(CL_DEVICE_ADDRESS_BITS).unwrap_or(64),
            device: device.text(CL_DEVICE_NAME),
        }
    }

    /// The bytes that a launch's shadow may take.
    pub fn room_for_shadow(self) -> u64 {
        let size = |name| self.device.info::<u64>(name).unwrap_or(0);
        size(CL_DEVICE_MAX_MEM_ALLOC_SIZE).min(size(CL_DEVICE_GLOBAL_MEM_SIZE) / 4)
    }

    /// What decides how the device's compiler reads a text.
    pub fn identity(self) -> String {
        let platform = self.device.info::<Handle>(CL_DEVICE_PLATFORM).unwrap_or_default();
        let names = [CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS];
        platform.text(CL_PLATFORM_VERSION) + &names.map(|name| self.device.text(name)).join("\n")
    }

    /// Fails with the driver's log.
    pub fn compile(self, text: &str, options: &str) -> Result<Owned, String> {
        let failed = |status| format!("error {status}");
        let program = Owned::program_from_source(self.context, text).map_err(failed)?;
        match program.build(self.device, options) {
            Ok(()) => Ok(program),
            Err(status) => Err(program.build_log(self.device) + "\n" + &failed(status)),
        }
    }

    /// Has the compiler accept a [guard](clinch_syntax::Unit::guard), once.
    pub fn confirm(self, guard: &str, options: &str) -> Result<(), String> {
        let identity = self.identity();
        let key = ["guard", &identity, options, guard].map(str::as_bytes);
        if !guard.is_empty() && store::load(&key).is_none() {
            self.compile(&format!("{guard}kernel void nothing(global int* p) {{}}"), options)?;
            store::save(&key, vec![1]);
        }
        Ok(())
    }

    /// Compiles through the cache.
    pub fn build(self, text: &str, options: &str) -> Result<Owned, String> {
        let identity = self.identity();
        let key = ["twin", &identity, options, text].map(str::as_bytes);
        let cached = store::load(&key)
            .and_then(|binary| Owned::program_from_binary(self.context, self.device, &binary).ok())
            .filter(|program| program.build(self.device, options).is_ok());
        cached.map_or_else(
            || {
                let program = self.compile(text, options)?;
                program
                    .binary(self.device)
                    .into_iter()
                    .for_each(|binary| store::save(&key, binary));
                Ok(program)
            },
            Ok,
        )
    }
}
