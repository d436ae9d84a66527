//! Rewrites a kernel so that it cannot leave its memory.

mod checks;
mod output;

pub use checks::{Checks, UnknownCheck};
pub use output::*;
