//! Platforms and their devices.

use std::ptr::null_mut;

use bytemuck::Pod;
use opencl_sys as cl;

use super::table::{Api, Raw};
use super::{DriverResult, handle};

/// A root device. These are not reference-counted, and live as long as the library.
#[derive(Clone, Copy)]
pub(crate) struct DeviceId {
    pub(super) api: &'static Api,
    pub(super) platform: Raw,
    pub(super) raw: Raw,
}

// SAFETY: the ids are immutable names, and the queries on them are thread-safe.
unsafe impl Send for DeviceId {}
// SAFETY: as for `Send`.
unsafe impl Sync for DeviceId {}

/// What one platform offers.
pub(crate) struct Platform {
    pub name: String,
    pub devices: DriverResult<Vec<DeviceId>>,
}

/// Runs a query that is given a capacity, a place for ids and a place for their count.
fn ids(
    none: i32,
    query: impl Fn(u32, *mut Raw, *mut u32) -> DriverResult,
) -> DriverResult<Vec<Raw>> {
    let mut count = 0;
    match query(0, null_mut(), &raw mut count) {
        Err(failure) if failure.status == none => return Ok(Vec::new()),
        result => result?,
    }
    let mut ids = vec![null_mut(); count as usize];
    if count > 0 {
        query(count, ids.as_mut_ptr(), null_mut())?;
    }
    ids.retain(|id| !id.is_null());
    Ok(ids)
}

impl Api {
    pub(crate) fn platforms(&'static self) -> DriverResult<Vec<Platform>> {
        // SAFETY: `ids` passes room for as many ids as it names.
        let platforms = ids(cl::CL_PLATFORM_NOT_FOUND_KHR, |n, out, count| unsafe {
            self.clGetPlatformIDs(n, out, count)
        })?;
        Ok(platforms.into_iter().map(|platform| self.platform(platform)).collect())
    }

    fn platform(&'static self, platform: Raw) -> Platform {
        // SAFETY: the driver gave this platform, and `text` passes a place of the size it names.
        let name = handle::text(|size, out, needed| unsafe {
            self.clGetPlatformInfo(platform, cl::CL_PLATFORM_NAME, size, out, needed)
        });
        // SAFETY: as above, for `ids`.
        let devices = ids(cl::CL_DEVICE_NOT_FOUND, |n, out, count| unsafe {
            self.clGetDeviceIDs(platform, cl::CL_DEVICE_TYPE_ALL, n, out, count)
        });
        Platform {
            name: name.unwrap_or_else(|_| "unnamed platform".to_owned()),
            devices: devices.map(|ids| {
                ids.into_iter().map(|raw| DeviceId { api: self, platform, raw }).collect()
            }),
        }
    }
}

impl DeviceId {
    pub fn as_raw(self) -> Raw {
        self.raw
    }

    fn query(self, name: u32) -> impl Fn(usize, Raw, *mut usize) -> DriverResult {
        // SAFETY: the id is valid, and the `handle` helpers pass a place of the size they name.
        move |size, out, needed| unsafe {
            self.api.clGetDeviceInfo(self.raw, name, size, out, needed)
        }
    }

    pub fn value<T: Pod>(self, name: u32) -> DriverResult<T> {
        handle::value(self.query(name))
    }

    pub fn list<T: Pod>(self, name: u32) -> DriverResult<Vec<T>> {
        handle::list(self.query(name))
    }

    pub fn text(self, name: u32) -> DriverResult<String> {
        handle::text(self.query(name))
    }
}
