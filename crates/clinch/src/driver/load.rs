//! Finding the OpenCL library when it is first needed.

use std::ffi::OsString;
use std::sync::OnceLock;

use libloading::Library;

use super::table::Api;

/// The names that the library may have on a system, as [`std::env::consts::OS`] calls it.
fn library_names(os: &str) -> Vec<String> {
    let names: &[&str] = match os {
        "windows" => &["OpenCL.dll"],
        "macos" => &["/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.dylib"],
        // There is no loader, and each vendor has its own name and folder.
        "android" => {
            let lib = if cfg!(target_pointer_width = "64") { "lib64" } else { "lib" };
            let files = ["libOpenCL.so", "egl/libGLES_mali.so", "libPVROCL.so"];
            let paths = ["/vendor", "/system/vendor", "/system"]
                .into_iter()
                .flat_map(|root| files.map(|file| format!("{root}/{lib}/{file}")));
            let names = ["libOpenCL.so", "libGLES_mali.so", "libPVROCL.so"].map(String::from);
            return names.into_iter().chain(paths).collect();
        }
        _ => &["libOpenCL.so.1", "libOpenCL.so"],
    };
    names.iter().map(|&name| name.to_owned()).collect()
}

/// The OpenCL library, which stays loaded until the process ends.
pub(crate) struct Loaded {
    pub api: Api,
    /// The name that it was found under.
    pub name: String,
    _library: Library,
}

/// The library, or why there is none and what to do about it.
pub(crate) fn library() -> Result<&'static Loaded, &'static str> {
    static LOADED: OnceLock<Result<Loaded, String>> = OnceLock::new();
    LOADED.get_or_init(find).as_ref().map_err(String::as_str)
}

fn find() -> Result<Loaded, String> {
    if let Some(path) = std::env::var_os("CLINCH_OPENCL_LIBRARY").filter(|path| !path.is_empty()) {
        return open(path).map_err(|reason| {
            format!(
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
    for name in library_names(std::env::consts::OS) {
        match open(name.into()) {
            Ok(loaded) => return Ok(loaded),
            Err(reason) => reasons.push(reason),
        }
    }
    Err(format!("no OpenCL library is installed ({})\n{}", reasons.join("; "), install_advice()))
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
    if cfg!(target_os = "android") {
        return "OpenCL comes with the phone's graphics driver, if at all. From Android 12 an app \
                must list the library in its manifest, under `uses-native-library`."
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

#[cfg(test)]
mod tests {
    use super::library_names;

    #[test]
    fn android_is_searched_by_its_vendors_names_and_folders() {
        let names = library_names("android");
        assert_eq!(names[0], "libOpenCL.so");
        for file in ["/libOpenCL.so", "/egl/libGLES_mali.so", "/libPVROCL.so"] {
            assert!(
                names.iter().any(|name| name.starts_with("/vendor/lib") && name.ends_with(file))
            );
        }
        assert_eq!(library_names("linux"), ["libOpenCL.so.1", "libOpenCL.so"]);
    }
}
