//! Where the program made a call. Addresses are cheap to keep; the command finds their lines.

mod python;
mod stack;

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::Frame;

pub(crate) enum CallSite {
    Native(Box<[usize; stack::DEPTH]>),
    Script(String, u32),
}

impl CallSite {
    /// Python may collect garbage during this call, and so release objects: hold no shared lock.
    pub fn here() -> Self {
        python::current_line().map_or_else(
            || Self::Native(stack::addresses().into()),
            |(file, line)| Self::Script(file, line),
        )
    }

    pub fn frames(&self) -> Vec<Frame> {
        match self {
            Self::Script(file, line) => vec![Frame::Script(file.clone(), *line)],
            Self::Native(addresses) => native_frames(&**addresses),
        }
    }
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
    outside(&stack::addresses()).next()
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
