//! The real drivers, which the layer calls past its own hooks.

mod api;
mod handle;
mod owned;
mod random;
mod table;
pub(crate) mod vendors;

pub(crate) use api::{Api, Opaque};
pub(crate) use handle::Handle;
pub(crate) use owned::{Owned, Status, check};
pub(crate) use table::{Driver, FunctionLookup};

/// The function at an address, if it is not null. `F` must be its type.
pub(crate) unsafe fn function<F>(address: Opaque) -> Option<F> {
    // SAFETY: the caller's condition.
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}
