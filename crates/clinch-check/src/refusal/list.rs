//! Arguments that do not pair up with the parameters.

use std::fmt;

use crate::Fix;
use crate::text::{counted, quoted};

/// How arguments fail to pair up with the parameters.
#[derive(Clone, Debug)]
pub enum ListRefusal {
    /// There are too few or too many.
    Count {
        /// How many there are.
        given: usize,
        /// The parameters' names.
        parameters: Vec<String>,
    },
    /// No parameter has an argument's name.
    Unknown {
        /// That name.
        name: String,
        /// The parameters' names.
        known: Vec<String>,
    },
    /// Nothing is given for the parameter with this name.
    Missing(String),
    /// Several arguments have this name.
    Repeated(String),
}

impl ListRefusal {
    pub(super) fn fix(&self) -> Fix {
        Fix::Other(match self {
            Self::Count { given, parameters } if *given < parameters.len() => {
                format!("nothing is left for {}", quoted(&parameters[*given..]))
            }
            Self::Count { given, parameters } => format!("remove {}", given - parameters.len()),
            Self::Unknown { known, .. } => format!("it has {}", quoted(known)),
            Self::Missing(_) => "add what is missing".to_owned(),
            Self::Repeated(_) => "remove one".to_owned(),
        })
    }
}

impl fmt::Display for ListRefusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count { given, parameters } => {
                let count = counted(parameters.len(), "argument");
                write!(f, "it takes {count} ({}), but was given {given}", quoted(parameters))
            }
            Self::Unknown { name, .. } => write!(f, "it has no parameter `{name}`"),
            Self::Missing(name) => write!(f, "nothing is given for `{name}`"),
            Self::Repeated(name) => write!(f, "`{name}` is given twice"),
        }
    }
}
