//! Locks that outlive a panic in another thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No user code runs under clinch's locks, so a poisoned one still guards consistent state.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
