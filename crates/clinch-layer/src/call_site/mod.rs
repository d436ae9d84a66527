//! Where the program made a call. Addresses are cheap to keep; the command finds their lines.

mod python;

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Frame;

/// Frames of the layer's own, then enough to get out of a library's wrappers. Unwinding them is
/// most of what a launch costs here, and an unoptimized layer has more of its own.
const DEPTH: usize = if cfg!(debug_assertions) { 24 } else { 12 };

pub(crate) enum CallSite {
    Native([usize; DEPTH]),
    Script(String, u32),
}

impl CallSite {
    /// Python may collect garbage during this call, and so release objects: hold no shared lock.
    #[inline(always)]
    pub fn here() -> Self {
        python::current_line()
            .map_or_else(|| Self::Native(stack()), |(file, line)| Self::Script(file, line))
    }

    pub fn frames(&self) -> Vec<Frame> {
        match self {
            Self::Script(file, line) => vec![Frame::Script(file.clone(), *line)],
            Self::Native(addresses) => native_frames(addresses),
        }
    }

    /// The frames of the call that is being made, where time does not matter.
    pub fn all_frames_here() -> Vec<Frame> {
        match Self::here() {
            Self::Native(_) => native_frames(&stack::<{ 3 * DEPTH }>()),
            script => script.frames(),
        }
    }
}

#[inline(always)]
fn stack<const N: usize>() -> [usize; N] {
    let mut addresses = [0; N];
    // SAFETY: it has room for that many.
    unsafe { libc::backtrace(addresses.as_mut_ptr().cast(), N as i32) };
    addresses
}

fn native_frames(addresses: &[usize]) -> Vec<Frame> {
    let frame = |module: Module| Frame::Native {
        module: module.path.into(),
        address: module.address as u64,
        symbol: module.symbol,
    };
    outside(addresses).skip_while(Module::is_loader).map(frame).collect()
}

/// The frames past the layer's. A return address is just after its call.
fn outside(addresses: &[usize]) -> impl Iterator<Item = Module> {
    let own = Module::own().map(|own| own.path);
    let modules = addresses.iter().filter_map(|&address| Module::at(address.checked_sub(1)?));
    modules.skip_while(move |module| Some(&module.path) == own.as_ref())
}

/// The library that has called the layer.
pub(crate) fn caller() -> Option<Module> {
    outside(&stack::<64>()).next()
}

/// An address, within the executable or library that holds it.
pub(crate) struct Module {
    path: PathBuf,
    address: usize,
    symbol: Option<String>,
}

impl Module {
    /// The layer's own library.
    pub fn own() -> Option<Self> {
        Self::at(Self::own as *const () as usize)
    }

    fn at(address: usize) -> Option<Self> {
        const RTLD_DL_LINKMAP: i32 = 2;
        /// The start of `struct link_map`.
        #[repr(C)]
        struct LinkMap {
            bias: usize,
            name: *const libc::c_char,
        }
        // SAFETY: `dladdr1` takes any address, and fills both places if it succeeds.
        unsafe {
            let (mut info, mut map) = (std::mem::zeroed(), std::ptr::null_mut::<c_void>());
            if libc::dladdr1(address as *const c_void, &mut info, &mut map, RTLD_DL_LINKMAP) == 0 {
                return None;
            }
            let map = map.cast::<LinkMap>().as_ref()?;
            let path = match CStr::from_ptr(map.name).to_bytes() {
                b"" => std::env::current_exe(),
                name => std::path::absolute(OsStr::from_bytes(name)),
            };
            let symbol = info.dli_sname.as_ref().map(|name| CStr::from_ptr(name).to_string_lossy());
            let symbol = symbol.map(|name| name.into_owned());
            Some(Self { path: path.ok()?, address: address.wrapping_sub(map.bias), symbol })
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn is_loader(&self) -> bool {
        self.path.file_name().is_some_and(|name| name.as_bytes().starts_with(b"libOpenCL"))
    }
}
