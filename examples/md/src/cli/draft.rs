//! Replaces a file only when its new contents are whole.

use std::fs::{self, File};
use std::io::{ErrorKind, Result};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A new file beside the one that it will replace. Dropping it leaves the old one as it was.
pub struct Draft {
    pub file: File,
    /// From where to where. `None` for a pipe or a device, which is written to directly.
    rename: Option<(TempPath, PathBuf)>,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        // A rename would succeed even on a file that is write-protected.
        let old = match File::options().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => return Ok(Self { file, rename: None }),
            Ok(file) => Some(file.metadata()?),
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = resolve(path)?;
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".clinch-md-")
            .make_in(target.with_file_name(""), |path| File::create_new(path))?
            .into_parts();
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { file, rename: Some((temporary, target)) })
    }

    /// Puts it in the old file's place, where it can still be written to.
    pub fn commit(self) -> Result<File> {
        if let Some((temporary, target)) = self.rename {
            self.file.sync_all()?;
            temporary.persist(target)?;
        }
        Ok(self.file)
    }
}

/// Whether `path` leads to a pipe or a device.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|old| !old.is_file() && !old.is_dir())
}

/// The one name of the file that `path` leads to. Only its folder has to exist.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let missing = match path.canonicalize() {
        Err(error) if error.kind() == ErrorKind::NotFound => error,
        found => return found,
    };
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !names_folder).ok_or(missing)?;
    let folder = Path::new(".").join(path).with_file_name("").canonicalize()?;
    match fs::read_link(path) {
        Ok(link) => resolve(&folder.join(link)),
        Err(_) => Ok(folder.join(name)),
    }
}
