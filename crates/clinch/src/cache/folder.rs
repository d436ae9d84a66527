//! The cache's folder: private to the user, written atomically, and bounded.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::Result;
use crate::error::error;

const DEFAULT_MIB: u64 = 512;
const ENTRY: &str = "clinch-program";
/// A file that is being written, or whose writer died.
const PARTIAL: &str = "clinch-partial";

pub(super) struct Folder {
    pub path: PathBuf,
    pub limit: u64,
}

pub(super) struct CachedFile {
    path: PathBuf,
    used: SystemTime,
    pub bytes: u64,
    pub is_entry: bool,
}

/// Another process may have removed the file first.
fn remove(path: &PathBuf) -> io::Result<()> {
    fs::remove_file(path)
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

/// A cached binary is run as code, so nobody else may be able to put one there.
#[cfg(unix)]
fn check_owner(metadata: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` has no conditions.
    if metadata.uid() == unsafe { libc::geteuid() } && metadata.mode() & 0o022 == 0 {
        return Ok(());
    }
    Err(io::Error::other(
        "other users can write to it; make it yours alone with `chown` and `chmod 700`",
    ))
}

/// The folder lies in the user's profile, whose permissions it inherits.
#[cfg(not(unix))]
fn check_owner(_metadata: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

impl Folder {
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("CLINCH_CACHE_DIR").filter(|path| !path.is_empty());
        let usual = || Some(choose_native_strategy().ok()?.cache_dir().join("clinch"));
        let path = chosen.map(PathBuf::from).or_else(usual);
        let path = path.ok_or_else(|| {
            error!(Io, "there is no home folder to keep the cache in; set CLINCH_CACHE_DIR")
        })?;
        let mib = match std::env::var("CLINCH_CACHE_MIB").ok().filter(|mib| !mib.is_empty()) {
            Some(mib) => mib.trim().parse().map_err(|_| {
                error!(
                    Io,
                    "CLINCH_CACHE_MIB is `{mib}`, so the cache is off; set it to a whole number"
                )
            })?,
            None => DEFAULT_MIB,
        };
        Ok(Self { path, limit: mib.saturating_mul(1 << 20) })
    }

    pub fn create(&self) -> io::Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.path)
    }

    pub fn check_private(&self) -> io::Result<()> {
        check_owner(&fs::metadata(&self.path)?)
    }

    fn entry(&self, stem: &str) -> PathBuf {
        self.path.join(format!("{stem}.{ENTRY}"))
    }

    pub fn remove(&self, stem: &str) -> io::Result<()> {
        remove(&self.entry(stem))
    }

    pub fn read(&self, stem: &str) -> io::Result<Vec<u8>> {
        let path = self.entry(stem);
        let metadata = fs::symlink_metadata(&path)?;
        check_owner(&metadata)?;
        if !metadata.is_file() || metadata.len() > self.limit {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let (mut file, mut bytes) = (File::open(&path)?, Vec::new());
        file.read_to_end(&mut bytes)?;
        // The time only orders eviction, so a read-only cache still serves.
        let _ = OpenOptions::new()
            .append(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        Ok(bytes)
    }

    /// Readers see the old file or the new one, never a part: it is renamed into place.
    /// `tempfile` would do this too, but would add a sixth to a user's clean build.
    pub fn write(&self, stem: &str, bytes: &[u8]) -> io::Result<()> {
        static WRITES: AtomicU64 = AtomicU64::new(0);
        let room = self.limit.checked_sub(bytes.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        self.shrink_to(room)?;
        let writer = format!("{}-{}", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
        let partial = self.path.join(format!("{stem}-{writer}.{PARTIAL}"));
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let written = options.write(true).create_new(true).open(&partial)?.write_all(bytes);
        written
            .and_then(|()| fs::rename(&partial, self.entry(stem)))
            .inspect_err(|_| drop(remove(&partial)))
    }

    /// clinch's own files, the one used longest ago first.
    pub fn files(&self) -> io::Result<Vec<CachedFile>> {
        let listing = match fs::read_dir(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing?,
        };
        let describe = |item: fs::DirEntry| {
            let (path, metadata) =
                (item.path(), item.metadata().ok().filter(|metadata| !metadata.is_dir())?);
            let is_entry =
                path.extension().filter(|ending| *ending == ENTRY || *ending == PARTIAL)? == ENTRY;
            Some(CachedFile {
                used: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
                bytes: metadata.len(),
                is_entry,
                path,
            })
        };
        let mut files: Vec<CachedFile> = listing.flatten().filter_map(describe).collect();
        files.sort_by_key(|file| file.used);
        Ok(files)
    }

    pub fn shrink_to(&self, limit: u64) -> io::Result<()> {
        let files = self.files()?;
        let mut total: u64 = files.iter().map(|file| file.bytes).sum();
        for file in &files {
            if total > limit || limit == 0 {
                remove(&file.path)?;
                total -= file.bytes;
            }
        }
        Ok(())
    }
}
