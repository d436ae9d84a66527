//! What a loader sees: one driver that has the platforms of all the real ones.
//!
//! It is also a layer in the loader's sense, which replaces nothing. That way in reaches the drivers
//! that the loader found by itself: one in a Python wheel, or one that a script named.

use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr::null_mut;
use std::sync::LazyLock;

use opencl_sys::{CL_INVALID_PLATFORM, CL_INVALID_VALUE, CL_PLATFORM_NOT_FOUND_KHR, CL_SUCCESS};

use crate::call_site::{self, Module};
use crate::driver::{Driver, FunctionLookup, Handle, Opaque, function, vendors};
use crate::hooks::{self, HOOKS};
use crate::report;

type ExtensionLookup = unsafe extern "C" fn(*const c_char) -> Opaque;
type ListPlatforms = unsafe extern "C" fn(u32, *mut Handle, *mut u32) -> i32;
type SetDispatchData = unsafe extern "C" fn(Handle, Opaque) -> i32;

const LIST_PLATFORMS: &CStr = c"clIcdGetPlatformIDsKHR";
const LOOK_UP_FUNCTION: &CStr = c"clIcdGetFunctionAddressForPlatformKHR";
const SET_DISPATCH_DATA: &CStr = c"clIcdSetPlatformDispatchDataKHR";

struct Platform {
    handle: Handle,
    extensions: ExtensionLookup,
    functions: Option<FunctionLookup>,
    set_dispatch_data: Option<SetDispatchData>,
}

static PLATFORMS: LazyLock<Vec<Platform>> = LazyLock::new(|| {
    let Some(session) = report::session() else { return Vec::new() };
    let loader = call_site::caller();
    let mut platforms: Vec<Platform> = Vec::new();
    let vendors = vendors::find(&session.settings, loader.as_ref().map(Module::path));
    for library in vendors.libraries {
        // SAFETY: the system or the user names it as a driver.
        for platform in unsafe { open(library.as_bytes(), vendors.binding) }.unwrap_or_default() {
            let is_new = platforms.iter().all(|known| known.handle != platform.handle);
            if is_new || vendors.keeps_repeats {
                // SAFETY: both come from one driver.
                unsafe { Driver::adopt(platform.handle, platform.functions, &HOOKS) };
                platforms.push(platform);
            }
        }
    }
    platforms
});

/// Loads a driver for good.
unsafe fn open(name: &[u8], binding: c_int) -> Option<Vec<Platform>> {
    let name = CString::new(name).ok()?;
    // SAFETY: the names and types are those of `cl_khr_icd`.
    unsafe {
        let library = libc::dlopen(name.as_ptr(), binding | libc::RTLD_LOCAL).as_mut()?;
        let entry = libc::dlsym(library, c"clGetExtensionFunctionAddress".as_ptr());
        let extensions: ExtensionLookup = function(entry)?;
        let list = function(extensions(LIST_PLATFORMS.as_ptr()))
            .or_else(|| function(libc::dlsym(library, LIST_PLATFORMS.as_ptr())))?;
        let platform = |handle| Platform {
            handle,
            extensions,
            functions: function(extensions(LOOK_UP_FUNCTION.as_ptr())),
            set_dispatch_data: function(extensions(SET_DISPATCH_DATA.as_ptr())),
        };
        Some(platforms_of(list).into_iter().map(platform).collect())
    }
}

unsafe fn platforms_of(list: ListPlatforms) -> Vec<Handle> {
    let mut count = 0;
    // SAFETY: the second call has room for what the first counted.
    unsafe {
        list(0, null_mut(), &mut count);
        let mut handles = vec![Handle::NULL; count as usize];
        list(count, handles.as_mut_ptr(), null_mut());
        handles.into_iter().filter_map(Handle::non_null).collect()
    }
}

fn find(handle: Handle) -> Option<&'static Platform> {
    PLATFORMS.iter().find(|platform| platform.handle == handle)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> Opaque {
    // SAFETY: the loader gives a name, and each driver's function takes one.
    unsafe {
        match CStr::from_ptr(name) {
            name if name == LIST_PLATFORMS => list_platforms as Opaque,
            name if name == LOOK_UP_FUNCTION => look_up_function as Opaque,
            name if name == SET_DISPATCH_DATA => set_dispatch_data as Opaque,
            name if name == c"clGetPlatformInfo" => platform_info as Opaque,
            _ => PLATFORMS
                .iter()
                .map(|platform| (platform.handle, (platform.extensions)(name)))
                .find(|(_, address)| !address.is_null())
                .map_or(null_mut(), |(handle, real)| hooks::extension(handle, name, real)),
        }
    }
}

unsafe extern "C" fn list_platforms(room: u32, handles: *mut Handle, count: *mut u32) -> i32 {
    // SAFETY: each pointer is null or has room.
    unsafe {
        if let Some(count) = count.as_mut() {
            *count = PLATFORMS.len() as u32;
        }
        let room = if handles.is_null() { 0 } else { room as usize };
        for (index, platform) in PLATFORMS.iter().take(room).enumerate() {
            handles.add(index).write(platform.handle);
        }
    }
    if PLATFORMS.is_empty() { CL_PLATFORM_NOT_FOUND_KHR } else { CL_SUCCESS }
}

unsafe extern "C" fn platform_info(
    platform: Handle,
    name: u32,
    room: usize,
    value: Opaque,
    size: *mut usize,
) -> i32 {
    // SAFETY: the arguments are the loader's.
    unsafe { platform.api().clGetPlatformInfo(platform, name, room, value, size) }
}

unsafe extern "C" fn look_up_function(platform: Handle, name: *const c_char) -> Opaque {
    let Some(lookup) = find(platform).and_then(|platform| platform.functions) else {
        return null_mut();
    };
    // SAFETY: the arguments are the loader's.
    let (real, name) = unsafe { (lookup(platform, name), CStr::from_ptr(name).to_bytes()) };
    let hook = HOOKS.entries().find(|(_, hooked, _)| !real.is_null() && hooked.as_bytes() == name);
    hook.map_or(real, |(.., hook)| hook)
}

unsafe extern "C" fn set_dispatch_data(platform: Handle, data: Opaque) -> i32 {
    let set = find(platform).and_then(|platform| platform.set_dispatch_data);
    // SAFETY: the arguments are the loader's.
    set.map_or(CL_INVALID_PLATFORM, |set| unsafe { set(platform, data) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: u32,
    room: usize,
    value: *mut u32,
    size: *mut usize,
) -> i32 {
    const API_VERSION: (u32, u32) = (0x4240, 100);
    if name != API_VERSION.0 || (!value.is_null() && room < size_of::<u32>()) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: each pointer is null or has room.
    unsafe {
        value.as_mut().into_iter().for_each(|value| *value = API_VERSION.1);
        size.as_mut().into_iter().for_each(|size| *size = size_of::<u32>());
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    length: u32,
    next: *const Opaque,
    own_length: *mut u32,
    own: *mut *const Opaque,
) -> i32 {
    // SAFETY: `next` is a dispatch table, which starts with `clGetPlatformIDs`, and the other two
    // are places for the answer.
    unsafe {
        if let (Some(_), Some(list)) = (report::session(), function(next.read())) {
            for platform in platforms_of(list) {
                Driver::adopt(platform, None, &HOOKS);
            }
        }
        own_length.write(length);
        own.write(next);
    }
    CL_SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    length: u32,
    next: *const Opaque,
    own_length: *mut u32,
    own: *mut *const Opaque,
    _properties: Opaque,
) -> i32 {
    // SAFETY: it has the same conditions.
    unsafe { clInitLayer(length, next, own_length, own) }
}
