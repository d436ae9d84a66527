//! Why a launch is refused, as a value.
//!
//! A refusal displays as what is wrong. What to do about it is its [`Fix`].

mod argument;
mod limit;
mod list;
mod shape;

use std::fmt;

pub use argument::ArgumentRefusal;
use clinch_syntax::Location;
pub use limit::LimitRefusal;
pub use list::ListRefusal;
pub use shape::ShapeRefusal;

use crate::bounds::Violation;
use crate::{Fix, Parameter, text};

/// Why a launch is refused.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// The arguments do not pair up with the parameters.
    List(ListRefusal),
    /// An argument does not suit this parameter.
    Argument(Box<Parameter>, ArgumentRefusal),
    /// The sizes of the launch do not go together.
    Shape(ShapeRefusal),
    /// The launch is over a limit of the device with this name.
    Limit(String, LimitRefusal),
    /// A contract does not hold, or an access is certain to be out of bounds.
    Bounds {
        /// Which one, and how.
        violation: Violation,
        /// The first local size that was tried, if none was given and it matters.
        tried: Option<Vec<usize>>,
    },
}

impl Refusal {
    /// What to do about it.
    pub fn fix(&self) -> Fix {
        match self {
            Self::List(refusal) => refusal.fix(),
            Self::Argument(parameter, refusal) => refusal.fix(parameter),
            Self::Shape(refusal) => refusal.fix(),
            Self::Limit(_, refusal) => refusal.fix(),
            Self::Bounds { violation, tried: None } => Fix::other(violation.fix()),
            Self::Bounds { tried: Some(_), .. } => Fix::NameLocalSize,
        }
    }

    /// The name of the one parameter or array that it is about.
    pub fn parameter(&self) -> Option<&str> {
        match self {
            Self::List(
                ListRefusal::Unknown { name, .. }
                | ListRefusal::Missing(name)
                | ListRefusal::Repeated(name),
            )
            | Self::Limit(_, LimitRefusal::ConstantSize { parameter: name, .. }) => Some(name),
            Self::Argument(parameter, _) => Some(parameter.name()),
            Self::Bounds { violation, .. } => violation.array.as_deref(),
            _ => None,
        }
    }

    /// The place in the kernel's source that it is about.
    pub fn location(&self) -> Option<Location> {
        match self {
            Self::Argument(parameter, ArgumentRefusal::Misaligned(_)) => {
                parameter.cast.as_ref().map(|cast| cast.location)
            }
            Self::Argument(_, ArgumentRefusal::Pixels(_, misuse)) => Some(misuse.location),
            Self::Bounds { violation, .. } => violation.location,
            _ => None,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(refusal) => refusal.fmt(f),
            Self::Argument(parameter, refusal) => refusal.describe(parameter, f),
            Self::Shape(refusal) => refusal.fmt(f),
            Self::Limit(device, refusal) => refusal.describe(device, f),
            Self::Bounds { violation, tried: None } => violation.fmt(f),
            Self::Bounds { violation, tried: Some(local) } => write!(
                f,
                "{violation}. {}. No local size was given, so clinch tried {} and other divisors",
                violation.fix(),
                text::size(local)
            ),
        }
    }
}
