//! The program's shared virtual memory.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use opencl_sys::CL_MEM_READ_ONLY;

use crate::driver::{Handle, Owned, Status};
use crate::lock;

struct Allocations {
    /// The size of each, by its address.
    sizes: BTreeMap<usize, usize>,
    /// The list for kernels and its context, until the next change.
    list: Option<(Handle, Arc<Owned>)>,
}

static ALLOCATIONS: Mutex<Allocations> =
    Mutex::new(Allocations { sizes: BTreeMap::new(), list: None });

/// `size` is `None` when it is freed.
pub(crate) fn changed(address: usize, size: Option<usize>) {
    let mut allocations = lock(&ALLOCATIONS);
    match size {
        Some(size) => allocations.sizes.insert(address, size),
        None => allocations.sizes.remove(&address),
    };
    allocations.list = None;
}

/// The allocation that a pointer is in, or just past.
pub(crate) fn around(address: usize) -> Option<Range<usize>> {
    let (&start, &size) = lock(&ALLOCATIONS).sizes.range(..=address).next_back()?;
    (address <= start + size).then_some(start..start + size)
}

/// The buffer for [`Hidden::Allocations`](clinch_syntax::checked::Hidden::Allocations).
pub(crate) fn list(context: Handle) -> Result<Option<Arc<Owned>>, Status> {
    let mut allocations = lock(&ALLOCATIONS);
    if allocations.sizes.is_empty() {
        return Ok(None);
    }
    if allocations.list.as_ref().is_none_or(|(theirs, _)| *theirs != context) {
        let pairs = allocations.sizes.iter().flat_map(|(&address, &size)| [address, size]);
        let words = [allocations.sizes.len()].into_iter().chain(pairs);
        let bytes = Vec::from_iter(words.flat_map(|word| (word as u64).to_ne_bytes()));
        allocations.list =
            Some((context, Arc::new(Owned::buffer(context, CL_MEM_READ_ONLY, &bytes)?)));
    }
    Ok(allocations.list.as_ref().map(|(_, buffer)| buffer.clone()))
}
