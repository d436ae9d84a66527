//! Ownership of OpenCL objects, and the two shapes of an info query.

use std::ffi::c_void;
use std::ptr::null_mut;

use bytemuck::Pod;

use super::DriverResult;
use super::table::{Api, Raw};

type Release = unsafe fn(&Api, Raw) -> DriverResult;

/// One reference to an OpenCL object.
pub(super) struct Handle {
    pub api: &'static Api,
    pub raw: Raw,
    release: Release,
}

// SAFETY: every OpenCL call is thread-safe except `clSetKernelArg`, whose wrapper takes `&mut`.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// The caller gives up one reference to `raw`, and `release` is the function that drops it.
    pub unsafe fn own(api: &'static Api, raw: Raw, release: Release) -> Self {
        #[cfg(test)]
        super::spy::count_object();
        Self { api, raw, release }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: this is the reference that `own` was given. The driver keeps the object alive
        // until the commands that use it have run.
        if let Err(failure) = unsafe { (self.release)(self.api, self.raw) } {
            tracing::warn!("{failure}");
        }
    }
}

/// Asks for a value of a known size. `query` is given the size, the place and the needed size.
pub(super) fn value<T: Pod>(
    query: impl FnOnce(usize, *mut c_void, *mut usize) -> DriverResult,
) -> DriverResult<T> {
    let mut value = T::zeroed();
    query(size_of::<T>(), (&raw mut value).cast(), null_mut())?;
    Ok(value)
}

/// Asks for a list: first its size, then its items.
pub(super) fn list<T: Pod>(
    query: impl Fn(usize, *mut c_void, *mut usize) -> DriverResult,
) -> DriverResult<Vec<T>> {
    let mut bytes = 0;
    query(0, null_mut(), &raw mut bytes)?;
    let mut items = vec![T::zeroed(); bytes.div_ceil(size_of::<T>())];
    if bytes > 0 {
        query(bytes, items.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(items)
}

/// Asks for a C string.
pub(super) fn text(
    query: impl Fn(usize, *mut c_void, *mut usize) -> DriverResult,
) -> DriverResult<String> {
    let bytes = list::<u8>(query)?;
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    Ok(String::from_utf8_lossy(&bytes[..end]).trim().to_owned())
}
