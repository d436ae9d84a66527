//! Settings of one context on a device.

/// Settings for [`Device::with_options`](crate::Device::with_options).
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    pub(crate) check: Option<bool>,
    pub(crate) share_host_memory: Option<bool>,
    pub(crate) memory_limit: Option<u64>,
    pub(crate) pool_limit: Option<u64>,
}

impl DeviceOptions {
    /// The settings that [`Device::best`](crate::Device::best) uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns guard mode on or off, whatever `CLINCH_CHECK` says.
    ///
    /// In guard mode every program is checked, and each launch is waited for, so that it reports its
    /// own fault. A kernel that cannot be rewritten runs on copies of its buffers that have guard
    /// zones around them, unless it was loaded as checked.
    pub fn check(mut self, on: bool) -> Self {
        self.check = Some(on);
        self
    }

    /// Whether a [`Memory`](crate::Memory) is one array that both sides map, or two that are copied.
    ///
    /// The default shares on a CPU or an integrated GPU, and copies through pinned memory on a
    /// discrete GPU. `false` also sends large slices through pinned memory.
    pub fn share_host_memory(mut self, share: bool) -> Self {
        self.share_host_memory = Some(share);
        self
    }

    /// Refuses allocations that would take the bytes in use past `bytes`. The default is the
    /// device's memory.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Keeps at most `bytes` of dropped buffers for reuse. The default is a sixteenth of the
    /// memory limit; zero frees each buffer at once.
    pub fn pool_limit(mut self, bytes: u64) -> Self {
        self.pool_limit = Some(bytes);
        self
    }

    pub(crate) fn guards(&self) -> bool {
        self.check.unwrap_or_else(|| switch("CLINCH_CHECK").unwrap_or(false))
    }
}

/// Reads an environment variable that turns something on or off.
pub(crate) fn switch(name: &str) -> Option<bool> {
    let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
    Some(
        !["0", "false", "off", "no", "none"]
            .iter()
            .any(|off| value.trim().eq_ignore_ascii_case(off)),
    )
}
