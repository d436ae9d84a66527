//! A queue that times its kernels alone. Marks would add the cost of launching to each.

use std::time::{Duration, Instant};

use opencl_sys::{CL_PROFILING_COMMAND_END, CL_PROFILING_COMMAND_START};

use super::Queue;
use crate::sync::lock;
use crate::{Device, Result};

impl Queue {
    pub(crate) fn timed(device: &Device) -> Result<Self> {
        Self::open(device, true)
    }

    /// Waits for the kernels that `launch` puts on this timed queue, and gives how long they ran.
    pub(crate) fn time(&self, launch: impl FnOnce() -> Result<()>) -> Result<Duration> {
        self.finish()?;
        let start = Instant::now();
        let done = launch().and_then(|()| self.finish());
        let on_host = start.elapsed();
        let kept = self.borrowed()?.state.kernels.as_ref();
        let kernels = kept.map(|kernels| std::mem::take(&mut *lock(kernels))).unwrap_or_default();
        done?;
        let mut ticks = 0;
        for kernel in kernels {
            let end = kernel.event.time(CL_PROFILING_COMMAND_END)?;
            // Early releases of rusticl answer with the same small number for every command.
            if end <= 3 {
                return Ok(on_host);
            }
            ticks += end.saturating_sub(kernel.event.time(CL_PROFILING_COMMAND_START)?);
        }
        let nanoseconds = self.device.info().nanoseconds(ticks);
        Ok(Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX)))
    }
}
