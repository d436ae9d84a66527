//! Finding the OpenCL library when it is first needed.

use std::ffi::OsString;
use std::sync::OnceLock;

use libloading::Library;

use super::table::Api;
use crate::error::{Result, error};

const NAMES: &[&str] = if cfg!(windows) {
    &["OpenCL.dll"]
} else if cfg!(target_os = "macos") {
    &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"]
} else {
    &["libOpenCL.so.1", "libOpenCL.so"]
};

/// The OpenCL library, which stays loaded until the process ends.
pub(crate) struct Loaded {
    pub api: Api,
    /// The name that it was found under.
    pub name: String,
    _library: Library,
}

pub(crate) fn library() -> Result<&'static Loaded> {
    static LOADED: OnceLock<Result<Loaded>> = OnceLock::new();
    LOADED.get_or_init(find).as_ref().map_err(Clone::clone)
}

fn find() -> Result<Loaded> {
    if let Some(path) = std::env::var_os("CLINCH_OPENCL_LIBRARY").filter(|path| !path.is_empty()) {
        return open(path).map_err(|reason| {
            error!(
                NoDriver,
                "cannot load the OpenCL library that CLINCH_OPENCL_LIBRARY names: {reason}\n\
                 Correct or unset the variable. {}",
                install_advice()
            )
        });
    }
    // `oclgrind ./app` preloads its own library, and opening the loader beside it crashes.
    #[cfg(unix)]
    if let Ok(loaded) =
        adopt(libloading::os::unix::Library::this().into(), "the process's own symbols")
    {
        return Ok(loaded);
    }
    let mut reasons = Vec::new();
    for name in NAMES {
        match open(name.into()) {
            Ok(loaded) => return Ok(loaded),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(error!(
        NoDriver,
        "no OpenCL library is installed ({})\n{}",
        reasons.join("; "),
        install_advice()
    ))
}

fn open(name: OsString) -> Result<Loaded, String> {
    let shown = name.to_string_lossy().into_owned();
    // SAFETY: loading runs the library's initialisers; this is the system's or the user's driver.
    match unsafe { Library::new(&name) } {
        Ok(library) => adopt(library, &shown),
        Err(failure) => Err(match std::error::Error::source(&failure) {
            Some(cause) if cause.to_string().contains(&shown) => cause.to_string(),
            Some(cause) => format!("{shown}: {cause}"),
            None => format!("{shown}: {failure}"),
        }),
    }
}

fn adopt(library: Library, name: &str) -> Result<Loaded, String> {
    // SAFETY: a library that exports OpenCL's names is OpenCL, and `Loaded` keeps it loaded.
    match unsafe { Api::resolve(&library) } {
        Ok(api) => Ok(Loaded { api, name: name.to_owned(), _library: library }),
        Err(function) => Err(format!("{name} lacks {function}, so it is not OpenCL 1.2 or later")),
    }
}

/// What to install on this system to get a device.
pub(crate) fn install_advice() -> String {
    if cfg!(windows) {
        return "Install the graphics driver from NVIDIA, AMD or Intel, which includes OpenCL. \
                Without a GPU, install Intel's CPU Runtime for OpenCL Applications."
            .to_owned();
    }
    if cfg!(target_os = "macos") {
        return "macOS includes OpenCL, but not in a virtual machine. There, run `brew install pocl` \
                and point CLINCH_OPENCL_LIBRARY at Homebrew's libOpenCL.dylib."
            .to_owned();
    }
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let family: String = release.lines().filter(|line| line.starts_with("ID")).collect();
    let commands = [
        ("debian", "apt install ocl-icd-libopencl1 pocl-opencl-icd"),
        ("ubuntu", "apt install ocl-icd-libopencl1 pocl-opencl-icd"),
        ("fedora", "dnf install ocl-icd pocl"),
        ("arch", "pacman -S ocl-icd pocl"),
        ("suse", "zypper install libOpenCL1 pocl"),
        ("alpine", "apk add opencl-icd-loader pocl"),
    ];
    let cpu = match commands.iter().find(|(id, _)| family.contains(id)) {
        Some((_, command)) => format!("run `sudo {command}`"),
        None => "install an OpenCL ICD loader and PoCL".to_owned(),
    };
    format!(
        "To run on the CPU, {cpu}. For a GPU, add its vendor's OpenCL driver: NVIDIA's graphics \
         driver, AMD's ROCm OpenCL runtime or Intel's compute runtime."
    )
}
