//! A file that is replaced whole, or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

pub struct Target {
    /// As the user wrote it.
    shown: PathBuf,
    /// With links followed, so that a link's file is replaced and not the link.
    pub path: PathBuf,
}

/// The new contents, complete and beside the file. Dropping it removes them.
pub struct Draft<'a>(&'a Target, NamedTempFile);

impl Target {
    /// Makes sure that `path` can be written and is none of `sources`, and leaves nothing behind.
    pub fn new(path: &Path, sources: &[PathBuf]) -> Result<Self> {
        let resolved = resolve(path).map_err(|error| failure(path, &error))?;
        if sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == resolved))
        {
            return Err(failure(path, &io::Error::other("it is the kernel's source")));
        }
        let target = Self { shown: path.to_owned(), path: resolved };
        target.draft(|_| Ok(()))?;
        Ok(target)
    }

    pub fn draft(&self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<Draft<'_>> {
        let written = || {
            let folder = self.path.parent().unwrap_or(&self.path);
            // Unlike a temporary file's, its permissions should be those of any new file.
            let mut file = tempfile::Builder::new()
                .prefix(".clinch-")
                .make_in(folder, |path| File::create_new(path))?;
            if let Ok(old) = fs::metadata(&self.path) {
                file.as_file().set_permissions(old.permissions())?;
            }
            write(file.as_file_mut())?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        let file = written().map_err(|error| failure(&self.shown, &error))?;
        Ok(Draft(self, file))
    }
}

impl Draft<'_> {
    pub fn commit(self) -> Result {
        let Self(target, file) = self;
        let persisted = file.persist(&target.path);
        persisted.map(drop).map_err(|failed| failure(&target.shown, &failed.error))
    }
}

fn failure(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format_args!("cannot write `{}`: {error}", path.display()))
}

fn resolve(path: &Path) -> io::Result<PathBuf> {
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    let refuse = |reason| Err(io::Error::other(reason));
    match (fs::metadata(path), path.file_name()) {
        (Ok(old), _) if old.is_dir() => refuse("it is a folder"),
        (Ok(old), _) if !old.is_file() => refuse("it is not a regular file"),
        (Ok(old), _) if old.permissions().readonly() => refuse("it is read-only"),
        (Ok(_), _) => path.canonicalize(),
        (Err(error), _) if error.kind() != io::ErrorKind::NotFound => Err(error),
        (_, Some(name)) if !names_folder => {
            let folder = Path::new(".").join(path).with_file_name("");
            match (folder.canonicalize(), fs::read_link(path)) {
                (Ok(folder), Ok(link)) => resolve(&folder.join(link)),
                (Ok(folder), Err(_)) => Ok(folder.join(name)),
                (Err(_), _) => refuse("its folder does not exist"),
            }
        }
        _ => refuse("it names no file"),
    }
}
