//! Writing out the layer that the command carries, and pointing OpenCL's loaders at it.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use clinch_layer::{Session, Settings};
use tempfile::TempDir;

use crate::failure::{Failure, Result};
use crate::usage::Sanitize;

/// `cargo install` installs no libraries.
static LIBRARY: &[u8] = clinch_macros::include_cdylib!(clinch_layer);
const LIBRARY_NAME: &str = "libclinch_layer.so";

/// The layer and its session, in a private folder that lasts for one run.
pub struct Layer {
    pub session: Session,
    folder: TempDir,
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

impl Layer {
    pub fn new(request: &Sanitize) -> Result<Self> {
        if LIBRARY.is_empty() {
            return Err(Failure::new(
                "this `clinch` was built without its layer; build it with `cargo install`, for a \
                 target that has shared libraries",
            ));
        }
        let settings = Settings {
            checks: request.checks.to_string(),
            kernels: request.kernels.clone(),
            vendors: variable("OCL_ICD_VENDORS"),
            filenames: variable("OCL_ICD_FILENAMES"),
        };
        Self::write(&env::temp_dir(), &settings).or_else(|error| {
            let cache = clinch::cache::usage().ok().map(|usage| usage.folder);
            let beside = cache.as_deref().and_then(Path::parent);
            beside.and_then(|parent| Self::write(parent, &settings).ok()).ok_or_else(|| {
                Failure::new(format_args!(
                    "cannot put the layer in {:?}: {error}; point TMPDIR at a folder that you can \
                     write to and run programs from",
                    env::temp_dir()
                ))
            })
        })
    }

    fn write(parent: &Path, settings: &Settings) -> io::Result<Self> {
        let folder = TempDir::with_prefix_in("clinch-sanitize-", std::path::absolute(parent)?)?;
        if forbids_programs(folder.path()) {
            return Err(io::Error::other("it is mounted `noexec`"));
        }
        let library = folder.path().join(LIBRARY_NAME);
        fs::write(&library, LIBRARY)?;
        fs::write(folder.path().join("clinch.icd"), library.as_os_str().as_bytes())?;
        Ok(Self { session: Session::create(folder.path(), settings)?, folder })
    }

    /// Makes the layer the only driver of `command` and its children.
    pub fn intercept(&self, command: &mut Command) {
        // The CUDA toolkit's loader needs the final slash.
        command.env("OCL_ICD_VENDORS", self.folder.path().join("")).env_remove("OCL_ICD_FILENAMES");
        let mut layers = self.folder.path().join(LIBRARY_NAME).into_os_string();
        layers.extend(variable("OPENCL_LAYERS").into_iter().flat_map(|rest| [":".into(), rest]));
        command.env("OPENCL_LAYERS", layers);
    }
}

fn forbids_programs(folder: &Path) -> bool {
    let Ok(path) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    // SAFETY: the struct is plain numbers, and the path ends in a zero.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::statvfs(path.as_ptr(), &mut mount) == 0 && mount.f_flag & libc::ST_NOEXEC != 0
    }
}
