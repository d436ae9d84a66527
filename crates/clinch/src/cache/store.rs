//! The cache, for the layer of `clinch sanitize`, which talks to drivers by itself.

use std::path::PathBuf;

use super::{Cache, Compiled, Key, entry};

/// Bytes under keys of several parts.
pub struct Store(Cache);

impl Store {
    /// The user's cache, or if that is off, one in the folder `spare`.
    pub fn open(spare: PathBuf) -> Self {
        Self(Cache::open().unwrap_or_else(|| {
            let folder = super::Folder { path: spare, limit: u64::MAX };
            let _ = folder.create();
            Cache(folder)
        }))
    }

    /// The bytes that were saved under exactly this key.
    pub fn load(&self, key: &[&[u8]]) -> Option<Vec<u8>> {
        Some(self.0.load(&Key::of_parts(key))?.binary)
    }

    /// A failure only means that `load` will not find them.
    pub fn save(&self, key: &[&[u8]], bytes: Vec<u8>) {
        let key = Key::of_parts(key);
        let file = entry::encode(&key, &Compiled { log: String::new(), binary: bytes });
        let _ = self.0.0.write(&key.file_stem(), &file);
    }
}
