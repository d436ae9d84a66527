//! A launch that is over a limit of its device.

use std::fmt;

use super::Refusal;
use crate::Fix;
use crate::text::{Bytes, size};

/// The limit that a launch is over.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant holds what was given, and the limit")]
pub enum LimitRefusal {
    /// The bytes of all parameters.
    Parameters { bytes: u128, limit: usize },
    /// The bytes of one `constant` buffer.
    ConstantSize { parameter: String, bytes: usize, limit: u64 },
    /// The number of `constant` parameters.
    ConstantCount { count: usize, limit: usize },
    /// The work-items in a group of this kernel.
    GroupSize { local: Vec<usize>, limit: usize },
    /// The sides of a group.
    GroupShape { local: Vec<usize>, limit: [usize; 3] },
    /// The work-items in one dimension.
    Items { dimension: usize, items: usize, limit: u64 },
    /// The global offset.
    Offset { offset: Vec<usize>, limit: usize },
    /// The bytes of each `local` argument, by name, and of the kernel's own variables.
    LocalMemory { arguments: Vec<(String, u64)>, own: u64, limit: u64 },
}

impl LimitRefusal {
    /// The refusal of a launch on the device with this name.
    #[cold]
    pub(crate) fn on(self, device: &str) -> Box<Refusal> {
        Box::new(Refusal::Limit(device.to_owned(), self))
    }

    pub(super) fn describe(&self, device: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameters { bytes, limit } => write!(
                f,
                "its parameters take {}, but {device} allows {}",
                Bytes(*bytes),
                Bytes(*limit as u128)
            ),
            Self::ConstantSize { parameter, bytes, limit } => write!(
                f,
                "`{parameter}` is a `constant` buffer of {}, but {device} allows {}",
                Bytes(*bytes as u128),
                Bytes((*limit).into())
            ),
            Self::ConstantCount { count, limit } => {
                write!(f, "it has {count} `constant` parameters, but {device} allows {limit}")
            }
            Self::GroupSize { local, limit } => write!(
                f,
                "the local size is {}, but {device} runs it in groups of at most {limit} work-items",
                size(local)
            ),
            Self::GroupShape { local, limit } => write!(
                f,
                "the local size is {}, but the longest sides that {device} allows are {limit:?}",
                size(local)
            ),
            Self::Items { dimension, items, limit } => write!(
                f,
                "dimension {dimension} has {items} work-items, but {device} counts in 32 bits and \
                 can run {limit} there"
            ),
            Self::Offset { offset, limit } => {
                write!(f, "the offset is {offset:?}, but {device} takes offsets up to {limit}")
            }
            Self::LocalMemory { arguments, own, limit } => {
                let parts = arguments.iter().map(|(name, bytes)| format!("{bytes} for `{name}`"));
                let rest = (*own > 0).then(|| format!("{own} for its own `local` variables"));
                let given: u128 = arguments.iter().map(|(_, bytes)| u128::from(*bytes)).sum();
                write!(
                    f,
                    "a group needs {} of local memory ({}), but {device} has {}",
                    Bytes(given + u128::from(*own)),
                    Vec::from_iter(parts.chain(rest)).join(", "),
                    Bytes((*limit).into())
                )
            }
        }
    }

    pub(super) fn fix(&self) -> Fix {
        match self {
            Self::Parameters { .. } => Fix::other(
                "Put large values in a buffer and pass a `constant` pointer to it, or join many \
                 arrays into one with offsets, as `Ragged` does",
            ),
            Self::ConstantSize { .. } => Fix::AvoidConstant { are_too_many: false },
            Self::ConstantCount { .. } => Fix::AvoidConstant { are_too_many: true },
            Self::GroupSize { .. } | Self::GroupShape { .. } => {
                Fix::other("use a smaller local size")
            }
            Self::Items { .. } => {
                Fix::other("use more dimensions, or give each work-item several elements")
            }
            Self::Offset { .. } => {
                Fix::other("pass a view that starts there, or add the offset in the kernel")
            }
            Self::LocalMemory { .. } => {
                Fix::other("use shorter `local` arrays or a smaller local size")
            }
        }
    }
}
