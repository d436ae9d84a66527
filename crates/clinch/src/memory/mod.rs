//! Device memory: buffers, host-and-device arrays, views and transfers.

mod allocation;
mod buffer;
mod host;
mod mirror;
mod mirrored;
mod pinned;
mod pool;
mod ranges;
mod region;
mod ring;
mod slice;
mod transfer;
mod view;

pub(crate) use allocation::{Allocation, Digest, KernelAccess, Owner};
pub use buffer::{Buffer, BufferOptions};
pub use mirrored::Memory;
pub(crate) use pool::Block;
pub use pool::MemoryUsage;
pub(crate) use region::Region;
pub use slice::Slice;
pub(crate) use slice::element_range;
pub use transfer::Transfer;
pub use view::{View, ViewMut};
