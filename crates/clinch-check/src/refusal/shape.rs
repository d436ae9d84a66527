//! Sizes of a launch that do not go together.

use std::fmt;

use super::Refusal;
use crate::Fix;
use crate::text::size;

/// How the sizes of a launch fail to go together.
#[derive(Clone, Debug)]
pub enum ShapeRefusal {
    /// Two sizes have different numbers of sides.
    Dimensions {
        /// The global size's.
        global: u8,
        /// `local size` or `offset`, and its number of sides.
        other: (&'static str, u8),
    },
    /// This local size has a side of zero.
    EmptyGroup(Vec<usize>),
    /// The work-items or their ids do not fit this many bits.
    Overflow(u32),
    /// The local size is not the kernel's `reqd_work_group_size`.
    NotRequired {
        /// The local size.
        given: Vec<usize>,
        /// The required one.
        required: Vec<usize>,
    },
    /// The local size does not divide the global size.
    Undivided {
        /// The global size.
        global: Vec<usize>,
        /// The local size.
        local: Vec<usize>,
        /// The first dimension in which it does not.
        dimension: usize,
        /// The nearest sides that do, or `None` if the kernel requires its local size.
        nearest: Option<Vec<usize>>,
    },
}

impl From<ShapeRefusal> for Box<Refusal> {
    #[cold]
    fn from(refusal: ShapeRefusal) -> Self {
        Self::new(Refusal::Shape(refusal))
    }
}

impl ShapeRefusal {
    pub(super) fn fix(&self) -> Fix {
        match self {
            Self::Dimensions { .. } => Fix::other("give both as many sides"),
            Self::EmptyGroup(_) => Fix::other("give a larger local size, or none"),
            Self::Overflow(_) => Fix::other("look for a size that wrapped around below zero"),
            Self::NotRequired { .. } => Fix::other("use that, or give no local size"),
            Self::Undivided { global, local, nearest, .. } => Fix::RoundUp {
                global: global.clone(),
                local: local.clone(),
                is_required: nearest.is_none(),
            },
        }
    }
}

impl fmt::Display for ShapeRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dimensions { global, other: (name, sides) } => write!(
                f,
                "the global size is {global}-dimensional, but the {name} is {sides}-dimensional"
            ),
            Self::EmptyGroup(local) => write!(
                f,
                "the local size is {}, but a group needs at least one work-item on each side",
                size(local)
            ),
            Self::Overflow(bits) => write!(
                f,
                "the launch has more work-items, or higher ids, than {bits} bits can count"
            ),
            Self::NotRequired { given, required } => write!(
                f,
                "the local size is {}, but its `reqd_work_group_size` is {}",
                size(given),
                size(required)
            ),
            Self::Undivided { global, local, nearest: None, .. } => write!(
                f,
                "its `reqd_work_group_size`, {}, does not divide the global size {}",
                size(local),
                size(global)
            ),
            Self::Undivided { global, local, dimension, nearest: Some(nearest) } => {
                let (local_size, global_size) = (size(local), size(global));
                write!(
                    f,
                    "the local size {local_size} does not divide the global size {global_size}"
                )?;
                if global.len() > 1 {
                    write!(f, " in dimension {dimension}")?;
                }
                let nearest = Vec::from_iter(nearest.iter().map(usize::to_string));
                write!(f, "; the nearest sizes that do: {}", nearest.join(", "))
            }
        }
    }
}
