//! The drivers that a loader would have opened, had the command not pointed it at the layer.

use std::ffi::{OsStr, OsString, c_int};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Settings;

const USUAL_FOLDER: &str = "/etc/OpenCL/vendors";

/// What a loader would list. Programs choose platforms by number.
pub(crate) struct Vendors {
    /// The names of the drivers' libraries, in the loader's order.
    pub libraries: Vec<OsString>,
    /// Whether a driver that is named twice is listed twice.
    pub keeps_repeats: bool,
    /// How it opens one. With `RTLD_NOW`, a driver that lacks a symbol is not listed.
    pub binding: c_int,
}

/// Loaders differ in their default folder (conda's has its own) and in their variables.
/// No call tells these, but the strings in the loader's file do.
pub(crate) fn find(settings: &Settings, loader: Option<&Path>) -> Vendors {
    let file = loader.and_then(|path| fs::read(path).ok()).unwrap_or_default();
    let strings = || file.split(|&byte| byte == 0).filter_map(|bytes| str::from_utf8(bytes).ok());
    let mentions = |name| strings().any(|string| string == name);
    let is_ocl_icd = mentions("OCL_ICD_PLATFORM_SORT");
    let is_folder = |string: &&str| {
        string.starts_with('/') && string.trim_end_matches('/').ends_with("/OpenCL/vendors")
    };
    let usual = std::env::var_os("OPENCL_VENDOR_PATH")
        .filter(|path| is_ocl_icd && !path.is_empty())
        .map_or_else(|| strings().find(is_folder).unwrap_or(USUAL_FOLDER).into(), PathBuf::from);

    let mut libraries = Vec::new();
    if let Some(list) = &settings.filenames
        && (!is_ocl_icd || mentions("OCL_ICD_FILENAMES"))
    {
        libraries.extend(std::env::split_paths(list).map(PathBuf::into_os_string));
    }
    let place = settings.vendors.as_ref().map_or(usual.clone(), PathBuf::from);
    if let Ok(entries) = fs::read_dir(&place) {
        // No loader sorts these by name.
        libraries.extend(entries.flatten().filter_map(|entry| library_in(&entry.path())));
    } else if is_vendor_file(&place) {
        libraries.extend(library_in(&usual.join(&place)).or_else(|| library_in(&place)));
    } else {
        libraries.push(place.into());
    }
    libraries.retain(|library| !library.is_empty());
    let binding = if is_ocl_icd { libc::RTLD_LAZY } else { libc::RTLD_NOW };
    Vendors { libraries, keeps_repeats: is_ocl_icd, binding }
}

fn is_vendor_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn library_in(file: &Path) -> Option<OsString> {
    let text = fs::read(is_vendor_file(file).then_some(file)?).ok()?;
    Some(OsStr::from_bytes(text.split(|&byte| byte == b'\n').next()?).to_owned())
}
