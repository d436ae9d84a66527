//! The cache of compiled programs on disk.
//!
//! It is on by default, and disposable: any trouble with it only means that a program is built
//! from source. An entry is found by the source with all its includes, the options, the device,
//! the driver with its settings in the environment, and clinch's version.
//!
//! | Variable | Effect |
//! |---|---|
//! | `CLINCH_CACHE=0` | turns the cache off |
//! | `CLINCH_CACHE_DIR` | its folder, in place of `clinch` in the platform's cache folder |
//! | `CLINCH_CACHE_MIB` | its largest size, in place of 512 MiB; the entries used longest ago go first |

mod entry;
mod folder;
mod program;
pub(crate) mod store;

use std::path::PathBuf;

pub(crate) use entry::{Compiled, Key};
use folder::Folder;
pub(crate) use program::CachedProgram;

use crate::Result;
use crate::device::switch;
use crate::error::error;

/// Where the cache is, and how full.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CacheUsage {
    /// Its folder, which need not exist yet.
    pub folder: PathBuf,
    /// Why programs are not being cached, if they are not.
    pub disabled: Option<String>,
    /// The programs in it.
    pub entries: usize,
    /// Their size.
    pub bytes: u64,
    /// The size that it is kept under.
    pub limit: u64,
}

/// Looks at the cache. It needs no driver.
///
/// On PoCL a program of several kernels is stored only when it is dropped, or by this call.
pub fn usage() -> Result<CacheUsage> {
    program::store_waiting();
    let folder = Folder::locate()?;
    let files = folder.files().map_err(|cause| {
        error!(Io, "cannot read the cache folder `{}`: {cause}", folder.path.display())
    })?;
    let disabled = if is_wanted() {
        folder.check_private().err().filter(|_| folder.path.exists()).map(|cause| cause.to_string())
    } else {
        Some("CLINCH_CACHE turns it off".to_owned())
    };
    Ok(CacheUsage {
        disabled,
        entries: files.iter().filter(|file| file.is_entry).count(),
        bytes: files.iter().map(|file| file.bytes).sum(),
        limit: folder.limit,
        folder: folder.path,
    })
}

/// Removes every cached program, and nothing else in the folder.
pub fn clear() -> Result<()> {
    program::forget_waiting();
    let folder = Folder::locate()?;
    folder.shrink_to(0).map_err(|cause| {
        error!(Io, "cannot clear the cache folder `{}`: {cause}", folder.path.display())
    })
}

fn is_wanted() -> bool {
    switch("CLINCH_CACHE").unwrap_or(true)
}

/// The cache, when it is on and its folder is usable.
pub(crate) struct Cache(Folder);

impl Cache {
    pub fn open() -> Option<Self> {
        let folder = Folder::locate().ok().filter(|_| is_wanted())?;
        match folder.create().and_then(|()| folder.check_private()) {
            Ok(()) => Some(Self(folder)),
            Err(cause) => {
                tracing::debug!("the program cache is off: {cause}");
                None
            }
        }
    }

    /// The program that was stored under exactly this key, if it is intact.
    pub fn load(&self, key: &Key) -> Option<Compiled> {
        entry::decode(&self.0.read(&key.file_stem()).ok()?, key)
    }

    /// Makes way for a new entry in place of one that the driver refused.
    pub fn discard(&self, key: &Key) {
        if let Err(cause) = self.0.remove(&key.file_stem()) {
            tracing::debug!("a refused program stays in the cache: {cause}");
        }
    }

    /// Stores a text, which is loaded as the log of a program with no binary.
    pub fn store_text(&self, key: &Key, log: String) {
        let file = entry::encode(key, &Compiled { log, binary: Vec::new() });
        if let Err(cause) = self.0.write(&key.file_stem(), &file) {
            tracing::debug!("a device's macros were not cached: {cause}");
        }
    }
}
