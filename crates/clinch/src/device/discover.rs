//! The machine's devices, found once.

use std::sync::{Mutex, OnceLock, Weak};

use super::{Attachments, Core, DeviceInfo};
use crate::driver::{self, Api, DeviceId};
use crate::error::{Result, error};

/// One device as the driver lists it.
pub(crate) struct Adapter {
    pub id: DeviceId,
    pub index: usize,
    pub info: DeviceInfo,
    /// What every handle with the default options shares, while there is one.
    pub(super) shared: Mutex<(Weak<Core>, Weak<Attachments>)>,
}

pub(crate) fn library() -> Result<&'static driver::Loaded> {
    driver::library().map_err(|reason| error!(NoDriver, "{reason}"))
}

/// At least one device, in the drivers' order.
pub(crate) fn adapters() -> Result<&'static [Adapter]> {
    static ADAPTERS: OnceLock<Result<Vec<Adapter>>> = OnceLock::new();
    ADAPTERS.get_or_init(discover).as_deref().map_err(Clone::clone)
}

pub(crate) fn discover() -> Result<Vec<Adapter>> {
    discover_in(&library()?.api)
}

/// A platform or device that does not answer is left out, so that it cannot hide the others.
pub(crate) fn discover_in(api: &'static Api) -> Result<Vec<Adapter>> {
    let mut adapters = Vec::new();
    let mut notes = Vec::new();
    for platform in api.platforms()? {
        let ids = match platform.devices {
            Ok(ids) if ids.is_empty() => {
                notes.push(format!("`{}` has no device", platform.name));
                continue;
            }
            Ok(ids) => ids,
            Err(failure) => {
                notes.push(format!("`{}`: {failure}", platform.name));
                continue;
            }
        };
        for id in ids {
            match DeviceInfo::query(id, &platform.name) {
                Ok(info) => adapters.push(Adapter {
                    id,
                    index: adapters.len(),
                    info,
                    shared: Mutex::default(),
                }),
                Err(failure) => notes.push(format!("a device of `{}`: {failure}", platform.name)),
            }
        }
    }
    notes.iter().for_each(|note| tracing::debug!("{note}"));
    if adapters.is_empty() {
        let found = if notes.is_empty() {
            "the loader lists no driver".to_owned()
        } else {
            notes.join("; ")
        };
        return Err(error!(
            NoDevice,
            "no OpenCL device was found: {found}\n{}",
            driver::install_advice()
        ));
    }
    if adapters.iter().any(|adapter| !adapter.info.quirks.thread_safe) {
        api.serialize_calls();
    }
    Ok(adapters)
}
