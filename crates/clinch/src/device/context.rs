//! Everything that exists once a device is in use.

use std::sync::Arc;

use super::discover::Adapter;
use super::extensions::Extensions;
use super::{DeviceInfo, DeviceOptions};
use crate::Result;
use crate::driver::RawContext;
use crate::error::error;
use crate::queue::{QueueState, Schedule};

/// A driver context with its default queue, its ordering and what higher layers keep on it.
pub(crate) struct Context {
    pub info: &'static DeviceInfo,
    pub guards: bool,
    pub shares_host_memory: bool,
    pub memory_limit: u64,
    pub pool_limit: u64,
    pub schedule: Schedule,
    pub extensions: Extensions,
    pub default_state: Arc<QueueState>,
    pub raw: RawContext,
}

impl Context {
    pub(super) fn open(
        adapter: &'static Adapter,
        raw: RawContext,
        options: &DeviceOptions,
    ) -> Result<Self> {
        let info = &adapter.info;
        if !info.is_new_enough() {
            return Err(error!(
                Unsupported,
                "its driver offers {}, but clinch needs OpenCL 1.2; update the driver, or choose another device",
                info.version()
            ));
        }
        let memory_limit = options.memory_limit.unwrap_or(info.global_memory());
        tracing::debug!(device = info.name(), "opening a context");
        let schedule = Schedule::new(info)?;
        Ok(Self {
            info,
            guards: options.guards(),
            shares_host_memory: options.share_host_memory.unwrap_or(info.has_unified_memory()),
            memory_limit,
            pool_limit: options.pool_limit.unwrap_or(memory_limit / 16),
            default_state: QueueState::new(&raw, info, 0, schedule.is_traced(), false)?,
            schedule,
            extensions: Extensions::default(),
            raw,
        })
    }

    fn drain(&self) {
        if let Err(error) = self.finish(&self.default_state) {
            tracing::warn!("{error}");
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // A driver that is still compiling or running a kernel when the process exits may crash.
        self.drain();
        // Queued kernels may have needed these, and dropping them may queue more.
        if self.extensions.clear() | self.schedule.faults.close() {
            self.drain();
        }
    }
}
