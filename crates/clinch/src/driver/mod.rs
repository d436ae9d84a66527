//! All calls into OpenCL. Each wrapper checks its status, and each object releases itself.

mod command;
mod context;
mod event;
mod handle;
#[cfg(test)]
pub(crate) mod imitation;
mod load;
mod platform;
mod program;
#[cfg(test)]
pub(crate) mod spy;
mod status;
mod table;

pub(crate) use command::{Command, CommandQueue, Rect};
pub(crate) use context::{ImageDescription, ImageFormat, Mem, MemAddress, RawContext, RawSampler};
pub(crate) use event::{Event, Signal};
pub(crate) use load::{Loaded, install_advice, library};
pub(crate) use platform::DeviceId;
pub(crate) use program::{ArgInfo, RawKernel, RawProgram};
pub(crate) use status::DriverError;
pub(crate) use table::Api;

/// The result of one driver call.
pub(crate) type DriverResult<T = ()> = Result<T, DriverError>;
