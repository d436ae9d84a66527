//! Counting a device's memory, and keeping dropped buffers for reuse.

use std::collections::VecDeque;
use std::sync::Mutex;

use crate::device::Context;
use crate::driver::Mem;
use crate::error::error;
use crate::queue::Order;
use crate::sync::lock;
use crate::text::Bytes;
use crate::{Device, Error, ErrorKind, Result};

/// Bounds the search for a match, and the driver objects that are held.
const MOST_IDLE_BLOCKS: usize = 64;

/// The bytes that one device's buffers and images take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemoryUsage {
    /// Held by live buffers and images.
    pub in_use: u64,
    /// The most that was ever in use at once.
    pub peak: u64,
    /// Held by dropped buffers that are kept for reuse.
    pub pooled: u64,
}

/// One driver memory object. Its order goes with it, so a reuse waits for the earlier work.
pub(crate) struct Block {
    pub mem: Mem,
    pub order: Order,
    pub bytes: usize,
    flags: u64,
    /// Whether it has been in use before, so that the driver has really allocated it.
    pub is_recycled: bool,
}

impl Block {
    pub fn new(mem: Mem, bytes: usize, flags: u64) -> Self {
        Self { mem, order: Order::default(), bytes, flags, is_recycled: false }
    }
}

pub(crate) struct Pool {
    memory_limit: u64,
    idle_limit: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    usage: MemoryUsage,
    /// Oldest first.
    idle: VecDeque<Block>,
}

impl State {
    fn evict_down_to(&mut self, bytes: u64, blocks: usize) {
        while self.usage.pooled > bytes || self.idle.len() > blocks {
            let Some(block) = self.idle.pop_front() else {
                return;
            };
            self.usage.pooled -= block.bytes as u64;
        }
    }
}

impl Pool {
    pub fn usage(&self) -> MemoryUsage {
        lock(&self.state).usage
    }

    pub fn release(&self) {
        lock(&self.state).evict_down_to(0, 0);
    }

    /// Counts `bytes` as in use, and gives an idle block of that size and these flags if there is one.
    pub fn charge(&self, bytes: usize, flags: Option<u64>) -> Result<Option<Block>> {
        let mut state = lock(&self.state);
        let Some(in_use) = state
            .usage
            .in_use
            .checked_add(bytes as u64)
            .filter(|&total| total <= self.memory_limit)
        else {
            state.evict_down_to(0, 0);
            return Err(error!(OutOfMemory, "that would pass the limit"));
        };
        let place =
            state.idle.iter().rposition(|block| block.bytes == bytes && Some(block.flags) == flags);
        let block = place.and_then(|place| state.idle.remove(place));
        state.usage.pooled -= block.as_ref().map_or(0, |block| block.bytes as u64);
        state.usage.in_use = in_use;
        state.usage.peak = state.usage.peak.max(in_use);
        state.evict_down_to(self.memory_limit - in_use, MOST_IDLE_BLOCKS);
        Ok(block)
    }

    /// Undoes a charge, and keeps `block` if it fits the bound.
    pub fn discharge(&self, bytes: usize, block: Option<Block>) {
        let mut state = lock(&self.state);
        state.usage.in_use -= bytes as u64;
        if let Some(block) = block.filter(|block| block.bytes as u64 <= self.idle_limit) {
            block.order.taint.clear();
            state.usage.pooled += block.bytes as u64;
            state.idle.push_back(Block { is_recycled: true, ..block });
            state.evict_down_to(self.idle_limit, MOST_IDLE_BLOCKS);
        }
    }
}

impl Device {
    /// The bytes that its buffers and images take.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.open_context().map_or_else(MemoryUsage::default, |context| context.pool().usage())
    }

    /// Gives the dropped buffers that are kept for reuse back to the driver.
    pub fn release_pool(&self) {
        if let Some(context) = self.open_context() {
            context.pool().release();
        }
    }

    /// Runs `attempt`, and once more without the pool and the algorithms' scratch if the memory
    /// was full.
    pub(crate) fn allocating<R>(&self, bytes: usize, attempt: impl Fn() -> Result<R>) -> Result<R> {
        let context = self.context()?;
        context.check_alive()?;
        let is_full = |error: &Error| error.kind() == ErrorKind::OutOfMemory;
        let result = match attempt() {
            Err(error)
                if is_full(&error)
                    && (self.release_attached_memory() || error.status().is_some()) =>
            {
                context.pool().release();
                // The driver frees a dropped buffer only when the commands on it have run.
                context.finish_all().and_then(|()| attempt())
            }
            result => result,
        };
        result.map_err(|error| {
            if is_full(&error) { context.refuse_allocation(bytes as u128, error) } else { error }
        })
    }
}

impl Context {
    pub fn pool(&self) -> &Pool {
        self.extensions.get_or_init(|| Pool {
            memory_limit: self.memory_limit,
            idle_limit: self.pool_limit,
            state: Mutex::default(),
        })
    }

    #[cold]
    pub fn refuse_allocation(&self, bytes: u128, cause: Error) -> Error {
        let message = format!(
            "cannot allocate {} on {}: {cause}. In use: {}; the limit: {}",
            Bytes(bytes),
            self.info.name(),
            Bytes(self.pool().usage().in_use.into()),
            Bytes(self.memory_limit.into()),
        );
        Error::new(ErrorKind::OutOfMemory, message)
            .with_status(cause.status())
            .with_fix(clinch_check::Fix::FreeMemory)
    }
}
