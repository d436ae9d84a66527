//! Storing a built program, which can wait until the program is no longer needed.
//!
//! Asked for a binary, PoCL first compiles every kernel, used or not. For a file of many kernels
//! that takes several times as long as the build did. PoCL 3.1 also aborts if one of them is running
//! meanwhile, even from another copy of the program. So only the last copy is stored, when it is idle.

use std::ops::Deref;
use std::sync::{Arc, Mutex, Weak};

use super::{Cache, Compiled, Key, entry};
use crate::Device;
use crate::driver::RawProgram;
use crate::sync::lock;

/// The programs that are still to be stored, by their entries' names. It is locked while one is, so
/// that no new copy starts to run.
static WAITING: Mutex<Vec<(String, Weak<Shared>)>> = Mutex::new(Vec::new());

/// A built program, which may still have to be stored.
pub(crate) struct CachedProgram(Arc<Shared>);

struct Shared {
    raw: RawProgram,
    unstored: Mutex<Option<Unstored>>,
}

struct Unstored {
    cache: Cache,
    key: Key,
    log: String,
    /// The device, if the program may have been launched by the time it is stored.
    used_on: Option<Device>,
}

impl CachedProgram {
    /// A program that came from the cache, or is not for it.
    pub fn new(raw: RawProgram) -> Self {
        Self(Arc::new(Shared { raw, unstored: Mutex::new(None) }))
    }

    /// Stores it now, or when it is dropped if that would be slow.
    pub fn store(&self, cache: Cache, key: Key, log: &str, device: &Device, kernels: usize) {
        let is_quick = device.info().quirks.has_binaries_ready || kernels <= 1;
        let used_on = (!is_quick).then(|| device.clone());
        let name = key.file_stem();
        *lock(&self.0.unstored) = Some(Unstored { cache, key, log: log.to_owned(), used_on });
        if is_quick {
            return self.0.store();
        }
        lock(&WAITING).push((name, Arc::downgrade(&self.0)));
    }
}

impl Deref for CachedProgram {
    type Target = RawProgram;

    fn deref(&self) -> &RawProgram {
        &self.0.raw
    }
}

impl Shared {
    fn take(&self) -> Option<Unstored> {
        lock(&self.unstored).take()
    }

    fn store(&self) {
        let Some(Unstored { cache, key, log, used_on }) = self.take() else { return };
        let context = used_on.as_ref().and_then(Device::open_context);
        let is_idle = context.is_none_or(|context| context.finish_all().is_ok());
        let (name, mut waiting) = (key.file_stem(), lock(&WAITING));
        waiting.retain(|(_, program)| !std::ptr::eq(program.as_ptr(), self));
        let is_last = waiting.iter().all(|(other, _)| *other != name);
        if !is_idle || !is_last || cache.load(&key).is_some() {
            return;
        }
        let Some(binary) = self.raw.binary().ok().filter(|binary| !binary.is_empty()) else {
            return;
        };
        let file = entry::encode(&key, &Compiled { log, binary });
        if let Err(cause) = cache.0.write(&name, &file) {
            tracing::debug!("a program was not cached: {cause}");
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.store();
        }
    }
}

pub(super) fn store_waiting() {
    let waiting = lock(&WAITING).clone();
    waiting.iter().filter_map(|(_, program)| program.upgrade()).for_each(|program| program.store());
}

pub(super) fn forget_waiting() {
    let waiting = std::mem::take(&mut *lock(&WAITING));
    for program in waiting.iter().filter_map(|(_, program)| program.upgrade()) {
        drop(program.take());
    }
}
