//! Which bytes of a buffer have been written, for the `uninitialized` check.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::driver::{Handle, Owned, Status};

/// A buffer that was made with no data.
pub(super) struct Filled {
    bytes: usize,
    /// What the host has filled and `map` does not show yet: the end of each range, by its start.
    fresh: BTreeMap<usize, usize>,
    /// A byte for each of the buffer's, which kernels test and set.
    map: Option<Arc<Owned>>,
}

impl Filled {
    pub fn nothing(bytes: usize) -> Self {
        Self { bytes, fresh: BTreeMap::new(), map: None }
    }

    /// Whether that is known to complete the buffer.
    pub fn add(&mut self, Range { mut start, mut end }: Range<usize>) -> bool {
        while let Some((&first, &last)) = self.fresh.range(..=end).next_back()
            && last >= start
        {
            self.fresh.remove(&first);
            (start, end) = (start.min(first), end.max(last));
        }
        self.fresh.insert(start, end);
        start == 0 && end >= self.bytes
    }

    /// The map, up to date for a launch on any queue.
    pub fn map(&mut self, context: Handle, device: Handle) -> Result<Arc<Owned>, Status> {
        let blank = self.map.is_none().then_some((0, 0..self.bytes));
        let map = match &self.map {
            Some(map) => map.clone(),
            None => Arc::new(Owned::blank_buffer(context, self.bytes)?),
        };
        let filled = self.fresh.iter().map(|(&start, &end)| (1, start..end.min(self.bytes)));
        map.fill_now(context, device, blank.into_iter().chain(filled))?;
        self.fresh.clear();
        Ok(self.map.insert(map).clone())
    }
}
