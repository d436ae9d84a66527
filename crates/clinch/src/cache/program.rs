//! Storing a built program, which can wait until the program is no longer needed.
//!
//! Asked for a binary, PoCL first compiles every kernel, used or not. For a file of many kernels
//! that takes several times as long as the build did.

use std::ops::Deref;
use std::sync::{Arc, Mutex, Weak};

use super::{Cache, Compiled, Key, entry};
use crate::Device;
use crate::driver::RawProgram;
use crate::sync::lock;

/// The programs that are to be stored when they are dropped.
static WAITING: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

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
        *lock(&self.0.unstored) = Some(Unstored { cache, key, log: log.to_owned(), used_on });
        if is_quick {
            return self.0.store();
        }
        let mut waiting = lock(&WAITING);
        waiting.retain(|program| program.strong_count() > 0);
        waiting.push(Arc::downgrade(&self.0));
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
        let Some(Unstored { cache: Cache(folder), key, log, used_on }) = self.take() else {
            return;
        };
        // PoCL makes the binary from a folder that a queued launch may be writing to.
        let context = used_on.as_ref().and_then(Device::open_context);
        if context.is_some_and(|context| context.finish_all().is_err()) {
            return;
        }
        let Some(binary) = self.raw.binary().ok().filter(|binary| !binary.is_empty()) else {
            return;
        };
        let file = entry::encode(&key, &Compiled { log, binary });
        if let Err(cause) = folder.write(&key.file_stem(), &file) {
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

fn take_waiting() -> Vec<Arc<Shared>> {
    let waiting = std::mem::take(&mut *lock(&WAITING));
    waiting.iter().filter_map(Weak::upgrade).collect()
}

pub(super) fn store_waiting() {
    take_waiting().iter().for_each(|program| program.store());
}

pub(super) fn forget_waiting() {
    take_waiting().iter().for_each(|program| drop(program.take()));
}
