//! What the front end is given besides the main file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::device::DeviceMacros;
use crate::limits;

/// The settings that decide what a source file means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-D` macros as name and value, in order. A later one replaces an earlier one.
    pub defines: Vec<(String, String)>,
    /// `-I` folders, in order.
    pub include_dirs: Vec<PathBuf>,
    /// The language version as 120, 200 or 300. `None` is 1.2.
    pub standard: Option<u32>,
    /// Contracts given from outside the source, as kernel name and contract text.
    pub contracts: Vec<(String, String)>,
    /// One device's macros, in place of the fixed set that bindings are generated with.
    pub device: Option<DeviceMacros>,
    /// Whether the compiler is given `-cl-single-precision-constant`.
    pub single_precision_constants: bool,
    /// Whether to read even the functions of included files that nothing calls.
    pub reads_every_body: bool,
    /// Whether another program launches the kernels. It passes each pointer as it is written, so no
    /// struct behind one is a bundle, and clinch need not know what it points to.
    pub is_foreign: bool,
}

impl Options {
    /// Whether a literal with no suffix is a `double`.
    pub(crate) fn has_double_constants(&self) -> bool {
        !self.single_precision_constants
            && self.device.as_ref().is_none_or(|device| device.has_double)
    }
}

/// Where source files come from: the disk, or the copies embedded in a program.
pub trait Files {
    /// Returns a file's bytes. `path` is the main file's, or an include joined to a folder.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// Reads files from the disk, with relative paths starting at `root`.
#[derive(Clone, Debug, Default)]
pub struct DiskFiles {
    /// The folder that relative paths start at. Empty for the working directory.
    pub root: PathBuf,
}

impl Files for DiskFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = self.root.join(path);
        // Opening a FIFO blocks, and a device may never end.
        let kind = path.metadata()?.file_type();
        if kind.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        if !kind.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        // One byte more than the limit is enough to have it refused.
        let mut bytes = Vec::new();
        let most = limits::SOURCE_BYTES as u64 + 1;
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
