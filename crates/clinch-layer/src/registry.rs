//! What the layer knows of the program's objects, for as long as the program holds them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::driver::Handle;
use crate::lock;

/// Objects of one kind by address, each with the references that the program holds. A driver's own
/// count is no use, since it includes the driver's references.
pub(crate) struct Registry<T>(Mutex<BTreeMap<usize, (usize, Arc<T>)>>);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn insert(&self, handle: Handle, state: T) -> Arc<T> {
        let state = Arc::new(state);
        // Dropping a state may call the driver, so it is done outside the lock.
        let stale = lock(&self.0).insert(handle.address(), (1, state.clone()));
        drop(stale);
        state
    }

    pub fn get(&self, handle: Handle) -> Option<Arc<T>> {
        self.at(handle.address())
    }

    pub fn at(&self, address: usize) -> Option<Arc<T>> {
        lock(&self.0).get(&address).map(|(_, state)| state.clone())
    }

    /// The position of the first of `words` that is an object's address.
    pub fn position(&self, mut words: impl Iterator<Item = usize>) -> Option<usize> {
        let objects = lock(&self.0);
        let span = *objects.first_key_value()?.0..=*objects.last_key_value()?.0;
        words.position(|word| span.contains(&word) && objects.contains_key(&word))
    }

    /// Whether the object is known.
    pub fn retain(&self, handle: Handle) -> bool {
        lock(&self.0).get_mut(&handle.address()).map(|(references, _)| *references += 1).is_some()
    }

    /// Gives the state if that was the last reference. Call it before the driver can reuse the address.
    pub fn release(&self, handle: Handle) -> Option<Arc<T>> {
        let mut objects = lock(&self.0);
        let (references, _) = objects.get_mut(&handle.address())?;
        *references -= 1;
        (*references == 0).then(|| objects.remove(&handle.address()))?.map(|(_, state)| state)
    }
}
