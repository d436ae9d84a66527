//! Putting hooks into a driver's dispatch table, and finding the driver of an object.
//!
//! Every OpenCL object starts with a pointer to that table. The entries are replaced in place, since
//! drivers know their own objects by the pointer.

use std::ffi::{CString, c_char};
use std::sync::{Mutex, OnceLock};

use opencl_sys::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};

use super::{Api, Handle, Opaque};
use crate::lock;

/// `clIcdGetFunctionAddressForPlatformKHR`.
pub(crate) type FunctionLookup = unsafe extern "C" fn(Handle, *const c_char) -> Opaque;

/// What the first entry holds if the loader keeps a table of its own, behind an object's second word.
const LOADER_MANAGED: usize =
    if usize::BITS == 64 { 0x4F50_454E_434C_3331_u64 as usize } else { 0x434C_3331 };

static DRIVERS: [OnceLock<Driver>; 64] = [const { OnceLock::new() }; 64];

pub(crate) struct Driver {
    table: usize,
    /// Its own functions.
    pub api: Api,
    /// Whether a thread of the layer's may call it while the program does. Oclgrind would crash.
    pub is_thread_safe: bool,
}

impl Driver {
    pub(super) fn with_table(table: usize) -> Option<&'static Self> {
        DRIVERS.iter().map_while(OnceLock::get).find(|driver| driver.table == table)
    }

    /// Puts `hooks` into the tables of a platform, unless they are there.
    ///
    /// # Safety
    /// `platform` must be a driver's, and `lookup` that driver's too.
    pub unsafe fn adopt(platform: Handle, lookup: Option<FunctionLookup>, hooks: &Api) {
        static ADOPTING: Mutex<()> = Mutex::new(());
        let _turn = lock(&ADOPTING);
        let words = platform.address() as *const *mut Opaque;
        // SAFETY: a platform starts with its table, which is as long as its version says. If the
        // table is tagged, the loader's own follows, or null.
        unsafe {
            let own = words.read();
            let is_managed = own.read() as usize == LOADER_MANAGED;
            let loaders = is_managed.then(|| words.add(1).read()).filter(|table| !table.is_null());
            let lookup = lookup.filter(|_| is_managed);
            let find = |index, name: &str| match (lookup, CString::new(name)) {
                (Some(lookup), Ok(name)) => lookup(platform, name.as_ptr()),
                _ => loaders.unwrap_or(own).add(index).read(),
            };
            let up_to = |length| {
                Api::resolve(|index, name| match index < length {
                    true => find(index, name),
                    false => std::ptr::null_mut(),
                })
            };
            let first = up_to(2);
            let text = |name| {
                let ask =
                    |room, value, size| first.clGetPlatformInfo(platform, name, room, value, size);
                super::handle::text(ask).unwrap_or_default()
            };
            let driver = Self::with_table(own as usize).or_else(|| {
                let api = up_to(table_length(&text(CL_PLATFORM_VERSION)));
                let name = text(CL_PLATFORM_NAME);
                let driver = Self { table: own as usize, api, is_thread_safe: name != "Oclgrind" };
                let free = DRIVERS.iter().find(|place| place.get().is_none())?;
                Some(free.get_or_init(|| driver))
            });
            let Some(driver) = driver else { return };
            for table in [own].into_iter().chain(loaders) {
                let offered = |index| driver.api.entries().any(|(theirs, ..)| theirs == index);
                for (index, _, hook) in hooks.entries().filter(|&(index, ..)| offered(index)) {
                    overwrite(table.add(index), hook);
                }
            }
        }
    }
}

/// The entries that a platform of this version is certain to have.
fn table_length(version: &str) -> usize {
    match version.strip_prefix("OpenCL ").and_then(|number| number.get(..3)).unwrap_or("1.0") {
        "1.0" => 75,
        "1.1" => 93,
        "1.2" => 109,
        "2.0" => 136,
        "2.1" | "2.2" => 144,
        _ => 149,
    }
}

/// Some drivers keep their table in read-only data, and some beside variables: it stays writable.
unsafe fn overwrite(entry: *mut Opaque, hook: Opaque) {
    // SAFETY: `entry` is in a dispatch table, whose page holds no code.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let start = entry.map_addr(|address| address & !(page - 1));
        if libc::mprotect(start.cast(), page, libc::PROT_READ | libc::PROT_WRITE) == 0 {
            entry.write_volatile(hook);
        }
    }
}
