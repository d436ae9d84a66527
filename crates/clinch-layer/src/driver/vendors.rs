//! The drivers that a loader would have opened, had the command not pointed it at the layer.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Settings;

const USUAL_FOLDER: &str = "/etc/OpenCL/vendors";

/// The names of their libraries, in the loader's order: programs choose platforms by number.
///
/// Loaders differ in their default folder (conda's has its own), in their variables and in their
/// order. No call tells these, but the strings in the loader's file do.
pub(crate) fn libraries(settings: &Settings, loader: Option<&Path>) -> Vec<OsString> {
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
        let mut files = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        if !is_ocl_icd && mentions("qsort") {
            files.sort();
        }
        libraries.extend(files.iter().filter_map(|file| library_in(file)));
    } else if is_vendor_file(&place) {
        libraries.extend(library_in(&usual.join(&place)).or_else(|| library_in(&place)));
    } else {
        libraries.push(place.into());
    }
    libraries.retain(|library| !library.is_empty());
    libraries
}

fn is_vendor_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "icd")
}

fn library_in(file: &Path) -> Option<OsString> {
    let text = fs::read(is_vendor_file(file).then_some(file)?).ok()?;
    Some(OsStr::from_bytes(text.split(|&byte| byte == b'\n').next()?).to_owned())
}
